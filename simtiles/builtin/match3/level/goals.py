"""What wins a level, as a list of goals with their names."""

from functools import partial

from simtiles.builtin.common.goals import Goal, those_on
from simtiles.builtin.match3.level.keys import Goals, Match3Keys
from simtiles.builtin.match3.level.layout import Layout
from simtiles.core.errors import RuleError


def read_goals(keys: Match3Keys, layout: Layout) -> dict[str, Goal]:
    """The goals that are on, by the names that their figures carry."""
    if (given := keys.goals) is None:
        return {}
    goals = given.named_with(partial(_layers_to_clear, layout))
    for name, amount in given.hits.items():
        if f"hits_{name}" in goals:
            raise RuleError(f"goals.hits.{name}", f"the element hits_{name} has this goal's name")
        goals[f"hits_{name}"] = Goal("hits", name, amount)
    goals |= {f"fire_{kind}": Goal("fire", kind, n) for kind, n in given.fire.items()}
    goals |= {f"pair_{kind}": Goal("pair", kind, n) for kind, n in given.pairs.items()}
    if given.paint:
        goals["paint"] = _paint(layout)
    goals = those_on(goals, Goals)
    if all(_is_met_at_once(layout, goal) for goal in goals.values()):
        name = next(iter(goals))
        problem = f"there is no {name} on the opening board, so the level is won at once"
        raise RuleError(f"goals.clear.{name}", f"{problem}; put some there, or add another goal")
    _refuse_unreachable(keys, layout, given)
    return goals


def _layers_to_clear(layout: Layout, name: str) -> int:
    element, key = layout.elements[name], f"goals.clear.{name}"
    if element.renews:
        raise RuleError(key, f"{name} renews, so it is never all gone; give a count")
    pieces = layout.pieces(name)
    layers = layout.bury.get(name, 0) + (len(pieces) if element.fuse else sum(pieces.values()))
    if not (layers or any(token.element == element for token in layout.arrivals())):
        remedy = f"there is no {name} on the opening board to clear; put some there"
        raise RuleError(key, f"{remedy}, or give a count")
    return max(layers, 1)


def _is_met_at_once(layout: Layout, goal: Goal) -> bool:
    name = goal.subject
    return goal.kind == "clear_all" and not (layout.placed(name) or name in layout.bury)


def _paint(layout: Layout) -> Goal:
    if layout.paint is None:
        raise RuleError("goals.paint", "nothing paints; put carpet in the `floor` grid")
    if not (bare := len(layout.cells) - len(layout.placed(layout.paint.name))):
        raise RuleError("goals.paint", "every cell is painted already; leave some bare")
    return Goal("paint", "", bare)


def _refuse_unreachable(keys: Match3Keys, layout: Layout, given: Goals) -> None:
    if any(table.serves_goals for table in layout.effects):
        return
    elements_give_points = any(element.score for element in layout.elements.values())
    if given.score and not (keys.tile_score or keys.combo_bonus or elements_give_points):
        raise RuleError("goals", "nothing scores, so no score can be reached; set tile_score")
    supplied = {*keys.dealt, *(token.color for token in layout.arrivals())}
    for letter, wanted in given.collect.items():
        if letter not in supplied and not any(token.wanted for token in layout.arrivals()):
            fixed = sum(token.color == letter for token in layout.board.values())
            if fixed + keys.refill_queue.count(letter) < wanted:
                raise RuleError(
                    "goals",
                    f"color {letter} is never dealt, so {wanted} cannot be collected; "
                    f"choose from {', '.join(keys.dealt)}",
                )
