"""Which setups a check must play, given what its baseline already answers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from simtiles.balance.baseline import Baseline, inputs_of
from simtiles.balance.coverage import covered
from simtiles.balance.results import change_bounds
from simtiles.scenario.load import known_checks
from simtiles.scenario.metrics import applies, parse_metric
from simtiles.scenario.model import BASE, KEYS, Scenario, Setup


def left_to_play(scenario: Scenario, baseline: Baseline, held: Iterable[Setup]) -> Scenario | None:
    """None if the baseline answers everything. `held` have games that must not be thrown away.

    It has every level, variant and bot of those that are wanted, as tables and reports expect.
    """
    wanted = [each for s in (*_unanswered(scenario, baseline), *held) for each in (s, *s.rests_on)]
    if not wanted:
        return None
    levels, variants, bots = ({getattr(setup, key) for setup in wanted} for key in KEYS)
    left = scenario.keeping(
        setup
        for setup in scenario.measured
        if setup.level in levels and setup.variant in variants and setup.bot in bots
    )
    return replace(left, checks=known_checks(left.checks, left.setups))


def _unanswered(scenario: Scenario, baseline: Baseline) -> Iterator[Setup]:
    entries = baseline.by_key
    inputs = {setup: inputs_of(scenario, setup) for setup in scenario.measured}
    same = {
        setup
        for setup, own in inputs.items()
        if own and setup.key in entries and entries[setup.key].inputs == own
    }
    yield from inputs.keys() - same
    for check in scenario.checks:
        metric = parse_metric(check.metric, scenario.game)
        for setup in covered(check, metric, scenario):
            entry = entries[setup.key] if setup in same else None
            if entry and metric.name not in entry.metrics:
                yield setup
            base = scenario.base_of(setup) if check.against == BASE else None
            if base is None or base is setup or not applies(metric, base):
                continue
            stored = entry.against_base if entry and entry.base_inputs == inputs[base] else {}
            if not inputs[base] or f"{metric.name} {change_bounds(check)}" not in stored:
                yield from (base, setup)
