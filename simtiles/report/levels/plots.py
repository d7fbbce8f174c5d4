"""Small line charts as the numbers of an SVG. Thousands of matplotlib's would not fit."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from simtiles.core.batch import Array
from simtiles.report.words import number

WIDTH, HEIGHT = 200, 99  # of the plotted area
_MOST_POINTS = 16

Series = Mapping[str, Array]  # x, y, low and high


@dataclass(frozen=True)
class Plot:
    title: str
    lines: dict[str, str]  # each one's points, by its name
    band: str
    top: str  # the label of the highest value
    ticks: list[tuple[int, int]]  # along the bottom: the place, and the number of moves
    limit: int | None  # the place of the move limit
    target: int | None = None  # its height


@cache
def _spread(count: int) -> list[int]:
    return list(np.linspace(0, count - 1, _MOST_POINTS).round().astype(int).tolist())


def plot(
    title: str,
    curves: Mapping[str, Series],
    limit: int,
    unit: str = "share",
    target: float | None = None,
) -> Plot:
    """A lone curve is drawn with its 95% band."""
    last = max(limit, 1, *(int(curve["x"][-1]) for curve in curves.values()))
    top = max(float(curve["y"].max()) for curve in curves.values())
    top = max(top, 1) if unit == "share" else top or 1

    def points(curve: Series, key: str) -> list[str]:
        x, y = curve["x"].tolist(), curve[key].tolist()
        kept = sorted({*_spread(len(x)), *([x.index(limit)] if limit in x else [])})
        return [f"{x[k] * WIDTH / last:.0f},{HEIGHT * (1 - min(y[k] / top, 1)):.0f}" for k in kept]

    only, *others = curves.values()
    band = [] if others else points(only, "low") + points(only, "high")[::-1]
    place = round(limit * WIDTH / last)
    crowded = limit and WIDTH - place < 18
    return Plot(
        title,
        {name: " ".join(points(curve, "y")) for name, curve in curves.items()},
        " ".join(band),
        number(top, unit, top / 10),
        ([(place, limit)] if limit else []) + ([] if crowded else [(WIDTH, last)]),
        place if limit else None,
        None if target is None else round(HEIGHT * (1 - target / top)),
    )
