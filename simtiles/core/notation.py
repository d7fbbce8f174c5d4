"""How a game writes its grids: all that a mapping of a studio's files must know of them."""

from collections.abc import Collection, Mapping
from string import ascii_lowercase
from typing import Any, ClassVar

from simtiles.core.errors import InputError
from simtiles.core.text import split_rows

BOARD, PLAIN = "board", "."
_ON_A_TILE = ".+"  # starts the token of what lies on a tile of any color


class Notation:
    GRIDS: ClassVar[tuple[str, ...]] = (BOARD,)  # the first is the board, and the rest lie on it
    HOLES: ClassVar[tuple[str, ...]] = ()  # tokens of the board where no other grid has anything
    EMPTY: ClassVar[str] = ""  # if there is one, the token of the cells that a board may leave out

    def has_short_rows(self, rules: Mapping[str, Any]) -> bool:
        """Whether odd rows have one cell fewer, under these rules as they were typed."""
        return False

    def dealing(self, letters: Collection[str]) -> dict[str, Any]:
        """The rules under which these colors are dealt."""
        if set(letters) != set(ascii_lowercase[: len(letters)]):
            raise InputError("this game can deal only its first colors: a, b and so on")
        return {"colors": len(letters)}

    def spelled_out(self, rules: Any, grid: str, token: str) -> str:
        """The one spelling of all tokens that mean the same, with its layers."""
        return token

    def element_in(self, token: str) -> str:
        """Its name. For a token that has none, this gives no element's name."""
        return token.rpartition("+")[2].partition("=")[0].rstrip("0123456789")

    def over(self, under: str, token: str) -> str:
        """A token that is put on another takes its place, unless it lies on a tile."""
        is_carried = token.startswith(_ON_A_TILE) and under != self.EMPTY
        return under + token[1:] if is_carried else token

    def parts(self, token: str) -> set[str]:
        """It, and the tokens that make it when one is put over the other."""
        tile, plus, carried = token.partition("+")
        return {token, tile, _ON_A_TILE + carried} if plus else {token}

    def meaning(self, rules: Any, values: Mapping[str, Any]) -> dict[str, Any]:
        """Values by dotted key, in a form that is equal if they differ only in their spelling."""
        meant = {
            key: value
            for key, value in values.items()
            if value is not None and (value or not key.startswith("goals."))
        }
        for grid in (grid for grid in self.GRIDS if grid in meant):
            rows = split_rows(meant.pop(grid))
            spelled = {t: self.spelled_out(rules, grid, t) for t in set[str]().union(*rows)}
            spelled |= {} if grid == BOARD else dict.fromkeys(self.HOLES, PLAIN)
            rows = [[spelled[token] for token in row] for row in rows]
            while rows and set(rows[-1]) == {self.EMPTY}:
                rows.pop()
            if grid == BOARD or set[str]().union(*rows) != {PLAIN}:
                meant[grid] = rows
        return meant
