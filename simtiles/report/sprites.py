"""One cell as a picture. Each color has its own outline, so that tiles read without color too."""

from collections.abc import Callable
from functools import lru_cache
from math import cos, pi, sin

from PIL import Image, ImageColor, ImageDraw, ImageFont

from simtiles.core.scene import Look
from simtiles.report.palette import COLORS

PAPER, INK = "#ffffff", "#1c1c1c"
_SLAB, _UNDEALT = "#c4c4c4", "#ccd3db"
_SMOOTH = 4
_LEGIBLE = 24  # in a smaller cell, an element's label would be a smudge
# (corners, turn, inner radius): circle, square, triangle, diamond, hexagon, star, wedge, cross.
_OUTLINES = (
    (40, 0, 1),
    (4, 0.5, 1),
    (3, 0, 1),
    (4, 0, 1),
    (6, 0.5, 1),
    (5, 0, 0.6),
    (3, 0.5, 1),
    (4, 0.5, 0.5),
)
# These glyphs are too slight to notice, so they are drawn as strokes, at so many half turns.
_STROKES = {"-": (0,), "|": (0.5,), "*": (0, 0.25, 0.5, 0.75)}
_TURNS = {"bottom": 0, "right": 90, "top": 180, "left": 270}
_GATE_LABELS = {
    "bottom": (0.5, 0.88),
    "right": (0.88, 0.5),
    "top": (0.5, 0.12),
    "left": (0.12, 0.5),
}

Color = str | tuple[int, ...]


@lru_cache(maxsize=64)
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@lru_cache(maxsize=4096)
def sprite(looks: tuple[Look, ...], side: int, marked: bool = False) -> Image.Image:
    size = side * _SMOOTH
    image = Image.new("RGBA", (size, size), (255, 255, 255, 0))
    on_ground = bool(looks) and looks[0].shape == "ground"
    labels = _Pen(size, side >= _LEGIBLE)
    for look in looks:
        pen = _Pen(size, side >= _LEGIBLE)
        if look.shape == "tile":
            _tile(pen, look, 0.8 if on_ground else 1, marked)
        else:
            _SHAPES[look.shape](pen, labels, look)
        image.alpha_composite(pen.image.rotate(_TURNS[look.side]))
    if marked:
        labels.box(0.04, None, INK, 0.07)
    image.alpha_composite(labels.image)
    return image.resize((side, side), Image.Resampling.BOX)


class _Pen:
    """Draws in fractions of a cell."""

    def __init__(self, size: int, labels: bool) -> None:
        self.image = Image.new("RGBA", (size, size), (255, 255, 255, 0))
        self._draw, self._size, self._labels = ImageDraw.Draw(self.image), size, labels

    def _at(self, *fractions: float) -> list[float]:
        return [fraction * self._size for fraction in fractions]

    def _pixels(self, fraction: float) -> int:
        return max(round(fraction * self._size), 1)

    def box(
        self,
        inset: float,
        fill: Color | None,
        edge: Color | None = None,
        width: float = 0.05,
        radius: float = 0.14,
    ) -> None:
        corners = self._at(inset, inset, 1 - inset, 1 - inset)
        self._draw.rounded_rectangle(corners, radius * self._size, fill, edge, self._pixels(width))

    def polygon(self, fill: Color, *points: float) -> None:
        self._draw.polygon(self._at(*points), fill)

    def line(self, color: Color, width: float, *points: float) -> None:
        self._draw.line(self._at(*points), color, self._pixels(width))

    def text(self, text: str, x: float, y: float, height: float, anchor: str = "mm") -> None:
        place, face = (x * self._size, y * self._size), font(self._pixels(height))
        outline = self._pixels(0.045)
        self._draw.text(place, text, INK, face, anchor, stroke_width=outline, stroke_fill=PAPER)

    def label(self, text: str, x: float, y: float, height: float, anchor: str = "mm") -> None:
        if text and self._labels:
            self.text(text, x, y, min(height, 1.5 / len(text)), anchor)


def _shade(tint: str, light: float = 1, alpha: float = 1) -> tuple[int, ...]:
    return *(round(part * light) for part in ImageColor.getrgb(tint)[:3]), round(255 * alpha)


def _tile(pen: _Pen, look: Look, scale: float, marked: bool) -> None:
    if look.color is not None:
        if marked:
            pen.box(0.04, INK)
        corners, turn, inner = _OUTLINES[look.color % len(_OUTLINES)]
        steps = corners * (2 if inner < 1 else 1)
        points = []
        for step in range(steps):
            angle = 2 * pi * (step / steps + turn / corners)
            reach = scale * (0.42 if corners > 6 else 0.48) * (inner if step % 2 else 1)
            points += [0.5 + reach * sin(angle), 0.5 - reach * cos(angle)]
        pen.polygon(COLORS[look.color % len(COLORS)], *points)
    elif scale < 1:
        pen.box(0.16 if look.mark else 0.3, _SLAB if look.mark else _UNDEALT, radius=0.5)
    elif look.solid:
        pen.box(0.04, _SLAB)
    for color, thickness in ((PAPER, scale / 6), (INK, scale / 12)):
        for turn in _STROKES.get(look.mark, ()):
            x, y = 0.3 * scale * cos(pi * turn), 0.3 * scale * sin(pi * turn)
            pen.line(color, thickness, 0.5 - x, 0.5 - y, 0.5 + x, 0.5 + y)
        if look.mark == "^":
            for turn in (1 / 6, 5 / 6, 3 / 2):  # three blades
                x, y = 0.3 * scale * cos(pi * turn), 0.3 * scale * sin(pi * turn)
                pen.line(color, thickness, 0.5, 0.5, 0.5 + x, 0.5 + y)
    if look.mark and look.mark not in (*_STROKES, "^"):
        pen.text(look.mark, 0.5, 0.5, scale * min(0.6, 1.2 / len(look.mark)))


def _ground(pen: _Pen, _: _Pen, look: Look) -> None:
    pen.box(0, look.tint, radius=0)


def _gap(pen: _Pen, _: _Pen, look: Look) -> None:
    pen.box(0.46, _shade(look.tint, alpha=0.4), radius=0.5)


def _floor(pen: _Pen, labels: _Pen, look: Look) -> None:
    thick = look.mark[-1:].isdigit()
    pen.box(0.02, _shade(look.tint, alpha=1 if thick else 0.55), _shade(look.tint, 0.8), 0.03)
    labels.label(look.mark, 0.04, 0.97, 0.25, "ls")


def _buried(pen: _Pen, labels: _Pen, look: Look) -> None:
    pen.box(0.0, _shade(look.tint, alpha=0.3), look.tint, 0.05)
    labels.label(look.mark, 0.97, 0.05, 0.25, "rt")


def _block(pen: _Pen, labels: _Pen, look: Look) -> None:
    pen.box(0.06, look.tint, _shade(look.tint, 0.6), radius=0.08)
    labels.label(look.mark, 0.5, 0.5, 0.38)


def _ball(pen: _Pen, labels: _Pen, look: Look) -> None:
    pen.box(0.09, look.tint, _shade(look.tint, 0.5), radius=0.5)
    labels.label(look.mark, 0.5, 0.5, 0.38)


def _ring(pen: _Pen, labels: _Pen, look: Look) -> None:
    pen.box(0.05, _shade(look.tint, alpha=0.25), look.tint, 0.08, radius=0.5)
    labels.label(look.mark, 0.97, 0.97, 0.27, "rs")


def _bars(pen: _Pen, labels: _Pen, look: Look) -> None:
    pen.box(0.04, None, look.tint, 0.06, radius=0.06)
    for x in (0.35, 0.65):
        pen.line(look.tint, 0.05, x, 0.05, x, 0.95)
    labels.label(look.mark, 0.04, 0.05, 0.27, "lt")


def _lid(pen: _Pen, labels: _Pen, look: Look) -> None:
    pen.box(0.05, _shade(look.tint, alpha=0.8), _shade(look.tint, 0.7), radius=0.22)
    labels.label(look.mark, 0.5, 0.5, 0.34)


def _wall(pen: _Pen, _: _Pen, look: Look) -> None:
    pen.line(look.tint, 0.14, 0, 1, 1, 1)


def _gate(pen: _Pen, labels: _Pen, look: Look) -> None:
    pen.polygon(look.tint, 0.08, 1, 0.2, 0.86, 0.8, 0.86, 0.92, 1)
    labels.label(look.mark, *_GATE_LABELS[look.side], 0.27)


def _arrow(pen: _Pen, _: _Pen, look: Look) -> None:
    pen.polygon(look.tint, 0.36, 0.85, 0.64, 0.85, 0.5, 1)


def _belt(pen: _Pen, labels: _Pen, look: Look) -> None:
    for x in (0.02, 0.98):
        pen.line(look.tint, 0.05, x, 0, x, 1)
    _arrow(pen, labels, look)


_SHAPES: dict[str, Callable[[_Pen, _Pen, Look], None]] = {
    "ground": _ground,
    "gap": _gap,
    "floor": _floor,
    "buried": _buried,
    "block": _block,
    "ball": _ball,
    "ring": _ring,
    "bars": _bars,
    "lid": _lid,
    "wall": _wall,
    "gate": _gate,
    "arrow": _arrow,
    "belt": _belt,
}
