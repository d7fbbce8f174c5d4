"""A trace as a sequence of scenes, and those as colored text."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import zip_longest

from rich.text import Text

from simtiles.core.batch import Json
from simtiles.core.game import Game
from simtiles.core.scene import Scene, Side, Stack
from simtiles.core.text import Cell, write_cell, write_grid
from simtiles.report.palette import COLORS
from simtiles.scenario.model import Setup

_PARTS_OF_A_MOVE = ("move", "score", "rounds", "why")
_MOST_PARTS = 5


@dataclass(frozen=True)
class Frame:
    caption: str
    scene: Scene
    marked: frozenset[Cell] = frozenset()  # about to go, or to lose a layer
    settled: bool = False  # the position after a move
    reasons: tuple[str, ...] = ()  # for the move that is played from here


def _notes(move: Json, game: Game) -> str:
    notes = []
    for key, value in move.items():
        if (
            key in (*_PARTS_OF_A_MOVE, *game.grids, *game.element_events)
            or value is None
            or value is False
        ):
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


def _reason(weighed: Json) -> str:
    parts = [f"{name} {part:+.1f}" for name, part in weighed["for"].items()]
    rest = sum(list(weighed["for"].values())[_MOST_PARTS:])
    others = [f"the rest {rest:+.1f}"] if parts[_MOST_PARTS:] else []
    listed = ", ".join(parts[:_MOST_PARTS] + others)
    return f"{weighed['move']}, worth {weighed['worth']:.1f}: {listed}"


def _events(played: Json, gone: int, game: Game) -> Iterator[str]:
    yield f"{gone} cleared"
    if played["fired"]:
        yield f"{len(played['fired'])} fired"
    for made in played["made"]:
        yield f"made {made['tile']} at {write_cell(made['cell'])}"
    for key in game.element_events:
        for name, count in Counter(event["element"] for event in played.get(key, ())).items():
            yield f"{count} {name} {key}"


def frames(trace: Json, setup: Setup) -> Iterator[Frame]:
    """Each round is shown on the board that it acts on, with the cells that it hits marked."""
    game, position = setup.game, trace
    paint = game.painter(setup.rules)
    reasons = [*(tuple(map(_reason, move.get("why", ()))) for move in trace["moves"]), ()]
    yield Frame("start", paint(position), settled=True, reasons=reasons[0])
    for number, move in enumerate(trace["moves"], 1):
        heading = f"move {number}: {move['move']}"
        for count, played in enumerate(move["rounds"], 1):
            if count == 1:
                board = game.first_round_board([row.split() for row in position["board"]], move)
                position = position | {"board": write_grid(board)}
            position = played.get("before", position)  # if something moved since the last round
            gone = [cell for key in game.removals for cell in played[key]]
            touched = (event for key in game.element_events[:1] for event in played.get(key, ()))
            marked = gone + [event["cell"] for event in touched]
            caption = f"{heading}, round {count}: {', '.join(_events(played, len(gone), game))}"
            yield Frame(caption, paint(position), frozenset(map(tuple, marked)))
            position = played
        position = move
        caption = ", ".join(filter(None, (heading, f"score {move['score']:,}", _notes(move, game))))
        yield Frame(caption, paint(position), settled=True, reasons=reasons[number])


def as_text(trace: Json, setup: Setup) -> Iterator[Text]:
    """A block for each frame, after the legend if there is one."""
    for number, frame in enumerate(frames(trace, setup)):
        if not number and frame.scene.legend:
            legend = ", ".join(f"{stack.text} {meaning}" for stack, meaning in frame.scene.legend)
            yield Text(f"{setup.game.cell_notation}: {legend}\n")
        block = Text()
        block.append(f"{frame.caption}\n", "bold" if frame.settled else "")
        for line in text_lines(frame.scene, setup.game.staggered, frame.marked):
            block.append(line + "\n")
        for place, reason in enumerate(frame.reasons):
            block.append(f"{'over ' if place else 'chose'} {reason}\n")
        yield block


def text_lines(scene: Scene, staggered: bool, marked: Collection[Cell] = ()) -> Iterator[Text]:
    """Brackets mark cells, so that nothing depends on color."""
    columns = zip_longest(*scene.rows, fillvalue=Stack("", ()))
    widths = [max(len(stack.text) for stack in column) + 2 for column in columns]
    if staggered or not scene.legend:
        widest = max(widths, default=0)
        # Half a cell must be a whole number of spaces.
        widths = [widest + (widest % 2 if staggered else 0)] * len(widths)
    walled = any(_has_wall(stack, "right") for row in scene.rows for stack in row)
    for row, stacks in enumerate(scene.rows):
        line, beneath = Text(" " * (sum(widths[len(stacks) :]) // 2)), ""
        for column, (stack, width) in enumerate(zip(stacks, widths, strict=False)):
            if (row, column) in marked:
                line.append(f"[{stack.text}]".ljust(width), f"{_ink(stack)} reverse")
            else:
                line.append(f" {stack.text} ".ljust(width), _ink(stack))
            beneath += ("━" if _has_wall(stack, "bottom") else " ") * width
            if walled:
                line.append("┃" if _has_wall(stack, "right") else " ")
                beneath += " "
        yield line
        if beneath.strip():
            yield Text(beneath)


def _has_wall(stack: Stack, side: Side) -> bool:
    return any(look.shape == "wall" and look.side == side for look in stack.looks)


def _ink(stack: Stack) -> str:
    color = next((look.color for look in stack.looks if look.color is not None), None)
    # The palette's darkest would vanish on a dark terminal.
    return "dim" if color is None else COLORS[color % len(COLORS)].replace("#332288", "#8877ee")
