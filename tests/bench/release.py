"""This checkout beside another commit: `python -m tests.bench.release [PACK.toml] [PART...]`.

The commit is the last release, or the one in `AGAINST`. The two take short turns, and each figure
is the median of their ratios. Against any other commit, the only target is to be no slower.

The pack must load in both, have a bot named greedy, and be in our own TOML files. By default it is
120 synthetic levels. The slow trained bot plays a quarter of them, unless `WHOLE` is set.
Exits 1 if a target is missed, or if the two play other games.
"""

import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import simtiles
from tests.bench import baseline
from tests.bench.sides import AGAINST, RELEASE, ROOT, in_turns, is_in_the_other, main, report
from tests.bench.speed import CASES
from tests.synthetic import write_pack

NOISE, SLICES = 0.97, 12
LEAST_SPEEDS = {
    "levels, random": 1.6,
    "levels, greedy": 1.4,
    "levels, trained": 1.25,
    "tapmerge 5x5 lookahead": 2,
    "bubble 11x11 lookahead": 2,
    "bubble 11x11 greedy": 1.5,
    "minesweeper expert scripted": 1.2,
}
MOST_TIMES = {
    "a level beside its games": 0.5,
    "one level and its report": 0.7,
    "all levels and their report": 0.55,
    "the report after an edit": 0.25,
}
ONE_BOT = ("--bot", "greedy", "--variant", "base")


def faster(name, figures, unit):
    before, after, ratio = figures
    least = LEAST_SPEEDS.get(name, NOISE) if AGAINST == RELEASE else NOISE
    words = f"{before:>10,.0f} to {after:>10,.0f} {unit:<8}{ratio:5.2f}x the speed"
    return report(name, words, least, ratio >= least)


def smaller(name, figures, unit="s"):
    before, after, ratio = figures
    most = MOST_TIMES.get(name, 1 / NOISE) if AGAINST == RELEASE else 1 / NOISE
    words = f"{before:>10.2f} to {after:>10.2f} {unit:<8}{ratio:5.2f}x as much  "
    return report(name, words, round(most, 2), ratio <= most)


def pack_of(side):
    """A copy, whose levels may be edited."""
    folder = Path(tempfile.mkdtemp(dir=side.scratch))
    given = next((Path(word) for word in sys.argv if word.endswith(".toml")), None)
    if not given:
        return write_pack(folder, 120)
    for file in {given, *(level.file for level in simtiles.load(given).source.levels.values())}:
        copy = folder / file.absolute().relative_to(given.absolute().parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    return folder / given.name


def rates(old, new, turns, counted="moves"):
    """Each turn is a run's scenario and options. One rules version must give the same games."""
    for side in (old, new):
        side.play(turns[0][0], **turns[0][1] | {"games": 10})  # which compiles
    waiting, results = {old: iter(turns), new: iter(turns)}, {old: [], new: []}

    def rate(side):
        scenario, options = next(waiting[side])
        played = side.play(scenario, **options)
        results[side].append(played)
        return (played.moves if counted == "moves" else options["games"]) / played.seconds

    figures = list(in_turns(old, new, rate, len(turns)))
    pairs = zip(results[old], results[new], strict=True)
    return figures, all(a.digest == b.digest or a.rules != b.rules for a, b in pairs)


def levels(old, new):
    """At 3,000 games each. A turn has levels from all over the pack."""
    pack = pack_of(new)
    names = simtiles.load(pack).names("level")
    report("baseline", f"{baseline.moves_per_second():>24,.0f} moves/s")
    for kind in ("random", "greedy", "trained"):
        options = {"games": 3000, "bots": ["greedy"], "variants": ["base"]}
        options["overrides"] = {"bots.greedy.kind": kind}
        count = SLICES // 4 if kind == "trained" and "WHOLE" not in os.environ else SLICES
        turns = [(str(pack), options | {"levels": names[n::SLICES]}) for n in range(count)]
        figures, is_same = rates(old, new, turns)
        yield faster(f"levels, {kind}", figures, "moves/s")
        yield is_same or report("  its games", "differ", "the same", False)


def goals(old, new):
    """The shipped packs of the three games that have goals, if the other commit has them too."""
    for name in ("episode", "bubble-episode", "tapmerge-levels"):
        if not is_in_the_other(f"scenarios/{name}.toml"):
            report(name, f"not in {AGAINST}")
            continue
        for kind in ("random", "greedy"):
            options = {"games": 2000, "bots": ["greedy"], "variants": ["base"], "targets": "none"}
            turn = str(ROOT / f"scenarios/{name}.toml"), options
            options["overrides"] = {"bots.greedy.kind": kind}
            figures, is_same = rates(old, new, [turn] * 7)
            yield faster(f"{name}, {kind}", figures, "moves/s")
            yield is_same or report("  its games", "differ", "the same", False)


def speed(old, new):
    for game, label, rules, bot, games, counted, _ in CASES:
        turn = {"game": game, "rules": rules, "bots": {bot: {}}}, {"games": games // 4}
        figures, is_same = rates(old, new, [turn] * 9, counted)
        yield faster(f"{game} {label} {bot}", figures, f"{counted}/s")
        yield is_same or report("  its games", "differ", "the same", False)


def fixed_cost(old, new):
    """The CPU time of 1,000 levels beyond 100, for each, with too few games to count."""
    packs = [write_pack(new.scratch / f"pack-{count}", count) for count in (100, 1000)]

    def milliseconds(side):
        few, many = (side.anew("run", pack, "--games", 10, "--workers", 2) for pack in packs)
        return (many.parent + many.workers - few.parent - few.workers) / 0.9

    for side in (old, new):
        side.anew("run", packs[0], "--games", 1)
    yield smaller("a level beside its games", in_turns(old, new, milliseconds, 3), "ms")


def reports(old, new):
    """By the clock, at few games, so that waiting is all there is."""
    pack = pack_of(new)
    loaded, peaks = simtiles.load(pack), {old: [], new: []}

    def run(side, out, *flags):
        return side.command("run", pack, *ONE_BOT, "--out", side.scratch / out, *flags)

    def whole(side):
        cost = run(side, "all", "--games", 10, "--fresh")
        peaks[side].append(cost.megabytes)
        return cost.seconds

    def one(side):
        return run(
            side, "one", "--games", 100, "--fresh", "--level", loaded.setups[-1].level
        ).seconds

    for side in (old, new):
        whole(side), run(side, "bare", "--games", 10, "--no-report")
    yield smaller("one level and its report", in_turns(old, new, one))
    yield smaller("all levels and their report", in_turns(old, new, whole, 3))
    before, after = (statistics.median(peaks[side]) for side in (old, new))
    yield smaller("  its largest process", (before, after, after / before), "MB")

    edits = {side: iter(loaded.source.levels.values()) for side in (old, new)}
    wholes, originals = {old: [], new: []}, {}

    def edited(side):
        """The command with its report, less the same without. Each edit undoes the last."""
        file = next(edits[side]).file
        for path, text in originals.items():
            path.write_text(text)
        originals.setdefault(file, file.read_text())
        file.write_text(f"combo_bonus = 7\n{originals[file]}")
        wholes[side].append(run(side, "all", "--games", 10).seconds)
        return wholes[side][-1] - run(side, "bare", "--games", 10, "--no-report").seconds

    yield smaller("the report after an edit", in_turns(old, new, edited, 3))
    before, after = (statistics.median(wholes[side]) for side in (old, new))
    yield smaller("  the whole command", (before, after, after / before))


def start(old, new):
    def help_(side):
        return side.command("--help").seconds

    yield smaller("--help", in_turns(old, new, help_, 15))
    for name in ("match3", "saga"):
        path = ROOT / f"scenarios/{name}.toml"
        figures = in_turns(old, new, lambda side, path=path: side.first_run(path), 1)
        yield smaller(f"a first run of {path.name}", figures)


PARTS = {each.__name__: each for each in (levels, goals, speed, fixed_cost, reports, start)}

if __name__ == "__main__":
    sys.exit(main([word for word in sys.argv[1:] if not word.endswith(".toml")], PARTS))
