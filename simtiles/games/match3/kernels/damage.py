"""What a round does to the elements."""

from simtiles.core.batch import Record
from simtiles.core.jit import inline, routine
from simtiles.core.plane import Plane, beside, count, everywhere_if, get_plane, load, store
from simtiles.games.match3.kernels.blasts import Round, hit_tiles
from simtiles.games.match3.kernels.planes import (
    count_down,
    note,
    on_last_layer,
    remove_element,
    union,
)
from simtiles.games.match3.kernels.records import BROKEN, CLEAR_GOALS, HIT
from simtiles.games.match3.kernels.tiles import Tiles, of_color


@inline
def struck(game: Record, element: Record, tiles: Tiles, found: Round) -> Plane:
    """Where this round would take a layer of the element."""
    runs = found.runs if element.color < 0 else found.runs & of_color(tiles, element.color)
    causes = runs & everywhere_if(element.by_match)
    causes |= beside(runs) & everywhere_if(element.by_neighbor)
    causes |= found.blast & everywhere_if(element.by_blast)
    return causes & get_plane(game, element.plane) & ~union(game, element.shielded_by)


@inline
def break_element(game: Record, rules: Record, level: Record, index: int, cells: Plane) -> None:
    broken = count(cells)
    game.broken[index] += broken
    game.left[CLEAR_GOALS + index] = max(game.left[CLEAR_GOALS + index] - broken, 0)
    remove_element(game, level.elements[index], cells)
    note(game, rules, BROKEN, index, cells)


@routine
def damage(game: Record, rules: Record, level: Record, tiles: Tiles, found: Round) -> int:
    """Remove the layers that this round hit, and the riders of its tiles. Gives the points."""
    # Every cell is judged as it stood when the round began, so nothing changes in this loop.
    for index in range(level.element_count):
        element = level.elements[index]
        store(element.struck, struck(game, element, tiles, found))
    points = 0
    for index in range(level.element_count):
        element = level.elements[index]
        cells = load(element.struck)
        carried = hit_tiles(tiles, found) & everywhere_if(element.is_rider)
        carried &= get_plane(game, element.plane)
        if cells | carried:
            hits, spent = count(cells), cells & on_last_layer(game, element)
            game.hits[index] += hits
            points += hits * element.score
            note(game, rules, HIT, index, cells)
            count_down(game, element, cells & ~spent)
            break_element(game, rules, level, index, spent | carried)
    return points
