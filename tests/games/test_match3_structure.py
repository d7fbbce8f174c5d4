"""How match-3's source is put together."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import grimp
import pytest

from tests.support import ROOT

PACKAGE = "simtiles.builtin.match3"
FOLDER = ROOT / "simtiles/builtin/match3"


def files_with(pattern):
    sources = FOLDER.rglob("*.py")
    found = (path for path in sources if re.search(pattern, path.read_text("utf-8")))
    return {path.relative_to(FOLDER).as_posix() for path in found}


def test_no_imports_go_in_a_circle():
    graph = grimp.build_graph("simtiles", cache_dir=None)
    for module in (PACKAGE, *graph.find_descendants(PACKAGE)):
        for imported in graph.find_modules_directly_imported_by(module):
            assert not graph.chain_exists(imported, module), (module, imported)


def test_shorthands_are_known_only_where_they_are_typed_and_expanded():
    shorthands = r"bomb_(shape|radius|twice)|propeller_targets|(rules|goals|keys)\.(jelly|crates)"
    knowing = {name for name in files_with(shorthands) if not name.startswith("formats/")}
    assert knowing == {"level/keys.py", "level/shorthands.py"}


PLAY_DIAGONALS = """
import json, simtiles

def first_round(board):
    rules = {"board": board, "colors": 5, "pairs": "modern"}
    trace = simtiles.replay({"game": "match3", "rules": rules}, moves=["3,3-2,3"])
    return trace["moves"][0]["rounds"][0]

board = "b c d e b\\nc d e b c\\nd a a% c d\\ne b c a e\\nb c d e b"
beside_a_line = board.replace("a% c", "b c%").replace("c a e", "c a- e")
print(json.dumps([first_round(board), first_round(beside_a_line)]))
"""


@pytest.mark.slow
def test_the_guides_new_special_needs_only_its_row():
    guide = (ROOT / "docs/add-a-game.md").read_text("utf-8")
    row = re.search(r"Special\(\n[^`]*\)", guide)[0]
    copy = shutil.copytree(ROOT / "simtiles", Path("simtiles"))
    table = copy / "builtin/match3/level/specials.py"
    table.write_text(re.sub(r"(?m)^\)$", lambda _: f"{row},\n)", table.read_text(), count=1))
    printed = subprocess.check_output([sys.executable, "-c", PLAY_DIAGONALS], text=True)
    matched, paired = json.loads(printed)
    diagonals = [[n, way] for n in range(5) for way in {n, 4 - n}]
    assert matched["cleared"] == sorted([*diagonals, [2, 1], [2, 3]])
    assert paired["fired"] == [[2, 3], [3, 3]]  # a pair with no area: each fires alone
