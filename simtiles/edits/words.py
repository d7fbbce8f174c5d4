"""What edits came to, in words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import isfinite

from simtiles.edits.suggestions import EditOutcome
from simtiles.report.view import View
from simtiles.report.words import interval, number
from simtiles.search.verdicts import TargetStatus


def figures_of(view: View, outcomes: Sequence[EditOutcome], with_before: bool) -> str:
    """As "win rate 18% to 34% ±2", for each target."""
    parts = []
    for outcome in outcomes:
        metric, low, high = view.metric(outcome["metric"]), outcome["low"], outcome["high"]
        error = (high - low) / 2 if low is not None and high is not None and isfinite(high) else 0
        before = number(outcome["before"], metric.unit, error)
        unknown = "never" if metric.kind == "inverse" else "unknown"
        start = f"{unknown if outcome['before'] is None else before} to " if with_before else ""
        whose = f"{outcome['bot']}'s " if len({o["bot"] for o in outcomes}) > 1 else ""
        after = interval(outcome["after"], low, high, metric.unit)
        parts.append(f"{whose}{metric.label.lower()} {start}{after}")
    return ", ".join(parts)


def aims_of(view: View, outcomes: Sequence[EditOutcome]) -> str:
    aims = (f"{view.metric(each['metric']).label.lower()} {each['target']}" for each in outcomes)
    return ", ".join(dict.fromkeys(aims))


def metric_of(outcome: EditOutcome, among: Sequence[EditOutcome]) -> str:
    """With its bot, as in --target, if the targets are for several."""
    is_one_bot = len({each["bot"] for each in among}) == 1
    return outcome["metric"] if is_one_bot else f"{outcome['bot']}:{outcome['metric']}"


def standing(status: TargetStatus) -> str:
    words = {"reached": "on target", "nearest": "close to target", "missed": "out of reach"}
    return words.get(status, status)


def count_standings(standings: Iterable[str]) -> str:
    counts = Counter(standings).items()
    return ", ".join(f"{count} {'is' if count == 1 else 'are'} {words}" for words, count in counts)


def whose_figures(view: View, outcomes: Iterable[EditOutcome]) -> str:
    bots = dict.fromkeys(outcome["bot"] for outcome in outcomes)
    return f"The figures are those of {' and '.join(map(view.who, bots))}, on fresh games."
