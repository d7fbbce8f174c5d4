"""A baseline: a small file of estimates to commit, and to check later runs against."""

import json
from dataclasses import replace
from functools import cached_property
from math import inf, isfinite, nan, sqrt
from pathlib import Path
from typing import NotRequired

from pydantic import BaseModel, ConfigDict
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from simtiles.checks.results import CheckResult, CheckStatus
from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.core.text import tidy_name
from simtiles.scenario.evidence import Evidence, hash_of, state_of
from simtiles.scenario.files import read_text
from simtiles.scenario.fingerprint import fingerprint
from simtiles.scenario.model import Scenario, Setup, SetupKey, bot_settings
from simtiles.scenario.schema import BASE
from simtiles.stats.intervals import CONFIDENCE, Estimate, z_value
from simtiles.store.files import checksum, to_json
from simtiles.store.migrations import entry_needs_seal, migrated_entry

BASELINE_FORMAT = 2
_MAX_BYTES = 100_000_000
RESULT_NUMBERS = ("value", "low", "high", "base", "diff_low", "diff_high")


class Stored(TypedDict):
    """One estimate. Null stands for infinity, or with n = 0 for no estimate."""

    mean: float | None
    se: float | None
    low: float | None
    high: float | None
    n: int
    reach: NotRequired[float]
    capped: NotRequired[list[float | None] | None]  # the interval, allowing for those


class PairedResult(TypedDict):
    """Of a check against base, which is paired by game, so estimates alone cannot give it."""

    status: CheckStatus
    reason: str
    games_needed: int | None
    numbers: list[str]  # as text, since JSON has no infinity


def inputs_of(scenario: Scenario, setup: Setup, reads: str | None) -> str | None:
    """All that decides a setup's figures; None if that cannot be known.

    `reads` is a hash of all that the scenario's plugins read, if that was seen.
    """
    inputs = f"{fingerprint(scenario, setup)}-{scenario.games}"
    if not any(played.plugins for played in setup.rests_on):
        return inputs
    return reads and f"{inputs}-{reads}"


def hash_of_reads(evidence: Evidence) -> str | None:
    return None if evidence.unseen else hash_of(map(" ".join, sorted(evidence.reads.items())))


class BaselineEntry(BaseModel):
    level: str
    variant: str
    bot: str
    digest: str
    settings: Json
    inputs: str | None = None
    first_games: str = ""  # the marks of a plugin's, which show a change that nothing else did
    base_inputs: str | None = None
    against_base: dict[str, PairedResult] = {}  # by the check's metric and bounds
    metrics: dict[str, Stored]

    def estimates(self, metric: str) -> tuple[Estimate, Estimate]:
        """As measured, and allowing for capped games."""
        stored = self.metrics[metric]
        plain, n = [stored["low"], stored["high"]], stored["n"]
        missing = inf if n else nan
        mean, low, high, least, most = (
            missing if number is None else number
            for number in (stored["mean"], *plain, *(stored.get("capped") or plain))
        )
        found = Estimate(mean, low, high, nan, n, stored.get("reach"))
        return found, Estimate(mean, least, most, nan, n)

    def against_base_as(self, unjudged: CheckResult) -> CheckResult:
        stored = self.against_base[f"{unjudged.metric} {unjudged.bounds}"]
        numbers: Json = dict(zip(RESULT_NUMBERS, map(float, stored["numbers"]), strict=True))
        judged = replace(unjudged, against=BASE, status=stored["status"], reason=stored["reason"])
        return replace(judged, games_needed=stored["games_needed"], **numbers)

    def has_settings_of(self, setup: Setup) -> bool:
        """A setting that is newer than the baseline counts as its default."""
        now, fields = bot_settings(setup), type(setup.settings).model_fields
        defaults = {name: field.default for name, field in fields.items() if name in now}
        return defaults | self.settings == now

    @property
    def key(self) -> SetupKey:
        return tidy_name(self.level), self.variant, self.bot

    def __str__(self) -> str:
        return f"level {self.level}, variant {self.variant}, bot {self.bot}"


class Baseline(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int
    game: str
    rules_version: int
    seed: int
    games: int
    reads: list[str] = []  # all that plugins were seen to read
    entries: list[BaselineEntry]
    journeys: list[BaselineEntry] = []  # the figures that journeys' checks name

    @cached_property
    def by_key(self) -> dict[SetupKey, BaselineEntry]:
        return {entry.key: entry for entry in self.entries}

    @property
    def evidence_now(self) -> Evidence:
        return Evidence({read: state_of(read) for read in self.reads})

    def gone(self, whole: Scenario) -> list[BaselineEntry]:
        """Those that a scenario no longer has."""
        return [entry for entry in self.entries if not belongs(entry, whole)]

    def differences(self, scenario: Scenario, whole: Scenario) -> list[str]:
        """What the baseline lacks or has extra. `whole` is the scenario before any narrowing."""
        entries, notes = self.by_key, []
        for setup in scenario.measured:
            if setup.key not in entries:
                notes.append(f"Not in the baseline: {setup}.")
            elif not entries[setup.key].has_settings_of(setup):
                notes.append(f"The bot's settings differ from the baseline's: {setup}.")
        notes += [f"Only in the baseline: {entry}." for entry in self.gone(whole)]
        if self.rules_version != scenario.game.rules_version:
            notes.append(
                "The baseline was saved under another version of the game's rules; save it again."
            )
        return notes


def belongs(entry: BaselineEntry, whole: Scenario) -> bool:
    return entry.key in whole.by_key or entry.key[0] in whole.skipped


def entry_checksum(entry: Json) -> str:
    """Each entry has its own, so that git can merge changes to different levels."""
    return checksum(
        to_json({key: value for key, value in entry.items() if key != "checksum"}, None)
    )


def read_baseline(path: Path, scenario: Scenario) -> Baseline:
    text = read_text(path, _MAX_BYTES)
    try:
        stored = json.loads(text)
        if stored["format"] > BASELINE_FORMAT:
            raise InputError(
                f"{path}: this baseline has format {stored['format']}; upgrade simtiles"
            )
        entries = list(map(migrated_entry, stored["entries"]))
        baseline = Baseline.model_validate(stored | {"entries": entries})
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{path}: not a baseline that this simtiles can read; write one with --save-baseline"
        ) from None
    as_written = stored["entries"] + stored.get("journeys", [])
    for entry, written in zip(baseline.entries + baseline.journeys, as_written, strict=True):
        if entry_needs_seal(written, stored) and written.get("checksum") != entry_checksum(written):
            raise InputError(
                f"{path}: the entry for {entry} is damaged or was edited; "
                "restore the file, or save it again with --save-baseline"
            )
    if baseline.game != scenario.game_name:
        raise InputError(f"{path}: this baseline is of {baseline.game}; give one of this game")
    return baseline


def _rounded(number: float) -> float | None:
    return float(f"{number:.8g}") if isfinite(number) else None


def stored_estimate(found: Estimate, wide: Estimate | None = None) -> Stored:
    error = (
        found.sd / sqrt(found.n) if isfinite(found.sd) else found.half_width / z_value(CONFIDENCE)
    )
    mean, se, low, high = map(_rounded, (found.mean, error, found.low, found.high))
    stored: Stored = {"mean": mean, "se": se, "low": low, "high": high, "n": found.n}
    if found.low == 0 and found.reach and (reach := _rounded(found.reach)):
        stored["reach"] = reach
    if wide and (wide.low < found.low or wide.high > found.high):
        stored["capped"] = [_rounded(wide.low), _rounded(wide.high)]
    return stored
