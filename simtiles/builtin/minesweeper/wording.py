"""A board of minesweeper, and its games, in plain words."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from simtiles.builtin.minesweeper.rules import MinesweeperRules
from simtiles.core.english import counted
from simtiles.core.text import write_cell
from simtiles.core.wording import Json, Wording

_FIRST_DIGS = {
    "unprotected": "may hit a mine",
    "safe": "never hits a mine",
    "opening": "never hits a mine, or a cell beside one",
}


class MinesweeperWording(Wording):
    COUNTS: ClassVar[Mapping[str, str]] = {
        **Wording.COUNTS,
        "rows": "row",
        "columns": "column",
        "mines": "mine",
        "lives": "life",
    }
    PHRASES: ClassVar[Mapping[str, str]] = {"start": "the first dig at {}"}
    NOTES: ClassVar[Mapping[str, str]] = {
        **Wording.NOTES,
        "open_share": "{:.0%} of the clear cells are open",
        "lives": "lives left {}",
        "guess": "it was a guess",
        "mine_probability": "the chance of a mine was {:.1%}",
    }
    TOLD = ("rows", "columns", "mines", "lives", "first_click")
    rules: MinesweeperRules

    def goal(self) -> str:
        return f"open every cell but the {counted(self.rules.mines, 'mine')}"

    def mechanics(self) -> Iterator[str]:
        lives = counted(self.rules.lives, "life")
        yield f"The player has {lives}. The first dig {_FIRST_DIGS[self.rules.first_click]}."

    def move(self, move: Json) -> str:
        cell = move["move"].removeprefix("f")
        return f"{'dig' if cell == move['move'] else 'flag'} {cell}"

    def round(self, played: Json) -> str:
        return f"{counted(len(played['cleared']), 'cell')} opened"

    def phrase(self, key: str, value: Any) -> str:
        if key == "first_click":
            return f"a first dig that {_FIRST_DIGS[value]}"
        return super().phrase(key, value)

    def value(self, key: str, value: Any) -> str:
        if key == "first_click":
            return f"one that {_FIRST_DIGS[value]}"
        return f"({write_cell(value)})" if key == "start" else super().value(key, value)
