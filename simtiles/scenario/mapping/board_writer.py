"""Finding the codes that give each cell its tokens, with as few changes as can be."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product, zip_longest
from typing import Any

from simtiles.core.errors import InputError
from simtiles.core.notation import PLAIN
from simtiles.core.text import Memo, split_rows
from simtiles.scenario.mapping.board import Board, CellCodes, CellTokens, Part
from simtiles.scenario.mapping.cell_lists import CellList
from simtiles.scenario.mapping.grids import Codes, MappedGrid
from simtiles.scenario.mapping.legend import Usage


class BoardWriter:
    def __init__(self, board: Board, usages: Sequence[Usage], rules: Any) -> None:
        """`usages` are by part. `rules` say what tokens mean."""
        self._board, self._notation = board, board.notation
        self._usages = dict(zip(board.parts, usages, strict=True))
        self._spelled = Memo(lambda pair: self._notation.spelled_out(rules, *pair))
        self._chosen = Memo(lambda pair: self._codes_for(*pair))

    def written(self, level: Any, grids: Mapping[str, Any], has_short_rows: bool) -> Any:
        """A cell that no codes can give stays as it was."""
        board, before = self._board, level
        stored, wanted = board.stored(level, has_short_rows), self._wanted(grids)
        widths, empty = list(map(len, wanted)), self._spelled_out([self._notation.EMPTY])
        if self._notation.EMPTY and widths[0] == stored.widths[0]:  # its spare cells and rows stay
            widths = list(stored.widths)
            while len(widths) < len(wanted):
                widths.append(widths[max(len(widths) - 2, 0)])
        bare, rows = ((),) * len(board.parts), stored.rows
        old = [[_at(rows, r, c) or bare for c in range(w)] for r, w in enumerate(widths)]
        for number, part in enumerate(board.parts):
            if isinstance(part, CellList) and part.is_whole_rows:
                self._fill_rows(number, part, old, wanted)
        new = [
            [self._chosen[cell, _at(wanted, r, c) or empty] for c, cell in enumerate(row)]
            for r, row in enumerate(old)
        ]
        sizes = {each.path: stored.widths for each in board.lists}  # two may read one list
        for number, part in enumerate(board.parts):
            codes, usage = [[cell[number] for cell in row] for row in new], self._usages[part]
            if isinstance(part, CellList):
                level = part.written(level, sizes[part.path], codes, usage)
                sizes[part.path] = widths
            else:
                if any(map(any, codes)):  # a grid that the level lacked must be whole
                    blank = self._options(part, (), self._spelled_out([PLAIN]))[-1]
                    codes = [[each or blank for each in row] for row in codes]
                level = part.written(level, before, codes, usage)
        return level

    def can_write(self, token: str) -> bool:
        """On the board, with nothing else in its cell."""
        wanted, bare = self._spelled_out([token]), ((),) * len(self._board.parts)
        return self._gives(self._chosen[bare, wanted], wanted)

    def _wanted(self, grids: Mapping[str, Any]) -> list[list[CellTokens]]:
        keys, holes = self._notation.GRIDS, self._notation.HOLES
        board = split_rows(grids[keys[0]])
        bare = [[PLAIN] * len(row) for row in board]
        layers = [board, *(split_rows(grids[key]) if grids.get(key) else bare for key in keys[1:])]
        cells = (zip(*row, strict=True) for row in zip(*layers, strict=True))
        return [[self._spelled_out(c[:1] if c[0] in holes else c) for c in row] for row in cells]

    def _spelled_out(self, tokens: Sequence[str]) -> CellTokens:
        pairs = zip_longest(self._notation.GRIDS, tokens, fillvalue=PLAIN)
        return tuple(self._spelled[pair] for pair in pairs)

    def _gives(self, cell: CellCodes, wanted: CellTokens) -> bool:
        try:
            return self._spelled_out(self._board.tokens(cell)) == wanted
        except InputError:
            return False

    def _codes_for(self, old: CellCodes, wanted: CellTokens) -> CellCodes:
        parts = self._board.parts
        is_whole = bool(old[0]) or self._board.grids[0].keys.from_ is None
        if is_whole and self._gives(old, wanted):
            return old

        def cost(cell: CellCodes) -> tuple[int, int]:
            """What is hidden under something else might still count in the studio's game."""
            pairs = zip(parts[1:], cell[1:], strict=True)
            hidden = sum(not self._fits(part, c, wanted) for part, codes in pairs for c in codes)
            return hidden, sum(map(tuple.__ne__, cell, old))

        options = (self._options(part, own, wanted) for part, own in zip(parts, old, strict=True))
        fitting = (c for c in product(*options) if self._can_be(c) and self._gives(c, wanted))
        return min(fitting, key=cost, default=old)

    def _can_be(self, cell: CellCodes) -> bool:
        """Where two parts read one list, an item is in both or in neither."""
        listed = cell[len(self._board.grids) :]
        counts = {(e.path, len(codes)) for e, codes in zip(self._board.lists, listed, strict=True)}
        return len(counts) == len(dict(counts))

    def _options(self, part: Part, old: Codes, wanted: CellTokens) -> list[Codes]:
        if isinstance(part, CellList) and part.is_whole_rows:
            return [old]
        fitting = list(self._fitting(part, old, wanted))
        if isinstance(part, CellList):
            return [old, *(each for size in (0, 1, 2) for each in combinations(fitting, size))]
        if isinstance(part, MappedGrid) and part.is_required and part.keys.from_ and not old:
            old = tuple(self._usages[part].commonest()[:1])
            return [*zip(fitting), old]
        return [old, *zip(fitting)]

    def _fitting(self, part: Part, old: Codes, wanted: CellTokens) -> Iterator[str]:
        """The best code for each set of tokens that is part of what is wanted."""
        names = [self._notation.element_in(token) for token in wanted]
        words = list(dict.fromkeys([*re.findall("[0-9]+", " ".join(wanted)), *wanted, *names]))
        usage, found = self._usages[part], set()
        kept = (code for code in old if self._fits(part, code, wanted))
        for code in dict.fromkeys([*kept, *part.legend.codes(old, words, usage)]):
            if self._fits(part, code, wanted) and part.can_write(code, usage):
                tokens = frozenset(self._tokens_of(part, code).items())
                if tokens not in found:
                    found.add(tokens)
                    yield code

    def _tokens_of(self, part: Part, code: str) -> dict[str, str]:
        return {pair[0]: self._spelled[pair] for pair in (part.legend.tokens(code) or {}).items()}

    def _fits(self, part: Part, code: str, wanted: CellTokens) -> bool:
        """Whether all that it puts is wanted."""
        by_grid = dict(zip(self._notation.GRIDS, wanted, strict=True))
        tokens = self._tokens_of(part, code).items()
        return part.legend.has(code) and all(
            token == PLAIN or token in self._notation.parts(by_grid[key]) for key, token in tokens
        )

    def _fill_rows(
        self,
        number: int,
        part: CellList,
        old: list[list[CellCodes]],
        wanted: list[list[CellTokens]],
    ) -> None:
        """In `old`, give it the most whole rows that are wanted, if its grids change at all."""
        keys, holes = self._notation.GRIDS, self._notation.HOLES
        rows = [
            [(old[r][c], cell) for c, cell in enumerate(wanted[r]) if cell[0] not in holes]
            for r in part.rows_in_order(len(old))
            if r < len(wanted)
        ]
        own = {keys.index(key) for tokens in part.legend.meanings for key in tokens}
        pairs = ((self._spelled_out(self._board.tokens(c)), new) for row in rows for c, new in row)
        if all(had[grid] == new[grid] for had, new in pairs for grid in own):
            return
        first = next(pair for row in rows for pair in row)
        best: tuple[int, Codes] = 0, ()
        for code in self._fitting(part, first[0][number], first[1]):
            whole = (all(self._fits(part, code, cell) for _, cell in row) for row in rows)
            count = [*whole, False].index(False)
            if count > best[0] and set(self._tokens_of(part, code).values()) != {PLAIN}:
                best = count, (code,)
        for place, r in enumerate(part.rows_in_order(len(old))):
            codes = best[1] if place < best[0] else ()
            old[r] = [(*cell[:number], codes, *cell[number + 1 :]) for cell in old[r]]


def _at(rows: Sequence[Sequence[Any]], row: int, column: int) -> Any:
    return rows[row][column] if row < len(rows) and column < len(rows[row]) else None
