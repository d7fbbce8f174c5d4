"""Synthetic level packs of any size, for tests and benchmarks."""

import json
import random
import tomllib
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


OBSTACLES = {
    "board": ("crate", "crate2", "rock", "barrel", ".+ice", "chocolate"),
    "floor": ("jelly", "jelly2"),
    "cover": ("lock", "honey"),
}


def varied_level(number, seed=0):
    """A 9x9 level with one to three of eight elements, some of which are its goals."""
    rng = random.Random(f"{seed} {number} varied")
    tokens = rng.sample([token for own in OBSTACLES.values() for token in own], rng.randint(1, 3))
    grids = {key: [["."] * SIDE for _ in range(SIDE)] for key in OBSTACLES}
    places = rng.sample([(row, column) for row in range(4, SIDE) for column in range(5)], 15)
    for start, token in zip((0, 5, 10), tokens, strict=False):
        grid = next(grids[key] for key, own in OBSTACLES.items() if token in own)
        for row, column in places[start : start + rng.randint(2, 5)]:
            grid[row][column] = grid[row][-1 - column] = token
    names = sorted({token.strip(".+2") for token in tokens})
    goals = [f'clear.{name} = "all"' for name in names if rng.random() < 0.7]
    if not goals or rng.random() < 0.3:
        goals.append(rng.choice([f"collect.a = {rng.randrange(20, 45)}", "score = 4000"]))
    colors = rng.choice([5, 5, 6])
    lines = [f"colors = {colors}", f"move_limit = {rng.randrange(14, 28) + 12 * (colors - 5)}"]
    lines += [f"goals.{goal}" for goal in goals]
    for key, grid in grids.items():
        lines += [f'{key} = """', *map(" ".join, grid), '"""']
    return "\n".join(lines) + "\n"


def write_pack(folder, levels, rest="[bots.greedy]\n", seed=0, level=level):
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


MAPPING = """game = "match3"
levels = "studio/*.json"
[level_format]
rules = { move_limit = "moves", colors = "colorCount" }
ignore = ["id"]
clear_all = ["jelly", "crate"]
goals = [{ from = "orders", kind = "{type}", count = "amount", legend = { red = "collect.a" } }]
[level_format.board]
from = "tiles"
columns = "width"
first_row = "bottom"
legend = { any = ".", none = "#", "box{n}" = "X{n}" }
[level_format.floor]
from = "jelly"
legend = { 0 = ".", "{n}" = "jelly{n}" }
[bots.greedy]
"""


def write_mapped_pack(folder, levels):
    """The levels of `write_pack`, as a studio's editor might save them."""
    Path(folder, "studio").mkdir(parents=True, exist_ok=True)
    for number in range(1, levels + 1):
        own, codes = tomllib.loads(level(number)), {".": "any", "#": "none"}
        cells = [cell for row in own["board"].splitlines()[::-1] for cell in row.split()]
        orders = [{"type": "red", "amount": n} for n in own["goals"].get("collect", {}).values()]
        fields = {"id": number, "moves": own["move_limit"], "colorCount": own["colors"]}
        fields |= {"width": SIDE, "tiles": [codes.get(cell, f"box{cell[1:]}") for cell in cells]}
        fields["jelly"] = [list(map(int, row.split())) for row in own["jelly"].splitlines()]
        text = json.dumps(fields | {"orders": orders}, indent=2)
        Path(folder, f"studio/level-{number}.json").write_text(text)
    Path(folder, "studio.toml").write_text(MAPPING)
    return Path(folder, "studio.toml")
