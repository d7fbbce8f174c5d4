"""Writing confirmed values into level files: all or none, and only if they load as meant."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from simtiles.core.errors import InputError
from simtiles.scenario.editing import edited
from simtiles.scenario.files import parse_toml
from simtiles.scenario.layers import Layer, dotted
from simtiles.scenario.load import build
from simtiles.scenario.model import BASE, Scenario, Setup
from simtiles.scenario.source import source_of
from simtiles.store.files import is_held_open, is_read_only, write_files


def level_files(scenario: Scenario, levels: Iterable[str]) -> dict[str, Path]:
    """Those of these levels that can be rewritten."""
    known = source_of(scenario).levels
    return {name: path for name in levels if (path := known[name].toml)}


def refuse_unwritable(paths: Iterable[Path]) -> None:
    for path in paths:
        if is_read_only(path) or not os.access(path.resolve().parent, os.W_OK):
            raise InputError(f"--write: {path} is read-only; make it writable. Nothing was changed")
        if is_held_open(path):
            raise InputError(f"--write: {path} is open in another program; close it")


def rewrite_levels(
    scenario: Scenario, changes: Mapping[str, tuple[Mapping[str, Any], Sequence[Setup]]]
) -> list[Path]:
    """`changes` has each level's new values, and the setups that were confirmed with them."""
    files = level_files(scenario, changes)
    refuse_unwritable(files.values())
    write_files(
        {path: _content(scenario, name, path, *changes[name]) for name, path in files.items()}
    )
    return list(files.values())


def _content(
    scenario: Scenario,
    level: str,
    path: Path,
    values: Mapping[str, Any],
    confirmed: Sequence[Setup],
) -> bytes:
    before, layer = path.read_bytes(), source_of(scenario).levels[level].layer
    if _layer(edited(before, {}, str(path))[1], path) != layer:
        raise InputError(f"--write: {path} was edited meanwhile; run it again. Nothing was changed")
    for _ in range(2):
        content, text = edited(before, values, str(path))
        loaded = _setups(scenario, level, _layer(text, path))
        if all(loaded[setup.bot].plays_as(setup) for setup in confirmed):
            return content
        # A new value can change another rule's default, as a first move limit stops the clock.
        theirs, ours = (dotted(s.written_rules) for s in (confirmed[0], loaded[confirmed[0].bot]))
        values = {**values, **{k: v for k, v in theirs.items() if v not in (None, ours.get(k))}}
    raise InputError(
        f"--write: {path} would not load as what was confirmed, since something else overrides "
        f"{', '.join(values)}; change it by hand. Nothing was changed"
    )


def _layer(text: str, path: Path) -> Layer:
    return Layer.of(parse_toml(text, str(path)), f"{path}: ")


def _setups(scenario: Scenario, level: str, layer: Layer) -> dict[str, Setup]:
    source = source_of(scenario)
    alone = replace(
        source,
        levels={level: replace(source.levels[level], layer=layer)},
        variants={BASE: Layer("")},
        checks=(),
        only={"bot": source.only.get("bot", ())},
        skipped={},
    )
    return {setup.bot: setup for setup in build(alone).setups}
