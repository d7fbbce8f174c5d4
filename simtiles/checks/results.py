"""What a check came to, for one setup."""

from dataclasses import dataclass
from math import nan
from typing import Literal, cast, get_args

from simtiles.scenario.model import SetupKey
from simtiles.scenario.schema import Check
from simtiles.store.manifest import StoredResult

EVERY_METRIC = "every metric"
# Why nothing could be judged. These fail, unless `--missing` says otherwise.
LACKING, UNLOADED = "the baseline lacks it", "it did not load"
LOST, GONE = "it does not have this figure", "it is in the baseline, and no longer in the scenario"
NO_BASE = "base does not have this figure"
MISSING = (LACKING, UNLOADED, LOST, GONE, NO_BASE)
NOTHING = "no check could be judged"  # which fails, whatever the flags
UNCHANGED, NO_BASELINE = "unchanged since the baseline", "no baseline was given"
BASELINE = "baseline"
CheckStatus = Literal["fail", "unguarded", "undecided", "skipped", "accepted", "pass"]
WORST_FIRST: tuple[CheckStatus, ...] = get_args(CheckStatus)
UNSETTLED = WORST_FIRST[:3]  # these stop a merge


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
    games: int | None = None  # that it rests on
    edit: str = ""  # since the baseline

    @property
    def key(self) -> SetupKey:
        return self.level, self.variant, self.bot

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
