"""Each level's page, and its row in the overview."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from simtiles.core.batch import Array
from simtiles.core.scene import Scene
from simtiles.report.boards.layers import extent
from simtiles.report.boards.pictures import opening_scene
from simtiles.report.boards.vectors import Art, Board
from simtiles.report.levels import overview, why
from simtiles.report.levels.films import Pick, picks
from simtiles.report.levels.heat import HeatMap, playable_cells
from simtiles.report.levels.plots import Plot, Series, plot
from simtiles.report.parts import Table
from simtiles.report.view import View
from simtiles.report.words import anchor, assignment, is_grid
from simtiles.scenario.model import KEYS, Setup
from simtiles.store.tables import Row

_SMALL_PACK = 40  # beyond this many levels, only as many flagged ones have games to watch
_RULES_ROOM = 1_500_000  # letters, for all levels


@dataclass(frozen=True)
class Page:
    name: str
    anchor: str
    flag: str
    figures: list[str]  # for the overview
    board: Board
    where: str
    how: str
    warnings: list[str]
    heat: list[HeatMap]
    plots: list[Plot]
    setups: Table | None
    rules: str
    games: list[Pick]
    command: str  # for a level that has none


def games_to_watch(view: View) -> dict[str, list[Pick]]:
    """By level, the worst flagged first."""
    rows = view.level_rows
    flagged = [level for level in rows if overview.level_flag(view, rows[level])]
    flagged.sort(key=lambda level: (not rows[level][0]["flag"], rows[level][0]["win_rate"] or 0))
    watched = (
        [*flagged, *rows] if len(rows) <= _SMALL_PACK else [view.level, *flagged[:_SMALL_PACK]]
    )
    return {level: picks(view, view.leads[level]) for level in dict.fromkeys(watched)}


class Pages:
    def __init__(self, view: View, art: Art, games: dict[str, list[Pick]]) -> None:
        self._view, self._art, self._games = view, art, games
        self._curves = self._series("curves", "x", "y", "low", "high")
        self._heat = self._series("heat", "value", "low", "high")
        rows = view.level_rows
        self.columns = overview.level_columns(view, [own[0] for own in rows.values()])
        self.widths = [overview.WIDTHS[name] for name in self.columns]
        self.is_small = len(rows) <= _SMALL_PACK
        self.pages = [self._page(level) for level in rows]
        self.noted = [p for p in self.pages if p.name in games and (p.where or p.how)]

    def _series(self, table: str, *columns: str) -> dict[tuple[str, str], Series]:
        """The lead setups' arrays, by level and name."""
        run, (_, variant, bot) = self._view.run, next(iter(self._view.leads.values())).key
        if not run.has(table):
            return {}
        found = (run.curves if table == "curves" else run.table(table)).filter(
            variant=variant, bot=bot
        )
        arrays = {name: found[name].to_numpy() for name in columns}
        spans = found.with_row_index().group_by("level", "name").agg(pl.first("index"), pl.len())
        return {
            (level, name): {key: values[start : start + size] for key, values in arrays.items()}
            for level, name, start, size in spans.rows()
        }

    def _page(self, level: str) -> Page:
        view, setup, rows = self._view, self._view.leads[level], self._view.level_rows[level]
        scene = opening_scene(view.scenario, setup)
        maps = list(self._heat_maps(setup, scene))
        warnings = [f"{concern}." for concern in view.concerns_by_level.get(level, ())]
        return Page(
            level,
            anchor(level),
            overview.level_flag(view, rows),
            overview.level_cells(view, rows[0], self.columns),
            self._art.board(scene),
            why.where_lost(maps),
            why.how_lost(view, setup, rows[0]),
            list(filter(None, (*warnings, why.star_warning(view, rows[0])))),
            maps,
            list(self._plots(setup)),
            self._setups(rows, level in self._games),
            self._rules(setup),
            self._games.get(level, []),
            view.replay_command(setup, 0) if view.run.can_replay and view.game.has_moves else "",
        )

    def _heat_maps(self, setup: Setup, scene: Scene) -> Iterator[HeatMap]:
        for heat in setup.game.diagnosis.heat(setup.rules):
            if found := self._heat.get((setup.level, heat.name)):
                value, low, high = (each.reshape(heat.rows, -1) for each in found.values())
                playable, width = playable_cells(scene, heat), extent(scene)[0]
                yield HeatMap(heat, value, low, high, playable, bool(scene.indents), width)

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
        names = (
            [name for name in self.columns if name not in ("players", "target")]
            if in_full
            else ["win_rate"]
        )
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
        room = _RULES_ROOM // len(self._view.levels)
        return text if len(text) <= room else f"{text[:room]}… The rest is in run.json."
