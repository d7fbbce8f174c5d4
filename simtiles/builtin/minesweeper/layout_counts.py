"""Counting the layouts of one part of the frontier, without listing them.

Boxes are decided in order. Layouts that agree on the mines placed so far, in all and around each
unfinished clue, have the same futures, so they merge into one node. Its state is a word:

    | mines so far: 12 bits | 17 slots of 3 bits: mines so far round an unfinished clue |

A pass forward counts the `ways` to each node, and one backward what lies `onward` of it.
Counts are rescaled before they overflow, and never fall below TINY unless they are truly 0:
a chance of exactly 0 or 1 is a proof.
"""

from math import log

from simtiles.builtin.minesweeper.frontier import NO_SLOT
from simtiles.builtin.minesweeper.workspace import MAX_EDGES, Box, FrontierPart, Workspace
from simtiles.compile.jit import inline, routine
from simtiles.compile.native import highest_bit, lowest_bit, shift_right, wrapping_times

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
def _node_for(workspace: Workspace, state: int, bits: int) -> int:
    place = shift_right(wrapping_times(state, _SCRAMBLE), 64 - bits)
    while workspace.table[place] and workspace.nodes[workspace.table[place]].state != state:
        place = (place + 1) & ((1 << bits) - 1)
    if not workspace.table[place]:
        workspace.table[place], node = workspace.node_count, workspace.nodes[workspace.node_count]
        node.state, node.ways, node.onward = state, 0.0, 0.0
        workspace.node_count += 1
    return int(workspace.table[place])


@inline
def _decide_box(workspace: Workspace, box: Box, layer: int, gain: int, finished: int) -> bool:
    """Extend each node from `layer` on by every count of mines that the box can hold."""
    stop = workspace.node_count
    bits = highest_bit(min((stop - layer) * (box.size + 1), workspace.max_nodes)) + 2
    for place in range(1 << bits):
        workspace.table[place] = 0
    for source in range(layer, stop):
        state = workspace.nodes[source].state
        if state >> MINES_SHIFT > _MOST_MINES or workspace.node_count + 9 > workspace.max_nodes:
            return False
        if workspace.edge_count + 9 > MAX_EDGES:
            return False
        least, most = 0, min(box.size, workspace.mines - (state >> MINES_SHIFT))
        for clue in range(box.clue_count):
            left = workspace.limits[clue, 1] - ((state >> workspace.limits[clue, 0]) & 7)
            least, most = max(least, left - workspace.limits[clue, 2]), min(most, left)
        for mines in range(least, most + 1):
            target = _node_for(workspace, state + mines * gain - finished, bits)
            ways = workspace.nodes[source].ways * workspace.weights[box.size, mines]
            workspace.nodes[target].ways += ways
            edge = workspace.edges[workspace.edge_count]
            edge.source, edge.target, edge.mines = source, target, mines
            workspace.edge_count += 1
    return True


@routine
def count_forward(workspace: Workspace, part: FrontierPart) -> bool:
    """False if the part is beyond the bound on nodes."""
    layer, spare, log_scale = workspace.node_count, (1 << _SLOTS) - 1, 0.0
    root = workspace.nodes[layer]
    root.state, root.ways, root.onward = 0, 1.0, 0.0
    workspace.node_count += 1
    for number in workspace.order[part.start : part.stop]:
        box = workspace.boxes[number]
        gain, finished, freed = 1 << MINES_SHIFT, 0, 0
        for place in range(box.clue_count):
            clue = workspace.clues[box.clues[place]]
            if clue.slot == NO_SLOT:
                if not spare:
                    return False
                clue.slot = lowest_bit(spare)
                spare &= spare - 1
            clue.room -= box.size
            workspace.limits[place, 0], workspace.limits[place, 1] = 3 * clue.slot, clue.need
            workspace.limits[place, 2] = clue.room
            gain += 1 << (3 * clue.slot)
            finished += ((clue.room == 0) * clue.need) << (3 * clue.slot)
            freed |= (clue.room == 0) << clue.slot
        spare |= freed
        box.nodes, box.edges_start, after = layer, workspace.edge_count, workspace.node_count
        if not _decide_box(workspace, box, layer, gain, finished):
            return False
        box.edges_stop, layer, largest = workspace.edge_count, after, 0.0
        for node in range(layer, workspace.node_count):
            largest = max(largest, workspace.nodes[node].ways)
        scale = _scale_for(largest)
        log_scale -= log(scale) if scale != 1 else 0.0
        for node in range(layer, workspace.node_count):
            workspace.nodes[node].ways = max(workspace.nodes[node].ways * scale, TINY)
    part.last_nodes, part.end_nodes = layer, workspace.node_count
    workspace.log_layouts += log_scale
    return True


@routine
def count_backward(workspace: Workspace, part: FrontierPart) -> None:
    """Give each box its chance, once the last nodes know what the rest of the board allows."""
    layer, stop = part.last_nodes, part.end_nodes
    for place in range(part.stop - 1, part.start - 1, -1):
        largest = 0.0
        for node in range(layer, stop):
            largest = max(largest, workspace.nodes[node].onward)
        scale = _scale_for(largest)
        for node in range(layer, stop):
            workspace.nodes[node].onward = floored(workspace.nodes[node].onward * scale)
        box, mined, clear = workspace.boxes[workspace.order[place]], 0.0, 0.0
        for number in range(box.edges_start, box.edges_stop):
            edge = workspace.edges[number]
            source = workspace.nodes[edge.source]
            onward = workspace.weights[box.size, edge.mines] * workspace.nodes[edge.target].onward
            source.onward += onward
            mined += source.ways * onward * edge.mines
            clear += source.ways * onward * (box.size - edge.mines)
        box.chance = share(mined, clear)
        layer, stop = box.nodes, layer
