"""What an element does, in sentences that are made from its properties."""

from collections.abc import Iterator
from functools import lru_cache

from simtiles.builtin.common.wording import breaking, color_name, layer_counts, scoring
from simtiles.builtin.match3.level.areas import Area
from simtiles.builtin.match3.level.catalog import Catalog
from simtiles.builtin.match3.level.effects import Effects
from simtiles.builtin.match3.level.elements import Element
from simtiles.builtin.match3.level.specials import MARKS
from simtiles.builtin.match3.level.tokens import Token, read_any
from simtiles.core.english import (
    counted,
    each_nth,
    every,
    in_words,
    listing,
    one,
    plural,
    sentence,
)

_BLASTS = {
    "row": "its row",
    "column": "its column",
    "bomb": "the cells that a bomb would",
    "board": "the whole board",
}
_MOVES = {"beside": "to a cell beside it", "anywhere": "to a random cell"}


@lru_cache(maxsize=1024)
def describe(element: Element, layers: frozenset[int], catalog: Catalog) -> str:
    """`layers` are the numbers that it comes with in this level."""
    first, *rest = _nature(element)
    hits, acts = list(_hits(element, layers)), list(_acts(element, catalog))
    # What an element that never goes is for matters more than what hits it.
    middle = acts + hits if element.renews else hits + acts
    points = [scoring(layers, element.score)] if element.score else []
    parts = f"{_subject(element)} {first}", *middle, *rest, *points
    return " ".join(map(sentence, parts))


def token_words(token: Token) -> str:
    if token.wanted:
        return "a tile that a goal needs"
    tile = color_name(token.color) if token.color else "tile"
    if token.special:
        tile = MARKS[token.special].marks[token.special]
    if not token.element:
        return one(tile)
    layers = f" of {token.layers} layers" if token.layers > 1 and not token.element.fuse else ""
    element = _subject(token.element) + layers
    return f"{one(tile)} with {element}" if token.tile else element


def _subject(element: Element) -> str:
    name = in_words(element.name)
    return name if element.slot == "floor" else one(name)


def _nature(element: Element) -> Iterator[str]:
    """What follows its name, and then any whole sentences."""
    size = "{} by {} cells".format(*element.size)
    stays = element.renews or element.endless or element.paints
    if element.slot == "piece":
        can = [
            verb
            for verb, able in (("falls", element.falls), ("can be swapped", element.swaps))
            if able
        ]
        facts = [f"fills {size}"] * element.is_large + can + ["never goes"] * stays
        yield listing(facts) or "blocks its cell"
        if element.stops_lines:
            yield "a row or column clearer's blast stops at it"
        if not (element.shields or element.exits) or element.hits_floor:
            yield (
                "what hits it also hits the floor beneath"
                if element.hits_floor
                else "the floor beneath it can still be hit"
            )
    elif element.slot == "buried":
        yield "is buried" + f" under {size}" * element.is_large
    elif element.slot == "floor":
        yield "lies under the tiles" + ", and never goes" * stays
    else:
        yield (
            "sits on a tile" if element.slot == "rider" else "covers a cell"
        ) + ", and never goes" * stays
        bans = {"matched": element.hides, "cleared": element.shields, "swapped": not element.swaps}
        banned = listing((ban for ban, holds in bans.items() if holds), "or")
        held = [f"cannot be {banned}"] * bool(banned) + ["does not fall"] * (not element.falls)
        if held:
            yield f"while it is there, the tile {', and '.join(held)}"
        if element.spares_floor:
            yield "it protects the floor beneath it"


def _hits(element: Element, layers: frozenset[int]) -> Iterator[str]:
    if element.slot == "buried":
        yield "it is found once the floor over all of it is cleared"
    elif element.paints:
        under = ", even under blockers" * element.paints_under
        yield f"a match or a special on it spreads it to the cells that it hits{under}"
    elif element.fuse:
        start = layer_counts(layers).rpartition(" ")[0]
        loss = "" if element.on_expire else ". The level is lost if it gets to 0"
        yield f"it counts the moves down from {start}, and goes with its tile{loss}"
    elif element.slot == "rider" and not element.shields:
        yield "it goes with its tile"
        if {*element.hit_by} - {"match", "blast", "removal"}:
            yield breaking(layers, _causes(element))
    elif element.needs:
        colors = listing(plural(color_name(letter)) for letter in element.needs)
        yield f"it has one layer for each of these colors: {colors}"
        yield f"it loses one to {listing(_causes(element), 'or')}"
    elif (
        element.hit_by and element.renews and not (element.on_break and layers == {element.layers})
    ):
        yield breaking(layers, _causes(element))
        yield f"after the last, it has {counted(element.layers, 'layer')} again"
    elif element.hit_by and (element.renews or element.endless):
        yield f"it is hit by {listing(_causes(element), 'or')}"
    elif element.hit_by:
        yield breaking(layers, _causes(element))
    elif not element.exits:
        yield "no match or blast can break it"
    if element.is_large and element.hit_by:
        yield "each of its cells is hit separately"
    if element.exits:
        yield "it leaves the board when it gets to an exit"


def _causes(element: Element) -> Iterator[str]:
    tile = "tile" if element.color == "any" else color_name(element.color)
    match = "a match" if element.color == "any" else f"a match of {plural(tile)}"
    causes = {
        "match": f"{match} {'on' if element.slot == 'floor' else 'through'} it",
        "neighbor": "a match of that color beside it" if element.needs else f"{match} beside it",
        "blast": "any blast" if element.needs or element.color != "any" else "a blast",
        "removal": "the clearing of its tile",
        "splash": f"a blast that clears {one(tile)} beside it",
        "rainbow_splash": f"a rainbow that takes {one(tile)} beside it",
        "swap": "a swap with it",
        "collect": f"each {tile} that is cleared anywhere",
    }
    return (causes[cause] for cause in element.hit_by)


def _acts(element: Element, catalog: Catalog) -> Iterator[str]:
    for occasion, trigger in element.triggers.items():
        done = listing(deed for table in trigger for deed in _deeds(element, table, catalog))
        if occasion == "on_break" and element.renews:
            yield f"{each_nth(element.layers, 'hit')} {done}"
        elif occasion != "on_break" or not element.endless:
            calm = "with no match beside it" if element.calm_after_blast else "that hits none of it"
            start = {
                "on_hit": "when it is hit",
                "on_break": "when it is found" if element.slot == "buried" else "when it goes",
                "on_move": f"after {each_nth(trigger.every, 'move')}",
                "on_calm": f"after a move {calm}",
                "on_expire": "when it gets to 0",
            }
            yield f"{start[occasion]}, it {done or 'goes'}"


def _deeds(element: Element, table: Effects, catalog: Catalog) -> Iterator[str]:
    if table.damage:
        yield f"takes a layer off {every(in_words(table.damage))}"
    if table.place:
        tokens = [read_any(text, catalog, "place") for text in table.place]
        yield _placing(element, table, tokens) + (", where it goes off" if table.fire else "")
    if table.blast:
        cells = _area(table.blast) if isinstance(table.blast, Area) else _BLASTS[table.blast]
        yield f"blasts {cells}"
    if table.recolor:
        yield f"gives its tile {'a random' if table.recolor == 'random' else 'the next'} color"
    if table.add_seconds:
        yield f"adds {counted(table.add_seconds, 'second')} to the clock"
    if table.add_moves:
        yield f"adds {counted(table.add_moves, 'move')}"
    if table.become:
        yield f"turns into {_subject(catalog.find(table.become, 'become'))}"
    if table.move:
        yield f"moves {_MOVES.get(table.move, f'one cell {table.move}')}"


def _placing(element: Element, table: Effects, tokens: list[Token]) -> str:
    what = listing(dict.fromkeys(map(token_words, tokens)), "or")
    if table.where == "here":
        return f"leaves {what}" if element.slot == "piece" else f"puts {what} on its cell"
    if table.count == "all":
        cells = "every cell"
    else:
        cell = "cell" if table.pick == "sideways" else "random cell"
        cells = f"a {cell}" if table.count == 1 else counted(table.count, cell)
    cells += "" if table.on_floors else " with no floor"
    if isinstance(table.where, Area):
        area = _area(table.where)
        cells = area if cells == "every cell" else f"{cells} among {area}"
    elif table.where == "beside":
        cells += " beside it" + ", sideways first" * (table.pick == "sideways")
    is_spreading = all(token.element == element for token in tokens)
    return f"spreads to {cells}" if is_spreading else f"puts {what} on {cells}"


def _area(area: Area) -> str:
    def lines(offsets: tuple[int, ...], line: str) -> str:
        return f"its {line}" if offsets == (0,) else f"{counted(len(offsets), line)} near it"

    parts = (
        area.board and "the whole board",
        area.square and f"its own cells and {counted(area.square, 'ring')} of cells around them",
        area.diamond and f"the cells within {counted(area.diamond, 'step')} of it",
        area.rows and lines(area.rows, "row"),
        area.columns and lines(area.columns, "column"),
        area.cells and f"{counted(len(area.cells), 'cell')} near it",
        area.targets and f"{counted(area.targets, 'cell')} that a propeller would aim at",
    )
    return listing(str(part) for part in parts if part) or "its own cell"
