"""A user's game is never answered from stale games, nor from games that do not repeat."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
from scipy.stats import binom

import simtiles
from simtiles.runner.runner import Runner
from simtiles.store.recorder import Recorder
from tests.support import ROOT, agrees, cli, command, quick_run, write

pytestmark = pytest.mark.slow
COIN = """
import os, random, sys
from pathlib import Path
import numpy as np
import simtiles
sys.path.insert(0, str(Path(__file__).parent))
{top}
class Coin(simtiles.Game):
    files = ()
    def legal(self):
        return ["toss"]
    def play(self, move):
        {first}
        self.end = "won" if {chance} < {odds} else "lost"
"""
CHECK = "check s.toml --plugin g.py"


@pytest.fixture(autouse=True)
def in_their_folder(with_the_inputs, monkeypatch):
    monkeypatch.chdir("own")
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # which misses an edit within a second


def coin(odds="0.9", top="", first="pass", chance="self.random.random()"):
    return write("g.py", COIN.format(odds=odds, top=top, first=first, chance=chance))


def in_a_process(*arguments):
    line = [sys.executable, "-m", "simtiles", *arguments, "--no-report"]
    return subprocess.run(line, capture_output=True, text=True)


def test_a_module_that_is_imported_in_play_is_kept_until_it_is_edited():
    line = ("check", "s.toml", "--plugin", "lazy_import.py")
    assert in_a_process(*line).returncode == 0
    assert "Kept 250 games" in in_a_process(*line).stderr
    write("odds.py", "WIN = 0.10")
    edited = in_a_process(*line)
    assert edited.returncode == 1 and "odds.py has changed" in edited.stderr


@pytest.mark.parametrize(
    ("reading", "edit"),
    [
        ("__import__('deep.odds').odds.WIN", lambda _: write("deep/odds.py", "WIN = 0.1")),
        ("float(Path('odds.txt').read_text())", lambda _: write("odds.txt", "0.1")),
        ("float(np.loadtxt('odds.txt'))", lambda _: write("odds.txt", "0.1")),
        ("float(os.getenv('ODDS', 0.9))", lambda patch: patch.setenv("ODDS", "0.1")),
        ("(0.1 if Path('hard').exists() else 0.9)", lambda _: write("hard", "")),
        ("0.9 / len(os.listdir('deep'))", lambda _: write("deep/more.txt", "")),
    ],
)
def test_what_a_rare_game_read_is_evidence_too(reading, edit, monkeypatch):
    write("deep/odds.py", "WIN = 0.9")
    write("odds.txt", "0.9")
    coin(first=f"self.score = round(10 * {reading}) if self.random.random() < 0.002 else 0")

    def play(**options):
        run = quick_run("s.toml", plugins="g.py", games=3000, **options)
        return run.games.collect()["score"], run.manifest["timing"]["kept_games"]

    before, _ = play()
    assert before.max() == 9 and before[:256].max() == 0 and play()[1] == 3000
    edit(monkeypatch)
    after, kept = play()
    assert kept == 0 and 0 < after.max() < 9


def test_the_starter_with_a_data_file_is_played_again_with_or_without_a_baseline():
    starter = cli("init", "--python", "coin").out
    write("g.py", starter.replace(">= self.rules.goal", ">= int(open('goal.txt').read())"))
    write("goal.txt", "1")
    assert command(CHECK, "--save-baseline", "b.json").code == 0
    assert "unchanged since" in command(CHECK, "--baseline", "b.json", "--out", "ci").out
    write("goal.txt", "999")
    assert command(CHECK).code == command(CHECK, "--baseline", "b.json", "--out", "ci").code == 1


@pytest.mark.parametrize(
    ("top", "words"),
    [
        ("import polars\nWIN = polars.read_csv('odds.csv').item()", "runs native code"),
        ("WIN = float(os.popen('tail -n 1 odds.csv').read())", "starts a process"),
    ],
)
def test_a_game_whose_reads_cannot_be_seen_is_always_played(top, words):
    write("odds.csv", "win\n0.9\n")
    coin("WIN", top)
    assert command(CHECK, "--save-baseline", "b.json").code == 0
    again = command(CHECK, "--baseline", "b.json")
    assert words in again.err and "Kept" not in again.err
    assert simtiles.open_run("reports/s").manifest["timing"]["played_games"] == 500


def test_a_change_that_nothing_else_shows_is_found_in_the_first_games():
    os.symlink("0.9", "odds")
    coin("float(os.readlink('odds'))")
    assert command(CHECK, "--save-baseline", "b.json", "--chunk", 300).code == 0
    os.remove("odds")
    os.symlink("0.1", "odds")
    assert command(CHECK, "--baseline", "b.json", "--out", "ci").code == 1
    assert "its first games are not what they were" in command(CHECK, "--games", 100).err
    assert "Kept 100 of 500" in command(CHECK, "--games", 500).err  # and no old one from 300 on


def test_an_interrupted_run_resumes_only_what_is_unchanged():
    write("odds.txt", "1")
    write(
        "g.py", Path(coin("float(open('odds.txt').read())")).read_text().replace("files = ()", "")
    )

    def interrupt():
        with mock.patch.object(Recorder, "tidy", side_effect=KeyboardInterrupt):
            command(CHECK, "--out", "out", "--games", 300)

    interrupt()
    write("odds.txt", "0")
    assert quick_run("s.toml", plugins="g.py", out="out").games.collect()["won"].sum() == 0
    shutil.rmtree("out")
    interrupt()
    assert "Resuming an interrupted run: 300" in command(CHECK, "--out", "out").err


@pytest.mark.parametrize("top", ["", "import polars"])
def test_a_file_that_changes_during_a_run_stops_it(top):
    write("odds.txt", "1")
    coin("float(open('odds.txt').read())", top)
    written = Recorder._write

    def then_edit(*arguments):
        written(*arguments)
        write("odds.txt", "0.0")

    with mock.patch.object(Recorder, "_write", then_edit):
        code, _, err = command(CHECK, "--chunk", 100)
    assert code == 4 and "odds.txt changed while" in err


@pytest.mark.parametrize("workers", [(), ("--workers", 1)])
@pytest.mark.parametrize(
    ("plugin", "cause"), [("class_state.py", "share state"), ("set_order.py", "order of a set")]
)
@pytest.mark.spawns
def test_games_that_do_not_repeat_are_refused_with_the_cause(plugin, cause, workers):
    code, _, err = cli("check", "s.toml", "--plugin", plugin, *workers)
    assert code == 2 and cause in err and not Path("reports").exists()


def test_check_game_finds_the_order_of_a_set():
    (problem,) = simtiles.check_game("set_order.py")
    assert "order of a set" in problem


@pytest.mark.parametrize("chance", ["random.random()", "np.random.default_rng().random()"])
def test_chance_from_elsewhere_is_refused(chance):
    coin("0.5", top="draw = lambda: " + chance, chance="draw()")
    code, _, err = command(CHECK)
    assert code == 2 and "take all chance from self.random" in err


@pytest.mark.parametrize(
    "line",
    [
        "run p.toml",
        "compare p.toml",
        "sweep p.toml --vary colors=4,5",
        "tune p.toml --vary colors=4,5 --target win_rate=0.5",
        "suggest p.toml --level 1 --target win_rate=0.5",
        "generate p.toml --target win_rate=0.5 --into new",
        "journey p.toml",
        "deals p.toml",
        "calibrate p.toml --data live.csv",
        "watch p.toml",
        "replay p.toml",
    ],
)
def test_every_command_tests_a_bot(line):
    bot = "(seen['legal'] * np.random.default_rng().random(seen['legal'].shape)).argmax(axis=1)"
    write("p.py", f"import numpy as np\ndef mine(seen):\n    return {bot}")
    levels = range(1, 21 if "calibrate" in line else 2)
    for level in levels:
        write(f"levels/{level}.toml", "move_limit = 9\ngoals.score = 5000")
    write("live.csv", "level,win_rate\n" + "".join(f"{n},{n / 25}\n" for n in levels))
    write("p.toml", "game = 'match3'\nlevels = 'levels/*'\n[bots.mine]\n[variants.v]\ncolors = 5")
    with mock.patch("simtiles.play.repeats._likely_cause", return_value=""):  # which takes longest
        code, _, err = cli(*line.split(), "--plugin", "p.py")
    assert code == 2 and "do not repeat" in err


@pytest.mark.spawns
def test_a_variable_that_was_set_after_its_module_was_imported_is_not_lost_in_workers():
    write("mine.py", "CELL = 0\ndef bot(seen):\n    return seen['moves'] * 0 + CELL")
    sys.path.insert(0, os.getcwd())
    import mine

    mine.CELL = 12
    with pytest.raises(simtiles.InputError, match="set after its import"):
        simtiles.measure({"game": "tapmerge", "bots": {"bot": {}}}, plugins=[mine.bot])
    del sys.modules["mine"]


def test_a_second_generator_tells_a_bot_nothing():
    game = Path(coin(first="self.score = int(self.own.integers(4) == move)", odds="self.score"))
    deal = "def deal(self): self.own = np.random.default_rng(self.random.integers(2**30))\n    "
    text = game.read_text().replace("def legal", f"{deal}def legal")
    write("g.py", text.replace('["toss"]', "range(4)"))
    run = quick_run({"game": "coin", "games": 400, "bots": {"greedy": {}}}, plugins="g.py")
    assert agrees(run.games.collect()["won"].mean(), 0.022, "0.25")


def test_a_copy_that_shares_its_game_s_state_is_refused():
    own = "def deal(self): self.pile = []\n    def copy(self, random): return copy.copy(self)\n    "
    coin(top="import copy", first="self.pile.append(1); self.score = len(self.pile)")
    write("g.py", Path("g.py").read_text().replace("def legal", f"{own}def legal"))
    assert command(CHECK).code == 0  # the random bot makes no copies
    code, _, err = command(CHECK, "--set", "bots.random.kind=greedy")
    assert code == 2 and "changes the game itself" in err


HASTY = """
import simtiles
class Hasty(simtiles.Game):
    '''One toss, on the last move allowed. Each move of the limit adds 5% to its chance.'''
    def legal(self):
        return ["wait"]
    def play(self, move):
        if self.moves == self.rules.move_limit and self.random.random() < self.moves / 20:
            self.end = "won"
"""


def test_a_game_that_reads_the_limit_gets_no_figure_from_another_limit():
    write("g.py", HASTY)
    write("levels/a.toml", "move_limit = 6")
    write("p.toml", "game = 'hasty'\ngames = 500\nlevels = 'levels/*'")
    run = simtiles.run("p.toml", plugins="g.py", workers=1)
    assert run.table("levels")["win_rate_plus_5"].item() is None
    assert not {"win_by_moves", "win_beyond_limit"} & set(run.curves["name"])
    line = "tune p.toml --plugin g.py --vary move_limit=4..20:4 --target win_rate=0.3..0.5 --json"
    assert json.loads(command(line).out)["values"] == {"a": {"move_limit": 8}}
    code, _, err = command("journey p.toml --plugin g.py --set journey.offer.take=1")
    assert code == 2 and "reads rules.move_limit" in err


@pytest.mark.parametrize(
    ("old", "new", "reading"),
    [
        (
            "\nclass Hasty",
            "\nlimit = functools.cache(lambda r: r.move_limit)\nclass Hasty",
            "limit(self.rules)",
        ),
        (
            "    def legal",
            "    class Rules(simtiles.Rules):\n        _n: int = 0\n"
            "        def model_post_init(self, _): self._n = self.move_limit\n    def legal",
            "self.rules._n",
        ),
    ],
)
def test_a_limit_that_was_read_before_the_run_s_games_counts_too(old, new, reading):
    write(
        "g.py",
        "import functools" + HASTY.replace("self.rules.move_limit", reading).replace(old, new),
    )
    run = quick_run({"game": "hasty", "games": 50, "rules": {"move_limit": 6}}, plugins="g.py")
    assert "win_by_moves" not in run.curves["name"]


def test_a_sound_game_may_pickle_itself_and_have_any_moves():
    own = "def copy(self, random):\n        twin = pickle.loads(pickle.dumps(self))\n"
    own += "        twin.random = random\n        return twin\n    def legal"
    coin(top="import json, pickle", first="json.dumps(vars(self.rules))")
    moves = '[frozenset(("red", "green", "blue")), object()]'
    write("g.py", Path("g.py").read_text().replace("def legal", own).replace('["toss"]', moves))
    assert command(CHECK, "--set", "bots.random.kind=greedy").code == 0


def test_a_game_that_does_not_read_it_keeps_those_figures():
    scenario = {"game": "coins", "games": 2000, "heat": True, "rules": {"move_limit": 4}}
    row = quick_run(scenario, plugins=ROOT / "tests/own/games.py").table("levels")
    assert agrees(row["win_rate_plus_5"].item(), 0.007, f"{binom.sf(2, 9, 0.5):.3f}")


@pytest.mark.parametrize("workers", [(), ("--workers", "1")])
def test_what_a_game_prints_goes_to_stderr(workers):
    coin(top="print('loading')", first="print('tossing'); os.write(1, b'raw')")
    done = in_a_process(*CHECK.split(), "--json", *workers)
    assert json.loads(done.stdout)["status"] == "pass"
    assert all(word in done.stderr for word in ("loading", "tossing", "raw"))


@pytest.mark.parametrize("where", ["top", "first"])
def test_a_game_cannot_end_the_command_in_silence(where):
    rarely = "self.random.random() < 0.002 and os._exit(0)"
    coin(**{where: rarely if where == "first" else "os._exit(0)"})
    done = in_a_process(*CHECK.split(), "--games", "3000", "--workers", "1")
    assert done.returncode == 4 and "os._exit(0)" in done.stderr


class TestAnEngine:
    LINE = "check client.toml --plugin client.py --games 200 --bot greedy --variant base"

    @pytest.fixture(autouse=True)
    def example(self, in_their_folder):
        if not shutil.which("node"):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("node is not on the PATH")
        shutil.copytree(ROOT / "scenarios/node", ".", dirs_exist_ok=True)
        with open("client.toml", "a") as file:
            file.write("[[checks]]\nmetric = 'win_rate'\nagainst = 'baseline'\nmax_drop = 0.1")

    def answering(self, row):
        text = Path("engine.js").read_text()
        write("engine.js", text.replace("stringify(play(rules, bot, seed))", f"stringify({row})"))

    def test_is_always_played(self):
        self.answering("play({...rules, goal: require('./goal.js')}, bot, seed)")
        write("goal.js", "module.exports = 500")
        assert command(self.LINE, "--save-baseline", "b.json").code == 0
        write("goal.js", "module.exports = 50000")
        assert command(self.LINE, "--baseline", "b.json").code == 1

    def test_that_was_edited_during_a_tuning_gets_no_level_written(self):
        self.answering("play({...rules, goal: rules.goal * require('./times.js')}, bot, seed)")
        write("times.js", "module.exports = 1")
        write("levels/a.toml", "goal = 5000")
        write("p.toml", "game = 'client'\ngames = 100\nlevels = 'levels/*'")
        write("t.csv", "level,win_rate\na,>=0.5")
        produce = Runner.play

        def edit_first(*arguments, **options):
            write("times.js", "module.exports = 99")
            return produce(*arguments, **options)

        with mock.patch.object(Runner, "play", edit_first):
            found = command(
                "tune p.toml --plugin client.py --vary goal=100 --targets t.csv --write"
            )
        assert (
            "edited meanwhile" in found.err and Path("levels/a.toml").read_text() == "goal = 5000"
        )

    def test_may_not_use_math_random(self):
        self.answering("play(rules, bot, Math.floor(Math.random() * 1e9))")
        write(
            "client.py",
            Path("client.py")
            .read_text()
            .replace("json.loads(line)", "{**json.loads(line), 'seed': _}"),
        )
        code, _, err = command(self.LINE, "--save-baseline", "b.json")
        assert code == 2 and "Math.random" in err

    def test_must_keep_to_the_move_limit(self):
        self.answering("{...play(rules, bot, seed), moves: 40}")
        code, _, err = command(self.LINE, "--save-baseline", "b.json")
        assert code == 4 and "failed on seed" in err and "it played 40 moves" in err


def test_a_model_refuses_a_bot_whose_file_has_changed():
    samples = ROOT / "tests/formats/commands-3"
    shutil.copytree(samples / "live", "live")
    shutil.copy(samples / "synthetic.csv", ".")
    pick = "(seen['legal'] * int(open('bots/way.txt').read())).argmax(axis=1)"
    write("bots/p.py", f"def greedy2(seen):\n    return {pick}")
    write("bots/way.txt", "1")
    write("p.toml", (samples / "live.toml").read_text().replace("greedy", "greedy2"))
    assert (
        command("calibrate p.toml --plugin bots/p.py --data synthetic.csv --save m.json").code == 0
    )
    write("p.toml", "players = 'm.json'\n" + Path("p.toml").read_text())
    assert command("run p.toml --plugin bots/p.py").code == 0
    write("bots/way.txt", "2")
    assert "read another way.txt" in command("run p.toml --plugin bots/p.py").err
