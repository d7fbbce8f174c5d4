"""Inventing match-3 levels: one level's rules and mechanics, on a new outline and motif."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

import numpy as np

from simtiles.builtin.match3.design.arrangement import Arrangement, DoesNotFitError, Mechanic
from simtiles.builtin.match3.design.grids import BARE
from simtiles.builtin.match3.design.idle_mechanics import idle_mechanics
from simtiles.builtin.match3.design.patterns import Patterns
from simtiles.builtin.match3.level.elements import Element
from simtiles.builtin.match3.level.layout import GRIDS
from simtiles.builtin.match3.level.vocabulary import GAP, HOLE
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.editor import Drafter, Idea
from simtiles.core.errors import InputError
from simtiles.core.text import Grid, split_rows

_LEAST_SIDE, _SWAPPING = 6, 0.4
_LEAST_FULL, _MOST_FULL = 0.8, 1.15  # against the level that a draft takes after
_FUSES = (0.4, 0.95)  # shares of the move limit, within which a fuse may run out
_LEAST_HOLES, _HOLES_SPREAD = 0.1, 0.06  # shares of the board
# Rules that name cells, and so mean nothing on another board.
_OF_ONE_BOARD = (
    *GRIDS,
    *("rows", "columns", "directions", "portals", "walls", "belts", "belt_floors", "refill_queue"),
)


class Match3Drafter(Drafter):
    def __init__(self, pack: Sequence[Match3Rules], can_write: Callable[[str], bool]) -> None:
        super().__init__(pack, can_write)
        winnable = [rules for rules in pack if rules.goals]
        if not winnable:
            raise InputError("no level has goals, so there is no style to follow; add one")
        counted = [rules for rules in winnable if rules.move_limit] or winnable
        self.parents = [rules for rules in counted if _mechanics(rules)] or counted
        gaps = sum(len(rules.layout.gaps) for rules in pack)
        holes = sum(len(rules.layout.typed) - len(rules.layout.cells) for rules in pack) - gaps
        self._hole = next(filter(can_write, (GAP, HOLE) if gaps > holes else (HOLE, GAP)), "")

    def idea(self, parent: Match3Rules, random: np.random.Generator) -> Idea | None:
        rules, mechanics = _without_cells(parent), _mechanics(parent)
        if random.random() < _SWAPPING:
            lender = self.parents[int(random.integers(len(self.parents)))]
            mechanics = _with_one_swapped(rules, mechanics, lender)
        longest_fuse = max(round(parent.move_limit * random.uniform(*_FUSES)), 1)
        mechanics = [
            _shortened(each, longest_fuse) if parent.move_limit else each for each in mechanics
        ]

        patterns = Patterns(max(parent.rows, _LEAST_SIDE), max(parent.columns, _LEAST_SIDE))
        outlines, motifs = list(patterns.outlines()), patterns.motifs()
        usual = max(1 - len(parent.layout.cells) / len(parent.layout.typed), _LEAST_HOLES)
        odds = np.exp([-abs(holes.mean() - usual) / _HOLES_SPREAD for holes in outlines])
        holes = outlines[random.choice(len(outlines), p=odds / odds.sum())] & bool(self._hole)
        motif = list(motifs)[random.integers(len(motifs))]
        arrangement = Arrangement(holes, motifs[motif], self._hole, mechanics)
        try:
            grids = arrangement.grids()
        except DoesNotFitError:
            return None
        if mechanics and not _is_as_full(grids, parent):
            return None
        rules["goals"] = _goals(parent, rules["goals"], mechanics)
        names = frozenset(mechanic.element.name for mechanic in mechanics)
        # Without mechanics to draw it, a motif does not show, and the outline is all there is.
        theme = names, motif if mechanics else holes.tobytes()
        return Idea({key: value for key, value in rules.items() if value != {}} | grids, theme)

    idle_mechanics = staticmethod(idle_mechanics)

    @staticmethod
    def contents(rules: Match3Rules, with_layers: bool) -> Grid:
        layout = rules.layout
        words = {cell: "" if cell in layout.cells else HOLE for cell in layout.typed}
        for grid in layout.grids.values():
            for cell, token in grid.items():
                words[cell] += token.special
                if token.element:
                    words[cell] += f" {token.element.name}{token.layers if with_layers else ''}"
        return [[words[r, c] for c in range(layout.columns)] for r in range(layout.rows)]


def _mechanics(rules: Match3Rules) -> list[Mechanic]:
    """Those on the opening board. What a goal needs comes first, or what may bring that."""
    layout, wanted = rules.layout, {goal.subject for goal in rules.named_goals.values()}
    found = [
        Mechanic(element, sorted(layers.values(), reverse=True))
        for name, element in layout.elements.items()
        if element.slot != "buried" and (layers := layout.pieces(name))
    ]

    def rank(mechanic: Mechanic) -> tuple[bool, bool, int]:
        element = mechanic.element
        is_needed = element.name in wanted or element.paints
        return not is_needed, not element.triggers, -len(mechanic.layers)

    return sorted(found, key=rank)


def _shortened(mechanic: Mechanic, moves: int) -> Mechanic:
    layers = [min(count, moves) for count in mechanic.layers]
    return replace(mechanic, layers=layers) if mechanic.element.fuse else mechanic


def _is_as_full(grids: Mapping[str, str], parent: Match3Rules) -> bool:
    """By the share of cells that hold an element. A piece more or less makes no difference."""
    tokens = np.array([split_rows(text) for text in grids.values()])
    is_open = ~np.isin(tokens[0], (HOLE, GAP))
    filled = np.count_nonzero(is_open & (tokens != BARE).any(axis=0))
    layout = parent.layout
    held = {
        cell
        for name, e in layout.elements.items()
        if e.slot != "buried"
        for cell in layout.placed(name)
    }
    wanted = len(held) / len(layout.cells) * is_open.sum()
    piece = max(prod(element.size) for element in layout.elements.values())
    return bool(_LEAST_FULL * wanted - 1 <= filled <= _MOST_FULL * wanted + piece + 1)


def _without_cells(parent: Match3Rules) -> dict[str, Any]:
    rules = parent.model_dump(exclude_unset=True)
    for key in (*_OF_ONE_BOARD, *(k for k in ("spawners", "exits") if type(rules.get(k)) is list)):
        rules.pop(key, None)
    spawn = rules.get("spawn", {})
    rules["spawn"] = {name: {k: v for k, v in spawn[name].items() if k != "from"} for name in spawn}
    buried = [name for name, e in parent.layout.elements.items() if e.slot == "buried"]
    placed = Counter({name: len(parent.layout.pieces(name)) for name in buried})
    return rules | {"bury": dict(placed + Counter(parent.bury))}


def _with_one_swapped(
    rules: dict[str, Any], own: list[Mechanic], lender: Match3Rules
) -> list[Mechanic]:
    """A plain obstacle gives way to as much of one from another level. `rules` then declare it."""
    for new, (place, old) in product(_mechanics(lender), enumerate(own)):
        element, declared = new.element, lender.elements.get(new.element.name)
        stands_on_its_own = not declared or declared.like not in lender.elements
        is_like = (element.slot == "floor") == (old.element.slot == "floor")
        is_new = all(element.name != each.element.name for each in own)
        is_free = not (rules["bury"] and old.element.slot == "floor")
        if (
            is_new
            and is_like
            and is_free
            and stands_on_its_own
            and _is_plain(new)
            and _is_plain(old)
        ):
            if declared:
                rules.setdefault("elements", {}).setdefault(element.name, declared.model_dump())
            places = np.linspace(0, len(new.layers) - 1, len(old.layers)).round().astype(int)
            swapped = Mechanic(element, [new.layers[each] for each in places])
            return [*own[:place], swapped, *own[place + 1 :]]
    return own


def _is_plain(mechanic: Mechanic) -> bool:
    element = mechanic.element
    is_simple = not (element.triggers or element.is_large or "collect" in element.hit_by)
    return is_simple and _can_be_cleared(element) and not mechanic.stands_alone


def _can_be_cleared(element: Element) -> bool:
    return bool(element.hit_by) and not (element.endless or element.renews or element.paints)


def _goals(parent: Match3Rules, given: dict[str, Any], mechanics: list[Mechanic]) -> dict[str, Any]:
    """The parent's, for what the draft has too; and to clear what it has from another level."""
    layout, used = parent.layout, {mechanic.element.name for mechanic in mechanics}
    dropped = {mechanic.element.name for mechanic in _mechanics(parent)} - used
    arriving = {token.element.name for token in layout.arrivals() if token.element}
    goals = {key: value for key, value in given.items() if key not in ("clear", "hits")}
    hits = {name: n for name, n in given.get("hits", {}).items() if name not in dropped}
    clear = {name: n for name, n in given.get("clear", {}).items() if name not in dropped}
    for element in (mechanic.element for mechanic in mechanics):
        name, is_finite = element.name, element.exits or _can_be_cleared(element)
        is_asked = name in clear or name not in layout.elements or not (clear or hits)
        if is_finite and is_asked and name not in arriving:
            clear[name] = "all"
    return goals | {key: value for key, value in (("clear", clear), ("hits", hits)) if value}
