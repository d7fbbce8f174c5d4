"""A position as a PNG picture, with its legend."""

import base64
import io
from collections.abc import Collection, Iterable
from functools import lru_cache
from textwrap import wrap

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from simtiles.core.scene import Look, Scene
from simtiles.core.text import Cell
from simtiles.play.replay import trace_game
from simtiles.report.boards.layers import extent, layers, legend, looks_of, place_of
from simtiles.report.boards.shapes import INK, PAPER, Stroke, strokes
from simtiles.report.words import goal_words
from simtiles.scenario.model import Scenario, Setup

MARGIN = 8
_LEGEND_SIDE, _LEGEND_LINE, _LEGEND_TEXT = 28, 32, 13
_SMOOTH = 3


@lru_cache(maxsize=64)
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@lru_cache(maxsize=4096)
def sprite(look: Look, side: int) -> Image.Image:
    size = (side * look.size[1], side * look.size[0])
    image = Image.new("RGBA", (size[0] * _SMOOTH, size[1] * _SMOOTH), (255, 255, 255, 0))
    for stroke in strokes(look):
        _draw(ImageDraw.Draw(image), stroke, side * _SMOOTH / 100)
    return image.resize(size, Image.Resampling.BOX)


def _draw(pen: ImageDraw.ImageDraw, stroke: Stroke, scale: float) -> None:
    points, width = [each * scale for each in stroke.points], max(round(stroke.width * scale), 1)
    fill, edge, size = stroke.fill or None, stroke.edge or None, stroke.size * scale
    if stroke.kind == "text":
        face, rim = font(max(round(size), 1)), width // 2
        pen.text(
            (points[0], points[1]),
            stroke.text,
            fill,
            face,
            "mm",
            stroke_width=rim,
            stroke_fill=edge,
        )
    elif stroke.kind == "box":
        (left, right), (top, bottom) = sorted(points[::2]), sorted(points[1::2])
        rim = width // 2 if edge else 0  # as in SVG, the edge lies on the outline
        pen.rounded_rectangle(
            (left - rim, top - rim, right + rim, bottom + rim), size + rim, fill, edge, width
        )
    else:
        if stroke.kind == "polygon":
            pen.polygon(points, fill)
            points += points[:4]
        if edge:
            pen.line(points, edge, width, "curve")


def cell_side(rows: int, columns: int, most: int = 44) -> int:
    return min(max(704 // max(rows, columns), 8), most)


def draw_board(scene: Scene, side: int, marked: Collection[Cell] = ()) -> Image.Image:
    width, height = extent(scene)
    image = Image.new("RGB", (round(width * side), round(height * side)), PAPER)
    for look, places in layers(scene):
        picture = sprite(look, side)
        for x, y in places:
            image.paste(picture, (round(x * side), round(y * side)), picture)
    for cell in (cell for cell in marked if cell[0] < len(scene.rows)):
        x, y = (each * side for each in place_of(scene, *cell))
        corners = (x + 1, y + 1, x + side - 2, y + side - 2)
        ImageDraw.Draw(image).rounded_rectangle(corners, side / 8, None, INK, max(side // 14, 1))
    return image


def draw_legend(looks: Iterable[Look], width: int) -> Image.Image:
    entries = legend(looks)
    image = Image.new("RGB", (width, _LEGEND_LINE * len(entries) + MARGIN), PAPER)
    face, x, y = font(_LEGEND_TEXT), MARGIN, 0
    for look, meaning in entries:
        length = _LEGEND_SIDE + 4 + round(face.getlength(meaning))
        if x > MARGIN and x + length > width:
            x, y = MARGIN, y + _LEGEND_LINE
        image.paste(picture := sprite(look, _LEGEND_SIDE), (x, y), picture)
        middle = (x + _LEGEND_SIDE + 4, y + _LEGEND_SIDE / 2)
        ImageDraw.Draw(image).text(middle, meaning, INK, face, "lm")
        x += length + 12
    return image.crop((0, 0, width, y + _LEGEND_LINE + 4 if entries else 0))


def opening_scene(scenario: Scenario, setup: Setup, game: int | None = None) -> Scene:
    """As that game is dealt; or as the level is declared, if its game can sketch that."""
    sketch = setup.game.sketch if game is None else None
    position = sketch(setup.rules) if sketch else trace_game(scenario, setup, game or 0, [])[0]
    return setup.game.painter(setup.rules)(position)


def level_picture(scenario: Scenario, setup: Setup) -> Image.Image:
    scene = opening_scene(scenario, setup)
    side = cell_side(len(scene.rows), max(map(len, scene.rows), default=1), 56)
    board = draw_board(scene, side)
    key = draw_legend(looks_of(scene), max(board.width + 2 * MARGIN, 340))
    goal = "\n".join(wrap(goal_words(setup), (key.width - 2 * MARGIN) // 7))
    top = MARGIN + (_LEGEND_TEXT + 5) * len(goal.splitlines())
    image = Image.new("RGB", (key.width, top + board.height + MARGIN + key.height), PAPER)
    ImageDraw.Draw(image).text((MARGIN, MARGIN // 2), goal, INK, font(_LEGEND_TEXT))
    image.paste(board, ((image.width - board.width) // 2, top))
    image.paste(key, (0, top + board.height + MARGIN))
    return image


def png_of(image: Image.Image) -> bytes:
    """With a palette, which makes the file a third of the size; our pictures have few colors."""
    pixels = np.frombuffer(image.convert("RGB").tobytes("raw", "RGBX"), "<u4")
    starts = np.flatnonzero(np.append(True, pixels[1:] != pixels[:-1]))
    # Choosing among the colors alone is several times quicker than among all pixels.
    colors, of_runs = np.unique(pixels[starts], return_inverse=True)
    strip = Image.frombytes("RGB", (len(colors), 1), colors.tobytes(), "raw", "RGBX")
    chosen = strip.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    places = np.asarray(chosen)[0][of_runs].repeat(np.diff(starts, append=len(pixels)))
    picture, png = Image.frombytes("P", image.size, places.tobytes()), io.BytesIO()
    picture.putpalette(chosen.getpalette() or [])
    picture.save(png, "png")
    return png.getvalue()


def data_url(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"
