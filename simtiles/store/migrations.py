"""What earlier releases stored, made into what this one stores. No other module knows of it.

Nothing is changed on disk: a manifest is migrated as its folder opens, and a table as it is read.
"""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any, cast

import polars as pl

from simtiles.builtin import find_game
from simtiles.core.batch import Json
from simtiles.scenario.metrics import is_known, parse_metric
from simtiles.scenario.model import KEYS
from simtiles.store.manifest import Manifest, StoredTarget
from simtiles.store.parts import SHARED_COLUMNS, Part, find_parts, scan_parts
from simtiles.store.tables import ALWAYS, TABLES, damaged_table

# The goal of `goals.crates` was named `crates`, and the last release took both names.
_RENAMED = {f"{figure}_crates": f"{figure}_crate" for figure in ("unmet", "bottleneck", "left")}
_OLD_NAME = rf"\b({'|'.join(_RENAMED)})\b"
_HOLDING_METRICS = ("metric", "metrics", "asked", "columns")
LATER_COLUMNS = ("longest_stall", "longest_stall_low", "longest_stall_high")  # of `levels.csv`
# Rules whose default has changed since format 1, which did not store them.
_FORMAT_1_RULES = {"match3": {"gravity": "past"}}


def needs_seal(manifest: Manifest) -> bool:
    return manifest["format"] > 1 or "checksum" in manifest


def migrated_manifest(stored: Any, folder: Path) -> Manifest:
    """It may be one that was migrated and written again, which keeps its format's number."""
    scenario = {
        "skipped": {},
        "heat": False,
        "stars": [0.75, 0.5, 0.1],
        "players": None,
        "own_game": None,
        **stored["scenario"],
    }
    usual = {"targets": [], "fresh": False, "build": "", "origin": None, "answered": 0}
    manifest = {**usual, "plugins_from_here": stored["plugins"], **stored, "scenario": scenario}
    manifest["timing"] = {"kept_games": 0, "played_games": None, **stored["timing"]}
    manifest["checks"] = [{"games": None, "edit": "", **result} for result in stored["checks"]]
    if manifest["format"] == 1 and "columns" not in scenario:
        _fill_in_format_1(manifest, folder)
    if study := manifest["study"]:
        _fill_in_outcomes(study, scenario["games"])
    if manifest["format"] < 3 or "unmet_crates" not in scenario["columns"]:
        manifest = _with_new_names(manifest) if _is_of_old_match3(manifest) else manifest
    return cast(Manifest, manifest)


def _fill_in_format_1(manifest: Json, folder: Path) -> None:
    scenario = manifest["scenario"]
    game, sound = find_game(scenario["game"]), filter(Part.is_sound, find_parts(folder))
    names = [name for part in islice(sound, 1) for name in pl.read_parquet_schema(part.read())]
    scenario["columns"] = [name for name in names if name not in (*KEYS, "won", *SHARED_COLUMNS)]
    for setup in scenario["setups"]:
        setup["rules"] = {**_FORMAT_1_RULES.get(game.name, {}), **setup["rules"]}
    for result in manifest["checks"]:
        metric = _new_name(result["metric"])
        result["unit"] = parse_metric(metric, game).unit if is_known(metric, game) else ""
    manifest["tables"] = {name: None for name in TABLES if (folder / f"{name}.csv").exists()}


def _fill_in_outcomes(study: Json, games: int) -> None:
    """Targets were judged on the run's own games, and format 1 said only if they were reached."""
    for outcome in study.get("outcomes", ()):
        met = "nearest" if outcome["least"] == outcome["most"] else "reached"
        usual = {"status": met if outcome["reached"] else "missed", "reason": "", "games": games}
        outcome |= {**usual, "games_needed": None, "own": None, "own_is_nearer": False, **outcome}
    for level in study["levels"] if study["kind"] in ("suggest", "generate") else ():
        for each in level.get("suggestions", [level]):
            each["outcomes"] = [{"games": games, **outcome} for outcome in each["outcomes"]]


def _is_of_old_match3(manifest: Any) -> bool:
    return (manifest["scenario"]["game"], manifest["versions"]["simtiles"]) == ("match3", "0.1.0")


def _has_old_names(manifest: Manifest) -> bool:
    """Of a migrated one. An element of a user's may really be named `crates`."""
    return _is_of_old_match3(manifest) and "unmet_crates" not in manifest["scenario"]["columns"]


def _new_name(metric: str) -> str:
    return re.sub(_OLD_NAME, lambda found: _RENAMED[found[0]], metric)


def _with_new_names(value: Any, key: str = "") -> Any:
    if isinstance(value, dict) and key != "setups":
        return {name: _with_new_names(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_new_names(item, key) for item in value]
    return _new_name(value) if isinstance(value, str) and key in _HOLDING_METRICS else value


def remembered_targets(manifest: Manifest) -> list[StoredTarget]:
    """Format 2 has them only in its manifest."""
    return manifest["targets"] if manifest["format"] == 2 else []


def migrated_table(table: pl.DataFrame, path: Path, manifest: Manifest) -> pl.DataFrame:
    # Format 1 has no checksums, but every setup has rows in these tables.
    is_unsure = path.stem in ALWAYS and not manifest["tables"].get(path.stem)
    if is_unsure and table.select(KEYS).n_unique() < len(manifest["digests"]):
        raise damaged_table(path)
    for column in {"metric", "name"} & set(table.columns) if _has_old_names(manifest) else ():
        if len(old := table[column].filter(table[column].str.contains(_OLD_NAME)).unique()):
            renamed = pl.col(column).replace({name: _new_name(name) for name in old})
            table = table.with_columns(renamed).unique(maintain_order=True)
    return table


def stored_names(manifest: Manifest) -> dict[str, str]:
    """The counters that its parts hold under another name."""
    is_old = manifest["format"] < 3 and _has_old_names(manifest)
    columns = manifest["scenario"]["columns"] if is_old else ()
    return {new: old for old, new in _RENAMED.items() if new in columns}


def scan_games(parts: Sequence[Part], manifest: Manifest) -> pl.LazyFrame:
    old = stored_names(manifest)
    if manifest["format"] == 2:  # in which a part has only its own setup's counters
        counters = [old.get(name, name) for name in manifest["scenario"]["columns"]]
        first = pl.read_parquet_schema(parts[0].read())
        schema = {name: kind for name, kind in first.items() if name not in counters}
        schema |= {name: first.get(name, pl.Int64()) for name in counters}
        games = scan_parts(parts, schema=schema, missing_columns="insert")
        games = games.with_columns(pl.col(counters).fill_null(0))
    else:
        games = scan_parts(parts)
    return games.rename({stored: name for name, stored in old.items()}) if old else games


def entry_needs_seal(entry: Json, baseline: Json) -> bool:
    return baseline["format"] > 1 or "checksum" in entry


def migrated_entry(entry: Json, baseline: Json) -> Json:
    """Of a baseline before format 3, which has no rules. It answers to a metric's new name too."""
    metrics = {name: _as_list(found) for name, found in entry["metrics"].items()}
    renamed = {_new_name(name): found for name, found in metrics.items() if "_crates" in name}
    kept = {key: entry[key] for key in (*KEYS, "digest", "settings")}
    played = {"build": "", "seed": baseline["seed"], "games": baseline["games"]}
    return kept | {"played": played, "metrics": renamed | metrics}


def _as_list(found: Json) -> list[float | None]:
    low = found["mean"] - found["reach"] if found.get("reach") else found["low"]
    return [found["mean"], low, found["high"], found["n"], *(found.get("capped") or ())]
