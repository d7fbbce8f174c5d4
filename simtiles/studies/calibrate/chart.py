"""The chart of a calibration."""

from collections.abc import Sequence

import numpy as np

from simtiles.report.canvas import Canvas, as_percent
from simtiles.report.charts.axes import column
from simtiles.report.parts import Chart
from simtiles.stats.players import EASIER_FOR_PLAYERS, HARDER_FOR_PLAYERS
from simtiles.store.tables import Row


def _is_odd(row: Row) -> bool:
    return (row["flag"] or "").startswith((HARDER_FOR_PLAYERS, EASIER_FOR_PLAYERS))


def held_out(canvas: Canvas, rows: Sequence[Row], nearest_bot: str) -> Chart:
    view = canvas.view
    predicted, low, high, observed = (
        column(rows, key) for key in ("predicted", "low", "high", "observed")
    )
    setups = (view.scenario.by_key[r["level"], r["variant"], nearest_bot] for r in rows)
    raw = np.array([view.mean(setup, "win_rate") for setup in setups])
    figure, (axes,) = canvas.panels([""], height=3.2)
    size, color = 5 if len(rows) <= 100 else 2.5, next(iter(canvas.colors.values()))
    axes.plot([0, 1], [0, 1], color="#555555", linewidth=1)
    axes.hlines(observed, low, high, color, linewidth=1, alpha=0.4 if len(rows) <= 100 else 0.1)
    (model,) = axes.plot(predicted, observed, "o", color=color, markersize=size)
    (bot,) = axes.plot(raw, observed, "x", color="#777777", markersize=size, zorder=1)
    for row in filter(_is_odd, rows[:5]):
        place = row["predicted"], row["observed"]
        axes.annotate(canvas.label(row["level"]), place, (5, 4), textcoords="offset points", size=9)
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    as_percent(axes.xaxis)
    as_percent(axes.yaxis)
    canvas.legend(figure, [("model", model), (f"{canvas.label(nearest_bot)} bot", bot)])
    title = f"{view.players_name.capitalize()}: observed against predicted"
    caption = "Each level is predicted by a fit that left it out. Lines are 95% intervals."
    return canvas.finish(figure, "players", title, caption, "predicted", "observed", whole=True)
