"""Every command, from the command line and from Python: `python -m tests.bench.commands [PART...]`.

The parts are `small`, on 20 synthetic levels, and `large`, on 2,000. Each row has the clock's
seconds and the largest process, for the commit in `AGAINST` and for this checkout, from one turn.
"""

import shutil
import sys
from functools import partial

from tests.bench.sides import METERED, main, report
from tests.synthetic import write_pack

REST = """[bots.greedy]
[variants.easy]
add.move_limit = 2
[journey]
days = 3
mix = { greedy = 1.0 }
[[checks]]
metric = "win_rate"
against = "baseline"
max_drop = 0.05
"""
PACK, BASE, FEW = "pack/pack.toml", {"variants": ["base"]}, {"games": 20}
ONE = {"levels": ["level-2"], **BASE}
# In this order, since some read what others wrote: the function, its arguments and its options.
CALLS = [
    ("run", [PACK], FEW | BASE | {"out": "run"}),
    ("run", [PACK], FEW | BASE | {"out": "run"}),
    ("games", ["run"], {"limit": 50, "export": "games.jsonl"}),
    ("verify", [PACK, "games.jsonl"], {}),
    ("replay", ["run"], {"game": 3, "level": "level-2"}),
    ("show", [PACK], {"level": "level-2"}),
    ("compare", [PACK], FEW),
    ("check", [PACK], FEW | BASE | {"save_baseline": "baseline.json"}),
    ("check", [PACK], FEW | BASE | {"baseline": "baseline.json"}),
    ("sweep", [PACK], FEW | BASE | {"vary": ["colors=5,6"]}),
    ("tune", [PACK], FEW | BASE | {"vary": ["move_limit=15..40"], "targets": "pack/targets.csv"}),
    ("journey", [PACK], FEW | BASE),
    ("deals", [PACK], BASE | {"deals": 4, "tries": 4}),
    ("suggest", [PACK], ONE | {"games": 400, "target": ["win_rate=0.3..0.5"]}),
    (
        "generate",
        [PACK],
        BASE | {"games": 400, "target": ["win_rate=0.3..0.7"], "count": 1, "into": "drafts"},
    ),
    ("train", [PACK], BASE | {"games": 100, "rounds": 1, "save": "weights.json"}),
    (
        "calibrate",
        [PACK],
        BASE | {"games": 100, "data": "pack/targets.csv", "save": "players.json"},
    ),
]


def as_flags(options):
    for key, value in options.items():
        flag = {"variants": "variant", "levels": "level"}.get(key, key.replace("_", "-"))
        for each in value if isinstance(value, list) else [value]:
            yield from (f"--{flag}", each)


def by_command_line(side, name, arguments, options):
    return side.command(name, *arguments, *as_flags(options))


def by_python(side, name, arguments, options):
    call = f"import simtiles; simtiles.{name}(*{arguments!r}, **{options!r})"
    return side.program(METERED.format(call))


def survey(levels, old, new):
    for way in (by_command_line, by_python):
        for side in (old, new):
            shutil.rmtree(side.scratch)
            pack = write_pack(side.scratch / "pack", levels, REST)
            for kind in ("greedy", "trained"):  # which compiles
                flags = ("--level", "level-2", "--set", f"bots.greedy.kind={kind}")
                side.anew("run", pack, "--games", 1, *flags)
        for call in CALLS:
            for side in (old, new):
                shutil.rmtree(side.scratch / "reports", ignore_errors=True)
            before, after = (way(side, *call) for side in (old, new))
            figures = f"{before.seconds:6.1f} to {after.seconds:6.1f} s, "
            figures += f"{after.seconds / before.seconds:4.2f}x; "
            figures += f"{before.megabytes:4.0f} to {after.megabytes:4.0f} MB"
            yield report(f"{call[0]}, {levels:,} levels, {way.__name__.replace('_', ' ')}", figures)


PARTS = {"small": partial(survey, 20), "large": partial(survey, 2000)}

if __name__ == "__main__":
    sys.exit(main(sys.argv[1:], PARTS))
