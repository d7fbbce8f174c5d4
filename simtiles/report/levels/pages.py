"""Each level's page, and its row in the overview."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from simtiles.core.batch import Array
from simtiles.core.english import listing
from simtiles.core.scene import Scene
from simtiles.core.wording import Wording
from simtiles.report import commands
from simtiles.report.boards.layers import extent
from simtiles.report.boards.pictures import opening_scene
from simtiles.report.boards.vectors import Art, Board, Legend
from simtiles.report.levels import overview, why
from simtiles.report.levels.films import Pick, picks
from simtiles.report.levels.heat import HeatMap, playable_cells
from simtiles.report.levels.plots import Plot, Series, plot
from simtiles.report.parts import Step, Table
from simtiles.report.presenter import Presenter
from simtiles.report.view import View
from simtiles.report.words import anchor, goal_words, is_grid
from simtiles.scenario.model import KEYS, Setup
from simtiles.stats.flags import FAR_OFF
from simtiles.store.tables import Row

_SMALL_PACK = 40  # beyond this many levels, only as many flagged ones have games to watch
_RULES_ROOM = 1_500_000  # letters, for all levels


@dataclass(frozen=True)
class Page:
    name: str
    anchor: str
    flag: str
    figures: list[str]  # for the overview
    goal: str
    notes: list[str]  # a study's
    how: str
    why: str
    warnings: list[str]
    step: Step | None
    board: Board
    legend: Legend  # of all but the elements
    elements: Legend  # with what each does
    rules: list[str]
    heat: list[HeatMap]
    plots: list[Plot]
    setups: Table | None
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
    def __init__(self, view: Presenter, art: Art, games: dict[str, list[Pick]]) -> None:
        self._view, self._art, self._games = view, art, games
        self._curves = self._series("curves", "x", "y", "low", "high")
        self._heat = self._series("heat", "value", "low", "high")
        rows = view.level_rows
        self.columns = overview.level_columns(view, [own[0] for own in rows.values()])
        self.widths = [overview.WIDTHS[name] for name in self.columns]
        self.is_small = len(rows) <= _SMALL_PACK
        self.pages = [self._page(level) for level in rows]
        self.noted = [p for p in self.pages if p.name in games and p.how]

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
        scene, wording = opening_scene(view.scenario, setup), setup.game.wording(setup.rules)
        maps, board, does = (
            list(self._heat_maps(setup, scene)),
            self._art.board(scene),
            wording.elements(),
        )
        named = [(marker, words, words.partition(" (")[0]) for marker, words in board.legend]
        warnings = [f"{concern}." for concern in view.concerns_by_level.get(level, ())]
        warnings += [why.stall_warning(view, rows[0]), why.star_warning(view, rows[0])]
        mending = (
            commands.suggesting(view, setup)
            if rows[0]["flag"] in FAR_OFF and not view.IS_STUDY
            else ""
        )
        text = "For small edits that bring it to its target, run this in the report's folder:"
        return Page(
            name=level,
            anchor=anchor(level),
            flag=overview.level_flag(view, rows),
            figures=overview.level_cells(view, rows[0], self.columns),
            goal=goal_words(setup),
            notes=list(view.about_level(level)),
            how=why.how_hard(view, setup, rows[0]),
            why=why.why_lost(view, setup, rows[0], maps, wording),
            warnings=list(filter(None, warnings)),
            step=Step(text, mending) if mending else None,
            board=board,
            legend=[(marker, words) for marker, words, name in named if name not in does],
            elements=[(marker, does[name]) for marker, _, name in named if name in does],
            rules=[*wording.mechanics(), *self._other_rules(setup, wording)],
            heat=maps,
            plots=list(self._plots(setup, wording)),
            setups=self._setups(rows, level in self._games),
            games=self._games.get(level, []),
            command=commands.replay(view, setup, 0) * (view.run.can_replay and view.game.has_moves),
        )

    def _heat_maps(self, setup: Setup, scene: Scene) -> Iterator[HeatMap]:
        for heat in setup.game.diagnosis.heat(setup.rules):
            if found := self._heat.get((setup.level, heat.name)):
                value, low, high = (each.reshape(heat.rows, -1) for each in found.values())
                # It may have room for rows below the picture, where no game left anything.
                used = max(len(scene.rows), np.flatnonzero(value.any(axis=1)).max(initial=0) + 1)
                heat, value, low, high = (
                    replace(heat, rows=min(int(used), heat.rows)),
                    value[:used],
                    low[:used],
                    high[:used],
                )
                playable, width = playable_cells(scene, heat), extent(scene)[0]
                yield HeatMap(heat, value, low, high, playable, bool(scene.indents), width)

    def _plots(self, setup: Setup, wording: Wording) -> Iterator[Plot]:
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
        if goals := {wording.goal_name(name): c for name in names if (c := curve(f"left_{name}"))}:
            yield plot("Share of the goal that is left, by move", goals, limit)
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

    def _other_rules(self, setup: Setup, wording: Wording) -> Iterator[str]:
        """Those that not all levels share, and that nothing else on the page tells."""
        told = {*self._view.shared_rules, *wording.TOLD}
        phrases, others = [], []
        for key, value in self._view.own_rules[setup.level].items():
            if key in told or is_grid(value):
                continue
            if phrase := wording.phrase(key, value):
                phrases.append(phrase)
            else:
                others.append(f"{wording.rule_name(key)}: {wording.value(key, value)}")
        if phrases:
            yield f"The level has {listing(phrases)}."
        if text := "; ".join(others):
            room = _RULES_ROOM // len(self._view.levels)
            end = "." if len(text) <= room else "… The rest is in run.json."
            yield f"It also sets {text[:room]}{end}"
