"""What says why a level of match-3 is hard."""

from collections.abc import Iterator

from simtiles.builtin.common.goal_measures import diagnosis_of_goals
from simtiles.builtin.common.goals import Goal
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.diagnosis import Heat
from simtiles.core.english import in_words, listing, one

LEFT, UNPAINTED, CLEARED = "left_on_losses", "unpainted_on_losses", "cleared"


def clearing_goals(rules: Match3Rules) -> list[Goal]:
    """Those whose elements go, so that it tells something where they are left."""
    goals = (goal for goal in rules.named_goals.values() if goal.kind in ("clear", "clear_all"))
    elements = rules.layout.elements
    return [g for g in goals if not (elements[g.subject].endless or elements[g.subject].renews)]


def _heat(rules: Match3Rules) -> Iterator[Heat]:
    size = rules.rows, rules.columns
    if goals := clearing_goals(rules):
        meaning = "lost games that end with something there which a goal still needs"
        names = [in_words(goal.subject) for goal in goals]
        phrase = f"{listing(map(one, names), 'or').capitalize()} is left"
        yield Heat(LEFT, "Left on losses", meaning, *size, "lost", phrase)
    if "paint" in rules.named_goals:
        meaning = "lost games that end with the cell unpainted"
        yield Heat(UNPAINTED, "Unpainted on losses", meaning, *size, "lost", "Paint is missing")
    yield Heat(CLEARED, "Tiles cleared", "tiles removed there", *size, "all", "tiles are cleared")


DIAGNOSIS = diagnosis_of_goals(lambda rules: list(_heat(rules)))
