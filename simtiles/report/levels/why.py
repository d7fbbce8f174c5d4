"""Where and how a level is lost, in sentences."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from simtiles.core.diagnosis import EXTRA_MOVES
from simtiles.core.english import listing
from simtiles.core.text import Cell, write_cell
from simtiles.core.wording import Wording
from simtiles.report.levels.heat import HeatMap
from simtiles.report.tables import prediction
from simtiles.report.view import View
from simtiles.report.words import figure, in_points, interval, summary_cell
from simtiles.scenario.model import Setup
from simtiles.stats.flags import stalls
from simtiles.store.tables import Row

_HOT = 0.7  # of the hottest cell
_NAMED = 3
_MOST_LOSSES = 0.5
_WORTH_NAMING = 0.1  # of losses
_THIRDS = (("top", "middle", "bottom"), ("left", "middle", "right"))


def _where_lost(maps: Sequence[HeatMap], has_one_goal: bool) -> str:
    """The hottest cells among losses, and how often play reaches them."""
    told = (m for m in maps if m.heat.among == "lost" and m.heat.phrase)
    lost = max(told, key=lambda m: m.value.max(), default=None)
    # Where most losses leave nothing on the board, its cells are not what they come down to.
    if lost is None or lost.value.sum() < _MOST_LOSSES:
        text = (
            "Most of them end with nothing on the board to clear, so too little of it ever comes."
        )
        return text if lost and has_one_goal else ""
    hottest = np.argsort(-lost.value, axis=None, kind="stable").tolist()
    count = np.count_nonzero(lost.value >= _HOT * lost.value.max())
    hot: list[Cell] = [divmod(place, lost.heat.columns) for place in hottest[:count]]
    if lost.low[hot[0]] <= np.median(lost.high[lost.playable]):
        return f"{lost.heat.phrase} all over the board: no cell clearly stands out."
    first = "row {}, column {}".format(*hot[0])
    region = _region(hot, lost)
    named = [f"in {_at(lost, hot[0])} of losses" + (f" at {first}" if region else "")]
    named += [f"{_at(lost, cell)} at ({write_cell(cell)})" for cell in hot[1:_NAMED]]
    named += [f"nearly as often at {count - _NAMED} more"] if count > _NAMED else []
    text = f"{lost.heat.phrase} most often {region or f'at {first}'}: {'; '.join(named)}."
    for other in (m for m in maps if m.heat.among == "all"):
        usual = np.argwhere(other.playable)[np.argsort(other.value[other.playable])]
        typical = tuple(usual[len(usual) // 2])
        if other.high[hot[0]] < _HOT * other.low[typical]:
            text += (
                f" At ({write_cell(hot[0])}), {other.heat.phrase} {_at(other, hot[0])} "
                f"times a game, against {_at(other, typical)} in a typical cell."
            )
    return text


def _at(found: HeatMap, cell: Cell) -> str:
    return interval(found.value[cell], found.low[cell], found.high[cell], found.unit)


def _region(cells: list[Cell], found: HeatMap) -> str:
    """The least region with a name that holds all the cells, if there is one."""
    spanned = np.argwhere(found.playable)
    first, sizes = spanned.min(axis=0), np.ptp(spanned, axis=0) + 1
    thirds = ((np.array(cells) - first + 0.5) * 3 // sizes).astype(int).tolist()
    rows, columns = ({_THIRDS[axis][third[axis]] for third in thirds} for axis in (0, 1))
    if "middle" not in rows | columns:
        words = [min(names) for names in (rows, columns) if len(names) == 1]
        return " ".join(["in the", *words, "corner" if len(words) == 2 else "corners"])
    for axis, line in enumerate(("row", "column")):
        if len(cells) > 1 and len({cell[axis] for cell in cells}) == 1:
            return f"in {line} {cells[0][axis]}"
    if rows == columns == {"middle"}:
        return "in the middle"
    for names in (rows, columns):
        if len(names) == 1 and names != {"middle"}:
            return f"toward the {min(names)}"
    return "at the sides" if "middle" not in columns else ""


def how_hard(view: View, setup: Setup, row: Row) -> str:
    if row["win_rate"] is None:
        return ""
    least = "at least " if setup in view.capped else ""
    said = [f"The {setup.bot} bot wins {least}{figure(row, 'win_rate', 'share')} of games."]
    if predicted := view.predictions.get((setup.level, setup.variant)):
        flag = f" ({predicted['flag']})" if predicted["flag"] else ""
        who = view.players_name.capitalize()
        said.append(f"{who} are predicted to win {prediction(predicted)}{flag}.")
    if near := figure(row, "near_misses", "share"):
        said.append(f"Of its losses, {near} are near misses.")
    if (gain := figure(row, "gain_plus_5", "share", signed=True)) and row["win_rate"] < 1:
        said.append(f"{EXTRA_MOVES} more moves would change its win rate by {in_points(gain)}.")
    return " ".join(said)


def why_lost(view: View, setup: Setup, row: Row, maps: Sequence[HeatMap], wording: Wording) -> str:
    """What ends the games that are not won, what they leave undone, and where."""

    def shares(names: dict[str, str], least: float) -> list[tuple[str, str]]:
        rows = ((words, view.row(setup, name)) for name, words in names.items())
        found = [(words, r) for words, r in rows if r and (r["mean"] or 0) > least]
        found.sort(key=lambda pair: -pair[1]["mean"])
        return [(words, summary_cell(r, view.metric(r["metric"]))) for words, r in found]

    if row["win_rate"] in (None, 1):
        return ""
    ends = {f"end_{name}": words for name, words in setup.game.ends.items() if name != "won"}
    ends["end_capped"] = "the game was cut off unfinished"
    found, said = shares(ends, _WORTH_NAMING * (1 - row["win_rate"])), []
    goals = view.game.diagnosis.goals(setup.rules)
    left = shares({f"left_{goal}_on_losses": wording.goal_name(goal) for goal in goals}, 0)
    if found and not (left and [words for words, _ in found] == [ends.get("end_moves")]):
        said.append(f"In {'; in '.join(f'{share} of games, {words}' for words, share in found)}.")
    if left:
        start = (
            "On average, lost games" if said else "Lost games run out of moves. On average, they"
        )
        parts = listing(f"{share} of the goal for {words}" for words, share in left)
        said.append(f"{start} fall short by {parts}.")
    return " ".join(filter(None, (*said, _where_lost(maps, len(goals) == len(left) == 1))))


def stall_warning(view: View, row: Row) -> str:
    if not stalls(row):
        return ""
    return (
        f"a typical game of {view.who(row['bot'])} brings no goal nearer for "
        f"{figure(row, 'longest_stall', 'moves')} moves in a row, of its {row['move_limit']}."
    )


def rewards_slow_wins(view: View, row: Row) -> bool:
    """Whether score surely falls as moves left rise, in a game that has a rule against that."""
    high = row["score_per_move_left_high"]
    return bool(view.game.diagnosis.leftover_rule) and high is not None and high < 0


def star_warning(view: View, row: Row) -> str:
    if not rewards_slow_wins(view, row):
        return ""
    cost, low, high = (-row[f"score_per_move_left{end}"] for end in ("", "_high", "_low"))
    return (
        f"a win scores {interval(cost, low, high)} points less for each move that it has to "
        f"spare, so slow wins get more stars. Raise {view.game.diagnosis.leftover_rule} by at "
        f"least {ceil(high):,}."
    )
