"""Rates, combos, and the spread of per-game figures."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from simtiles.core.batch import Array
from simtiles.core.measures import Bars, Spread
from simtiles.report.canvas import Canvas, as_numbers, as_percent
from simtiles.report.parts import Chart
from simtiles.report.view import View
from simtiles.scenario.metrics import game_columns
from simtiles.scenario.model import Setup
from simtiles.stats.estimate import chosen_games

_BINS = 40


def rates(view: View, canvas: Canvas) -> Iterator[Chart]:
    setups = view.setups(view.colored, canvas.bots)
    for chart in view.game.charts:
        if isinstance(chart, Bars):
            names = [name for name in chart.metrics if any(view.row(s, name) for s in setups)]
            if len(names) > 1:
                yield _bars(view, canvas, chart, names)


def _bars(view: View, canvas: Canvas, chart: Bars, names: list[str]) -> Chart:
    metrics, count = [view.metric(name) for name in names], len(view.colored)
    figure, panels = canvas.bot_panels(height=0.35 + len(names) * (0.1 + 0.1 * count))
    for axes, bot in zip(panels, canvas.bots, strict=True):
        for place, setup in enumerate(view.setups(view.colored, [bot])):
            rows = [view.row(setup, name) or {} for name in names]
            mean, low, high = (
                np.array([r.get(k) for r in rows], float) for k in ("mean", "low", "high")
            )
            y = np.arange(len(names)) + (place - (count - 1) / 2) * 0.8 / count
            axes.barh(y, mean, 0.74 / count, color=canvas.colors[setup.variant])
            axes.hlines(y, low, np.where(np.isfinite(high), high, np.nan), "black", linewidth=1)
        axes.grid(False, axis="y")
    axes.set_yticks(
        range(len(names)),
        [
            canvas.label(m.label.removesuffix(" per move").removesuffix(" on losses"), 20)
            for m in metrics
        ],
        fontsize=9,
    )
    axes.set_ylim(len(names) - 0.5, -0.5)
    unit = metrics[0].unit
    as_percent(axes.xaxis) if unit == "share" else as_numbers(axes.xaxis)
    if count > 1:
        canvas.legend(figure, [(canvas.label(v), Patch(color=c)) for v, c in canvas.colors.items()])
    if unit == "share":
        unit = {"all": "share of games", "won": "share of wins", "lost": "share of losses"}[
            metrics[0].among
        ]
    elif len({metric.unit for metric in metrics}) > 1:
        unit = "per move" if metrics[0].per_move else "per game"
    elif not metrics[0].per_move:
        unit = f"{unit} a game"
    caption = f"{chart.caption} Black lines are 95% intervals."
    return canvas.finish(figure, chart.name, chart.title, caption, unit)


def combos(view: View, canvas: Canvas) -> Iterator[Chart]:
    table = view.run.distributions.filter(pl.col("name") == "combo", pl.col("level") == view.level)
    if table.is_empty():
        return
    counts = table.partition_by("variant", "bot", as_dict=True)
    size = 5.5 if table["value"].n_unique() <= 40 else 2.5

    def draw(axes: Axes, setup: Setup) -> None:
        if (found := counts.get((setup.variant, setup.bot))) is not None:
            share = found["count"] / found["count"].sum()
            # No line, which would show sizes that never happened.
            style: dict[str, Any] = canvas.style(setup.variant, True) | {
                "linestyle": "",
                "fillstyle": "none",
            }
            style.setdefault("marker", ".")
            axes.plot(found["value"], share, **style, markersize=size)

    figure, axes = canvas.each_setup(draw)
    axes.set_yscale("log")
    as_numbers(axes.yaxis)
    as_percent(axes.yaxis)
    as_numbers(axes.xaxis, whole=True)
    canvas.variant_legend(figure, True)
    combo = view.game.combo
    caption = (
        f"A combo is the {combo.meaning}. The scale is logarithmic, to show the rare large ones."
    )
    yield canvas.finish(
        figure,
        "combo",
        "Combo distribution",
        caption,
        f"size of the combo, in {combo.unit}",
        "share of moves",
    )


def spreads(view: View, canvas: Canvas) -> Iterator[Chart]:
    own = (chart for chart in view.game.charts if isinstance(chart, Spread))
    for spread in (Spread("score", "Score distribution", "score"), *own):
        yield from _spread(view, canvas, spread)


def _spread(view: View, canvas: Canvas, spread: Spread) -> Iterator[Chart]:
    column = game_columns(view.game)[spread.column]

    def values(setup: Setup) -> Array:
        if not column.applies(setup.rules):
            return np.zeros(0)
        sample = view.run.sample(setup)
        found, chosen = sample[spread.column], chosen_games(spread.among, sample)
        return found if chosen is None else found[chosen]

    # The first games are a fair sample, and enough to choose bins by.
    heads = [values(setup)[:20_000].copy() for setup in view.setups(view.colored, canvas.bots)]
    if not (heads := [head for head in heads if len(head)]):
        return
    edges = _edges(heads, column.scale)

    def draw(axes: Axes, setup: Setup) -> None:
        if len(found := values(setup)):
            shares = np.histogram(found, len(edges) - 1, (edges[0], edges[-1]))[0] / len(found)
            axes.stairs(shares, edges, linewidth=1.6, **canvas.style(setup.variant))

    figure, axes = canvas.each_setup(draw, view.colored)
    as_percent(axes.yaxis)
    as_numbers(axes.xaxis, whole=column.scale == 1)
    if column.unit == "share":
        as_percent(axes.xaxis)
    canvas.variant_legend(figure, others=False)
    games = "games" if spread.among == "all" else f"games {spread.among}"
    caption = f"{column.label}: {column.meaning}. The highest 0.5% or so may lie beyond the chart."
    x = column.label.lower() if column.unit == "share" else column.unit
    yield canvas.finish(figure, spread.name, spread.title, caption, x, f"share of {games}")


def _edges(samples: list[Array], scale: int) -> Array:
    """Bins that each hold equally many of the values possible, or the chart would show a comb."""
    whole = [np.round(sample.astype(float) * scale).astype(np.int64) for sample in samples]
    least = min(int(sample.min()) for sample in whole)
    most = max(int(np.quantile(sample, 0.995, method="higher")) for sample in whole)
    grain = int(np.gcd.reduce(np.concatenate(whole) - least)) or 1
    width = grain * ((most - least) // (grain * _BINS) + 1)
    return np.asarray((least - grain / 2 + width * np.arange((most - least) // width + 2)) / scale)
