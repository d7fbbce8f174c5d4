"""Small inputs that once got a wrong figure. Each right result follows from the input alone."""

import json
import shutil
from pathlib import Path

import duckdb
import pandas
import polars as pl
import pytest

import simtiles
from tests.support import ROOT, Games, cli, command, first_moves, quick_run, write

OPEN = ". . . . . .\n" * 4


def level(text, top="games = 200\n[bots.greedy]"):
    write("l1.toml", text)
    return write("s.toml", f'game = "match3"\nlevels = "l1.toml"\n{top}')


def board(*last_rows):
    return 'board = """\n' + OPEN + "\n".join(last_rows) + '\n"""\n'


def test_respelling_a_goal_or_adding_a_booster_leaves_the_bot_as_it_is():
    respelled = {"goals": {"crates": False, "clear": {"crate": "all"}}}
    boosted = {"start_with": ["line"]}
    run = quick_run(
        {
            "game": "match3",
            "games": 2000,
            "levels": str(ROOT / "scenarios/tutorial/levels/4-woodpile.toml"),
            "rules": {"colors": 5, "gravity": "past"},
            "bots": {"casual": {"kind": "greedy", "mistakes": 0.2}},
            "variants": {"respelled": respelled, "boosted": boosted, "both": respelled | boosted},
        }
    )
    base, same, boost, both = map(run.digest_of, run.scenario.setups)
    assert base == same and boost == both
    assert run.table("compare").filter(variant="boosted", metric="win_rate")["diff"].item() < 0.07


LURE = "a a b a d e\nb c a d e b\nc d c e b c\nd e d b c d\n"
SURE_WINS = {
    "a propeller with one target": (
        "e c b c d e\n^ b c d e crate",
        {"special_colors": False, "specials": ["line", "propeller"], "goals": {"crates": True}},
    ),
    "the last tiles of a color": ("e f b f d e\nc b f d e c", {"goals": {"collect": {"f": 1}}}),
    "a fruit that falls out": (
        "e fruit b c d e\nf f c f e c",
        {"goals": {"clear": {"fruit": 1}}},
    ),
    "a key to the last chest": (
        "e c b c d e\nf+key f c f e c",
        {"goals": {"clear": {"chest": "all"}}, "cover": ". . . . . chest\n" + ". . . . . .\n" * 5},
    ),
    "a keg that blasts the last rock": (
        "keg c b c d rock\nf f c f e c",
        {
            "goals": {"clear": {"rock": 1}},
            "elements": {"keg": {"slot": "piece", "falls": False, "on_break": {"blast": "row"}}},
        },
    ),
}


@pytest.mark.parametrize("kind", ["scripted", "greedy", "lookahead"])
@pytest.mark.parametrize("case", SURE_WINS)
def test_a_bot_takes_a_move_that_surely_wins(case, kind):
    """At the top of each board, a swap makes a line, which these bots are made to prize."""
    rows, rules = SURE_WINS[case]
    bot = {"kind": kind} | ({"line_weight": 100} if kind != "scripted" else {})
    bot |= {"width": 1} if kind == "lookahead" else {}
    assert Games("match3", 50, bot, board=LURE + rows, move_limit=1, **rules)["won"].all()


def test_a_sure_win_is_preferred_to_a_lucky_one():
    """The propeller hits one of two crates, and so may leave the goal's other half undone."""
    rules = {
        "board": LURE + "crate c b c d e\nf f c f ^ crate",
        "special_colors": False,
        "goals": {"clear": {"crate": 1}, "collect": {"f": 1}},
    }
    assert first_moves("match3", "greedy", **rules) <= {"5,2-5,3", "5,3-5,2"}


def test_a_variant_keeps_the_defaults_of_base():
    variants = {"cap": {"move_limit": 100}, "goal": {"goals": {"score": 9000}}}
    rules = [s.rules for s in simtiles.load({"game": "match3", "variants": variants}).setups]
    assert {(each.time_limit, each.opening) for each in rules} == {(60, "cascade")}
    limited = {"game": "match3", "rules": {"move_limit": 9}, "variants": {"v": {"move_limit": 0}}}
    assert [setup.rules.time_limit for setup in simtiles.load(limited).setups] == [0, 0]
    assert "time_limit = 60" in simtiles.show(
        {"game": "match3", "variants": variants}, variant="cap"
    )


def test_either_spelling_of_a_goal_overrides_the_other():
    rules = {"board": OPEN + "X X . . . .", "goals": {"clear": {"crate": 1}, "score": 5}}
    variants = {"all": {"goals": {"crates": True}}, "off": {"goals": {"crates": False}}}
    setups = simtiles.load({"game": "match3", "rules": rules, "variants": variants}).setups
    assert [s.rules.goals.clear for s in setups] == [{"crate": 1}, {"crate": "all"}, {}]


CUPBOARD = '[elements.cupboard]\nslot = "piece"\nsize = [2, 2]\nlayers = 99'


@pytest.mark.parametrize(
    ("goal", "rows", "share"),
    [
        ('cupboard = "all"', ["cupboard cupboard . . . ."] * 2, 0),
        ("cupboard = 1", ["cupboard cupboard . . . ."] * 2, 0),
        ("steel = 1", ["steel . . . . steel9"], 1),
        ("fruit = 1", ["fruit . . . . .", *["steel . . . . ."] * 4], 0),
        ("fruit = 1", ["fruit steel . . . .", "steel steel . . . ."], 0),
        ("fruit = 1", ["fruit steel . . . .", "rock9 steel . . . ."], 1),
    ],
)
def test_a_near_miss_is_nearly_done(goal, rows, share):
    rules = f'move_limit = 1\nslide = "off"\ngoals.clear = {{ {goal} }}\n{board(*rows)}{CUPBOARD}'
    pinned = rules + "\n[elements.fruit]\nswaps = false"
    assert quick_run(level(pinned)).table("levels")["near_misses"].item() == share


def test_one_figure_is_called_near_misses():
    metrics = json.loads(cli("describe", "match3", "--json").out)["metrics"]
    assert [m["name"] for m in metrics if m["label"] == "Near misses"] == ["close_loss_share"]


@pytest.mark.slow
def test_the_bottleneck_is_the_goal_furthest_behind():
    goals = 'move_limit = 10\ncolors = 5\ngoals.clear = { crate = "all", mailbox = 200 }\n'
    run = simtiles.run(
        level('gravity = "flow"\n' + goals + board("crate12 . . . . mailbox")), workers=1
    )
    assert run.table("levels")["bottleneck"].item() == "mailbox"
    assert run.table("heat").filter(name="left_on_losses", row=4, column=5)["value"].item() == 0
    assert "mailbox is left" not in Path("reports/s/report.md").read_text().lower()


@pytest.mark.parametrize(("attempts", "flag"), [(1.5, "too easy"), (1.05, None), (1.2, "too easy")])
def test_a_target_has_one_flag_however_it_is_written(attempts, flag):
    level("colors = 4\nmove_limit = 25\ngoals.collect = { a = 3 }")
    for sheet in (
        f"level,win_rate\nl1,{1 / attempts:.4f}",
        f"level,attempts_per_win\nl1,{attempts:.4f}",
    ):
        assert quick_run("s.toml", targets=write("t.csv", sheet)).table("levels")["flag"][0] == flag


@pytest.mark.parametrize("verb", ["sweep", "tune --target win_rate=0.5"])
@pytest.mark.parametrize(
    ("axis", "message"),
    [
        ("elements.crate.layers=1..4", "the tokens override it"),
        ("elements.rock.layers=1..4", "no rock is on the board"),
        ("group_size=2,3", 'does not apply with input = "swap"'),
        ("think_seconds=1,2", "keeps its own think_seconds"),
        ("goals.clear.crate=1..4", "it wants 4, and at most 2 can appear"),
    ],
)
def test_an_axis_that_cannot_work_is_refused_before_playing(verb, axis, message):
    rules = 'move_limit = 10\ngoals.clear = { crate = "all" }\n' + board(". . crate2 crate3 . .")
    level(rules, "games = 20\n[bots.greedy]\nthink_seconds = 3")
    code, _, err = command(f"{verb} s.toml --vary {axis}")
    assert code == 2 and message in err and not Path("reports").exists()


def test_an_axis_that_turns_out_to_change_nothing_is_named():
    level("move_limit = 3\nspecials = []\n" + board(". . crate crate2 . ."), "games = 20")
    out = command("sweep s.toml --vary bomb_radius=1,2 --vary elements.crate.layers=1,2").out
    assert "bomb_radius changed no game" in out and "layers changed no game" not in out


def test_a_count_that_was_never_seen_proves_no_bound():
    rules = 'colors = 5\nmove_limit = 5\nspecials = []\ngravity = "flow"\n' + board(
        "rock . . . . ."
    )
    check = '[[checks]]\nmetric = "{}"\nmax = 0.05\n'
    level(
        rules,
        "games = 1000\n" + check.format("rock_broken") + check.format("share(rock_broken > 0)"),
    )
    count, share = simtiles.check("s.toml", workers=1, report=False).results
    assert (count.status, share.status) == ("undecided", "pass")
    assert "share(rock_broken > 0)" in count.reason


def test_a_runs_parts_are_one_table_also_after_games_were_kept():
    shutil.copytree(ROOT / "scenarios", ".", dirs_exist_ok=True)
    options = {"games": 5, "bots": ["random"], "variants": ["base"]}
    quick_run("saga.toml", levels=["02-heart"], **options)
    run = quick_run("saga.toml", **options)
    assert run.manifest["timing"]["kept_games"] == 5
    table, parts = run.games.collect(), "reports/saga/games/*.parquet"
    assert pl.read_parquet(parts).equals(table)
    assert duckdb.read_parquet(parts).fetchall() == table.rows()
    frame = pandas.read_parquet("reports/saga/games")
    assert list(frame.itertuples(index=False, name=None)) == table.rows()
    assert table["fruit_broken"].sum() > 0 and "unmet_crates" not in table


def test_a_level_has_its_own_columns_and_a_goal_its_elements_name():
    assert "unmet" not in str(quick_run({"game": "match3", "games": 1}).games.collect_schema())
    level("move_limit = 3\ngoals.crates = true\n" + board("X2 . . . . X2"))
    run = quick_run("s.toml", metrics=["bottleneck_crate", "share(unmet_crate > 0)"])
    means = dict(run.summary.select("metric", "mean").rows())
    assert means["bottleneck_crate"] == 1
    assert means["share(unmet_crate > 0)"] == means["unmet_crate"] > 0.5
    assert simtiles.games(run, "unmet_crate = 1")["unmet_crate"].min() == 1


def concerns(**rules):
    setup = simtiles.load({"game": "match3", "rules": {"gravity": "flow"} | rules}).setups[0]
    return " ".join(setup.game.concerns(setup.rules))


def test_likely_mistakes_count_a_cake_once_and_know_what_taps_can_pair():
    cake = OPEN + "cake cake . . . .\n" * 2
    assert "at most 1 can appear" in concerns(board=cake, goals={"clear": {"cake": 2}})
    taps = {"input": "tap", "pairs": "off"}
    assert not concerns(**taps, goals={"pairs": {"line_line": 1}})
    assert "cannot be met" in concerns(**taps, goals={"pairs": {"rainbow_plain": 1}})
    assert "too few" in concerns(**taps, tap_specials={"bomb": 0}, goals={"fire": {"bomb": 1}})
