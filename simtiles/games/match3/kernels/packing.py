"""Rules as the fixed-size tables and planes that kernels read. No rule changes a compiled type."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import get_args

import numpy as np

from simtiles.core.batch import Array, Record, fill
from simtiles.core.plane import pack_cells
from simtiles.core.text import Cell
from simtiles.games.match3.kernels import records
from simtiles.games.match3.level.elements import Element, Slot
from simtiles.games.match3.level.goals import Goal
from simtiles.games.match3.level.layout import Layout, SpawnRule
from simtiles.games.match3.level.paths import SIDES, STEPS, Paths
from simtiles.games.match3.level.tokens import Token
from simtiles.games.match3.level.vocabulary import LETTERS, MARKS, PAIRS, SPECIALS
from simtiles.games.match3.rules import Match3Rules

_NO_LIMIT = 2**62
_SLOTS = get_args(Slot)
SPECIAL_PLANES = {mark: records.ROW + place for place, mark in enumerate(MARKS)}


class Numbering:
    """Which of a game's planes hold each element, and its layers."""

    def __init__(self, layout: Layout) -> None:
        self.elements = layout.elements
        self.index = {name: index for index, name in enumerate(layout.elements)}
        self.plane: dict[str, int] = {}
        self.layers: dict[str, range] = {}
        most = dict.fromkeys(layout.elements, 1)
        placed = (token for grid in layout.grids.values() for token in grid.values())
        for token in (*placed, *layout.arrivals()):
            if token.element:
                most[token.element.name] = max(most[token.element.name], token.layers)

        self.count = records.OCCUPIED + 1
        for group in ("traveling", "piece", "cover", "floor"):
            names = [name for name, element in self.elements.items() if _group(element) == group]
            self.plane |= {name: self.count + place for place, name in enumerate(names)}
            start = self.count + len(names)
            self.count = start + max((most[name] - 1 for name in names), default=0).bit_length()
            self.layers |= dict.fromkeys(names, range(start, self.count))
            if group == "traveling":
                self.traveling = self.count

    def chosen(self, wanted: Callable[[Element], object]) -> int:
        """A word with a bit for the plane of each such element."""
        return sum(1 << self.plane[name] for name, e in self.elements.items() if wanted(e))

    def planes_of(self, token: Token) -> list[int]:
        planes = [records.OCCUPIED] if _occupies(token) else []
        if token.color:
            color = LETTERS.index(token.color)
            planes += [records.COLORED, *(bit for bit in range(3) if (color >> bit) & 1)]
        if token.special:
            planes.append(SPECIAL_PLANES[token.special])
        if token.element:
            layers = enumerate(self.layers[token.element.name])
            planes.append(self.plane[token.element.name])
            planes += [plane for bit, plane in layers if ((token.layers - 1) >> bit) & 1]
        return planes

    def goal(self, goal: Goal) -> int:
        """Its place in a game's `left`."""
        if goal.kind == "fire":
            return records.FIRE_GOALS + SPECIALS.index(goal.subject)
        if goal.kind == "pair":
            return records.PAIR_GOALS + PAIRS.index(goal.subject)
        if goal.subject:
            return records.CLEAR_GOALS + self.index[goal.subject]
        return records.SCORE_GOAL if goal.kind == "score" else records.COLLECT_GOAL


def _group(element: Element) -> str:
    """Elements of one group never share a cell, so they can share the planes for their layers."""
    moves = element.slot == "piece" and (element.falls or element.swaps)
    return "traveling" if moves or element.slot == "rider" else element.slot


def _occupies(token: Token) -> bool:
    return token.tile or (token.element is not None and token.element.slot == "piece")


def pack_rules(rules: Match3Rules, numbering: Numbering) -> Array:
    """Times become whole milliseconds, so that no sum depends on its order."""
    box = np.zeros(1, records.RULES)
    record = box[0]
    fill(
        record,
        columns=rules.columns,
        time_limit=max(round(rules.time_limit * 1000), rules.time_limit > 0),
        move_limit=rules.move_limit,
        special_time=round(rules.special_seconds * 1000),
        think_time=round(rules.think_seconds * 1000),
        swap_time=round(rules.swap_seconds * 1000),
        round_time=round(rules.round_seconds * 1000),
        tile_score=rules.tile_score,
        combo_bonus=rules.combo_bonus,
        bomb_radius=rules.bomb_radius,
        lines="line" in rules.specials,
        bombs="bomb" in rules.specials,
        rainbows="rainbow" in rules.specials,
        along=rules.line_direction == "along",
        square=rules.bomb_shape == "square",
        pairs=("off", "classic", "modern").index(rules.pairs),
        clean=rules.opening == "clean",
        dead_board=("end", "redeal", "shuffle").index(rules.dead_board),
        colors=rules.colors,
        weighted=len(set(rules.weights)) > 1,
        queue_length=len(rules.refill_queue),
        leftover_score=rules.leftover_score,
        plane_count=records.TILE_PLANES if rules.is_plain else numbering.count,
        cells=pack_cells(rules.layout.cells),
    )
    bounds = np.cumsum([0, *rules.weights])
    shares = np.round(bounds / bounds[-1] * records.WEIGHT_TOTAL)
    record["weights"][: rules.colors] = np.diff(shares)
    record["queue"][: len(rules.refill_queue)] = [LETTERS.index(c) for c in rules.refill_queue]

    cells_of: dict[Token, list[Cell]] = defaultdict(list)
    for grid in rules.layout.grids.values():
        for cell, token in grid.items():
            cells_of[token].append(cell)
    for token, cells in cells_of.items():
        record["planes"][numbering.planes_of(token)] |= np.array(pack_cells(cells), np.uint16)

    for goal in rules.named_goals.values():
        record["goals"][numbering.goal(goal)] = goal.total
        record["goals_in_use"] |= 1 << numbering.goal(goal)
    for letter, wanted in rules.goals.collect.items() if rules.goals else ():
        record["to_collect"][LETTERS.index(letter)] = wanted
    return box


def pack_level(rules: Match3Rules, numbering: Numbering) -> Array:
    box, layout, chosen = np.zeros(1, records.LEVEL), rules.layout, numbering.chosen
    record, paths = box[0], layout.paths
    walls = [sorted(wall) for wall in paths.walls]
    fill(
        record,
        element_count=len(layout.elements),
        spawn_rule_count=len(layout.spawn_rules),
        traveling_planes=numbering.traveling,
        flows=layout.flows,
        slide={"right": records.FROM_RIGHT, "random": records.FROM_EITHER}.get(
            rules.slide, records.FROM_LEFT
        ),
        swap_into_empty=rules.swap_into_empty,
        pieces=chosen(lambda element: element.slot == "piece"),
        riders=chosen(lambda element: element.slot == "rider"),
        covers=chosen(lambda element: element.slot == "cover"),
        hiding=chosen(lambda element: element.hides),
        shielding=chosen(lambda element: element.shields),
        pinned=chosen(lambda element: not element.falls),
        unswappable=chosen(lambda element: not element.swaps),
        stopping=chosen(lambda element: element.stops_lines),
        exiting=chosen(lambda element: element.exits),
        spawners=pack_cells(paths.spawners),
        exits=pack_cells(paths.exits),
        walls_across=pack_cells(one for one, other in walls if one[0] == other[0]),
        walls_down=pack_cells(one for one, other in walls if one[1] == other[1]),
    )
    cleared = {goal.subject for goal in rules.named_goals.values() if goal.kind == "clear_all"}
    for place, element in zip(record["elements"], layout.elements.values(), strict=False):
        _pack_element(place, element, numbering)
        place["clear_all"] = element.name in cleared
    for place, rule in zip(record["spawn_rules"], layout.spawn_rules, strict=False):
        _pack_spawn_rule(place, rule, numbering)
    if layout.flows:
        _pack_routes(record, paths)
    return box


def _pack_element(record: Record, element: Element, numbering: Numbering) -> None:
    height, layers = _SLOTS.index(element.slot), numbering.layers[element.name]
    fill(
        record,
        plane=numbering.plane[element.name],
        layers_plane=layers.start,
        layers_bits=len(layers),
        shielded_by=numbering.chosen(lambda e: e.shields and _SLOTS.index(e.slot) > height),
        color=LETTERS.find(element.color),
        score=element.score,
        by_match="match" in element.hit_by,
        by_neighbor="neighbor" in element.hit_by,
        by_blast="blast" in element.hit_by,
        is_piece=element.slot == "piece",
        is_rider=element.slot == "rider",
        exits=element.exits,
    )


def _pack_token(record: Record, token: Token, numbering: Numbering) -> None:
    fill(
        record,
        occupies=_occupies(token),
        color=LETTERS.index(token.color) if token.color else -1,
        special=SPECIAL_PLANES.get(token.special, 0),
        element=numbering.index[token.element.name] if token.element else -1,
        layers=token.layers,
    )


def _pack_spawn_rule(record: Record, rule: SpawnRule, numbering: Numbering) -> None:
    given, element = rule.given, rule.token.element
    kind = MARKS.get(rule.token.special)
    specials = sum(1 << SPECIAL_PLANES[mark] for mark in MARKS if MARKS[mark] == kind)
    fill(
        record,
        counted=1 << numbering.plane[element.name] if element else specials,
        least=given.least,
        most=_NO_LIMIT if given.most is None else given.most,
        total=_NO_LIMIT if given.total is None else given.total,
        every=given.every,
        count=given.count if given.chance else 0,
        # A piece could otherwise spawn, fall straight out and spawn again without end.
        most_at_once=max(given.least, given.count) if element and element.exits else _NO_LIMIT,
        chance=given.chance,
        spawners=pack_cells(rule.spawners),
    )
    _pack_token(record["token"], rule.token, numbering)


def _pack_routes(record: Record, paths: Paths) -> None:
    nexts = paths.nexts
    straight = {cell for cell, target in nexts.items() if target == (cell[0] + 1, cell[1])}
    trains = straight if len(set(nexts.values())) == len(nexts) else set()
    routed = {cell: target for cell, target in nexts.items() if cell not in trains}
    falls, left, right = (
        list(_routes(ways, paths)) for ways in (routed, *(paths.slides[side] for side in SIDES))
    )
    fill(
        record,
        straight=pack_cells(straight),
        trains=pack_cells(trains),
        routed=pack_cells(routed.values()),
        fall_routes=len(falls),
        left_routes=len(falls + left),
        all_routes=len(falls + left + right),
    )
    for place, (offset, targets) in zip(record["routes"], falls + left + right, strict=False):
        fill(place, down=offset[0], right=offset[1], targets=pack_cells(targets))


def _routes(ways: Mapping[Cell, Cell], paths: Paths) -> Iterable[tuple[Cell, list[Cell]]]:
    """Ways that share a direction and an offset, with the directions in the order of ties."""
    order, targets = list(STEPS), defaultdict(list)
    for cell, target in ways.items():
        offset = target[0] - cell[0], target[1] - cell[1]
        targets[order.index(paths.directions[cell]), offset].append(target)
    return ((offset, targets[rank, offset]) for rank, offset in sorted(targets))
