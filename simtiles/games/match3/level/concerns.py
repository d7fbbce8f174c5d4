"""What is legal in a level, but probably a mistake."""

from collections.abc import Callable, Iterable, Iterator
from math import inf

from simtiles.core.text import Cell, write_cell
from simtiles.games.match3.level.elements import Element
from simtiles.games.match3.level.goals import Goal
from simtiles.games.match3.level.layout import Layout
from simtiles.games.match3.level.tokens import Token
from simtiles.games.match3.level.vocabulary import MARKS
from simtiles.games.match3.rules import Match3Rules

_CELLS_NAMED = 6


def concerns(rules: Match3Rules) -> list[str]:
    layout = rules.layout
    if rules.is_plain:
        return []
    blocked = _blocked(layout)
    found = [*_never_filled(layout, blocked), *_no_way_out(layout, blocked)] if layout.flows else []
    for name, goal in rules.named_goals.items():
        if problem := _unsupplied(rules, goal, blocked):
            found.append(f"the {name.replace('_', ' ')} goal cannot be met: {problem}")
    return found


def _listed(cells: Iterable[Cell]) -> str:
    ordered = sorted(cells)
    more = f" and {len(ordered) - _CELLS_NAMED} more" if ordered[_CELLS_NAMED:] else ""
    named = " ".join(map(write_cell, ordered[:_CELLS_NAMED]))
    return f"cell{'s' if ordered[1:] else ''} {named}{more}"


def _lasts(element: Element) -> bool:
    return not (element.hit_by or element.exits)


def _blocked(layout: Layout) -> set[Cell]:
    """The cells that nothing will ever pass through."""
    return {
        cell
        for name, element in layout.elements.items()
        if _lasts(element) and not element.falls and element.slot != "rider"
        if element.slot == "cover" or not element.swaps
        for cell in layout.placed(name)
    }


def _reached(starts: Iterable[Cell], onward: Callable[[Cell], Iterable[Cell]]) -> set[Cell]:
    reached = set(starts)
    waiting = list(reached)
    while waiting:
        fresh = set(onward(waiting.pop())) - reached
        reached |= fresh
        waiting += fresh
    return reached


def _downstream(layout: Layout, starts: set[Cell], blocked: set[Cell]) -> set[Cell]:
    return _reached(starts - blocked, lambda cell: set(layout.paths.onward(cell)) - blocked)


def _never_filled(layout: Layout, blocked: set[Cell]) -> Iterator[str]:
    if cells := layout.cells - blocked - _downstream(layout, layout.paths.spawners, blocked):
        yield (
            f"no new piece can reach {_listed(cells)}, so what empties there stays empty; "
            "add a spawner or a portal, or open a way"
        )


def _no_way_out(layout: Layout, blocked: set[Cell]) -> Iterator[str]:
    for name, element in layout.elements.items():
        if not element.exits:
            continue
        starts = set(layout.placed(name))
        for rule in layout.spawn_rules:
            starts |= rule.spawners - blocked if rule.token.element == element else set()
        stuck = {
            cell
            for cell in starts
            if not layout.paths.exits
            & (_downstream(layout, {cell}, blocked) if element.falls else {cell})
        }
        if stuck:
            yield f"{name} cannot fall to an exit from {_listed(stuck)}; add an exit, or open a way"


def _supply(layout: Layout, is_wanted: Callable[[Token], bool]) -> float:
    """The most such tokens that a game can ever have."""
    placed = (token for grid in layout.grids.values() for token in grid.values())
    supply = float(sum(map(is_wanted, placed)))
    for rule in layout.spawn_rules:
        given = rule.given
        spawns = given.most != 0 and (given.least or (given.count and given.chance))
        if is_wanted(rule.token) and spawns and rule.spawners:
            supply += inf if given.total is None else given.total
    return supply


def _specials(rules: Match3Rules, kind: str) -> float:
    if kind in rules.specials or kind == "plain":
        return inf
    return _supply(rules.layout, lambda token: MARKS.get(token.special) == kind)


def _unsupplied(rules: Match3Rules, goal: Goal, blocked: set[Cell]) -> str | None:
    if goal.kind == "fire" and _specials(rules, goal.subject) < goal.total:
        # A rainbow can turn a whole color into its partner's kind.
        converts = goal.subject != "rainbow" and _specials(rules, "rainbow")
        if not (converts and _specials(rules, goal.subject)):
            return f"too few of them appear; add {goal.subject} to `specials`"
    if goal.kind == "pair":
        kinds = goal.subject.split("_")
        if rules.pairs == "off" and "rainbow" not in kinds:
            return 'such pairs do not swap; set pairs = "classic" or "modern"'
        for kind in kinds:
            if _specials(rules, kind) < goal.total * kinds.count(kind):
                return f"too few of its specials appear; add {kind} to `specials`"
    if goal.kind in ("clear", "clear_all"):
        return _unbreakable(rules, goal, blocked)
    return None


def _unbreakable(rules: Match3Rules, goal: Goal, blocked: set[Cell]) -> str | None:
    layout = rules.layout
    element = layout.elements[goal.subject]
    supply = _supply(layout, lambda token: token.element == element)
    if goal.kind == "clear" and supply < goal.total:
        return (
            f"it wants {goal.total}, and at most {supply:g} can appear; add some, or a spawn rule"
        )
    if element.exits or (element.slot == "rider" and not element.shields):
        return None
    if not element.hit_by:
        return f"nothing breaks {element.name}; give it a `hit_by`"
    if element.slot in ("piece", "rider") and (element.falls or element.swaps):
        return None
    cut_off = layout.placed(element.name).keys() - _in_reach(rules, element, blocked)
    if cut_off and (goal.kind == "clear_all" or supply - len(cut_off) < goal.total):
        return f"no run or blast can hit the {element.name} in {_listed(cut_off)}; open a way to it"
    return None


def _in_reach(rules: Match3Rules, element: Element, blocked: set[Cell]) -> set[Cell]:
    """Where this element could ever lose a layer."""
    layout = rules.layout
    lasting = [other for other in layout.elements.values() if _lasts(other) and other != element]
    shielded = {
        cell
        for other in lasting
        if other.shields and element.slot != "cover"
        for cell in layout.placed(other.name).keys() & blocked
    }
    if "blast" in element.hit_by and any(_specials(rules, kind) for kind in MARKS.values()):
        return layout.cells - shielded
    free = layout.cells - {cell for cell in blocked if cell not in layout.cover}
    threes = (
        {(row + step * down, column + step * (1 - down)) for step in range(3)}
        for row, column in free
        for down in (0, 1)
    )
    in_runs = set().union(*(three for three in threes if three <= free))
    reach = set(in_runs) if "match" in element.hit_by else set()
    if "neighbor" in element.hit_by:
        steps = ((0, 1), (1, 0), (0, -1), (-1, 0))
        reach |= {(row + down, column + right) for row, column in in_runs for down, right in steps}
    return reach - shielded
