"""A baseline: all that decided each setup's figures when it was saved, and those figures."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from math import floor, inf, isfinite, log10, nan

from pydantic import BaseModel, ConfigDict
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from simtiles.checks.results import CheckResult, CheckStatus
from simtiles.core.batch import Json
from simtiles.core.text import tidy_name
from simtiles.scenario.evidence import Evidence, hash_of, state_of
from simtiles.scenario.model import KEYS, PlayersSetup, Scenario, Setup, SetupKey, bot_settings
from simtiles.stats.intervals import Estimate

_NUMBERS = ("value", "low", "high", "base", "diff_low", "diff_high")
# The mean and its interval; then, where they are needed, the games that count and the interval
# that allows for capped games. None is infinity, or without games no estimate. An interval that
# was cut off at 0 is stored uncut.
StoredEstimate = list[int | float | None]


class Conditions(TypedDict, total=False):
    """Those that an entry's games were played under."""

    build: str
    seed: int
    games: int
    max_moves: int
    plugins: list[str]  # their fingerprints
    reads: str | None  # a hash of all that they read, if that was seen
    first_games: str  # the marks of those, which show a change that nothing else did
    levels: str  # for a journey: the baseline's `digest` when its figures were saved


class StoredVerdict(TypedDict):
    """Of a check that does not name the baseline. It may rest on many more games than the entry."""

    terms: str  # a hash of all that decided it
    status: CheckStatus
    reason: str
    games: int | None
    games_needed: int | None
    numbers: list[str]  # as text, since JSON has no infinity


class BaselineEntry(BaseModel):
    level: str
    variant: str
    bot: str
    played: Conditions
    digest: str
    rules: Json | None = None  # earlier formats have none
    settings: Json
    verdicts: dict[str, StoredVerdict] = {}  # by the check's metric and bounds
    metrics: dict[str, StoredEstimate]

    @property
    def key(self) -> SetupKey:
        return tidy_name(self.level), self.variant, self.bot

    def __str__(self) -> str:
        return f"level {self.level}, variant {self.variant}, bot {self.bot}"

    def estimates(self, metric: str) -> tuple[Estimate, Estimate]:
        """As measured, and allowing for capped games."""
        stored = self.metrics[metric]
        n = int(stored[3] or 0) if stored[3:] else self.played["games"]
        mean, low, high, least, most = (
            (inf if n else nan) if number is None else number
            for number in (*stored[:3], *(stored[4:] or stored[1:3]))
        )
        found = Estimate(mean, max(low, 0), high, nan, n, mean - low if low < 0 else None)
        return found, Estimate(mean, max(least, 0), most, nan, n)

    def verdict(self, unjudged: CheckResult, terms: str) -> CheckResult | None:
        stored = self.verdicts.get(verdict_name(unjudged))
        if not stored or stored["terms"] != terms:
            return None
        found: Json = dict(zip(_NUMBERS, map(float, stored["numbers"]), strict=True))
        found |= {key: value for key, value in stored.items() if key not in ("terms", "numbers")}
        return replace(unjudged, **found)


class Baseline(BaseModel):
    model_config = ConfigDict(frozen=True)

    game: str
    rules_version: int
    reads: list[str] = []  # all that plugins were seen to read
    entries: list[BaselineEntry]
    journeys: list[BaselineEntry] = []  # the figures that journeys' checks name
    journey_setups: list[BaselineEntry] = []  # those that only a journey plays

    @cached_property
    def by_key(self) -> dict[SetupKey, BaselineEntry]:
        return {e.key: e for e in (*self.journeys, *self.journey_setups, *self.entries)}

    @cached_property
    def evidence_now(self) -> Evidence:
        return Evidence({read: state_of(read) for read in self.reads})

    @cached_property
    def digest(self) -> str:
        """Of every setup's games."""
        return hash_of(repr((e.key, e.digest)) for e in (*self.entries, *self.journey_setups))

    def stamp(self, journeys: Iterable[BaselineEntry]) -> None:
        for entry in journeys:
            entry.played["levels"] = self.digest

    def journey_with(self, key: SetupKey, metric: str) -> BaselineEntry | None:
        """None also if levels have since been saved without it, which outdates its figures."""
        entry = self.by_key.get(key)
        is_current = entry and metric in entry.metrics and entry.played.get("levels") == self.digest
        return entry if is_current else None

    def gone(self, whole: Scenario, narrowed: Scenario) -> list[BaselineEntry]:
        """Those that the scenario no longer has, among any levels, variants and bots asked for."""
        only = narrowed.source.only if narrowed.source else {}
        asked = {kind: set(narrowed.names(kind)) for kind in KEYS if only.get(kind)}
        return [
            entry
            for entry in self.entries
            if entry.key not in whole.by_key
            and entry.key[0] not in whole.skipped
            and all(
                name in asked.get(kind, [name]) for kind, name in zip(KEYS, entry.key, strict=True)
            )
        ]


def hash_of_reads(evidence: Evidence) -> str | None:
    return None if evidence.unseen else hash_of(map(" ".join, sorted(evidence.reads.items())))


def settings_of(setup: Setup) -> Json:
    """A plugin is among the conditions, since no content can bring its old code back."""
    if isinstance(setup, PlayersSetup):
        return {"kind": setup.kind, "model": setup.model.model_dump(exclude_unset=True)}
    return {key: value for key, value in bot_settings(setup).items() if key != "plugin"}


def verdict_name(result: CheckResult) -> str:
    return f"{result.metric} {result.bounds}"


def stored_verdict(result: CheckResult, terms: str) -> StoredVerdict:
    return {
        "terms": terms,
        "status": result.status,
        "reason": result.reason,
        "games": result.games,
        "games_needed": result.games_needed,
        "numbers": [f"{getattr(result, name):.8g}" for name in _NUMBERS],
    }


def stored_estimate(found: Estimate, wide: Estimate, games: int) -> StoredEstimate:
    """It keeps three digits of the interval's width, which is more than the games show."""
    width = found.high - found.low
    places = 2 - floor(log10(width)) if 0 < width < inf else 8
    low = found.mean - found.reach if found.low == 0 and found.reach else found.low
    is_wider = wide.low < found.low or wide.high > found.high
    numbers = [found.mean, low, found.high]
    numbers += [found.n, wide.low, wide.high] if is_wider else [found.n] * (found.n != games)
    rounded = (round(n, max(places, 0)) if isfinite(n) else None for n in numbers)
    return [int(n) if n is not None and n == int(n) else n for n in rounded]
