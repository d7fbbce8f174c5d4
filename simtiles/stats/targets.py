"""Targets: what a level's metrics should come to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import inf, isnan

from simtiles.core.errors import InputError
from simtiles.scenario.level_names import pick_name
from simtiles.scenario.metrics import PLAYERS_METRICS, Metric, applies, metric_for, parse_metric
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.players import PLAYERS
from simtiles.scenario.values import NUMBER, read_number
from simtiles.stats.bounds import Bounds
from simtiles.store.manifest import StoredTarget
from simtiles.store.run import Run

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

    @property
    def is_about_wins(self) -> bool:
        return self.metric.column == "won" and self.metric.among == "all"

    def covers(self, setup: Setup) -> bool:
        return setup.bot in self.bots and applies(self.metric, setup)

    def miss(self, value: float) -> float:
        """How far outside a value is, relative to the target's size. Negative inside."""
        if isnan(value) or value == inf:
            return -1 if value == self.most else _FAR
        size = max(abs(end) for end in (self.least, self.most) if abs(end) < inf) or 1
        return max(self.least - value, value - self.most) / size


def typed(metric: str, wanted: str) -> str:
    """A target as --target takes it, given its `wanted`."""
    wanted = wanted.replace("at most ", "<=").replace("at least ", ">=")
    return f"{metric}{'=' * (wanted[0] not in '<>')}{wanted}"


def loss(misses: Iterable[tuple[Target, float]]) -> float:
    """Missed bounds count most, then distance from a value, then want of room inside bounds."""
    return sum(
        miss if target.nearest else 10 * miss if miss > 0 else max(miss, -1) / 1000
        for target, miss in misses
    )


def lead_target(targets: Sequence[Target]) -> Target:
    """The first on wins, or else the first."""
    return max(targets, key=lambda target: target.is_about_wins)


def read_target(text: str, scenario: Scenario) -> Target:
    where = f"--target {text[:60]}"
    found = re.fullmatch(r"([^()<>=]*(?:\([^()]*\))?)\s*([<>=].*)", text.strip())
    if not found:
        raise InputError(f"{where}: write [BOT:]METRIC=55..65, =0.35, <=0.001 or >=40")
    return target_of(found[1], found[2], scenario, scenario.setups, where)


def target_of(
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


def stored_targets(targets: Mapping[str, Sequence[Target]]) -> list[StoredTarget]:
    return [
        {
            "level": level,
            "bot": bot,
            "metric": target.metric.name,
            "least": None if target.least == -inf else target.least,
            "most": None if target.most == inf else target.most,
        }
        for level, own in targets.items()
        for target in own
        for bot in target.bots
    ]


def targets_of(run: Run) -> dict[tuple[str, str], list[Target]]:
    """By level and bot."""
    stored, targets = run.manifest["targets"], defaultdict(list)
    metrics = {
        name: parse_metric(name, run.scenario.game) for name in {t["metric"] for t in stored}
    }
    for each in stored:
        ends = Bounds.of(each["least"], each["most"])
        target = Target(metrics[each["metric"]], (each["bot"],), ends.least, ends.most)
        targets[each["level"], each["bot"]].append(target)
    return dict(targets)
