"""Numbers and rules as text, the same in every kind of output."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from math import floor, inf, isfinite, isnan, log10
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel

from simtiles.core.english import listing
from simtiles.scenario.metrics import Metric
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.values import write_value
from simtiles.store.tables import Row

NOT_PEOPLE = "Bots are not people: a bot's win rate or score is not a human one."
ON_TARGET = (
    "A level is on target if its whole interval lies within the target's range. For a single "
    "value, the interval must hold it and lie within 5% of it, or a point for a win rate; one that "
    "only comes near it is close to target."
)


def number(value: float | None, unit: str = "", error: float = 0, signed: bool = False) -> str:
    """As many digits as the error supports; without one, about four."""
    if value is None or isnan(value):
        return "n/a"
    if not isfinite(value):
        return "infinite" if value > 0 else "minus infinite"
    scale, suffix = (100, "%") if unit == "share" else (1, "")
    value, error = value * scale, error * scale
    if isfinite(error) and error > 1e-9 * abs(value):
        places = -floor(log10(error / 1.5))
    elif value == round(value):
        places = 0
    else:
        places = 3 - floor(log10(abs(value)))
    places = min(max(places, 0), 9)
    value = value if round(value, places) else 0  # never "-0"
    return f"{value:{'+' if signed and value else ''},.{places}f}{suffix}"


def interval(
    mean: float | None, low: float | None, high: float | None, unit: str = "", signed: bool = False
) -> str:
    """`17.50 ±0.02`, or both ends where the interval is lopsided."""
    if mean in (None, inf) and low is not None and isfinite(low):  # JSON stores infinity as null
        return f"at least {number(low, unit, abs(low) / 50, signed)}"
    if mean is None or low is None or isnan(mean) or isnan(low):
        return number(mean, unit, signed=signed)
    high = inf if high is None else high
    if mean == 0 and low == 0 and high == inf:
        return "0 (never seen)"
    if low == high:
        return number(mean, unit, signed=signed)
    if unit == "share" and mean in (0, 1) and 0 < high - low < 0.001:
        return "100% (99.9% to 100%)" if mean else "0% (0% to 0.1%)"
    below, above = mean - low, high - mean
    error = (high - low) / 2
    if unit != "share" and all(end % 1 == 0 for end in (mean, low, high)):  # such as a median
        error = max(error, 1.5)
    center = number(mean, unit, error, signed)
    if high == inf:
        return f"{center} (at least {number(low, unit, signed=signed)})"
    reach = max(below, above)
    # Written with ±, a figure near the end of its scale would seem to pass that end.
    overshoots = not signed and (
        low >= 0 > mean - reach or (unit == "share" and high <= 1 < mean + reach)
    )
    if isfinite(error) and abs(above - below) <= 0.15 * (high - low) and not overshoots:
        return f"{center} ±{number(reach, unit, error).removesuffix('%')}"
    return f"{center} ({number(low, unit, error, signed)} to {number(high, unit, error, signed)})"


def summary_cell(row: Row, metric: Metric) -> str:
    mark = {"lower": "≥ ", "upper": "≤ "}.get(row.get("bound") or "", "")
    if metric.unit == "share" and (row["mean"], mark) in ((1, "≥ "), (0, "≤ ")):
        mark = ""
    if row["mean"] in (None, inf) and mark:  # a bound on what is infinite says nothing more
        mark = ""
    return mark + interval(row["mean"], row["low"], row["high"], metric.unit)


def change(row: Row, metric: Metric) -> str:
    """A comparison's absolute change. That of a share is in percentage points."""
    return in_points(interval(row["diff"], row["low"], row["high"], metric.unit, signed=True))


def off_by(value: float, estimate: Iterable[float | None], metric: Metric) -> str:
    """How far a mean, with the two ends of its interval, is from a value: "3 ±2 pts under"."""
    diff, low, high = ((inf if each is None else each) - value for each in estimate)
    way, size = ("under", (-diff, -high, -low)) if diff < 0 else ("over", (diff, low, high))
    return f"{in_points(interval(*size, metric.unit))} {way}"


def figure(row: Row, name: str, unit: str = "", signed: bool = False) -> str:
    """A figure of `levels.csv` with its interval; empty if it has none."""
    ends = ("low", "high") if name == "win_rate" else (f"{name}_low", f"{name}_high")
    return (
        "" if row[name] is None else interval(row[name], row[ends[0]], row[ends[1]], unit, signed)
    )


def wanted_words(wanted: str, unit: str) -> str:
    """A target as `Target.wanted` gives it, in the way that its figures are written."""
    scale, suffix = (100, "%") if unit == "share" else (1, "")
    return re.sub(
        r"[\d.]+(e[-+]?\d+)?",
        lambda value: f"{scale * float(value[0]):,.10g}{suffix}",
        wanted.replace("..", " to "),
    )


def aim_words(metric: Metric, wanted: str) -> str:
    return f"{metric.label.lower()} {wanted_words(wanted, metric.unit)}"


def standing(status: str) -> str:
    """A target's status."""
    words = {"reached": "on target", "nearest": "close to target", "missed": "out of reach"}
    return words.get(status, status)


def count_standings(standings: Iterable[str]) -> str:
    counts = Counter(standings).items()
    return listing(f"{count:,} {'is' if count == 1 else 'are'} {words}" for words, count in counts)


def in_points(share: str) -> str:
    return f"{share.replace('%', '')} pts" if "%" in share else share


def percent(relative: float | None) -> str:
    return "n/a" if relative is None else f"{relative:+.1%}" if relative else "0%"


def some(names: Iterable[str], most: int = 6) -> str:
    listed = list(names)
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more


def linked(level: str) -> str:
    """A level's name, marked so that a page can link it. No name holds a control character."""
    return f"\x02{level}\x03"


def plain(marked: str) -> str:
    return marked.replace("\x02", "").replace("\x03", "")


def anchor(level: str) -> str:
    return quote(level, safe="")


def changed(model: BaseModel, usual: BaseModel) -> dict[str, Any]:
    """The settings in which one set of rules, or one bot, departs from another."""
    before = usual.model_dump()
    return {key: value for key, value in model.model_dump().items() if value != before.get(key)}


def is_grid(value: Any) -> bool:
    return isinstance(value, str) and "\n" in value


def assignment(key: str, value: Any) -> str:
    if is_grid(value):
        return f"its own {key}"
    return f"no {key}" if value is None else f"{key} = {write_value(value)}"


def differences(model: BaseModel, usual: BaseModel) -> str:
    return ", ".join(assignment(*item) for item in changed(model, usual).items())


def common_differences(pairs: Sequence[tuple[BaseModel, BaseModel]]) -> str:
    """The same over several levels. What is not the same on all is not given as one value."""
    all_changes, parts = [changed(*pair) for pair in pairs], []
    for key in dict.fromkeys(key for changes in all_changes for key in changes):
        after, before = ([vars(pair[side]).get(key, "") for pair in pairs] for side in (0, 1))
        numbers = all(type(value) in (int, float) for value in after + before)
        steps = {round(a - b, 9) for a, b in zip(after, before, strict=True)} if numbers else set()
        if all(value == after[0] for value in after):
            parts.append(assignment(key, next(each[key] for each in all_changes if key in each)))
        elif len(steps) == 1:
            parts.append(f"{key} += {steps.pop():g}")
        else:
            parts.append(f"{key} by level")
    return ", ".join(parts)


class Markdown(str):
    """Text that is Markdown already."""


def markdown(text: object) -> str:
    """Text that GitHub's Markdown shows as it is."""
    if isinstance(text, Markdown):
        return text
    escaped = re.sub(
        r"([\\`*\[\]<>|$&#~@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S))", r"\\\1", plain(str(text))
    )
    escaped = re.sub(r"^(\d*)([-+.)=])(?=\s|$)", r"\1\\\2", escaped)
    return escaped.replace("\n", " ")


def fenced(text: str) -> Markdown:
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return Markdown(f"{fence}\n{text}\n{fence}")


def goal_words(setup: Setup) -> str:
    """As "To win, clear all the jelly within 20 moves." Empty if nothing wins."""
    if not setup.can_win:
        return ""
    wording = setup.game.wording(setup.rules)
    goal, limit = wording.goal(), wording.limit()
    within = limit and f"{',' * (' and ' in goal)} within {limit}"
    return (
        f"To win, {goal}{within}."
        if goal
        else f"A win means that {setup.game.ends['won']}{within}."
    )


def answered_words(answered: int, setups: int) -> str:
    return (
        f"{answered:,} of {setups:,} setups are unchanged since the baseline, "
        "so they were not played; --fresh plays them all."
    )


def remarks(scenario: Scenario, answered: int) -> list[str]:
    """What a reader of the verdicts must know of where they came from."""
    lines = [answered_words(answered, len(scenario.setups))] if answered else []
    if scenario.players and scenario.players.synthetic:
        lines.append(f"The model of players was fitted on synthetic data, {scenario.players.data}.")
    return lines
