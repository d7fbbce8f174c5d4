"""The chart of how deals differ."""

import numpy as np

from simtiles.report.canvas import Canvas, as_numbers, as_percent
from simtiles.report.palette import COLORS
from simtiles.report.parts import Chart

_MOST_PANELS, _COLUMNS = 12, 2


def spread(canvas: Canvas, tries: int) -> Chart:
    view = canvas.view
    levels = view.levels[:: -(-len(view.levels) // _MOST_PANELS)]
    table = view.run.table("deals")
    titles = [canvas.label(level, 18) if view.levels[1:] else "" for level in levels]
    figure, panels = canvas.panels(titles, 1.1, columns=min(len(levels), _COLUMNS))
    step = -(-(tries + 1) // 20)  # every bar holds as many counts of wins
    edges = (np.arange(0, tries + 1 + step, step) - 0.5) / tries
    for axes, level in zip(panels, levels, strict=True):
        axes.hist(
            table.filter(**view.leads[level].names)["win_rate"], edges.tolist(), color=COLORS[0]
        )
        axes.set_xticks([0, 0.5, 1])
        as_percent(axes.xaxis)
        as_numbers(axes.yaxis, whole=True)
    caption = f"For the {view.lead_bot} bot. Some of each spread is the noise of {tries:,} tries."
    caption += f" {len(levels)} of {len(view.levels):,} levels are drawn." * (levels != view.levels)
    return canvas.finish(
        figure, "deals", "Deals by their win rate", caption, "win rate", "deals", True
    )
