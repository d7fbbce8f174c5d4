"""What edits came to, in words."""

import re
from collections.abc import Iterable, Sequence
from math import isfinite

from simtiles.core.english import listing
from simtiles.edits.suggestions import EditOutcome
from simtiles.report.view import View
from simtiles.report.words import aim_words, interval, number


def figures_of(view: View, outcomes: Sequence[EditOutcome], with_before: bool) -> str:
    """As "the win rate goes from 18% to 34% ±2", or "is 34% ±2", for each target."""
    parts = []
    for outcome in outcomes:
        metric, low, high = view.metric(outcome["metric"]), outcome["low"], outcome["high"]
        error = (high - low) / 2 if low is not None and high is not None and isfinite(high) else 0
        before = number(outcome["before"], metric.unit, error)
        unknown = "never won" if metric.kind == "inverse" else "unknown"
        goes, now = ("go", "are") if re.match(r"\w+s\b", metric.label) else ("goes", "is")
        start = (
            f"{goes} from {unknown if outcome['before'] is None else before} to"
            if with_before
            else now
        )
        whose = f"{outcome['bot']}'s " if len({o["bot"] for o in outcomes}) > 1 else "the "
        after = interval(outcome["after"], low, high, metric.unit)
        parts.append(f"{whose}{metric.label.lower()} {start} {after}")
    return listing(parts)


def aims_of(view: View, outcomes: Sequence[EditOutcome]) -> str:
    return listing(
        dict.fromkeys(aim_words(view.metric(o["metric"]), o["target"]) for o in outcomes)
    )


def metric_of(outcome: EditOutcome, among: Sequence[EditOutcome]) -> str:
    """With its bot, as in --target, if the targets are for several."""
    is_one_bot = len({each["bot"] for each in among}) == 1
    return outcome["metric"] if is_one_bot else f"{outcome['bot']}:{outcome['metric']}"


def whose_figures(view: View, outcomes: Iterable[EditOutcome]) -> str:
    bots = dict.fromkeys(outcome["bot"] for outcome in outcomes)
    return f"The figures are those of {' and '.join(map(view.who, bots))}, on fresh games."
