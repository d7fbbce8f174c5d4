"""Exact mine probabilities: the parts of the frontier, joined through the count of mines left.

Each part gives a polynomial, whose terms count its layouts by their mines. Their product, times
the ways to put the other mines inside (on cells that touch no clue), counts all layouts. Every
mine is weighted by the board's odds of one, which keeps the terms that matter near the largest.
"""

from math import exp, inf, log

from simtiles.builtin.minesweeper.frontier import survey
from simtiles.builtin.minesweeper.layout_counts import (
    MINES_SHIFT,
    TINY,
    count_backward,
    count_forward,
    floored,
    share,
)
from simtiles.builtin.minesweeper.records import PackedRules
from simtiles.builtin.minesweeper.workspace import MAX_TERMS, FrontierPart, Workspace
from simtiles.compile.jit import inline, routine

_GIVEN_UP = -1


@inline
def _weigh(workspace: Workspace) -> float:
    odds = min(max(workspace.mines / max(workspace.unknown - workspace.mines, 1), 1e-3), 1e3)
    workspace.weights[0, 0] = 1
    for size in range(1, 9):
        workspace.weights[size, 0] = 1
        for mines in range(1, size + 1):
            below = workspace.weights[size - 1, mines - 1]
            workspace.weights[size, mines] = workspace.weights[size - 1, mines] + odds * below
    return float(odds)


@inline
def _give_up(workspace: Workspace, part: FrontierPart) -> None:
    """Count a part's cells as inside. That only adds layouts, so what is certain stays true."""
    part.span, workspace.capped = _GIVEN_UP, True
    for number in workspace.order[part.start : part.stop]:
        box, density = workspace.boxes[number], 0.0
        for clue in box.clues[: box.clue_count]:
            density += workspace.clues[clue].need / workspace.clues[clue].cells
        box.chance = min(max(density / box.clue_count, 0.01), 0.99)
        workspace.inside += box.size


@inline
def _rescale(workspace: Workspace, start: int, stop: int) -> None:
    largest = TINY
    for term in range(start, stop):
        largest = max(largest, workspace.terms[term])
    for term in range(start, stop):
        workspace.terms[term] = floored(workspace.terms[term] / largest)
    workspace.log_layouts += log(largest)


@inline
def _multiply_in(workspace: Workspace, part: FrontierPart, product: int, length: int) -> int:
    """Append the part's polynomial, then the product with it. Gives where that starts."""
    part.before, part.terms = product, product + length
    result = part.terms + part.span + 1
    for term in range(part.terms, result + length + part.span):
        workspace.terms[term] = 0
    for node in range(part.last_nodes, part.end_nodes):
        extra = (workspace.nodes[node].state >> MINES_SHIFT) - part.least
        workspace.terms[part.terms + extra] = workspace.nodes[node].ways
    for extra in range(part.span + 1):
        for term in range(length):
            workspace.terms[result + extra + term] += (
                workspace.terms[part.terms + extra] * workspace.terms[product + term]
            )
    _rescale(workspace, result, result + length + part.span)
    return int(result)


@inline
def _count_inside(workspace: Workspace, product: int, length: int, left: int, odds: float) -> bool:
    """`rest[n]` counts the ways to fill the inside when the frontier holds n beyond its least."""
    top, inside, factorials = -inf, workspace.inside, workspace.log_factorial
    for extra in range(length):
        mines, workspace.rest[extra] = left - extra, -inf
        if 0 <= mines <= inside and workspace.terms[product + extra] > 0:
            ways = factorials[inside] - factorials[mines] - factorials[inside - mines]
            workspace.rest[extra] = ways - (workspace.mines - mines) * log(odds)
            top = max(top, workspace.rest[extra])
    if top == -inf:
        return False
    total = mined = clear = 0.0
    for extra in range(length):
        log_ways = workspace.rest[extra]
        workspace.rest[extra] = max(exp(log_ways - top), TINY) if log_ways > -inf else 0.0
        layouts = workspace.rest[extra] * workspace.terms[product + extra]
        total += layouts
        mined += layouts * (left - extra)
        clear += layouts * (inside - left + extra)
    workspace.inside_chance = share(mined, clear)
    workspace.log_layouts += top + log(total)
    return True


@inline
def _divide_out(workspace: Workspace, part: FrontierPart, length: int) -> None:
    """Tell the part's last nodes what the rest of the board allows, and fold it into `rest`."""
    for node in range(part.last_nodes, part.end_nodes):
        extra, onward = (workspace.nodes[node].state >> MINES_SHIFT) - part.least, 0.0
        for term in range(length):
            onward += workspace.terms[part.before + term] * workspace.rest[term + extra]
        workspace.nodes[node].onward = onward
    largest = TINY
    for term in range(length):
        folded = 0.0
        for extra in range(part.span + 1):
            folded += workspace.terms[part.terms + extra] * workspace.rest[term + extra]
        workspace.rest[term], largest = folded, max(largest, folded)
    for term in range(length):
        workspace.rest[term] = floored(workspace.rest[term] / largest)


@routine
def solve(workspace: Workspace, rules: PackedRules) -> bool:
    """Fill in every chance, and `log_layouts`. False if no layout fits."""
    workspace.capped, workspace.log_layouts = False, 0.0
    workspace.node_count, workspace.edge_count = 1, 0
    if not survey(workspace, rules):
        return False
    odds, left = _weigh(workspace), workspace.mines
    workspace.inside = workspace.unknown - workspace.touched_count
    workspace.terms[0], product, length = 1.0, 0, 1
    for number in range(workspace.part_count):
        part, nodes, edges = workspace.parts[number], workspace.node_count, workspace.edge_count
        if product + 3 * len(workspace.rest) > MAX_TERMS or not count_forward(workspace, part):
            workspace.node_count, workspace.edge_count = nodes, edges
            _give_up(workspace, part)
            continue
        if part.last_nodes == part.end_nodes:
            return False
        least, most = workspace.mines, 0
        for node in range(part.last_nodes, part.end_nodes):
            mines = workspace.nodes[node].state >> MINES_SHIFT
            least, most = min(least, mines), max(most, mines)
        part.least, part.span = least, most - least
        product = _multiply_in(workspace, part, product, length)
        length, left = length + part.span, left - least
    if not _count_inside(workspace, product, length, left, odds):
        return False
    for number in range(workspace.part_count - 1, -1, -1):
        part = workspace.parts[number]
        if part.span != _GIVEN_UP:
            length -= part.span
            _divide_out(workspace, part, length)
            count_backward(workspace, part)
    return True
