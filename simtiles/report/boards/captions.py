"""What a round did, what changed between rounds, and how a game ended, in words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from simtiles.core.batch import Json
from simtiles.core.game import Declaration
from simtiles.core.scene import COLOR_NAMES, Look, Scene
from simtiles.core.text import Cell, write_cell
from simtiles.scenario.model import Setup

WON, LOST, OVER = "Won", "Lost", "Over"
_MOST_CELLS = 4


def cells_in(move: str) -> tuple[Cell, ...]:
    return tuple((int(row), int(column)) for row, column in re.findall(r"(\d+),(\d+)", move))


def _looks(scene: Scene, cell: Iterable[int]) -> tuple[Look, ...]:
    row, column = cell
    inside = row < len(scene.rows) and column < len(scene.rows[row])
    return scene.rows[row][column].looks if inside else ()


def _named(scene: Scene, cell: Iterable[int], shape: str) -> str:
    return next((look.name for look in _looks(scene, cell) if look.shape == shape), "")


def _counted(count: int, name: str) -> str:
    return f"{count} {name}{'' if count == 1 else 'es' if name.endswith('s') else 's'}"


def _at(cells: Iterable[Cell]) -> str:
    listed = sorted(map(tuple, cells))
    more = f" and {len(listed) - _MOST_CELLS} more" if listed[_MOST_CELLS:] else ""
    return f"at {' '.join(map(write_cell, listed[:_MOST_CELLS]))}{more}"  # type: ignore[arg-type]


def events(played: Json, scene: Scene, game: Declaration) -> Iterator[str]:
    """`scene` is the board that the round acted on."""
    fired = defaultdict(list)
    for cell in played["fired"]:
        fired[_named(scene, cell, "special") or "new special"].append(cell)
    yield from (f"{name} fired {_at(cells)}" for name, cells in fired.items())
    for key in (key for key in game.removals if played[key] or key == game.removals[0]):
        colors = Counter(_named(scene, cell, "tile") for cell in played[key])
        named = [
            _counted(count, name) for name, count in colors.most_common() if name in COLOR_NAMES
        ]
        if len(named) == len(colors) == 1:
            yield f"{named[0]} {key}"
        else:
            yield f"{len(played[key])} {key}" + (f" ({', '.join(named)})" if named else "")
    for made in played["made"]:
        yield f"made a {game.tile_name(made['tile'])} at {write_cell(made['cell'])}"
    yield from _element_events(played, game)


def _element_events(played: Json, game: Declaration) -> Iterator[str]:
    """The last kind of event that befell an element in a cell is the one that is told."""
    last = {
        (event["element"], tuple(event["cell"])): key
        for key in game.element_events
        for event in played.get(key, ())
    }
    cells = defaultdict(list)
    for (element, cell), key in last.items():
        cells[element.replace("_", " "), key].append(cell)
    yield from (f"{element} {key} {_at(own)}" for (element, key), own in cells.items())


def changes(before: Scene, after: Scene) -> tuple[str, frozenset[Cell]] | None:
    """What came, went and moved by itself, and where."""
    if before.rows == after.rows:
        return None
    cells = frozenset(
        (row, column)
        for row, pairs in enumerate(zip(before.rows, after.rows, strict=True))
        for column, (old, new) in enumerate(zip(*pairs, strict=True))
        if old != new
    )
    old, new = (_things(scene, cells) for scene in (before, after))
    parts = ["the belts moved on"] if old["belt"] else []
    for name in sorted((old.keys() | new.keys()) - {"belt"}):
        came, went = new[name].keys() - old[name].keys(), old[name].keys() - new[name].keys()
        if came:
            parts.append(f"{name} {'now' if went else 'appeared'} {_at(came)}")
        elif went:
            parts.append(f"{name} went {_at(went)}")
        elif recounted := [cell for cell in new[name] if new[name][cell] != old[name][cell]]:
            parts.append(f"{name} counted down {_at(recounted)}")
    return "; ".join(parts) or f"tiles changed {_at(cells)}", cells


def _things(scene: Scene, cells: Iterable[Cell]) -> dict[str, dict[Cell, str]]:
    """The number of all that is no plain tile, by its name and cell."""
    things: dict[str, dict[Cell, str]] = defaultdict(dict)
    for cell in cells:
        for look in _looks(scene, cell):
            if look.name and look.shape != "tile":
                things[look.name][cell] = look.number
    return things


def ending(trace: Json, setup: Setup) -> str:
    moves, end, game = trace["moves"], trace["end"], setup.game
    after = f"after {_counted(len(moves), 'move')}"
    if end == "won":
        return f"{WON} {after}: {game.ends[end]}."
    verdict = LOST if setup.can_win and end != "capped" else OVER
    text = f"{verdict} {after}: {game.ends.get(end, 'it was cut off unfinished')}."
    short = game.still_needed(moves[-1]) if moves else {}
    named = (
        _counted(n, name) if name in COLOR_NAMES else f"{n:,} {name}" for name, n in short.items()
    )
    return text + (f" Still short of {', '.join(named)}." if short else "")
