"""The charts of a tuning."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from simtiles.report.canvas import Canvas
from simtiles.report.charts.axes import MOST_NARROW, column, scale, ticks
from simtiles.report.parts import Chart
from simtiles.studies.tune.result import TunedOutcome


def charts(canvas: Canvas, outcomes: Sequence[TunedOutcome]) -> Iterator[Chart]:
    aims: dict[tuple[str, str], list[TunedOutcome]] = {}
    for row in outcomes:
        aims.setdefault((row["bot"], row["metric"]), []).append(row)
    for place, rows in enumerate(list(aims.values())[:6], 1):
        yield canvas.widened(
            partial(_chart, canvas, f"tune_{place}", rows), len(rows) > MOST_NARROW
        )


def _chart(canvas: Canvas, name: str, rows: Sequence[TunedOutcome], wide: bool) -> Chart:
    view, bot = canvas.view, rows[0]["bot"]
    metric, x = view.metric(rows[0]["metric"]), np.arange(len(rows))
    figure, (axes,) = canvas.panels([canvas.heading(bot)], height=2.6, wide=wide)
    for end in ("least", "most"):
        target = axes.hlines(column(rows, end), x - 0.35, x + 0.35, "#111111", linewidth=1.5)
    color, mean = canvas.colors[view.variants[-1]], column(rows, "mean")
    axes.vlines(x, column(rows, "low"), column(rows, "high"), color)
    entries = [
        ("target", target),
        ("achieved", axes.plot(x, mean, "o", color=color, markersize=6)[0]),
    ]
    missed = np.array([row["status"] == "missed" for row in rows])
    if missed.any():
        entries.append(("out of reach", axes.plot(x[missed], mean[missed], "kx", markersize=11)[0]))
    ticks(axes.xaxis, canvas, [row["level"] for row in rows], 20)
    axes.set_xlim(-0.7, len(rows) - 0.3)
    scale(axes.yaxis, metric)
    canvas.legend(figure, entries)
    caption = f"{metric.label}: {metric.meaning}. Measured on fresh games."
    caption = caption if bot in view.bots else f"{metric.label}, predicted from fresh games."
    return canvas.finish(
        figure,
        name,
        f"{metric.label}: target and achieved",
        caption,
        "",
        metric.unit,
        whole=len(view.levels) > 1,
    )
