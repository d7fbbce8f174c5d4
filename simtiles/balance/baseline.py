"""A baseline: a small file of estimates to commit, and to check later runs against."""

import json
from collections.abc import Sequence
from math import inf, isfinite, nan, sqrt
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.core.text import tidy_name
from simtiles.scenario.files import read_text
from simtiles.scenario.metrics import Metric
from simtiles.scenario.model import Scenario, Setup, bot_settings
from simtiles.stats.estimate import estimate, with_capped
from simtiles.stats.intervals import CONFIDENCE, Estimate, z_value
from simtiles.stats.tables import setup_metrics
from simtiles.store.files import checksum, to_json, write_file
from simtiles.store.run import Run

FORMAT = 2
_MAX_BYTES = 100_000_000


class Stored(BaseModel):
    """One estimate. Null stands for infinity, or with n = 0 for no estimate."""

    mean: float | None
    se: float | None
    low: float | None
    high: float | None
    n: int
    capped: tuple[float | None, float | None] | None = None  # the interval, allowing for those

    def estimates(self) -> tuple[Estimate, Estimate]:
        """As measured, and allowing for capped games."""
        missing = inf if self.n else nan
        mean, low, high, least, most = (
            missing if number is None else number
            for number in (self.mean, self.low, self.high, *(self.capped or (self.low, self.high)))
        )
        return Estimate(mean, low, high, nan, self.n), Estimate(mean, least, most, nan, self.n)


class Entry(BaseModel):
    level: str
    variant: str
    bot: str
    digest: str
    settings: Json
    metrics: dict[str, Stored]

    @property
    def key(self) -> tuple[str, str, str]:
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
    entries: list[Entry]

    def by_key(self) -> dict[tuple[str, str, str], Entry]:
        return {entry.key: entry for entry in self.entries}

    def differences(self, scenario: Scenario, whole: Scenario) -> list[str]:
        """What the baseline lacks or has extra. `whole` is the scenario before any narrowing."""
        entries, notes = self.by_key(), []
        for setup in scenario.measured:
            if setup.key not in entries:
                notes.append(f"Not in the baseline: {setup}.")
            elif entries[setup.key].settings != bot_settings(setup):
                notes.append(f"The bot's settings differ from the baseline's: {setup}.")
        extra = (entry for entry in self.entries if not _belongs(entry, whole))
        notes += [f"Only in the baseline: {entry}." for entry in extra]
        if self.rules_version != scenario.game.rules_version:
            notes.append("The baseline was saved under another version of the game's rules.")
        return notes


def _belongs(entry: Entry, whole: Scenario) -> bool:
    return entry.key in whole.by_key or entry.key[0] in whole.skipped


def _checksum(entry: Json) -> str:
    """Each entry has its own, so that git can merge changes to different levels."""
    return checksum(
        to_json({key: value for key, value in entry.items() if key != "checksum"}, None)
    )


def read_baseline(path: Path, scenario: Scenario) -> Baseline:
    text = read_text(path, _MAX_BYTES)
    try:
        stored = json.loads(text)
        if stored["format"] > FORMAT:
            raise InputError(
                f"{path}: this baseline has format {stored['format']}; upgrade simtiles"
            )
        baseline = Baseline.model_validate(stored)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"{path}: not a baseline that this simtiles can read; write one with --save-baseline"
        ) from None
    for entry, written in zip(baseline.entries, stored["entries"], strict=True):
        sealed = baseline.format != 1 or "checksum" in written
        if sealed and written.get("checksum") != _checksum(written):
            raise InputError(
                f"{path}: the entry for {entry} is damaged or was edited; "
                "restore the file, or save it again with --save-baseline"
            )
    if baseline.game != scenario.game_name:
        raise InputError(f"{path}: this baseline is of {baseline.game}; give one of this game")
    return baseline


def entries_to_keep(
    path: Path, fallback: Baseline | None, narrowed: Scenario, whole: Scenario
) -> list[Entry]:
    """Saving only some setups must not disarm the gate for the others."""
    if len(narrowed.measured) == len(whole.measured) and not whole.skipped:
        return []
    before = read_baseline(path, narrowed) if path.is_file() else fallback
    kept = [
        entry
        for entry in (before.entries if before else ())
        if entry.key not in narrowed.by_key and _belongs(entry, whole)
    ]
    if kept and before and before.rules_version != narrowed.game.rules_version:
        raise InputError(
            f"--save-baseline {path}: its other entries are of another version of the rules; "
            "save it whole, without --level, --variant or --bot"
        )
    return kept


def save_baseline(
    path: Path, run: Run, extra: Sequence[Metric], kept: Sequence[Entry], whole: Scenario
) -> None:
    """One line for each estimate and nothing that varies by machine, so that diffs are readable."""
    scenario = run.scenario
    head = {
        "format": FORMAT,
        "game": scenario.game_name,
        "rules_version": scenario.game.rules_version,
        "seed": scenario.seed,
        "games": scenario.games,
    }
    entries = {entry.key: entry.model_dump(exclude_unset=True) for entry in kept}
    for setup in scenario.measured:
        about = {**setup.names, "digest": run.digest_of(setup), "settings": bot_settings(setup)}
        metrics = {m.name: _stored(m, run, setup) for m in setup_metrics(setup, extra)}
        entries[setup.key] = about | {"metrics": metrics}
    order = {key: place for place, key in enumerate(whole.by_key)}
    blocks = []
    for key in sorted(entries, key=lambda key: order.get(key, len(order))):
        about = {name: value for name, value in entries[key].items() if name != "metrics"}
        inner = f'      "metrics": {{\n{_lines(entries[key]["metrics"], 8)}\n      }}'
        about["checksum"] = _checksum(entries[key])
        blocks.append(f"    {{\n{_lines(about, 6)},\n{inner}\n    }}")
    listed = ",\n".join(blocks)
    write_file(path, f'{{\n{_lines(head, 2)},\n  "entries": [\n{listed}\n  ]\n}}\n')


def _lines(fields: Json, indent: int) -> str:
    pairs = (f"{json.dumps(key)}: {to_json(value, None)}" for key, value in fields.items())
    return ",\n".join(" " * indent + pair for pair in pairs)


def _stored(metric: Metric, run: Run, setup: Setup) -> Json:
    sample = run.sample(setup)
    found, wide = estimate(metric, sample), with_capped(metric, sample, setup.game)
    error = (
        found.sd / sqrt(found.n) if isfinite(found.sd) else found.half_width / z_value(CONFIDENCE)
    )
    numbers = {"mean": found.mean, "se": error, "low": found.low, "high": found.high}
    stored: Json = {key: float(f"{number:.8g}") for key, number in numbers.items()} | {"n": found.n}
    if wide.low < found.low or wide.high > found.high:
        stored["capped"] = [float(f"{number:.8g}") for number in (wide.low, wide.high)]
    return stored
