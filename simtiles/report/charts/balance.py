"""Charts across variants and levels: the forest plot, sweeps, tuning and the difficulty curve."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from math import isfinite
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from simtiles.balance.difficulty import NEVER_WON, SPIKE
from simtiles.core.batch import Array
from simtiles.report.canvas import MARKERS, Canvas, Chart, as_numbers, as_percent
from simtiles.report.tables import status_of
from simtiles.report.view import View
from simtiles.report.words import Row, number, percent
from simtiles.scenario.metrics import Metric

_FOREST_ROWS = 16
# Colors mean variants, so bots are told apart by shade and marker.
_SHADES = ("#111111", "#777777", "#444444", "#999999", "#222222", "#666666")


def _column(rows: Sequence[Row], key: str) -> Array:
    values = np.array([row.get(key) for row in rows], float)
    return np.where(np.isfinite(values), values, np.nan)


def _scale(axis: Any, metric: Metric) -> None:
    as_percent(axis) if metric.unit == "share" else as_numbers(axis)


def _ticks(axis: Any, canvas: Canvas, names: Sequence[str], most: int) -> None:
    places = range(0, len(names), -(-len(names) // most))
    labels = [canvas.label(names[place]) for place in places]
    tilt = axis.axis_name == "x" and sum(map(len, labels)) > 2 * most
    axis.set_ticks(
        places,
        labels,
        **({"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if tilt else {}),
    )


def _forest_rows(view: View) -> list[Row]:
    """Variants take turns, so that one large change cannot crowd the others out."""
    leading = {metric.name for metric in view.headline}
    quiet = [
        r for r in view.comparison if r["metric"] in leading and r["verdict"] in ("same", "unclear")
    ]
    by_variant: dict[str, list[Row]] = {}
    for row in view.main_changes + quiet:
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
    base, relative = _column(rows, "base"), _column(rows, "relative")
    low, high = _column(rows, "low") / base, _column(rows, "high") / base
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
        "The largest changes to the main metrics, relative to base. Lines are intervals, often "
        "narrower than the mark. A hollow mark is no clear change."
    )
    yield canvas.finish(figure, "compare", "Change from base", caption, "change")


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
        _ticks(axes.xaxis, canvas, values, 10)
    else:
        as_numbers(axes.xaxis, whole=bool((x % 1 == 0).all()))
    order, entries = x.argsort(), []
    for place, (bot, found) in enumerate(rows.items()):
        mean, low, high = (_column(found, key)[order] for key in ("mean", "low", "high"))
        every = max(len(x) // 20, 1)
        (line,) = axes.plot(
            x[order], mean, color=_SHADES[place], marker=MARKERS[place], markevery=every
        )
        axes.fill_between(x[order], low, high, color=_SHADES[place], alpha=0.2, lw=0)
        entries.append((f"{canvas.label(bot)} bot", line))
    _scale(axes.yaxis, metric)
    canvas.legend(figure, entries)
    caption = f"{metric.label}: {metric.meaning}. The band is a 95% interval."
    return canvas.finish(figure, name, metric.label, caption, canvas.label(key), metric.unit)


def _heat_map(
    view: View, canvas: Canvas, metric: Metric, rows: dict[str, list[Row]], name: str
) -> Chart:
    (y_key, y_values), (x_key, x_values) = view.study["axes"].items()
    grids = [_column(found, "mean").reshape(len(y_values), -1) for found in rows.values()]
    known = np.array(grids)[np.isfinite(grids)]
    least, most = (known.min(), known.max()) if len(known) else (0, 1)
    figure, panels = canvas.bot_panels(height=2.4)
    for axes, grid in zip(panels, grids, strict=True):
        image = axes.imshow(grid, "cividis", aspect="auto", origin="lower", vmin=least, vmax=most)
        axes.grid(False)
        if len(x_values) <= 7 and len(y_values) <= 10:
            for (y, x), value in np.ndenumerate(grid):
                ink = "black" if not value <= (least + most) / 2 else "white"
                text = number(value, metric.unit, abs(value) / 50)
                axes.text(x, y, text, color=ink, ha="center", va="center", fontsize=8)
    _ticks(axes.xaxis, canvas, x_values, 10)
    _ticks(axes.yaxis, canvas, y_values, 10)
    _scale(figure.colorbar(image, ax=panels, aspect=30).ax.yaxis, metric)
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
        figure, (axes,) = canvas.panels(
            [f"{canvas.label(bot)} bot"], height=2.6, wide=len(rows) > 12
        )
        for end in ("least", "most"):
            target = axes.hlines(_column(rows, end), x - 0.35, x + 0.35, "#111111", linewidth=1.5)
        color, mean = canvas.colors[view.variants[-1]], _column(rows, "mean")
        axes.vlines(x, _column(rows, "low"), _column(rows, "high"), color)
        entries = [
            ("target", target),
            ("achieved", axes.plot(x, mean, "o", color=color, markersize=6)[0]),
        ]
        missed = np.array([status_of(row) == "missed" for row in rows])
        if missed.any():
            entries.append(
                ("unreachable", axes.plot(x[missed], mean[missed], "kx", markersize=11)[0])
            )
        _ticks(axes.xaxis, canvas, [row["level"] for row in rows], 20)
        axes.set_xlim(-0.7, len(rows) - 0.3)
        _scale(axes.yaxis, metric)
        canvas.legend(figure, entries)
        caption = f"{metric.label}: {metric.meaning}. Measured on fresh games."
        yield canvas.finish(
            figure,
            f"tune_{place}",
            f"{metric.label}: target and achieved",
            caption,
            "",
            metric.unit,
        )


def difficulty(view: View, canvas: Canvas) -> Iterator[Chart]:
    table = {(row["level"], row["variant"], row["bot"]): row for row in view.rows("difficulty")}
    caption = (
        "Lines through the marks are 95% intervals. A spike takes at least twice the attempts "
        "of the levels round it."
    )
    for name, title, keys in (
        ("difficulty", "Difficulty curve: bot win rate", ("win_rate", "low", "high")),
        ("attempts", "Attempts per win", ("attempts_per_win", "attempts_low", "attempts_high")),
    ):
        figure, panels = canvas.bot_panels(height=1.6, wide=len(view.levels) > 12)
        for axes, bot in zip(panels, canvas.bots, strict=True):
            for variant in view.variants:
                rows = [table.get((level, variant, bot), {}) for level in view.levels]
                _difficulty_line(axes, canvas, variant, rows, keys)
        if name == "attempts":
            axes.set_yscale("log")
            axes.set_ylim(0.8, max(axes.get_ylim()[1], 12))
            as_numbers(axes.yaxis)
        else:
            axes.set_ylim(-0.07, 1.07)
            as_percent(axes.yaxis)
        _ticks(axes.xaxis, canvas, _without_common_start(view.levels), 20)
        entries = [
            (canvas.label(v), Line2D([], [], **canvas.style(v, True))) for v in canvas.colors
        ]
        flags = {row["flag"] for row in table.values()}
        entries += [
            (flag, Line2D([], [], **style)) for flag, style in _FLAGS.items() if flag in flags
        ]
        canvas.legend(figure, entries)
        yield canvas.finish(figure, name, title, caption, "level")


_FLAGS: dict[str, dict[str, Any]] = {
    SPIKE: {
        "marker": "o",
        "markersize": 10,
        "fillstyle": "none",
        "color": "black",
        "linestyle": "",
    },
    NEVER_WON: {"marker": "x", "markersize": 6, "color": "black", "linestyle": ""},
}


def _difficulty_line(
    axes: Axes, canvas: Canvas, variant: str, rows: list[Row], keys: tuple[str, ...]
) -> None:
    x, (mean, low, high) = np.arange(len(rows)), (_column(rows, key) for key in keys)
    style = canvas.style(variant, markers=True)
    if len(rows) > 30:
        style = {"markersize": 2.5, "linewidth": 1} | style
    axes.plot(x, mean, **style)
    if variant in canvas.colors:
        axes.vlines(x, low, high, style["color"], linewidth=1)
        for flag, mark in _FLAGS.items():
            flagged = np.array([row.get("flag") == flag for row in rows])
            # Where attempts are infinite, the mark stands at their lower bound.
            axes.plot(x[flagged], np.where(np.isnan(mean), low, mean)[flagged], **mark)


def _without_common_start(names: list[str]) -> list[str]:
    """Levels named pack-1 to pack-100 are labeled by their numbers."""
    stems = {name.rstrip("0123456789") for name in names}
    numbers = [name.removeprefix(next(iter(stems))) for name in names]
    return numbers if len(stems) == 1 and all(numbers) else names
