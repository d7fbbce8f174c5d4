"""A trace as a GIF. Each color has its own shape, so the tiles read without color too."""

import io
import textwrap
from functools import lru_cache
from itertools import islice
from math import cos, pi, sin

from PIL import Image, ImageDraw, ImageFont

from simtiles.core.batch import Json
from simtiles.core.game import Game, Look
from simtiles.report.frames import Frame, frames
from simtiles.report.palette import COLORS

MAX_FRAMES = 1000
_PAPER, _INK, _SLAB, _FLASH = "#ffffff", "#1c1c1c", "#c4c4c4", "#1c1c1c"
_SMOOTH, _MARGIN, _CAPTION = 4, 8, 52
# (corners, turn, inner radius): circle, square, triangle, diamond, hexagon, star, wedge, cross.
_SHAPES = (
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


def animate(trace: Json, game: Game) -> tuple[bytes, bool]:
    """The GIF, and whether it holds the whole game."""
    shown = list(islice(frames(trace, game), MAX_FRAMES + 1))
    rows = max(len(frame.board) for frame in shown)
    columns = max(len(row) for frame in shown for row in frame.board)
    side = min(max(640 // max(rows, columns), 8), 40)
    whole, shown = len(shown) <= MAX_FRAMES, shown[:MAX_FRAMES]
    if whole and trace["end"]:
        shown.append(
            Frame(f"end: {trace['end']}; {shown[-1].caption}", shown[-1].board, settled=True)
        )
    palette = _palette()
    first, *rest = (
        _draw(frame, game, rows, columns, side).quantize(palette=palette, dither=Image.Dither.NONE)
        for frame in shown
    )
    pace = 1 if len(shown) < 150 else 3
    durations = [(600 if frame.settled else 450) // pace for frame in shown[:-1]] + [2500]
    gif = io.BytesIO()
    first.save(gif, "gif", save_all=True, append_images=rest, duration=durations, loop=0)
    return gif.getvalue(), whole


def _palette() -> Image.Image:
    """Each color, and its blends with the paper and the ink, for smooth edges."""
    swatches = Image.new("RGB", (len(COLORS) + 2, 1))
    for place, color in enumerate((*COLORS, _SLAB, _INK)):
        swatches.paste(color, (place, 0, place + 1, 1))
    grounds = (Image.new("RGB", swatches.size, ground) for ground in (_PAPER, _INK))
    blends = [
        Image.blend(swatches, ground, step / 5).tobytes() for ground in grounds for step in range(6)
    ]
    palette = Image.new("P", (1, 1))
    palette.putpalette(b"".join(blends))
    return palette


def _draw(frame: Frame, game: Game, rows: int, columns: int, side: int) -> Image.Image:
    pitch = round(side * 0.88) if game.staggered else side
    width = max(columns * side + 2 * _MARGIN, 300)
    image = Image.new("RGB", (width, (rows - 1) * pitch + side + _MARGIN + _CAPTION), _PAPER)
    for row, tokens in enumerate(frame.board):
        left = (width - len(tokens) * side) // 2
        for column, token in enumerate(tokens):
            sprite = _sprite(game.look(token), side, (row, column) in frame.marked)
            image.paste(sprite, (left + column * side, _CAPTION + row * pitch), sprite)
    caption = "\n".join(
        textwrap.wrap(frame.caption, int(width / 6.6), max_lines=3, placeholder="...")
    )
    ImageDraw.Draw(image).text((_MARGIN, 2), caption, _INK, _font(13), spacing=2)
    return image


@lru_cache(maxsize=64)
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@lru_cache(maxsize=1024)
def _sprite(look: Look, side: int, marked: bool) -> Image.Image:
    size = side * _SMOOTH
    image = Image.new("RGBA", (size, size), (255, 255, 255, 0))
    pen, middle = ImageDraw.Draw(image), size / 2
    box = (size * 0.04, size * 0.04, size * 0.96, size * 0.96)
    if marked:
        pen.rounded_rectangle(
            box, size / 6, None if look.color is None else _FLASH, _FLASH, size // 14
        )
    if look.color is not None:
        corners, turn, inner = _SHAPES[look.color % len(_SHAPES)]
        steps = corners * (2 if inner < 1 else 1)
        reach = size * (0.42 if corners > 6 else 0.48)
        angles = [2 * pi * (step / steps + turn / corners) for step in range(steps)]
        radii = [reach * (inner if step % 2 else 1) for step in range(steps)]
        points = [
            (middle + r * sin(a), middle - r * cos(a)) for r, a in zip(radii, angles, strict=True)
        ]
        pen.polygon(points, COLORS[look.color % len(COLORS)])
    elif look.solid:
        pen.rounded_rectangle(box, size / 8, _SLAB, _FLASH if marked else None, size // 14)
    for color, thickness in ((_PAPER, size // 6), (_INK, size // 12)):
        for turn in _STROKES.get(look.mark, ()):
            x, y = size * 0.3 * cos(pi * turn), size * 0.3 * sin(pi * turn)
            pen.line((middle - x, middle - y, middle + x, middle + y), color, thickness)
    if look.mark and look.mark not in _STROKES:
        font = _font(int(size * min(0.6, 1.2 / len(look.mark))))
        outline = size // 22
        pen.text(
            (middle, middle), look.mark, _INK, font, "mm", stroke_width=outline, stroke_fill=_PAPER
        )
    return image.resize((side, side), Image.Resampling.BOX)
