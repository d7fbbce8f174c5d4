"""The section of a report on deals."""

from collections.abc import Iterator

import numpy as np

from simtiles.report.boards.vectors import Art
from simtiles.report.canvas import Canvas, Chart, as_numbers, as_percent
from simtiles.report.journeys.luck import confirmed_table, luck_table
from simtiles.report.palette import COLORS
from simtiles.report.section import Section
from simtiles.report.view import View

_MOST_ROWS, _MOST_PANELS, _COLUMNS = 300, 16, 4


def sections(view: View, canvas: Canvas, _: Art) -> Iterator[Section]:
    intro = (
        "A deal is a game's opening and the colors that will arrive. Each of "
        f"{view.study['deals']:,} deals was tried {view.study['tries']:,} times, with other "
        "choices and other chance. What the deal decides is its share of the variance of winning. "
        "A kind deal is one of the tenth that won most, and a harsh deal one of the tenth that "
        "won least; their win rates are from fresh tries."
    )
    confirmed = [confirmed_table(view, _MOST_ROWS)] if view.study["confirmed"] else []
    yield Section(
        "The luck of the deal",
        intro,
        [luck_table(view, _MOST_ROWS)],
        [_spread(view, canvas)],
        confirmed,
    )


def _spread(view: View, canvas: Canvas) -> Chart:
    levels = view.levels[:: -(-len(view.levels) // _MOST_PANELS)]
    table, tries = view.run.table("deals"), view.study["tries"]
    titles = [canvas.label(level, 20) if view.levels[1:] else "" for level in levels]
    figure, panels = canvas.panels(titles, 1.3, len(levels) > 1, min(len(levels), _COLUMNS))
    step = -(-(tries + 1) // 20)  # every bar holds as many counts of wins
    edges = (np.arange(0, tries + 1 + step, step) - 0.5) / tries
    for axes, level in zip(panels, levels, strict=True):
        axes.hist(table.filter(**view.leads[level].names)["win_rate"], edges, color=COLORS[0])
        axes.set_xticks([0, 0.5, 1])
        as_percent(axes.xaxis)
        as_numbers(axes.yaxis, whole=True)
    caption = f"For the {view.lead_bot} bot. Some of each spread is the noise of {tries:,} tries."
    caption += f" {len(levels)} of {len(view.levels):,} levels are drawn." * (levels != view.levels)
    return canvas.finish(
        figure, "deals", "Deals by their win rate", caption, "win rate", "deals", True
    )
