"""Games in a page of Python get all that a built-in game gets."""

import json
import operator
import os
import shlex
import shutil
import subprocess
import sys
import weakref
from collections import deque
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

import jsonschema
import numpy as np
import pytest
import tomlkit
from scipy.stats import binom

import simtiles
from tests.own.games import Coins, Guess
from tests.support import ROOT, agrees, cli, command, quick_run, write

GAMES = ROOT / "tests/own/games.py"
COINS = {"game": "coins", "games": 3000, "rules": {"move_limit": 6}}
PACK = """game = "blocks"\nlevels = "levels/*.toml"\ngames = 24\n[rules]\nsize = 6\n
[bots.greedy]\n[bots.random]\n[variants.small]\nlarge_share = 0.2
[journey]\nplayers = 500\noffer = { take = 0.5 }\n[[checks]]\nmetric = "moves"\nmin = 1\n"""


def rate(run, bot="random"):
    row = run.summary.filter(metric="win_rate", bot=bot).row(0, named=True)
    return row["mean"], (0.25 / row["n"]) ** 0.5


@pytest.mark.slow
@pytest.mark.spawns
def test_a_closed_form_and_one_digest_however_it_is_played():
    runs = [
        quick_run(COINS, plugins=plugins, out=str(number), **options)
        for number, (plugins, options) in enumerate(
            [(GAMES, {}), ([Coins], {"chunk": 77}), (GAMES, {"workers": 2, "chunk": 500})]
        )
    ]
    assert len({run.digest for run in runs}) == 1
    assert agrees(*rate(runs[0]), f"{binom.sf(2, 6, 0.5):.4f}")
    games = runs[0].games.collect()
    assert (games["tails"] + games["score"] == games["moves"]).all()


@pytest.mark.slow
def test_the_same_digest_on_dask():
    from distributed import LocalCluster

    alone = quick_run(COINS, plugins=GAMES, games=400, out="alone")
    with LocalCluster(n_workers=1, threads_per_worker=2, dashboard_address=None) as cluster:
        options = {"scheduler": cluster.scheduler_address, "workers": None, "chunk": 50}
        assert quick_run(COINS, plugins=GAMES, games=400, **options).digest == alone.digest


@pytest.mark.slow
@pytest.mark.parametrize("dice", [False, True])
def test_no_bot_sees_what_is_hidden_or_still_to_come(dice):
    bots = {"greedy": {}, "lookahead": {}, "peeker": {}}
    run = quick_run(
        {"game": "guess", "games": 400, "rules": {"dice": dice}, "bots": bots}, plugins=[Guess]
    )
    assert all(agrees(*rate(run, bot), "0.25") for bot in bots)


def test_without_the_declaration_a_bot_would_see_the_deck():
    write("g.py", GAMES.read_text().replace('hidden = ("deck",)', ""))
    run = quick_run({"game": "guess", "games": 50, "bots": {"peeker": {}}}, plugins="g.py")
    assert rate(run, "peeker")[0] == 1


@pytest.mark.slow
@pytest.mark.usefixtures("blank_charts")
def test_every_command_runs_on_the_block_puzzle():
    shutil.copy(ROOT / "scenarios/blocks/blocks.py", ".")
    for level in range(1, 11):
        write(f"levels/{level}.toml", f"goal = {level}\nmove_limit = 9")
    write("s.toml", PACK)
    write("live.csv", "level,win_rate\n" + "".join(f"{n},{1 - n / 16}\n" for n in range(1, 11)))
    plugin = ("--plugin", "blocks.py")
    assert cli("run", "s.toml", *plugin, "--workers", 1).code == 0
    assert {"combo", "survival"} <= {path.stem for path in Path("reports/s/charts").iterdir()}
    assert "Kept 960 of 960" in command("check s.toml --save-baseline b.json", *plugin).err
    for line in (
        "check s.toml --baseline b.json",
        "compare s.toml",
        "sweep s.toml --level 3 --vary hand=2,3",
        "tune s.toml --level 3 --vary move_limit=3..12 --target win_rate=0.5",
        "calibrate s.toml --data live.csv --save players.json --games 100 --bot random",
        "journey s.toml --level 1 --level 2",
        "deals s.toml --level 3 --deals 4 --tries 3",
    ):
        assert command(line, *plugin).code == 0, line
    assert "Verified" in cli("replay", "reports/s", "--game", 2, "--gif", "g.gif", *plugin).out
    assert "lines_per_move" in cli("describe", "blocks", *plugin).out
    jsonschema.validate(
        tomlkit.parse(PACK).unwrap(), json.loads(cli("schema", "s.toml", *plugin).out)
    )
    assert (
        command(
            "run", write("new.toml", cli("init", "blocks", *plugin).out), "--games", 2, *plugin
        ).code
        == 0
    )

    Path("blocks.py").unlink()  # a stored run opens without its code
    assert cli("report", "reports/s").code == cli("compare", "reports/s").code == 0
    assert "give its file with --plugin" in cli("replay", "reports/s").err


def test_the_same_text_in_another_folder_reads_that_folder_s_files(monkeypatch):
    text = GAMES.read_text().replace("files = ()", "files = ['odds.txt']", 1)
    odds = "float(open(__file__.replace('g.py', 'odds.txt')).read())"
    for chance in (0, 1):
        Path("inner").mkdir()
        monkeypatch.chdir("inner")
        write("g.py", text.replace("< self.rules.chance", f"< {odds}"))
        write("odds.txt", str(chance))
        assert rate(quick_run(COINS, plugins="g.py", games=20), "random")[0] == chance
        write("odds.txt", str(1 - chance))
        assert rate(quick_run(COINS, plugins="g.py", games=20), "random")[0] == 1 - chance


def test_an_edit_to_the_game_or_its_files_is_never_answered_from_before():
    text = GAMES.read_text().replace("files = ()", "files = ['odds.txt']", 1)
    text = text.replace("< self.rules.chance", "< float(open('odds.txt').read())")
    checks = "[[checks]]\nmetric = 'win_rate'\nagainst = 'baseline'\nmax_drop = 0.1"
    write("s.toml", f"game = 'coins'\ngames = 300\n[rules]\nmove_limit = 6\n{checks}")
    write("g.py", text)
    write("odds.txt", "0.5")
    line = "check s.toml --plugin g.py --baseline b.json"
    assert command("check s.toml --plugin g.py --save-baseline b.json").code == 0
    assert "unchanged since the baseline" in command(line, "--out", "ci").out
    write("odds.txt", "0.2")
    assert command(line).code == command(line, "--out", "ci").code == 1
    write("odds.txt", "0.5")
    write("g.py", text.replace("self.score += 1", "self.score += self.moves % 2"))
    assert command(line).code == command(line, "--out", "ci").code == 1


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("1 / (self.moves - 4)", "g.py, line 24 (1 / (self.moves - 4)) raised ZeroDivisionError"),
        ("self.count('tales')", "'tales' is not in `counters`; did you mean 'tails'?"),
        ("self.end = 'bust'", "it set end = 'bust'"),
        ("self.score = 0.5", "its score is 0.5; it must be a whole number"),
    ],
)
def test_an_error_shows_its_line_and_a_command_that_repeats_it(fault, words):
    write(
        "g.py",
        GAMES.read_text().replace(
            'self.count("tails")', f'self.count("tails")\n            {fault}'
        ),
    )
    write("s.toml", "game = 'coins'\ngames = 50")
    code, _, err = command("sweep s.toml --plugin g.py --vary chance=0.4,0.3 --seed 5")
    assert code == 2 and words in err and "Traceback" not in err
    again = cli(*shlex.split(err.split("To see it again: simtiles")[1]))
    told, moves = again.err.split(", game ")[1].split(". Its last moves were: ")
    assert again.code == 2 and told in err and set(moves.split()) == {"toss"}


def test_chance_from_elsewhere_is_refused():
    write("g.py", GAMES.read_text().replace("self.random.random", "__import__('random').random"))
    code, _, err = command("run --plugin g.py", write("s.toml", "game = 'coins'\ngames = 5"))
    assert code == 2 and "take all chance from self.random" in err


def test_a_module_beside_the_game_is_found_and_an_edit_to_it_is_seen():
    write(
        "game/g.py", "import odds\n" + GAMES.read_text().replace("self.rules.chance", "odds.CHANCE")
    )
    rates = []
    for chance in ("1", "1", "0.0"):
        write("game/odds.py", f"CHANCE = {chance}")
        run = quick_run(COINS, plugins="game/g.py", games=9)
        rates.append((rate(run)[0], run.manifest["timing"]["kept_games"]))
    assert rates == [(1, 0), (1, 9), (0, 0)]


@pytest.mark.slow
def test_a_class_in_the_calling_script_reaches_the_workers():
    call = (
        f"print(simtiles.run({COINS}, plugins=[Coins], games=99, workers=2, report=False).digest)"
    )
    found = subprocess.run(
        [sys.executable, write("s.py", f"{GAMES.read_text()}\n{call}")],
        capture_output=True,
        text=True,
    )
    assert found.stdout.strip() == quick_run(COINS, plugins=GAMES, games=99, out="file").digest


def test_a_scenario_alone_runs_no_code():
    write("coins.py", "open('ran', 'w')")
    code, _, err = command("run", write("s.toml", "game = 'coins'"))
    assert code == 2 and "--plugin" in err and not Path("ran").exists()


@pytest.mark.slow
def test_an_installed_package_is_found_by_its_entry_point():
    shutil.copy(ROOT / "scenarios/blocks/blocks.py", write("site/my_blocks/__init__.py", ""))
    write("site/my_blocks-1.dist-info/METADATA", "Name: my-blocks\nVersion: 1\n")
    write(
        "site/my_blocks-1.dist-info/entry_points.txt", "[simtiles.games]\nblocks = my_blocks:Blocks"
    )
    write("s.toml", "game = 'blocks'\ngames = 40")
    line = [sys.executable, "-m", "simtiles", "run", "s.toml", "--json", "--no-report"]
    paths = os.pathsep.join(filter(None, (os.path.abspath("site"), os.environ.get("PYTHONPATH"))))
    found = subprocess.run(line, capture_output=True, env=os.environ | {"PYTHONPATH": paths})
    plugin = quick_run("s.toml", plugins=ROOT / "scenarios/blocks/blocks.py", out="plugin")
    assert json.loads(found.stdout)["digest"] == plugin.digest


def test_the_starter_works_as_its_first_lines_say():
    starter = cli("init", "--python", "Card-Rows").out
    scenario = "\n".join(line[1:].strip() for line in starter.splitlines()[1:5])
    assert simtiles.check_game(write("card_rows.py", starter)) == []
    run = quick_run(write("s.toml", scenario), plugins="card_rows.py", games=150)
    assert rate(run, "greedy")[0] > rate(run)[0] + 0.1 > 0.1
    assert cli("init", "--python", "match3").code == cli("init", "--python", "a;b").code == 2


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("self.random.random()", "__import__('random').random()", "the `random` module"),
        ("self.random.random()", "__import__('os').urandom(1)[0] / 256", "The same seed"),
        ("self.score += 1", "SHARED.append(1); self.score = len(SHARED)", "share state"),
        ('return ["toss"]', 'return ["toss"] * int(self.random.integers(1, 3))', "`legal` changes"),
        (
            "def progress(self)",
            "def copy(self, random): return self\n    def progress(self)",
            "Playing a copy",
        ),
        ("self.score += 1", "self.score += 1 + self.rules.move_limit", "reads rules.move_limit"),
    ],
)
def test_check_game_names_each_fault(old, new, words):
    deal = "def deal(self): SHARED.clear()\n    def legal"
    sound = GAMES.read_text().replace("def legal", deal, 1) + "\nSHARED = []\n"
    assert simtiles.check_game(write("sound.py", sound)) == []
    (problem,) = simtiles.check_game(write("faulty.py", sound.replace(old, new)))
    assert words in problem


def test_the_block_puzzle_by_hand():
    from simtiles.scenario.plugins import gather

    blocks = gather(ROOT / "scenarios/blocks/blocks.py").games["blocks"].load()
    game = blocks(blocks.Rules(size=3), None)
    game.filled, game.pieces, game.cleared, game.streak, game.idle = (
        0b001_001_110,
        ["#", "##"],
        0,
        1,
        2,
    )
    assert [move for move in game.legal() if move[0] == 1] == [(1, 1, 1), (1, 2, 1)]
    game.play((0, 0, 0))  # a row and a column at once, as the second clear of a run
    assert (game.filled, game.combo, game.score) == (0, 2, 1 + 10 * 2**2 * 2)
    assert simtiles.check_game(ROOT / "scenarios/blocks/blocks.py", games=3) == []


def test_a_copy_is_what_deepcopy_would_give():
    @dataclass
    class Card:
        owner: object
        marks: list

    game = Coins(Coins.Rules(), np.random.default_rng(1))
    game.grid, game.worth = np.arange(4), lambda card: len(card.marks)
    game.deck = [Card(game, [game.rules, game.random, game.grid, HTTPStatus.OK, game.worth])]
    game.top, game.play_it, game.queue = game.deck[0], game.play, deque([{1: {2}}])
    for weak in (None, weakref.ref(game.top)):  # which no pickle can hold
        game.weak = weak
        twin = game.copy(chance := np.random.default_rng(2))
        assert twin.top is twin.deck[0] is not game.top and twin.grid is not game.grid
        expected = [game.rules, chance, twin.grid, HTTPStatus.OK, game.worth]
        assert all(map(operator.is_, twin.top.marks, expected)) and type(twin.top) is Card
        assert twin.top.owner is twin.play_it.__self__ is twin and list(twin.grid) == [0, 1, 2, 3]
        assert twin.queue == game.queue and twin.queue[0][1] is not game.queue[0][1]
