"""A trace as a GIF."""

import io
import textwrap
from dataclasses import replace
from itertools import islice

import numpy as np
from PIL import Image, ImageDraw

from simtiles.core.batch import Json
from simtiles.report.frames import Frame, frames
from simtiles.report.pictures import MARGIN, cell_side, draw_board, draw_legend, row_pitch
from simtiles.report.sprites import INK, PAPER, font, sprite
from simtiles.scenario.model import Setup

MAX_FRAMES = 1000
_CAPTION, _FLAT_COLORS = 52, 64


def animate(trace: Json, setup: Setup) -> tuple[bytes, bool]:
    """The GIF, and whether it holds the whole game."""
    shown, staggered = list(islice(frames(trace, setup), MAX_FRAMES + 1)), setup.game.staggered
    rows = max(len(frame.scene.rows) for frame in shown)
    columns = max(len(row) for frame in shown for row in frame.scene.rows)
    side = cell_side(rows, columns)
    whole, shown = len(shown) <= MAX_FRAMES, shown[:MAX_FRAMES]
    if whole and trace["end"]:
        shown.append(replace(shown[-1], caption=f"end: {trace['end']}; {shown[-1].caption}"))

    legend = draw_legend(shown[0].scene, max(columns * side + 2 * MARGIN, 300))
    bottom = _CAPTION + (rows - 1) * row_pitch(side, staggered) + side + MARGIN
    page = Image.new("RGB", (legend.width, bottom + legend.height), PAPER)
    page.paste(legend, (0, bottom))
    palette = _palette(shown, side)
    first, *rest = (
        _draw(page, frame, side, staggered).quantize(palette=palette, dither=Image.Dither.NONE)
        for frame in shown
    )
    pace = 1 if len(shown) < 150 else 3
    durations = [(600 if frame.settled else 450) // pace for frame in shown[:-1]] + [2500]
    gif = io.BytesIO()
    first.save(gif, "gif", save_all=True, append_images=rest, duration=durations, loop=0)
    return gif.getvalue(), whole


def _palette(shown: list[Frame], side: int) -> Image.Image:
    """One for all frames, so that nothing flickers: the colors of every cell, and text's grays."""
    cells = {
        (stack.looks, (row, column) in frame.marked): None
        for frame in shown
        for row, stacks in enumerate(frame.scene.rows)
        for column, stack in enumerate(stacks)
    }
    sheet = Image.new("RGB", (side * (len(cells) + 2), side), PAPER)
    sheet.paste(Image.linear_gradient("L").resize((side, side)))
    for place, (looks, marked) in enumerate(cells, 2):
        picture = sprite(looks, side, marked)
        sheet.paste(picture, (place * side, 0), picture)
    # Flat areas keep their exact colors, since a tinged ground would pass for a floor.
    flat = sorted(sheet.getcolors(sheet.width * side) or (), reverse=True)[:_FLAT_COLORS]
    palette = sheet.quantize(255 - _FLAT_COLORS, Image.Quantize.MAXCOVERAGE)
    exact = np.array([color for _, color in flat]).ravel().tolist()
    palette.putpalette(exact + (palette.getpalette() or []))
    return palette


def _draw(page: Image.Image, frame: Frame, side: int, staggered: bool) -> Image.Image:
    image, board = page.copy(), draw_board(frame.scene, side, staggered, frame.marked)
    image.paste(board, ((image.width - board.width) // 2, _CAPTION))
    lines = textwrap.wrap(frame.caption, int(image.width / 6.6), max_lines=3, placeholder="...")
    ImageDraw.Draw(image).text((MARGIN, 2), "\n".join(lines), INK, font(13), spacing=2)
    return image
