"""Exact mine probabilities: the parts of the frontier, joined through the count of mines left.

Each part gives a polynomial, whose terms count its layouts by their mines. Their product, times
the ways to put the other mines inside (on cells that touch no clue), counts all layouts. Every
mine is weighted by the board's odds of one, which keeps the terms that matter near the largest.
"""

from math import exp, inf, log

from simtiles.core.batch import Record
from simtiles.core.jit import inline, routine
from simtiles.games.minesweeper.counting import (
    MINES_SHIFT,
    TINY,
    count_backward,
    count_forward,
    floored,
    share,
)
from simtiles.games.minesweeper.desk import MAX_TERMS
from simtiles.games.minesweeper.frontier import survey

_GIVEN_UP = -1


@inline
def _weigh(desk: Record) -> float:
    odds = min(max(desk.mines / max(desk.unknown - desk.mines, 1), 1e-3), 1e3)
    desk.weights[0, 0] = 1
    for size in range(1, 9):
        desk.weights[size, 0] = 1
        for mines in range(1, size + 1):
            below = desk.weights[size - 1, mines - 1]
            desk.weights[size, mines] = desk.weights[size - 1, mines] + odds * below
    return float(odds)


@inline
def _give_up(desk: Record, part: Record) -> None:
    """Count a part's cells as inside. That only adds layouts, so what is certain stays true."""
    part.span, desk.capped = _GIVEN_UP, True
    for number in desk.order[part.start : part.stop]:
        box, density = desk.boxes[number], 0.0
        for clue in box.clues[: box.clue_count]:
            density += desk.clues[clue].need / desk.clues[clue].cells
        box.chance = min(max(density / box.clue_count, 0.01), 0.99)
        desk.inside += box.size


@inline
def _rescale(desk: Record, start: int, stop: int) -> None:
    largest = TINY
    for term in range(start, stop):
        largest = max(largest, desk.terms[term])
    for term in range(start, stop):
        desk.terms[term] = floored(desk.terms[term] / largest)
    desk.log_layouts += log(largest)


@inline
def _multiply_in(desk: Record, part: Record, product: int, length: int) -> int:
    """Append the part's polynomial, then the product with it. Gives where that starts."""
    part.before, part.terms = product, product + length
    result = part.terms + part.span + 1
    for term in range(part.terms, result + length + part.span):
        desk.terms[term] = 0
    for node in range(part.last_nodes, part.end_nodes):
        extra = (desk.nodes[node].state >> MINES_SHIFT) - part.least
        desk.terms[part.terms + extra] = desk.nodes[node].ways
    for extra in range(part.span + 1):
        for term in range(length):
            desk.terms[result + extra + term] += (
                desk.terms[part.terms + extra] * desk.terms[product + term]
            )
    _rescale(desk, result, result + length + part.span)
    return int(result)


@inline
def _count_inside(desk: Record, product: int, length: int, left: int, odds: float) -> bool:
    """`rest[n]` counts the ways to fill the inside when the frontier holds n beyond its least."""
    top, inside, factorials = -inf, desk.inside, desk.log_factorial
    for extra in range(length):
        mines, desk.rest[extra] = left - extra, -inf
        if 0 <= mines <= inside and desk.terms[product + extra] > 0:
            ways = factorials[inside] - factorials[mines] - factorials[inside - mines]
            desk.rest[extra] = ways - (desk.mines - mines) * log(odds)
            top = max(top, desk.rest[extra])
    if top == -inf:
        return False
    total = mined = clear = 0.0
    for extra in range(length):
        desk.rest[extra] = (
            max(exp(desk.rest[extra] - top), TINY) if desk.rest[extra] > -inf else 0.0
        )
        layouts = desk.rest[extra] * desk.terms[product + extra]
        total += layouts
        mined += layouts * (left - extra)
        clear += layouts * (inside - left + extra)
    desk.inside_chance = share(mined, clear)
    desk.log_layouts += top + log(total)
    return True


@inline
def _divide_out(desk: Record, part: Record, length: int) -> None:
    """Tell the part's last nodes what the rest of the board allows, and fold it into `rest`."""
    for node in range(part.last_nodes, part.end_nodes):
        extra, onward = (desk.nodes[node].state >> MINES_SHIFT) - part.least, 0.0
        for term in range(length):
            onward += desk.terms[part.before + term] * desk.rest[term + extra]
        desk.nodes[node].onward = onward
    largest = TINY
    for term in range(length):
        folded = 0.0
        for extra in range(part.span + 1):
            folded += desk.terms[part.terms + extra] * desk.rest[term + extra]
        desk.rest[term], largest = folded, max(largest, folded)
    for term in range(length):
        desk.rest[term] = floored(desk.rest[term] / largest)


@routine
def solve(desk: Record, rules: Record) -> bool:
    """Fill in every chance, and `log_layouts`. False if no layout fits."""
    desk.capped, desk.log_layouts, desk.node_count, desk.edge_count = False, 0.0, 1, 0
    if not survey(desk, rules):
        return False
    odds, left = _weigh(desk), desk.mines
    desk.inside = desk.unknown - desk.touched_count
    desk.terms[0], product, length = 1.0, 0, 1
    for number in range(desk.part_count):
        part, nodes, edges = desk.parts[number], desk.node_count, desk.edge_count
        if product + 3 * len(desk.rest) > MAX_TERMS or not count_forward(desk, part):
            desk.node_count, desk.edge_count = nodes, edges
            _give_up(desk, part)
            continue
        if part.last_nodes == part.end_nodes:
            return False
        least, most = desk.mines, 0
        for node in range(part.last_nodes, part.end_nodes):
            mines = desk.nodes[node].state >> MINES_SHIFT
            least, most = min(least, mines), max(most, mines)
        part.least, part.span = least, most - least
        product = _multiply_in(desk, part, product, length)
        length, left = length + part.span, left - least
    if not _count_inside(desk, product, length, left, odds):
        return False
    for number in range(desk.part_count - 1, -1, -1):
        part = desk.parts[number]
        if part.span != _GIVEN_UP:
            length -= part.span
            _divide_out(desk, part, length)
            count_backward(desk, part)
    return True
