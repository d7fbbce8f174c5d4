"""Records are declared as classes, which numpy, kernels and mypy all understand."""

import os
import subprocess
import sys
from typing import Annotated

import numpy as np
import pytest
from pydantic import BaseModel

from simtiles.compile.code_hash import code_hash
from simtiles.compile.jit import kernel, shared
from simtiles.compile.plane import StoredPlane
from simtiles.core import batch
from simtiles.core.batch import Array, GameRecord
from simtiles.core.records import NumbersOf, Record, Records
from tests.support import ROOT, write


class Settings(BaseModel):
    colors: int = 5
    wraps: bool = True
    chance: float = 0.25
    name: str = "no number"


class Shot(Record):
    size: int  # numpy's scalars have an attribute of this name too
    path: Annotated[Array, np.int16, 3, 2]


class Turn(Record, NumbersOf[Settings], words=["spare"]):
    best: Shot
    cells: StoredPlane
    tried: Annotated[Records[Shot], 2]


@shared
def size_of(shot: Shot) -> int:
    return shot.size + shot.path[2, 1]


@kernel
def total(turns: Records[Turn]) -> int:
    return size_of(turns[0].best) + size_of(turns[0].tried[1]) + turns[0].colors


def test_python_and_kernels_see_the_same_fields():
    turns = Turn.boxed(Settings())
    turn = turns[0]
    assert Turn.DTYPE.names == ("colors", "wraps", "chance", "spare", "best", "cells", "tried")
    assert (turn.colors, turn.wraps, turn.chance) == (5, 1, 0.25)
    turn.best.size, turn.tried[1].size, turn.tried[1].path[2, 1] = 10, 200, 3000
    assert total(turns) == 3215


def test_every_plane_is_aligned():
    assert [turn.cells.ctypes.data % 32 for turn in Turn.zeros(3)] == [0, 0, 0]


def test_the_loop_knows_the_places_of_the_header():
    places = {name: field[1] // 8 for name, field in GameRecord.DTYPE.fields.items()}
    for name in ("resolving", "combo", "gauge", "end", "moves", "score"):
        assert places[name] == getattr(batch, name.upper())
    assert (places["game"], places["max_combo"]) == (batch.GAME_NUMBER, batch.LONGEST_COMBO)


def test_only_the_result_of_a_shared_routine_is_an_annotation_that_decides_code():
    def hash_of(role, argument, result):
        source = f"@{role}\ndef same(x: {argument}) -> {result}: return x"
        exec(source, names := dict(globals()))
        return code_hash(names["same"])

    assert hash_of("kernel", "Shot", "Shot") == hash_of("kernel", "Turn", "Turn")
    assert hash_of("shared", "Shot", "int") == hash_of("shared", "Turn", "int")
    assert hash_of("shared", "Shot", "int") != hash_of("shared", "Shot", "float")


KERNEL = """
from typing import Annotated, Any
from simtiles.core.records import NumbersOf, Record, Records

class Settings:
    color: int

class Piece(Record):
    layers: int

class Rules(Record, NumbersOf[Settings]):
    pieces: Annotated[Records[Piece], 4]

class Game(Record):
    score: int

def step(game: Game, games: Records[Game], rules: Records[Rules], live: Any) -> None:
    game.score = 0
    for index in live:
        games[index].score += rules[0].color
        game.score -= rules[0].pieces[index].layers
"""


@pytest.mark.slow
def test_mypy_finds_a_misspelled_field():
    pytest.importorskip("mypy")
    wrong = KERNEL.replace(".score", ".scroe").replace(".color", ".colr")
    files = write("right.py", KERNEL), write("wrong.py", wrong.replace(".layers", ".layres"))
    write("mypy.ini", "[mypy]\nfollow_imports = silent\n")
    # Leaving out site-packages, and so numpy's stubs, saves most of the time.
    line = [sys.executable, "-m", "mypy", "--strict", "--no-site-packages", *files]
    environment = os.environ | {"MYPYPATH": str(ROOT)}
    printed = subprocess.run(line, capture_output=True, text=True, env=environment).stdout
    errors = [line for line in printed.splitlines() if ": error: " in line]
    assert all(error.startswith("wrong.py") and "has no attribute" in error for error in errors)
    names = sorted(error.split('"')[3] for error in errors)
    assert names == ["colr", "layres", "scroe", "scroe", "scroe"]
