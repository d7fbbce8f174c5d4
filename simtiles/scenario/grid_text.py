"""A grid as a TOML string: in neat columns, or in those that a designer gave it."""

import re
from itertools import pairwise, zip_longest

from simtiles.core.text import Grid, split_rows


def in_columns(text: str) -> str:
    grid = [line.split() for line in text.splitlines()]
    widths = [max(map(len, column)) for column in zip_longest(*grid, fillvalue="")]
    rows = "\n".join(" ".join(map(str.ljust, row, widths)).rstrip() for row in grid)
    return f'"""\n{rows}\n"""'


def regridded(typed: str, text: str) -> str:
    """`typed` is the old string with its quotes. Cells that stay keep their spelling."""
    quotes, lines, new = typed[:3], typed[3:-3].split("\n"), split_rows(text)
    filled = [number for number, line in enumerate(lines) if line.strip()]
    old = split_rows(typed[3:-3])
    is_packed = any(len(lines[number].split()) == 1 for number in filled)
    if (
        quotes not in ('"""', "'" * 3)
        or "\\" in typed
        or list(map(len, old)) != list(map(len, new[: len(old)]))
        or (is_packed and any(len(token) > 1 for row in new for token in row))
    ):
        return in_columns(text)
    for row, tokens in zip(new, old, strict=False):
        row[:] = [o if o.lower() == n.lower() else n for o, n in zip(tokens, row, strict=True)]
    rows = [lines[number] for number in filled]
    starts = {tuple(found.start() for found in re.finditer(r"\S+", row)) for row in rows}
    if len(starts) == 1 and not is_packed and "\t" not in typed:
        rows = _in_the_same_columns(new, starts.pop())
    else:
        # A new row of a staggered board is indented as the one two above it.
        rows += [rows[max(number - 2, 0)] for number in range(len(old), len(new))]
        cell = r"\S" if is_packed else r"\S+"
        rows = [_refilled(row, cell, tokens) for row, tokens in zip(rows, new, strict=True)]
    for number, line in zip(filled, rows, strict=False):
        lines[number] = line
    lines[filled[-1] + 1 : filled[-1] + 1] = rows[len(filled) :]
    return quotes + "\n".join(lines) + quotes


def _in_the_same_columns(grid: Grid, starts: tuple[int, ...]) -> list[str]:
    """A column grows only if a token no longer fits."""
    had = [after - before for before, after in pairwise(starts)] + [0]
    columns = zip(had, zip(*grid, strict=True), strict=True)
    widths = [max(width, max(map(len, column)) + 1) for width, column in columns]
    return [(" " * starts[0] + "".join(map(str.ljust, row, widths))).rstrip() for row in grid]


def _refilled(row: str, cell: str, tokens: list[str]) -> str:
    """A token starts where the old one did, if there is room."""
    starts = [found.start() for found in re.finditer(cell, row)]
    if "\t" in row or cell == r"\S" or len(starts) != len(tokens):
        pairs = zip_longest(re.split(cell, row), tokens, fillvalue=" ")
        return "".join(gap + token for gap, token in pairs).rstrip()
    line = ""
    for start, token in zip(starts, tokens, strict=True):
        line = (line and f"{line} ").ljust(start) + token
    return line
