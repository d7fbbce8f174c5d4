"""The frontier's shape: cells with the same clues merge into boxes, and boxes fall into parts."""

from simtiles.core.batch import Record
from simtiles.core.jit import inline, routine
from simtiles.games.minesweeper.deductions import UNKNOWN

_UNLISTED, NO_SLOT = -2, -1


@inline
def _split_cells(desk: Record, rules: Record) -> int:
    """Each clue splits every class of cells into those it touches and the rest. Gives the classes.

    Gives 0 if some clue cannot be met.
    """
    for place in desk.touched[: desk.touched_count]:
        desk.split_of[place] = 0
    desk.touched_count, desk.splits[0].by, count = 0, -1, 1
    for number in range(desk.clue_count):
        clue = desk.clues[number]
        clue.cells = clue.box_count = 0
        for step in rules.around:
            place = clue.place + step
            if desk.known[place] == UNKNOWN:
                before = desk.split_of[place]
                old = desk.splits[before]
                if old.by != number:
                    old.by, old.into, new = number, count, desk.splits[count]
                    new.size, new.parent, new.clue, new.by = 0, before, number, -1
                    count += 1
                old.size -= 1
                desk.splits[old.into].size += 1
                desk.split_of[place], desk.touched[desk.touched_count] = old.into, place
                desk.touched_count += before == 0
                clue.cells += 1
        if not 0 <= clue.need <= clue.cells:
            return 0
        clue.room, clue.slot = clue.cells, _UNLISTED
    return count


@inline
def _make_boxes(desk: Record, splits: int) -> None:
    desk.box_count = 0
    for split in range(1, splits):
        if desk.splits[split].size:
            box, desk.splits[split].box = desk.boxes[desk.box_count], desk.box_count
            box.size, box.clue_count, box.placed = desk.splits[split].size, 0, False
            ancestor = split
            while ancestor:
                number = desk.splits[ancestor].clue
                clue = desk.clues[number]
                box.clues[box.clue_count], clue.boxes[clue.box_count] = number, desk.box_count
                box.clue_count += 1
                clue.waiting = clue.box_count = clue.box_count + 1
                ancestor = desk.splits[ancestor].parent
            desk.box_count += 1


@inline
def _order_part(desk: Record, seed: int, ordered: int) -> int:
    """Always finish the clue that is nearest to finished, so that few are under way at once."""
    desk.active[0], desk.clues[seed].slot, active = seed, NO_SLOT, 1
    while active:
        best = active - 1
        for place in range(active - 2, -1, -1):
            if desk.clues[desk.active[place]].waiting < desk.clues[desk.active[best]].waiting:
                best = place
        clue = desk.clues[desk.active[best]]
        active -= 1
        desk.active[best] = desk.active[active]
        for number in clue.boxes[: clue.box_count]:
            box = desk.boxes[number]
            if not box.placed:
                box.placed, desk.order[ordered] = True, number
                ordered += 1
                for other in box.clues[: box.clue_count]:
                    desk.clues[other].waiting -= 1
                    if desk.clues[other].slot == _UNLISTED:
                        desk.clues[other].slot, desk.active[active] = NO_SLOT, other
                        active += 1
    return ordered


@routine
def survey(desk: Record, rules: Record) -> bool:
    """Fill in the boxes, their order and the parts. False if some clue cannot be met."""
    splits = _split_cells(desk, rules)
    if not splits:
        return False
    _make_boxes(desk, splits)
    desk.part_count = ordered = 0
    for seed in range(desk.clue_count):
        if desk.clues[seed].cells and desk.clues[seed].slot == _UNLISTED:
            part = desk.parts[desk.part_count]
            part.start = ordered
            part.stop = ordered = _order_part(desk, seed, ordered)
            desk.part_count += 1
    return True
