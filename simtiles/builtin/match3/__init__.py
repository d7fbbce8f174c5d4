"""Match-3: a timed swap game with line, bomb and rainbow specials, and levels with goals."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from simtiles.builtin.common.goal_measures import Contents, has_goals, needed_limit
from simtiles.builtin.match3 import measures
from simtiles.builtin.match3.bots import settings as bot_settings
from simtiles.builtin.match3.bots.features import FEATURES, shipped_weights
from simtiles.builtin.match3.diagnosis import DIAGNOSIS
from simtiles.builtin.match3.formats import candy_kit, jelly_garden, sweet_sugar
from simtiles.builtin.match3.level.concerns import concerns
from simtiles.builtin.match3.level.idle_rules import why_idle
from simtiles.builtin.match3.level.notation import Match3Notation
from simtiles.builtin.match3.level.specials import PAIRS, SPECIALS
from simtiles.builtin.match3.level.unreachable_goals import out_of_reach
from simtiles.builtin.match3.level.vocabulary import CRATE, JELLY
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.builtin.match3.trace import painter
from simtiles.builtin.match3.trace.wording import Match3Wording
from simtiles.core.game import Declaration, Training
from simtiles.core.measures import Bars, Measure, Spread
from simtiles.core.text import Grid


def _after_swap(board: Grid, move: Mapping[str, Any]) -> Grid:
    board = [list(row) for row in board]
    if "-" in move["move"]:  # else it is a tap
        (r1, c1), (r2, c2) = (map(int, cell.split(",")) for cell in move["move"].split("-"))
        board[r1][c1], board[r2][c2] = board[r2][c2], board[r1][c1]
    return board


def _catalog(all_rules: Sequence[Match3Rules]) -> dict[str, dict[str, Any]]:
    catalogs = (rules.layout.catalog for rules in all_rules or [Match3Rules()])
    weights = shipped_weights()
    return {
        "elements": {name: c.properties(name) for c in catalogs for name in c.names},
        "features": {
            name: {"weight": weights[name], "meaning": f.meaning} for name, f in FEATURES.items()
        },
    }


def _specialize(all_rules: Sequence[Match3Rules]) -> Declaration:
    further = tuple(k for k in SPECIALS if any(k in rules.further_specials for rules in all_rules))
    fuses = any(element.fuse for rules in all_rules for element in rules.used_elements.values())
    return _with(Contents.of(all_rules), further, fuses)


@lru_cache(maxsize=4096)
def _with(contents: Contents, further: tuple[str, ...], fuses: bool) -> Declaration:
    counters = (counter for kind in further for counter in measures.of_further_special(kind))
    ends = {reason: words for reason, words in _PLAIN.ends.items() if fuses or reason != "fuse"}
    return contents.added_to(replace(_PLAIN, ends=ends, counters=(*_PLAIN.counters, *counters)))


_CHARTS = (
    Bars(
        "spawn_rates",
        "Spawn rates",
        "How often a move makes each special.",
        tuple(f"made_{kind}_per_move" for kind in SPECIALS),
    ),
    Bars(
        "pairs",
        "Pairs swapped",
        "How often a game swaps each pair of specials.",
        tuple(f"pair_{pair}" for pair in PAIRS),
    ),
    Spread("seconds", "How long the clock lasts", "seconds"),
)

_PLAIN = Declaration(
    name="match3",
    summary="Swap neighbors to make matches of three, with line, bomb and rainbow specials.",
    rules_version=2,
    rules=Match3Rules,
    bots={
        "random": bot_settings.Random,
        "scripted": bot_settings.Scripted,
        "greedy": bot_settings.Greedy,
        "trained": bot_settings.TrainedBot,
        "lookahead": bot_settings.Lookahead,
    },
    training=Training(
        "trained",
        shipped_weights,
        {name: feature.step for name, feature in FEATURES.items()},
    ),
    ends={
        "won": "all goals were met",
        "time": "the clock ran out",
        "stuck": "the board was dead",
        "fuse": "a fuse ran out",
        "moves": "the move limit was reached",
    },
    can_win=has_goals,
    counters=measures.COUNTERS,
    derived=measures.DERIVED,
    diagnosis=DIAGNOSIS,
    combo=Measure("combo", "Combo", "rounds", "rounds in one move"),
    gauge=measures.gauge,
    usual=measures.usual,
    headline=(
        "seconds",
        "rounds_per_move",
        *(f"made_{kind}_per_move" for kind in SPECIALS),
        "end_fuse",
    ),
    charts=_CHARTS,
    move_example="5,5-6,5, or 3,4 for a tap",
    painter=painter.LevelPainter,
    first_round_board=_after_swap,
    batch="simtiles.builtin.match3.batch:Match3Batch",
    follower="simtiles.builtin.match3.trace.follower:Match3Follower",
    editor="simtiles.builtin.match3.design.editor:Match3Editor",
    drafter="simtiles.builtin.match3.design.drafter:Match3Drafter",
    after_the_deal={"start_with": []},
    fixed=measures.fixed,
    needed_limit=needed_limit,
    concerns=concerns,
    out_of_reach=out_of_reach,
    why_idle=why_idle,
    level_formats={
        "jelly-garden": jelly_garden.FORMAT,
        "candy-match3-kit": candy_kit.FORMAT,
        "sweet-sugar": sweet_sugar.FORMAT,
    },
    notation=Match3Notation(),
    grids=("board", "cover", "floor", "buried", "jelly"),
    element_events=("hit", "broken"),
    cell_notation="A cell reads cover/piece+rider/floor/buried, each with its layers",
    may_have_acted=lambda move: not move.get("shuffled"),
    wording=Match3Wording,
    sketch=painter.sketch,
    catalog=_catalog,
    specialize=_specialize,
)
# With the goals that `describe match3` has metrics for.
GAME = Contents(goals=("score", "collect", JELLY, CRATE)).added_to(_PLAIN)
