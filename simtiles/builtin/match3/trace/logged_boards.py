"""Reads the boards of a match-3 log."""

import re
from collections.abc import Callable, Sequence

from simtiles.builtin.match3.batch import Match3Batch
from simtiles.builtin.match3.level.layout import GRIDS
from simtiles.builtin.match3.level.specials import MARKS, USUAL_SPECIALS
from simtiles.builtin.match3.level.tokens import read_played, write_element
from simtiles.builtin.match3.level.vocabulary import EMPTY, GAP, HOLE, long_name
from simtiles.builtin.match3.packing import constants
from simtiles.builtin.match3.packing.numbering import stored_number
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.batch import Json
from simtiles.core.errors import InputError, RuleError
from simtiles.core.text import Grid

_USUAL = re.escape("".join(mark for mark, special in MARKS.items() if special.usual))
_PLAIN_TILE = re.compile(
    rf"(?<!\S)(?:[a-h](?![a-z0-9_])(?:(?!@)[{_USUAL}])?|[{_USUAL}](?!\S))", re.IGNORECASE
)


def opening_rules(
    rules: Match3Rules, log: Json, read_rows: Callable[[str, Sequence[str]], Grid]
) -> Json:
    """A log's opening stands in for the level's, if it has other cells or more elements."""
    layout, grids = rules.layout, {key: log[key] for key in GRIDS if key in log}
    board = read_rows("board", log["board"])
    kinds = {token.lower() for row in board for token in row}
    lacking = {(r, c): t for r, row in enumerate(board) for c, t in enumerate(row) if t in "#~"}
    same_cells = (
        [len(row) for row in board] == [layout.columns] * layout.rows
        and len(lacking) + len(layout.cells) == layout.rows * layout.columns
        and all((cell in layout.gaps) == (t == GAP) for cell, t in lacking.items())
        and layout.cells.isdisjoint(lacking)
    )
    for key in grids.keys() - {"board"}:
        kinds |= {token.lower() for row in read_rows(key, grids[key]) for token in row}
    names = {found for kind in kinds for found in re.findall("(?<![=a-z])[a-z][a-z_]+|x", kind)}
    names = set(map(long_name, names))
    specials = {special.name for mark, special in MARKS.items() if mark in "".join(kinds)}
    has_no_other = specials <= {*USUAL_SPECIALS, *rules.further_specials}
    if same_cells and names <= layout.elements.keys() and has_no_other:
        return {}
    grids["board"] = [_PLAIN_TILE.sub(".", " ".join(row)) for row in board]
    return {key: "\n".join(rows) for key, rows in grids.items()}


def read_token(batch: Match3Batch, grid: str, text: str) -> tuple[str, list[int] | None]:
    """As a trace writes it, and its planes; None if this level has none for it."""
    text, catalog, numbering = text.lower(), batch.rules.layout.catalog, batch.numbering
    if text in (HOLE, GAP, EMPTY if grid == "board" else "."):
        return (text if grid == "board" else "."), []
    try:
        token = read_played(text, grid, catalog)
    except RuleError as error:
        raise InputError(f"{grid}: {error}") from None
    if token.tile and not (token.color or token.special):
        raise InputError(f"{grid}: a log shows each tile; write its color in place of {text!r}")
    parts = [token.color + token.special] if token.tile else []
    if element := token.element:
        parts.append(write_element(element.name, token.layers, token.needs))
        planes = numbering.layers.get(element.name)
        if planes is None or not 0 <= stored_number(token) < 1 << len(planes):
            return "+".join(parts), None
    if batch.rules.is_plain:
        tile = [plane for plane in numbering.planes_of(token) if plane != constants.OCCUPIED]
        return parts[0], None if constants.MARK_HIGH in tile else tile
    return "+".join(parts), numbering.planes_of(token)
