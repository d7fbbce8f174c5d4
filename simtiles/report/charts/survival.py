"""Charts over the moves of a game: survival, hazard, the gauge and wins by move limit."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from simtiles.core.batch import Array
from simtiles.core.measures import Gauge
from simtiles.report.canvas import Canvas, as_numbers, as_percent
from simtiles.report.parts import Chart
from simtiles.report.view import View
from simtiles.report.words import interval
from simtiles.scenario.model import Setup

_THIN, _ENOUGH = 0.002, 50  # with a smaller share or count of games left, a curve is mostly noise
_MAX_STACKS, _PERCENTS = 12, (10, 25, 50, 75, 90)


def charts(view: View, canvas: Canvas) -> Iterator[Chart]:
    caption = "The share of games that last beyond each move (Kaplan-Meier), with its 95% band."
    figure = _bands(view, canvas, "survival")
    yield canvas.finish(figure, "survival", "Survival", caption, "moves", "share of games going on")
    caption = "The chance that a game which reaches a move ends on it, with its 95% band."
    figure = _bands(view, canvas, "hazard")
    yield canvas.finish(figure, "hazard", "Hazard", caption, "move", "chance of ending")
    setups = view.setups(view.colored, canvas.bots)
    gauges = {setup: gauge for setup in setups if (gauge := view.game.gauge(setup.rules))}
    if 0 < len(gauges) <= _MAX_STACKS and all(gauge.levels for gauge in gauges.values()):
        yield _stack(view, canvas, gauges)
    else:
        yield from (_fan(view, canvas, g) for g in {g.name: g for g in gauges.values()}.values())
    if any(view.curve(setup, "win_by_moves") is not None for setup in setups):
        caption = "What a bot's win rate would be under each move limit."
        figure = _bands(view, canvas, "win_by_moves")
        title = "Win rate by move limit"
        yield canvas.finish(figure, "win_by_moves", title, caption, "move limit", "bot win rate")


def gauge_stories(view: View, canvas: Canvas) -> Iterator[str]:
    """What fills and drains the gauge, for each bot under the first variant."""
    for setup in view.setups(view.variants[:1], canvas.bots) if view.game.gauge_story else ():

        def in_100_moves(name: str, setup: Setup = setup) -> str:
            row = view.row(setup, name) or {}
            mean, low, high = (row.get(key) and 100 * row[key] for key in ("mean", "low", "high"))
            return interval(mean, low, high)

        assert view.game.gauge_story
        under = f" under {setup.variant}" if len(view.variants) > 1 else ""
        yield f"For the {setup.bot} bot{under}, {view.game.gauge_story(setup.rules, in_100_moves)}."


def _reach(view: View, setup: Setup, games_left: int = 0) -> int:
    """The move by which nearly all games have ended."""
    curve = view.curve(setup, "survival")
    assert curve is not None
    thin = max(_THIN, min(games_left / view.run.games_of(setup), 0.5))
    return int(curve["x"][min(int((curve["y"] > thin).sum()), len(curve) - 1)])


def _bands(view: View, canvas: Canvas, name: str) -> Figure:
    def draw(axes: Axes, setup: Setup) -> None:
        if (curve := view.curve(setup, name)) is None:
            return
        if name == "win_by_moves":
            beyond = view.curve(setup, "win_beyond_limit")
            curve = curve if beyond is None else pl.concat([curve, beyond])
        else:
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
    setups = list(gauges)
    columns = min(len(view.colored), 2)
    titles = [
        "\n".join(canvas.label(getattr(s, key), 18) for key in view.keys if key != "level")
        for s in setups
    ]
    figure, panels = canvas.panels(titles, 1.5, columns=columns)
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
    _over_moves(view, canvas, axes)
    marked = np.unique(np.linspace(1, top, min(top, 8)).round().astype(int))
    canvas.legend(
        figure, [(f"{level} {gauge.unit}", Patch(color=colors[level - 1])) for level in marked]
    )
    caption = (
        f"{gauge.label}: {gauge.meaning}. Each color is the share of games at one level; "
        "the white above them has ended. All panels have one scale."
    )
    return canvas.finish(
        figure, "gauge", f"{gauge.label} over time", caption, "moves", "share of games"
    )


def _percentiles(view: View, setup: Setup, name: str) -> dict[int, Array]:
    """Of the games that played each move, by percent. The moves are under 0."""
    gauge, reach = view.game.gauge(setup.rules), max(_reach(view, setup, _ENOUGH), 1)
    if not gauge or gauge.name != name:
        return {}
    parts = range(gauge.levels + 1) if gauge.levels else [f"p{percent}" for percent in _PERCENTS]
    curves = (view.curve(setup, f"{name}_{part}") for part in parts)
    shown = [curve.filter(pl.col("x") <= reach) for curve in curves if curve is not None]
    lines = np.array([curve["y"].to_numpy() for curve in shown])
    if gauge.levels:
        running = lines.cumsum(axis=0) / lines.sum(axis=0)
        lines = np.array([(running < percent / 100).sum(axis=0) for percent in _PERCENTS], float)
        lines[_PERCENTS.index(50)] = (1 - running).sum(axis=0)  # a short bar's median only jumps
    return {0: shown[0]["x"].to_numpy(), **dict(zip(_PERCENTS, lines, strict=True))}


def _fan(view: View, canvas: Canvas, gauge: Gauge) -> Chart:
    def draw(axes: Axes, setup: Setup) -> None:
        if fan := _percentiles(view, setup, gauge.name):
            style = canvas.style(setup.variant)
            axes.plot(fan[0], fan[50], **style)
            for low, high in ((10, 90), (25, 75)) if len(view.colored) <= 3 else ():
                axes.fill_between(
                    fan[0], fan[low], fan[high], color=style["color"], alpha=0.15, lw=0
                )

    figure, axes = canvas.each_setup(draw, view.colored)
    _over_moves(view, canvas, axes)
    axes.set_ylim(bottom=0)
    as_percent(axes.yaxis) if gauge.unit == "share" else as_numbers(axes.yaxis)
    canvas.variant_legend(figure, others=False)
    caption = (
        f"{gauge.label}: {gauge.meaning}. The line is the median of the games that played each move"
    )
    shown = view.setups(view.colored, canvas.bots)
    if any((view.game.gauge(setup.rules) or gauge).levels for setup in shown):
        caption += ", or for a short bar their mean"
    caption += "; the bands hold the middle 50% and 80%." if len(view.colored) <= 3 else "."
    return canvas.finish(
        figure, f"gauge_{gauge.name}", f"{gauge.label} over time", caption, "moves", gauge.unit
    )
