"""What wins a level, and why a level cannot supply it."""

from collections import Counter
from collections.abc import Iterator, Mapping

from simtiles.builtin.bubble.level.board import Token
from simtiles.builtin.bubble.level.elements import Catalog
from simtiles.builtin.bubble.level.keys import BubbleKeys, Goals
from simtiles.builtin.common.goals import LETTERS, Goal, those_on
from simtiles.core.errors import RuleError
from simtiles.core.text import Cell

Cells = Mapping[Cell, Token]


def read_goals(keys: BubbleKeys, cells: Cells, catalog: Catalog) -> dict[str, Goal]:
    """The goals that are on, by the names that their figures carry."""
    if (given := keys.goals) is None:
        return {}
    for name in given.clear:
        catalog.find(name, f"goals.clear.{name}")
    goals = given.named_with(
        lambda name: max(sum(t.layers for t in cells_of(name, cells).values()), 1)
    )
    goals["top"] = Goal("top", "", keys.columns if given.top == "all" else given.top)
    goals = those_on(goals, Goals)
    for key, problem in _unsupplied(keys, cells, goals):
        raise RuleError(f"goals.{key}", problem)
    return goals


def cells_of(name: str, cells: Cells) -> dict[Cell, Token]:
    return {cell: t for cell, t in cells.items() if t.element and t.element.name == name}


def _unsupplied(
    keys: BubbleKeys, cells: Cells, goals: Mapping[str, Goal]
) -> Iterator[tuple[str, str]]:
    if "top" in goals and keys.pressure == "row":
        yield "top", 'each new row would be another top row; use pressure = "ceiling", or none'
    if "top" in goals and goals["top"].total > keys.columns:
        yield "top", f"the top row has only {keys.columns} cells; ask for no more"
    for name, goal in goals.items():
        if goal.subject and not (there := len(cells_of(name, cells))):
            yield f"clear.{name}", f"there is no {name} on the board; put some there"
        elif goal.kind == "clear" and goal.total > there:
            yield f"clear.{name}", f"the board has only {there} {name}; ask for no more"
    scores = (token.element.score for token in cells.values() if token.element)
    if "score" in goals and not (keys.pop_score or keys.drop_score or any(scores)):
        yield "score", "nothing scores, so no score can be reached; set pop_score"
    colors = Counter(token.color for token in cells.values())
    queued = Counter[str](keys.refill_queue)
    for letter, wanted in keys.collect_goal.items():
        is_shot = letter in LETTERS[: keys.colors] or (colors[letter] and keys.shot_colors != "any")
        if not is_shot and wanted > (most := colors[letter] + queued[letter]):
            remedy = f"raise `colors`, which is {keys.colors}, or ask for another"
            yield f"collect.{letter}", f"only {most} of color {letter} ever come; {remedy}"
