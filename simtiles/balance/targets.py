"""What `tune` aims for: from --target, or from a table with a row for each level."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from math import inf, isnan
from pathlib import Path

from simtiles.balance.sheet_levels import rows_of_levels
from simtiles.balance.sheet_numbers import NONE_GIVEN
from simtiles.balance.sheets import read_sheet, some
from simtiles.balance.target_columns import Played, target_columns
from simtiles.core.errors import InputError
from simtiles.core.text import fold_name
from simtiles.scenario.load import pick_name
from simtiles.scenario.metrics import PLAYERS_METRICS, Metric, applies, metric_for
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.players import PLAYERS
from simtiles.scenario.values import NUMBER, read_number
from simtiles.stats.bounds import Bounds

# A single value is as good as met within this share of it; a win rate within a point too.
_NEAR, _POINT = 0.05, 0.01
_FAR = 1e6
_AMOUNT = rf"({NUMBER})\s*(%?)"


@dataclass(frozen=True)
class Target:
    metric: Metric
    bots: tuple[str, ...]
    least: float
    most: float

    @property
    def nearest(self) -> bool:
        """It asks for the nearest to one value, which few candidates will hit exactly."""
        return self.least == self.most

    @property
    def margin(self) -> float:
        least = _POINT if self.metric.name == "win_rate" else 0
        return max(_NEAR * abs(self.least), least) if self.nearest else 0

    @property
    def bounds(self) -> Bounds:
        return Bounds(self.least - self.margin, self.most + self.margin)

    @property
    def wanted(self) -> str:
        if self.nearest:
            return f"{self.least:.10g}"
        if self.least == -inf:
            return f"at most {self.most:.10g}"
        return (
            f"at least {self.least:.10g}"
            if self.most == inf
            else f"{self.least:.10g}..{self.most:.10g}"
        )

    def covers(self, setup: Setup) -> bool:
        return setup.bot in self.bots and applies(self.metric, setup)

    def miss(self, value: float) -> float:
        """How far outside a value is, relative to the target's size. Negative inside."""
        if isnan(value) or value == inf:
            return -1 if value == self.most else _FAR
        size = max(abs(end) for end in (self.least, self.most) if abs(end) < inf) or 1
        return max(self.least - value, value - self.most) / size


def loss(misses: Iterable[tuple[Target, float]]) -> float:
    """Missed bounds count most, then distance from a value, then want of room inside bounds."""
    return sum(
        miss if target.nearest else 10 * miss if miss > 0 else max(miss, -1) / 1000
        for target, miss in misses
    )


def read_target(text: str, scenario: Scenario) -> Target:
    where = f"--target {text[:60]}"
    found = re.fullmatch(r"([^()<>=]*(?:\([^()]*\))?)\s*([<>=].*)", text.strip())
    if not found:
        raise InputError(f"{where}: write [BOT:]METRIC=55..65, =0.35, <=0.001 or >=40")
    return _target(found[1], found[2], scenario, scenario.setups, where)


def _target(
    name: str, wanted: str, scenario: Scenario, setups: Sequence[Setup], where: str
) -> Target:
    bot, _, name = name.rpartition(":")
    metric = metric_for(name, setups, where)
    least, most = _bounds(wanted.strip(), metric, where)
    bots = scenario.names("bot")
    if bot.strip():
        bots = [pick_name(bot, scenario.measured_bots, "bot", where)]
    if scenario.players and bots == [PLAYERS] and metric.name not in PLAYERS_METRICS:
        raise InputError(f"{where}: only {' and '.join(PLAYERS_METRICS)} are predicted for players")
    # Bots of different skill cannot all be nearest to one value.
    return Target(metric, tuple(bots[:1] if least == most else bots), least, most)


def _bounds(wanted: str, metric: Metric, where: str) -> tuple[float, float]:
    def amount(number: str, percent: str) -> float:
        value = read_number(number) / (100 if percent else 1)
        if percent and metric.unit != "share":
            raise InputError(f"{where}: {metric.name} is not a share; drop the %")
        if metric.unit == "share" and value > 1:
            raise InputError(f"{where}: {metric.name} is a share; write {number}% or a fraction")
        return value

    if found := re.fullmatch(rf"=*\s*{_AMOUNT}\s*\.\.\s*{_AMOUNT}", wanted):
        least, most = amount(found[1], found[2] or found[4]), amount(found[3], found[4])
        if least > most:
            raise InputError(f"{where}: the range is empty; put the smaller number first")
        return least, most
    if found := re.fullmatch(rf"([<>]?)=*\s*{_AMOUNT}", wanted):
        value = amount(found[2], found[3])
        return -inf if found[1] == "<" else value, inf if found[1] == ">" else value
    raise InputError(f"{where}: cannot read {wanted[:40]!r}; write 0.35, 35%, 55..65, <=3 or >=40")


def read_targets(
    path: Path, scenario: Scenario, say: Callable[[str], None], *, required: bool = True
) -> dict[str, list[Target]]:
    """By level. Unless they are `required`, a sheet with none for these levels gives {}."""
    notes: list[str] = []
    played = Played(scenario)
    sheet = read_sheet(path, lambda heading: played.metric_under(heading) is not None)
    columns = target_columns(sheet, played, notes.append)
    on_columns = len(notes)
    rows = rows_of_levels(
        sheet, scenario, played.levels, [column.heading for column in columns], notes.append
    ).rows
    bots = sheet.named("bot")
    seen: set[tuple[str, str]] = set()
    targets: dict[str, list[Target]] = defaultdict(list)
    for row in rows.iter_rows(named=True):
        level, where = row["level"], sheet.at(row["line"])
        own_bot = row[bots[0].key] if bots else ""
        cells = [(column, row[column.heading.key]) for column in columns]
        cells = [(column, cell) for column, cell in cells if cell.lower() not in NONE_GIVEN]
        if not cells:
            continue
        if (level, fold_name(own_bot)) in seen:
            raise InputError(f"{where}: {level} already has a row; remove one")
        seen.add((level, fold_name(own_bot)))
        for column, cell in cells:
            bot = column.heading.bot or own_bot
            if not played.leaves_out(level, bot, column.metric):
                name, wanted = f"{bot}:{column.metric.name}", column.wanted(cell, where)
                target = _target(name, wanted, scenario, played.levels[level], where)
                if column.heading.figure == "loss_rate":
                    target = replace(target, least=1 - target.most, most=1 - target.least)
                targets[level].append(target)
    if not targets and required:
        left_out = "".join(f" ({note})" for note in notes[on_columns:])
        raise InputError(f"{path}: it has no target for any level played; add a row{left_out}")
    if idle := [level for level in played.levels if level not in targets]:
        notes.append(f"{path} has no target for {some(idle)}.")
    for note in notes if targets else ():
        say(note)
    return {level: targets[level] for level in played.levels if level in targets}
