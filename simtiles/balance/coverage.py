"""Which setups a check covers, and refusing a check that covers none."""

from fnmatch import fnmatchcase

from simtiles.balance.baseline import Baseline
from simtiles.core.errors import InputError
from simtiles.core.text import fold_name
from simtiles.scenario.metrics import Metric, applies, parse_metric
from simtiles.scenario.model import BASE, KEYS, PlayersSetup, Scenario, Setup
from simtiles.scenario.players import PLAYERS
from simtiles.scenario.schema import Check


def covered(check: Check, metric: Metric, scenario: Scenario) -> list[Setup]:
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
        and applies(metric, setup)
        and not (check.against == BASE and setup.variant == BASE and not has_range(check))
    ]


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)


def has_range(check: Check) -> bool:
    return check.min is not None or check.max is not None


def refuse_idle_checks(
    whole: Scenario, narrowed: Scenario, baseline: Baseline | None, saving: bool
) -> None:
    """A check that could never fail is a mistake, and is refused before any game is played."""
    if not (whole.checks or baseline or saving):
        raise InputError(f"{whole.where}: checks: there are none; add a [[checks]] table")
    entries = baseline.by_key if baseline else {}
    if baseline and not entries.keys() & whole.by_key.keys():
        raise InputError("--baseline: it shares no level, variant and bot with this scenario")
    for number, check in enumerate(whole.checks, 1):
        where, metric = f"{whole.where}: checks[{number}]", parse_metric(check.metric, whole.game)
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
        if known and not any(metric.name in entry.metrics for entry in known):
            raise InputError(
                f"{where}: the baseline has no {metric.name} for what it matches; "
                "save it again with --save-baseline"
            )
    left = any(covered(c, parse_metric(c.metric, whole.game), narrowed) for c in narrowed.checks)
    if not (left or baseline or saving):
        raise InputError(f"{whole.where}: no check covers this --level, --variant and --bot")
