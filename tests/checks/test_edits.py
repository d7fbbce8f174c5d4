"""An edited level is judged against its old self. A coin's chance is the true win rate."""

import json
from pathlib import Path

import pytest

from tests.support import command, write

GAME = """
import simtiles

class Toss(simtiles.Game):
    class Rules(simtiles.Rules):
        chance: float = 0.5
        reach: float = 0.5

    def legal(self):
        return ["toss"]

    def play(self, move):
        self.end = "won" if self.random.random() < self.rules.chance else "lost"

    def progress(self):
        return self.rules.reach
"""
DROP = "[[checks]]\nmetric = 'win_rate'\nagainst = 'baseline'\nmax_drop = 0.05\n"
TOP = "game = 'toss'\ngames = 800\nlevels = 'levels/*.toml'\n"


def saved(level, checks=DROP):
    write("toss.py", GAME)
    write("levels/a.toml", level)
    write("levels/b.toml", "chance = 0.9")
    write("s.toml", TOP + checks)
    assert check("--save-baseline b.json")[0] == 0


def check(flags):
    code, out, err = command(f"check s.toml --plugin toss.py --json --markdown s.md {flags}")
    assert out, err
    return code, json.loads(out)["checks"]


def summary():
    return Path("s.md").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "after", "code", "status", "reason"),
    [
        ("chance = 0.5", "chance = 0.47", 0, "pass", ""),
        ("chance = 0.5", "chance = 0.43", 1, "fail", "more than the 5 allowed"),
        ("chance = 0.03", "chance = 0.025", 0, "pass", "held to half of the old rate"),
        ("chance = 0.01", "chance = 0", 1, "fail", "more than half of the old rate"),
        ("chance = 0", "chance = 0\nreach = 0.45", 0, "pass", "so progress decides"),
        ("chance = 0", "chance = 0\nreach = 0.35", 1, "fail", "so progress decides"),
        ("chance = 0\nreach = 0.05", "chance = 0\nreach = 0", 3, "unguarded", "a stronger bot"),
    ],
)
def test_a_broken_level_is_caught_however_seldom_it_was_won(before, after, code, status, reason):
    saved(before)
    write("levels/a.toml", after)
    found, (edited, other) = check("--baseline b.json")
    assert (found, edited["status"], other["status"]) == (code, status, "pass")
    assert reason in edited["reason"] and reason in summary().replace("\\", "")


def test_another_seed_plays_nothing_even_where_the_bot_gets_nowhere():
    saved("chance = 0\nreach = 0")
    code, results = check("--baseline b.json --seed 9 --out other")
    assert (code, {result["status"] for result in results}) == (0, {"pass"})
    assert json.loads(Path("other/run.json").read_text())["timing"]["played_games"] == 0


@pytest.mark.slow
def test_the_old_side_is_played_on_the_same_luck_beyond_the_baselines_games():
    saved("chance = 0.5")
    write("levels/a.toml", "chance = 0.457")
    _, (result, _) = check("--baseline b.json --seed 9 --out other")
    assert result["status"] == "pass" and result["games"] > 800
    assert result["diff_low"] < -0.043 < result["diff_high"] < -0.035  # unpaired, ±0.035 at best
    timing = json.loads(Path("other/run.json").read_text())["timing"]
    # A plugin's old rules are first tried on 8 games, and then tested on the baseline's.
    assert timing["played_games"] == 8 + 800 + 2 * result["games"]
    assert "a: chance 0.5 → 0.457. Win rate" in summary() and "1 other level is unch" in summary()


@pytest.mark.slow
def test_a_changed_plugin_is_held_to_the_stored_figures():
    saved("chance = 0.5")
    write("toss.py", GAME.replace("< self.rules.chance", "< self.rules.chance - 0.2"))
    code, results = check("--baseline b.json")
    assert (code, [result["status"] for result in results]) == (1, ["fail", "fail"])
    assert "its plugin plays other games" in summary()


@pytest.mark.slow
def test_only_what_the_accepted_baseline_holds_as_it_is_now_is_accepted():
    saved("chance = 0.5", DROP + "[[checks]]\nmetric = 'win_rate'\nmin = 0.2\n")
    write("levels/a.toml", "chance = 0.3")
    write("levels/c.toml", "chance = 0.7")
    Path("levels/b.toml").unlink()

    def statuses(accepted):
        code, results = check(f"--baseline b.json --accepted {accepted}")
        return code, {r["level"]: r["status"] for r in results if r["status"] != "pass"}

    assert statuses("b.json") == (1, dict.fromkeys("abc", "fail"))
    check("--baseline b.json --save-baseline new.json")
    assert statuses("new.json") == (0, dict.fromkeys("abc", "accepted"))
    write("levels/a.toml", "chance = 0.29")
    assert statuses("new.json") == (1, {"a": "fail", "b": "accepted", "c": "accepted"})
    write("levels/a.toml", "chance = 0.1")
    check("--baseline b.json --save-baseline new.json")
    code, results = check("--baseline b.json --accepted new.json")
    assert (code, [r["bounds"] for r in results if r["status"] == "fail"]) == (1, ["at least 0.2"])


@pytest.mark.slow
def test_a_level_that_does_not_load_is_never_accepted():
    saved("chance = 0.5")
    write("levels/a.toml", "chance = 'high'")
    check("--baseline b.json --save-baseline new.json --skip-bad-levels")
    code, results = check("--baseline b.json --accepted new.json --skip-bad-levels")
    assert (code, results[-1]["reason"]) == (1, "it did not load")


@pytest.mark.slow
def test_a_journey_is_judged_against_its_old_levels_and_settings():
    journey = (
        "[journey]\nplayers = 4000\ndays = 1\nsessions_per_day = 1\nattempts_per_session = 2\n"
    )
    saved("chance = 0.5", journey + DROP.replace("win_rate", "journey:finished"))
    assert check("--baseline b.json --seed 9")[1][0]["games"] == 800

    # Both attempts must be won, so 0.9 of the first level's chance finish.
    write("levels/a.toml", "chance = 0.48")
    code, (result,) = check("--baseline b.json")
    assert (code, result["edit"]) == (0, "level a")
    assert result["diff_low"] < -0.018 < result["diff_high"]
    write("levels/a.toml", "chance = 0.4")
    code, (result,) = check("--baseline b.json --save-baseline new.json")
    assert code == 1 and result["diff_low"] < -0.09 < result["diff_high"]
    assert check("--baseline b.json --accepted new.json")[1][0]["status"] == "accepted"

    write("s.toml", Path("s.toml").read_text().replace("session = 2", "session = 1"))
    code, (result,) = check("--baseline new.json")
    assert (code, result["edit"]) == (1, "journey.attempts_per_session 2 → 1")
