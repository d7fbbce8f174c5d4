"""A position as a picture, with its legend."""

import base64
import io
from collections.abc import Collection
from functools import lru_cache

from PIL import Image, ImageDraw

from simtiles.core.scene import Look, Scene, Stack
from simtiles.core.text import Cell
from simtiles.play.replay import trace_game
from simtiles.report.sprites import INK, PAPER, font, sprite
from simtiles.scenario.model import Scenario, Setup

MARGIN = 8
_LEGEND_SIDE, _LEGEND_LINE, _LEGEND_TEXT = 28, 32, 13
HEXAGON_PITCH = 0.88
_LEGEND_GROUND = Look(shape="ground", tint="#eef1f5")


def cell_side(rows: int, columns: int, most: int = 44) -> int:
    return min(max(704 // max(rows, columns), 8), most)


def row_pitch(side: int, staggered: bool) -> int:
    return round(side * HEXAGON_PITCH) if staggered else side


def draw_board(
    scene: Scene, side: int, staggered: bool, marked: Collection[Cell] = ()
) -> Image.Image:
    pitch, width = row_pitch(side, staggered), side * max(map(len, scene.rows), default=1)
    image = Image.new("RGB", (width, max(len(scene.rows) - 1, 0) * pitch + side), PAPER)
    for row, stacks in enumerate(scene.rows):
        left = (width - len(stacks) * side) // 2
        for column, stack in enumerate(stacks):
            picture = sprite(stack.looks, side, (row, column) in marked)
            image.paste(picture, (left + column * side, row * pitch), picture)
    return image


def draw_legend(scene: Scene, width: int) -> Image.Image:
    image = Image.new("RGB", (width, _LEGEND_LINE * len(scene.legend) + MARGIN), PAPER)
    face, x, y = font(_LEGEND_TEXT), MARGIN, 0
    for stack, meaning in scene.legend:
        length = _LEGEND_SIDE + 4 + round(face.getlength(meaning))
        if x > MARGIN and x + length > width:
            x, y = MARGIN, y + _LEGEND_LINE
        picture = sprite((_LEGEND_GROUND, *stack.looks), _LEGEND_SIDE)
        image.paste(picture, (x, y), picture)
        middle = (x + _LEGEND_SIDE + 4, y + _LEGEND_SIDE / 2)
        ImageDraw.Draw(image).text(middle, meaning, INK, face, "lm")
        x += length + 12
    return image.crop((0, 0, width, y + _LEGEND_LINE + 4 if scene.legend else 0))


def opening_scene(scenario: Scenario, setup: Setup) -> Scene:
    """The level as it is declared; or, for a game that cannot sketch that, as game 0 is dealt."""
    game = setup.game
    position = game.sketch(setup.rules) if game.sketch else trace_game(scenario, setup, 0, [])[0]
    return game.painter(setup.rules)(position)


def level_picture(scenario: Scenario, setup: Setup) -> Image.Image:
    scene = opening_scene(scenario, setup)
    side = cell_side(len(scene.rows), max(map(len, scene.rows), default=1), 56)
    board = draw_board(scene, side, setup.game.staggered)
    legend = draw_legend(scene, max(board.width + 2 * MARGIN, 300))
    image = Image.new("RGB", (legend.width, board.height + 2 * MARGIN + legend.height), PAPER)
    image.paste(board, ((image.width - board.width) // 2, MARGIN))
    image.paste(legend, (0, board.height + 2 * MARGIN))
    return image


@lru_cache(maxsize=1024)
def legend_key(stack: Stack) -> bytes:
    return webp_of(sprite((_LEGEND_GROUND, *stack.looks), 2 * _LEGEND_SIDE))


def png_of(image: Image.Image) -> bytes:
    """With a palette, which makes the file a third of the size; our pictures have few colors."""
    png = io.BytesIO()
    image.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(png, "png")
    return png.getvalue()


def webp_of(image: Image.Image) -> bytes:
    """For boards in a page, whose repeated cells WebP packs far better than PNG does."""
    webp = io.BytesIO()
    image.save(webp, "webp", lossless=True, method=2)
    return webp.getvalue()


def data_url(image: bytes, kind: str = "png") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"
