"""What is legal in a level, but probably a mistake, and rules that can have no effect on it."""

from collections.abc import Iterator

from simtiles.builtin.bubble.level.board import DRAWN
from simtiles.builtin.bubble.level.elements import Element
from simtiles.builtin.bubble.level.goals import cells_of
from simtiles.builtin.bubble.rules import BubbleRules
from simtiles.core.editor import in_a_list
from simtiles.core.text import Cell

_FOR_FIREBALLS = ("charge_radius", "free_fireball", "fireball_charges")


def out_of_reach(rules: BubbleRules) -> list[str]:
    return [*_held_by_the_top_row(rules), *_too_few_shots(rules)] if rules.goals else []


def concerns(rules: BubbleRules) -> list[str]:
    colors = {token.color for token in rules.cells.values()} | set(rules.refill_queue)
    all_come = DRAWN in colors or rules.shot_colors == "any"
    wanted = (letter for letter, count in rules.collect_goal.items() if count and not all_come)
    return out_of_reach(rules) + [
        f"color {letter} is not on the board, so it is shot only once that is bare; add some"
        for letter in wanted
        if letter not in colors
    ]


def _stuck(rules: BubbleRules) -> set[Cell]:
    """The cells of the top row that nothing can empty. All else can drop."""
    if rules.pressure == "row":
        return set()
    elements = rules.used_elements.values()
    blasts = rules.charge_every or any(element.on_break.blast for element in elements)
    firm = {
        element
        for element in elements
        if (element.slot == "piece" or element.shields)
        and not any(blasts or cause != "blast" for cause in element.hit_by)
    }
    return {cell for cell, token in rules.cells.items() if not cell[0] and token.element in firm}


def _held_by_the_top_row(rules: BubbleRules) -> Iterator[str]:
    stuck = _stuck(rules)
    for name, goal in rules.named_goals.items():
        top_row = {(0, column) for column in range(rules.columns)}
        cells = top_row if goal.kind == "top" else set(cells_of(goal.subject, rules.cells))
        wanted = len(cells) if goal.kind == "clear_all" else goal.total
        if cells & stuck and wanted > len(cells - stuck):
            yield (
                f"the {name} goal cannot be met, since nothing breaks what is at "
                f"{in_a_list(cells & stuck)}, and the top row never drops; ask for fewer"
            )


def _too_few_shots(rules: BubbleRules) -> list[str]:
    """A shot brings one bubble, so a move limit bounds what a game can collect."""
    if not rules.move_limit or rules.pressure == "row":
        return []
    colors = [token.color or _becomes(token.element) for token in rules.cells.values()]
    lacking = sum(max(n - colors.count(letter), 0) for letter, n in rules.collect_goal.items())
    if lacking <= rules.move_limit + colors.count(DRAWN):
        return []
    return [
        f"goals.collect asks for {lacking} bubbles that are not on the board, which "
        f"{rules.move_limit} shots cannot bring; ask for fewer"
    ]


def _becomes(element: Element | None) -> str:
    return DRAWN if element and element.on_break.place else ""


def why_idle(rules: BubbleRules, key: str) -> str | None:
    top, *inner = key.split(".")
    if top in _FOR_FIREBALLS and not rules.charge_every:
        return "charge_every is 0"
    if top == "elements" and inner and not rules.catalog.heirs(inner[0], rules.used_elements):
        return f"no {inner[0]} is on the board"
    return None
