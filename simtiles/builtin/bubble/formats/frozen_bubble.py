"""Frozen Bubble's level files: blocks of ten rows, of 8 and 7 tokens in turn."""

from itertools import groupby
from typing import Any

from simtiles.builtin.bubble.level.board import floating, read_cells
from simtiles.builtin.bubble.level.elements import Catalog
from simtiles.builtin.common.goals import LETTERS
from simtiles.core.errors import InputError
from simtiles.core.game import LevelFile, LevelFormat

_ROWS, _COLUMNS = 10, 8
_TOKENS = dict(zip("01234567-", f"{LETTERS}-", strict=True))


def _read(file: LevelFile) -> list[tuple[int, dict[str, Any]]]:
    lines = enumerate(("".join(line.split()) for line in file.text.split("\n")), 1)
    blocks = [list(block) for filled, block in groupby(lines, lambda line: bool(line[1])) if filled]
    if not blocks:
        raise InputError("it holds no level; each is ten rows of colors 0 to 7 and -")
    return [
        (block[0][0], {"board": _board(number, block)}) for number, block in enumerate(blocks, 1)
    ]


def _board(number: int, block: list[tuple[int, str]]) -> str:
    def fault(row: int, problem: str) -> InputError:
        return InputError(f"level {number}, line {block[row][0]}: {problem}")

    for row, (_, tokens) in enumerate(block[:_ROWS]):
        for token in tokens:
            if token not in _TOKENS:
                raise fault(row, f"{token!r} is no color; use 0 to 7 or -, or name the file .toml")
        if len(tokens) != _COLUMNS - row % 2:
            raise fault(row, f"this row has {len(tokens)} cells; give it {_COLUMNS - row % 2}")
    if len(block) != _ROWS:
        raise fault(
            min(len(block) - 1, _ROWS),
            f"the level has {len(block)} rows; give it {_ROWS}, and no blank line among them",
        )
    grid = [[_TOKENS[token] for token in tokens] for _, tokens in block]
    if loose := floating(read_cells(grid, Catalog.shared({}))):
        raise fault(loose[0], f"bubble {loose[1] + 1} of this row floats; join it to the top row")
    return "\n".join(map(" ".join, grid))


FORMAT = LevelFormat(
    _read,
    {
        "rows": 12,
        "colors": 8,
        "queue": 1,
        "collision": 0.82,
        "shooter_depth": 11.3,
        "min_angle": 6,
        "pressure": "ceiling",
        "pressure_every": 9,
    },
    assumed=True,
)
