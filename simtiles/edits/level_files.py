"""Writing confirmed values into level files: all or none, and only if they load as meant."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from simtiles.core.errors import InputError
from simtiles.play.pool import Pool
from simtiles.play.repeats import check_repeats, marks_agree, marks_of
from simtiles.scenario.derived import level_alone
from simtiles.scenario.files import parse_toml
from simtiles.scenario.fingerprint import fingerprint
from simtiles.scenario.layers import Layer, dotted, nest, overlay
from simtiles.scenario.load import build
from simtiles.scenario.model import Scenario, Setup, source_of
from simtiles.scenario.reader import read_again
from simtiles.scenario.schema import BASE
from simtiles.scenario.toml_edits import edited
from simtiles.store.destinations import LEVEL, Destination, check_destinations
from simtiles.store.files import write_files
from simtiles.store.run import Run

# Each level's new values, and the setups that were confirmed with them.
Rewrites: TypeAlias = Mapping[str, tuple[Mapping[str, Any], Sequence[Setup]]]


def level_files(scenario: Scenario, levels: Iterable[str]) -> dict[str, Path]:
    """Those of these levels that can be rewritten."""
    known = source_of(scenario).levels
    return {name: path for name in levels if (path := known[name].toml)}


def check_level_files(scenario: Scenario, levels: Iterable[str]) -> None:
    files = level_files(scenario, levels).values()
    check_destinations(Destination("--write", path, LEVEL) for path in files)


def refuse_if_edited(scenario: Scenario, flag: str, confirmed: Run, pool: Pool) -> None:
    """What was confirmed rests on the scenario, and on all that its bots read, as they were."""
    source = source_of(scenario)
    plugins = {plugin for setup in scenario.setups for plugin in setup.plugins}
    try:
        now = read_again(source)
        # Weights are among a bot's settings, and one level shows those.
        alone = build(source_of(level_alone(scenario, scenario.setups[-1].level)))
        is_same = (
            (now.rules, now.bots, now.top.max_moves)
            == (source.rules, source.bots, scenario.max_moves)
            and all(setup.plays_as(scenario.by_key[setup.key]) for setup in alone.setups)
            and (not source.players or now.read_players() == source.players)
            and not any(plugin.was_edited for plugin in plugins)
            and not pool.evidence.changed()
            and (not pool.evidence.unseen or _plays_as_it_did(confirmed, pool))
        )
    except InputError:
        is_same = False
    if not is_same:
        raise InputError(
            f"{flag}: {source.where}, or a file that it reads, was edited meanwhile; run it again. "
            "Nothing was changed"
        )


def _plays_as_it_did(run: Run, pool: Pool) -> bool:
    """Where a plugin's reads cannot be seen, only its games can show an edit."""
    with pool.anew() as again:
        check_repeats(run.scenario, again, of_all=True)
    marks = ((s, again.first_games.get(fingerprint(run.scenario, s))) for s in run.scenario.setups)
    return all(marks_agree(now, marks_of(run.sample(setup))) for setup, now in marks if now)


def rewrite_levels(scenario: Scenario, changes: Rewrites, confirmed: Run, pool: Pool) -> list[Path]:
    files = level_files(scenario, changes)
    check_level_files(scenario, changes)
    if files:
        refuse_if_edited(scenario, "--write", confirmed, pool)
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
        content, text = edited(before, _allowing_for_add(values, scenario, level), str(path))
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


def _allowing_for_add(values: Mapping[str, Any], scenario: Scenario, level: str) -> dict[str, Any]:
    """A level's `add` stays, so what is written is less by that. If it cannot be, `add` is 0."""
    layer, written = source_of(scenario).levels[level].layer, dict(values)
    for key in layer.add.keys() & values.keys():
        rest = {key: round(values[key] - layer.add[key], 12)}
        try:
            over = replace(layer, rules=overlay(dict(layer.rules), nest({**values, **rest})))
            setup = next(iter(_setups(scenario, level, over).values()))
            fits = setup.rules.value_of(key.split(".")) == values[key]
        except InputError:
            fits = False
        written |= rest if fits else {f"add.{key}": 0}
    return written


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
