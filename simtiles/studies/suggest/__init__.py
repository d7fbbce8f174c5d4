"""Small edits that bring levels to their targets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from simtiles.core import errors
from simtiles.core.errors import InputError
from simtiles.core.text import Cell, fold_name, read_cell, write_cell
from simtiles.edits.level_files import (
    Rewrites,
    Rewritten,
    check_level_files,
    level_writers,
    rewrite_levels,
    writable_files,
)
from simtiles.edits.options import EditedLevels, prepare_for_edits
from simtiles.edits.suggestions import EditSearch, LevelSuggestions, Suggestion
from simtiles.edits.words import metric_of
from simtiles.play.watcher import Watcher
from simtiles.runner.options import Options, listed
from simtiles.runner.runner import Runner
from simtiles.scenario.derived import level_alone
from simtiles.scenario.layers import with_values
from simtiles.scenario.load import load
from simtiles.scenario.model import Scenario, Setup, source_of
from simtiles.scenario.reader import ScenarioLike
from simtiles.scenario.schema import BASE
from simtiles.scenario.values import check_whole_number
from simtiles.search.evaluator import on_fresh_seed
from simtiles.search.searches import search_all
from simtiles.search.verdicts import MET, worst
from simtiles.sheets.targets import read_targets
from simtiles.stats.targets import Target, read_target
from simtiles.store.files import PathLike
from simtiles.store.run import Run
from simtiles.store.tables import table_of
from simtiles.studies.suggest.files import write_suggestions
from simtiles.studies.suggest.picking import (
    SHARED_OPTIONS,
    as_last_time,
    remember,
    search_as_before,
)
from simtiles.studies.suggest.presenter import Suggestions, SuggestPresenter

SUGGESTED, _USUAL_COUNT, _MOST_SUGGESTIONS = "suggested", 3, 20


@dataclass(frozen=True, kw_only=True)
class Suggested(EditedLevels):
    """Its run has each level as it is and with its chosen suggestion, on fresh games."""

    levels: list[LevelSuggestions]

    @property
    def table(self) -> pl.DataFrame:
        return self.run.table("suggestions")


def suggest(
    scenario: ScenarioLike,
    target: Sequence[str] = (),
    *,
    targets: PathLike | None = None,
    edit: str | Sequence[str] | None = None,
    pin: Sequence[str | Cell] = (),
    count: int | None = None,
    write: bool = False,
    pick: int | None = None,
    max_games: int | None = None,
    **options: Unpack[Options],
) -> Suggested:
    """Find up to `count` small edits, or 3, that meet each level's targets, given as in `tune`.

    `edit` lists what may change, such as "layers,blockers", and `pin` the cells that may not.
    `write` applies each level's first suggestion to its file, where that meets the targets. With
    `pick`, it applies the one of that rank which was found before; for a single level, whatever
    its status. Options that are not given are then those of the last call.
    """
    asked: dict[str, Any] = {key: options.get(key) for key in SHARED_OPTIONS}
    asked |= {"target": target, "targets": targets, "edit": edit, "pin": pin}
    asked |= {"count": count, "max_games": max_games}
    if pick is not None and (not write or options.get("fresh")):
        raise InputError("--pick takes a suggestion that was found; add --write, and no --fresh")
    loaded = prepare_for_edits(scenario, options, max_games)
    if pick is not None:
        loaded, options, asked = as_last_time(scenario, loaded, options, asked)
    count = _USUAL_COUNT if asked["count"] is None else asked["count"]
    check_whole_number("count", count, 1, _MOST_SUGGESTIONS)
    check_whole_number("pick", 1 if pick is None else pick, 1, count)
    kinds = _edit_kinds(asked["edit"], loaded)
    common = [read_target(text, loaded) for text in listed(asked["target"])]
    targets = asked["targets"] or (None if common else source_of(loaded).targets)
    if not (common or targets):
        raise InputError(
            "suggest needs --target, like --target win_rate=0.35, or --targets FILE.csv"
        )
    has_own_rules = loaded.names("variant") == [BASE] and not options.get("overrides")
    if write and not has_own_rules:
        raise InputError("--write needs the levels' own rules: no --variant or --set")
    style = loaded.game.editor_type().style_of([s.rules for s in _whole_pack(loaded).setups])
    with Runner(loaded, options, "suggest") as runner:
        aims, pins = _aims(loaded, targets, common, runner.watcher), _pins(asked["pin"], loaded)
        check_level_files(loaded, aims if write else ())
        writers = level_writers(loaded)
        searches = [
            EditSearch(level_alone(loaded, name), own, kinds, style, pins, count, writers.get(name))
            for name, own in aims.items()
        ]
        found = (
            search_as_before(searches, pick, runner)
            if pick
            else search_all(searches, runner.pool, runner.checkpoints)
        )
        remember(asked, runner.checkpoints)
        chosen = {level["level"]: level["suggestions"][(pick or 1) - 1] for level in found}

        runner.add_flags(target=[each.strip() for each in listed(asked["target"])])
        runner.add_flags(targets=asked["targets"] and Path(asked["targets"]))
        runner.add_flags(
            edit=",".join(kinds) if asked["edit"] else None, pin=list(map(write_cell, pins))
        )
        runner.add_flags(count=asked["count"], max_games=asked["max_games"])
        run = runner.play(_confirmation(loaded, searches, chosen), aims=aims)
        write_suggestions(runner.folder.path, searches, found)
        run.add_table("suggestions", table_of("suggestions", _rows(found)))
        edited = {name: each for name, each in chosen.items() if each["values"]}
        is_own_choice = pick and len(chosen) == 1
        wanted = {n: each for n, each in edited.items() if is_own_choice or each["status"] in MET}
        keys = {own["level"]: {k for s in own["suggestions"] for k in s["values"]} for own in found}
        files = writable_files(loaded, keys) if has_own_rules else {}
        writing = [name for name in wanted if write and name in files]
        study = Suggestions(edit=kinds, levels=found, pick=pick or 1, files=files, writing=writing)
        run = runner.finish_study(SuggestPresenter, study)
        changes = _changes(loaded, run, wanted) if write else {}
        done = rewrite_levels(loaded, changes, run, runner.pool)

    notes = list(_notes(done, [name for name in edited if name not in wanted]))
    if edited and not write:
        notes = ["To make suggestion N in a level's file, run this again with --write --pick N."]
    status = worst(each["status"] for each in chosen.values())
    return Suggested(run=run, status=status, notes=notes, levels=found, written=done.files)


def _notes(done: Rewritten, unmet: Sequence[str]) -> Iterator[str]:
    yield from (f"Updated {path}" for path in done.files)
    if unmet:
        yield (
            f"Not written, as they are not shown to meet their targets: {', '.join(unmet)}. "
            "To write one all the same, give its --level and --pick."
        )
    if done.left:
        yield f"Make the edits of {', '.join(done.left)} in your own editor, by their words."


def _whole_pack(scenario: Scenario) -> Scenario:
    """With any levels that --level left out, since they show the style too."""
    if not (source := scenario.source) or not source.only.get("level"):
        return scenario
    top, only = source.top.model_copy(update={"games": 1}), {**source.only, "level": ()}
    everything = replace(source, top=top, only=only, checks=())
    return load(replace(scenario, source=everything), skip_bad_levels=True, players=False)


def _edit_kinds(given: str | Sequence[str] | None, scenario: Scenario) -> list[str]:
    editor = scenario.game.editor_type()
    words = [word for text in listed(given) for word in text.lower().replace(",", " ").split()]
    for word in (word for word in words if word not in editor.KINDS):
        raise InputError(
            f"--edit: there is no edit {word[:40]!r}; {errors.suggest(word, editor.KINDS)}"
        )
    return [kind for kind in editor.KINDS if kind in (words or editor.DEFAULT_KINDS)]


def _aims(
    scenario: Scenario, sheet: PathLike | None, common: list[Target], watcher: Watcher
) -> dict[str, list[Target]]:
    own = read_targets(Path(sheet), scenario, watcher.say) if sheet else None
    aims = {}
    for level in scenario.names("level") if own is None else own:
        setups = scenario.by_level[fold_name(level)]
        fitting = [target for target in common if any(map(target.covers, setups))]
        if found := (own[level] if own else []) + fitting:
            aims[level] = found
    return aims


def _pins(pins: Sequence[str | Cell], scenario: Scenario) -> list[Cell]:
    size = (max(getattr(s.rules, side) for s in scenario.setups) for side in ("rows", "columns"))
    (rows, columns), cells = size, set()
    for pin in [pins] if isinstance(pins, str) else pins:
        text = "".join(pin.split()) if isinstance(pin, str) else ",".join(map(str, pin))
        try:
            cells.add(read_cell(text, rows, columns))
        except InputError as error:
            raise InputError(f"--pin {text[:40]}: {error}") from None
    return sorted(cells)


def _confirmation(
    scenario: Scenario, searches: Sequence[EditSearch], chosen: Mapping[str, Suggestion]
) -> Scenario:
    """The very games that confirmed each chosen suggestion, for the bots that have targets."""
    aimed = {bot for search in searches for target in search.targets for bot in target.bots}
    needed = {p.bot for s in scenario.measured if s.bot in aimed for p in s.rests_on}
    setups: list[Setup] = []
    for search in searches:
        own = [setup for setup in search.scenario.setups if setup.bot in needed]
        values = chosen[search.level]["values"]
        setups += [replace(setup, variant=BASE) for setup in own]
        setups += [replace(s, variant=SUGGESTED, rules=with_values(s.rules, values)) for s in own]
    players = scenario.players if aimed - needed else None
    return replace(on_fresh_seed(scenario, setups), players=players, heat=True)


def _rows(found: Sequence[LevelSuggestions]) -> Iterator[tuple[object, ...]]:
    for level in found:
        for rank, each in enumerate(level["suggestions"], 1):
            start = (level["level"], rank, each["file"], each["edits"], len(each["cells"]))
            for o in each["outcomes"]:
                figures = o["before"], o["after"], o["low"], o["high"], o["status"]
                yield *start, metric_of(o, each["outcomes"]), *figures, each["disagreement"] or None


def _changes(scenario: Scenario, confirmed: Run, chosen: Mapping[str, Suggestion]) -> Rewrites:
    editor, levels, changes = scenario.game.editor_type(), source_of(scenario).levels, {}
    for name, each in chosen.items():
        setups = [s for s in confirmed.scenario.setups if s.key[:2] == (name, SUGGESTED)]
        changes[name] = editor.as_typed(each["values"], levels[name].layer.rules), setups
    return changes
