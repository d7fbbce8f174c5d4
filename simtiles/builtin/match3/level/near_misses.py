"""How little of each goal a lost game must leave, to be a near miss.

Goals are measured in work: tiles, points or specials, but for an element the layers that are still
to take, or the steps that it has to go to an exit. One cupboard of 99 layers is not nearly done.
"""

from simtiles.builtin.common.goals import Goal, tenth_or_one
from simtiles.builtin.match3.level.elements import Element
from simtiles.builtin.match3.level.layout import Layout
from simtiles.builtin.match3.level.reach import ways_out


def near_miss_work(layout: Layout, goal: Goal) -> int:
    """A tenth of the work at the start, or one unit of it where that is one move's."""
    if goal.kind == "pair" or (goal.kind == "fire" and goal.total == 1):
        return goal.total // 10  # its specials have to be made first
    if goal.kind not in ("clear", "clear_all"):
        return goal.near_miss
    element, pieces = layout.elements[goal.subject], layout.pieces(goal.subject)
    if element.exits:
        ways = ways_out(layout)
        each = sorted(ways[cell][0] for cell in pieces)
    elif element.slot == "buried":
        each = []
    else:
        each = sorted(1 if element.goes_in_one_hit else layers for layers in pieces.values())
    wanted = goal.total if goal.kind == "clear" else len(pieces) + layout.bury.get(goal.subject, 0)
    work = sum(each[:wanted]) + max(wanted - len(each), 0) * work_of_one(layout, element)
    return tenth_or_one(work)


def work_of_one(layout: Layout, element: Element) -> int:
    """Of one that is not on the board yet."""
    if element.exits:
        return max(length for length, _ in ways_out(layout).values()) + 1
    if element.slot == "buried":
        return element.size[0] * element.size[1]  # cells to lay bare
    arriving = (token.layers for token in layout.arrivals() if token.element == element)
    return 1 if element.goes_in_one_hit else min(arriving, default=element.layers)
