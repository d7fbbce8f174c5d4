"""Each level's page, and its row in the overview."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from pathlib import Path

import numpy as np
import polars as pl

from simtiles.core.batch import Array
from simtiles.core.scene import Scene, Stack
from simtiles.report.levels import overview, why
from simtiles.report.levels.boards import HeatMap, playable_cells
from simtiles.report.levels.plots import Plot, Series, plot
from simtiles.report.levels.watching import Pick, Reel, picks
from simtiles.report.pictures import (
    HEXAGON_PITCH,
    cell_side,
    draw_board,
    legend_key,
    opening_scene,
    webp_of,
)
from simtiles.report.view import Table, View
from simtiles.report.words import Row, assignment, is_grid
from simtiles.scenario.model import KEYS, Setup

_SMALL_PACK = 40  # beyond this many levels, only as many flagged ones have games to watch
# A cell's pixels, for packs of up to so many levels. Under 24, elements lose their labels.
_SIDES = {400: 44, 1500: 24, inf: 16}
_MOST_RULES = 400  # letters


@dataclass(frozen=True)
class Page:
    number: int
    name: str
    flag: str
    figures: list[str]  # for the overview
    board: int  # its place in `Pages.boards`
    size: tuple[int, int]  # of that picture
    legend: list[tuple[int, str]]  # places in `Pages.keys`, and their meanings
    where: str
    how: str
    warnings: list[str]
    heat: list[HeatMap]
    plots: list[Plot]
    setups: Table | None
    rules: str
    games: list[tuple[Pick, int | None]]  # each with its number on the reel


class Pages:
    def __init__(self, view: View, home: Path) -> None:
        self._view, self._home, self.reel = view, home, Reel(view)
        self.boards: dict[bytes, int] = {}
        self.keys: dict[bytes, int] = {}
        self._curves = self._series("curves", "x", "y", "low", "high")
        self._heat = self._series("heat", "value", "low", "high")
        self.pitch = HEXAGON_PITCH if view.game.staggered else 1
        self._concerns = view.concerns_by_level
        rows = view.level_rows
        self.columns = overview.level_columns(view, [own[0] for own in rows.values()])
        flagged = [level for level in rows if overview.level_flag(rows[level])]
        flagged.sort(
            key=lambda level: (not rows[level][0]["flag"], rows[level][0]["win_rate"] or 0)
        )
        self.widths = [overview.WIDTHS[name] for name in self.columns]
        self.is_small = len(rows) <= _SMALL_PACK
        watched = dict.fromkeys(
            [*flagged, *rows] if self.is_small else [view.level, *flagged[:_SMALL_PACK]]
        )
        self._games = {level: self._watch(view.leads[level]) for level in watched}
        self.pages = [self._page(number, level) for number, level in enumerate(rows, 1)]
        self.noted = [
            page for page in self.pages if page.name in watched and (page.where or page.how)
        ]

    def _series(self, table: str, *columns: str) -> dict[tuple[str, str], Series]:
        """The lead setups' arrays, by level and name."""
        run, (_, variant, bot) = self._view.run, next(iter(self._view.leads.values())).key
        if not run.has(table):
            return {}
        found = (run.curves if table == "curves" else run.table(table)).filter(
            variant=variant, bot=bot
        )
        aliases = self._view.game.aliases
        arrays = {name: found[name].to_numpy() for name in columns}
        spans = found.with_row_index().group_by("level", "name").agg(pl.first("index"), pl.len())
        return {
            (level, aliases.get(name, name)): {
                key: values[start : start + size] for key, values in arrays.items()
            }
            for level, name, start, size in spans.rows()
        }

    def _watch(self, setup: Setup) -> list[tuple[Pick, int | None]]:
        chosen, has_room = picks(self._view, setup, self._home), not self.reel.is_full
        return [(pick, self.reel.add(setup, pick.game) if has_room else None) for pick in chosen]

    def _page(self, number: int, level: str) -> Page:
        view, setup, rows = self._view, self._view.leads[level], self._view.level_rows[level]
        scene = opening_scene(view.scenario, setup)
        count = 1 if level in self._games else len(view.levels)
        most = next(side for levels, side in _SIDES.items() if count <= levels)
        side = cell_side(len(scene.rows), max(map(len, scene.rows), default=1), most)
        picture = draw_board(scene, side, view.game.staggered)
        maps = list(self._heat_maps(setup, scene))
        warnings = [f"{concern}." for concern in self._concerns.get(level, ())]
        return Page(
            number,
            level,
            overview.level_flag(rows),
            overview.level_cells(view, rows[0], self.columns),
            self.boards.setdefault(webp_of(picture), len(self.boards)),
            picture.size,
            [(self._key(stack), meaning) for stack, meaning in scene.legend],
            why.where_lost(maps),
            why.how_lost(view, setup, rows[0]),
            list(filter(None, (*warnings, why.star_warning(view, rows[0])))),
            maps,
            list(self._plots(setup)),
            self._setups(rows, level in self._games),
            self._rules(setup),
            self._games.get(level, []),
        )

    def _key(self, stack: Stack) -> int:
        return self.keys.setdefault(legend_key(stack), len(self.keys))

    def _heat_maps(self, setup: Setup, scene: Scene) -> Iterator[HeatMap]:
        for heat in setup.game.diagnosis.heat(setup.rules):
            if found := self._heat.get((setup.level, heat.name)):
                value, low, high = (each.reshape(heat.rows, -1) for each in found.values())
                yield HeatMap(
                    heat, value, low, high, playable_cells(scene, heat), setup.game.staggered
                )

    def _plots(self, setup: Setup) -> Iterator[Plot]:
        def curve(name: str) -> Series | None:
            return self._curves.get((setup.level, name))

        limit = setup.limit_to_win
        if wins := [c for c in (curve("win_by_moves"), curve("win_beyond_limit")) if c]:
            joined: dict[str, Array] = {
                key: np.concatenate([c[key] for c in wins]) for key in wins[0]
            }
            target = overview.win_target(self._view, setup.level, setup.bot)
            yield plot("Win rate by move limit", {"": joined}, limit, target=target)
        names, gauge = setup.game.diagnosis.goals(setup.rules), setup.game.gauge(setup.rules)
        if goals := {name.replace("_", " "): c for name in names if (c := curve(f"left_{name}"))}:
            yield plot("Mean goal left by move", goals, limit)
        elif gauge and (middle := curve(f"{gauge.name}_p50")):
            yield plot(f"{gauge.label} by move, median", {"": middle}, limit, gauge.unit)

    def _setups(self, rows: list[Row], in_full: bool) -> Table | None:
        """The level's figures for every variant and bot. A big pack's page gives the win rates."""
        keys = [key for key in KEYS[1:] if key in self._view.keys]
        names = [name for name in self.columns if name != "players"] if in_full else ["win_rate"]
        columns = overview.level_columns(self._view, rows, names)
        if not (columns and (in_full or rows[1:])):
            return None
        lines = [
            [*map(row.__getitem__, keys), *overview.level_cells(self._view, row, columns)]
            for row in rows
        ]
        return Table([*keys, *columns.values()], lines, len(keys))

    def _rules(self, setup: Setup) -> str:
        """Those that not all levels share, but for what the board shows."""
        own, shared = self._view.own_rules[setup.level].items(), self._view.shared_rules
        text = ", ".join(assignment(k, v) for k, v in own if k not in shared and not is_grid(v))
        return text if len(text) <= _MOST_RULES else f"{text[:_MOST_RULES]}…"
