"""Counting the layouts of one part of the frontier, without listing them.

Boxes are decided in order. Layouts that agree on the mines placed so far, in all and round each
unfinished clue, have the same futures, so they merge into one node. Its state is a word:

    | mines so far: 12 bits | 17 slots of 3 bits: mines so far round an unfinished clue |

A pass forward counts the `ways` to each node, and one backward what lies `onward` of it.
Counts are rescaled before they overflow, and never fall below TINY unless they are truly 0:
a chance of exactly 0 or 1 is a proof.
"""

from math import log

from simtiles.core.batch import Record
from simtiles.core.jit import inline, routine
from simtiles.core.native import highest_bit, lowest_bit, shift_right, wrapping_times
from simtiles.games.minesweeper.desk import MAX_EDGES
from simtiles.games.minesweeper.frontier import NO_SLOT

TINY = 1e-130
MINES_SHIFT = 51
_SLOTS = 17
_MOST_MINES = 4000
_SCRAMBLE = 0x9E3779B97F4A7C15 - 2**64


@inline
def floored(weight: float) -> float:
    return max(weight, TINY) if weight > 0 else 0.0


@inline
def share(mined: float, clear: float) -> float:
    return min(mined / (mined + clear), 1 - 2.0**-53) if clear > 0 else 1.0


@inline
def _scale_for(largest: float) -> float:
    return 1 / largest if largest > 1e20 or 0 < largest < 1e-20 else 1.0


@inline
def _node_for(desk: Record, state: int, bits: int) -> int:
    place = shift_right(wrapping_times(state, _SCRAMBLE), 64 - bits)
    while desk.table[place] and desk.nodes[desk.table[place]].state != state:
        place = (place + 1) & ((1 << bits) - 1)
    if not desk.table[place]:
        desk.table[place], node = desk.node_count, desk.nodes[desk.node_count]
        node.state, node.ways, node.onward = state, 0.0, 0.0
        desk.node_count += 1
    return int(desk.table[place])


@inline
def _decide_box(desk: Record, box: Record, layer: int, gain: int, finished: int) -> bool:
    """Extend each node from `layer` on by every count of mines that the box can hold."""
    stop = desk.node_count
    bits = highest_bit(min((stop - layer) * (box.size + 1), desk.max_nodes)) + 2
    for place in range(1 << bits):
        desk.table[place] = 0
    for source in range(layer, stop):
        state = desk.nodes[source].state
        if state >> MINES_SHIFT > _MOST_MINES or desk.node_count + 9 > desk.max_nodes:
            return False
        if desk.edge_count + 9 > MAX_EDGES:
            return False
        least, most = 0, min(box.size, desk.mines - (state >> MINES_SHIFT))
        for clue in range(box.clue_count):
            left = desk.limits[clue, 1] - (state >> desk.limits[clue, 0] & 7)
            least, most = max(least, left - desk.limits[clue, 2]), min(most, left)
        for mines in range(least, most + 1):
            target, edge = (
                _node_for(desk, state + mines * gain - finished, bits),
                desk.edges[desk.edge_count],
            )
            desk.nodes[target].ways += desk.nodes[source].ways * desk.weights[box.size, mines]
            edge.source, edge.target, edge.mines = source, target, mines
            desk.edge_count += 1
    return True


@routine
def count_forward(desk: Record, part: Record) -> bool:
    """False if the part is beyond the bound on nodes."""
    layer, spare, log_scale = desk.node_count, (1 << _SLOTS) - 1, 0.0
    root = desk.nodes[layer]
    root.state, root.ways, root.onward = 0, 1.0, 0.0
    desk.node_count += 1
    for number in desk.order[part.start : part.stop]:
        box = desk.boxes[number]
        gain, finished, freed = 1 << MINES_SHIFT, 0, 0
        for place in range(box.clue_count):
            clue = desk.clues[box.clues[place]]
            if clue.slot == NO_SLOT:
                if not spare:
                    return False
                clue.slot = lowest_bit(spare)
                spare &= spare - 1
            clue.room -= box.size
            desk.limits[place, 0], desk.limits[place, 1] = 3 * clue.slot, clue.need
            desk.limits[place, 2] = clue.room
            gain += 1 << 3 * clue.slot
            finished += (clue.room == 0) * clue.need << 3 * clue.slot
            freed |= (clue.room == 0) << clue.slot
        spare |= freed
        box.nodes, box.edges_start, after = layer, desk.edge_count, desk.node_count
        if not _decide_box(desk, box, layer, gain, finished):
            return False
        box.edges_stop, layer, largest = desk.edge_count, after, 0.0
        for node in range(layer, desk.node_count):
            largest = max(largest, desk.nodes[node].ways)
        scale = _scale_for(largest)
        log_scale -= log(scale) if scale != 1 else 0.0
        for node in range(layer, desk.node_count):
            desk.nodes[node].ways = max(desk.nodes[node].ways * scale, TINY)
    part.last_nodes, part.end_nodes = layer, desk.node_count
    desk.log_layouts += log_scale
    return True


@routine
def count_backward(desk: Record, part: Record) -> None:
    """Give each box its chance, once the last nodes know what the rest of the board allows."""
    layer, stop = part.last_nodes, part.end_nodes
    for place in range(part.stop - 1, part.start - 1, -1):
        largest = 0.0
        for node in range(layer, stop):
            largest = max(largest, desk.nodes[node].onward)
        scale = _scale_for(largest)
        for node in range(layer, stop):
            desk.nodes[node].onward = floored(desk.nodes[node].onward * scale)
        box, mined, clear = desk.boxes[desk.order[place]], 0.0, 0.0
        for number in range(box.edges_start, box.edges_stop):
            edge = desk.edges[number]
            source = desk.nodes[edge.source]
            onward = desk.weights[box.size, edge.mines] * desk.nodes[edge.target].onward
            source.onward += onward
            mined += source.ways * onward * edge.mines
            clear += source.ways * onward * (box.size - edge.mines)
        box.chance = share(mined, clear)
        layer, stop = box.nodes, layer
