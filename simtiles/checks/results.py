"""What a check came to, for one setup."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import nan
from typing import Literal, cast

from simtiles.scenario.schema import Check
from simtiles.stats.bounds import Bounds
from simtiles.store.manifest import StoredResult

EVERY_METRIC = "every metric"
# Why nothing could be judged. These fail, unless `--missing` says otherwise.
LACKING, UNLOADED = "the baseline lacks it", "it did not load"
LOST, GONE = "it does not have this figure", "it is in the baseline, and no longer in the scenario"
NO_BASE = "base does not have this figure"
MISSING = (LACKING, UNLOADED, LOST, GONE, NO_BASE)
NOTHING = "no check could be judged"  # which fails, whatever the flags
CheckStatus = Literal["pass", "fail", "undecided", "skipped"]


@dataclass(frozen=True)
class CheckResult:
    level: str
    variant: str
    bot: str
    metric: str
    bounds: str
    status: CheckStatus
    reason: str = ""
    value: float = nan
    low: float = nan
    high: float = nan
    against: str | None = None
    base: float = nan
    diff_low: float = nan
    diff_high: float = nan
    games_needed: int | None = None
    unit: str = ""

    def stored(self) -> StoredResult:
        return cast(StoredResult, dict(vars(self)))


def range_bounds(check: Check) -> str:
    limits = (("at least", check.min), ("at most", check.max))
    return " and ".join(f"{words} {limit:.10g}" for words, limit in limits if limit is not None)


def change_bounds(check: Check) -> str:
    limits = " and ".join(
        f"{verb} at most {limit if isinstance(limit, str) else format(limit, '.10g')}"
        for verb, limit in (("drops", check.max_drop), ("rises", check.max_rise))
        if limit is not None
    )
    return f"{limits} from {check.against}"


def allowed_changes(check: Check) -> Iterator[tuple[Bounds, float]]:
    """For each of its limits: the bounds on value - factor * base, and that factor."""
    for sign, limit in ((-1, check.max_drop), (1, check.max_rise)):
        if limit is not None:
            factor = 1 + sign * float(limit[:-1]) / 100 if isinstance(limit, str) else 1.0
            edge = 0 if isinstance(limit, str) else sign * limit
            yield Bounds(most=edge) if sign > 0 else Bounds(least=edge), factor
