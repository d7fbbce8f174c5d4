"""Which setups a check must play, given what its baseline already answers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from simtiles.checks.baseline import Baseline, hash_of_reads, inputs_of
from simtiles.checks.coverage import covered
from simtiles.checks.results import change_bounds
from simtiles.play.pool import Pool
from simtiles.play.repeats import marks_agree
from simtiles.scenario.fingerprint import fingerprint
from simtiles.scenario.load import known_checks
from simtiles.scenario.metrics import applies, parse_metric
from simtiles.scenario.model import KEYS, Scenario, Setup
from simtiles.scenario.schema import BASE


def left_to_play(
    scenario: Scenario, baseline: Baseline, held: Iterable[Setup], pool: Pool
) -> Scenario | None:
    """None if the baseline answers everything. `held` have games that must not be thrown away.

    It has every level, variant and bot of those that are wanted, as tables and reports expect.
    """
    unanswered = _unanswered(scenario, baseline, _reads_now(scenario, baseline, pool))
    wanted = [each for s in (*unanswered, *held) for each in (s, *s.rests_on)]
    if not wanted:
        return None
    levels, variants, bots = ({getattr(setup, key) for setup in wanted} for key in KEYS)
    left = scenario.keeping(
        setup
        for setup in scenario.measured
        if setup.level in levels and setup.variant in variants and setup.bot in bots
    )
    return replace(left, checks=known_checks(left.checks, left.setups))


def _reads_now(scenario: Scenario, baseline: Baseline, pool: Pool) -> str | None:
    """None where the plugins' first games show that the baseline cannot answer for them."""
    first, now = pool.first_evidence, baseline.evidence_now
    if first.unseen or not first.reads.items() <= now.reads.items():
        return None
    reads = hash_of_reads(now)
    for setup in (setup for setup in scenario.setups if setup.plugins):
        entry = baseline.by_key.get(setup.key)
        if entry and entry.inputs == inputs_of(scenario, setup, reads):
            played = pool.first_games.get(fingerprint(scenario, setup), "")
            if not marks_agree(entry.first_games, played):
                return None
    return reads


def _unanswered(scenario: Scenario, baseline: Baseline, reads: str | None) -> Iterator[Setup]:
    entries = baseline.by_key
    inputs = {setup: inputs_of(scenario, setup, reads) for setup in scenario.measured}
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
