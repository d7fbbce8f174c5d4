"""The bubble shooter's board, for a mapping of a studio's files."""

from collections.abc import Mapping
from typing import Any

from simtiles.builtin.bubble.level.board import EMPTY, read_token
from simtiles.core.errors import RuleError
from simtiles.core.notation import Notation


class BubbleNotation(Notation):
    EMPTY = EMPTY

    def has_short_rows(self, rules: Mapping[str, Any]) -> bool:
        return str(rules.get("odd_rows")).strip().lower() != "full"

    def spelled_out(self, rules: Any, grid: str, token: str) -> str:
        try:
            read = read_token(token, rules.catalog)
        except RuleError:
            return token
        return read._replace(layers=1).text() + str(read.layers) if read.element else token
