"""Players' results, from a sheet as analytics exports it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import log
from pathlib import Path

from simtiles.balance.sheets import LevelFinder, Row, Sheet, read_sheet, refuse_repeats
from simtiles.core.errors import InputError
from simtiles.scenario.model import Scenario
from simtiles.scenario.values import NUMBER, read_number

MIN_LEVELS = 10
_HEADINGS = {
    "attempts": ("attempts", "total_attempts", "plays", "starts", "tries"),
    "wins": ("wins", "total_wins", "completions", "completes", "passes"),
    "win_rate": ("win_rate", "winrate", "pass_rate", "success_rate", "completion_rate"),
    "attempts_per_win": ("attempts_per_win", "attempts_per_success", "aps"),
}
_LEAST_RATE = 0.001  # a bare rate of 0 or 1 has no log odds
_MOST = 1e15


@dataclass(frozen=True)
class Observed:
    rate: float
    attempts: int | None = None

    @property
    def log_odds(self) -> tuple[float, float]:
        """And their sampling variance. Without counts, that becomes part of the level's own."""
        if self.attempts is None:
            rate = min(max(self.rate, _LEAST_RATE), 1 - _LEAST_RATE)
            return log(rate / (1 - rate)), 0
        wins, losses = (share * self.attempts + 0.5 for share in (self.rate, 1 - self.rate))
        return log(wins / losses), 1 / wins + 1 / losses


def read_observed(
    path: Path, scenario: Scenario, winnable: Iterable[str], say: Callable[[str], None]
) -> dict[str, Observed]:
    """By level, for those of `winnable` that have data."""
    sheet = read_sheet(path)
    columns, finder = _columns(sheet), LevelFinder.of(scenario)
    found: dict[str, Observed | None] = {}
    for row in sheet.rows:
        level = finder.find(row)
        if level in found:
            raise InputError(f"{row.where}: {level} already has a row; add them up, or remove one")
        found[level] = _observed(row, columns)
    if empty := [level for level, observed in found.items() if observed is None]:
        say(f"{path}: {len(empty):,} rows hold no results and are left out, first {empty[0]}.")
    usable = {level: own for level in winnable if (own := found.get(level))}
    if len(usable) < MIN_LEVELS:
        raise InputError(
            f"{path}: it has results for {len(usable)} of the levels played that can be won, "
            f"and a model needs at least {MIN_LEVELS}; add more"
        )
    return usable


def _columns(sheet: Sheet) -> dict[str, str]:
    """The heading that this sheet has for each figure."""
    columns = {
        figure: name
        for figure, names in _HEADINGS.items()
        if (name := next((each for each in names if each in sheet.columns), None))
    }
    refuse_repeats(sheet, columns.values())
    if not (columns.keys() - {"attempts", "wins"} or len(columns) == 2):
        raise InputError(
            f"{sheet.where}: it needs the columns attempts and wins, or win_rate, "
            "or attempts_per_win"
        )
    return columns


def _observed(row: Row, columns: dict[str, str]) -> Observed | None:
    given = {figure: name for figure, name in columns.items() if row.cells[name]}
    attempts, wins = (
        _count(row, given[key]) if key in given else None for key in ("attempts", "wins")
    )
    if attempts is not None and wins is not None:
        if wins > attempts:
            raise InputError(
                f"{row.where}: {wins:,} wins are more than its {attempts:,} attempts; "
                "check that the two columns are not exchanged"
            )
        return Observed(wins / attempts, attempts) if attempts else None
    if "win_rate" in given:
        rate = _number(row, given["win_rate"])
        if rate > 1:
            raise InputError(f"{row.where}: a win rate is a share; write 35% or 0.35")
    elif "attempts_per_win" in given:
        per_win = _number(row, given["attempts_per_win"])
        if per_win < 1:
            raise InputError(f"{row.where}: a win takes at least 1 attempt, not {per_win:g}")
        rate = 1 / per_win
    elif attempts or wins:
        raise InputError(f"{row.where}: it needs both attempts and wins; write 0 for none")
    else:
        return None
    if attempts is None and wins and rate:
        attempts = round(wins / rate)
    return None if attempts == 0 else Observed(rate, attempts)


def _number(row: Row, column: str) -> float:
    found = re.fullmatch(rf"({NUMBER})\s*(%?)", row.figure(column))
    if not (found and 0 <= read_number(found[1]) < _MOST):
        cell = row.cells[column][:40]
        raise InputError(f"{row.where}: {column}: {cell!r} will not do; write a number from 0 up")
    return read_number(found[1]) / (100 if found[2] else 1)


def _count(row: Row, column: str) -> int:
    """A count has no fraction, so a mark that is not the sheet's decimal one groups thousands."""
    mark = r"\." if row.delimiter == ";" else ","
    if re.fullmatch(rf"[1-9][0-9]{{0,2}}(?:(?:{mark}|[\s'])[0-9]{{3}}){{1,4}}", row.cells[column]):
        return int(re.sub("[^0-9]", "", row.cells[column]))
    count = _number(row, column)
    if not count.is_integer():
        raise InputError(f"{row.where}: {column}: {row.cells[column]!r} is not a whole number")
    return int(count)
