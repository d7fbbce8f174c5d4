"""The games worth watching, and their frames for the player in the page."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from simtiles.core.batch import Array, Json
from simtiles.core.errors import InputError
from simtiles.core.scene import Look
from simtiles.play.replay import trace_game
from simtiles.report.frames import frames
from simtiles.report.pictures import data_url, row_pitch, webp_of
from simtiles.report.sprites import sprite
from simtiles.report.view import View
from simtiles.report.words import command
from simtiles.scenario.model import Setup
from simtiles.stats.estimate import chosen_games

_SIDE, _SHEET_COLUMNS = 36, 32
_MOST_FRAMES = 400  # of one game
_MOST_CELLS = 800_000  # of all games, which keeps them to about 3 MB


@dataclass(frozen=True)
class Pick:
    title: str
    game: int
    facts: str
    command: str


def _ranked(values: Array, among: Array, rank: float) -> int:
    """The first of the games at this rank."""
    place = min(int(rank * len(among)), len(among) - 1)
    return int(among[(values[among] == np.partition(values[among], place)[place]).argmax()])


def picks(view: View, setup: Setup, home: Path, combo: bool = False) -> list[Pick]:
    """`home` is where the run will stand, which the commands must name."""
    if not view.run.can_replay:
        return []
    sample = view.run.sample(setup)
    moves, scores, combos = sample["moves"], sample["score"], sample["max_combo"]
    won, lost = (np.flatnonzero(chosen_games(kind, sample)) for kind in ("won", "lost"))  # type: ignore[arg-type]
    games = {}
    if len(won):
        games["A typical win"] = _ranked(moves, won, 0.5)
    if setup.can_win and len(lost):
        distance = setup.game.diagnosis.distance(sample)
        games["The nearest miss"] = _ranked(distance, lost, 0)
        games["A typical loss"] = _ranked(distance, lost, 0.5)
    if not games:
        ranks = {"Lowest score": 0, "Median score": 0.5, "Highest score": 1}
        games = {
            title: _ranked(scores, np.arange(len(scores)), rank) for title, rank in ranks.items()
        }
    if combo:
        games["Longest combo"] = int(combos.argmax())
    flags = [(key, getattr(setup, key)) for key in view.keys]
    if setup.kind not in view.game.bots:
        flags += [("plugin", file) for file in view.run.manifest["plugins"]]
    return [
        Pick(
            title,
            game,
            f"{scores[game]:,} points in {moves[game]:,} moves, with a combo of {combos[game]:,}",
            command("replay", str(home), [("game", game), *flags]),
        )
        for title, game in games.items()
    ]


class Reel:
    """The frames of all embedded games. A cell is the number of its picture on one sheet."""

    def __init__(self, view: View) -> None:
        self._view, self._cells = view, 0
        self._sprites: dict[tuple[Look, ...], int] = {}
        self._games: list[list[Any]] = []

    @property
    def is_full(self) -> bool:
        return self._cells > _MOST_CELLS

    def add(self, setup: Setup, game: int) -> int | None:
        """Gives the game's number on the reel; None if it cannot be played again as it was."""
        if setup.kind not in self._view.game.bots and not setup.plugin:
            return None
        try:
            trace, row = trace_game(self._view.scenario, setup, game)
        except InputError:
            return None
        sample = self._view.run.sample(setup)
        if any(row[name] != sample[name][game] for name in ("end", "moves", "score")):
            return None
        shown: list[Any] = []
        before: list[list[int]] = []
        for frame in islice(frames(trace, setup), _MOST_FRAMES + 1):
            rows = [[self._number(stack.looks) for stack in stacks] for stacks in frame.scene.rows]
            # 0 stands for a row that is as it was.
            fresh = [0 if [cells] == before[r : r + 1] else cells for r, cells in enumerate(rows)]
            shown.append([frame.caption, fresh, sorted(frame.marked)])
            self._cells += sum(len(cells) for cells in rows if cells in fresh) + len(frame.caption)
            before = rows
        ending = "the command shows the rest" if shown[_MOST_FRAMES:] else f"end: {trace['end']}"
        shown[-1][0] += f"; {ending}"
        self._games.append(shown)
        return len(self._games) - 1

    def _number(self, looks: tuple[Look, ...]) -> int:
        return self._sprites.setdefault(looks, len(self._sprites))

    def data(self) -> Json:
        lines = len(self._sprites) // _SHEET_COLUMNS + 1
        sheet = Image.new("RGBA", (_SIDE * _SHEET_COLUMNS, _SIDE * lines))
        for looks, place in self._sprites.items():
            line, column = divmod(place, _SHEET_COLUMNS)
            sheet.paste(sprite(looks, _SIDE), (column * _SIDE, line * _SIDE))
        return {
            "sheet": data_url(webp_of(sheet), "webp"),
            "side": _SIDE,
            "pitch": row_pitch(_SIDE, self._view.game.staggered),
            "games": self._games,
        }
