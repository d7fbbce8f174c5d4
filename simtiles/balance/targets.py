"""What `tune` aims for: from --target, or from a table with a row for each level."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import inf, isnan
from pathlib import Path

from simtiles.balance.sheets import LevelFinder, read_sheet, refuse_repeats
from simtiles.core.errors import InputError
from simtiles.scenario.load import pick_name
from simtiles.scenario.metrics import PLAYERS_METRICS, Metric, applies, metric_for, metrics_of
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.players import PLAYERS
from simtiles.scenario.values import NUMBER, read_number
from simtiles.stats.bounds import Bounds

NEAR = 0.05  # a single value is as good as met within this share of it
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
    def bounds(self) -> Bounds:
        margin = NEAR * abs(self.least) if self.nearest else 0
        return Bounds(self.least - margin, self.most + margin)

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
    path: Path, scenario: Scenario, say: Callable[[str], None]
) -> dict[str, list[Target]]:
    """Columns: `level`, one or more metrics, and optionally `bot`."""
    sheet, known = read_sheet(path), metrics_of(scenario.game)
    others = [name for name in sheet.columns if name != "bot"]
    metrics = [name for name in others if name.rpartition(":")[2] in known or "(" in name]
    refuse_repeats(sheet, [*metrics, "bot"])
    for name in metrics or others[:1] or [""]:
        metric_for(name.rpartition(":")[2], scenario.setups, sheet.where)
    for name in others:
        if name not in metrics:
            say(f"{path}: the column {name!r} is not a metric, and is ignored.")

    setups: dict[str, list[Setup]] = defaultdict(list)
    for setup in scenario.setups:
        setups[setup.level].append(setup)
    finder, seen = LevelFinder.of(scenario), set()
    targets: dict[str, list[Target]] = defaultdict(list)
    for row in sheet.rows:
        level, bot = finder.find(row), row.cells.get("bot", "")
        if (level, bot.lower()) in seen:
            raise InputError(f"{row.where}: {level} already has a row; remove one")
        seen.add((level, bot.lower()))
        for name in metrics:
            if row.cells[name] and level in setups:
                full = name if ":" in name else f"{bot}:{name}"
                targets[level].append(
                    _target(full, row.figure(name), scenario, setups[level], row.where)
                )
    if not targets:
        raise InputError(f"{path}: it has no target for any level played; add a row")
    if idle := [level for level in setups if level not in targets]:
        more = f" and {len(idle) - 20:,} more" if idle[20:] else ""
        say(f"{path} has no target for {', '.join(idle[:20])}{more}.")
    return {level: targets[level] for level in setups if level in targets}
