"""A position as something to draw. A game says what lies in each cell; the report draws it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple, TypeAlias

Shape = Literal[
    "ground",  # the cell itself
    "gap",  # a cell that pieces fall across
    "floor",
    "buried",  # drawn over all else, since it would not show
    "tile",
    "special",  # over a tile, or by itself; its mark says which
    "block",  # a piece that stays put
    "ball",  # a piece that falls
    "ring",  # around a tile
    "bars",  # over a tile that shows
    "lid",  # over a tile that does not
    "wall",  # this and the rest stand at the cell's `side`
    "gate",
    "arrow",
    "belt",
]
Side = Literal["top", "right", "bottom", "left"]


Pattern = Literal["", "planks", "cracks", "rivets", "squares", "slot", "hoops", "leaf"]
# What each color of tile looks like.
COLOR_NAMES = (
    *("blue circle", "orange square", "green triangle", "pink diamond", "red hexagon"),
    *("sky-blue star", "indigo wedge", "yellow cross"),
)


class Look(NamedTuple):
    """One layer of a cell."""

    color: int | None = None  # picks a tile's color and outline; None is gray
    mark: str = ""  # written on top
    solid: bool = True  # False leaves the background showing
    shape: Shape = "tile"
    tint: str = ""  # the color of any other shape, as in CSS
    side: Side = "bottom"
    name: str = ""  # in a legend and in captions; one without a name explains itself
    note: str = ""  # what a legend adds to the name
    number: str = ""  # in a badge, such as the layers that are left
    dots: tuple[int, ...] = ()  # the colors that it answers to
    pattern: Pattern = ""
    size: tuple[int, ...] = (1, 1)  # rows and columns, from this cell on


@dataclass(frozen=True)
class Stack:
    """One cell: as text, and as its layers from the bottom up."""

    text: str
    looks: tuple[Look, ...]


@dataclass(frozen=True)
class Scene:
    rows: list[list[Stack]]
    legend: tuple[tuple[Stack, str], ...] = ()
    indents: tuple[int, ...] = ()  # on a hexagonal grid: 1 for each row that stands half a cell in


# From the grids of a trace, such as {"board": ["a b c", ...]}.
Painter: TypeAlias = Callable[[Mapping[str, Any]], Scene]


def colored_tile(color: int) -> Look:
    return Look(color, name=COLOR_NAMES[color], note=f"color {chr(ord('a') + color)}")


def token_painter(look: Callable[[str], Look]) -> Callable[[Any], Painter]:
    """For a game whose cells are one token each, whatever its rules."""
    stack = cache(lambda token: Stack(token, (look(token),)))

    def paint(position: Mapping[str, Any]) -> Scene:
        return Scene([[stack(token) for token in row.split()] for row in position["board"]])

    return lambda _: paint
