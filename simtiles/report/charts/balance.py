"""Charts across variants: the forest plot, sweeps and tuning."""

from collections.abc import Iterator
from itertools import zip_longest
from math import inf, isfinite
from typing import Any

import numpy as np
import polars as pl
from matplotlib.colors import LogNorm, Normalize

from simtiles.core.batch import Array
from simtiles.report.canvas import MARKERS, Canvas, Chart, as_numbers, as_percent
from simtiles.report.charts.axes import column, scale, ticks
from simtiles.report.tables import status_of
from simtiles.report.view import View
from simtiles.report.words import Row, number, percent
from simtiles.scenario.metrics import Metric

_FOREST_ROWS, _WIDE = 16, 30
# Colors mean variants, so bots are told apart by shade and marker.
_SHADES = ("#111111", "#777777", "#444444", "#999999", "#222222", "#666666")


def _forest_rows(view: View) -> list[Row]:
    """Variants take turns, so that one large change cannot crowd the others out."""
    leading = {metric.name for metric in view.headline}
    quiet = [
        r for r in view.comparison if r["metric"] in leading and r["verdict"] in ("same", "unclear")
    ]
    by_variant: dict[str, list[Row]] = {}
    for row in (row for row in view.main_changes + quiet if row["bot"] == view.lead_bot):
        if row["base"] and row["relative"] is not None and isfinite(row["base"] + row["relative"]):
            by_variant.setdefault(row["variant"], []).append(row)
    turns = [row for turn in zip_longest(*by_variant.values()) for row in turn if row]
    return sorted(
        turns[:_FOREST_ROWS], key=lambda r: (view.variants.index(r["variant"]), -r["relative"])
    )


def forest(view: View, canvas: Canvas) -> Iterator[Chart]:
    if not (rows := _forest_rows(view)):
        return
    figure, (axes,) = canvas.panels([""])
    figure.set_figheight(1.1 + 0.34 * len(rows))
    base, relative = column(rows, "base"), column(rows, "relative")
    low, high = column(rows, "low") / base, column(rows, "high") / base
    for y, row in enumerate(rows):
        style = canvas.style(row["variant"], markers=True)
        color = style["color"] if row["variant"] in canvas.colors else "#777777"
        face = color if row["verdict"] in ("higher", "lower") else "white"
        axes.hlines(y, low[y], high[y], color, linewidth=2)
        axes.plot(relative[y], y, style.get("marker", "o"), color=color, mfc=face, markersize=6)
        right = (np.fmax(high[y], max(relative[y], 0)), y)
        axes.annotate(percent(row["relative"]), right, (6, -3), textcoords="offset points", size=8)
    # Two short lines, so that the chart stays narrow enough for a phone.
    labels = [
        f"{view.metric(row['metric']).label[:36]}\n"
        + " / ".join(canvas.label(row[key], 40 // len(view.keys)) for key in view.keys)
        for row in rows
    ]
    axes.set_yticks(range(len(rows)), labels, fontsize=8)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.axvline(0, color="#555555", linewidth=1)
    left, right_end = axes.get_xlim()
    axes.set_xlim(left, right_end + 0.28 * (right_end - left))
    as_numbers(axes.xaxis)
    as_percent(axes.xaxis)
    caption = (
        f"The {view.lead_bot} bot's largest changes, relative to base. Lines are intervals, often "
        "narrower than the mark. A hollow mark is no clear change."
    )
    yield canvas.finish(
        figure, "compare", "Change from base", caption, "change", whole=len(view.levels) > 1
    )


def sweep(view: View, canvas: Canvas) -> Iterator[Chart]:
    axes = view.study["axes"]
    for place, metric in enumerate(view.headline[:4] if len(axes) <= 2 else (), 1):
        rows = {
            bot: [view.row(setup, metric.name) or {} for setup in view.setups(view.variants, [bot])]
            for bot in canvas.bots
        }
        draw = _line if len(axes) == 1 else _heat_map
        yield draw(view, canvas, metric, rows, f"sweep_{place}")


def _line(
    view: View, canvas: Canvas, metric: Metric, rows: dict[str, list[Row]], name: str
) -> Chart:
    ((key, values),) = view.study["axes"].items()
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
    for tip in view.tips:
        one, other = (x[view.variants.index(row["variant"])] for row in tip)
        span = axes.axvspan(one, other, color="#fde3c8", zorder=0)
    entries += [("where it tips", span)] if view.tips else []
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
    view: View, canvas: Canvas, metric: Metric, rows: dict[str, list[Row]], name: str
) -> Chart:
    (y_key, y_values), (x_key, x_values) = view.study["axes"].items()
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
        if len(x_values) <= 7 and len(y_values) <= 10:
            for (y, x), value in np.ndenumerate(grid):
                ink = "white" if isfinite(value) and norm(value) <= 0.5 else "black"
                row, text = found[y * len(x_values) + x], number(value, metric.unit, value / 50)
                text = f"≥{text}" if row.get("bound") == "lower" or row.get("mean") == inf else text
                axes.text(x, y, text, color=ink, ha="center", va="center", fontsize=8)
    ticks(axes.xaxis, canvas, x_values, 10)
    ticks(axes.yaxis, canvas, y_values, 10)
    scale(figure.colorbar(image, ax=panels, aspect=30).ax.yaxis, metric)
    caption = f"{metric.label}: {metric.meaning}. Intervals are in sweep.csv."
    return canvas.finish(
        figure, name, metric.label, caption, canvas.label(x_key), canvas.label(y_key)
    )


def tuning(view: View, canvas: Canvas) -> Iterator[Chart]:
    aims: dict[tuple[str, str], list[Row]] = {}
    for row in view.study["outcomes"]:
        aims.setdefault((row["bot"], row["metric"]), []).append(row)
    for place, ((bot, name), rows) in enumerate(list(aims.items())[:6], 1):
        metric, x = view.metric(name), np.arange(len(rows))
        figure, (axes,) = canvas.panels([canvas.heading(bot)], height=2.6, wide=len(rows) > 12)
        for end in ("least", "most"):
            target = axes.hlines(column(rows, end), x - 0.35, x + 0.35, "#111111", linewidth=1.5)
        color, mean = canvas.colors[view.variants[-1]], column(rows, "mean")
        axes.vlines(x, column(rows, "low"), column(rows, "high"), color)
        entries = [
            ("target", target),
            ("achieved", axes.plot(x, mean, "o", color=color, markersize=6)[0]),
        ]
        missed = np.array([status_of(row) == "missed" for row in rows])
        if missed.any():
            entries.append(
                ("unreachable", axes.plot(x[missed], mean[missed], "kx", markersize=11)[0])
            )
        ticks(axes.xaxis, canvas, [row["level"] for row in rows], 20)
        axes.set_xlim(-0.7, len(rows) - 0.3)
        scale(axes.yaxis, metric)
        canvas.legend(figure, entries)
        caption = f"{metric.label}: {metric.meaning}. Measured on fresh games."
        caption = caption if bot in view.bots else f"{metric.label}, predicted from fresh games."
        yield canvas.finish(
            figure,
            f"tune_{place}",
            f"{metric.label}: target and achieved",
            caption,
            "",
            metric.unit,
            whole=len(view.levels) > 1,
        )
