"""What a round did, what changed between rounds, and how a game ended, in words."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

from simtiles.core.batch import Json
from simtiles.core.english import counted, in_words, listing, one, plural, sentence
from simtiles.core.scene import Look, Scene
from simtiles.core.text import Cell, write_cell
from simtiles.scenario.model import Setup

WON, LOST, OVER = "Won", "Lost", "Over"
_MOST_CELLS = 4
_PARTS_OF_A_MOVE = ("move", "score", "rounds", "why")


def cells_in(move: str) -> tuple[Cell, ...]:
    return tuple((int(row), int(column)) for row, column in re.findall(r"(\d+),(\d+)", move))


class Captions:
    """Those of one setup's games."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._game = setup, setup.game
        self.wording = setup.game.wording(setup.rules)
        self._arrivals = self.wording.arrivals()
        self._told = (*_PARTS_OF_A_MOVE, *self._game.grids, *self._game.element_events)

    def round(self, played: Json, before: Scene, after: Scene) -> str:
        return self.wording.round(played) or "; ".join(self._events(played, before, after))

    def _events(self, played: Json, before: Scene, after: Scene) -> Iterator[str]:
        fired = defaultdict(list)
        for cell in played["fired"]:
            fired[_named(before, cell, "special") or "new special"].append(cell)
        yield from (_told(name, "fired", cells) for name, cells in fired.items())
        for key in self._game.removals:
            if names := Counter(filter(None, (_removed(before, cell) for cell in played[key]))):
                parts = [counted(count, name) for name, count in names.most_common()]
                yield (
                    f"{names.total()} {key} ({', '.join(parts)})"
                    if parts[1:]
                    else f"{parts[0]} {key}"
                )
        made = defaultdict(list)
        for each in played["made"]:
            made[self.wording.made(each["tile"])].append(each["cell"])
        yield from (f"made {tile} {_at(cells)}" for tile, cells in made.items())
        yield from self.element_events(played)
        yield from self._arrived(played, before, after) if self._arrivals else ()

    def element_events(self, played: Json) -> Iterator[str]:
        """The last kind of event that befell an element in a cell is the one that is told."""
        last = {
            (event["element"], (event["cell"][0], event["cell"][1])): key
            for key in self._game.element_events
            for event in played.get(key, ())
        }
        cells = defaultdict(list)
        for (element, cell), key in last.items():
            cells[in_words(element), self.wording.event(key, element, cell, played)].append(cell)
        yield from (_told(name, verb, own) for (name, verb), own in cells.items())

    def _arrived(self, played: Json, before: Scene, after: Scene) -> Iterator[str]:
        """No trace lists what triggers and spawn rules bring, so that is found by counting."""
        old, new = (_places(scene, self._arrivals) for scene in (before, after))
        went = Counter(self.wording.gone(played))
        spent = (*played["cleared"], *(made["cell"] for made in played["made"]))
        went.update(_named(before, cell, "special") for cell in spent)
        made = Counter(self.wording.made(each["tile"]) for each in played["made"])
        for name in sorted(self._arrivals):
            if (count := len(new[name]) - len(old[name]) + went[name] - made[one(name)]) > 0:
                # If others have moved, it cannot be told which are the new ones.
                is_sure = len(cells := new[name] - old[name]) == count and not made[one(name)]
                what = one(name) if count == 1 else counted(count, name, "cell")
                yield f"{what} appeared" + (f" {_at(cells)}" if is_sure else "")

    def between_rounds(
        self, move: Json, before: Scene, after: Scene
    ) -> tuple[str, frozenset[Cell]]:
        """What came, went and moved by itself, and where."""
        cells = frozenset(
            (row, column)
            for row, pairs in enumerate(zip(before.rows, after.rows, strict=True))
            for column, (old, new) in enumerate(zip(*pairs, strict=True))
            if old != new
        )
        old, new = (_things(scene, cells) for scene in (before, after))
        parts = ["the belts moved on"] if old["belt"] else []
        gone = self.wording.gone(move)
        for name in sorted((old.keys() | new.keys()) - {"belt"}):
            came, went = new[name].keys() - old[name].keys(), old[name].keys() - new[name].keys()
            if len(came) > len(went):
                parts.append(
                    _told(name, "appeared", came) if not went else f"{plural(name)} now {_at(came)}"
                )
            elif came:
                parts.append(_told(name, "moved", came, "to"))
            elif went and name not in gone:
                parts.append(_told(name, "went", went))
            elif recounted := [
                cell for cell in new[name] if new[name][cell] != old[name].get(cell)
            ]:
                parts.append(_told(name, "counted down", recounted))
        parts += self.element_events(move)
        return "; ".join(parts) or f"tiles changed {_at(cells)}", cells

    def standing(self, move: Json) -> str:
        """How things stand once a move is over."""
        notes = (
            self.wording.note(key, value)
            for key, value in move.items()
            if key not in self._told and value is not None and value is not False
        )
        text = sentence(", ".join(filter(None, (f"score {move['score']:,}", *notes))))
        needed = self.wording.still_needed(move)
        return f"{text} Still to go: {listing(needed)}." if needed else text

    def ending(self, trace: Json) -> str:
        moves, end, ends = trace["moves"], trace["end"], self._game.ends
        after = f"after {counted(len(moves), 'move')}"
        if end == "won":
            return f"{WON} {after}: {ends[end]}."
        verdict = LOST if self._setup.can_win and end != "capped" else OVER
        text = f"{verdict} {after}: {ends.get(end, 'it was cut off unfinished')}."
        short = self.wording.still_needed(moves[-1]) if moves else []
        return text + (f" Still short of {listing(short)}." if short else "")


def _looks(scene: Scene, cell: Iterable[int]) -> tuple[Look, ...]:
    row, column = cell
    inside = row < len(scene.rows) and column < len(scene.rows[row])
    return scene.rows[row][column].looks if inside else ()


def _named(scene: Scene, cell: Iterable[int], shape: str) -> str:
    return next((look.name for look in _looks(scene, cell) if look.shape == shape), "")


def _removed(scene: Scene, cell: Iterable[int]) -> str:
    """The special or the tile that was there. An element has an event of its own."""
    names = {look.shape: look.name for look in _looks(scene, cell)}
    is_element = not names.keys() & {"tile", "special"} and names.keys() & {"block", "ball"}
    return "" if is_element else names.get("special") or names.get("tile") or "tile"


def _at(cells: Iterable[Cell], word: str = "at") -> str:
    listed = [f"({write_cell(cell)})" for cell in sorted(cells)]
    more = (
        [f"{len(listed) - _MOST_CELLS} more"] if listed[_MOST_CELLS + 1 :] else listed[_MOST_CELLS:]
    )
    return f"{word} {listing(listed[:_MOST_CELLS] + more)}"


def _told(name: str, verb: str, cells: Collection[Cell], word: str = "at") -> str:
    return f"{name if len(cells) == 1 else plural(name)} {verb} {_at(cells, word)}"


def _places(scene: Scene, names: Collection[str]) -> dict[str, set[Cell]]:
    places = defaultdict(set)
    for row, stacks in enumerate(scene.rows):
        for column, stack in enumerate(stacks):
            for look in stack.looks:
                if look.name in names:
                    places[look.name].add((row, column))
    return places


def _things(scene: Scene, cells: Iterable[Cell]) -> dict[str, dict[Cell, str]]:
    """The number of all that is no plain tile, by its name and cell."""
    things: dict[str, dict[Cell, str]] = defaultdict(dict)
    for cell in cells:
        for look in _looks(scene, cell):
            if look.name and look.shape != "tile":
                things[look.name][cell] = look.number
    return things
