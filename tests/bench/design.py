"""How well levels are mended: `python -m tests.bench.design [PART [SCENARIO...]]`.

`targets` meets a scenario's own targets, `points` moves levels by 20 points beside random edits,
`flaws` plants a flaw to be found, `drafts` generates levels, and `watching` saves a file 200 times.
Without a part it runs the first four, on the shipped packs. Every result is measured again on a
seed that no command used. Exits 1 on a miss.
"""

import resource
import shutil
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from importlib import import_module
from operator import itemgetter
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
LOADING = {"skip_bad_levels": True, "bots": "greedy", "variants": "base"}
SHIPPED = {"points": ("episode", "saga", "blast")}


def figures_of(rules, games):
    """By metric. `stalls` is the share of games whose longest stall is over half the limit."""
    scenario = {"game": "match3", "rules": rules, "bots": {"greedy": {}}, "games": games}
    stalls = f"share(longest_stall > {rules['move_limit'] / 2:g})"
    table = simtiles.measure(scenario, seed=OTHER_SEED, metrics=[stalls])
    found = dict(table["metric", "mean"].rows())
    return found | {"stalls": found[stalls]}


def measured(rules, games=10_000):
    return figures_of(rules, games)["win_rate"]


def are_still_alike(before, after):
    """Pieces that had the same layers still do, or they do in each row, or in each column."""
    for name in before.layout.elements:
        old, new = before.layout.pieces(name), after.layout.pieces(name)
        ways = (lambda cell: 0, itemgetter(0), itemgetter(1))[: 3 if len(old) > 6 else 1]
        kept = [(cell, old[cell], new[cell]) for cell in old.keys() & new.keys()]
        outcomes = ({(way(c), was): now for c, was, now in kept} for way in ways)
        if not any(
            all(own[way(c), was] == now for c, was, now in kept)
            for way, own in zip(ways, outcomes, strict=True)
        ):
            return False
    return True


def taste(edits):
    """Each is a level's rules and their figures, before and after."""
    stalled = sum(old["stalls"] <= 0.5 < new["stalls"] for _, old, _, new in edits)
    yield report("  edits that make a level stall", stalled, "none", not stalled)
    longer = [new["longest_stall"] - old["longest_stall"] for _, old, _, new in edits]
    report(
        "  moves added to the longest stall", f"{np.median(longer):.1f}, at most {max(longer):.1f}"
    )
    unlike = sum(not are_still_alike(before, after) for before, _, after, _ in edits)
    yield report("  edits that leave alike pieces unlike", unlike, "none", not unlike)


def targets(path, folder):
    found = simtiles.suggest(path, bots="greedy", out=folder / "all", report=False)
    near, edits, setups = 0, [], found.run.scenario.by_key
    for level in found.levels:
        first, name = level["suggestions"][0], level["level"]
        before, after = (setups[name, variant, "greedy"].rules for variant in ("base", "suggested"))
        old, new = figures_of(before.model_dump(), 2000), figures_of(after.model_dump(), 10_000)
        aim = float(first["outcomes"][0]["target"])
        near += abs(new["attempts_per_win"] / aim - 1) <= 0.1
        edits.append((before, old, after, new))
        print(f"  {name}: {new['attempts_per_win']:.2f} for {aim}. {first['edits']}")
    count = len(found.levels)
    yield report(
        "within 10% of their attempts", f"{near} of {count}", "all but 1", near >= count - 1
    )
    yield from taste(edits)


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
    unit, briefs, before = baseline.moves_per_second(), [], []
    for number, path in enumerate(paths):
        pack = simtiles.load(path, **LOADING, games=5000)
        style = pack.game.editor_type().style_of([setup.rules for setup in pack.setups])
        setups = [setup for setup in pack.setups if setup.limit_to_win]
        count = min((50 + number) // len(paths), len(setups))
        for place in np.linspace(0, len(setups) - 1, count).astype(int):
            alone = level_alone(pack, setups[place].level)
            before.append(figures_of(setups[place].written_rules, 2000))
            now = before[-1]["win_rate"]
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
    before = [own for own, each in zip(before, found, strict=True) if each["sites"]]
    olds = [brief.scenario.setups[0].rules for brief, _ in able]
    firsts = [each["suggestions"][0] for _, each in able]
    for name, edits in (("random", blind), ("suggest", firsts)):
        news = [with_values(old, edit["values"]) for old, edit in zip(olds, edits, strict=True)]
        after = [figures_of(rules.model_dump(), 4000) for rules in news]
        misses = [a["win_rate"] - b.targets[0].least for a, (b, _) in zip(after, able, strict=True)]
        near, cells = (
            sum(abs(m) <= 0.04 for m in misses),
            np.median([len(e["cells"]) for e in edits]),
        )
        figures = f"{near} of {len(able)} within 4 points, a median of {cells:g} cells"
        yield report(name, figures, "45 in 48", name == "random" or near >= 45 / 48 * len(able))
        print("  missed by", *(f"{100 * miss:+.0f}" for miss in misses if abs(miss) > 0.04))
    yield from taste(list(zip(olds, before, news, after, strict=True)))
    moves = [each["moves"] for _, each in able]
    cost = statistics.median(moves) * spent / sum(each["moves"] for each in found) * unit
    yield report("the median cost", f"{cost:,.0f} baseline moves", "2 million", cost <= 2e6)
    ours, theirs = ([e["games"] for e in some] for some in ([e for _, e in able], blind))
    figures = f"{np.median(ours):,.0f} (mean {np.mean(ours):,.0f}); random {np.median(theirs):,.0f}"
    yield report("the median games", figures, "124,000", np.median(ours) <= 124_000)


def flaws(path, folder):
    """One piece or floor gets five more layers. The target is the win rate that the level had."""
    pack, random = simtiles.load(path, bots="greedy", variants="base"), np.random.default_rng(1)
    hits = trials = 0
    while trials < 10:
        rules = pack.setups[random.integers(len(pack.setups))].rules
        style = {"layers": dict.fromkeys(rules.layout.elements, 9), "colors": 8}
        editor = pack.game.editor_type()(rules, style)
        sites = [s for s in editor.sites(["layers"], {}) if not s.is_number]
        if not sites:
            continue
        places = sorted({place for site in sites for place in site.steps[0]})
        key, cell = places[random.integers(len(places))]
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
    figures = [figures_of(rules.model_dump(), 10_000) for rules in all_rules]
    rates = np.array([each["win_rate"] for each in figures])
    near = int((np.abs(rates / aims - 1) <= 0.1).sum())
    yield report("within 10% of their win rate", f"{near} of 20", 18, near >= 18)
    slips = sum(bool(found.run.scenario.game.concerns(rules)) for rules in all_rules)
    yield report("with a likely mistake", slips, "none", not slips)
    least = found.table["distance"].min()
    yield report("the least distance", least, 0.4, least >= 0.4)
    stalled = sum(each["stalls"] > 0.5 for each in figures)
    yield report("that stall", stalled, "none", not stalled)
    idle = sum(
        each["end_fuse"] == 0
        if element.fuse
        else element.hit_by != () and each[f"{name}_hits"] < 0.5
        for rules, each in zip(all_rules, figures, strict=True)
        for name, element in rules.layout.elements.items()
        if rules.layout.placed(name) and not element.paints
    )
    yield report("mechanics that are not hit, or never strike", idle, "none", not idle)
    pack = [s.rules for s in simtiles.load(path, **LOADING).setups if s.limit_to_win]
    ours, theirs = ([rules.move_limit for rules in each] for each in (all_rules, pack))
    limits = f"{min(ours)} to {max(ours)}, and the pack's {min(theirs)} to {max(theirs)}"
    yield report(
        "move limits", limits, "within", min(theirs) <= min(ours) <= max(ours) <= max(theirs)
    )
    for name, count in (("cells that hold an element", fullness), ("mechanics", mechanics)):
        ours, theirs = (np.mean(list(map(count, each))) for each in (all_rules, pack))
        is_like = 0.8 <= ours / theirs <= 1.25
        yield report(name, f"{ours:.2f}, and the pack's {theirs:.2f}", "0.8x to 1.25x", is_like)


def mechanics(rules):
    return sum(bool(rules.layout.placed(name)) for name in rules.layout.elements)


def fullness(rules):
    layout = rules.layout
    return len({cell for name in layout.elements for cell in layout.placed(name)}) / len(
        layout.cells
    )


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


def run(name, paths):
    part = getattr(import_module("tests.bench.design"), name)  # as workers can find it
    shipped = [ROOT / f"scenarios/{pack}.toml" for pack in SHIPPED.get(name, ["episode"])]
    print(name)
    with tempfile.TemporaryDirectory() as scratch:
        return all(list(part(*(paths or shipped), folder=Path(scratch))))


if __name__ == "__main__":
    names = sys.argv[1:2] or ("targets", "points", "flaws", "drafts")
    results = [run(name, sys.argv[2:]) for name in names]
    sys.exit(int(not all(results)))
