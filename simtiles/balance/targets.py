"""What `tune` aims for: from --target, or from a table with a row for each level."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from math import inf, isnan
from pathlib import Path

from simtiles.core.errors import InputError
from simtiles.scenario.files import read_text
from simtiles.scenario.load import pick_name
from simtiles.scenario.metrics import Metric, applies, metric_for, metrics_of
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.values import NUMBER, read_number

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


def read_target(text: str, scenario: Scenario) -> Target:
    where = f"--target {text[:60]}"
    found = re.fullmatch(r"([^()<>=]*(?:\([^()]*\))?)\s*([<>=].*)", text.strip())
    if not found:
        raise InputError(f"{where}: write [BOT:]METRIC=55..65, =0.35, <=0.001 or >=40")
    return _target(found[1], found[2], scenario, scenario.setups, where)


def _target(
    name: str, wanted: str, scenario: Scenario, setups: tuple[Setup, ...], where: str
) -> Target:
    bot, _, name = name.rpartition(":")
    metric = metric_for(name, setups, where)
    least, most = _bounds(wanted.strip(), metric, where)
    bots = scenario.names("bot")
    if bot.strip():
        bots = [pick_name(bot, bots, "bot", where)]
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
    path: Path, scenario: Scenario, say: Callable[[str], None]
) -> dict[str, list[Target]]:
    """Columns: `level`, one or more metrics, and optionally `bot`."""
    header, rows, delimiter = _read_rows(path)
    known = metrics_of(scenario.game)
    others = [name for name in header if name not in ("level", "bot", "")]
    metrics = [name for name in others if name.rpartition(":")[2] in known or "(" in name]
    if not metrics:
        metric_for(others[0] if others else "", scenario.setups, f"{path}: header")
    for name in others:
        if name not in metrics:
            say(f"{path}: the column {name!r} is not a metric, and is ignored.")

    targets: dict[str, list[Target]] = {}
    levels, seen = list(scenario.source.levels), set()
    for line, cells in rows:
        where = f"{path}: line {line}"
        if any(cells[len(header) :]):
            raise InputError(f"{where}: it has more cells than the header; write 0.5, not 0,5")
        row = dict(zip(header, cells + [""] * len(header), strict=False))
        level = pick_name(re.sub(r"(?i)\.toml$", "", row["level"]), levels, "level", where)
        if (level, row.get("bot", "").lower()) in seen:
            raise InputError(f"{where}: {level} already has a row; remove one")
        seen.add((level, row.get("bot", "").lower()))
        setups = tuple(setup for setup in scenario.setups if setup.level == level)
        for name in metrics:
            if row[name] and setups:
                full = name if ":" in name else f"{row.get('bot', '')}:{name}"
                wanted = _decimal_points(row[name], delimiter, where)
                targets.setdefault(level, []).append(_target(full, wanted, scenario, setups, where))
    if not targets:
        raise InputError(f"{path}: it has no target for any level played; add a row")
    if idle := [level for level in scenario.names("level") if level not in targets]:
        say(f"{path} has no target for {', '.join(idle)}.")
    return {level: targets[level] for level in levels if level in targets}


def _read_rows(path: Path) -> tuple[list[str], list[tuple[int, list[str]]], str]:
    """The header is the first row that has a `level` cell, whatever the delimiter."""
    text = read_text(path)
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise InputError(f"{path}: not a CSV file ({error}); save it as CSV") from None
        rows = [(line, cells) for line, cells in rows if any(cells)]
        for place, (_, cells) in enumerate(rows):
            header = [
                name if "(" in name else "_".join(name.split()) for name in map(str.lower, cells)
            ]
            if "level" in header:
                if twice := [name for name in header if name and header.count(name) > 1]:
                    raise InputError(f"{path}: two columns are named {twice[0]!r}; remove one")
                return header, rows[place + 1 :], delimiter
    raise InputError(f"{path}: no column is named `level`; start with a header like level,win_rate")


def _decimal_points(cell: str, delimiter: str, where: str) -> str:
    if re.search(r"(?<![0-9])[1-9][0-9]{0,2},[0-9]{3}(?![0-9])", cell):
        raise InputError(f"{where}: the comma in {cell!r} could mean two things; write it without")
    if delimiter == ";" and re.search(r"(?<![0-9])[1-9][0-9]{0,2}\.[0-9]{3}(?![0-9])", cell):
        raise InputError(f"{where}: the point in {cell!r} could mean two things; write it without")
    return cell.replace(",", ".")
