"""Saving a baseline."""

import hashlib
import json
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from simtiles.checks.baseline import (
    BASELINE_FORMAT,
    RESULT_NUMBERS,
    Baseline,
    BaselineEntry,
    PairedResult,
    belongs,
    entry_checksum,
    hash_of_reads,
    inputs_of,
    read_baseline,
    stored_estimate,
)
from simtiles.checks.gate import Gate
from simtiles.checks.results import CheckResult
from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.play.pool import Pool
from simtiles.play.repeats import marks_of
from simtiles.scenario.evidence import Evidence
from simtiles.scenario.journey import JOURNEY
from simtiles.scenario.model import Scenario, SetupKey, bot_settings
from simtiles.scenario.schema import BASE
from simtiles.stats.tables import Summaries
from simtiles.store.destinations import Destination
from simtiles.store.files import to_json
from simtiles.store.run import Run


@contextmanager
def saving(path: Path) -> Iterator[None]:
    """Hold this from reading a baseline to writing it, so that two saves cannot cross."""
    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:16]
    user = os.getuid() if hasattr(os, "getuid") else ""  # Linux guards others' files in /tmp
    with FileLock(Path(tempfile.gettempdir(), f"simtiles-baseline-{name}-{user}.lock")):
        yield


def entries_to_keep(
    path: Path, fallback: Baseline | None, narrowed: Scenario, whole: Scenario
) -> list[BaselineEntry]:
    """Saving only some setups must not disarm the gate for the others."""
    if len(narrowed.measured) == len(whole.measured) and not whole.skipped:
        return []
    before = read_baseline(path, narrowed) if path.is_file() else fallback
    kept = [
        entry
        for entry in (before.entries if before else ())
        if entry.key not in narrowed.by_key and belongs(entry, whole)
    ]
    if kept and before and before.rules_version != narrowed.game.rules_version:
        raise InputError(
            f"--save-baseline {path}: its other entries are of another version of the rules; "
            "save it whole, without --level, --variant or --bot"
        )
    return kept


def baseline_text(
    scenario: Scenario,
    summaries: Summaries,
    results: Sequence[CheckResult],
    kept: Sequence[BaselineEntry],
    whole: Scenario,
    journeys: Sequence[BaselineEntry],
    evidence: Evidence,
    first_games: Mapping[SetupKey, str],
) -> str:
    """One line for each estimate and nothing that varies by machine, so that diffs are readable.

    `kept` are the entries of setups that have no summary.
    """
    head = {
        "format": BASELINE_FORMAT,
        "game": scenario.game_name,
        "rules_version": scenario.game.rules_version,
        "seed": scenario.seed,
        "games": scenario.games,
    }
    reads = hash_of_reads(evidence)
    if reads and evidence.reads:
        head["reads"] = sorted(evidence.reads)
    entries = {entry.key: entry.model_dump(exclude_unset=True) for entry in kept}
    paired: dict[SetupKey, dict[str, PairedResult]] = defaultdict(dict)
    for result in (result for result in results if result.against == BASE):
        own = paired[result.level, result.variant, result.bot]
        own[f"{result.metric} {result.bounds}"] = _paired_result(result)
    for setup, summary in summaries.items():
        entry: Json = {**setup.names, "digest": summary.digest, "settings": bot_settings(setup)}
        entry["inputs"] = inputs_of(scenario, setup, reads)
        if setup.key in first_games:
            entry["first_games"] = first_games[setup.key]
        if setup.key in paired and (base := scenario.base_of(setup)):
            entry |= {
                "base_inputs": inputs_of(scenario, base, reads),
                "against_base": paired[setup.key],
            }
        entries[setup.key] = entry | {
            "metrics": {m: stored_estimate(*summary.estimates(m)) for m in summary.metrics}
        }
    order = {key: place for place, key in enumerate(whole.by_key)}
    lists = {
        "entries": [entries[key] for key in sorted(entries, key=lambda k: order.get(k, len(order)))]
    }
    if journeys:
        lists["journeys"] = [entry.model_dump(exclude_unset=True) for entry in journeys]
    parts = [f'  "{name}": [\n{_blocks(own)}\n  ]' for name, own in lists.items()]
    return "{\n" + ",\n".join([_lines(head, 2), *parts]) + "\n}\n"


def _blocks(entries: Sequence[Json]) -> str:
    blocks = []
    for entry in entries:
        about = {name: value for name, value in entry.items() if name != "metrics"}
        inner = f'      "metrics": {{\n{_lines(entry["metrics"], 8)}\n      }}'
        about["checksum"] = entry_checksum(entry)
        blocks.append(f"    {{\n{_lines(about, 6)},\n{inner}\n    }}")
    return ",\n".join(blocks)


def _lines(fields: Json, indent: int) -> str:
    pairs = (f"{json.dumps(key)}: {to_json(value, None)}" for key, value in fields.items())
    return ",\n".join(" " * indent + pair for pair in pairs)


def _paired_result(result: CheckResult) -> PairedResult:
    return {
        "status": result.status,
        "reason": result.reason,
        "games_needed": result.games_needed,
        "numbers": [f"{getattr(result, name):.8g}" for name in RESULT_NUMBERS],
    }


def save(
    file: Destination,
    gate: Gate,
    run: Run | None,
    summaries: Summaries,
    results: list[CheckResult],
    journeys: list[BaselineEntry],
    pool: Pool,
) -> None:
    scenario, whole, stored = gate.scenario, gate.whole, gate.baseline
    answered = scenario.by_key.keys() - (run.scenario.by_key.keys() if run else ())
    judged = replace(scenario, games=run.scenario.games) if run else scenario
    own = [result for result in results if result.bot != JOURNEY or ":" not in result.metric]
    marks = (
        {s.key: marks_of(run.sample(s)) for s in run.scenario.setups if s.plugins} if run else {}
    )
    with saving(file.path):
        kept = entries_to_keep(file.path, stored, scenario, whole)
        entries = [*kept, *(stored.by_key[key] for key in answered if stored)]
        is_narrowed, before = len(scenario.measured) < len(whole.measured), stored
        if is_narrowed and file.path.is_file() and file.path.stat().st_size:
            before = read_baseline(file.path, scenario)
        if is_narrowed and before:
            journeys = list({e.key: e for e in (*before.journeys, *journeys)}.values())
        evidence = pool.evidence
        for other in (each for each in (stored, before) if each and entries):
            evidence = replace(evidence, reads={**other.evidence_now.reads, **evidence.reads})
        file.write(baseline_text(judged, summaries, own, entries, whole, journeys, evidence, marks))
    if kept:
        pool.watcher.say(f"{file.path} keeps {len(kept):,} entries that were not played.")
