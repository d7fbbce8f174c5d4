"""No verdict may claim more than was measured."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import simtiles
from tests.support import ROOT, Games, command, play_moves, quick_run, write

LEVEL = Path("levels/a.toml")


def test_targets_that_conflict_are_missed_and_nothing_is_written():
    before = LEVEL.read_text()
    code, out, _ = command(
        "tune pack.toml --vary move_limit=5..40 --targets conflicting.csv --write"
    )
    assert (code, LEVEL.read_text()) == (1, before)
    assert "together with the other targets" in out and re.search("win rate .* out of reach", out)


def test_the_nearest_is_called_that_with_its_miss():
    code, out, _ = command("tune one.toml --vary colors=4..7 --target win_rate=0.75")
    assert (
        code == 0 and re.search(r"close to target, 1\d.* pts over", out) and "on target" not in out
    )


def test_one_value_for_levels_that_cannot_share_it_is_missed():
    write("levels/b.toml", "goals.score = 300")
    assert command("tune pack.toml --vary move_limit=1..40 --target win_rate=0.5").code == 1


def test_a_level_is_never_made_worse():
    before = LEVEL.read_text()
    code, out, _ = command("tune pack.toml --vary move_limit=2,60 --targets half.csv --write")
    assert (code, LEVEL.read_text()) == (0, before) and "keep the rules as they are" in out


def test_too_few_games_leave_a_target_undecided_and_the_count_given_decides_it():
    line = "tune one.toml --seed 2 --vary move_limit=5..60 --target win_rate=0.45..0.55 --json"
    code, out, _ = command(line, "--games", 100)
    (outcome,) = json.loads(out)["targets"]
    assert (code, outcome["status"]) == (3, "undecided") and outcome["games_needed"] > 100
    assert "games should decide it" in command(line[:-7], "--games", 100).out
    assert command(line, "--games", 20_000).code == 0


def test_a_target_that_capped_games_could_overturn_is_undecided():
    code, out, _ = command("tune capped.toml --vary colors=5,6 --target moves=2..4")
    assert code == 3 and "capped games could overturn it" in out


@pytest.mark.slow
@pytest.mark.parametrize("wanted", ["0.45..0.55", "0.545..0.585"])
def test_reached_is_seldom_wrong(wanted):
    """A limit of 20 lies in the first range, and no limit in the second."""
    truths = Games("match3", 200_000, move_limit=30, goals={"score": 3000})
    least, most = map(float, wanted.split(".."))
    wrong = 0
    for seed in range(20):
        options = {"games": 3000, "seed": seed, "workers": 1, "report": False}
        found = simtiles.tune("one.toml", ["move_limit=15..25"], [f"win_rate={wanted}"], **options)
        truth = (truths["won"] & (truths["moves"] <= found.values["main"]["move_limit"])).mean()
        wrong += found.reached and not least <= truth <= most
    assert wrong <= 1


@pytest.mark.slow
def test_an_infinite_interval_is_not_precise():
    run = quick_run("rarely-won.toml", precision=["attempts_per_win=20%"], games=1_000_000)
    attempts = run.summary.filter(metric="attempts_per_win").row(0, named=True)
    assert (
        run.scenario.games > 100_000
        and attempts["high"] - attempts["low"] <= 0.4 * attempts["mean"]
    )


def test_a_constant_sample_proves_no_constant_unless_the_rules_fix_it():
    assert command("check constant.toml --games 100").code == 3
    assert command("check constant.toml").code == 1
    text = Path("constant.toml").read_text()
    assert command("check", write("most.toml", text.replace("min = 15", "max = 15"))).code == 0
    assert command("check", write("fixed.toml", text.replace("goals =", "# "))).code == 0


def test_games_that_happen_to_agree_prove_no_sameness():
    scenario = {
        "game": "match3",
        "games": 100,
        "rules": {"move_limit": 10, "goals": {"score": 4000}},
    }
    scenario["variants"] = {"easier": {"goals": {"score": 3900}}, "twin": {"move_limit": 10}}
    wins = quick_run(scenario).table("compare").filter(metric="win_rate")
    assert dict(wins.select("variant", "verdict").rows()) == {"easier": "unclear", "twin": "same"}


@pytest.mark.parametrize(
    ("test", "bound"),
    [
        ("< 1000", "upper"),
        ("<= 1000", "upper"),
        ("> 300", "lower"),
        ("in 100..900", None),
        ("!= 270", None),
    ],
)
def test_which_way_capped_games_bound_a_share(test, bound):
    out = command("run capped.toml --metric", f"share(score {test})").out
    line = next(line for line in out.splitlines() if line.startswith("share("))
    row = simtiles.open_run("reports/capped").summary.filter(metric=f"share(score {test})")
    assert row["bound"].item() == bound
    assert ("≤" in line, "≥" in line) == (bound == "upper", bound == "lower")


def test_a_loss_by_one_piece_is_close_and_leads_the_output():
    out = command("run few-crates.toml").out
    run = simtiles.open_run("reports/few-crates")
    summary, lost = (
        dict(run.summary.select("metric", "mean").rows()),
        run.games.collect().filter(won=False),
    )
    assert summary["close_loss_share"] == (lost["crate_broken"] == 5).mean() > 0.2
    assert summary["near_miss_share"] == 0 and "close_loss_share" in out


def test_jelly_that_nothing_can_hit_is_named():
    code, out, _ = command("run cut-off-jelly.toml")
    assert code == 0 and "no match or blast can hit the jelly in cell 0,0" in out


def test_a_plugins_proved_digs_are_no_guesses():
    # After 0,0 the only mine is known to be at 0,3. A script digs the cell that it hides.
    def script(seen):
        return np.array([0, 4])[seen["moves"]]

    rules = {"board": ". . . * .\n. . . . .\n. . . . .", "start": [0, 0]}
    scenario = {"game": "minesweeper", "games": 3, "rules": rules, "bots": {"script": {}}}
    games = quick_run(scenario, plugins=[script]).games.collect()
    assert games.select("won", "guesses", "no_guess").unique().rows() == [(True, 0, 1)]
    assert play_moves("minesweeper", "0,0 0,4", **rules)[0]["moves"][1]["guess"] is False
    coin = {"board": "* .\n. .", "start": [1, 1]}
    assert play_moves("minesweeper", "1,1 0,1", **coin)[0]["moves"][1]["guess"] is True


def test_few_games_claim_no_spike_and_no_want_of_skill():
    write("s.toml", 'game = "match3"\ngames = 100\n[bots.random]\n[bots.greedy]\nmistakes = 0.9')
    assert "does not separate" not in command("run s.toml").out
    for number, score in enumerate((1500, 1850, 1500)):  # won 46%, 20% and 46% of the time
        write(f"three/{number}.toml", f"move_limit = 10\ngoals.score = {score}")
    pack = {"game": "match3", "levels": "three/*"}
    assert "spike" not in quick_run(pack, games=300).table("difficulty")["flag"]
    assert "spike" in quick_run(pack, games=20_000).table("difficulty")["flag"]


@pytest.mark.parametrize(("games", "code"), [(1, 3), (100, 1), (2000, 1)])
def test_fewer_games_never_turn_a_miss_into_a_success(games, code):
    write("s.toml", "game = 'tapmerge'")
    assert command("tune s.toml --vary energy=3..5 --target score=470 --games", games).code == code


def test_a_confirmation_plays_on_until_its_whole_interval_is_near_enough():
    line = "tune one.toml --vary goals.score=2000..4000:20 --target win_rate=0.5 --games 500 --json"
    (outcome,) = json.loads(command(line).out)["targets"]
    assert outcome["reached"] and 500 < outcome["games"] <= 10_000
    assert outcome["low"] >= 0.475 and outcome["high"] <= 0.525


def test_a_small_win_rate_is_met_within_a_point():
    truth = Games("match3", 100_000, move_limit=5, goals={"score": 1500})["won"].mean()
    assert 0.02 < truth < 0.07  # of which 5% is under half a point
    write("s.toml", "game = 'match3'\ngames = 3000\n[rules]\nmove_limit = 5\ngoals.score = 1")
    line = "tune s.toml --vary goals.score=1500 --target"
    assert command(line, f"win_rate={truth + 0.005:.4f}").code == 0
    assert command(line, f"win_rate={truth + 0.015:.4f}").code == 1


def test_one_game_is_no_reason_to_write():
    before = LEVEL.read_text()
    code = command("suggest pack.toml --target win_rate=0.5 --games 1 --write").code
    assert code in (1, 3) and LEVEL.read_text() == before


@pytest.mark.slow
def test_a_draft_that_is_not_shown_to_meet_its_target_stays_out_of_the_pack():
    options = {"into": "new", "games": 20, "bots": "casual", "workers": 1, "report": False}
    found = simtiles.generate(ROOT / "scenarios/tutorial/pack.toml", "win_rate=0.5", **options)
    assert found.status in ("undecided", "missed") and not Path("new").exists()
    assert "board" in (found.run.path / found.table["file"].item()).read_text()
