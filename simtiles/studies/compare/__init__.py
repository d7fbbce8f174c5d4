"""Comparing variants with base, or one run with another."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from simtiles.core.errors import InputError
from simtiles.report import tables
from simtiles.report.parts import Line, Screen
from simtiles.runner.options import (
    Options,
    listed,
    named_metrics,
    open_pool,
    prepare,
    refuse_other_scenario,
    usual_folder,
    with_base,
)
from simtiles.runner.runner import Runner
from simtiles.runner.tables import extra_metrics
from simtiles.scenario.level_names import pick_name
from simtiles.scenario.model import KEYS, Scenario
from simtiles.scenario.reader import ScenarioLike
from simtiles.stats.comparison import (
    TOLERANCE,
    Comparison,
    compare_runs,
    compare_variants,
    shared_setups,
    variant_pairs,
    variants_compared,
)
from simtiles.store.folder import RunFolder, is_run, open_run
from simtiles.store.run import Run


def compare(
    a: ScenarioLike | Run,
    b: ScenarioLike | Run | None = None,
    *,
    tolerance: float = TOLERANCE,
    **options: Unpack[Options],
) -> Comparison:
    """Variants against base; or, given two scenarios or runs, `b` against `a`.

    Stored runs are not played again. With `metrics`, only those are compared.
    """
    if not 0 <= tolerance < 1:
        raise InputError("--tolerance: give a share from 0 up to 1, like 0.01 or 1%")
    if b is None:
        options = with_base(options)
    sides = [_open(side, options) for side in (a, b) if side is not None]
    scenarios = [side.scenario if isinstance(side, Run) else side for side in sides]
    metrics = named_metrics(scenarios[0], options.get("metrics"))
    if b is not None:
        named_metrics(scenarios[1], options.get("metrics"))
        shared_setups(*scenarios)
    elif not variant_pairs(scenarios[0]):
        raise InputError(
            f"{scenarios[0].where}: variants: there is none to compare with base; "
            "add one, or give two scenarios or runs"
        )
    fixed = any(options.get(key) not in (None, {}, [], ()) for key in _PLAYING)
    if fixed and all(isinstance(side, Run) for side in sides):
        raise InputError(
            "stored runs are not played again; drop --games, --seed, --set and the like"
        )

    runs = []
    with open_pool(options, *(side for side in sides if isinstance(side, Scenario))) as pool:
        for side, folder in zip(sides, _folders(sides, options), strict=True):
            if isinstance(side, Scenario):
                with Runner(side, {**options, "out": folder}, pool=pool) as runner:
                    runner.play(side, tolerance=tolerance)
                    side = runner.finish()
            runs.append(side)
        extra = metrics or extra_metrics(runs[0])
        if b is not None:
            return compare_runs(runs[0], runs[1], pool, extra, bool(metrics), tolerance)
        if isinstance(sides[0], Scenario) and not metrics:  # it has just worked this out
            return variants_compared(runs[0], runs[0].table("compare"), extra, tolerance)
        return compare_variants(runs[0], pool, extra, bool(metrics), tolerance)


_PLAYING = ("games", "seed", "overrides", "precision")


def _open(side: ScenarioLike | Run, options: Options) -> Scenario | Run:
    if not is_run(side):
        return prepare(side, options)  # type: ignore[arg-type]
    run = open_run(side)
    scenario = run.scenario
    kept, wanted = scenario.measured, map(options.get, ("levels", "variants", "bots"))
    offered = scenario.names("level"), scenario.names("variant"), scenario.measured_bots
    for key, typed, names in zip(KEYS, wanted, offered, strict=True):
        chosen = {pick_name(name, names, key, str(run.path)) for name in listed(typed)}  # type: ignore[arg-type]
        kept = tuple(setup for setup in kept if not chosen or getattr(setup, key) in chosen)
    return run.narrowed(scenario.keeping(kept))


def _folders(sides: Sequence[Scenario | Run], options: Options) -> list[Path]:
    """Where each side is, or will be played. Neither may replace the other."""
    out = options.get("out")
    folders = [s.path if isinstance(s, Run) else Path(out or usual_folder(s)) for s in sides]
    if sides[1:] and folders[0].resolve() == folders[1].resolve():
        shared = folders[0].resolve()
        if out and not any(isinstance(side, Run) for side in sides):
            return [folders[0] / "a", folders[0] / "b"]
        folders = [shared.with_name(f"{shared.name}-{letter}") for letter in "ab"]
    for side, folder in zip(sides, folders, strict=True):
        if isinstance(side, Scenario) and not out:
            refuse_other_scenario(RunFolder(folder), side)
    return folders


def screen_of(comparison: Comparison, most: int | None) -> Screen:
    """Unless all are wanted, rows with no clear change are shown only for the main metrics."""
    rows = shown = list(comparison.table.iter_rows(named=True))
    if most is not None:
        clear = [row for row in rows if row["verdict"] in ("higher", "lower")]
        shown = (clear + [r for r in rows[len(clear) :] if r["metric"] in comparison.leading])[
            :most
        ]
    table = tables.changes(shown, comparison.game, len(shown), False, "")
    rest = f"{len(shown)} of {len(rows):,} rows; --all prints the rest."
    yield replace(table, omitted=rest if len(shown) < len(rows) else "")
    counts = Counter(row["verdict"] for row in rows)
    yield Line()
    yield Line(
        ", ".join(f"{counts[word]} {word}" for word in ("higher", "lower", "same", "unclear"))
    )
    how = "Paired by game" if comparison.paired else "Compared unpaired"
    yield Line(
        f"{how}. The {len(rows)} intervals hold together at 95%; "
        f"same means within {comparison.tolerance * 100:g}%."
    )
    for note in comparison.notes:
        yield Line(note, "yellow")
