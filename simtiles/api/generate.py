"""Drafting new levels in a pack's style, each brought to its targets."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count as numbers
from itertools import islice
from pathlib import Path
from typing import Unpack

import polars as pl

from simtiles.api.designing import check_count, metric_of, prepare_design, worst_status
from simtiles.api.options import Options, listed, open_pool
from simtiles.api.producing import produce_run
from simtiles.api.tabulating import add_table
from simtiles.balance.flags import to_store
from simtiles.balance.outcomes import MET
from simtiles.balance.rewriting import refuse_if_edited
from simtiles.balance.sheet_levels import TOTAL
from simtiles.balance.sheets import read_sheet
from simtiles.balance.target_columns import Played
from simtiles.balance.targets import Target, read_target, read_targets
from simtiles.balance.tune import fresh_seed
from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.core.text import fold_name, tidy_name
from simtiles.design.distance import nearest_levels
from simtiles.design.drafting import Drafting, with_levels
from simtiles.design.sharing import search_all
from simtiles.design.suggesting import Brief
from simtiles.play.pool import Pool
from simtiles.scenario.layers import nest, overlay
from simtiles.scenario.load import build
from simtiles.scenario.model import BASE, Scenario
from simtiles.scenario.source import ScenarioLike, source_of
from simtiles.scenario.values import write_level
from simtiles.store.destinations import NEW, Destination, PathLike, check_destinations
from simtiles.store.files import create_files, is_safe_stem
from simtiles.store.folder import DRAFTS, path_from
from simtiles.store.keepsakes import Keepsakes
from simtiles.store.run import SCHEMAS, Run

MOST_LEVELS, _ATTEMPTS = 500, 3
_FINE_EDITS = ("layers", "goals", "moves")  # none of them spoils a draft's picture


@dataclass(frozen=True)
class Generated:
    run: Run  # of the new levels, on fresh games
    levels: list[Json]
    written: list[Path]

    @property
    def table(self) -> pl.DataFrame:
        return self.run.table("generated")

    @property
    def status(self) -> str:
        """The worst among the levels: "missed", "undecided", "nearest" or "reached"."""
        return worst_status(self.levels)


def generate(
    scenario: ScenarioLike,
    target: Sequence[str] = (),
    *,
    into: PathLike,
    targets: PathLike | None = None,
    count: int | None = None,
    **options: Unpack[Options],
) -> Generated:
    """Draft a level for each row of the sheet `targets`, or `count` levels for `target`.

    They follow the scenario's levels. Those that meet their targets are saved in the folder
    `into`, never over a file.
    """
    loaded, folder = prepare_design(scenario, options, "generate")
    loaded.game.drafter_type()
    common = [read_target(text, loaded) for text in listed(target)]
    if (targets and count is not None) or not (common or targets):
        raise InputError("generate needs --targets FILE.csv, or else --target with --count N")
    if loaded.names("variant") != [BASE] or options.get("overrides"):
        raise InputError("generate needs the scenario's own rules: no --variant or --set")
    check_count(count := 1 if count is None else count, MOST_LEVELS)
    with open_pool(options, loaded) as pool:
        if targets:
            aims = {n: own + common for n, own in _read_sheet(Path(targets), loaded, pool).items()}
        else:
            aims = dict.fromkeys(_free_names(loaded, Path(into), count), common)
        files = _new_files(aims, Path(into), loaded, folder)
        levels, tables = _drafted(loaded, aims, pool, folder, bool(options.get("fresh")))
        new = with_levels(loaded, tables)
        nearest = nearest_levels(new, loaded)
        texts = {name: write_level(table) for name, table in tables.items()}
        met = {each["level"]: files[each["level"]] for each in levels if each["status"] in MET}
        levels = [
            {key: level[key] for key in ("level", "status", "outcomes")} | nearest[level["level"]]
            for level in levels
        ]

        def study(run: Run) -> Json:
            _place(levels, texts, met, folder)
            add_table(run, "generated", _table(levels))
            return {"kind": "generate", "levels": levels}

        new = replace(new, seed=fresh_seed(new.seed), source=None)
        run = produce_run(
            new, pool, options, study=study, aims=to_store(aims), command="generate"
        ).run
    refuse_if_edited(loaded, "--into", run, pool)
    create_files({path: texts[name] for name, path in met.items()})
    return Generated(run, levels, list(met.values()))


def _drafted(
    scenario: Scenario, aims: Mapping[str, list[Target]], pool: Pool, folder: Path, fresh: bool
) -> tuple[list[Json], dict[str, Json]]:
    """Each level's outcome and rules. One that misses its targets is drafted anew, a few times."""
    drafting, editor = Drafting(scenario, pool), scenario.game.editor_type()
    kinds, style = [k for k in editor.KINDS if k in _FINE_EDITS], editor.style_of(drafting.pack)
    levels: dict[str, Json] = {}
    tables: dict[str, Json] = {}
    for attempt in range(_ATTEMPTS):
        drafts = {
            name: drafting.draft(name, attempt * MOST_LEVELS + number, aims[name])
            for number, name in enumerate(aims)
            if name not in levels or levels[name]["status"] not in MET
        }
        briefs = [Brief(draft.scenario, aims[name], kinds, style) for name, draft in drafts.items()]
        for found in search_all(briefs, pool, folder, fresh, _news):
            name, first = found["level"], found["suggestions"][0]
            levels[name] = {"level": name, **first}
            tables[name] = overlay(drafts[name].table, nest(first["values"]))
    return list(levels.values()), tables


def _place(
    levels: list[Json], texts: Mapping[str, str], met: Mapping[str, Path], run: Path
) -> None:
    """Give each its `file`. One that is not shown to meet its targets stays in the run's folder."""
    keepsakes = Keepsakes(run)
    for level in levels:
        name, draft = level["level"], f"{DRAFTS}/{level['level']}.toml"
        kept = keepsakes.replace(draft, {} if name in met else {draft: texts[name].encode()})
        level["file"] = path_from(run, met[name]) if name in met else kept[draft]
    keepsakes.save()


def _news(level: Json) -> str:
    return f"{level['level']}: {level['suggestions'][0]['status']}."


def _read_sheet(path: Path, scenario: Scenario, pool: Pool) -> dict[str, list[Target]]:
    """It names levels that do not exist yet, so it is read against stand-ins."""
    played = Played(scenario)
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
    return read_targets(path, stand_ins, pool.watcher.say)


def _free_names(scenario: Scenario, into: Path, count: int) -> list[str]:
    taken = {*map(fold_name, source_of(scenario).levels), *_stems_in(into)}
    names = (f"new-{number:02}" for number in numbers(1))
    return list(islice((name for name in names if name not in taken), count))


def _stems_in(folder: Path) -> set[str]:
    return {fold_name(path.stem) for path in folder.glob("*.toml")}


def _new_files(names: Iterable[str], into: Path, scenario: Scenario, run: Path) -> dict[str, Path]:
    files, taken = {name: into / f"{name}.toml" for name in names}, _stems_in(into)
    for name, path in files.items():
        if not is_safe_stem(name):
            raise InputError(f"the level {name[:60]!r} cannot be a file's name; rename it")
        if fold_name(name) in taken:
            raise InputError(
                f"--into: {path} is there already; rename the level, or remove the file"
            )
    check_destinations((Destination("--into", path, NEW) for path in files.values()), scenario, run)
    return files


def _table(levels: Sequence[Json]) -> pl.DataFrame:
    rows = [
        (
            *(level[key] for key in ("level", "file", "nearest", "distance")),
            metric_of(outcome, level["outcomes"]),
            *(outcome[key] for key in ("after", "low", "high", "status")),
        )
        for level in levels
        for outcome in level["outcomes"]
    ]
    return pl.DataFrame(rows, SCHEMAS["generated"], orient="row").fill_nan(None)
