"""Filling a run folder: keeping the games that earlier runs left there, and playing the rest."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from simtiles.play.chunk import Chunk, Played
from simtiles.play.pool import Pool
from simtiles.scenario.evidence import Evidence
from simtiles.scenario.fingerprint import fingerprint
from simtiles.scenario.model import PlayersSetup, Scenario, Setup, SetupKey
from simtiles.scenario.schema import MAX_GAMES
from simtiles.store.files import TEMPORARY, write_new_file, writing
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
from simtiles.store.stored_games import StoredGames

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


@dataclass(frozen=True, eq=False)
class _Slot:
    """One setup's place among a folder's parts."""

    number: int
    scenario: Scenario
    setup: Setup
    fingerprint: str
    columns: Columns
    names: str
    parts: list[Part] = field(default_factory=list)

    @property
    def games(self) -> int:
        return sum(map(len, self.parts))


class Recorder:
    """`earlier` are the parts of finished runs. Any in `folder` are from an interrupted one."""

    def __init__(self, folder: Path, scenario: Scenario, pool: Pool, earlier: list[Part]) -> None:
        self._folder, self._scenario, self.pool = folder, scenario, pool
        self.resumed = self.kept = 0  # games from an interrupted run, and from a finished one
        self.played_before = 0  # those of the resumed that no finished run had
        self.outdated: set[str] = set()
        self._interrupted = find_parts(folder)
        self._finished = {part.stretch for part in earlier}
        self._offered: dict[str, list[Part]] = defaultdict(list)
        for part in self._interrupted + earlier:
            self._offered[part.fingerprint].append(part)
        self._evidence: dict[Part, Evidence] = {}
        self._distinct: dict[tuple[str, SetupKey], _Slot] = {}
        self._slots: dict[Setup, _Slot] = {}
        self.add(scenario)
        self.parts = {slot.number: slot.parts for slot in self._distinct.values()}  # the run's own
        with writing(folder):
            (folder / FOLDER).mkdir(exist_ok=True)
            for leftover in (folder / FOLDER).glob(f"*{TEMPORARY}"):
                leftover.unlink()

    def add(self, scenario: Scenario) -> None:
        """Setups beside the run's own, such as a level before an edit. Their games are shelved.

        One that has the names and the games of another shares its parts.
        """
        columns, new = columns_of(scenario.game), []
        for setup in scenario.setups:
            key = fingerprint(scenario, setup)
            if (key, setup.key) not in self._distinct:
                names = names_checksum(setup, columns)
                new.append(_Slot(len(self._distinct), scenario, setup, key, columns, names))
                self._distinct[key, setup.key] = new[-1]
            self._slots[setup] = self._distinct[key, setup.key]
        of_plugins = {slot.fingerprint: slot.setup for slot in new if slot.setup.plugins}
        self._evidence |= current_parts(self._offered, scenario, of_plugins, self.pool)
        # A plugin's other games must go, or they could later be joined to these.
        for key in of_plugins:
            # A damaged one stays until it is wanted, and is then named.
            own = self._offered[key]
            self._offered[key] = [p for p in own if p in self._evidence or not p.is_sound()]
            self.outdated |= set() if self._offered[key] else {key}

    def games_of(self, setup: Setup) -> int:
        return self._slots[setup].games

    def chunk(self, setup: Setup, start: int, stop: int) -> Chunk:
        slot = self._slots[setup]
        return Chunk.of(slot.scenario, slot.setup, start, stop)

    def stored(self, setup: Setup, games: int) -> StoredGames:
        if isinstance(setup, PlayersSetup):
            return StoredGames(setup, games, (), [self.stored(s, games) for s in setup.sources])
        parts = [part for part in self._slots[setup].parts if part.start < games]
        return StoredGames(setup, games, sorted(parts))

    def keep_all(self, setups: Iterable[Setup]) -> None:
        """Take over all the games that earlier runs have of these, as far as there is no gap."""
        self._keep(dict.fromkeys(self._slots[setup] for setup in setups), None)

    def play_up_to(
        self, setups: Iterable[Setup], games: int, doing: str, summarize: Summarize
    ) -> Iterator[tuple[Setup, Any]]:
        """Yields the summaries of those of the run's own setups that a worker played in one go."""
        slots = [s for s in dict.fromkeys(self._slots[each] for each in setups) if s.games < games]
        self._keep(slots, games)
        for scenario in dict.fromkeys(slot.scenario for slot in slots):
            own = [slot for slot in slots if slot.scenario is scenario]
            chunks = [self.chunk(s.setup, *gap) for s in own for gap in gaps(s.parts, games)]
            done, whole = sum(slot.games for slot in own), games * (scenario is self._scenario)
            finish = partial(_finish, summarize, whole, own[0].columns, self.pool.first_evidence)
            for chunk, (content, summary) in self.pool.play(chunks, doing, finish, done):
                self._write(self._slots[chunk.setup], chunk.start, chunk.stop, content)
                if summary is not None:
                    yield chunk.setup, summary

    def tidy(self, home: Path) -> None:
        """Shelve the games of added setups, and what an interrupted run left to no use."""
        used = {part.path for parts in self.parts.values() for part in parts}
        held = (part for slot in self._distinct.values() for part in slot.parts)
        spare = {p.path: p for p in (*self._interrupted, *held) if p.path not in used}
        with writing(self._folder):
            shelve(home, spare.values())
            for path in spare:
                path.unlink(missing_ok=True)

    def _write(self, slot: _Slot, start: int, stop: int, content: bytes) -> None:
        origin = slot.fingerprint, slot.names
        part = Part(slot.number, start, stop, zlib.crc32(content), *origin, self._folder)
        part = part.placed(self._folder, slot.number)
        write_new_file(part.path, content)
        slot.parts.append(part)

    def _keep(self, slots: Collection[_Slot], games: int | None) -> None:
        resumed, kept, say = self.resumed, self.kept, self.pool.watcher.say
        for slot in slots:
            for part in self._sound_cover(slot, games or MAX_GAMES):
                if not games and part.start != slot.games:
                    break
                self._adopt(part, slot)
                if slot.setup.plugins:
                    self.pool.evidence |= self._evidence[part]
                if part.path.parent.parent == self._folder:
                    self.resumed += len(part)
                    self.played_before += len(part) * (part.stretch not in self._finished)
                else:
                    self.kept += len(part)
        if self.resumed > resumed:
            say(f"Resuming an interrupted run: {self.resumed:,} games are kept.")
        if self.kept > kept:
            of_all = f" of {games * len(slots):,}" if games else ""
            say(
                f"Kept {self.kept - kept:,}{of_all} games from earlier runs, since nothing that "
                "decides them has changed; --fresh plays them again."
            )

    def _sound_cover(self, slot: _Slot, games: int) -> list[Part]:
        missing = gaps(slot.parts, games)
        while True:
            # Those that already have this setup's names come first.
            offered = self._offered.get(slot.fingerprint, [])
            cover = best_cover(
                part
                for part in sorted(offered, key=lambda part: part.names != slot.names)
                if any(start <= part.start and part.stop <= stop for start, stop in missing)
            )
            if not (damaged := [part for part in cover if not part.is_sound()]):
                return cover
            for part in damaged:
                self.pool.watcher.say(f"{part.path} is damaged; playing its games again.")
                self._offered[part.fingerprint].remove(part)

    def _adopt(self, part: Part, slot: _Slot) -> None:
        """The part stays where it is too, so that a crash leaves the run before whole."""
        if part.names != slot.names:
            self._write(slot, part.start, part.stop, renamed(part.read(), slot.setup, slot.columns))
            return
        placed = part.placed(self._folder, slot.number)
        if placed.path != part.path:
            part.link(placed.path)
        slot.parts.append(placed)
