"""Match-3's grids, for a mapping of a studio's files."""

from collections.abc import Collection
from typing import Any

from simtiles.builtin.common.goals import LETTERS
from simtiles.builtin.match3.level.layout import GRIDS
from simtiles.builtin.match3.level.tokens import read_in_grid
from simtiles.builtin.match3.level.vocabulary import GAP, HOLE, long_name
from simtiles.core.errors import RuleError
from simtiles.core.notation import PLAIN, Notation


class Match3Notation(Notation):
    GRIDS, HOLES = GRIDS, (HOLE, GAP)

    def dealing(self, letters: Collection[str]) -> dict[str, Any]:
        weights = [int(letter in letters) for letter in LETTERS[: LETTERS.find(max(letters)) + 1]]
        if all(weights):
            return super().dealing(letters)
        return {"colors": len(weights), "color_weights": weights}

    def spelled_out(self, rules: Any, grid: str, token: str) -> str:
        try:
            read = read_in_grid(token.lower(), grid, rules.layout.catalog)
        except RuleError:
            return token
        parts = [(read.color or PLAIN) + read.special] if read.tile else []
        if read.element:
            parts.append(read.element.name + (f"={read.needs}" if read.needs else f"{read.layers}"))
        return "+".join(parts)

    def element_in(self, token: str) -> str:
        return long_name(super().element_in(token.lower()))
