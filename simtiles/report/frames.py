"""A trace as a sequence of pictures, and those as colored text."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.text import Text

from simtiles.core.batch import Json
from simtiles.core.game import Game
from simtiles.report.palette import COLORS

Cell = tuple[int, int]
_PARTS_OF_A_MOVE = ("move", "score", "board", "rounds")


@dataclass(frozen=True)
class Frame:
    caption: str
    board: list[list[str]]
    marked: frozenset[Cell] = frozenset()  # about to go, or just changed
    settled: bool = False  # the position after a move


def _grid(rows: list[str]) -> list[list[str]]:
    return [row.split() for row in rows]


def _notes(move: Json) -> str:
    notes = []
    for key, value in move.items():
        if key in _PARTS_OF_A_MOVE or value is None or value is False or key == "jelly":
            continue
        if isinstance(value, dict):
            value = " ".join(f"{name} {amount}" for name, amount in value.items())
        elif isinstance(value, list):
            value = " ".join(map(str, value))
        shown = (
            "" if value is True else f" {value:.4g}" if isinstance(value, float) else f" {value}"
        )
        notes.append(key.replace("_", " ") + shown)
    return ", ".join(notes)


def frames(trace: Json, game: Game) -> Iterator[Frame]:
    """Each round is shown on the board that it acts on, with the cells that it clears marked."""
    board = _grid(trace["board"])
    yield Frame("start", board, settled=True)
    for number, move in enumerate(trace["moves"], 1):
        heading = f"move {number}: {move['move']}"
        for count, played in enumerate(move["rounds"], 1):
            if count == 1:
                board = game.first_round_board(board, move)
            gone = [*played["cleared"], *played.get("dropped", ())]
            events = [f"{len(gone)} cleared"]
            events += [f"{len(played['fired'])} fired"] * bool(played["fired"])
            events += [
                f"made {made['tile']} at {made['cell'][0]},{made['cell'][1]}"
                for made in played["made"]
            ]
            caption = f"{heading}, round {count}: {', '.join(events)}"
            yield Frame(caption, board, frozenset(map(tuple, gone)))
            board = _grid(played["board"])
        board = _grid(move["board"])
        caption = ", ".join(filter(None, (heading, f"score {move['score']:,}", _notes(move))))
        yield Frame(caption, board, settled=True)


def as_text(trace: Json, game: Game) -> Iterator[Text]:
    """A block for each frame. Brackets mark cells, so that nothing depends on color."""
    for frame in frames(trace, game):
        width = max((len(token) for row in frame.board for token in row), default=1)
        width += width % 2 * game.staggered  # so that half a cell is a whole number of spaces
        longest = max(map(len, frame.board), default=0)
        block = Text()
        block.append(f"{frame.caption}\n", "bold" if frame.settled else "")
        for row, tokens in enumerate(frame.board):
            block.append(" " * ((longest - len(tokens)) * (width + 2) // 2))
            for column, token in enumerate(tokens):
                look, marked = game.look(token), (row, column) in frame.marked
                style = "dim" if look.color is None else _ink(look.color)
                cell = (f"[{token}]" if marked else f" {token} ").ljust(width + 2)
                block.append(cell, f"{style} reverse" if marked else style)
            block.append("\n")
        yield block


def _ink(color: int) -> str:
    # The palette's darkest would vanish on a dark terminal.
    return COLORS[color % len(COLORS)].replace("#332288", "#8877ee")
