import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import simtiles
from simtiles.builtin import NAMES, find_game
from tests.support import ROOT, cli, write


def test_help_imports_nothing_heavy():
    script = "import sys, simtiles.cli; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"numpy", "numba", "polars", "matplotlib", "pydantic", "scipy"}
    assert all(name in cli("--help").out for name in ("run", "replay", "compare", "check", "tune"))


def test_workers_import_neither_polars_nor_matplotlib():
    script = "import sys, simtiles.play.workers, simtiles.play.lockstep; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"polars", "matplotlib"}


@pytest.mark.parametrize("game", NAMES)
def test_init_then_run_and_describe(game):
    code, out, err = cli(
        "run",
        write("s.toml", cli("init", game).out),
        "--games",
        30,
        "--no-report",
        "--json",
        "--bot",
        "Greedy",
    )
    assert (code, err) == (0, "")
    summary = json.loads(out)["summary"]
    assert {(row["bot"], row["n"]) for row in summary if row["metric"] == "score"} == {
        ("greedy", 30)
    }
    described = cli("describe", game).out
    assert all(
        f" {name} " in described
        for name in (*find_game(game).rules.model_fields, *(row["metric"] for row in summary))
    )


@pytest.mark.slow
def test_the_summary_fits_a_screen_and_a_terminal_sees_progress():
    ours, theirs = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "simtiles",
        "run",
        ROOT / "scenarios/match3.toml",
        "--games",
        "20000",
        "--no-report",
    ]
    run = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    )
    os.close(theirs)
    progress = b""
    with suppress(OSError):
        while data := os.read(ours, 4096):
            progress += data
    assert b"Playing" in progress and b"games/s" in progress and b"left" in progress
    assert 10 < len(run.communicate()[0].splitlines()) <= 30


def test_replay_of_a_given_board_and_moves():
    flags = (
        "replay",
        write("s.toml", "game = 'match3'"),
        "--set",
        "board=a a b a\nc d c d\nd c d c",
        "--set",
        "refill_queue=[e,f,e]",
    )
    trace = json.loads(cli(*flags, "--moves", "0, 3 - 0,2", "--json").out)
    assert (trace["end"], trace["moves"][0]["board"][0], trace["moves"][0]["score"]) == (
        None,
        "e f e b",
        90,
    )
    code, _, err = cli(*flags, "--moves", "0,3-0,2 0,0-0,1")
    assert code == 2 and "s.toml: --moves: move 2 (0,0-0,1) is illegal" in err


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (("--games", 0), "--games: 0 will not do"),
        (("--workers", 0), "--workers: 0 will not do"),
        (("--set", "enrgy=3"), "--set enrgy: unknown key; did you mean 'energy'"),
        (("--set", "energy"), "write KEY=VALUE"),
        (("--set", "bots.x.mistakes=1"), "no such bot"),
        (("--bot", "rando"), "did you mean 'random'"),
        (("--metric", "__import__('os')"), "cannot read the metric"),
        (("--out", "s.toml"), "cannot use this folder"),
    ],
)
def test_bad_flags(flags, reason):
    code, _, err = cli("run", write("s.toml", "game = 'tapmerge'"), *flags)
    assert code == 2 and reason in err


def test_shell_completion_offers_commands_and_games(monkeypatch):
    monkeypatch.setenv("_SIMTILES_COMPLETE", "complete_bash")
    for words, offered in (("simtiles tu", "tune"), ("simtiles init bu", "bubble")):
        monkeypatch.setenv("COMP_WORDS", words)
        monkeypatch.setenv("COMP_CWORD", str(words.count(" ")))
        assert cli().out.split() == [offered]


@pytest.mark.parametrize(
    "flags", [("check", "--save-baseline"), ("check", "--markdown"), ("replay", "--gif")]
)
def test_an_output_never_overwrites_the_scenario(flags):
    text = "game = 'tapmerge'\n[[checks]]\nmetric = 'moves'\nmin = 1"
    code, _, err = cli(flags[0], write("mine", text), flags[1], "./mine")
    assert code == 2 and "would overwrite" in err and Path("mine").read_text() == text


def test_a_rule_that_a_later_layer_cancels_is_pointed_out():
    quick = (ROOT / "scenarios/match3.toml", "--games", 5, "--no-report")
    assert "colors of the variant five_colors" in cli("run", *quick, "--set", "colors=7").err
    assert "bots.casual.think_seconds" in cli("sweep", *quick, "--vary", "think_seconds=1,2").err


def test_the_api_takes_what_a_notebook_holds():
    options = {"games": np.int64(20), "overrides": {"tile_score": np.int64(3)}, "report": False}
    run = simtiles.sweep(
        {"game": "tapmerge"}, {"energy": np.arange(3, 5)}, precision={"moves": 9}, **options
    )
    assert [(s.rules.energy, s.rules.tile_score) for s in run.scenario.setups] == [(3, 3), (4, 3)]
    with pytest.raises(simtiles.InputError, match="give a dict"):
        simtiles.run({"game": "tapmerge"}, overrides=["energy=3"])
