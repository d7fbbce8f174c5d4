"""Filling a run folder: keeping the games that earlier runs left there, and playing the rest."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from simtiles.play.chunk import Chunk, Played
from simtiles.play.pool import Pool
from simtiles.scenario.evidence import Evidence
from simtiles.scenario.fingerprint import fingerprint
from simtiles.scenario.model import Scenario, Setup
from simtiles.store.files import TEMPORARY, write_file, writing
from simtiles.store.parts import (
    FOLDER,
    Columns,
    Part,
    best_cover,
    columns_of,
    encode_part,
    find_parts,
    gaps,
    names_checksum,
    renamed,
)
from simtiles.store.plugin_parts import current_parts
from simtiles.store.shelf import shelve

Summarize = Callable[[Setup, Played], Any]


def _finish(
    summarize: Summarize,
    games: int,
    columns: Columns,
    first: Evidence,
    chunk: Chunk,
    played: Played,
) -> tuple[bytes, Any]:
    """On the worker. Games that are all of their setup's need never be read back."""
    if chunk.setup.plugins:  # only a fresh process shows what it imports
        played = replace(played, evidence=first | played.evidence)
    summary = summarize(chunk.setup, played) if len(chunk) == games else None
    return encode_part(chunk.setup, played, columns), summary


def held_setups(scenario: Scenario, earlier: list[Part]) -> list[Setup]:
    """Those of which these parts of finished runs hold all the games."""
    held = {part.fingerprint for part in earlier if part.stop >= scenario.games}
    return [setup for setup in scenario.setups if held and fingerprint(scenario, setup) in held]


class Recorder:
    """`earlier` are the parts of finished runs. Any in `folder` are from an interrupted one."""

    def __init__(self, folder: Path, scenario: Scenario, pool: Pool, earlier: list[Part]) -> None:
        self._folder, self._scenario, self._pool = folder, scenario, pool
        self._fingerprints = [fingerprint(scenario, setup) for setup in scenario.setups]
        self._numbers = {setup: number for number, setup in enumerate(scenario.setups)}
        self._columns = columns_of(scenario.game)
        self._names = [names_checksum(setup, self._columns) for setup in scenario.setups]
        self.parts: dict[int, list[Part]] = defaultdict(list)
        self.resumed = self.kept = 0  # games from an interrupted run, and from a finished one
        self._interrupted = find_parts(folder)
        self._offered: dict[str, list[Part]] = defaultdict(list)
        for part in self._interrupted + earlier:
            self._offered[part.fingerprint].append(part)
        self._evidence = current_parts(self._offered, scenario, self._fingerprints, pool)
        # A plugin's other games must go, or they could later be joined to these.
        self.outdated: set[str] = set()
        for key, setup in zip(self._fingerprints, scenario.setups, strict=True):
            if setup.plugins:
                # A damaged one stays until it is wanted, and is then named.
                own = self._offered[key]
                self._offered[key] = [p for p in own if p in self._evidence or not p.is_sound()]
                self.outdated |= set() if self._offered[key] else {key}
        with writing(folder):
            (folder / FOLDER).mkdir(exist_ok=True)
            for leftover in (folder / FOLDER).glob(f"*{TEMPORARY}"):
                leftover.unlink()

    def play_up_to(
        self, setups: Iterable[Setup], games: int, doing: str, summarize: Summarize
    ) -> Iterator[tuple[Setup, Any]]:
        """Yields the summaries of those setups that a worker played in one go."""
        numbers = {setup: self._numbers[setup] for setup in setups}
        self._keep_up_to(numbers, games)
        chunks = [
            Chunk.of(self._scenario, setup, start, stop)
            for setup, number in numbers.items()
            for start, stop in gaps(self.parts[number], games)
        ]
        done = games * len(numbers) - sum(map(len, chunks))
        finish = partial(_finish, summarize, games, self._columns, self._pool.first_evidence)
        for chunk, (content, summary) in self._pool.play(chunks, doing, finish, done):
            self._write(numbers[chunk.setup], chunk.start, chunk.stop, content)
            if summary is not None:
                yield chunk.setup, summary

    def tidy(self, home: Path) -> None:
        """Shelve what an interrupted run left, and this one has no use for."""
        used = {part.path for parts in self.parts.values() for part in parts}
        with writing(self._folder):
            shelve(home, (part for part in self._interrupted if part.path not in used))
            for part in self._interrupted:
                if part.path not in used:
                    part.path.unlink(missing_ok=True)

    def _write(self, number: int, start: int, stop: int, content: bytes) -> None:
        origin = self._fingerprints[number], self._names[number]
        part = Part(number, start, stop, zlib.crc32(content), *origin, self._folder)
        part = part.placed(self._folder, number)
        write_file(part.path, content)
        self.parts[number].append(part)

    def _keep_up_to(self, numbers: Mapping[Setup, int], games: int) -> None:
        resumed, kept, say = self.resumed, self.kept, self._pool.watcher.say
        for setup, number in numbers.items():
            for part in self._sound_cover(number, games):
                self._adopt(part, number, setup)
                if setup.plugins:
                    self._pool.evidence |= self._evidence[part]
                if self._is_interrupted(part):
                    self.resumed += len(part)
                else:
                    self.kept += len(part)
        if self.resumed > resumed:
            say(f"Resuming an interrupted run: {self.resumed:,} games are kept.")
        if self.kept > kept:
            total = games * len(numbers)
            say(
                f"Kept {self.kept:,} of {total:,} games from earlier runs, since nothing that "
                "decides them has changed; --fresh plays them again."
            )

    def _sound_cover(self, number: int, games: int) -> list[Part]:
        missing = gaps(self.parts[number], games)
        while True:
            cover = best_cover(
                part
                for part in self._candidates(number)
                if any(start <= part.start and part.stop <= stop for start, stop in missing)
            )
            if not (damaged := [part for part in cover if not part.is_sound()]):
                return cover
            for part in damaged:
                self._pool.watcher.say(f"{part.path} is damaged; playing its games again.")
                self._offered[part.fingerprint].remove(part)

    def _candidates(self, number: int) -> list[Part]:
        """The parts that hold this setup's games. Those that already have its names come first."""
        offered, names = self._offered.get(self._fingerprints[number], []), self._names[number]
        return sorted(offered, key=lambda part: part.names != names)

    def _is_interrupted(self, part: Part) -> bool:
        return part.path.parent.parent == self._folder

    def _adopt(self, part: Part, number: int, setup: Setup) -> None:
        """The part stays where it is too, so that a crash leaves the run before whole."""
        if part.names != self._names[number]:
            self._write(number, part.start, part.stop, renamed(part.read(), setup, self._columns))
            return
        placed = part.placed(self._folder, number)
        if placed.path != part.path:
            part.link(placed.path)
        self.parts[number].append(placed)
