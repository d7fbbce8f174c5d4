"""A baseline: a small file of estimates to commit, and to check later runs against."""

import json
from collections.abc import Sequence
from math import inf, isfinite, nan, sqrt
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.scenario.files import read_text
from simtiles.scenario.metrics import Metric
from simtiles.scenario.model import Scenario, Setup
from simtiles.stats.estimate import estimate, with_capped
from simtiles.stats.intervals import CONFIDENCE, Estimate, z_value
from simtiles.stats.tables import setup_metrics
from simtiles.store.files import to_json, write_file
from simtiles.store.manifest import bot_settings
from simtiles.store.run import Run

FORMAT = 1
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
        return {(entry.level, entry.variant, entry.bot): entry for entry in self.entries}

    def differences(self, scenario: Scenario, whole: Scenario) -> list[str]:
        """What the baseline lacks or has extra. `whole` is the scenario before any narrowing."""
        entries, notes = self.by_key(), []
        for setup in scenario.setups:
            if setup.key not in entries:
                notes.append(f"Not in the baseline: {setup}.")
            elif entries[setup.key].settings != bot_settings(setup):
                notes.append(f"The bot's settings differ from the baseline's: {setup}.")
        extra = (entry for key, entry in entries.items() if key not in whole.by_key)
        notes += [f"Only in the baseline: {entry}." for entry in extra]
        if self.rules_version != scenario.game.rules_version:
            notes.append("The baseline was saved under another version of the game's rules.")
        return notes


def read_baseline(path: Path, scenario: Scenario) -> Baseline:
    text = read_text(path, _MAX_BYTES)
    try:
        baseline = Baseline.model_validate_json(text)
    except ValidationError:
        raise InputError(
            f"{path}: not a baseline that this simtiles can read; write one with --save-baseline"
        ) from None
    if baseline.format > FORMAT:
        raise InputError(f"{path}: this baseline has format {baseline.format}; upgrade simtiles")
    if baseline.game != scenario.game_name:
        raise InputError(f"{path}: this baseline is of {baseline.game}; give one of this game")
    return baseline


def save_baseline(path: Path, run: Run, extra: Sequence[Metric]) -> None:
    """One line for each estimate and nothing that varies by machine, so that diffs are readable."""
    scenario = run.scenario
    head = {
        "format": FORMAT,
        "game": scenario.game_name,
        "rules_version": scenario.game.rules_version,
        "seed": scenario.seed,
        "games": scenario.games,
    }
    entries = []
    for setup in scenario.setups:
        about = {**setup.names, "digest": run.digest_of(setup), "settings": bot_settings(setup)}
        metrics = {m.name: _stored(m, run, setup) for m in setup_metrics(setup, extra)}
        inner = f'      "metrics": {{\n{_lines(metrics, 8)}\n      }}'
        entries.append(f"    {{\n{_lines(about, 6)},\n{inner}\n    }}")
    listed = ",\n".join(entries)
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
