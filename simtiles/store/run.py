"""A stored run, as users and the statistics read it."""

import hashlib
import os
from collections import OrderedDict, defaultdict
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TypeGuard

import numpy as np
import polars as pl

from simtiles.core.batch import Array, Json
from simtiles.core.errors import InputError, RunError
from simtiles.scenario.metrics import game_columns
from simtiles.scenario.model import KEYS, PlayersSetup, Scenario, Setup
from simtiles.store.files import damaged_table, read_table
from simtiles.store.folder import settle
from simtiles.store.manifest import NAME, Manifest, check_manifest, read_manifest, stored_scenario
from simtiles.store.parts import FOLDER, Part, checksum_of_parts, find_parts, gaps
from simtiles.store.sample import SetupSample, sample_of

_CACHE_BYTES = 200_000_000
_WHOLE_GAMES = 300_000  # up to this many, all of a setup's columns are read at once


def _schema(**columns: type) -> dict[str, type]:
    return dict.fromkeys(KEYS, str) | columns


def _estimates(*names: str) -> dict[str, type]:
    return {name + end: float for name in names for end in ("", "_low", "_high")}


_ESTIMATE = {"low": float, "high": float}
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
    "skill": _schema(
        weakest=str, metric=str, worst=float, best=float, spread=float, **_ESTIMATE, per_sd=float
    ),
}


class Run:
    """A run folder. Its tables are read when first asked for."""

    def __init__(self, path: Path, manifest: Manifest, scenario: Scenario | None = None) -> None:
        self.path, self.manifest = path, manifest
        self.scenario = scenario or stored_scenario(manifest, path)
        self._numbers = {setup.key: number for number, setup in enumerate(self.scenario.setups)}
        self._sound: set[int] = set()
        self._columns: OrderedDict[tuple[int, str], Array] = OrderedDict()
        self._held = 0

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
        """A row for each game, in the order of setups and games.

        A part has only its own setup's columns. Here the others' are 0.
        """
        stretches = groupby(self.scenario.setups, lambda s: [c.name for c in s.game.counters])
        names, scans = [counter.name for counter in self.scenario.game.counters], []
        for own, setups in stretches:
            zeros = (pl.lit(0, pl.Int64).alias(name) for name in names if name not in own)
            scan = _scan([part for setup in setups for part in self._parts(setup)])
            scans.append(scan.with_columns(zeros).select(pl.exclude(names), *names))
        return pl.concat(scans)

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

    def sample(self, setup: Setup, games: int | None = None) -> SetupSample:
        """The columns of one setup's first games as arrays, with `end` as its code."""
        count = games or self.scenario.games
        return sample_of(setup, lambda played, name: self.column(played, name)[:count])

    def row(self, setup: Setup, game: int) -> Json:
        parts = [part for part in self._parts(setup) if part.start <= game < part.stop]
        return _scan(parts).slice(game - parts[0].start, 1).collect().row(0, named=True)

    def totals(self, setup: Setup) -> tuple[str, dict[str, Array]]:
        """One setup's digest, and its histograms as (flat indexes, counts)."""
        sums = [0, 0]
        merged: dict[str, Array] = defaultdict(lambda: np.zeros((2, 0), np.int64))
        for part in self._parts(setup):
            hashes, histograms = part.footer()
            sums = [(total + word) % 2**64 for total, word in zip(sums, hashes, strict=True)]
            for name, histogram in histograms.items():
                both = np.hstack([merged[name], histogram])
                indexes, places = np.unique(both[0], return_inverse=True)
                merged[name] = np.stack([indexes, np.zeros_like(indexes)])
                np.add.at(merged[name][1], places, both[1])
        return hashlib.sha256(repr(sums).encode()).hexdigest()[:32], merged

    def digest_of(self, setup: Setup) -> str:
        if isinstance(setup, PlayersSetup):
            parts = [setup.model.checksum, *map(self.digest_of, setup.sources)]
            return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:32]
        return str(self.manifest["digests"][self._numbers[setup.key]])

    @cached_property
    def _all_parts(self) -> dict[int, list[Part]]:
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
        number, games = self._numbers[setup.key], self.scenario.games
        parts = [part for part in self._all_parts[number] if part.start < games]
        if number not in self._sound:
            if gaps(parts, games) or not self._holds_its_own_parts:
                raise RunError(f"{self.path / FOLDER}: {self._stray()}; run the scenario again")
            for part in parts:
                if not part.is_sound():
                    raise RunError(f"{part.path} is damaged; run the scenario again")
            self._sound.add(number)
        return parts

    def column(self, setup: Setup, name: str) -> Array:
        number = self._numbers[setup.key]
        if (number, name) not in self._columns:
            whole = self.scenario.games <= _WHOLE_GAMES
            for read in self._read(setup, ["end", *game_columns(setup.game)] if whole else [name]):
                key, values = (number, read.name), _compact(read)
                self._held += values.nbytes - self._columns.pop(key, values[:0]).nbytes
                self._columns[key] = values
        self._columns.move_to_end((number, name))
        while self._held > _CACHE_BYTES and len(self._columns) > 1:
            self._held -= self._columns.popitem(last=False)[1].nbytes
        return self._columns[number, name]

    def _read(self, setup: Setup, names: list[str]) -> list[pl.Series]:
        code = pl.col("end").cast(pl.Enum(setup.game.end_names)).to_physical()
        wanted = [code if name == "end" else pl.col(name) for name in names]
        return _scan(self._parts(setup)).select(wanted).collect().get_columns()


def _scan(parts: list[Part]) -> pl.LazyFrame:
    paths = [part.path.absolute() for part in parts]
    return pl.scan_parquet(paths, glob=False, hive_partitioning=False)


def _compact(values: pl.Series) -> Array:
    if values.dtype != pl.Int64:
        return values.to_numpy()
    pieces = [piece.to_numpy() for piece in values.get_chunks()]
    narrow = np.min_scalar_type(-max(int(piece.max(initial=0)) for piece in pieces) - 1)
    return np.concatenate(pieces, dtype=narrow, casting="unsafe")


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
