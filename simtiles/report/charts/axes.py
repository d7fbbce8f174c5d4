"""What the charts across variants and levels share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simtiles.core.batch import Array
from simtiles.report.canvas import Canvas, as_numbers, as_percent
from simtiles.scenario.metrics import Metric
from simtiles.store.tables import Row


def column(rows: Sequence[Row], key: str) -> Array:
    values = np.array([row.get(key) for row in rows], float)
    return np.where(np.isfinite(values), values, np.nan)


def scale(axis: Any, metric: Metric) -> None:
    as_percent(axis) if metric.unit == "share" else as_numbers(axis)


def ticks(axis: Any, canvas: Canvas, names: Sequence[str], most: int) -> None:
    places = range(0, len(names), -(-len(names) // most))
    labels = [canvas.label(names[place]) for place in places]
    tilt = axis.axis_name == "x" and sum(map(len, labels)) > 2 * most
    axis.set_ticks(
        places,
        labels,
        **({"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if tilt else {}),
    )
