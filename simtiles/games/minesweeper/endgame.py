"""Perfect play when few layouts are left: the guess that wins the most of them.

A position is a set of layouts. Digging a cell loses those with a mine there, and splits the others
by the number shown. The search keeps its own stack, since a recursive kernel cannot be cached.
"""

from simtiles.core.batch import Record
from simtiles.core.jit import inline, routine
from simtiles.core.native import lowest_bit, popcount, wrapping_add
from simtiles.core.streams import mix
from simtiles.games.minesweeper.deductions import UNKNOWN
from simtiles.games.minesweeper.desk import MEMO_SIZE
from simtiles.games.minesweeper.rules import MAX_LAYOUTS

_WORK_PER_NODE = 100  # looks at one cell of one layout; a node of the solver costs about as much
_MINED = 9


@inline
def _mask_round(desk: Record, rules: Record, place: int) -> int:
    mask = 0
    for step in rules.around:
        if desk.known[place + step] == UNKNOWN:
            mask |= 1 << desk.chain[place + step]
    return mask


@inline
def _number_cells(desk: Record, rules: Record) -> None:
    """In the solver's order, in which a layout that cannot work fails early."""
    count = 0
    for box in desk.order[: desk.box_count]:
        for place in desk.touched[: desk.touched_count]:
            if desk.splits[desk.split_of[place]].box == box:
                desk.cell_places[count], desk.chain[place] = place, count
                count += 1
    for place in range(desk.places):
        if desk.known[place] == UNKNOWN and not desk.split_of[place]:
            desk.cell_places[count], desk.chain[place] = place, count
            count += 1
    for cell in range(count):
        desk.near[cell] = _mask_round(desk, rules, desk.cell_places[cell])
    for clue in range(desk.clue_count):
        desk.clue_masks[clue] = _mask_round(desk, rules, desk.clues[clue].place)


@inline
def _can_fit(desk: Record, layout: int, decided: int) -> bool:
    fits = 0 <= desk.mines - popcount(layout) <= desk.unknown - decided
    for clue in range(desk.clue_count):
        mask = desk.clue_masks[clue]
        left = desk.clues[clue].need - popcount(layout & mask)
        fits &= (left >= 0) & (left <= popcount(mask >> decided))
    return bool(fits)


@routine
def _list_layouts(desk: Record) -> int:
    """Depth first, each cell clear and then mined. Gives 0 if that is too much work."""
    layout = count = 0
    decided = 1
    while desk.work > 0 and count < MAX_LAYOUTS:
        desk.work -= desk.clue_count + 1
        if _can_fit(desk, layout, decided):
            if decided < desk.unknown:
                decided += 1
                continue
            desk.layouts[count] = layout
            count += 1
        while decided and layout >> decided - 1 & 1:
            decided -= 1
            layout ^= 1 << decided
        if not decided:
            return count
        layout |= 1 << decided - 1
    return 0


@inline
def _shown(desk: Record, layout: int, cell: int) -> int:
    return _MINED if layout >> cell & 1 else popcount(layout & desk.near[cell])


@inline
def _rank_cells(desk: Record, frame: Record) -> None:
    """List the cells that could show two different numbers, safest first. Others teach nothing."""
    frame.options, waiting = 0, frame.lively
    while waiting:
        cell = lowest_bit(waiting)
        waiting &= waiting - 1
        safe, numbers, near = frame.size, 0, desk.near[cell]
        for layout in desk.layouts[frame.start : frame.start + frame.size]:
            mined = layout >> cell & 1
            safe -= mined
            numbers |= (1 - mined) << popcount(layout & near)
        desk.work -= frame.size + 8
        if not numbers & (numbers - 1):
            frame.lively ^= 1 << cell
        elif safe == frame.size:  # free knowledge: nothing can be better
            frame.options, frame.ranked[0] = 1, safe << 6 | cell
            return
        else:
            place = frame.options
            while place and frame.ranked[place - 1] >> 6 < safe:
                frame.ranked[place] = frame.ranked[place - 1]
                place -= 1
            frame.ranked[place] = safe << 6 | cell
            frame.options += 1


@inline
def _enter(desk: Record, frame: Record) -> bool:
    """False if the position's wins are known at once, in `frame.best`."""
    frame.best, frame.best_cell, frame.option, frame.won, frame.left = 1, -1, -1, 0, 0
    if frame.size == 1:
        return False
    frame.key = 0
    for layout in desk.layouts[frame.start : frame.start + frame.size]:
        frame.key = wrapping_add(frame.key, mix(layout + 1))
    memo = desk.memo[frame.key & (MEMO_SIZE - 1)]
    if memo.search == desk.search and memo.key == frame.key:
        frame.best = memo.wins
        return False
    _rank_cells(desk, frame)
    return True


@inline
def _split(desk: Record, frame: Record, cell: int, into: int) -> None:
    """A counting sort by the number shown: `bounds[n]` to `bounds[n + 1]` will hold number n."""
    layouts, bounds = desk.layouts[frame.start : frame.start + frame.size], frame.bounds
    for number in range(11):
        bounds[number] = 0
    for layout in layouts:
        bounds[_shown(desk, layout, cell)] += 1
    bounds[0] += into
    for number in range(1, 11):
        bounds[number] += bounds[number - 1]
    for layout in layouts:
        number = _shown(desk, layout, cell)
        bounds[number] -= 1
        desk.layouts[bounds[number]] = layout
    desk.work -= 3 * frame.size + 20


@inline
def _descend(desk: Record, depth: int) -> bool:
    """Set up the next position below this one that could still matter. False if there is none."""
    frame, child = desk.frames[depth], desk.frames[depth + 1]
    while not frame.left or frame.won + frame.left <= frame.best:
        if frame.won > frame.best:
            frame.best, frame.best_cell = frame.won, frame.ranked[frame.option] & 63
        frame.option += 1
        if frame.option == frame.options or frame.ranked[frame.option] >> 6 <= frame.best:
            return False
        frame.value, frame.won, frame.left = 0, 0, frame.ranked[frame.option] >> 6
        _split(desk, frame, frame.ranked[frame.option] & 63, (depth + 1) * MAX_LAYOUTS)
    child.size = 0
    while not child.size:
        child.start = frame.bounds[frame.value]
        frame.value += 1
        child.size = frame.bounds[frame.value] - child.start
    child.lively = frame.lively
    frame.left -= child.size
    return True


@routine
def best_guess(desk: Record, rules: Record) -> int:
    """The place to dig; 0 if no guess does better than another; -1 if the bound was hit."""
    desk.work, desk.search = desk.max_nodes * _WORK_PER_NODE, desk.search + 1
    _number_cells(desk, rules)
    root = desk.frames[0]
    root.start, root.size, root.lively = 0, _list_layouts(desk), (1 << desk.unknown) - 1
    depth, is_new = 0, True
    while root.size and desk.work > 0:
        frame = desk.frames[depth]
        if not is_new or _enter(desk, frame):
            if _descend(desk, depth):
                depth, is_new = depth + 1, True
                continue
            memo = desk.memo[frame.key & (MEMO_SIZE - 1)]
            memo.key, memo.search, memo.wins = frame.key, desk.search, frame.best
        if not depth:
            return int(desk.cell_places[root.best_cell]) if root.best_cell >= 0 else 0
        depth, is_new = depth - 1, False
        desk.frames[depth].won += frame.best
    return -1
