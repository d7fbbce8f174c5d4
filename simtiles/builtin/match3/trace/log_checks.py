"""What is sure of a logged match-3 game, however its chance fell."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

from simtiles.builtin.match3.level.layout import Layout
from simtiles.builtin.match3.level.outline import matches_in
from simtiles.builtin.match3.level.tokens import ANY_MARK, ON_A_COLOR
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.batch import Array, Json
from simtiles.core.errors import InputError
from simtiles.core.text import Grid, read_cell, split_rows, write_cell

_TILE = re.compile(rf"(?:[a-h]{ON_A_COLOR}?|{ANY_MARK})(?:\+.*)?")  # with its rider
_BARE_TILE = re.compile(f"[a-h]{ON_A_COLOR}?")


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
        if goal.kind == "score" and last.get("score", goal.total) < goal.total:
            return True
        if goal.kind == "clear_all" and seen and seen[f"layers_{goal.subject}"].any():
            return True
    return not rules.goals or any(last.get("goals_left", {}).values())
