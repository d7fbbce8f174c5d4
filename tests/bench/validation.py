"""Our side of docs/validation.md, on seed 2024: `python -m tests.bench.validation`."""

import simtiles
from simtiles.report.words import interval

SIZES = {"9x9": (9, 9, 10), "16x16": (16, 16, 40), "16x30": (16, 30, 99)}
LATER = {"refill_lag": 3, "refill_floor": 5, "refill_weights": "falling"}
TAPS = ["moves", "score", "highest", "merges", *(f"share(moves > {n})" for n in (5, 10, 20))]
LONG = ["cleared_per_move", "rounds_per_move", "legal_moves_per_move"]


def show(label, game, games, bot, metrics, **rules):
    scenario = {"game": game, "games": games, "seed": 2024, "bots": {bot: {}}, "rules": rules}
    run = simtiles.run(scenario, metrics=metrics, report=False, out="reports/validation")
    rows = [run.summary.filter(metric=name).row(0, named=True) for name in metrics]
    counts = run.distributions.filter(name="combo")["count"]
    print(f"{game} {label} {bot}: first combos", (counts / counts.sum())[:3].round(3).to_list())
    for row in rows:
        print(f"  {row['metric']} {interval(row['mean'], row['low'], row['high'])}, sd", row["sd"])


if __name__ == "__main__":
    small = {"rows": 5, "columns": 5, "colors": 5, "time_limit": 1}
    show("5x5", "match3", 1_000_000, "random", ["share(opening_rounds == 0)"], **small)
    show("long", "match3", 1000, "random", LONG, specials=[], time_limit=0, move_limit=5000)
    for label, bot, rules in (
        ("default", "random", {}),
        ("default", "scripted", {}),
        ("later", "random", LATER),
    ):
        show(label, "tapmerge", 1_000_000, bot, TAPS, **rules)
    for bot in ("greedy", "lookahead"):
        show("default", "tapmerge", 10_000, bot, ["moves"])
    for label, size in SIZES.items():
        rules = dict(zip(("rows", "columns", "mines"), size, strict=True), first_click="safe")
        show(label, "minesweeper", 100_000, "scripted", ["win_rate"], **rules)
        show(
            label,
            "minesweeper",
            100_000,
            "greedy",
            ["bbbv", "openings", "no_guess", "win_rate"],
            **rules,
        )
        show(label, "minesweeper", 250_000, "lookahead", ["win_rate", "solver_capped"], **rules)
