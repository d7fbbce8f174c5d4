"""Saving a baseline."""

import hashlib
import json
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from simtiles.checks.baseline import (
    Baseline,
    BaselineEntry,
    Conditions,
    StoredVerdict,
    hash_of_reads,
    settings_of,
    stored_estimate,
    stored_verdict,
    verdict_name,
)
from simtiles.checks.baseline_file import baseline_text, read_baseline
from simtiles.checks.results import BASELINE, CheckResult
from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.core.version import build_name
from simtiles.play.repeats import marks_of
from simtiles.scenario.evidence import Evidence
from simtiles.scenario.model import KEYS, PlayersSetup, Scenario, Setup, SetupKey
from simtiles.search.evaluator import FolderEvaluator
from simtiles.store.destinations import Destination
from simtiles.store.run import players_digest
from simtiles.studies.check.journeys import JourneyGate, settings_of_journey


@contextmanager
def saving(path: Path) -> Iterator[None]:
    """Hold this from reading a baseline to writing it, so that two saves cannot cross."""
    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:16]
    user = os.getuid() if hasattr(os, "getuid") else ""  # Linux guards others' files in /tmp
    with FileLock(Path(tempfile.gettempdir(), f"simtiles-baseline-{name}-{user}.lock")):
        yield


def added_to(
    path: Path, fallback: Baseline | None, narrowed: Scenario, whole: Scenario
) -> Baseline | None:
    """What stays of the file. Saving only some setups must not disarm the gate for the others."""
    names_levels = narrowed.source and narrowed.source.only.get("level")
    if len(narrowed.measured) == len(whole.measured) and not (whole.skipped or names_levels):
        return None
    before = read_baseline(path, narrowed) if path.is_file() and path.stat().st_size else fallback
    if before is None:
        return None
    replaced = narrowed.by_key.keys() | {entry.key for entry in before.gone(whole, narrowed)}
    kept = [entry for entry in before.entries if entry.key not in replaced]
    if kept and before.rules_version != narrowed.game.rules_version:
        raise InputError(
            f"--save-baseline {path}: its other entries are of another version of the rules; "
            "save it whole, without --level, --variant or --bot"
        )
    stays = {key: getattr(before, key) for key in ("reads", "journeys", "journey_setups")}
    return Baseline(game=before.game, rules_version=before.rules_version, entries=kept, **stays)


def entries_of(
    scenario: Scenario, setups: Sequence[Setup], evaluator: FolderEvaluator
) -> Iterator[BaselineEntry]:
    """Of setups that have just the scenario's games. `save` adds what plugins read."""
    summaries, games = evaluator.summaries(setups, scenario.games), scenario.games
    for setup, summary in summaries.items():
        played, digest = _conditions(scenario), summary.digest
        if isinstance(setup, PlayersSetup):
            sources = evaluator.summaries(setup.sources, games).values()
            digest = players_digest(setup.model, (source.digest for source in sources))
        if setup.plugins:
            played["plugins"] = [plugin.fingerprint for plugin in setup.plugins]
            played["first_games"] = marks_of(evaluator.recorder.stored(setup, games).sample())
        content = {"rules": setup.written_rules, "settings": settings_of(setup)}
        metrics = {m: stored_estimate(*summary.estimates(m), games) for m in summary.metrics}
        fields: Json = {**setup.names, "played": played, "digest": digest, "metrics": metrics}
        yield BaselineEntry.model_validate(fields | json.loads(json.dumps(content)))


def journey_entries(
    journeys: JourneyGate, scenario: Scenario, evaluator: FolderEvaluator
) -> list[BaselineEntry]:
    figures, entries = journeys.follow(journeys.plan, scenario.games, evaluator), {}
    for guard in journeys.guards:
        key, own = guard.unjudged.key, figures[guard.unjudged.variant]
        if key not in entries:
            settings = {"plan": settings_of_journey(journeys.variations[key[1]])}
            about = {"played": _conditions(scenario), "digest": own.digest, "settings": settings}
            names = dict(zip(KEYS, key, strict=True))
            entries[key] = BaselineEntry.model_validate(names | about | {"metrics": {}})
        found = own.estimate(guard.figure)
        entries[key].metrics[guard.unjudged.metric] = stored_estimate(found, found, scenario.games)
    return list(entries.values())


def _conditions(scenario: Scenario) -> Conditions:
    seed, games, max_moves = scenario.seed, scenario.games, scenario.max_moves
    return Conditions(build=build_name(), seed=seed, games=games, max_moves=max_moves)


def save(
    file: Destination,
    new: Baseline,
    verdicts: Iterable[tuple[CheckResult, str]],
    evidence: Evidence,
    scenario: Scenario,
    whole: Scenario,
    fallback: Baseline | None,
) -> int:
    """`verdicts` come with their terms. Gives how many other entries of the file it kept."""
    by_key: dict[SetupKey, dict[str, StoredVerdict]] = defaultdict(dict)
    for result, terms in verdicts:
        if result.against != BASELINE and result.status != "skipped":
            by_key[result.key][verdict_name(result)] = stored_verdict(result, terms)
    reads, order = hash_of_reads(evidence), {key: place for place, key in enumerate(whole.by_key)}
    for entry in new.by_key.values():
        entry.verdicts = by_key[entry.key]
        if "plugins" in entry.played:
            entry.played["reads"] = reads
    with saving(file.path):
        before = added_to(file.path, fallback, scenario, whole)
        lists = {
            name: _joined(getattr(before, name) if before else (), getattr(new, name))
            for name in ("entries", "journeys", "journey_setups")
        }
        lists["entries"].sort(key=lambda entry: order.get(entry.key, len(order)))
        named = sorted(evidence.reads) if reads else []
        whole_file = new.model_copy(update={**lists, "reads": named})
        whole_file.stamp(new.journeys)
        file.write(baseline_text(whole_file, scenario.setups[0].declared))
    return len(before.entries) if before else 0


def _joined(kept: Iterable[BaselineEntry], new: Iterable[BaselineEntry]) -> list[BaselineEntry]:
    return list({entry.key: entry for entry in (*kept, *new)}.values())
