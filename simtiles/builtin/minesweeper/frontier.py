"""The frontier's shape: cells with the same clues merge into boxes, and boxes fall into parts."""

from simtiles.builtin.minesweeper.deductions import UNKNOWN
from simtiles.builtin.minesweeper.records import PackedRules
from simtiles.builtin.minesweeper.workspace import Workspace
from simtiles.compile.jit import inline, routine

_UNLISTED, NO_SLOT = -2, -1


@inline
def _split_cells(workspace: Workspace, rules: PackedRules) -> int:
    """Each clue splits every class of cells into those it touches and the rest. Gives the classes.

    Gives 0 if some clue cannot be met.
    """
    for place in workspace.touched[: workspace.touched_count]:
        workspace.split_of[place] = 0
    workspace.touched_count, workspace.splits[0].by, count = 0, -1, 1
    for number in range(workspace.clue_count):
        clue = workspace.clues[number]
        clue.cells = clue.box_count = 0
        for step in rules.around:
            place = clue.place + step
            if workspace.known[place] == UNKNOWN:
                before = workspace.split_of[place]
                old = workspace.splits[before]
                if old.by != number:
                    old.by, old.into, new = number, count, workspace.splits[count]
                    new.size, new.parent, new.clue, new.by = 0, before, number, -1
                    count += 1
                old.size -= 1
                workspace.splits[old.into].size += 1
                workspace.split_of[place] = old.into
                workspace.touched[workspace.touched_count] = place
                workspace.touched_count += before == 0
                clue.cells += 1
        if not 0 <= clue.need <= clue.cells:
            return 0
        clue.room, clue.slot = clue.cells, _UNLISTED
    return count


@inline
def _make_boxes(workspace: Workspace, splits: int) -> None:
    workspace.box_count = 0
    for split in range(1, splits):
        if workspace.splits[split].size:
            workspace.splits[split].box = workspace.box_count
            box = workspace.boxes[workspace.box_count]
            box.size, box.clue_count, box.placed = workspace.splits[split].size, 0, False
            ancestor = split
            while ancestor:
                number = workspace.splits[ancestor].clue
                clue = workspace.clues[number]
                box.clues[box.clue_count], clue.boxes[clue.box_count] = number, workspace.box_count
                box.clue_count += 1
                clue.waiting = clue.box_count = clue.box_count + 1
                ancestor = workspace.splits[ancestor].parent
            workspace.box_count += 1


@inline
def _order_part(workspace: Workspace, seed: int, ordered: int) -> int:
    """Always finish the clue that is nearest to finished, so that few are under way at once."""
    workspace.active[0], workspace.clues[seed].slot, active = seed, NO_SLOT, 1
    while active:
        best = active - 1
        for place in range(active - 2, -1, -1):
            fewest = workspace.clues[workspace.active[best]].waiting
            if workspace.clues[workspace.active[place]].waiting < fewest:
                best = place
        clue = workspace.clues[workspace.active[best]]
        active -= 1
        workspace.active[best] = workspace.active[active]
        for number in clue.boxes[: clue.box_count]:
            box = workspace.boxes[number]
            if not box.placed:
                box.placed, workspace.order[ordered] = True, number
                ordered += 1
                for other in box.clues[: box.clue_count]:
                    workspace.clues[other].waiting -= 1
                    if workspace.clues[other].slot == _UNLISTED:
                        workspace.clues[other].slot, workspace.active[active] = NO_SLOT, other
                        active += 1
    return ordered


@routine
def survey(workspace: Workspace, rules: PackedRules) -> bool:
    """Fill in the boxes, their order and the parts. False if some clue cannot be met."""
    splits = _split_cells(workspace, rules)
    if not splits:
        return False
    _make_boxes(workspace, splits)
    workspace.part_count = ordered = 0
    for seed in range(workspace.clue_count):
        if workspace.clues[seed].cells and workspace.clues[seed].slot == _UNLISTED:
            part = workspace.parts[workspace.part_count]
            part.start = ordered
            part.stop = ordered = _order_part(workspace, seed, ordered)
            workspace.part_count += 1
    return True
