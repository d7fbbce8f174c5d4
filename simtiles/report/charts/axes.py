"""What the charts across variants and levels share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simtiles.core.batch import Array
from simtiles.report.canvas import NARROW, Canvas, as_numbers, as_percent
from simtiles.scenario.metrics import Metric
from simtiles.store.tables import Row

MOST_NARROW = 15  # names along a narrow chart


def column(rows: Sequence[Row], key: str) -> Array:
    values = np.array([row.get(key) for row in rows], float)
    return np.where(np.isfinite(values), values, np.nan)


def scale(axis: Any, metric: Metric) -> None:
    as_percent(axis) if metric.unit == "share" else as_numbers(axis)


def ticks(axis: Any, canvas: Canvas, names: Sequence[str], most: int) -> None:
    """`most` is for a wide chart. Names that would touch are tilted, and get more room."""
    figure = axis.get_figure()
    is_narrow = figure.get_figwidth() == NARROW
    places = range(0, len(names), -(-len(names) // (min(most, MOST_NARROW) if is_narrow else most)))
    labels = [canvas.label(names[place], 16 if is_narrow else 26) for place in places]
    longest, tilt = max(map(len, labels)), dict[str, Any]()
    if axis.axis_name == "x" and (longest + 1) * len(labels) > 9 * figure.get_figwidth():
        tilt = {"rotation": 60 if is_narrow else 35, "ha": "right", "rotation_mode": "anchor"}
        figure.set_figheight(figure.get_figheight() + 0.05 * longest)
    axis.set_ticks(places, labels, fontsize=9, **tilt)
