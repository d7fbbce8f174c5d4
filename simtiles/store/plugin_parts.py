"""Which of a plugin's earlier games are shown to be those that it would play now."""

from collections.abc import Mapping, Sequence
from functools import cache

from simtiles.play.pool import Pool
from simtiles.play.repeats import check_repeats, marks_agree
from simtiles.scenario.evidence import Evidence, state_of
from simtiles.scenario.model import Scenario, Setup
from simtiles.store.parts import Part, read_evidence


def current_parts(
    offered: Mapping[str, Sequence[Part]],
    scenario: Scenario,
    of_plugins: Mapping[str, Setup],
    pool: Pool,
) -> dict[Part, Evidence]:
    """Among the parts `offered`, for some of a scenario's setups. Both are by fingerprint."""
    setups = {key: setup for key, setup in of_plugins.items() if offered.get(key)}
    if not setups:
        return {}
    if not pool.first_evidence.unseen and pool.first_games.keys().isdisjoint(setups):
        check_repeats(scenario.keeping(setups.values()), pool)
    parts = (part for key in setups for part in offered[key] if part.is_sound())
    stored, now = {part: read_evidence(part.read()) for part in parts}, cache(state_of)

    def why_not(evidence: Evidence) -> str:
        if unseen := pool.first_evidence.unseen or evidence.unseen:
            return f"it {unseen}, so nothing shows what it reads"
        changed = [read for read, state in evidence.reads.items() if now(read) != state]
        changed += [r for r, s in pool.first_evidence.reads.items() if evidence.reads.get(r) != s]
        return f"{changed[0].partition(':')[2]} has changed" if changed else ""

    reasons = {part: why_not(evidence) for part, (evidence, _) in stored.items()}
    for part in (part for part in stored if not reasons[part]):
        if not marks_agree(stored[part][1], pool.first_games.get(part.fingerprint, "")):
            reasons = dict.fromkeys(stored, "its first games are not what they were")
            break
    current = {part: evidence for part, (evidence, _) in stored.items() if not reasons[part]}
    kept = {part.fingerprint for part in current}
    if refused := next((part for part in stored if part.fingerprint not in kept), None):
        plugin = setups[refused.fingerprint].plugins[0]
        pool.watcher.say(f"The games of {plugin} are played again: {reasons[refused]}.")
    return current
