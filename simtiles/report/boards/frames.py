"""A trace as a sequence of scenes, and those as colored text."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import zip_longest

from rich.text import Text

from simtiles.core.batch import Json
from simtiles.core.scene import Scene, Side, Stack
from simtiles.core.text import Cell, write_grid
from simtiles.report.boards import captions
from simtiles.report.palette import COLORS
from simtiles.scenario.model import Setup

_MOST_PARTS = 5


@dataclass(frozen=True)
class Frame:
    caption: str
    scene: Scene
    marked: frozenset[Cell] = frozenset()  # about to go, or to lose a layer
    moved: tuple[Cell, ...] = ()  # the cells of the move itself
    settled: bool = False  # the position after a move
    reasons: tuple[str, ...] = ()  # for the move that is played from here


def _reason(weighed: Json) -> str:
    parts = [f"{name} {part:+.1f}" for name, part in weighed["for"].items()]
    rest = sum(list(weighed["for"].values())[_MOST_PARTS:])
    others = [f"the rest {rest:+.1f}"] if parts[_MOST_PARTS:] else []
    listed = ", ".join(parts[:_MOST_PARTS] + others)
    return f"{weighed['move']}, worth {weighed['worth']:.1f}: {listed}"


def frames(trace: Json, setup: Setup) -> Iterator[Frame]:
    """Each round is shown on the board that it acts on, with the cells that it hits marked."""
    game, position, words = setup.game, trace, captions.Captions(setup)
    paint = game.painter(setup.rules)
    reasons = [*(tuple(map(_reason, move.get("why", ()))) for move in trace["moves"]), ()]
    scene = paint(position)

    def between_rounds(heading: str, events: Json, after: Scene) -> Iterator[Frame]:
        if scene.rows != after.rows:
            text, cells = words.between_rounds(events, scene, after)
            yield Frame(f"{heading} Then: {text}.", after, cells)

    yield Frame("The start.", scene, settled=True, reasons=reasons[0])
    for number, move in enumerate(trace["moves"], 1):
        heading, moved = (
            f"Move {number}: {words.wording.move(move)}.",
            captions.cells_in(move["move"]),
        )
        for count, played in enumerate(move["rounds"], 1):
            if count == 1:
                board = game.first_round_board([row.split() for row in position["board"]], move)
                scene = paint(position | {"board": write_grid(board)})
            if "before" in played:
                yield from between_rounds(heading, move, before := paint(played["before"]))
                scene = before
            gone = [tuple(cell) for key in game.removals for cell in played[key]]
            touched = (event for key in game.element_events[:1] for event in played.get(key, ()))
            marked = frozenset(gone + [tuple(event["cell"]) for event in touched])
            events = words.round(played, scene, after := paint(position := played))
            yield Frame(f"{heading} Round {count}: {events}.", scene, marked, moved * (count == 1))
            scene = after
        settled = paint(position := move)
        if move["rounds"] and game.may_have_acted(move):
            yield from between_rounds(heading, move, settled)
        caption, shown = f"{heading} {words.standing(move)}", () if move["rounds"] else moved
        yield Frame(caption, scene := settled, moved=shown, settled=True, reasons=reasons[number])
    if trace["end"]:
        yield Frame(words.ending(trace), scene, settled=True)


def as_text(trace: Json, setup: Setup) -> Iterator[Text]:
    """A block for each frame, after the legend if there is one."""
    for number, frame in enumerate(frames(trace, setup)):
        if frame.caption.startswith((captions.WON, captions.OVER, captions.LOST)):
            yield Text(f"{frame.caption}\n", "bold")
            continue
        if not number and frame.scene.legend:
            legend = ", ".join(f"{stack.text} {meaning}" for stack, meaning in frame.scene.legend)
            yield Text(f"{setup.game.cell_notation}: {legend}\n")
        block = Text()
        block.append(f"{frame.caption}\n", "bold" if frame.settled else "")
        for line in text_lines(frame.scene, frame.marked):
            block.append(line + "\n")
        for place, reason in enumerate(frame.reasons):
            block.append(f"{'over ' if place else 'chose'} {reason}\n")
        yield block


def text_lines(scene: Scene, marked: Collection[Cell] = ()) -> Iterator[Text]:
    """Brackets mark cells, so that nothing depends on color."""
    columns = zip_longest(*scene.rows, fillvalue=Stack("", ()))
    widths = [max(len(stack.text) for stack in column) + 2 for column in columns]
    if scene.indents or not scene.legend:
        widest = max(widths, default=0)
        # Half a cell must be a whole number of spaces.
        widths = [widest + (widest % 2 if scene.indents else 0)] * len(widths)
    walled = any(_has_wall(stack, "right") for row in scene.rows for stack in row)
    for row, stacks in enumerate(scene.rows):
        indent = widths[0] // 2 * scene.indents[row] if scene.indents else 0
        line, beneath = Text(" " * indent), ""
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
