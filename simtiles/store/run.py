"""A stored run, as users and the statistics read it."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeGuard

import polars as pl

from simtiles.core.batch import Array, Json
from simtiles.core.errors import InputError, RunError
from simtiles.scenario.model import KEYS, PlayersSetup, Scenario, Setup
from simtiles.store.files import damaged_table, read_table
from simtiles.store.folder import settle
from simtiles.store.manifest import (
    NAME,
    Manifest,
    check_manifest,
    read_manifest,
    stored_counters,
    stored_scenario,
)
from simtiles.store.parts import FOLDER, Part, checksum_of_parts, find_parts, gaps
from simtiles.store.sample import SetupSample
from simtiles.store.stored import StoredGames

_SAMPLES_HELD = 2


def _schema(**columns: type) -> dict[str, type]:
    return dict.fromkeys(KEYS, str) | columns


def _estimates(*names: str) -> dict[str, type]:
    return {name + end: float for name in names for end in ("", "_low", "_high")}


_ESTIMATE = {"low": float, "high": float}
_OF_A_JOURNEY = {"variant": str, "metric": str, "mean": float, **_ESTIMATE, **_estimates("change")}
ALWAYS = ("summary", "distributions", "curves")
SCHEMAS = {
    "summary": _schema(metric=str, mean=float, **_ESTIMATE, sd=float, n=int, bound=str),
    "distributions": _schema(name=str, value=int, count=int),
    "curves": _schema(name=str, x=int, y=float, **_ESTIMATE),
    "heat": _schema(name=str, row=int, column=int, value=float, **_ESTIMATE),
    "levels": _schema(
        move_limit=int,
        win_rate=float,
        **_ESTIMATE,
        **_estimates("win_rate_plus_5", "gain_plus_5", "near_misses"),
        **_estimates("stars_1", "stars_2", "stars_3", "score_per_move_left"),
        bottleneck=str,
        **_estimates("bottleneck_share"),
        target=str,
        flag=str,
    ),
    "episode": {"variant": str, "bot": str, "levels": int, "win_rate": float, **_ESTIMATE}
    | _estimates("change", "attempts")
    | {"levels_up": int, "levels_down": int},
    "players": _schema(
        predicted=float, **_ESTIMATE, observed=float, attempts=int, flag=str, data=str
    ),
    "compare": _schema(
        metric=str, base=float, value=float, diff=float, **_ESTIMATE, verdict=str, relative=float
    ),
    "difficulty": _schema(
        win_rate=float,
        **_ESTIMATE,
        attempts_per_win=float,
        attempts_low=float,
        attempts_high=float,
        flag=str,
    ),
    "suggestions": {"level": str, "rank": int, "file": str, "edits": str, "changed_cells": int}
    | {"metric": str, "before": float, "after": float, **_ESTIMATE, "status": str, "note": str},
    "generated": {"level": str, "file": str, "nearest": str, "distance": float, "metric": str}
    | {"after": float, **_ESTIMATE, "status": str},
    "journey": {"level": str, **_OF_A_JOURNEY},
    "journey_days": {"day": int, **_OF_A_JOURNEY},
    "deals": _schema(deal=int, win_rate=float, **_ESTIMATE),
    "luck": _schema(deal_share=float, **_ESTIMATE, **_estimates("win_rate", "kind", "harsh")),
    "skill": _schema(
        weakest=str, metric=str, worst=float, best=float, spread=float, **_ESTIMATE, per_sd=float
    ),
}


class Run:
    """A run folder. Its tables are read when first asked for."""

    def __init__(
        self,
        path: Path,
        manifest: Manifest,
        scenario: Scenario | None = None,
        parts: Mapping[int, list[Part]] | None = None,
    ) -> None:
        """`parts`, by each setup's number, are for a run that is still being written."""
        self.path, self.manifest = path, manifest
        self.scenario = scenario or stored_scenario(manifest, path)
        self._numbers = {setup.key: number for number, setup in enumerate(self.scenario.setups)}
        self._given_parts = parts
        self._sound: set[int] = set()
        self._samples: dict[tuple[Setup, int], SetupSample] = {}

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    def narrowed(self, scenario: Scenario) -> "Run":
        """A view of some of this run's setups."""
        view = Run(self.path, self.manifest, scenario)
        view._numbers = self._numbers
        return view

    @property
    def digest(self) -> str:
        return str(self.manifest["digest"])

    @property
    def games(self) -> pl.LazyFrame:
        """A row for each game, in the order of setups and games."""
        parts = [part for setup in self.scenario.setups for part in self._sound_parts(setup)]
        if self.manifest["format"] != 2:
            return _scan(parts)
        # There a part has only its own setup's counters.
        first, counters = pl.read_parquet_schema(parts[0].read()), stored_counters(self.manifest)
        schema = {name: kind for name, kind in first.items() if name not in counters}
        schema |= {name: first.get(name, pl.Int64()) for name in counters}
        scan = _scan(parts, schema=schema, missing_columns="insert")
        return scan.with_columns(pl.col(counters).fill_null(0))

    @property
    def can_replay(self) -> bool:
        return self.manifest["versions"]["rules"] == self.scenario.game.rules_version

    def refuse_replay(self) -> None:
        if not self.can_replay:
            raise InputError(
                f"{self.path}: it was played under version {self.manifest['versions']['rules']} of "
                f"{self.scenario.game_name}'s rules, and this simtiles has version "
                f"{self.scenario.game.rules_version}, so its games cannot be played again; "
                "run its scenario again"
            )

    @cached_property
    def summary(self) -> pl.DataFrame:
        return self.table("summary")

    @cached_property
    def distributions(self) -> pl.DataFrame:
        return self.table("distributions")

    @cached_property
    def curves(self) -> pl.DataFrame:
        return self.table("curves")

    def table(self, name: str) -> pl.DataFrame:
        """Any of the folder's tables, such as "compare" or "sweep"."""
        path, types = self.path / f"{name}.csv", SCHEMAS.get(name, dict.fromkeys(KEYS, str))
        table = read_table(path, types, self.manifest.get("tables", {}).get(name))
        # Format 1 has no checksums, but every setup has rows in these tables.
        unsure = "tables" not in self.manifest and name in ALWAYS
        if unsure and self.scenario.by_key.keys() - set(table.select(KEYS).unique().rows()):
            raise damaged_table(path)
        return table

    def has(self, name: str) -> bool:
        if "tables" in self.manifest:
            return name in self.manifest["tables"]
        return (self.path / f"{name}.csv").exists()

    def stored(self, setup: Setup, games: int | None = None) -> StoredGames:
        """Where one setup's first games are."""
        count = games or self.scenario.games
        if isinstance(setup, PlayersSetup):
            return StoredGames(setup, count, (), [self.stored(s, count) for s in setup.sources])
        parts = [part for part in self._parts(setup) if part.start < count]
        return StoredGames(setup, count, parts)

    def sample(self, setup: Setup, games: int | None = None) -> SetupSample:
        """The columns of one setup's first games as arrays, with `end` as its code."""
        key = setup, games or self.scenario.games
        if key not in self._samples:
            self._samples = dict(list(self._samples.items())[1 - _SAMPLES_HELD :])
            self._samples[key] = self.stored(*key).sample()
        return self._samples[key]

    def column(self, setup: Setup, name: str) -> Array:
        return self.sample(setup)[name]

    def row(self, setup: Setup, game: int) -> Json:
        parts = [part for part in self._sound_parts(setup) if part.start <= game < part.stop]
        return _scan(parts).slice(game - parts[0].start, 1).collect().row(0, named=True)

    def totals(self, setup: Setup) -> tuple[str, dict[str, Array]]:
        """One setup's digest, and its histograms as (flat indexes, counts)."""
        return self.stored(setup).totals()

    def digest_of(self, setup: Setup) -> str:
        if isinstance(setup, PlayersSetup):
            parts = [setup.model.checksum, *map(self.digest_of, setup.sources)]
            return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:32]
        return str(self.manifest["digests"][self._numbers[setup.key]])

    @cached_property
    def _all_parts(self) -> Mapping[int, list[Part]]:
        if self._given_parts is not None:
            return self._given_parts
        parts = defaultdict(list)
        for part in find_parts(self.path):
            parts[part.setup].append(part)
        return parts

    @cached_property
    def _holds_its_own_parts(self) -> bool:
        found = checksum_of_parts(part for parts in self._all_parts.values() for part in parts)
        return self.manifest.get("parts", found) == found

    def _stray(self) -> str:
        for number, setup in enumerate(stored_scenario(self.manifest, self.path).setups):
            for start, stop in gaps(self._all_parts[number], self.manifest["scenario"]["games"]):
                return f"games {start} to {stop - 1} of {setup} are missing"
        return "it holds parts of another run"

    def _parts(self, setup: Setup) -> list[Part]:
        games = self.scenario.games
        parts = [part for part in self._all_parts[self._numbers[setup.key]] if part.start < games]
        if gaps(parts, games) or not self._holds_its_own_parts:
            raise RunError(f"{self.path / FOLDER}: {self._stray()}; run the scenario again")
        return sorted(parts)

    def _sound_parts(self, setup: Setup) -> list[Part]:
        parts, number = self._parts(setup), self._numbers[setup.key]
        if number not in self._sound:
            for part in parts:
                part.read()  # which checks it
            self._sound.add(number)
        return parts


def _scan(parts: list[Part], **options: Any) -> pl.LazyFrame:
    paths = [part.path.absolute() for part in parts]
    return pl.scan_parquet(paths, glob=False, hive_partitioning=False, **options)


def is_run(path: object) -> TypeGuard[str | os.PathLike[str] | Run]:
    """Whether an argument that takes a scenario or a run names a run."""
    if isinstance(path, str | os.PathLike):
        return os.path.isdir(path) or Path(path).name == NAME
    return isinstance(path, Run)


def open_run(path: str | os.PathLike[str] | Run) -> Run:
    """Open a finished run folder."""
    if isinstance(path, Run):
        return path
    folder, manifest = find_run(path)
    check_manifest(manifest, folder)
    if not manifest["scenario"]["setups"]:
        raise InputError(
            f"{folder}: this check played no games, since its baseline answered for all of them; "
            "repeat it with --fresh"
        )
    return Run(folder, manifest)


def find_run(path: str | os.PathLike[str]) -> tuple[Path, Manifest]:
    """The folder and the manifest of a finished run, which may yet be damaged."""
    folder = Path(path).parent if Path(path).name == NAME else Path(path)
    settle(folder)
    manifest = read_manifest(folder)
    if manifest is None and (folder / NAME).exists() and (folder / FOLDER).exists():
        raise RunError(f"{folder / NAME} is damaged (it cannot be read); run its scenario again")
    if manifest is None:
        raise InputError(f"{folder}: not a run folder (it has no readable {NAME}); check the path")
    if manifest.get("complete") is False:
        raise InputError(f"{folder}: this run is unfinished; run its command again to resume it")
    return folder, manifest
