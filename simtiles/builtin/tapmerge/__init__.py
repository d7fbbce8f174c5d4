"""Tap-merge: tap a tile to add one, merge equal neighbors, and keep the energy bar up."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from simtiles.builtin.common.goal_measures import (
    Contents,
    diagnosis_of_goals,
    has_goals,
)
from simtiles.builtin.tapmerge import rules
from simtiles.builtin.tapmerge.wording import TapMergeWording, energy_rules
from simtiles.core.diagnosis import Diagnosis, Heat
from simtiles.core.game import Declaration
from simtiles.core.measures import Bars, Counters, Gauge, Measure, Spread, counter
from simtiles.core.scene import Look, token_painter
from simtiles.core.settings import by_name
from simtiles.core.text import Grid

_STACKED_LEVELS = 30


class TapMergeCounters(Counters):
    merges: int = counter("Merges", "merges", "groups merged, cascades included", per_move=True)
    misses: int = counter("Misses", "taps", "taps that merged nothing", per_move=True)
    highest: int = counter("Highest tile", "value", "the highest tile reached")
    energy_gained: int = counter("Energy gained", "energy", "what the bar rose by", per_move=True)
    energy_wasted: int = counter("Energy wasted", "energy", "earned on a full bar", per_move=True)
    close_calls: int = counter("Close calls", "moves", "recoveries from one energy", per_move=True)


class ReviveCounters(Counters):
    revives_used: int = counter(
        "Revives used",
        "revives",
        "empty bars that were filled again",
        applies=lambda r: r.revives > 0,
    )


def _gauge(set_to: rules.TapMergeRules) -> Gauge:
    levels = set_to.energy if set_to.energy <= _STACKED_LEVELS else 0
    return Gauge("energy", "Energy", "energy", "the bar after each tap", levels=levels)


def _heat(given: rules.TapMergeRules) -> list[Heat]:
    meaning = "merges that leave their new tile there"
    return [Heat("merges", "Where merges happen", meaning, given.rows, given.columns)]


def _energy_story(given: rules.TapMergeRules, figure: Callable[[str], str]) -> str:
    return (
        f"{energy_rules(given)}. In 100 taps, "
        f"{figure('misses_per_move')} miss and {figure('energy_gained_per_move')} energy comes "
        f"back; {figure('energy_wasted_per_move')} more is earned on a full bar, and wasted"
    )


def _after_tap(board: Grid, move: Mapping[str, Any]) -> Grid:
    row, column = map(int, move["move"].split(","))
    board = [list(cells) for cells in board]
    board[row][column] = str(int(board[row][column]) + 1)
    return board


def _specialize(levels: Sequence[rules.TapMergeRules]) -> Declaration:
    has_limit, has_revives = (
        any(getattr(r, key) for r in levels) for key in ("move_limit", "revives")
    )
    return _with(Contents.of(levels), has_limit, has_revives)


@lru_cache(maxsize=64)
def _with(contents: Contents, has_limit: bool, has_revives: bool) -> Declaration:
    game = _PLAIN
    if contents.goals:
        ends = {"won": "all goals were met", **game.ends}
        game = replace(game, ends=ends, diagnosis=diagnosis_of_goals(_heat))
    if has_limit:
        game = replace(game, ends={**game.ends, "moves": "the move limit was reached"})
    if has_revives:
        game = replace(game, counters=(*game.counters, *ReviveCounters.declared()))
    return contents.added_to(game)


_PLAIN = Declaration(
    name="tapmerge",
    summary="Tap a tile to add one, merge equal neighbors, and keep the energy bar up.",
    rules_version=1,
    rules=rules.TapMergeRules,
    bots=by_name(rules.Random, rules.Scripted, rules.Greedy, rules.Lookahead),
    ends={"energy": "the bar ran out"},
    counters=TapMergeCounters.declared(),
    combo=Measure("combo", "Combo", "merges", "merges in one tap, 0 for a miss"),
    gauge=_gauge,
    gauge_story=_energy_story,
    diagnosis=Diagnosis(_heat),
    headline=("median_survival", "highest", "merges_per_move", "misses_per_move", "close_calls"),
    charts=(
        Bars(
            "energy",
            "Where energy comes and goes",
            "How often a tap misses, and how much energy it earns.",
            ("misses_per_move", "energy_gained_per_move", "energy_wasted_per_move"),
        ),
        Spread("highest", "Highest tile", "highest"),
    ),
    move_example="2,3",
    painter=token_painter(lambda token: Look(int(token) - 1, token)),
    first_round_board=_after_tap,
    batch="simtiles.builtin.tapmerge.batch:TapMergeBatch",
    follower="simtiles.builtin.tapmerge.follower:TapMergeFollower",
    editor="simtiles.builtin.tapmerge.editor:TapMergeEditor",
    can_win=has_goals,
    wording=TapMergeWording,
    specialize=_specialize,
)
GAME = _with(Contents(goals=("score", "tile")), has_limit=True, has_revives=True)
