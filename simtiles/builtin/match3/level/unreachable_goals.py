"""Goals that a level cannot meet, and why."""

from collections.abc import Callable, Iterable
from math import inf

from simtiles.builtin.common.goals import Goal
from simtiles.builtin.match3.level.elements import Element
from simtiles.builtin.match3.level.layout import Layout
from simtiles.builtin.match3.level.paths import STEPS
from simtiles.builtin.match3.level.reach import blocked_cells, is_damaged, lasts
from simtiles.builtin.match3.level.specials import SPECIALS
from simtiles.builtin.match3.level.tokens import Token, whole
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.text import Cell, write_cell

_CELLS_NAMED = 6


def out_of_reach(rules: Match3Rules) -> list[str]:
    if any(table.serves_goals for table in rules.layout.effects):
        return []
    blocked = blocked_cells(rules.layout)
    return [
        f"the {name.replace('_', ' ')} goal cannot be met: {problem}"
        for name, goal in rules.named_goals.items()
        if (problem := _unsupplied(rules, goal, blocked))
    ]


def listed(cells: Iterable[Cell]) -> str:
    ordered = sorted(cells)
    more = f" and {len(ordered) - _CELLS_NAMED} more" if ordered[_CELLS_NAMED:] else ""
    named = " ".join(map(write_cell, ordered[:_CELLS_NAMED]))
    return f"cell{'s' if ordered[1:] else ''} {named}{more}"


def _supply(layout: Layout, is_wanted: Callable[[Token], bool]) -> float:
    """The most such tokens that a game can ever have."""
    supply = 0.0
    for token, cells in layout.cells_by_token:
        if is_wanted(token):
            corners = layout.top_lefts.get(token.element.name, cells) if token.element else cells
            supply += len({*cells} & {*corners})
    supply += sum(n for name, n in layout.bury.items() if is_wanted(whole(layout.elements[name])))
    if any(map(is_wanted, layout.brought.values())):
        return inf
    for rule in layout.spawn_rules:
        given = rule.given
        spawns = given.most != 0 and (given.least or (given.count and given.chance))
        if any(map(is_wanted, rule.tokens)) and ((spawns and rule.spawners) or given.deal_chance):
            supply += inf if given.total is None else given.total
    return supply


def _specials(rules: Match3Rules, kind: str) -> float:
    is_made = kind in rules.specials and (
        rules.input == "swap" or getattr(rules.tap_specials, kind)
    )
    if is_made or kind == "plain":
        return inf
    given = _supply(rules.layout, lambda token: token.kind == kind or token.wanted)
    return given + sum(booster == kind for booster in rules.start_with)


def _unsupplied(rules: Match3Rules, goal: Goal, blocked: set[Cell]) -> str | None:
    if goal.kind == "fire" and _specials(rules, goal.subject) < goal.total:
        # A rainbow can turn a whole color into its partner's kind.
        converts = goal.subject != "rainbow" and _specials(rules, "rainbow")
        if not (converts and _specials(rules, goal.subject)):
            return f"too few of them appear; add {goal.subject} to specials"
    if goal.kind == "pair":
        kinds = goal.subject.split("_")
        if rules.input == "tap" and "plain" in kinds:
            return "a rainbow that is tapped pairs only with a special; ask for another pair"
        if rules.input == "swap" and rules.pairs == "off" and "rainbow" not in kinds:
            return 'such pairs do not swap; set pairs = "classic" or "modern"'
        for kind in kinds:
            if _specials(rules, kind) < goal.total * kinds.count(kind):
                return f"too few of its specials appear; add {kind} to specials"
    if goal.kind in ("clear", "clear_all", "hits"):
        return _unbreakable(rules, goal, blocked)
    if goal.kind == "paint" and (cells := _unpaintable(rules.layout, blocked)):
        return f"what lies in {listed(cells)} never goes, and keeps paint off; remove it"
    return None


def _unpaintable(layout: Layout, blocked: set[Cell]) -> set[Cell]:
    cells = {
        cell
        for name, element in layout.elements.items()
        if lasts(layout, element)
        for cell in layout.placed(name)
        if element.slot == "floor" or (element.shields and cell in blocked)
    }
    return cells - (layout.placed(layout.paint.name).keys() if layout.paint else set())


def _unbreakable(rules: Match3Rules, goal: Goal, blocked: set[Cell]) -> str | None:
    layout = rules.layout
    element = layout.elements[goal.subject]
    supply = _supply(layout, lambda token: token.element is element)
    if element.endless and goal.kind == "clear_all":
        return f"{element.name} is endless; give a count"
    if (element.endless or element.renews) and supply:
        supply = inf
    if goal.kind == "hits" and supply < inf:
        placed = sum(layout.pieces(element.name).values()) + layout.bury.get(element.name, 0)
        arriving = [t.layers for t in layout.arrivals() if t.element == element]
        supply = placed + supply * max(arriving, default=0)
    if goal.kind != "clear_all" and supply < goal.total:
        return (
            f"it wants {goal.total}, and at most {supply:g} can appear; add some, or a spawn rule"
        )
    if element.slot == "buried":
        return _buried_for_good(layout, element)
    goes_unhit = element.exits or (element.slot == "rider" and not element.shields)
    if (goes_unhit and goal.kind != "hits") or is_damaged(layout, element):
        return None
    if any(table.become or table.move for table in element.effects):
        return None
    if not element.hit_by:
        return f"nothing breaks {element.name}; give it a hit_by"
    if element.hit_by == ("neighbor",) and (missing := sorted({*element.needs} - _colors(rules))):
        return f"{element.name} needs color {missing[0]}, which is never dealt; deal it"
    if element.hit_by == ("collect",) and element.color not in ("any", *_colors(rules)):
        return f"{element.name} counts color {element.color}, which is never dealt; deal it"
    if not set(element.hit_by) <= {"match", "neighbor", "blast"}:
        return None
    if element.slot in ("piece", "rider") and (element.falls or element.swaps):
        return None
    cut_off = layout.placed(element.name).keys() - _in_reach(rules, element, blocked)
    if element.is_large or layout.paths.belts.keys() & cut_off:
        return None
    if cut_off and (
        goal.kind == "clear_all" or (goal.kind == "clear" and supply - len(cut_off) < goal.total)
    ):
        return (
            f"no match or blast can hit the {element.name} in {listed(cut_off)}; open a way to it"
        )
    return None


def _colors(rules: Match3Rules) -> set[str]:
    """All that can appear."""
    tokens = (*rules.layout.board.values(), *rules.layout.arrivals())
    return {*rules.dealt, *rules.refill_queue, *(token.color for token in tokens)}


def _buried_for_good(layout: Layout, element: Element) -> str | None:
    lasting = {cell for cell, t in layout.floor.items() if t.element and lasts(layout, t.element)}
    ground = layout.free_ground if element.name in layout.bury else set()
    if cells := lasting & (layout.placed(element.name).keys() | ground):
        return f"the floor in {listed(cells)} never goes, and may hide {element.name}; change it"
    return None


def _in_reach(rules: Match3Rules, element: Element, blocked: set[Cell]) -> set[Cell]:
    """Where this element could ever lose a layer."""
    layout = rules.layout
    lasting = [
        other for other in layout.elements.values() if lasts(layout, other) and other != element
    ]
    shielded = {
        cell
        for other in lasting
        if other.shields and element.slot != "cover"
        for cell in layout.placed(other.name).keys() & blocked
    }
    blasts = any(table.blast or table.fire for table in layout.effects)
    if "blast" in element.hit_by and (blasts or any(_specials(rules, k) for k in SPECIALS)):
        return layout.cells - shielded
    free = layout.cells - {cell for cell in blocked if cell not in layout.cover}
    length = 2 if rules.made_by("square") else 3
    length = min(rules.group_size, 2) if rules.input == "tap" else length
    lines = (
        {(row + step * down, column + step * (1 - down)) for step in range(length)}
        for row, column in free
        for down in (0, 1)
    )
    in_matches = set().union(*(line for line in lines if line <= free))
    reach = set(in_matches) if "match" in element.hit_by else set()
    if "neighbor" in element.hit_by:
        steps = STEPS.values()
        reach |= {
            (row + down, column + right) for row, column in in_matches for down, right in steps
        }
    return reach - shielded
