"""A bubble shooter on a hexagonal grid, with levels that have goals and elements."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from simtiles.builtin.bubble import measures
from simtiles.builtin.bubble.bots.settings import Greedy, Lookahead, Random, Scripted
from simtiles.builtin.bubble.formats import frozen_bubble, kit
from simtiles.builtin.bubble.level.concerns import concerns, out_of_reach, why_idle
from simtiles.builtin.bubble.level.notation import BubbleNotation
from simtiles.builtin.bubble.rules import BubbleRules
from simtiles.builtin.bubble.trace import painter
from simtiles.builtin.bubble.trace.wording import BubbleWording
from simtiles.builtin.common.goal_measures import (
    Contents,
    diagnosis_of_goals,
    needed_limit,
)
from simtiles.core.game import Declaration
from simtiles.core.measures import Bars, Counter, Measure, Spread
from simtiles.core.settings import by_name

_SHOT_COUNTERS = measures.ShotCounters.declared()


def _catalog(all_rules: Sequence[BubbleRules]) -> dict[str, dict[str, Any]]:
    catalogs = (rules.catalog for rules in all_rules or [BubbleRules()])
    return {"elements": {name: c.properties(name) for c in catalogs for name in c.names}}


def _specialize(all_rules: Sequence[BubbleRules]) -> Declaration:
    counters = (each for each in _SHOT_COUNTERS if any(map(each.applies, all_rules)))
    return _with(Contents.of(all_rules), tuple(counters))


@lru_cache(maxsize=4096)
def _with(contents: Contents, counters: tuple[Counter, ...]) -> Declaration:
    game = replace(_PLAIN, counters=(*_PLAIN.counters, *counters))
    if contents.goals:
        ends = {**game.ends, "won": "all goals were met"}
        game = replace(game, ends=ends, diagnosis=diagnosis_of_goals(measures.heat))
    return contents.added_to(game)


_PLAIN = Declaration(
    name="bubble",
    summary="Shoot bubbles into groups of a color, to clear the board or to meet a level's goals.",
    rules_version=3,
    rules=BubbleRules,
    bots=by_name(Random, Scripted, Greedy, Lookahead),
    ends={
        "won": "the board was cleared",
        "overflow": "a bubble crossed the loss line",
        "moves": "the move limit was reached",
    },
    counters=measures.BubbleCounters.declared(),
    diagnosis=measures.WITHOUT_GOALS,
    combo=Measure("combo", "Combo", "bubbles", "bubbles removed by one shot"),
    gauge=measures.gauge,
    headline=("misses_per_move", "dropped_per_move", "bubbles_left"),
    charts=(
        Bars(
            "removal",
            "How bubbles go",
            "Bubbles popped and dropped by each shot.",
            ("popped_per_move", "dropped_per_move"),
        ),
        Spread("shots_to_win", "Shots needed to win", "moves", "won"),
        Spread("bubbles_left", "Bubbles left on losses", "bubbles_left", "lost"),
    ),
    move_example="72, an angle, or 72s after a swap",
    painter=painter.BubblePainter,
    first_round_board=painter.after_landing,
    batch="simtiles.builtin.bubble.batch:BubbleBatch",
    follower="simtiles.builtin.bubble.trace.follower:BubbleFollower",
    editor="simtiles.builtin.bubble.editor:BubbleEditor",
    needed_limit=needed_limit,
    concerns=concerns,
    out_of_reach=out_of_reach,
    why_idle=why_idle,
    staggered=True,
    notation=BubbleNotation(),
    level_formats={"frozen-bubble": frozen_bubble.FORMAT, "bubble-shooter-kit": kit.FORMAT},
    removals=("cleared", "dropped"),
    element_events=("hit", "broken"),
    cell_notation="A cell reads bubble+rider, or a piece, each with its layers",
    wording=BubbleWording,
    sketch=painter.sketch,
    catalog=_catalog,
    specialize=_specialize,
)
# With the goals that `describe bubble` has metrics for.
GAME = _with(Contents(goals=("score", "collect", "top")), _SHOT_COUNTERS)
