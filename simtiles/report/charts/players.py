"""The chart of a calibration."""

from collections.abc import Iterator

import numpy as np

from simtiles.balance.calibrate import EASIER, HARDER
from simtiles.report.canvas import Canvas, Chart, as_percent
from simtiles.report.charts.axes import column
from simtiles.report.view import View
from simtiles.report.words import Row


def _is_odd(row: Row) -> bool:
    return (row["flag"] or "").startswith((HARDER, EASIER))


def held_out(view: View, canvas: Canvas) -> Iterator[Chart]:
    rows = view.disagreements
    predicted, low, high, observed = (
        column(rows, key) for key in ("predicted", "low", "high", "observed")
    )
    setups = (view.scenario.by_key[r["level"], r["variant"], view.study["bot"]] for r in rows)
    raw = np.array([view.mean(setup, "win_rate") for setup in setups])
    figure, (axes,) = canvas.panels([""], height=4)
    size, color = 5 if len(rows) <= 100 else 2.5, next(iter(canvas.colors.values()))
    axes.plot([0, 1], [0, 1], color="#555555", linewidth=1)
    axes.hlines(observed, low, high, color, linewidth=1, alpha=0.4 if len(rows) <= 100 else 0.1)
    (model,) = axes.plot(predicted, observed, "o", color=color, markersize=size)
    (bot,) = axes.plot(raw, observed, "x", color="#777777", markersize=size, zorder=1)
    for row in filter(_is_odd, view.disagreements[:5]):
        place = row["predicted"], row["observed"]
        axes.annotate(canvas.label(row["level"]), place, (5, 4), textcoords="offset points", size=8)
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    as_percent(axes.xaxis)
    as_percent(axes.yaxis)
    canvas.legend(figure, [("model", model), (f"{canvas.label(view.study['bot'])} bot", bot)])
    title = f"{view.players_name.capitalize()}: observed against predicted"
    caption = "Each level is predicted by a fit that left it out. Lines are 95% intervals."
    yield canvas.finish(figure, "players", title, caption, "predicted", "observed", whole=True)
