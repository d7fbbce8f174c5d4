"""The rows of `levels.csv` as text."""

from collections.abc import Iterable, Sequence
from math import isfinite

from simtiles.core.diagnosis import EXTRA_MOVES
from simtiles.report.parts import Table
from simtiles.report.tables import omitted, prediction
from simtiles.report.view import View
from simtiles.report.words import figure, in_points, summary_cell, wanted_words
from simtiles.scenario.players import PLAYERS
from simtiles.stats.difficulty import CUT_OFF
from simtiles.stats.flags import STALLS, stalls
from simtiles.stats.targets import Target
from simtiles.store.tables import Row

_LEVEL_COLUMNS = {
    "move_limit": "Moves",
    "win_rate": "Win rate",
    "attempts": "Attempts per win",
    "players": "Players, predicted",
    "target": "Target",
    "gain_plus_5": f"Worth of {EXTRA_MOVES} more moves",
    "near_misses": "Near misses",
    "longest_stall": "Longest stall",
    "stars_1": "Stars",
    "bottleneck": "Bottleneck",
}
# In proportion, so that a browser can lay out one row without the others.
WIDTHS = dict(zip(_LEVEL_COLUMNS, (4, 7, 7, 7, 7, 7, 7, 5, 8, 8), strict=True))


def _value(view: View, row: Row, name: str) -> object:
    if name == "players":
        return view.predictions.get((row["level"], row["variant"]))
    if name == "attempts":
        return row["win_rate"]
    if name == "target":
        return row[name] or view.targets.get((row["level"], PLAYERS))
    return row[name]


def level_columns(
    view: View, rows: Sequence[Row], names: Iterable[str] = _LEVEL_COLUMNS
) -> dict[str, str]:
    """The headings of those that any of these rows fills."""
    shares = " / ".join(f"{100 * share:g}" for share in view.scenario.stars)
    headings = _LEVEL_COLUMNS | {
        "players": f"{view.players_name.capitalize()}, predicted",
        "stars_1": f"Stars, for {shares}% of wins",
    }
    return {n: headings[n] for n in names if any(_value(view, r, n) is not None for r in rows)}


def level_cells(view: View, row: Row, columns: Iterable[str]) -> list[str]:
    setup = view.scenario.by_key[row["level"], row["variant"], row["bot"]]

    def cell(name: str) -> str:
        if name in ("win_rate", "attempts"):
            metric = view.metric("win_rate" if name == "win_rate" else "attempts_per_win")
            found = view.row(setup, metric.name)
            assert found
            return summary_cell(found, metric)
        if name == "players":
            return prediction(view.predictions[row["level"], row["variant"]])
        if name == "target":
            return "; ".join(
                f"{'' if bot == row['bot'] else f'{bot} '}{target_words(target)}"
                for bot in dict.fromkeys((row["bot"], PLAYERS))
                for target in view.targets.get((row["level"], bot), ())
            )
        if name == "gain_plus_5":
            return in_points(figure(row, name, "share", signed=True))
        if name == "longest_stall":
            return figure(row, name, "moves")
        if name == "stars_1":
            return " / ".join(f"{row[f'stars_{count}']:,.0f}" for count in (1, 2, 3))
        if name == "bottleneck":
            has_rival = len(view.game.diagnosis.goals(setup.rules)) > 1
            share = f", unmet in {figure(row, 'bottleneck_share', 'share')}" if has_rival else ""
            return view.game.wording(setup.rules).goal_name(row[name]) + share
        return str(row[name]) if name == "move_limit" else figure(row, name, "share")

    return ["" if _value(view, row, name) is None else cell(name) for name in columns]


def target_words(target: Target) -> str:
    wanted = wanted_words(target.wanted, target.metric.unit)
    if target.metric.name == "attempts_per_win":
        return f"{wanted} attempts"
    return wanted if target.metric.name == "win_rate" else f"{target.metric.label.lower()} {wanted}"


def win_target(view: View, level: str, bot: str) -> float | None:
    """The middle of the win rates that a level aims at."""
    for target in view.targets.get((level, bot), ()):
        ends = [end for end in (target.least, target.most) if isfinite(end) and end >= 0]
        if ends and target.metric.name == "win_rate":
            return sum(ends) / len(ends)
        if ends and target.metric.name == "attempts_per_win":
            return min(len(ends) / (sum(ends) or 1), 1)
    return None


def level_flag(view: View, rows: Sequence[Row]) -> str:
    """The lead setup's flag; or another bot's under that variant, with its name."""
    lead = rows[0]
    # `levels.csv` has room for one flag, but here these two are said beside any other.
    own = [row for row in rows if row["variant"] == lead["variant"]]
    grave = [row for row in own if row["flag"] not in (None, STALLS, CUT_OFF)]
    flag = lead["flag"] if lead in grave else ", ".join(f"{r['flag']} ({r['bot']})" for r in grave)
    cut_off = CUT_OFF * (lead["level"] in view.capped_levels)
    mistake = "likely mistake" if lead["level"] in view.concerns_by_level else ""
    return ", ".join(filter(None, (flag, cut_off, STALLS * stalls(lead), mistake)))


def levels_table(view: View, most: int) -> Table:
    """The lead setups. Of too many, the flagged come first."""
    rows = view.level_rows
    columns = level_columns(view, [own[0] for own in rows.values()])
    kept = set(sorted(rows, key=lambda level: not rows[level][0]["flag"])[:most])
    lines = [
        [level, level_flag(view, own), *level_cells(view, own[0], columns)]
        for level, own in rows.items()
        if level in kept
    ]
    header = ["Level", "Look", *columns.values()]
    return Table(header, lines, 2, omitted(most, len(rows), "levels.csv"))
