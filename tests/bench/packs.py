"""Thousands of levels and many cores, beside the last release: `python -m tests.bench.packs`.

It takes `PART...` as `tests.bench.release` does, and exits 1 if a target is missed.
"""

import statistics
import sys
from pathlib import Path

import simtiles
from tests.bench.sides import METERED, ROOT, in_turns, main, report
from tests.synthetic import write_mapped_pack, write_pack

CHECKS = """[bots.greedy]
[[checks]]
metric = "win_rate"
against = "baseline"
max_drop = 0.05
"""


def pack_of(side, levels, rest="[bots.greedy]\n"):
    return write_pack(side.scratch / f"pack-{levels}", levels, rest)


def edited(_, new):
    pack = pack_of(new, 3000, CHECKS)
    check = ("check", pack, "--games", 1000)
    new.anew("run", pack, "--games", 1, "--level", "level-1")
    full = new.anew(*check, "--save-baseline", "baseline.json")
    for name in ("level-7", "level-2000"):
        level = Path(pack.parent, f"levels/{name}.toml")
        level.write_text(f"tile_score = 31\n{level.read_text()}")
    costs = sorted(new.anew(*check, "--baseline", "baseline.json") for _ in range(3))
    seconds, megabytes = costs[1].seconds, max(cost.megabytes for cost in costs)
    figures = f"{seconds:.1f} s of {full.seconds:.1f} s, {seconds / full.seconds:.3f}x"
    yield report("check of 3,000 levels, two edited", figures, 0.1, seconds <= full.seconds / 10)
    figures = f"{megabytes:.0f} MB; {full.megabytes:.0f} MB for all"
    yield report("  its largest process", figures, 1000, megabytes <= 1000)


def growth(_, new):
    """With a target and a check for each level."""
    costs = {}
    for levels in (300, 3000):
        own = '[[checks]]\nmetric = "moves"\nmin = 1\nlevel = "level-{}"\n'
        pack = pack_of(new, levels, CHECKS + "".join(map(own.format, range(1, levels + 1))))
        targets, baseline = ("--targets", pack.with_name("targets.csv")), f"{levels}.json"
        other = pack.with_name("other.toml")
        other.write_text(pack.read_text() + "[variants.easy]\nadd.move_limit = 2\n")
        new.anew("check", pack, "--games", 30, "--save-baseline", baseline)
        for name, *arguments in (
            ("run", pack, *targets),
            ("check", pack, "--baseline", baseline, "--seed", 2),
            ("compare", other),
            ("tune", pack, *targets, "--vary", "move_limit=15..40"),
        ):
            costs.setdefault(name, []).append(new.anew(name, *arguments, "--games", 30))
    for name, (few, many) in costs.items():
        time, memory = many.seconds / few.seconds, many.megabytes / few.megabytes
        figures = f"{few.seconds:.1f} to {many.seconds:.1f} s, {time:.1f}x; "
        figures += f"{few.megabytes:.0f} to {many.megabytes:.0f} MB"
        yield report(f"{name}, 300 to 3,000 levels", figures, "10x", max(time, memory) <= 10)


def cores(old, new):
    run = ("run", ROOT / "scenarios/match3.toml", "--games")
    for side in (old, new):
        side.anew(*run, 1)
    turns = [[new.anew(*run, 1_000_000, "--workers", n) for n in (1, 2)] for _ in range(3)]
    before, after = (
        statistics.median(cost.parent / (cost.parent + cost.workers) for cost in costs)
        for costs in ([old.anew(*run, 1_000_000, "--workers", 2)], [two for _, two in turns])
    )
    yield report("the parent's share", f"{before:.1%} to {after:.1%}", "4%", after <= 0.04)
    low, ratio, high = sorted(one.seconds / two.seconds for one, two in turns)
    figures = f"{ratio:.2f}x ({low:.2f} to {high:.2f}), {turns[1][1].seconds:.1f} s"
    yield report("two workers against one", figures, 1.8, ratio >= 1.8)


def logs(_, new):
    out, log, saga = (
        new.scratch / "played",
        new.scratch / "games.jsonl",
        ROOT / "scenarios/saga.toml",
    )
    setup = (
        "--level",
        simtiles.load(saga).setups[-1].level,
        "--bot",
        "greedy",
        "--variant",
        "base",
    )
    new.command("run", saga, *setup, "--games", 3000, "--out", out, "--no-report")
    for name, *line in (("games", out, "--limit", 3000, "--export", log), ("verify", saga, log)):
        turns = [
            [new.command(name, *line, "--workers", n).seconds for n in (1, 2)] for _ in range(3)
        ]
        ratio = statistics.median(one / two for one, two in turns)
        figures = f"{turns[0][0]:.1f} to {turns[0][1]:.1f} s, {ratio:.2f}x"
        yield report(f"{name}: two workers against one", figures, 1.7, ratio >= 1.7)


def fine_angles(old, new):
    for side_length in (11, 30):
        scenario = new.scratch / "bubble.toml"
        rules = f"rows = {side_length}\ncolumns = {side_length}\nangle_step = 0.1\n"
        rules += f"shooter_depth = {side_length}\n"
        scenario.write_text(f'game = "bubble"\n[rules]\n{rules}pressure = "ceiling"\n[bots.greedy]')
        for side in (old, new):
            side.anew("run", ROOT / "scenarios/bubble.toml", "--games", 1)
        before, after = (side.anew("run", scenario, "--games", 8).seconds for side in (old, new))
        name = f"bubble, {side_length}x{side_length}, 1,601 angles, 8 games"
        yield report(name, f"{before:.1f} to {after:.1f} s", "10 s", after <= 10)


def files(old, new):
    """Loading the same levels from TOML, and from a studio's JSON, each in a new process."""
    own, mapped = pack_of(new, 3000), write_mapped_pack(new.scratch, 3000)
    load = METERED.format("import simtiles; simtiles.load(sys.argv[1])")
    toml, json, ratio = in_turns(own, mapped, lambda pack: new.program(load, pack).parent, 9)
    figures = f"{json:.2f} s against {toml:.2f} s, {ratio:.2f}x"
    yield report("loading 3,000 levels, mapped JSON to TOML", figures, 1, ratio <= 1)
    before, after, ratio = in_turns(old, new, lambda side: side.program(load, own).parent, 9)
    yield report("  TOML, beside the other commit", f"{before:.2f} to {after:.2f} s, {ratio:.2f}x")


PARTS = {each.__name__: each for each in (files, edited, growth, cores, logs, fine_angles)}

if __name__ == "__main__":
    sys.exit(main(sys.argv[1:], PARTS))
