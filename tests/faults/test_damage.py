"""Damage to a run folder, a baseline or the cache gives the right result or a clear error."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import simtiles
from tests.support import cli, command, write

PACK = """game = "match3"
games = 40
levels = "levels/*.toml"
variants.five.colors = 5
[bots.random]
[bots.greedy]
[[checks]]
metric = "score"
against = "baseline"
max_drop = 0
max_rise = 0
"""
KINDS = ("empty", "halve", "zero", "flip", "digit", "line", "remove")


def damage(path, kind, chance):
    data = bytearray(path.read_bytes())
    at = chance.randrange(len(data))
    if kind == "remove":
        return path.unlink()
    if kind in ("empty", "halve"):
        del data[0 if kind == "empty" else len(data) // 2 :]
    elif kind == "zero":
        data[at : at + 200] = bytes(len(data[at : at + 200]))
    elif kind == "flip":
        data[at] ^= 1 << chance.randrange(8)
    elif kind == "digit":
        at = chance.choice([place for place, byte in enumerate(data) if 48 <= byte <= 57])
        data[at] = 48 + (data[at] - 48 + chance.randrange(1, 10)) % 10
    else:
        lines = data.split(b"\n")
        del lines[chance.randrange(len(lines))]
        data = b"\n".join(lines)
    path.write_bytes(data)


def is_right_or_refused(found, expected):
    if found.code == expected.code:
        return found.out == expected.out
    return found.code in (2, 4) and found.err.startswith("error: ") and found.err.count("\n") == 1


def figures(folder):
    run = simtiles.open_run(folder)
    tables = ("summary", "distributions", "curves", "compare", "difficulty", "skill")
    return run.manifest["scenario"], run.digest, [run.table(name).rows() for name in tables]


@pytest.mark.slow
@pytest.mark.usefixtures("blank_charts")
def test_a_damaged_run_folder(monkeypatch):
    monkeypatch.setattr("simtiles.report.sections.details", lambda *_: [])  # drawing is slow
    monkeypatch.setattr("simtiles.report.sections.verdicts", lambda *_: [])
    command("run --out whole", write("p.toml", PACK))
    lines = [("compare", "o", "--json"), ("replay", "o", "--game", 7, "--json"), ("report", "o")]
    shutil.copytree("whole", "o")
    expected, whole = [cli(*line) for line in lines], figures("whole")
    chance, refused = random.Random(1), 0
    for trial in range(70):
        shutil.rmtree("o")
        shutil.copytree("whole", "o")
        pattern = chance.choice(["run.json", "*.csv", "games/*"])
        path, kind = chance.choice(sorted(Path("o").glob(pattern))), KINDS[trial % len(KINDS)]
        damage(path, kind, chance)
        for line, right in zip(lines, expected, strict=True):
            found = cli(*line)
            assert is_right_or_refused(found, right), (path, kind, found)
        assert found.code or figures("o") == whole, (path, kind)
        refused += found.code > 0
    assert 20 < refused < 60  # tables are rebuilt; the rest cannot be


def test_a_part_from_another_run_is_noticed():
    command("run capped.toml --out a")
    command("run capped.toml --out b --seed 2")
    shutil.rmtree("a/games")
    shutil.copytree("b/games", "a/games")
    assert "parts of another run" in cli("compare", "a", "b").err


@pytest.mark.slow
def test_a_damaged_baseline():
    write("p.toml", 'game = "tapmerge"\ngames = 200')
    command("check p.toml --save-baseline whole.json")
    # With an edit, so that the stored rules are played.
    line = "check p.toml --baseline b.json --set tile_score=11 --games 200 --json --fresh"
    shutil.copy("whole.json", "b.json")
    expected, chance = command(line), random.Random(1)
    assert expected.code == 1
    for trial in range(150):
        shutil.copy("whole.json", "b.json")
        damage(Path("b.json"), KINDS[trial % len(KINDS)], chance)
        found = command(line)
        assert is_right_or_refused(found, expected), found


@pytest.mark.slow
def test_a_damaged_cache_is_compiled_again():
    """Tap-merge compiles soonest. Each file is damaged in another way."""
    write("s.toml", 'game = "tapmerge"\ngames = 50\n[[checks]]\nmetric = "moves"\nmin = 1')
    line = [sys.executable, "-m", "simtiles", "check", "s.toml", "--json", "--no-report", "--fresh"]

    def check():
        environment = os.environ | {"SIMTILES_CACHE": "cache"}
        found = subprocess.run(line, capture_output=True, text=True, env=environment)
        return found.returncode, found.stdout, found.stderr

    expected, chance = check(), random.Random(1)
    assert expected[0] == 0, expected[2]
    files = sorted(Path("cache").glob("*.kernel"))
    assert len(files) >= len(KINDS)
    for number, path in enumerate(files):
        damage(path, KINDS[number % len(KINDS)], chance)
    assert check() == expected
