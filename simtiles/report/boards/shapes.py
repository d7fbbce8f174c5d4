"""What each layer of a cell looks like, as strokes that SVG and PNG both draw.

A cell is 100 units wide. Each color has its own outline, so that tiles read without color too.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from math import cos, pi, sin
from typing import Literal, NamedTuple, get_args

from simtiles.core.scene import Look, Shape
from simtiles.report.palette import COLORS

PAPER, INK = "#ffffff", "#1c1c1c"
_SLAB, _UNDEALT = "#c4c4c4", "#ccd3db"
# (corners, turn, inner radius): circle, square, triangle, diamond, hexagon, star, wedge, cross.
_OUTLINES = (
    *((0, 0, 1), (4, 0.5, 1), (3, 0, 1), (4, 0, 1)),
    *((6, 0.5, 1), (5, 0, 0.6), (3, 0.5, 1), (4, 0.5, 0.5)),
)
_TURNS = {"bottom": 0, "right": 1, "top": 2, "left": 3}
DEPTHS = {shape: depth for depth, shape in enumerate(sorted(get_args(Shape), key="buried".__eq__))}


class Stroke(NamedTuple):
    kind: Literal["box", "polygon", "line", "text"]
    points: tuple[float, ...]  # x and y by turns; a box has two corners, and a text its middle
    fill: str = ""
    edge: str = ""
    width: float = 0  # of the edge
    size: float = 0  # a box's radius, or a text's height
    text: str = ""


Strokes = Iterator[Stroke]


@lru_cache(maxsize=4096)
def strokes(look: Look) -> list[Stroke]:
    found = list(_SHAPES[look.shape](look))
    for _ in range(_TURNS[look.side]):
        found = [stroke._replace(points=_turned(stroke.points)) for stroke in found]
    return found


def _turned(points: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(v for x, y in zip(points[::2], points[1::2], strict=True) for v in (y, 100 - x))


def _shade(tint: str, light: float = 1, alpha: float = 1) -> str:
    from PIL import ImageColor

    parts = [round(min(part * light, 255)) for part in ImageColor.getrgb(tint)[:3]]
    return "#" + bytes([*parts, round(255 * alpha)]).hex()


def _box(
    look: Look, inset: float, fill: str, edge: str = "", width: float = 4, radius: float = 14
) -> Stroke:
    corners = (inset, inset, 100 * look.size[1] - inset, 100 * look.size[0] - inset)
    return Stroke("box", corners, fill, edge, width, min(radius, 50 - inset))


def _disc(x: float, y: float, radius: float, fill: str, edge: str = "", width: float = 3) -> Stroke:
    return Stroke(
        "box", (x - radius, y - radius, x + radius, y + radius), fill, edge, width, radius
    )


def _line(color: str, width: float, *points: float) -> Stroke:
    return Stroke("line", points, "", color, width)


def _text(text: str, x: float, y: float, height: float, room: float = 86) -> Strokes:
    if text:
        yield Stroke("text", (x, y), INK, PAPER, 6, min(height, 1.75 * room / len(text)), text)


def _outline(color: int, x: float, y: float, reach: float, edge: str) -> Stroke:
    corners, turn, inner = _OUTLINES[color % len(_OUTLINES)]
    fill, width = COLORS[color % len(COLORS)], 3
    if not corners:
        return _disc(x, y, 0.88 * reach, fill, edge, width)
    steps, points = corners * (2 if inner < 1 else 1), list[float]()
    y += reach * (0.18 - 0.72 * turn) * (corners == 3)  # or a triangle would look off its center
    for step in range(steps):
        angle, radius = 2 * pi * (step / steps + turn / corners), inner if step % 2 else 1
        points += [x + reach * radius * sin(angle), y - reach * radius * cos(angle)]
    return Stroke("polygon", tuple(points), fill, edge, width)


def _tile(look: Look) -> Strokes:
    if look.color is not None:
        yield _outline(look.color, 50, 50, 43, _shade(COLORS[look.color % len(COLORS)], 0.7))
    elif look.name == "any tile":
        yield _disc(50, 50, 20, _UNDEALT)
    elif look.solid:
        yield _box(look, 5, _SLAB, radius=14 if look.mark or look.name else 50)
    yield from _text(look.mark, 50, 50, 52, 70)


def _special(look: Look) -> Strokes:
    if look.mark == "@":
        yield _disc(50, 50, 42, INK)
        for color in range(6):
            x, y = 50 + 24 * sin(color * pi / 3), 50 - 24 * cos(color * pi / 3)
            yield _disc(x, y, 11, COLORS[color], PAPER, 2)
        yield _disc(50, 50, 8, PAPER)
    elif look.mark == "*":
        yield _line(INK, 6, 58, 40, 72, 22)
        yield _disc(48, 54, 21, INK, PAPER, 4)
        yield _disc(75, 19, 8, "#ffd21f", INK, 2)
        yield _disc(41, 47, 4, PAPER)
    elif look.mark == "^":
        for blade in range(3):
            ends = [(blade / 3 + side) * 2 * pi for side in (-0.07, 0.07)]
            tips = (v for angle in ends for v in (50 + 42 * sin(angle), 50 - 42 * cos(angle)))
            yield Stroke("polygon", (50, 50, *tips), PAPER, INK, 4)
        yield _disc(50, 50, 7, INK)
    else:
        arrow: tuple[float, ...] = (4, 50, 27, 31, 27, 43, 73, 43, 73, 31, 96, 50)
        arrow += (73, 69, 73, 57, 27, 57, 27, 69)
        yield Stroke("polygon", arrow if look.mark == "-" else _turned(arrow), PAPER, INK, 4)


def _labeled(look: Look, y: float, height: float = 25) -> Strokes:
    """Its name at this height, its number, and its colors."""
    rows, columns = look.size
    large = 1.3 if min(look.size) > 1 else 1
    yield from _text(look.mark, 50 * columns, y * rows, height * large, 100 * columns - 12)
    for place, color in enumerate(look.dots):
        step = min(26 * large, (100 * columns - 20) / len(look.dots))
        x = 50 * columns + step * (place - (len(look.dots) - 1) / 2)
        yield _outline(color, x, 100 * rows - 22 * large, 14 * large, PAPER)
    if look.number:
        x, y = {"floor": (17, 17), "ring": (83, 83)}.get(look.shape, (100 * columns - 18, 18))
        yield _disc(x, y, 17, PAPER, INK, 2)
        yield from _text(look.number, x, y, 27, 32)


def _pattern(look: Look) -> Strokes:
    dark, light = _shade(look.tint, 0.72), _shade(look.tint, 1.35)
    right, bottom = 100 * look.size[1] - 8, 100 * look.size[0] - 8
    if look.pattern == "planks":
        for y in range(29, bottom - 10, 21):
            yield _line(dark, 2, 8, y, right, y)
        yield _line(dark, 5, 10, bottom - 2, right - 2, 10)
    elif look.pattern == "cracks":
        yield _line(dark, 3, 30, 8, 40, 26, 28, 36)
        yield _line(dark, 3, right, bottom - 22, right - 26, bottom - 14, right - 34, bottom)
    elif look.pattern == "rivets":
        for x, y in ((20, 20), (20, bottom - 12), (right - 12, 20), (right - 12, bottom - 12)):
            yield _disc(x, y, 5, light)
    elif look.pattern == "squares":
        for x, y in ((x, y) for x in range(14, right, 38) for y in range(14, bottom, 38)):
            if x + 34 < right and y + 34 < bottom:
                yield Stroke("box", (x, y, x + 34, y + 34), light, size=5)
    elif look.pattern == "slot":
        yield Stroke("box", (24, 17, right - 16, 29), INK, size=6)
    elif look.pattern == "hoops":
        yield from (_line(light, 5, 17, y, 83, y) for y in (28, 72))
    elif look.pattern == "leaf":
        yield Stroke("polygon", (50, 20, 58, 3, 80, 2, 72, 19), "#2f9e44", "#1d6b2c", 2)


def _piece(look: Look) -> Strokes:
    radius = 50 if look.shape == "ball" else 26 if look.pattern == "cracks" else 8
    yield _box(look, 6, look.tint, _shade(look.tint, 0.55), radius=radius)
    yield from _pattern(look)
    yield from _labeled(look, 50)


def _floor(look: Look) -> Strokes:
    yield _box(
        look, 2, _shade(look.tint, alpha=1 if look.number else 0.6), _shade(look.tint, 0.8), 3
    )
    yield from _labeled(look._replace(mark=""), 0)


def _buried(look: Look) -> Strokes:
    yield _box(look, 3, _shade(look.tint, alpha=0.3), look.tint, 6)
    yield from _labeled(look, 50)


def _ring(look: Look) -> Strokes:
    yield _box(look, 6, _shade(look.tint, alpha=0.25), look.tint, 8, 50)
    yield from _labeled(look, 14, 21)


def _bars(look: Look) -> Strokes:
    yield _box(look, 5, "", look.tint, 6, 6)
    yield from (_line(look.tint, 5, x, 5, x, 95) for x in (35, 65))
    yield from _labeled(look, 87, 21)


def _lid(look: Look) -> Strokes:
    yield _box(look, 5, _shade(look.tint, alpha=0.88), _shade(look.tint, 0.7), radius=22)
    yield from _labeled(look, 50)


def _gate(look: Look) -> Strokes:
    yield Stroke("polygon", (8, 100, 20, 86, 80, 86, 92, 100), look.tint)
    yield from _text(look.mark, 50, 88, 26)


def _arrow(look: Look) -> Strokes:
    yield Stroke("polygon", (36, 85, 64, 85, 50, 100), look.tint)
    yield from (_line(look.tint, 5, x, 0, x, 100) for x in (2, 98) if look.shape == "belt")


_SHAPES: dict[str, Callable[[Look], Iterable[Stroke]]] = {
    "ground": lambda look: [_box(look, 0, look.tint, radius=0)],
    "gap": lambda look: [_disc(50, 50, 4, _shade(look.tint, alpha=0.4))],
    "floor": _floor,
    "buried": _buried,
    "tile": _tile,
    "special": _special,
    "block": _piece,
    "ball": _piece,
    "ring": _ring,
    "bars": _bars,
    "lid": _lid,
    "wall": lambda look: [_line(look.tint, 10, 0, 100, 100, 100)],
    "gate": _gate,
    "arrow": _arrow,
    "belt": _arrow,
}
