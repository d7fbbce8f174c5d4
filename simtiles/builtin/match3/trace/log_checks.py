"""Reading the boards of a log, and what is sure of its game however chance fell."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence

from simtiles.builtin.common.goal_places import rule_out_a_win
from simtiles.builtin.match3 import constants
from simtiles.builtin.match3.batch import Match3Batch
from simtiles.builtin.match3.level.layout import GRIDS, Layout
from simtiles.builtin.match3.level.outline import matches_in
from simtiles.builtin.match3.level.specials import MARKS, USUAL_SPECIALS
from simtiles.builtin.match3.level.tokens import ANY_MARK, ON_A_COLOR, read_played, write_element
from simtiles.builtin.match3.level.vocabulary import EMPTY, GAP, HOLE, long_name
from simtiles.builtin.match3.packing.numbering import stored_number
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.batch import Array, Json
from simtiles.core.errors import InputError, RuleError
from simtiles.core.text import Grid, read_cell, split_rows, write_cell

_USUAL = re.escape("".join(mark for mark, special in MARKS.items() if special.usual))
_PLAIN_TILE = re.compile(
    rf"(?<!\S)(?:[a-h](?![a-z0-9_])(?:(?!@)[{_USUAL}])?|[{_USUAL}](?!\S))", re.IGNORECASE
)
_TILE = re.compile(rf"(?:[a-h]{ON_A_COLOR}?|{ANY_MARK})(?:\+.*)?")  # with its rider
_BARE_TILE = re.compile(f"[a-h]{ON_A_COLOR}?")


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


def check_form(rules: Match3Rules, move: str) -> None:
    """Raises InputError if no board of this level allows the move."""
    cells = sorted(read_cell(text, rules.rows, rules.columns) for text in move.split("-"))
    if not rules.layout.cells.issuperset(cells):
        raise InputError("the board has no cell there")
    if len(cells) == 1:
        if rules.colored_specials:
            raise InputError("nothing can be tapped under these rules")
    elif rules.input == "tap":
        raise InputError("nothing can be swapped under these rules")
    elif abs(cells[0][0] - cells[1][0]) + abs(cells[0][1] - cells[1][1]) != 1:
        raise InputError("the cells are not neighbors")
    elif cells in map(sorted, rules.layout.paths.walls):
        raise InputError("a wall parts the cells")


def open_match(position: Json) -> str | None:
    """The first cell of three tiles in a line that have one color, and nothing on them."""
    board, cover = (split_rows("\n".join(position.get(key, ()))) for key in ("board", "cover"))
    colors = {
        (row, column): token[0]
        for row, tokens in enumerate(board)
        for column, token in enumerate(tokens)
        if _BARE_TILE.fullmatch(token) and (not cover or cover[row][column] == ".")
    }
    return next((write_cell(cells[0]) for cells in matches_in(colors)), None)


def reorder(
    layout: Layout, ours: dict[str, Grid], theirs: dict[str, Grid], dealt: Collection[str] | None
) -> bool:
    """Put the tiles that a shuffle moves in their order. False unless they are the same pieces.

    After a new deal, any color of those `dealt` will do.
    """
    keys = [key for key in ("board", "cover") if key in ours]
    theirs = ours | theirs
    if any(list(map(len, ours[key])) != list(map(len, theirs[key])) for key in keys):
        return False
    pinning = {name for name, element in layout.elements.items() if not element.swaps}
    own, other = (
        {(r, c): tuple(side[key][r][c] for key in keys) for r, c in layout.cells}
        for side in (ours, theirs)
    )
    cells = [
        cell
        for cell, tokens in own.items()
        if _TILE.fullmatch(tokens[0])
        and pinning.isdisjoint(re.findall("[a-z][a-z_]+", " ".join(tokens)))
    ]

    def piece(tile: str, *cover: str) -> tuple[str, ...]:
        return ("." + tile[1:] if dealt and tile[0] in dealt else tile), *cover

    if Counter(piece(*own[c]) for c in cells) != Counter(piece(*other[c]) for c in cells):
        return False
    for row, column in cells:
        for key, token in zip(keys, other[row, column], strict=True):
            ours[key][row][column] = token
    return True


def rules_out(rules: Match3Rules, end: str, last: Json, seen: Mapping[str, Array] | None) -> bool:
    """`last` is the last logged move, and `seen` what a bot would see of its board, if known."""
    if end == "time":
        return not rules.time_limit or (last.get("seconds_left") or 0) > rules.think_seconds
    if end == "fuse":
        return not any(element.fuse for element in rules.layout.elements.values())
    if end != "won":
        return False
    for goal in rules.named_goals.values():
        if goal.kind == "clear_all" and seen and seen[f"layers_{goal.subject}"].any():
            return True
    return not rules.goals or rule_out_a_win(rules, last)
