"""The games worth watching, and their frames for the player in the page."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from math import inf
from typing import Any

import numpy as np

from simtiles.core.batch import Array, Json
from simtiles.core.english import counted
from simtiles.core.errors import InputError
from simtiles.core.scene import Look, Stack
from simtiles.play.forks import Shared
from simtiles.play.job import Job
from simtiles.play.pool import Pool
from simtiles.play.replay import trace_game
from simtiles.report import commands
from simtiles.report.boards.frames import frames
from simtiles.report.boards.layers import pitch_of
from simtiles.report.boards.shapes import DEPTHS
from simtiles.report.boards.vectors import Art, Legend
from simtiles.report.kept import Kept
from simtiles.report.view import View
from simtiles.scenario.model import Scenario, Setup
from simtiles.stats.estimate import Sample, chosen_games

_MOST_FRAMES = 400  # of one game
_MOST_LETTERS = 2_000_000  # of all games
_FIRST_LETTER = ord("]")  # a cell is one letter, and from here on JSON need not escape any
_CHECKED = ("end", "moves", "score")


@dataclass(frozen=True, eq=False)
class Pick:
    title: str
    setup: Setup
    game: int
    facts: str
    command: str
    row: tuple[int, ...]  # its `_CHECKED` columns


def _ranked(values: Array, among: Array, rank: float) -> int:
    """The first of the games at this rank."""
    place = min(int(rank * len(among)), len(among) - 1)
    return int(among[(values[among] == np.partition(values[among], place)[place]).argmax()])


def _typical(among: Array, *columns: Array) -> int:
    """The game that is nearest the middle in all these at once."""
    gaps = (np.abs(c[among] - np.median(c[among])) / (c[among].std() or 1) for c in columns)
    return int(among[np.argmin(sum(gaps))])


def _worth_watching(setup: Setup, sample: Sample) -> dict[str, int]:
    moves, scores, games = sample["moves"], sample["score"], {}
    won, lost = (np.flatnonzero(chosen_games(kind, sample)) for kind in ("won", "lost"))  # type: ignore[arg-type]
    if len(won):
        games["A typical win"] = _ranked(moves, won, 0.5)
    if setup.can_win and len(lost):
        distance, ends = setup.game.diagnosis.distance(sample), sample["end"][lost]
        nearest = int(lost[np.lexsort((-moves[lost], distance[lost]))[0]])
        games["The nearest miss"] = nearest
        if len(usual := lost[(ends == np.bincount(ends).argmax()) & (lost != nearest)]):
            games["A typical loss"] = _typical(usual, distance, moves)
    ranks = {"Lowest score": 0, "Median score": 0.5, "Highest score": 1}
    return games or {
        title: _ranked(scores, np.arange(len(scores)), r) for title, r in ranks.items()
    }


def picks(view: View, setup: Setup, combo: bool = False) -> list[Pick]:
    if not (view.run.can_replay and view.game.has_moves):
        return []
    sample = view.run.sample(setup)
    moves, scores, combos = sample["moves"], sample["score"], sample["max_combo"]
    games = _worth_watching(setup, sample) | (
        {"Longest combo": int(combos.argmax())} if combo and view.game.has_combos else {}
    )
    return [
        Pick(
            title,
            setup,
            game,
            f"{counted(scores[game], 'point')} in {counted(moves[game], 'move')}"
            + f", with a combo of {combos[game]:,}" * view.game.has_combos,
            commands.replay(view, setup, game),
            tuple(int(sample[name][game]) for name in _CHECKED),
        )
        for title, game in games.items()
    ]


@dataclass(frozen=True)
class Film:
    cells: list[tuple[Look, ...]]  # by letter
    frames: list[list[Any]]  # the caption, the rows that changed, the marked cells and the move's
    # A row that stands half a cell in starts with a space.

    @classmethod
    def of(cls, stored: Json) -> "Film":
        """From JSON, which has lists for tuples."""
        cells = [
            tuple(Look._make(tuple(f) if isinstance(f, list) else f for f in look) for look in cell)
            for cell in stored["cells"]
        ]
        return cls(cells, stored["frames"])


@dataclass(frozen=True, eq=False)
class _Filming(Job):
    """Its result is None if the game cannot be played again as it was."""

    scenario: Scenario  # of one setup
    game: int
    row: tuple[int, ...]

    def __str__(self) -> str:
        return f"replaying game {self.game} of {self.scenario.setups[0]}"

    def do(self, seconds: float) -> Film | None:
        setup = self.scenario.setups[0]
        try:
            trace, row = trace_game(self.scenario, setup, self.game, most=_MOST_FRAMES)
        except InputError:
            return None
        if tuple(row[name] for name in _CHECKED) != self.row:
            return None
        letters: dict[tuple[Look, ...], str] = {}
        lines: dict[int, tuple[str, list[Stack]]] = {}  # held, so that no other takes its id
        shown, before = list[list[Any]](), list[str]()
        for frame in islice(frames(trace, setup), _MOST_FRAMES + 1):
            for stacks in (stacks for stacks in frame.scene.rows if id(stacks) not in lines):
                own = (
                    letters.setdefault(s.looks, chr(_FIRST_LETTER + len(letters))) for s in stacks
                )
                lines[id(stacks)] = "".join(own), stacks
            rows = [lines[id(stacks)][0] for stacks in frame.scene.rows]
            if indents := frame.scene.indents:
                rows = [" " * indent + row for indent, row in zip(indents, rows, strict=True)]
            # 0 stands for a row that is as it was.
            fresh = [0 if [cells] == before[r : r + 1] else cells for r, cells in enumerate(rows)]
            shown.append([frame.caption, fresh, sorted(frame.marked), frame.moved])
            before = rows
        if shown[_MOST_FRAMES:]:
            shown[-1][0] += " The command shows the rest."
        return Film(list(letters), shown)


@contextmanager
def filming(
    view: View, chosen: list[Pick], pool: Pool, kept: Kept
) -> Iterator[Callable[[], dict[Pick, Film]]]:
    """Others replay the games while this process draws. Gives a function that waits for them."""
    keys = {p: kept.key([p.setup], p.game) for p in chosen if not p.setup.lacks_code}
    lacking = [pick for pick, key in keys.items() if not kept.get(key)]
    bare = replace(view.scenario, source=None, checks=(), players=None, skipped={})
    jobs = [_Filming(replace(bare, setups=(p.setup,)), p.game, p.row) for p in lacking]
    work: Shared[Film | None] | Future[list[Film | None]]

    def films() -> dict[Pick, Film]:
        made = dict(zip(lacking, work.result(), strict=True))
        found = {p: made[p] if p in made else Film.of(kept.get(key)) for p, key in keys.items()}
        for pick, key in keys.items():
            kept.put(key, found[pick])
        return {pick: each for pick, each in found.items() if each}

    with ThreadPoolExecutor(1) as thread:
        if pool.spare_copies:
            work = Shared([partial(job.do, inf) for job in jobs], pool.spare_copies)
        else:
            work = thread.submit(pool.results, jobs)
        yield films


class Reel:
    """The games that a page holds."""

    def __init__(self, films: dict[Pick, Film], art: Art) -> None:
        self._art, self.pitch, letters = art, pitch_of(art.staggered), 0
        self._games: list[Json] = []
        self.numbers: dict[Pick, int] = {}
        self._looks: dict[Pick, set[Look]] = {}
        for pick, each in films.items():
            letters += sum(len(str(frame)) for frame in each.frames)
            if letters <= _MOST_LETTERS:
                self.numbers[pick] = len(self._games)
                self._looks[pick] = {look for looks in each.cells for look in looks}
                cells = [[(DEPTHS[k.shape], art.marker(k)) for k in looks] for looks in each.cells]
                rows = [row for frame in each.frames for row in frame[1]]
                width = max((len(row) - row.count(" ") / 2 for row in rows if row), default=0)
                size = max(len(frame[1]) for frame in each.frames), width
                axes = art.axes(size[0], int(width))
                self._games.append(
                    {"cells": cells, "frames": each.frames, "size": size, "axes": axes}
                )

    def legend(self, chosen: list[Pick]) -> Legend:
        return self._art.legend(set[Look]().union(*(self._looks.get(pick, ()) for pick in chosen)))

    def data(self) -> Json:
        return {"first": _FIRST_LETTER, "pitch": self.pitch, "games": self._games}
