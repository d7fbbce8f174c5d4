"""Rules and levels as the records that kernels read."""

from math import ceil, nan
from statistics import NormalDist

import numpy as np

from simtiles.builtin.bubble.engine.flight import near_lines
from simtiles.builtin.bubble.level.board import DRAWN
from simtiles.builtin.bubble.level.elements import BLASTS, SWITCHES
from simtiles.builtin.bubble.measures import gauges_goals
from simtiles.builtin.bubble.records import (
    CLEAR_GOALS,
    NO_BUBBLE,
    TOP_GOAL,
    PackedLevel,
    PackedRules,
)
from simtiles.builtin.bubble.rules import BubbleRules
from simtiles.builtin.common.goal_places import GoalPlaces
from simtiles.builtin.common.goals import COLLECT_GOAL, LETTERS, SCORE_GOAL, Goal
from simtiles.core.records import Records

_PLACES = {"score": SCORE_GOAL, "collect": COLLECT_GOAL, "top": TOP_GOAL}
_COLORS = {letter: number for number, letter in enumerate(LETTERS + DRAWN)} | {"": NO_BUBBLE}
_DEVIATIONS = 3  # of aim error, that bots allow for


def goal_places(rules: BubbleRules) -> GoalPlaces:
    def place_of(goal: Goal) -> int:
        names = list(rules.used_elements)
        return CLEAR_GOALS + names.index(goal.subject) if goal.subject else _PLACES[goal.kind]

    return GoalPlaces(rules, place_of)


def pack_rules(rules: BubbleRules, goals: GoalPlaces) -> Records[PackedRules]:
    box = PackedRules.boxed(rules)
    packed = box[0]
    packed.halves, packed.angle_count = rules.halves, len(rules.angles)
    packed.any_color = rules.shot_colors == "any"
    packed.adds_rows = rules.pressure == "row"
    packed.lowers_ceiling = rules.pressure == "ceiling"
    packed.near_lines, packed.gauges_goals = near_lines(rules), gauges_goals(rules)
    packed.opening_rows, opening = len(rules.grid), packed.opening
    opening[:] = NO_BUBBLE
    for cell, token in rules.cells.items():
        opening[cell] = _COLORS[token.color]
    packed.given = len(rules.refill_queue)
    packed.given_colors[: packed.given] = list(map(LETTERS.find, rules.refill_queue))
    goals.pack(packed)
    if rules.aim_error:
        _pack_aim(packed, rules.aim_error / rules.angle_step)
    return box


def _pack_aim(packed: PackedRules, steps: float) -> None:
    reach = min(ceil(_DEVIATIONS * steps), int(packed.angle_count))
    within = [NormalDist(0, steps).cdf(miss - 0.5) for miss in range(reach + 1)]
    packed.aim_error_steps, packed.aim_reach = steps, reach
    # The last takes in all wider misses. Rounded, they are the same under every C library.
    packed.aim_odds[: reach + 1] = np.diff(np.round([*within, 1], 9))


def pack_level(rules: BubbleRules) -> Records[PackedLevel]:
    box, names = PackedLevel.boxed(), list(rules.used_elements)
    level = box[0]
    level.element_count, lines, cells = len(names), level["lines"], level.cells
    kinds, layers = lines["kinds"], lines["layers"]
    for (row, column), token in rules.cells.items():
        if token.element:
            index = names.index(token.element.name)
            kinds[row + 1, column], layers[row + 1, column] = index, token.layers
            cells[index, row + 1] |= 1 << (2 * column + row % 2)
    level.has_layers = layers.max() > 1
    for index, (name, element) in enumerate(rules.used_elements.items()):
        switches = (switch for switch in SWITCHES if getattr(element, switch))
        for mask in (*element.hit_by, *switches, f"{element.slot}s"):
            lines[mask] |= cells[index]
        packed, effects = level.elements[index], element.on_break
        packed.score, packed.worth = element.score, nan if element.worth is None else element.worth
        packed.blast, packed.radius = BLASTS.index(effects.blast), effects.radius
        packed.places = bool(effects.place)
        packed.clear_all = bool(rules.goals and rules.goals.clear.get(name) == "all")
        level.hides |= element.hides
    return box
