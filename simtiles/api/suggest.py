"""Small edits that bring levels to their targets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

import polars as pl

from simtiles.api.designing import (
    check_count,
    edit_kinds,
    metric_of,
    prepare_design,
    whole_pack,
    worst_status,
)
from simtiles.api.options import Options, listed, open_pool
from simtiles.api.producing import produce_run
from simtiles.api.tabulating import add_table
from simtiles.balance.flags import to_store
from simtiles.balance.outcomes import MET
from simtiles.balance.rewriting import check_level_files, rewrite_levels
from simtiles.balance.targets import Target, read_target, read_targets
from simtiles.balance.tune import fresh_seed
from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.core.text import Cell, fold_name, read_cell
from simtiles.design.sharing import search_all
from simtiles.design.suggesting import Brief
from simtiles.play.pool import Pool
from simtiles.scenario.layers import with_values
from simtiles.scenario.load import level_alone, level_rules
from simtiles.scenario.model import BASE, Scenario, Setup
from simtiles.scenario.source import ScenarioLike, source_of
from simtiles.scenario.values import write_whole_level
from simtiles.store.destinations import PathLike
from simtiles.store.files import file_stems
from simtiles.store.folder import SUGGESTIONS
from simtiles.store.keepsakes import Keepsakes
from simtiles.store.run import SCHEMAS, Run

SUGGESTED, _MOST_SUGGESTIONS = "suggested", 20


@dataclass(frozen=True)
class Suggestions:
    run: Run  # each level as it is and with its first suggestion, on fresh games
    levels: list[Json]  # each has `level`, and its `suggestions` in order
    written: list[Path]

    @property
    def table(self) -> pl.DataFrame:
        return self.run.table("suggestions")

    @property
    def status(self) -> str:
        """The worst among the first suggestions: "missed", "undecided", "nearest" or "reached"."""
        return worst_status(level["suggestions"][0] for level in self.levels)


def suggest(
    scenario: ScenarioLike,
    target: Sequence[str] = (),
    *,
    targets: PathLike | None = None,
    edit: str | Sequence[str] | None = None,
    pin: Sequence[str | Cell] = (),
    count: int = 3,
    write: bool = False,
    **options: Unpack[Options],
) -> Suggestions:
    """Find up to `count` small edits for each level that meet its targets, which are as in `tune`.

    `edit` lists what may change, such as "layers,blockers", and `pin` the cells that may not.
    `write` applies each level's first suggestion to its file, where that meets the targets.
    """
    loaded, folder = prepare_design(scenario, options, "suggest")
    check_count(count, _MOST_SUGGESTIONS)
    kinds, common = edit_kinds(edit, loaded), [read_target(t, loaded) for t in listed(target)]
    targets = targets or (None if common else source_of(loaded).targets)
    if not (common or targets):
        raise InputError(
            "suggest needs --target, like --target win_rate=0.35, or --targets FILE.csv"
        )
    if write and (loaded.names("variant") != [BASE] or options.get("overrides")):
        raise InputError("--write needs the levels' own rules: no --variant or --set")
    style = loaded.game.editor_type().style_of([s.rules for s in whole_pack(loaded).setups])
    with open_pool(options, loaded) as pool:
        aims = _aims(loaded, targets, common, pool)
        pins = _pins(pin, loaded)
        check_level_files(loaded, aims if write else ())
        briefs = [
            Brief(level_alone(loaded, level), own, kinds, style, pins, count)
            for level, own in aims.items()
        ]
        found = search_all(briefs, pool, folder, bool(options.get("fresh")), _news)

        def study(run: Run) -> Json:
            _write_suggestions(run, folder, briefs, found)
            return {"kind": "suggest", "edit": kinds, "levels": found}

        confirming = _confirmation(loaded, briefs, found)
        run = produce_run(
            confirming, pool, options, study=study, aims=to_store(aims), command="suggest"
        ).run
    return Suggestions(run, found, _apply(loaded, run, found, pool) if write else [])


def _aims(
    scenario: Scenario, sheet: PathLike | None, common: list[Target], pool: Pool
) -> dict[str, list[Target]]:
    own = read_targets(Path(sheet), scenario, pool.watcher.say) if sheet else None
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


def _news(level: Json) -> str:
    first = level["suggestions"][0]
    return f"{level['level']}: {first['edits']} ({first['status']})."


def _edited(setup: Setup, suggestion: Json) -> Setup:
    return replace(setup, variant=SUGGESTED, rules=with_values(setup.rules, suggestion["values"]))


def _confirmation(scenario: Scenario, briefs: Sequence[Brief], found: Sequence[Json]) -> Scenario:
    """The very games that confirmed each first suggestion, for the bots that have targets."""
    aimed = {bot for brief in briefs for target in brief.targets for bot in target.bots}
    needed = {p.bot for s in scenario.measured if s.bot in aimed for p in s.rests_on}
    setups: list[Setup] = []
    for brief, level in zip(briefs, found, strict=True):
        own = [setup for setup in brief.scenario.setups if setup.bot in needed]
        setups += [replace(setup, variant=BASE) for setup in own]
        setups += [_edited(setup, level["suggestions"][0]) for setup in own]
    players = scenario.players if aimed - needed else None
    rest = {"seed": fresh_seed(scenario.seed), "source": None, "checks": (), "heat": True}
    return replace(scenario, setups=tuple(setups), players=players, **rest)  # type: ignore[arg-type]


def _write_suggestions(
    run: Run, folder: Path, briefs: Sequence[Brief], found: Sequence[Json]
) -> None:
    rows, stems, keepsakes = [], file_stems(brief.level for brief in briefs), Keepsakes(folder)
    for brief, level in zip(briefs, found, strict=True):
        rules = level_rules(brief.scenario, brief.scenario.setups[0])
        bots, files = source_of(brief.scenario).levels[brief.level].layer.bots, {}
        for rank, each in enumerate(level["suggestions"], 1):
            text = write_whole_level(with_values(rules, each["values"]), bots)
            files[f"{SUGGESTIONS}/{stems[brief.level]}-{rank}.toml"] = text.encode()
        names = keepsakes.replace(f"{SUGGESTIONS}/{brief.level}", files).values()
        for rank, (each, name) in enumerate(zip(level["suggestions"], names, strict=True), 1):
            each["file"] = name
            start = (brief.level, rank, each["file"], each["edits"], len(each["cells"]))
            for outcome in each["outcomes"]:
                figures = (outcome[key] for key in ("before", "after", "low", "high", "status"))
                metric = metric_of(outcome, each["outcomes"])
                rows.append((*start, metric, *figures, each["disagreement"] or None))
    keepsakes.save()
    table = pl.DataFrame(rows, SCHEMAS["suggestions"], orient="row").fill_nan(None)
    add_table(run, "suggestions", table)


def _apply(scenario: Scenario, confirmed: Run, found: Sequence[Json], pool: Pool) -> list[Path]:
    editor, levels, changes = scenario.game.editor_type(), source_of(scenario).levels, {}
    for level in found:
        name, first = level["level"], level["suggestions"][0]
        if first["values"] and first["status"] in MET:
            setups = [s for s in confirmed.scenario.setups if s.key[:2] == (name, SUGGESTED)]
            changes[name] = editor.as_typed(first["values"], levels[name].layer.rules), setups
    return rewrite_levels(scenario, changes, confirmed, pool)
