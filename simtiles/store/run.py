"""A stored run, as users and the statistics read it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import polars as pl

from simtiles.core.batch import Array, Json
from simtiles.core.errors import InputError, RunError
from simtiles.scenario.model import KEYS, PlayersSetup, Scenario, Setup
from simtiles.scenario.players import PlayersModel
from simtiles.store.manifest import Manifest, stored_scenario
from simtiles.store.migrations import LATER_COLUMNS, migrated_table, scan_games, stored_names
from simtiles.store.parts import FOLDER, Part, checksum_of_parts, find_parts, gaps
from simtiles.store.sample import SetupSample
from simtiles.store.stored_games import StoredGames
from simtiles.store.tables import SCHEMAS, read_table, write_table

_SAMPLES_HELD = 2


def players_digest(model: PlayersModel, of_sources: Iterable[str]) -> str:
    return hashlib.sha256(" ".join([model.checksum, *of_sources]).encode()).hexdigest()[:32]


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

    def with_games(self, games: int) -> "Run":
        """For one that is still being written, as it stands when each setup has so many."""
        scenario = self.scenario
        scenario = scenario if games == scenario.games else replace(scenario, games=games)
        return Run(self.path, self.manifest, scenario, self._given_parts)

    def games_of(self, *setups: Setup) -> int:
        """The games that all of these have. Only a check plays some more often than others."""
        stored, usual = self.manifest["scenario"]["setups"], self.scenario.games
        played = (each for setup in setups for each in setup.rests_on)
        return min(stored[self._numbers[each.key]].get("games", usual) for each in played)

    @property
    def digest(self) -> str:
        return str(self.manifest["digest"])

    @property
    def games(self) -> pl.LazyFrame:
        """A row for each game, in the order of setups and games."""
        parts = [part for setup in self.scenario.setups for part in self._sound_parts(setup)]
        return scan_games(parts, self.manifest)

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
        path = self.path / f"{name}.csv"
        table = read_table(
            path, self.manifest["tables"].get(name), SCHEMAS.get(name), LATER_COLUMNS
        )
        return migrated_table(table, path, self.manifest)

    def has(self, name: str) -> bool:
        return name in self.manifest["tables"]

    def add_table(self, name: str, table: pl.DataFrame | Iterable[pl.DataFrame]) -> None:
        """For the command that is writing this run."""
        is_ascii = all(each.isascii() for key in KEYS for each in self.scenario.names(key))
        self.manifest["tables"][name] = write_table(self.path / f"{name}.csv", table, not is_ascii)

    def stored(self, setup: Setup, games: int | None = None) -> StoredGames:
        """Where one setup's first games are."""
        count = games or self.games_of(setup)
        if isinstance(setup, PlayersSetup):
            return StoredGames(setup, count, (), [self.stored(s, count) for s in setup.sources])
        parts = [part for part in self._parts(setup) if part.start < count]
        return StoredGames(setup, count, parts, stored_names=stored_names(self.manifest))

    def paired(self, one: Setup, other: Setup) -> tuple[StoredGames, StoredGames]:
        games = self.games_of(one, other)
        return self.stored(one, games), self.stored(other, games)

    def sample(self, setup: Setup, games: int | None = None) -> SetupSample:
        """The columns of one setup's first games as arrays, with `end` as its code."""
        key = setup, games or self.games_of(setup)
        if key not in self._samples:
            self._samples = dict(list(self._samples.items())[1 - _SAMPLES_HELD :])
            self._samples[key] = self.stored(*key).sample()
        return self._samples[key]

    def row(self, setup: Setup, game: int) -> Json:
        parts = [part for part in self._sound_parts(setup) if part.start <= game < part.stop]
        return (
            scan_games(parts, self.manifest)
            .slice(game - parts[0].start, 1)
            .collect()
            .row(0, named=True)
        )

    def totals(self, setup: Setup) -> tuple[str, dict[str, Array]]:
        """One setup's digest, and its histograms as (flat indexes, counts)."""
        return self.stored(setup).totals()

    def digest_of(self, setup: Setup) -> str:
        if isinstance(setup, PlayersSetup):
            return players_digest(setup.model, map(self.digest_of, setup.sources))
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
            own = self.manifest["scenario"]["setups"][number]
            games = own.get("games", self.manifest["scenario"]["games"])
            for start, stop in gaps(self._all_parts[number], games):
                return f"games {start} to {stop - 1} of {setup} are missing"
        return "it holds parts of another run"

    def _parts(self, setup: Setup) -> list[Part]:
        games = self.games_of(setup)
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
