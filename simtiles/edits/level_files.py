"""Writing confirmed values into level files: all or none, and only if they load as meant."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from simtiles.core.errors import InputError
from simtiles.play.pool import Pool
from simtiles.play.repeats import check_repeats, marks_agree, marks_of
from simtiles.scenario.derived import level_alone
from simtiles.scenario.fingerprint import fingerprint
from simtiles.scenario.layers import Layer, dotted, nest, overlay
from simtiles.scenario.level_reader import KitNumbers, Level, MappedFields, OwnKeys
from simtiles.scenario.load import build
from simtiles.scenario.model import Scenario, Setup, source_of
from simtiles.scenario.reader import read_again
from simtiles.scenario.schema import BASE
from simtiles.store.destinations import LEVEL, Destination, check_destinations
from simtiles.store.files import path_from, write_files
from simtiles.store.run import Run

if TYPE_CHECKING:
    from simtiles.scenario.mapping.writer import LevelWriter

# Each level's new values, and the setups that were confirmed with them.
Rewrites: TypeAlias = Mapping[str, tuple[Mapping[str, Any], Sequence[Setup]]]


@dataclass(frozen=True)
class Rewritten:
    files: list[Path]
    left: list[str]  # the levels whose files cannot say what was confirmed


def level_writers(scenario: Scenario) -> "dict[str, LevelWriter]":
    """For each level that a mapping read."""
    source = source_of(scenario)
    levels = source.levels.items()
    mapped = {n: (e.file, e.origin) for n, e in levels if e.file and type(e.origin) is MappedFields}
    if not (mapped and (mapping := source.level_reader().mapping)):
        return {}
    from simtiles.scenario.mapping.paths import find
    from simtiles.scenario.mapping.writer import LevelWriter

    files = {
        file: mapping.document(o.content, file).fields for file, o in dict(mapped.values()).items()
    }
    pack = {name: find(files[file], origin.path) for name, (file, origin) in mapped.items()}
    writer = LevelWriter.of(mapping, pack.values())
    return {name: writer.at(fields) for name, fields in pack.items()}


def writable_files(scenario: Scenario, keys: Mapping[str, Collection[str]]) -> dict[str, str]:
    """The files, from the scenario's folder, of the levels that have a place for these rules."""
    source, folder = source_of(scenario), Path(scenario.file or ".").parent
    mapping = source.level_reader().mapping

    def has_place(level: Level, key: str) -> bool:
        if isinstance(level.origin, KitNumbers):
            return key in level.origin.places
        if isinstance(level.origin, MappedFields) and mapping:
            fields = (*mapping.rules, *mapping.notation.GRIDS, "goals")
            return any(f"{key}.".startswith(f"{field}.") for field in fields)
        return bool(level.origin)

    levels = ((name, source.levels[name]) for name in keys)
    return {
        name: path_from(folder, level.file)
        for name, level in levels
        if level.file and all(has_place(level, key) for key in keys[name])
    }


def check_level_files(scenario: Scenario, names: Iterable[str]) -> None:
    levels = map(source_of(scenario).levels.__getitem__, names)
    _check_files(dict.fromkeys(level.file for level in levels if level.origin and level.file))


def _check_files(files: Iterable[Path]) -> None:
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
            (now.rules, now.bots, now.top.max_moves, now.top.level_format)
            == (source.rules, source.bots, scenario.max_moves, source.top.level_format)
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


def rewrite_levels(scenario: Scenario, changes: Rewrites, confirmed: Run, pool: Pool) -> Rewritten:
    levels, by_file = source_of(scenario).levels, defaultdict(list)
    for name in changes:
        if levels[name].origin and (file := levels[name].file):
            by_file[file].append(name)
    contents: dict[Path, bytes] = {}
    done: set[str] = set()
    if by_file:
        refuse_if_edited(scenario, "--write", confirmed, pool)
        drafter = _Rewriter(scenario, changes)
        for file, names in by_file.items():
            drafts, written = drafter.contents(file, names)
            contents |= drafts
            done.update(written)
        for file, names in by_file.items():  # last, so that no save can slip in unseen
            drafter.refuse_if_saved(file, names[0])
    _check_files(contents)
    write_files(contents)
    return Rewritten(list(contents), [name for name in changes if name not in done])


def _meaning(setup: Setup) -> dict[str, Any]:
    """Its rules, however they are spelled: a file may have `jelly1` for an edit's `jelly`."""
    return setup.game.notation.meaning(setup.rules, dotted(setup.written_rules))


class _Rewriter:
    def __init__(self, scenario: Scenario, changes: Rewrites) -> None:
        self._scenario, self._changes, source = scenario, changes, source_of(scenario)
        self._levels, self._reader = source.levels, source.level_reader()
        self._writers = level_writers(scenario)
        self._readers = Counter(path for level in source.levels.values() for path in level.beside)

    def refuse_if_saved(self, file: Path, name: str) -> None:
        was, now = self._levels[name], dict(self._reader.read(file)).get(name)
        if not now or (now.layer, now.checksum) != (was.layer, was.checksum):
            raise InputError(
                f"--write: {file} was edited meanwhile; run it again. Nothing was changed"
            )

    def contents(self, file: Path, names: list[str]) -> tuple[dict[Path, bytes], list[str]]:
        """New contents for these levels of one file, and the levels that are changed in them."""
        from simtiles.scenario.level_edits import with_kit_numbers

        self.refuse_if_saved(file, names[0])
        origin, drafts = self._levels[names[0]].origin, None
        if isinstance(origin, OwnKeys):
            return {file: self._of_our_keys(file, names[0])}, names
        if isinstance(origin, KitNumbers):
            drafts = with_kit_numbers(file, origin, self._new_values(names[0]))
        else:
            with suppress(InputError):
                drafts, names = self._mapped(file, names)
        if not drafts or any(self._readers[path] > 1 for path in drafts):
            return {}, []
        read = dict(self._reader.read(file, drafts))
        is_right = all(name in read and self._is_as_confirmed(name, read[name]) for name in names)
        return (drafts, names) if is_right and self._keeps_others(file, names, read) else ({}, [])

    def _mapped(self, file: Path, names: list[str]) -> tuple[dict[Path, bytes], list[str]]:
        from simtiles.scenario.level_edits import with_mapped_fields

        places, held = {}, []
        for name in names:
            writer, origin = self._writers[name], self._levels[name].origin
            fields = writer.with_values(self._new_values(name), self._changes[name][1][0].rules)
            if fields is not None and isinstance(origin, MappedFields):
                places[origin.path] = fields
                held.append(name)
        return {file: with_mapped_fields(file, writer.mapping, places)} if held else {}, held

    def _new_values(self, name: str) -> dict[str, Any]:
        """Without those that the level has already, which its file need not be able to say."""
        values, own = self._changes[name][0], self._first_setup(name, self._levels[name]).rules
        return {key: new for key, new in values.items() if new != own.value_of(key.split("."))}

    def _keeps_others(self, file: Path, names: list[str], read: Mapping[str, Level]) -> bool:
        others = read.keys() - set(names)
        return all(n in self._levels and read[n].layer == self._levels[n].layer for n in others)

    def _is_as_confirmed(self, name: str, level: Level) -> bool:
        try:
            loaded = self._setups(name, level)
        except InputError:
            return False
        return all(
            _meaning(setup) == _meaning(loaded[setup.bot])
            and setup.settings.model_dump() == loaded[setup.bot].settings.model_dump()
            for setup in self._changes[name][1]
        )

    def _of_our_keys(self, file: Path, name: str) -> bytes:
        from simtiles.scenario.level_edits import with_own_keys

        values, confirmed = self._changes[name]
        for _ in range(2):
            content = with_own_keys(file, self._allowing_for_add(values, name))
            level = self._reader.read(file, {file: content})[0][1]
            if self._is_as_confirmed(name, level):
                return content
            # A new value can change another rule's default, as a first move limit stops the clock.
            theirs, ours = map(
                _meaning, (confirmed[0], self._setups(name, level)[confirmed[0].bot])
            )
            values = dict(values) | {
                key: value
                for key, value in dotted(confirmed[0].written_rules).items()
                if value is not None and theirs.get(key) != ours.get(key)
            }
        raise InputError(
            f"--write: {file} would not load as what was confirmed, since something else overrides "
            f"{', '.join(values)}; change it by hand. Nothing was changed"
        )

    def _allowing_for_add(self, values: Mapping[str, Any], name: str) -> dict[str, Any]:
        """A level's `add` stays, so what is written is less by that. If it cannot be, it is 0."""
        level, written = self._levels[name], dict(values)
        for key in level.layer.add.keys() & values.keys():
            rest = {key: round(values[key] - level.layer.add[key], 12)}
            try:
                rules = overlay(dict(level.layer.rules), nest({**values, **rest}))
                over = replace(level, layer=replace(level.layer, rules=rules))
                fits = self._first_setup(name, over).rules.value_of(key.split(".")) == values[key]
            except InputError:
                fits = False
            written |= rest if fits else {f"add.{key}": 0}
        return written

    def _first_setup(self, name: str, level: Level) -> Setup:
        return next(iter(self._setups(name, level).values()))

    def _setups(self, name: str, level: Level) -> dict[str, Setup]:
        source = source_of(self._scenario)
        alone = replace(
            source,
            levels={name: level},
            variants={BASE: Layer("")},
            checks=(),
            only={"bot": source.only.get("bot", ())},
            skipped={},
        )
        return {setup.bot: setup for setup in build(alone).setups}
