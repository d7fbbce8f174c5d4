"""The forest plot of what variants change."""

from collections.abc import Iterator
from itertools import zip_longest
from math import isfinite

import numpy as np

from simtiles.report.canvas import Canvas, as_numbers, as_percent
from simtiles.report.charts.axes import column
from simtiles.report.parts import Chart
from simtiles.report.view import View
from simtiles.report.words import percent
from simtiles.store.tables import Row

_FOREST_ROWS = 16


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


def charts(view: View, canvas: Canvas) -> Iterator[Chart]:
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
