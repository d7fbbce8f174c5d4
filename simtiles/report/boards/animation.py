"""A trace as a GIF."""

import io
import textwrap
from itertools import islice

import numpy as np
from PIL import Image, ImageDraw

from simtiles.core.batch import Json
from simtiles.core.scene import Look
from simtiles.report.boards.frames import Frame, frames
from simtiles.report.boards.layers import extent, looks_of
from simtiles.report.boards.pictures import MARGIN, cell_side, draw_board, draw_legend, font, sprite
from simtiles.report.boards.shapes import INK, PAPER
from simtiles.scenario.model import Setup

MAX_FRAMES = 1000
_CAPTION, _FLAT_COLORS = 52, 64


def animate(trace: Json, setup: Setup) -> tuple[bytes, bool]:
    """The GIF, and whether it holds the whole game."""
    shown = list(islice(frames(trace, setup), MAX_FRAMES + 1))
    rows = max(len(frame.scene.rows) for frame in shown)
    columns = max(len(row) for frame in shown for row in frame.scene.rows)
    side = cell_side(rows, columns)
    whole, shown = len(shown) <= MAX_FRAMES, shown[:MAX_FRAMES]
    looks = set[Look]().union(*(looks_of(frame.scene) for frame in shown))
    legend = draw_legend(looks, max(columns * side + 2 * MARGIN, 340))
    height = max(extent(frame.scene)[1] for frame in shown)
    bottom = _CAPTION + round(height * side) + MARGIN
    page = Image.new("RGB", (legend.width, bottom + legend.height), PAPER)
    page.paste(legend, (0, bottom))
    palette = _palette(shown, looks, side)
    first, *rest = (
        _draw(page, frame, side).quantize(palette=palette, dither=Image.Dither.NONE)
        for frame in shown
    )
    pace = 1 if len(shown) < 150 else 3
    durations = [(600 if frame.settled else 450) // pace for frame in shown[:-1]] + [2500]
    gif = io.BytesIO()
    first.save(gif, "gif", save_all=True, append_images=rest, duration=durations, loop=0)
    return gif.getvalue(), whole


def _palette(shown: list[Frame], looks: set[Look], side: int) -> Image.Image:
    """One for all frames, so that nothing flickers: the colors of every cell, and text's grays."""
    first = draw_board(shown[0].scene, side)
    sheet = Image.new("RGB", (side * (len(looks) + 2) + first.width, first.height), PAPER)
    sheet.paste(Image.linear_gradient("L").resize((side, side)))
    for place, look in enumerate(sorted(looks, key=repr), 2):
        sheet.paste(picture := sprite(look, side), (place * side, 0), picture)
    sheet.paste(first, (sheet.width - first.width, 0))
    # Flat areas keep their exact colors, since a tinged ground would pass for a floor.
    flat = sorted(sheet.getcolors(sheet.width * sheet.height) or (), reverse=True)[:_FLAT_COLORS]
    palette = sheet.quantize(255 - _FLAT_COLORS, Image.Quantize.MAXCOVERAGE)
    exact = np.array([color for _, color in flat]).ravel().tolist()
    palette.putpalette(exact + (palette.getpalette() or []))
    return palette


def _draw(page: Image.Image, frame: Frame, side: int) -> Image.Image:
    image, board = page.copy(), draw_board(frame.scene, side, frame.marked)
    image.paste(board, ((image.width - board.width) // 2, _CAPTION))
    lines = textwrap.wrap(frame.caption, int(image.width / 6.6), max_lines=3, placeholder="...")
    ImageDraw.Draw(image).text((MARGIN, 2), "\n".join(lines), INK, font(13), spacing=2)
    return image
