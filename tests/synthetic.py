"""Synthetic level packs of any size, for tests and benchmarks."""

import random
from pathlib import Path

SIDE = 9


def _mirrored(draw):
    halves = [[draw(row, column) for column in range(5)] for row in range(SIDE)]
    return [half + half[-2::-1] for half in halves]


def level(number, seed=0):
    """A 9x9 level in the first release's keys. No two are alike, and all can be won."""
    rng = random.Random(f"{seed} {number}")
    crates, jelly, top = rng.choice([0, 0.1, 0.2]), rng.uniform(0.1, 0.5), rng.randrange(1, 5)

    def piece(row, column):
        if row in (0, SIDE - 1) and column == 0:
            return rng.choice("#.")
        return f"X{rng.randint(1, 2)}" if row > 3 and rng.random() < crates else "."

    board = _mirrored(piece)
    layers = _mirrored(
        lambda row, column: str(rng.choice([1, 1, 2]) * (row >= top and rng.random() < jelly))
    )
    layers[4][4] = "1"
    for row in (0, SIDE - 1):
        layers[row][0] = layers[row][-1] = "0"
    goals = ["jelly = true"] + ["crates = true"] * any("X" in cell for row in board for cell in row)
    goals += [f"collect = {{ a = {rng.randrange(20, 50)} }}"] * (rng.random() < 0.3)
    lines = [f"colors = {rng.choice([5, 5, 6])}", f"move_limit = {rng.randrange(18, 40)}"]
    lines.append(f"goals = {{ {', '.join(goals)} }}")
    for key, grid in {"board": board, "jelly": layers}.items():
        lines += [f'{key} = """', *map(" ".join, grid), '"""']
    return "\n".join(lines) + "\n"


def write_pack(folder, levels, rest="[bots.greedy]\n", seed=0):
    """Gives the scenario's path. `targets.csv` beside it asks for a falling sawtooth."""
    Path(folder, "levels").mkdir(parents=True, exist_ok=True)
    numbers = range(1, levels + 1)
    for number in numbers:
        Path(folder, f"levels/level-{number}.toml").write_text(level(number, seed))
    rates = (f"level-{n},{0.8 - 0.3 * n / levels - 0.06 * (n % 5):.2f}" for n in numbers)
    Path(folder, "targets.csv").write_text("\n".join(["level,win_rate", *rates]))
    scenario = Path(folder, "pack.toml")
    scenario.write_text(f'game = "match3"\ntitle = "Synthetic"\nlevels = "levels/*.toml"\n{rest}')
    return scenario
