"""Which metrics a setup has, and metric expressions. Expressions are parsed, never evaluated."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, islice
from math import inf, nextafter
from typing import Any, Literal, cast

from simtiles.core.errors import InputError, suggest
from simtiles.core.game import Declaration
from simtiles.core.measures import Among, Counter, Derived, Measure, always
from simtiles.scenario.model import PlayersSetup, Scenario, Setup, game_of
from simtiles.scenario.schema import MAIN, Check
from simtiles.scenario.values import NUMBER, read_number

MetricKind = Literal["mean", "share", "percentile", "inverse", "median_survival", "mean_survival"]
_EXPRESSION = re.compile(
    r"(?P<function>mean|median|share|p[0-9]+(?:\.[0-9]+)?) ?"
    r"\( ?(\w+) ?(?P<test>.*?) ?(?:(?<![a-z])if (.+?) ?)?\)"
)


@dataclass(frozen=True)
class Metric(Measure):
    kind: MetricKind
    column: str
    per_move: bool = False
    among: Among = "all"
    within: tuple[float, float] = (1, 1)  # a share counts the values in this closed range
    outside: bool = False  # or those not in it
    rank: float = 0.5  # of a percentile


_COMMON = (
    Counter("moves", "Moves", "moves", "moves played"),
    Counter("score", "Score", "points", "the final score"),
    Counter("max_combo", "Longest combo", "combo", "the largest combo of a game"),
)
_WON = Counter("won", "Won", "share", "games won", flag=True)
_WIN_RATE = Metric(
    "win_rate", "Win rate", "share", "games won by the bot; not a human win rate", "share", "won"
)
_ATTEMPTS = Metric(
    "attempts_per_win", "Attempts per win", "games", "1 / the bot's win rate", "inverse", "won"
)
PLAYERS_METRICS = {metric.name: metric for metric in (_WIN_RATE, _ATTEMPTS)}
_SURVIVAL = (
    Metric(
        "median_survival",
        "Median survival",
        "moves",
        "the move by which half of games have ended (Kaplan-Meier)",
        "median_survival",
        "moves",
    ),
    Metric(
        "restricted_mean_survival",
        "Restricted mean survival",
        "moves",
        "the area under the survival curve, up to the longest game played",
        "mean_survival",
        "moves",
    ),
)


@lru_cache(maxsize=4096)
def game_columns(game: Declaration) -> Mapping[str, Counter]:
    """The per-game columns that expressions can name."""
    return {column.name: column for column in (*_COMMON, _WON, *game.counters)}


def metrics_of(game: Declaration, rules: object | None = None) -> dict[str, Metric]:
    """The summary's metrics under these rules; without rules, all that the game can have."""
    offered = _offered(game).items()
    return {name: metric for name, (metric, holds) in offered if rules is None or holds(rules)}


@lru_cache(maxsize=4096)
def _offered(game: Declaration) -> Mapping[str, tuple[Metric, Callable[[Any], bool]]]:
    """Each metric of a game, and whether given rules have it."""
    common = (*_COMMON[:2], replace(_COMMON[2], unit=game.combo.unit))[: 2 + game.has_combos]
    found: list[tuple[Metric, Callable[[Any], bool]]] = [(_mean(c), always) for c in common]
    if "won" in game.ends:
        found += [(_WIN_RATE, game.can_win), (_ATTEMPTS, game.can_win)]
    found += [(metric, always) for metric in _SURVIVAL]
    for reason, meaning in {**game.ends, "capped": "the game was cut off unfinished"}.items():
        text = (f"end_{reason}", f"Ended: {reason}", "share", f"games in which {meaning}")
        code = game.end_names.index(reason)
        found.append((Metric(*text, "share", "end", within=(code, code)), always))
    found += [(_mean(counter), counter.applies) for counter in game.counters]
    for counter in game.counters:
        if counter.per_move:
            names = (f"{counter.name}_per_move", f"{counter.label} per move")
            rate = (f"{counter.unit} a move", f"{counter.meaning}, over all moves")
            metric = Metric(*names, *rate, "mean", counter.name, per_move=True)
            found.append((metric, counter.applies))
    found += [(_derive(derived, game), derived.applies) for derived in game.derived]
    return {metric.name: (metric, holds) for metric, holds in found}


def _derive(derived: Derived, game: Declaration) -> Metric:
    column = game_columns(game).get(derived.expression)
    return replace(
        _mean(column) if column else _expression(derived.expression, game),
        name=derived.name,
        label=derived.label,
        unit=derived.unit,
        meaning=derived.meaning,
        among=derived.among,
    )


def headline(setups: Sequence[Setup]) -> list[Metric]:
    """The few metrics that a summary leads with."""
    metrics = []
    for name in dict.fromkeys(("win_rate", "moves", "score", *setups[0].game.headline)):
        having = (setup for setup in setups if _has(setup, name))
        metrics += [_offered(setup.game)[name][0] for setup in islice(having, 1)]
    return metrics


def _has(setup: Setup, name: str) -> bool:
    offered = _offered(setup.game)
    return name in offered and offered[name][1](setup.rules)


def parse_metric(text: str, game: Declaration) -> Metric:
    """A metric's name, or an expression. Equal expressions get one name, however spaced."""
    name, known = text.strip().lower(), _offered(game)
    if name in known:
        return known[name][0]
    if "(" not in name and " if " not in name:
        raise InputError(f"unknown metric {text[:60]!r}; {suggest(name, known)}")
    return _expression(name, game)


def named_metrics_of(setup: Setup) -> dict[str, Metric]:
    if isinstance(setup, PlayersSetup):
        return PLAYERS_METRICS
    return metrics_of(setup.game, setup.rules)


def applies(metric: Metric, setup: Setup) -> bool:
    if isinstance(setup, PlayersSetup):
        return metric.name in PLAYERS_METRICS
    if "(" not in metric.name:
        return _has(setup, metric.name)
    column = game_columns(setup.game).get(metric.column)
    has_column = column is not None and column.applies(setup.rules)
    return has_column and (metric.among == "all" or setup.can_win)


def metric_for(text: str, setups: Sequence[Setup], where: str) -> Metric:
    """Parse a metric that at least one of these setups must have."""
    try:
        metric = parse_metric(text, game_of(setups))
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    if not any(applies(metric, setup) for setup in setups):
        levels = {setup.level for setup in setups} - {MAIN}
        whose = f"level {min(levels)} has" if len(levels) == 1 else "these rules have"
        is_aimless = "won" in game_of(setups).ends and not any(s.can_win for s in setups)
        why = "no goal is set" if is_aimless else "see `simtiles describe`"
        raise InputError(f"{where}: {whose} no {metric.name}; {why}")
    return metric


def is_known(text: str, game: Declaration) -> bool:
    try:
        parse_metric(text, game)
    except InputError:
        return False
    return True


def check_metrics(scenario: Scenario) -> None:
    for where, check in placed_checks(scenario):
        try:
            metric = parse_metric(check.metric, scenario.game)
        except InputError as error:
            raise InputError(f"{where}.metric: {error}") from None
        if metric.unit == "share":
            refuse_percentages(check, metric.name, where)


def placed_checks(scenario: Scenario) -> list[tuple[str, Check]]:
    """Each with its place in the file, where journeys' checks may stand among them."""
    taken = {where for where, _ in scenario.source.journey_checks} if scenario.source else set()
    places = (f"{scenario.where}: checks[{number}]" for number in count(1))
    return list(zip((p for p in places if p not in taken), scenario.checks, strict=False))


def refuse_percentages(check: Check, share: str, where: str) -> None:
    for key in ("min", "max", "max_drop", "max_rise"):
        bound = getattr(check, key)
        if isinstance(bound, int | float) and bound > 1:
            raise InputError(
                f"{where}.{key}: {share} is a share, from 0 to 1; "
                f"for {bound:g}% write {bound / 100:g}"
            )


def _mean(column: Counter) -> Metric:
    kind: MetricKind = "share" if column.flag else "mean"
    return Metric(column.name, column.label, column.unit, column.meaning, kind, column.name)


def _expression(text: str, game: Declaration) -> Metric:
    found = _EXPRESSION.fullmatch(_tidy(text))
    if not found or (found["function"] == "share") != bool(found["test"]):
        raise _not_understood(text)
    function, name, test, among = found.groups()
    columns = game_columns(game)
    if not (column := columns.get(name)):
        raise InputError(f"unknown per-game column {name!r}; {suggest(name, columns)}")
    metric = _share(column, test, text) if test else _figure(function, column, text)
    if among is None:
        return metric
    if among not in ("won", "lost"):
        raise InputError(f"{text[:60]!r}: after `if`, write won or lost, as in p70(score if won)")
    name, meaning = f"{metric.name[:-1]} if {among})", f"{metric.meaning}, among games {among}"
    return replace(metric, name=name, label=name, meaning=meaning, among=cast(Among, among))


def _share(column: Counter, test: str, text: str) -> Metric:
    if not (read := read_test(test, text)):
        raise _not_understood(text)
    test, within = read
    name, meaning = f"share({column.name} {test})", f"games with {column.name} {test}"
    share = Metric(name, name, "share", meaning, "share", column.name)
    return replace(share, within=within, outside=test.startswith("!="))


def _figure(function: str, column: Counter, text: str) -> Metric:
    name = f"{function}({column.name})"
    if function == "mean":
        return replace(_mean(column), name=name, label=name, within=(1, inf))
    percent = 50 if function == "median" else float(function[1:])
    if not 0 < percent < 100:
        raise InputError(f"{text[:60]!r}: a percentile lies between 0 and 100, as in p90(moves)")
    meaning = f"percentile {percent:g} of {column.meaning}"
    return Metric(name, name, column.unit, meaning, "percentile", column.name, rank=percent / 100)


def _tidy(text: str) -> str:
    return " ".join(text.split()) if len(text) <= 200 else ""


def read_test(test: str, text: str) -> tuple[str, tuple[float, float]] | None:
    """A test such as "> 5" in its usual spelling, and the closed range that it names."""
    if found := re.fullmatch(rf"in ?({NUMBER}) ?\.\. ?({NUMBER})", test):
        low, high = map(read_number, found.groups())
        if low > high:
            raise InputError(f"{text[:60]!r}: the range is empty; put the smaller number first")
        return f"in {low:.15g}..{high:.15g}", (low, high)
    if not (found := re.fullmatch(rf"(<=|>=|==|!=|<|>|=) ?({NUMBER})", test)):
        return None
    sign, value = "==" if found[1] == "=" else found[1], read_number(found[2])
    ranges = {
        "<": (-inf, nextafter(value, -inf)),
        "<=": (-inf, value),
        ">": (nextafter(value, inf), inf),
        ">=": (value, inf),
    }
    return f"{sign} {value:.15g}", ranges.get(sign, (value, value))


def _not_understood(text: str) -> InputError:
    return InputError(
        f"cannot read the metric {text[:60]!r}; write mean(x), median(x), p90(x), "
        "share(x > 500), share(x in 60..120) or p70(x if won)"
    )
