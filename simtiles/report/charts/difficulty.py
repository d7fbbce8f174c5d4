"""The difficulty curve of a pack, against its targets."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from simtiles.core.batch import Array
from simtiles.report.canvas import Canvas, as_numbers, as_percent
from simtiles.report.charts.axes import column, ticks
from simtiles.report.levels.overview import win_target
from simtiles.report.parts import Chart
from simtiles.report.view import View
from simtiles.scenario.players import PLAYERS
from simtiles.stats.difficulty import NEVER_WON, SPIKE
from simtiles.stats.flags import FAR_OFF, FINALE
from simtiles.store.tables import Row

_JOINED = 120  # beyond this many levels, a line through all would be a smear
_WINDOWS = 60  # a long pack's running mean spans this fraction of it
_MARK: dict[str, Any] = {"linestyle": "", "color": "black", "fillstyle": "none"}
_FLAGS: dict[str, tuple[tuple[str, ...], dict[str, Any]]] = {
    "spike or finale": ((SPIKE, FINALE), _MARK | {"marker": "o"}),
    "far off target": (FAR_OFF, _MARK | {"marker": "s", "color": "#c22f00"}),
    NEVER_WON: ((NEVER_WON,), _MARK | {"marker": "x"}),
}
_TARGET: dict[str, Any] = {"color": "black", "linewidth": 1, "linestyle": (0, (2, 2))}


def charts(view: View, canvas: Canvas) -> Iterator[Chart]:
    table = {(row["level"], row["variant"], row["bot"]): row for row in view.rows("levels")}
    window = len(view.levels) // _WINDOWS * 2 + 1 if len(view.levels) > _JOINED else 1
    caption = "Lines through the marks are 95% intervals."
    if window > 1:
        caption = f"A dot is a level, and a line the mean of {window}. Intervals are in the table."
    flags = {row["flag"] for row in table.values()}
    entries = [(canvas.label(v), Line2D([], [], **canvas.style(v, True))) for v in canvas.colors]
    entries += [("target", Line2D([], [], **_TARGET))] if view.targets else []
    entries += [
        (words, Line2D([], [], **mark)) for words, (own, mark) in _FLAGS.items() if flags & {*own}
    ]
    bots = [PLAYERS, *canvas.bots] if view.scenario.players else canvas.bots

    def draw(name: str, title: str, wide: bool) -> Chart:
        height = 2.6 if len(bots) == 1 else 1.5 if window == 1 else 2
        figure, panels = canvas.panels(list(map(canvas.heading, bots)), height, wide)
        for axes, bot in zip(panels, bots, strict=True):
            curve = _Panel(axes, window, inverse=name == "attempts")
            for variant in canvas.colors:
                rows = [table.get((level, variant, bot), {}) for level in view.levels]
                curve.draw(rows, canvas.style(variant, markers=True), variant == view.variants[0])
            curve.aim(np.array([win_target(view, level, bot) for level in view.levels], float))
        if name == "attempts":
            axes.set_yscale("log")
            axes.set_ylim(0.8, max(axes.get_ylim()[1], 12))
            as_numbers(axes.yaxis)
        else:
            axes.set_ylim(-0.07, 1.07)
            as_percent(axes.yaxis)
        ticks(axes.xaxis, canvas, _without_common_start(view.levels), 20 if window == 1 else 10)
        canvas.legend(figure, entries)
        return canvas.finish(
            figure, name, title, caption, "level", name * (name == "attempts"), True
        )

    title = f"Difficulty curve: {'' if view.scenario.players else 'bot '}win rate"
    yield canvas.widened(partial(draw, "difficulty", title), len(view.levels) > 6)
    yield draw("attempts", "Attempts per win", False)


class _Panel:
    """Draws win rates on one panel, or with `inverse` attempts per win."""

    def __init__(self, axes: Axes, window: int, inverse: bool) -> None:
        self._axes, self._window, self._inverse = axes, window, inverse

    def _y(self, rates: Array) -> Array:
        return 1 / np.where(rates > 0, rates, np.nan) if self._inverse else rates

    def _running(self, rates: Array) -> Array:
        means = (
            pl.Series(rates).fill_nan(None).rolling_mean(self._window, min_samples=1, center=True)
        )
        return self._y(means.to_numpy())

    def draw(self, rows: list[Row], style: dict[str, Any], is_first: bool) -> None:
        x = np.arange(len(rows))
        (rates, low, high) = (column(rows, k) for k in ("win_rate", "low", "high"))
        # Where attempts are infinite, a mark stands at their lower bound.
        y = np.where(np.isnan(self._y(rates)), self._y(high), self._y(rates))
        if self._window == 1:
            slim: dict[str, Any] = {"markersize": 2.5, "linewidth": 1} if len(rows) > 30 else {}
            self._axes.plot(x, self._y(rates), **style | slim)
            self._axes.vlines(x, self._y(low), self._y(high), style["color"], linewidth=1)
        else:
            self._axes.plot(x, self._running(rates), zorder=3, **style)[0].set_marker("")
            if not is_first:
                return
            self._axes.plot(x, y, ".", color=style["color"], markersize=2.5, alpha=0.35, mew=0)
        for own, mark in _FLAGS.values():
            flagged = np.array([row.get("flag") in own for row in rows])
            size, edge = (9, 1) if self._window == 1 else (2.5, 0.3)
            self._axes.plot(x[flagged], y[flagged], markersize=size, mew=edge, **mark)

    def aim(self, targets: Array) -> None:
        if np.isfinite(targets).any():
            marker = "_" if self._window == 1 else ""
            self._axes.plot(
                self._running(targets), marker=marker, markersize=9, zorder=4, **_TARGET
            )


def _without_common_start(names: list[str]) -> list[str]:
    """Levels named pack-1 to pack-100 are labeled by their numbers."""
    stems = {name.rstrip("0123456789") for name in names}
    numbers = [name.removeprefix(next(iter(stems))) for name in names]
    return numbers if len(stems) == 1 and all(numbers) else names
