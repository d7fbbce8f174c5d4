"""Charts over the moves of a game: survival, hazard, the gauge and wins by move limit."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from simtiles.core.game import Gauge
from simtiles.report.canvas import Canvas, Chart, as_numbers, as_percent
from simtiles.report.view import View
from simtiles.scenario.model import Setup

_THIN, _ENOUGH = 0.002, 50  # with a smaller share or count of games left, a curve is mostly noise
_MAX_STACKS, _MAX_LEVEL_LINES = 12, 12


def charts(view: View, canvas: Canvas) -> Iterator[Chart]:
    caption = "The share of games that last beyond each move (Kaplan-Meier), with its 95% band."
    figure = _bands(view, canvas, "survival")
    yield canvas.finish(figure, "survival", "Survival", caption, "moves", "share of games going on")
    caption = "The chance that a game which reaches a move ends on it, with its 95% band."
    figure = _bands(view, canvas, "hazard")
    yield canvas.finish(figure, "hazard", "Hazard", caption, "move", "chance of ending")
    gauges = {s: view.game.gauge(s.rules) for s in view.setups(view.colored, canvas.bots)}
    if stacked := {setup: gauge for setup, gauge in gauges.items() if gauge and gauge.levels}:
        yield _stack(view, canvas, stacked)
    for gauge in dict.fromkeys(gauge for gauge in gauges.values() if gauge and not gauge.levels):
        yield _fan(view, canvas, gauge)
    if any(view.curve(setup, "win_by_moves") is not None for setup in gauges):
        yield _wins(view, canvas)


def _reach(view: View, setup: Setup, games_left: int = 0) -> int:
    """The move by which nearly all games have ended."""
    curve = view.curve(setup, "survival")
    assert curve is not None
    thin = max(_THIN, min(games_left / view.scenario.games, 0.5))
    return int(curve["x"][min(int((curve["y"] > thin).sum()), len(curve) - 1)])


def _bands(view: View, canvas: Canvas, name: str) -> Figure:
    def draw(axes: Axes, setup: Setup) -> None:
        if (curve := view.curve(setup, name)) is None:
            return
        if name != "win_by_moves":
            curve = curve.filter(
                pl.col("x") <= max(_reach(view, setup, _ENOUGH * (name == "hazard")), 1)
            )
        style = canvas.style(setup.variant)
        axes.plot(curve["x"], curve["y"], **style)
        if setup.variant in canvas.colors:
            axes.fill_between(
                curve["x"], curve["low"], curve["high"], color=style["color"], alpha=0.2, lw=0
            )

    figure, axes = canvas.each_setup(draw)
    _over_moves(view, canvas, axes)
    axes.set_ylim(bottom=0)
    as_percent(axes.yaxis)
    canvas.variant_legend(figure)
    return figure


def _over_moves(view: View, canvas: Canvas, axes: Axes) -> None:
    """A log scale where some games are so long that others would shrink to nothing."""
    reaches = [_reach(view, setup) for setup in view.setups(view.colored, canvas.bots)]
    if max(reaches) > 12 * max(min(reaches), 10):
        axes.set_xscale("symlog", linthresh=10, linscale=0.7)
    axes.set_xlim(left=0)
    as_numbers(axes.xaxis, whole=True)


def _stack(view: View, canvas: Canvas, gauges: dict[Setup, Gauge]) -> Chart:
    setups = list(gauges)[:_MAX_STACKS]
    columns = min(len(view.colored), 3) if len(view.colored) > 1 else 1
    titles = [
        "\n".join(canvas.label(getattr(s, key)) for key in view.keys if key != "level")
        for s in setups
    ]
    figure, panels = canvas.panels(titles, 1.8, columns > 1, columns, shared=False)
    top, gauge = max(gauge.levels for gauge in gauges.values()), gauges[setups[0]]
    colors = colormaps["cividis"](np.linspace(1, 0, top))
    for axes, setup in zip(panels, setups, strict=True):
        curves = [
            view.curve(setup, f"{gauge.name}_{n}") for n in range(1, gauges[setup].levels + 1)
        ]
        shown = [
            c.filter(pl.col("x") <= max(_reach(view, setup), 1)) for c in curves if c is not None
        ]
        axes.stackplot(shown[0]["x"], [curve["y"] for curve in shown], colors=colors)
        axes.margins(0)
        axes.set_ylim(0, 1)
        as_percent(axes.yaxis)
        as_numbers(axes.xaxis, whole=True)
    marked = np.unique(np.linspace(1, top, min(top, 8)).round().astype(int))
    canvas.legend(figure, [(str(level), Patch(color=colors[level - 1])) for level in marked])
    caption = (
        f"{gauge.label}: {gauge.meaning}. Each color is the share of games at one level; "
        "the white above them has ended. Each panel has its own scale of moves."
    )
    return canvas.finish(
        figure, "gauge", f"{gauge.label} over time", caption, "moves", "share of games"
    )


def _fan(view: View, canvas: Canvas, gauge: Gauge) -> Chart:
    def draw(axes: Axes, setup: Setup) -> None:
        curves = {
            percent: view.curve(setup, f"{gauge.name}_p{percent}")
            for percent in (10, 25, 50, 75, 90)
        }
        reach = max(_reach(view, setup, _ENOUGH), 1)
        fan = {
            p: curve.filter(pl.col("x") <= reach)
            for p, curve in curves.items()
            if curve is not None
        }
        if fan:
            x, style = fan[50]["x"], canvas.style(setup.variant)
            axes.plot(x, fan[50]["y"], **style)
            for low, high in ((10, 90), (25, 75)) if len(view.colored) <= 3 else ():
                axes.fill_between(
                    x, fan[low]["y"], fan[high]["y"], color=style["color"], alpha=0.15, lw=0
                )

    figure, axes = canvas.each_setup(draw, view.colored)
    _over_moves(view, canvas, axes)
    axes.set_ylim(bottom=0)
    as_percent(axes.yaxis) if gauge.unit == "share" else as_numbers(axes.yaxis)
    canvas.variant_legend(figure, others=False)
    caption = (
        f"{gauge.label}: {gauge.meaning}. The line is the median of the games that played each move"
    )
    caption += "; the bands hold the middle 50% and 80%." if len(view.colored) <= 3 else "."
    return canvas.finish(
        figure, f"gauge_{gauge.name}", f"{gauge.label} over time", caption, "moves", gauge.unit
    )


def _wins(view: View, canvas: Canvas) -> Chart:
    caption = "What a bot's win rate would be under each move limit, up to the one played."
    if not 1 < len(view.levels) <= _MAX_LEVEL_LINES:
        figure = _bands(view, canvas, "win_by_moves")
    else:
        figure, panels = canvas.bot_panels()
        colors = colormaps["viridis"](np.linspace(0, 0.9, len(view.levels)))
        styles = [{"color": c, "linestyle": ("-", "--", ":")[n % 3]} for n, c in enumerate(colors)]
        for axes, bot in zip(panels, canvas.bots, strict=True):
            for level, style in zip(view.levels, styles, strict=True):
                curve = view.curve(
                    view.scenario.by_key[level, view.variants[0], bot], "win_by_moves"
                )
                if curve is not None:
                    axes.plot(curve["x"], curve["y"], **style)
        as_percent(axes.yaxis)
        as_numbers(axes.xaxis, whole=True)
        lines = (Line2D([], [], **style) for style in styles)
        canvas.legend(figure, zip(map(canvas.label, view.levels), lines, strict=True))
        caption += f" Every level is shown, under {view.variants[0]}; intervals are in curves.csv."
    return canvas.finish(
        figure, "win_by_moves", "Win rate by move limit", caption, "move limit", "bot win rate"
    )
