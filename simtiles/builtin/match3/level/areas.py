"""Areas: the cells that a special, a pair or a trigger reaches."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from simtiles.builtin.common.words import frozen, table_of, word

REACH = 15  # from one edge of the largest board to the other
MAX_TARGETS = 64


def _offset(text: str) -> str:
    text = "".join(text.split())
    if not re.fullmatch("[-+]?[0-9]{1,2},[-+]?[0-9]{1,2}", text):
        raise ValueError('write rows down and columns to the right, like "-1,0"')
    return text


_Lines = list[Annotated[int, Field(ge=-REACH, le=REACH)]]
_Offsets = Annotated[list[Annotated[str, AfterValidator(_offset)]], Field(max_length=1000)]


@dataclass(frozen=True)
class Area:
    square: int | None = word(None, "cells within this many rows and columns", least=0, most=32)
    diamond: int | None = word(None, "cells within this many steps", least=0, most=32)
    rows: tuple[int, ...] = word((), "lines across, so many rows down", typed=_Lines)
    columns: tuple[int, ...] = word((), "lines down, so many columns to the right", typed=_Lines)
    cells: tuple[str, ...] = word((), 'single cells, like "-1,0" for the one above', typed=_Offsets)
    board: bool = word(False, "every cell")
    targets: int = word(0, "more cells, drawn as a propeller's are", least=0, most=MAX_TARGETS)


@dataclass(frozen=True)
class Blast(Area):
    twice: bool = word(False, "its cells join the next round's blast too")
    origin: Literal["second", "both", "line"] = word(
        "second",
        "for a pair: measured from the move's second cell, or from both",
        alias="from",
        typed=Literal["second", "both"],
    )


class AreaTable(table_of(Area)):  # type: ignore[misc]
    """All the cells that any of its keys reach."""


class BlastTable(table_of(Blast)):  # type: ignore[misc]
    """What a special or a pair hits. A line's is written for one that clears a row."""


def read_area(table: dict[str, Any]) -> Area:
    return Area(**frozen(table))
