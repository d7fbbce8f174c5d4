"""The charts of a sweep over one axis or two."""

from collections.abc import Iterator, Mapping, Sequence
from math import inf, isfinite
from typing import Any

import numpy as np
import polars as pl
from matplotlib.colors import LogNorm, Normalize

from simtiles.core.batch import Array
from simtiles.report.canvas import MARKERS, Canvas, as_numbers
from simtiles.report.charts.axes import column, scale, ticks
from simtiles.report.parts import Chart
from simtiles.report.words import number
from simtiles.scenario.metrics import Metric
from simtiles.store.tables import Row

_Values = Mapping[str, list[str]]
_Tips = Sequence[tuple[Row, Row]]
_WIDE = 30
# Colors mean variants, so bots are told apart by shade and marker.
_SHADES = ("#111111", "#777777", "#444444", "#999999", "#222222", "#666666")


def charts(canvas: Canvas, axes: _Values, tips: _Tips) -> Iterator[Chart]:
    view = canvas.view
    for place, metric in enumerate(view.headline[:4] if len(axes) <= 2 else (), 1):
        rows = {
            bot: [view.row(setup, metric.name) or {} for setup in view.setups(view.variants, [bot])]
            for bot in canvas.bots
        }
        if len(axes) == 1:
            yield _line(canvas, axes, tips, metric, rows, f"sweep_{place}")
        else:
            yield _heat_map(canvas, axes, metric, rows, f"sweep_{place}")


def _line(
    canvas: Canvas,
    varied: _Values,
    tips: _Tips,
    metric: Metric,
    rows: dict[str, list[Row]],
    name: str,
) -> Chart:
    ((key, values),) = varied.items()
    figure, (axes,) = canvas.panels([""], height=2.6)
    x = pl.Series(values).cast(pl.Float64, strict=False).to_numpy()
    if np.isnan(x).any():
        x = np.arange(len(values))
        ticks(axes.xaxis, canvas, values, 10)
    else:
        as_numbers(axes.xaxis, whole=bool((x % 1 == 0).all()))
    order = x.argsort()
    entries: list[tuple[str, Any]] = []
    for place, (bot, found) in enumerate(rows.items()):
        mean, low, high = (column(found, key)[order] for key in ("mean", "low", "high"))
        style: dict[str, Any] = {"color": _SHADES[place], "marker": MARKERS[place]}
        endless = np.isnan(mean) & np.isfinite(low)
        y = np.where(endless, low, mean)
        (line,) = axes.plot(x[order], y, markersize=2 if len(x) > 40 else 4.5, **style)
        axes.fill_between(x[order], low, high, color=_SHADES[place], alpha=0.2, lw=0)
        entries.append((f"{canvas.label(bot)} bot", line))
        bounded = endless | np.array([row.get("bound") == "lower" for row in found])[order]
        for point in zip(x[order][bounded], y[bounded], strict=True):
            axes.annotate("↑", point, (0, 4), textcoords="offset points", ha="center", size=9)
    for tip in tips:
        one, other = (x[canvas.view.variants.index(row["variant"])] for row in tip)
        span = axes.axvspan(one, other, color="#fde3c8", zorder=0)
    entries += [("where it tips", span)] if tips else []
    means = np.concatenate([column(found, "mean") for found in rows.values()])
    if metric.unit != "share" and _is_wide(means):
        axes.set_yscale("log")
    scale(axes.yaxis, metric)
    canvas.legend(figure, entries)
    caption = f"{metric.label}: {metric.meaning}. The band is a 95% interval."
    caption += " An arrow marks a figure that capped games make too low." if axes.texts else ""
    return canvas.finish(figure, name, metric.label, caption, canvas.label(key), metric.unit)


def _is_wide(values: Array) -> bool:
    """Whether the small ones would vanish on a linear scale."""
    known = values[np.isfinite(values)]
    return bool(len(known)) and 0 < _WIDE * known.min() < known.max()


def _heat_map(
    canvas: Canvas, varied: _Values, metric: Metric, rows: dict[str, list[Row]], name: str
) -> Chart:
    (y_key, y_values), (x_key, x_values) = varied.items()
    # A figure that is infinite stands at its lower bound.
    grids = [
        np.fmax(column(found, "mean"), column(found, "low")).reshape(len(y_values), -1)
        for found in rows.values()
    ]
    known = np.array(grids)[np.isfinite(grids)]
    least, most = (known.min(), known.max()) if len(known) else (0, 1)
    norm = (LogNorm if metric.unit != "share" and _is_wide(known) else Normalize)(least, most)
    figure, panels = canvas.bot_panels(height=2.4)
    for axes, grid, found in zip(panels, grids, rows.values(), strict=True):
        image = axes.imshow(grid, "cividis", norm, aspect="auto", origin="lower")
        axes.grid(False)
        if len(x_values) <= 5 and len(y_values) <= 10:
            for (y, x), value in np.ndenumerate(grid):
                ink = "white" if isfinite(value) and norm(value) <= 0.5 else "black"
                row, text = found[y * len(x_values) + x], number(value, metric.unit, value / 50)
                text = f"≥{text}" if row.get("bound") == "lower" or row.get("mean") == inf else text
                axes.text(x, y, text, color=ink, ha="center", va="center", fontsize=9)
    ticks(axes.xaxis, canvas, x_values, 10)
    ticks(axes.yaxis, canvas, y_values, 10)
    scale(figure.colorbar(image, ax=panels, aspect=30).ax.yaxis, metric)
    caption = f"{metric.label}: {metric.meaning}. Intervals are in sweep.csv."
    caption += " Its colors are on a log scale." * isinstance(norm, LogNorm)
    return canvas.finish(
        figure, name, metric.label, caption, canvas.label(x_key), canvas.label(y_key)
    )
