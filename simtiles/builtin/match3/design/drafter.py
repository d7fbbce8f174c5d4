"""Inventing match-3 levels: one level's rules and mechanics, on a new outline and motif."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import Any

import numpy as np

from simtiles.builtin.match3.design.arrangement import Arrangement, DoesNotFitError, Mechanic
from simtiles.builtin.match3.design.grids import HOLE
from simtiles.builtin.match3.design.patterns import Patterns
from simtiles.builtin.match3.level.elements import Element
from simtiles.builtin.match3.level.layout import GRIDS
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.editor import Drafter
from simtiles.core.errors import InputError
from simtiles.core.text import Grid

_MOST_MECHANICS, _LEAST_SIDE = 3, 6
_TRIES_OF_A_PARENT, _BORROWING = 60, 0.4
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
        self._parents = [rules for rules in counted if _mechanics(rules)] or counted
        gaps = sum(len(rules.layout.gaps) for rules in pack)
        holes = sum(len(rules.layout.typed) - len(rules.layout.cells) for rules in pack) - gaps
        self._hole = next(filter(can_write, ("~", HOLE) if gaps > holes else (HOLE, "~")), "")

    def drafts(self, number: int, seed: int) -> Iterator[dict[str, Any] | None]:
        """Levels take the pack's own in turn, so that a batch is as varied as the pack."""
        order = np.random.default_rng(seed).permutation(len(self._parents))
        random = np.random.default_rng([seed, number])
        for tried in count():
            parent = self._parents[order[(number + tried // _TRIES_OF_A_PARENT) % len(order)]]
            draft = None
            with suppress(DoesNotFitError):
                draft = self._draft(parent, random)
            yield draft

    def _draft(self, parent: Match3Rules, random: np.random.Generator) -> dict[str, Any]:
        rules = _without_cells(parent)
        mechanics = _mechanics(parent)[: _MOST_MECHANICS - bool(parent.spawn or rules["bury"])]
        if (
            len(mechanics) + len(rules["spawn"]) < _MOST_MECHANICS - 1
            and random.random() < _BORROWING
        ):
            mechanics += _borrowed(
                rules, mechanics, self._parents[random.integers(len(self._parents))]
            )
        patterns = Patterns(max(parent.rows, _LEAST_SIDE), max(parent.columns, _LEAST_SIDE))
        outlines, motifs = list(patterns.outlines()), list(patterns.motifs())
        usual = max(1 - len(parent.layout.cells) / len(parent.layout.typed), _LEAST_HOLES)
        odds = np.exp([-abs(holes.mean() - usual) / _HOLES_SPREAD for holes in outlines])
        holes = outlines[random.choice(len(outlines), p=odds / odds.sum())] & bool(self._hole)
        arrangement = Arrangement(holes, motifs[random.integers(len(motifs))], self._hole)
        # What needs most room, or stands alone, takes the heart of the motif.
        for mechanic in sorted(mechanics, key=lambda m: (not m.element.is_large, len(m.layers))):
            arrangement.add(mechanic)
        rules["goals"] = _goals(parent, rules["goals"], mechanics)
        return {key: value for key, value in rules.items() if value != {}} | arrangement.grids()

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


def _without_cells(parent: Match3Rules) -> dict[str, Any]:
    rules = parent.model_dump(exclude_unset=True)
    for key in (*_OF_ONE_BOARD, *(k for k in ("spawners", "exits") if type(rules.get(k)) is list)):
        rules.pop(key, None)
    spawn = rules.get("spawn", {})
    rules["spawn"] = {name: {k: v for k, v in spawn[name].items() if k != "from"} for name in spawn}
    buried = [name for name, e in parent.layout.elements.items() if e.slot == "buried"]
    placed = Counter({name: len(parent.layout.pieces(name)) for name in buried})
    return rules | {"bury": dict(placed + Counter(parent.bury))}


def _borrowed(rules: dict[str, Any], own: list[Mechanic], lender: Match3Rules) -> list[Mechanic]:
    """A plain obstacle of another level, of a slot that the draft lacks. `rules` declare it."""
    for mechanic in _mechanics(lender):
        element, declared = mechanic.element, lender.elements.get(mechanic.element.name)
        is_new = all(element.slot != each.element.slot for each in own)
        stands_on_its_own = not declared or declared.like not in lender.elements
        if is_new and stands_on_its_own and _can_be_cleared(element) and not element.triggers:
            if declared:
                rules.setdefault("elements", {}).setdefault(element.name, declared.model_dump())
            return [mechanic]
    return []


def _can_be_cleared(element: Element) -> bool:
    return bool(element.hit_by) and not (element.endless or element.renews or element.paints)


def _goals(parent: Match3Rules, given: dict[str, Any], mechanics: list[Mechanic]) -> dict[str, Any]:
    """The parent's, for what the draft has too; and to clear what it has borrowed."""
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
