"""Which setups a check covers, and refusing a check that covers none."""

from fnmatch import fnmatchcase

from simtiles.checks.baseline import Baseline
from simtiles.checks.verdicts import guards_wins
from simtiles.core.errors import InputError
from simtiles.core.text import fold_name
from simtiles.scenario.journey import OF_A_LEVEL
from simtiles.scenario.metrics import Metric, applies, parse_metric, placed_checks
from simtiles.scenario.model import KEYS, PlayersSetup, Scenario, Setup, SetupKey
from simtiles.scenario.players import PLAYERS
from simtiles.scenario.schema import BASE, Check


def covered(check: Check, metric: Metric, scenario: Scenario) -> list[Setup]:
    return [setup for setup in matched(check, scenario) if applies(metric, setup)]


def lacking(check: Check, metric: Metric, scenario: Scenario) -> list[Setup]:
    """The setups that would escape a check, since they do not have its metric."""
    return [setup for setup in matched(check, scenario) if not applies(metric, setup)]


def names_match(check: Check, key: SetupKey) -> bool:
    patterns = (fold_name(getattr(check, name)) for name in KEYS)
    return all(map(_matches, map(fold_name, key), patterns))


def matched(check: Check, scenario: Scenario) -> list[Setup]:
    """The setups that its level, variant and bot name."""
    level, variant, bot = (fold_name(getattr(check, key)) for key in KEYS)
    # A pack may have a check for each of its thousands of levels.
    is_pattern = bool(set(level) & set("*?["))
    levels = (
        [name for name in scenario.by_level if _matches(name, level)] if is_pattern else [level]
    )
    return [
        setup
        for name in levels
        for setup in scenario.by_level.get(name, ())
        if (bot == PLAYERS or not isinstance(setup, PlayersSetup))
        and _matches(fold_name(setup.variant), variant)
        and _matches(fold_name(setup.bot), bot)
        and not (check.against == BASE and setup.variant == BASE and not has_range(check))
    ]


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)


def has_range(check: Check) -> bool:
    return check.min is not None or check.max is not None


def bounds_of(whole: Scenario) -> int:
    """How many ways its checks could fail. For a journey's, it counts all that could match."""
    count = 0
    for check in whole.checks:
        metric = parse_metric(check.metric, whole.game)
        sides = _sides(check) + guards_wins(check, metric.name)
        count += sides * len(covered(check, metric, whole))
    for _, check in whole.source.journey_checks if whole.source else ():
        is_by_level = check.metric.partition(":")[2].strip().lower() in OF_A_LEVEL
        levels = len(whole.names("level")) if is_by_level else 1
        count += _sides(check) * levels * len(whole.names("variant"))
    return count


def _sides(check: Check) -> int:
    return sum(each is not None for each in (check.min, check.max, check.max_drop, check.max_rise))


def refuse_idle_checks(
    whole: Scenario, narrowed: Scenario, baseline: Baseline | None, saving: bool
) -> None:
    """A check that could never fail is a mistake, and is refused before any game is played."""
    has_more = bool(baseline or saving or (whole.source and whole.source.journey_checks))
    if not (whole.checks or has_more):
        raise InputError(f"{whole.where}: checks: there are none; add a [[checks]] table")
    entries = baseline.by_key if baseline else {}
    for where, check in placed_checks(whole):
        metric = parse_metric(check.metric, whole.game)
        if check.against == BASE and len(whole.names("variant")) == 1:
            raise InputError(f"{where}.against: there is no variant to compare with base; add one")
        if not (setups := covered(check, metric, whole)):
            offered = "; ".join(f"{key}s: {', '.join(whole.names(key)[:10])}" for key in KEYS)
            raise InputError(
                f"{where}: it matches nothing that has {metric.name}; "
                f"check its level, variant and bot ({offered})"
            )
        if check.against != "baseline" or (saving and not baseline):
            continue
        if not baseline:
            raise InputError(f"{where}.against: there is no baseline; give --baseline FILE")
        known = [entries[setup.key] for setup in setups if setup.key in entries]
        if known and not any(e.rules or metric.name in e.metrics for e in known):
            raise InputError(
                f"{where}: the baseline has no {metric.name} for what it matches; "
                "save it again with --save-baseline"
            )
    if not (has_more or any(matched(check, narrowed) for check in whole.checks)):
        raise InputError(f"{whole.where}: no check covers this --level, --variant and --bot")
