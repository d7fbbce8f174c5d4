"""Drafting new levels in a pack's style, each brought to its targets."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Unpack

import polars as pl

from simtiles.core.errors import InputError
from simtiles.core.text import fold_name, tidy_name
from simtiles.edits.level_files import refuse_if_edited
from simtiles.edits.options import EditedLevels, prepare_for_edits
from simtiles.edits.suggestions import EditOutcome, EditSearch, LevelSuggestions
from simtiles.edits.words import metric_of
from simtiles.play.watcher import Watcher
from simtiles.report.words import standing
from simtiles.runner.options import Options, listed
from simtiles.runner.runner import Runner
from simtiles.scenario.layers import with_values
from simtiles.scenario.load import build
from simtiles.scenario.model import Scenario, source_of
from simtiles.scenario.reader import ScenarioLike
from simtiles.scenario.schema import BASE
from simtiles.scenario.values import check_whole_number
from simtiles.search.evaluator import on_fresh_seed
from simtiles.search.searches import search_all
from simtiles.search.verdicts import MET, TargetStatus, worst
from simtiles.sheets.levels import TOTAL
from simtiles.sheets.sheet import read_sheet
from simtiles.sheets.target_columns import PlayedLevels
from simtiles.sheets.targets import read_targets
from simtiles.stats.targets import Target, read_target
from simtiles.store.destinations import NEW, Destination, check_destinations
from simtiles.store.files import PathLike, create_files, is_safe_stem, path_from
from simtiles.store.keepsakes import Keepsakes
from simtiles.store.layout import DRAFTS
from simtiles.store.tables import table_of
from simtiles.studies.generate.distance import nearest_levels
from simtiles.studies.generate.drafts import Draft, Drafting, with_levels
from simtiles.studies.generate.new_files import NewFile, OwnFiles, new_files_of
from simtiles.studies.generate.presenter import GeneratePresenter, NewLevel, NewLevels

MOST_LEVELS, _ATTEMPTS = 500, 3
_FINE_EDITS = ("layers", "goals", "moves")  # none of them spoils a draft's picture


@dataclass(frozen=True, kw_only=True)
class Generated(EditedLevels):
    """Its run is of the new levels, on fresh games."""

    levels: list[NewLevel]

    @property
    def table(self) -> pl.DataFrame:
        return self.run.table("generated")


def generate(
    scenario: ScenarioLike,
    target: Sequence[str] = (),
    *,
    into: PathLike,
    targets: PathLike | None = None,
    count: int | None = None,
    max_games: int | None = None,
    **options: Unpack[Options],
) -> Generated:
    """Draft a level for each row of the sheet `targets`, or `count` levels for `target`.

    They follow the scenario's levels. Those that meet their targets are saved in the folder
    `into`, never over a file.
    """
    loaded = prepare_for_edits(scenario, options, max_games)
    loaded.game.drafter_type()
    common = [read_target(text, loaded) for text in listed(target)]
    if (targets and count is not None) or not (common or targets):
        raise InputError("generate needs --targets FILE.csv, or else --target with --count N")
    if loaded.names("variant") != [BASE] or options.get("overrides"):
        raise InputError("generate needs the scenario's own rules: no --variant or --set")
    check_whole_number("count", count := 1 if count is None else count, 1, MOST_LEVELS)
    forms = new_files_of(loaded)
    with Runner(loaded, options, "generate") as runner:
        if targets:
            by_level = _read_sheet(Path(targets), loaded, runner.watcher)
            aims = {name: own + common for name, own in by_level.items()}
        else:
            aims = dict.fromkeys(_free_names(loaded, Path(into), count, forms), common)
        runner.add_flags(target=listed(target), targets=targets and Path(targets), into=Path(into))
        runner.add_flags(count=None if targets else count, max_games=max_games)
        folder = runner.folder.path
        files = _new_files(aims, Path(into), forms.suffix, loaded, folder)
        drafts = _drafted(loaded, aims, forms, runner)
        new = with_levels(loaded, {name: each.file.table for name, each in drafts.items()})
        run = runner.play(on_fresh_seed(new, new.setups), aims=aims)

        contents = {name: forms.content(name, each.file) for name, each in drafts.items()}
        met = {name: files[name] for name, each in drafts.items() if each.status in MET}
        places, nearest = _places(contents, forms.suffix, met, folder), nearest_levels(new, loaded)
        levels = [
            NewLevel(
                level=name,
                status=each.status,
                outcomes=each.outcomes,
                fault=each.fault,
                nearest=nearest[name][0],
                distance=round(nearest[name][1], 4),
                file=places[name],
                path=path_from(Path(loaded.file or ".").parent, folder / places[name]),
            )
            for name, each in drafts.items()
        ]
        run.add_table("generated", table_of("generated", _rows(levels)))
        run = runner.finish_study(GeneratePresenter, NewLevels(levels=levels))
        refuse_if_edited(loaded, "--into", run, runner.pool)
        create_files({path: contents[name] for name, path in met.items()})

    notes = [f"Wrote {len(met)} level file{'s' * (len(met) != 1)} into {into}"]
    notes += [forms.note] if met and forms.note else []
    if len(met) < len(levels):
        notes.append(f"The others are in {folder / DRAFTS}")
    status = worst(level["status"] for level in levels)
    return Generated(run=run, status=status, notes=notes, levels=levels, written=[*met.values()])


class _Result(NamedTuple):
    file: NewFile
    status: TargetStatus
    outcomes: list[EditOutcome]
    fault: str


class _DraftSearch(EditSearch):
    def news(self, found: LevelSuggestions) -> str:
        return f"{self.level}: {standing(found['suggestions'][0]['status'])}."


def _drafted(
    scenario: Scenario, aims: Mapping[str, Sequence[Target]], forms: OwnFiles, runner: Runner
) -> dict[str, _Result]:
    """A level that misses its targets, or has a fault, is drafted anew a few times."""
    drafting, editor = Drafting(scenario, runner.pool, forms), scenario.game.editor_type()
    kinds = [kind for kind in editor.KINDS if kind in _FINE_EDITS]
    style = editor.style_of(drafting.pack) | ({"moves": drafting.limits} if drafting.limits else {})
    results: dict[str, _Result] = {}
    for attempt in range(_ATTEMPTS):
        drafts: dict[str, Draft] = {}
        for number, name in enumerate(aims):
            if name in results and results[name].status in MET:
                continue
            if draft := drafting.draft(name, attempt * MOST_LEVELS + number, aims[name]):
                drafts[name] = draft
            elif name not in results:
                remedy = f"; ask for {number} or fewer" if number else ""
                raise InputError(
                    f"{scenario.where}: no sound level was found for {name} that is unlike all "
                    f"the others{forms.limits}{remedy}"
                )
        searches = [
            _DraftSearch(draft.scenario, aims[name], kinds, style, writer=draft.file.writer)
            for name, draft in drafts.items()
        ]
        for found in search_all(searches, runner.pool, runner.checkpoints):
            name, first = found["level"], found["suggestions"][0]
            rules = with_values(drafts[name].scenario.setups[0].rules, first["values"])
            file = drafts[name].file.edited(first["values"], rules)
            fault = drafting.fault_of(with_levels(scenario, {name: file.table}), aims[name])
            status = "missed" if fault else first["status"]
            results[name] = _Result(file, status, first["outcomes"], fault)
    return results


def _places(
    contents: Mapping[str, bytes], suffix: str, met: Mapping[str, Path], run: Path
) -> dict[str, str]:
    """Each level's file. One that is not shown to meet its targets is kept in the run's folder."""
    keepsakes, places = Keepsakes(run), {}
    for name, content in contents.items():
        draft = f"{DRAFTS}/{name}{suffix}"
        kept = keepsakes.replace(draft, {} if name in met else {draft: content})
        places[name] = path_from(run, met[name]) if name in met else kept[draft]
    keepsakes.save()
    return places


def _read_sheet(path: Path, scenario: Scenario, watcher: Watcher) -> dict[str, list[Target]]:
    """It names levels that do not exist yet, so it is read against stand-ins."""
    played = PlayedLevels(scenario)
    sheet = read_sheet(path, lambda heading: played.metric_under(heading) is not None)
    columns = [sheet.rows[heading.key].to_list() for heading in sheet.holding("level")]
    typed = max(columns, key=lambda cells: sum(bool(re.search(r"[^\d.]", c)) for c in cells))
    names = {fold_name(n): tidy_name(n) for n in typed if n and not re.match(TOTAL, n)}.values()
    if not 0 < len(names) <= MOST_LEVELS:
        raise InputError(f"{path}: it names {len(names):,} levels; give 1 to {MOST_LEVELS}")
    source = source_of(scenario)
    stand_in = source.levels[max(scenario.setups, key=lambda setup: setup.limit_to_win).level]
    levels, only = dict.fromkeys(names, stand_in), {**source.only, "level": ()}
    stand_ins = build(replace(source, levels=levels, only=only, checks=(), skipped={}))
    return read_targets(path, stand_ins, watcher.say)


def _free_names(scenario: Scenario, into: Path, count: int, forms: OwnFiles) -> list[str]:
    taken = {*map(fold_name, source_of(scenario).levels), *_stems_in(into, forms.suffix)}
    return list(islice((name for name in forms.names() if fold_name(name) not in taken), count))


def _stems_in(folder: Path, suffix: str) -> set[str]:
    return {fold_name(path.stem) for path in folder.glob(f"*{suffix}")}


def _new_files(
    names: Iterable[str], into: Path, suffix: str, scenario: Scenario, run: Path
) -> dict[str, Path]:
    files, taken = {name: into / f"{name}{suffix}" for name in names}, _stems_in(into, suffix)
    for name, path in files.items():
        if not is_safe_stem(name):
            raise InputError(f"the level {name[:60]!r} cannot be a file's name; rename it")
        if fold_name(name) in taken:
            raise InputError(
                f"--into: {path} is there already; rename the level, or remove the file"
            )
    check_destinations((Destination("--into", path, NEW) for path in files.values()), scenario, run)
    return files


def _rows(levels: Sequence[NewLevel]) -> Iterator[tuple[object, ...]]:
    for level in levels:
        start = level["level"], level["file"], level["nearest"], level["distance"]
        for each in level["outcomes"]:
            figures = each["after"], each["low"], each["high"], each["status"]
            yield *start, metric_of(each, level["outcomes"]), *figures
