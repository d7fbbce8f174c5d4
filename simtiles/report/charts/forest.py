"""The forest plot of what variants change."""

from collections.abc import Iterator
from itertools import zip_longest
from math import isfinite

from matplotlib.lines import Line2D

from simtiles.report.canvas import Canvas, as_numbers, as_percent
from simtiles.report.charts.axes import column
from simtiles.report.parts import Chart
from simtiles.report.view import View
from simtiles.report.words import percent
from simtiles.store.tables import Row

_FOREST_ROWS = 16
_BEHIND = {"facecolor": "white", "linewidth": 0, "pad": 0.5}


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
    figure.set_figheight(1.1 + 0.42 * len(rows))
    base, relative = column(rows, "base"), column(rows, "relative")
    low, high = column(rows, "low") / base, column(rows, "high") / base
    for y, row in enumerate(rows):
        style = canvas.style(row["variant"], markers=True)
        color = style["color"] if row["variant"] in canvas.colors else "#777777"
        face = color if row["verdict"] in ("higher", "lower") else "white"
        axes.hlines(y, low[y], high[y], color, linewidth=2)
        axes.plot(relative[y], y, style.get("marker", "o"), color=color, mfc=face, markersize=6)
        # Above its mark, so that the marks have the whole width of a phone.
        text = f"{view.metric(row['metric']).label[:28]} {percent(row['relative'])}"
        text += f" on {canvas.label(row['level'], 16)}" * (len(view.levels) > 1)
        text += f", {canvas.label(row['variant'], 16)}" * (row["variant"] not in canvas.colors)
        axes.text(
            0.01,
            y - 0.22,
            text[:50],
            transform=axes.get_yaxis_transform(),
            size=9,
            in_layout=False,
            bbox=_BEHIND,
        )
    axes.set_yticks([])
    axes.set_ylim(len(rows) - 0.6, -0.8)
    axes.axvline(0, color="#555555", linewidth=1)
    as_numbers(axes.xaxis)
    as_percent(axes.xaxis)
    shown = dict.fromkeys(row["variant"] for row in rows if row["variant"] in canvas.colors)
    marks = ((v, Line2D([], [], **canvas.style(v, True))) for v in shown)
    if shown:
        canvas.legend(figure, ((canvas.label(variant), mark) for variant, mark in marks))
    caption = (
        f"The {view.lead_bot} bot's largest changes, relative to base. Lines are intervals, often "
        "narrower than the mark. A hollow mark is no clear change."
    )
    yield canvas.finish(
        figure, "compare", "Change from base", caption, "change", whole=len(view.levels) > 1
    )
