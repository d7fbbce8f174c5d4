"""No edit escapes a baseline, and nothing else counts as one, whatever a game's rules look like."""

import json
from pathlib import Path

import pytest

import simtiles
from simtiles.checks.baseline import BaselineEntry, settings_of
from simtiles.checks.baseline_file import read_baseline
from simtiles.checks.old_setups import rebuilt
from simtiles.scenario.fingerprint import fingerprint
from tests.checks.test_edits import DROP, GAME, TOP, check, saved, summary
from tests.support import ROOT, write

pytestmark = pytest.mark.slow
JOURNEY = """
[journey]
players = 4000
days = 1
sessions_per_day = 1
attempts_per_session = 2
"""
FINISHED = DROP.replace("win_rate", "journey:finished")


def game(rule, chance):
    """The coin, with one more rule, which may decide its chance."""
    text = GAME.replace("reach: float = 0.5", f"reach: float = 0.5\n        {rule}")
    write("toss.py", text.replace("< self.rules.chance", f"< {chance}"))


def pack(rule, chance, level):
    """It has more levels than have their first games tested, and `m` is not among those."""
    game(rule, chance)
    for name in "abcdefghijklmnopqrstuvwxyz01234":
        write(f"levels/{name}.toml", level)
    write("s.toml", TOP.replace("800", "300") + DROP)
    assert check("--save-baseline b.json")[0] == 0


def failures(flags="--baseline b.json"):
    code, results = check(flags)
    failed = {r["level"]: r for r in results if r["status"] != "pass"}
    assert code == bool(failed)
    return failed


@pytest.mark.parametrize(
    ("rule", "chance", "before", "after", "words"),
    [
        (
            "max_moves: int = 5",
            "self.rules.max_moves / 10",
            "max_moves = 6",
            "max_moves = 1",
            "6 → 1",
        ),
        ("bot: int = 5", "self.rules.bot / 10", "bot = 6", "bot = 1", "bot 6 → 1"),
        (
            "waves: dict[str, float] = {}",
            "next(iter(self.rules.waves.values()))",
            "waves = { rat = 0.6, boss = 0.1 }",
            "waves = { boss = 0.1, rat = 0.6 }",
            "its games differ",
        ),
        (
            "bonus: dict = {6: 0.4}",  # JSON makes that key a string
            "self.rules.chance + self.rules.bonus.get(6, 0)",
            "chance = 0.2",
            "chance = 0",
            "chance 0.2 → 0",
        ),
        ("cap: float = float('inf')", "min(0.6, self.rules.cap)", "reach = 1", "cap = 0.1", "cap"),
    ],
)
def test_an_edit_to_any_rule_is_measured_from_the_level_as_it_was(
    rule, chance, before, after, words
):
    pack(rule, chance, before)
    write("levels/m.toml", after)
    ((level, result),) = failures().items()
    assert (level, result["status"]) == ("m", "fail") and words in result["edit"]
    assert result["base"] == pytest.approx(0.6, abs=0.09)


def test_a_rule_that_comes_or_goes_and_changes_no_game_is_no_edit():
    saved("chance = 0\nreach = 0")
    game("unused: int = 0", "self.rules.chance")
    assert not failures("--baseline b.json --save-baseline new.json")
    write("toss.py", GAME)
    assert not failures("--baseline new.json") and "unused" not in summary()


def test_old_rules_that_can_no_longer_be_played_leave_their_figures():
    game("deck: str = ''", "float(open(self.rules.deck).read())")
    write("old.txt", "0.6")
    write("levels/a.toml", "deck = 'old.txt'")
    write("s.toml", TOP + DROP)
    check("--save-baseline b.json")
    Path("old.txt").unlink()
    write("new.txt", "0.2")
    write("levels/a.toml", "deck = 'new.txt'")
    assert failures()["a"]["base"] == pytest.approx(0.6, abs=0.05)


@pytest.mark.parametrize("name", ["saga", "blast", "episode", "bubble", "minesweeper", "tapmerge"])
def test_shipped_setups_come_back_from_their_entries_as_they_were(name):
    scenario = simtiles.load(ROOT / f"scenarios/{name}.toml", players=False)
    for setup in scenario.setups:
        content = json.dumps({"rules": setup.written_rules, "settings": settings_of(setup)})
        entry = BaselineEntry(
            **setup.names, **json.loads(content), played={}, digest="", metrics={}
        )
        old = rebuilt(entry, scenario)
        assert (old.rules, old.settings.model_dump()) == (
            old.rules.model_validate(setup.written_rules),
            setup.settings.model_dump(),
        )
        assert old.written_rules == setup.written_rules


def test_the_old_side_takes_the_games_that_a_run_left():
    write(
        "s.toml",
        "game = 'match3'\ngames = 200\n[bots.random]\n" + DROP.replace("win_rate", "score"),
    )
    scenario = simtiles.load("s.toml")
    simtiles.check(scenario, save_baseline="b.json", report=False)
    (entry,) = read_baseline(Path("b.json"), scenario).entries
    old = rebuilt(entry, scenario)
    assert fingerprint(scenario, old) == fingerprint(scenario, scenario.setups[0])


def test_another_bot_can_be_accepted():
    saved("chance = 0.5", "[bots.random]\n" + DROP)
    write("s.toml", f"{TOP}[bots.casual]\nkind = 'random'\n{DROP}")
    assert check("--baseline b.json --save-baseline new.json")[0] == 1
    code, results = check("--baseline b.json --accepted new.json")
    assert (code, [result["status"] for result in results]) == (0, ["accepted"] * 4)


def test_saving_one_level_does_not_accept_the_loss_of_another():
    saved("chance = 0.5")
    write("new.json", Path("b.json").read_text())
    Path("levels/b.toml").unlink()
    check("--level a --save-baseline new.json")
    assert list(failures("--baseline b.json --accepted new.json")) == ["b"]


def test_a_journeys_stored_figures_are_not_used_once_a_level_is_saved_without_them():
    saved("chance = 0.1", JOURNEY + FINISHED)
    write("levels/a.toml", "chance = 0.9")
    check("--level a --save-baseline b.json")
    code, (result,) = check("--baseline b.json")
    assert (code, result["value"]) == (0, None)

    # From 81% to 49%, which is still far above the 9% that was stored.
    game("", "self.rules.chance - 0.2")
    assert failures()["all"]["reason"] == "the baseline lacks it"


def test_saving_a_level_also_saves_what_only_its_journeys_play():
    variants = "[variants.lucky]\nadd.chance = 0.05\n[variants.boost]\nreach = 0.6\n"
    saved("chance = 0.8", f"{variants}{JOURNEY}streak = ['boost']\n{FINISHED}")
    write("new.json", Path("b.json").read_text())
    write("levels/b.toml", "chance = 0.5")
    check("--level b --save-baseline new.json")
    code, results = check("--baseline b.json --accepted new.json")
    assert (code, [result["status"] for result in results]) == (0, ["accepted"] * 2)
    assert not failures("--baseline new.json")


def test_a_variant_that_only_reorders_a_table_is_not_taken_for_base():
    game("waves: list[dict[str, float]] = []", "next(iter(self.rules.waves[0].values()))")
    write("levels/a.toml", "reach = 0.1")
    write("levels/b.toml", "reach = 0.2")
    variants = "[variants.other]\nwaves = [{ boss = 0.1, rat = 0.6 }]\n"
    write("s.toml", TOP + "[rules]\nwaves = [{ rat = 0.6, boss = 0.1 }]\n" + variants)
    run = simtiles.run("s.toml", plugins=["toss.py"], report=False)
    assert run.table("episode")["change"][1] == pytest.approx(-0.5, abs=0.06)
