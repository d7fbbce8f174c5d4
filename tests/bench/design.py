"""How well levels are mended: `python -m tests.bench.design PART [SCENARIO...]`.

`targets` meets a scenario's own targets, `points` moves levels by 20 points beside random edits,
`flaws` plants a flaw to be found, `drafts` generates levels, and `watching` saves a file 200 times.
Every result is measured again on a seed that no command used. Exits 1 on a miss.
"""

import resource
import shutil
import statistics
import sys
import tempfile
import time
import tomllib
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np

import simtiles
from simtiles.core.text import split_rows, write_grid
from simtiles.edits.suggestions import EditSearch
from simtiles.edits.trials import NO_EDIT, Trials, changes_of, edit_of
from simtiles.play.job import Job
from simtiles.play.pool import Pool
from simtiles.scenario.derived import level_alone
from simtiles.scenario.layers import with_values
from simtiles.search.searches import search_all
from simtiles.stats.targets import read_target
from simtiles.store.shelf import Checkpoints
from tests.bench import baseline
from tests.bench.sides import ROOT, report

KINDS, OTHER_SEED = ["layers", "blockers"], 777


def measured(rules, metric="win_rate", games=10_000):
    scenario = {"game": "match3", "rules": rules, "bots": {"greedy": {}}, "games": games}
    return simtiles.measure(scenario, seed=OTHER_SEED).filter(metric=metric)["mean"].item()


def targets(path, folder):
    found = simtiles.suggest(path, bots="greedy", out=folder / "all", report=False)
    near = 0
    for level in found.levels:
        first, aim = (
            level["suggestions"][0],
            float(level["suggestions"][0]["outcomes"][0]["target"]),
        )
        file = found.table.filter(level=level["level"], rank=1)["file"].item()
        attempts = measured(tomllib.loads((found.run.path / file).read_text()), "attempts_per_win")
        near += abs(attempts / aim - 1) <= 0.1
        print(f"  {level['level']}: {attempts:.2f} for {aim}, {len(first['cells'])} cells")
    count = len(found.levels)
    yield report(
        "within 10% of their attempts", f"{near} of {count}", "all but 1", near >= count - 1
    )


class AtRandom(Job):
    """The nearest of as many random edits as the search's games can race."""

    def __init__(self, brief, games):
        self.brief, self.budget = brief, games

    def do(self, seconds):
        scenario, random = self.brief.scenario, np.random.default_rng(1)
        editor = scenario.game.editor_type()(scenario.setups[0].rules, self.brief.style)
        sites, field = list(editor.sites(KINDS, {})), [NO_EDIT]
        with Pool(workers=1) as pool:
            trials = Trials(scenario, editor, self.brief.targets, pool)
            for _ in range(self.budget // 100):
                changes = {}
                for number in random.permutation(len(sites))[: random.integers(1, 13)]:
                    changes |= sites[number].steps[random.integers(len(sites[number].steps))]
                if len(field) < self.budget // 400 and trials.setups(edit := edit_of(changes)):
                    field.append(edit)
            changes = changes_of(trials.winner(field, 250))
        return {
            "values": editor.values(changes),
            "cells": editor.cells(changes),
            "games": trials.evaluator.games,
        }


def points(*paths, folder):
    unit, briefs = baseline.moves_per_second(), []
    for number, path in enumerate(paths):
        pack = simtiles.load(path, skip_bad_levels=True, bots="greedy", variants="base", games=5000)
        style = pack.game.editor_type().style_of([setup.rules for setup in pack.setups])
        setups = [setup for setup in pack.setups if setup.limit_to_win]
        for place in np.linspace(0, len(setups) - 1, (50 + number) // len(paths)).astype(int):
            alone = level_alone(pack, setups[place].level)
            now = measured(setups[place].written_rules, games=2000)
            aim = read_target(f"win_rate={now + (0.2 if now < 0.5 else -0.2):.3f}", alone)
            alone = replace(alone, setups=(replace(alone.setups[0], level=f"{number}-{place}"),))
            briefs.append(EditSearch(replace(alone, source=None), [aim], KINDS, style, count=3))
    began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with Pool(workers=2) as pool:
        found = search_all(briefs, pool, Checkpoints(folder, fresh=True))
    spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - began
    able = [(brief, each) for brief, each in zip(briefs, found, strict=True) if each["sites"]]
    with Pool(workers=2) as pool:
        blind = pool.results([AtRandom(brief, each["games"]) for brief, each in able])
    for name, edits in (
        ("suggest", [each["suggestions"][0] for _, each in able]),
        ("random", blind),
    ):
        misses = [
            measured(
                with_values(brief.scenario.setups[0].rules, edit["values"]).model_dump(), games=4000
            )
            - brief.targets[0].least
            for (brief, _), edit in zip(able, edits, strict=True)
        ]
        near, cells = (
            sum(abs(m) <= 0.04 for m in misses),
            np.median([len(e["cells"]) for e in edits]),
        )
        figures = f"{near} of {len(able)} within 4 points, a median of {cells:g} cells"
        yield report(
            name, figures, "80%, 8", name == "random" or (near >= 0.8 * len(able) and cells <= 8)
        )
        print("  missed by", *(f"{100 * miss:+.0f}" for miss in misses if abs(miss) > 0.04))
    moves = [each["moves"] for _, each in able]
    cost = statistics.median(moves) * spent / sum(each["moves"] for each in found) * unit
    games = (statistics.median(e["games"] for e in some) for some in ([e for _, e in able], blind))
    figures = (
        f"{cost:,.0f} baseline moves; {next(games):,.0f} games, and {next(games):,.0f} at random"
    )
    yield report("the median cost", figures, "2 million", cost <= 2e6)


def flaws(path, folder):
    """One piece or floor gets five more layers. The target is the win rate that the level had."""
    pack, random = simtiles.load(path, bots="greedy", variants="base"), np.random.default_rng(1)
    hits = trials = 0
    while trials < 10:
        rules = pack.setups[random.integers(len(pack.setups))].rules
        editor = pack.game.editor_type()(rules, dict.fromkeys(rules.layout.elements, 9))
        sites = [s for s in editor.sites(["layers"], {}) if not s.is_number]
        if not sites:
            continue
        key, cell = next(iter(sites[random.integers(len(sites))].steps[0]))
        token, grid = rules.layout.grids[key][cell], split_rows(getattr(rules, key))
        if token.tile or token.element.is_large:
            continue
        grid[cell[0]][cell[1]] = f"{token.element.name}{token.layers + 5}"
        flawed = rules.model_dump() | {key: "\n".join(write_grid(grid))}
        sound = measured(rules.model_dump(), games=4000)
        if sound - measured(flawed, games=4000) < 0.1:
            continue  # too slight to be a flaw
        scenario = {"game": "match3", "rules": flawed, "bots": {"greedy": {}}}
        found = simtiles.suggest(
            scenario, f"win_rate={sound}", out=folder / str(trials), report=False
        )
        first = found.levels[0]["suggestions"][0]
        hits, trials = hits + (list(cell) in first["cells"]), trials + 1
        print(f"  {token.element.name} at {cell}: {first['edits']}")
    yield report("the first suggestion is at the flaw", f"{hits} of 10", 8, hits >= 8)


def drafts(path, folder):
    aims = np.linspace(0.8, 0.2, 20).round(2)
    rows = "".join(f"draft-{number:02},{aim}\n" for number, aim in enumerate(aims, 1))
    (folder / "next.csv").write_text(f"level,win_rate\n{rows}")
    options = {"bots": "greedy", "skip_bad_levels": True, "out": folder / "run", "report": False}
    found = simtiles.generate(path, targets=folder / "next.csv", into=folder / "new", **options)
    all_rules = [setup.rules for setup in found.run.scenario.setups]
    rates = np.array([measured(rules.model_dump()) for rules in all_rules])
    near = int((np.abs(rates / aims - 1) <= 0.1).sum())
    yield report("within 10% of their win rate", f"{near} of 20", 18, near >= 18)
    slips = sum(bool(found.run.scenario.game.concerns(rules)) for rules in all_rules)
    yield report("with a likely mistake", slips, "none", not slips)
    least = found.table["distance"].min()
    yield report("the least distance", least, 0.4, least >= 0.4)


def watching(path, folder):
    shutil.copytree(Path(path).parent, folder / "pack")
    path = folder / "pack" / Path(path).name
    level = next(iter(simtiles.load(path).source.levels.values())).file
    news, text, waits, sizes = simtiles.watch(path, out=folder / "out"), level.read_text(), [], []
    next(news)
    for edit in range(200):
        level.write_text(f"tile_score = {31 + edit}\n{text}")
        began = time.monotonic()
        next(each for each in news if each.change and each.change.games == 200)
        waits.append(time.monotonic() - began)
        sizes.append(int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize())
        if edit % 10 == 0:  # let it sharpen
            next(each for each in news if each.change and each.change.is_final)
    figures = f"{statistics.median(waits):.2f} s, at worst {max(waits):.2f}"
    yield report("from a save to a figure", figures, "1 s", max(waits) <= 1)
    early, late = (max(sizes[end - 50 : end]) / 1e6 for end in (50, 200))
    yield report(
        "memory, early and late", f"{early:.0f} to {late:.0f} MB", "flat", late < 1.05 * early
    )


if __name__ == "__main__":
    part = getattr(import_module("tests.bench.design"), sys.argv[1])  # as workers can find it
    with tempfile.TemporaryDirectory() as scratch:
        paths = sys.argv[2:] or [ROOT / "scenarios/episode.toml"]
        sys.exit(int(not all(list(part(*paths, folder=Path(scratch))))))
