"""A baseline as JSON that git can merge: no line of it depends on more than one level.

What many entries have in common stands once, at the top: the rules' defaults, the names of the
game's minor metrics, and tables among the settings, such as a bot's weights or a model of players.
"""

import json
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from simtiles.checks.baseline import Baseline, BaselineEntry
from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.core.game import Declaration
from simtiles.core.settings import BaseRules
from simtiles.scenario.evidence import hash_of
from simtiles.scenario.files import read_text
from simtiles.scenario.metrics import metrics_of
from simtiles.scenario.model import KEYS, Scenario
from simtiles.store.files import checksum, to_json
from simtiles.store.migrations import entry_needs_seal, migrated_entry

FORMAT = 3
_MAX_BYTES = 100_000_000
_LISTS = ("entries", "journeys", "journey_setups")
_BY_LINE = ("shared", "verdicts", "metrics")
_ALWAYS = (*KEYS, "digest", "settings", "metrics")
_MAJOR = ("win_rate", "moves", "score", "goal_left")  # a reviewer can read these in a diff
_TIGHT = (",", ":")


def read_baseline(path: Path, scenario: Scenario) -> Baseline:
    text = read_text(path, _MAX_BYTES)
    try:
        stored = json.loads(text)
        if stored["format"] > FORMAT:
            raise InputError(
                f"{path}: this baseline has format {stored['format']}; upgrade simtiles"
            )
        lists = {n: [_read(e, stored, path) for e in stored[n]] for n in _LISTS if n in stored}
        baseline = Baseline.model_validate(stored | lists)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        remedy = "write one with --save-baseline"
        if "\n<<<<<<< " in text:
            raise InputError(f"{path}: it holds a conflict from a merge; {remedy}") from None
        raise InputError(f"{path}: not a baseline that this simtiles can read; {remedy}") from None
    if stored["format"] < FORMAT:
        baseline.stamp(baseline.journeys)
    if baseline.game != scenario.game_name:
        raise InputError(f"{path}: this baseline is of {baseline.game}; give one of this game")
    return baseline


def _read(written: Json, stored: Json, path: Path) -> Json:
    entry = {key: value for key, value in written.items() if key != "checksum"}
    if stored["format"] < FORMAT:
        seal, entry = checksum(to_json(entry, None)), migrated_entry(entry, stored)
    else:
        entry["settings"] = {
            key: stored["shared"][value["shared"]] if isinstance(value, dict) else value
            for key, value in entry["settings"].items()
        }
        if "rules" in entry:
            entry["rules"] = stored["defaults"] | entry["rules"]
        minor = zip(stored["minor"], entry.pop("minor", ()), strict=False)
        entry["metrics"] |= {name: figures for name, figures in minor if figures}
        seal = _seal(entry, stored["rules_version"])
    if entry_needs_seal(written, stored) and written.get("checksum") != seal:
        names = ", ".join(f"{key} {written[key]}" for key in KEYS)
        raise InputError(
            f"{path}: the entry for {names} is damaged or was edited; "
            "restore the file, or save it again with --save-baseline"
        )
    return entry


def _seal(entry: Json, rules_version: int) -> str:
    """Each entry has its own, so that changes to different levels merge."""
    return checksum(json.dumps([entry, rules_version], sort_keys=True))


def baseline_text(baseline: Baseline, game: Declaration) -> str:
    """Nothing in it varies by machine, so that a diff shows only what changed."""
    defaults, shared = defaults_of(game.rules), dict[str, Json]()
    minor = [name for name in metrics_of(game) if name not in _MAJOR]
    lists = {
        name: ",\n".join(
            _block(_written(entry, baseline.rules_version, defaults, minor, shared))
            for entry in entries
        )
        for name in _LISTS
        if (entries := getattr(baseline, name))
    }
    head = {"format": FORMAT, "game": baseline.game, "rules_version": baseline.rules_version}
    head |= {"reads": baseline.reads} if baseline.reads else {}
    head |= {"defaults": defaults, "minor": minor, "shared": dict(sorted(shared.items()))}
    parts = [_lines(head, "")]
    parts += [f'"{name}": [\n{blocks}\n]' for name, blocks in lists.items()]
    return "{\n" + ",\n".join(parts) + "\n}\n"


def defaults_of(rules: type[BaseRules]) -> Json:
    fields = ((field.alias or key, field) for key, field in rules.model_fields.items())
    return {key: to_jsonable_python(field.default) for key, field in fields if _has_default(field)}


def without_defaults(rules: Json, defaults: Json) -> Json:
    """By their text, since 3 equals 3.0, and a table equals itself in any order."""
    return {k: v for k, v in rules.items() if k not in defaults or repr(v) != repr(defaults[k])}


def _has_default(field: FieldInfo) -> bool:
    return not field.is_required() and field.default_factory is None


def _written(
    entry: BaselineEntry, version: int, defaults: Json, minor: list[str], shared: dict[str, Json]
) -> Json:
    written = {key: value for key, value in vars(entry).items() if value or key in _ALWAYS}
    if entry.rules:
        written["rules"] = defaults | entry.rules
    written["checksum"] = _seal(written, version)
    if entry.rules:
        written["rules"] = without_defaults(entry.rules, defaults)
    written["metrics"] = named = dict(entry.metrics)
    if any(others := [named.pop(name, 0) for name in minor]):
        written["minor"] = others
    written["settings"] = dict(entry.settings)
    for key, value in entry.settings.items():
        if isinstance(value, dict):
            shared[name := hash_of([json.dumps(value)])] = value
            written["settings"][key] = {"shared": name}
    return written


def _block(entry: Json) -> str:
    return "{\n" + _lines(entry, " ") + "\n}"


def _lines(fields: Json, indent: str) -> str:
    def text(key: str, value: Any) -> str:
        if key == "minor":
            return json.dumps(value, separators=_TIGHT)
        if key not in _BY_LINE or not value:
            return json.dumps(value, ensure_ascii=False)  # a rule may be Infinity
        rows = (f"{json.dumps(k)}: {json.dumps(v, separators=_TIGHT)}" for k, v in value.items())
        return "{\n" + ",\n".join(f"{indent} {row}" for row in rows) + f"\n{indent}}}"

    return ",\n".join(f'{indent}"{key}": {text(key, value)}' for key, value in fields.items())
