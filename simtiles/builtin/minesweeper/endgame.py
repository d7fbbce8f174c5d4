"""Perfect play when few layouts are left: the guess that wins the most of them.

A position is a set of layouts. Digging a cell loses those with a mine there, and splits the others
by the number shown. The search keeps its own stack, since a recursive kernel cannot be cached.
"""

from simtiles.builtin.minesweeper.deductions import UNKNOWN
from simtiles.builtin.minesweeper.records import PackedRules
from simtiles.builtin.minesweeper.rules import MAX_LAYOUTS
from simtiles.builtin.minesweeper.workspace import MEMO_SIZE, SearchFrame, Workspace
from simtiles.compile.jit import inline, routine
from simtiles.compile.native import lowest_bit, popcount, wrapping_add
from simtiles.core.streams import mix

_WORK_PER_NODE = 100  # looks at one cell of one layout; a node of the solver costs about as much
_MINED = 9
_CELL_BITS = 6  # a ranked option holds its cell in these low bits, and its safe layouts above
_CELL_MASK = (1 << _CELL_BITS) - 1


@inline
def _mask_round(workspace: Workspace, rules: PackedRules, place: int) -> int:
    mask = 0
    for step in rules.around:
        if workspace.known[place + step] == UNKNOWN:
            mask |= 1 << workspace.chain[place + step]
    return mask


@inline
def _number_cells(workspace: Workspace, rules: PackedRules) -> None:
    """In the solver's order, in which a layout that cannot work fails early."""
    count = 0
    for box in workspace.order[: workspace.box_count]:
        for place in workspace.touched[: workspace.touched_count]:
            if workspace.splits[workspace.split_of[place]].box == box:
                workspace.cell_places[count], workspace.chain[place] = place, count
                count += 1
    for place in range(workspace.places):
        if workspace.known[place] == UNKNOWN and not workspace.split_of[place]:
            workspace.cell_places[count], workspace.chain[place] = place, count
            count += 1
    for cell in range(count):
        workspace.near[cell] = _mask_round(workspace, rules, workspace.cell_places[cell])
    for clue in range(workspace.clue_count):
        workspace.clue_masks[clue] = _mask_round(workspace, rules, workspace.clues[clue].place)


@inline
def _can_fit(workspace: Workspace, layout: int, decided: int) -> bool:
    fits = 0 <= workspace.mines - popcount(layout) <= workspace.unknown - decided
    for clue in range(workspace.clue_count):
        mask = workspace.clue_masks[clue]
        left = workspace.clues[clue].need - popcount(layout & mask)
        fits &= (left >= 0) & (left <= popcount(mask >> decided))
    return bool(fits)


@routine
def _list_layouts(workspace: Workspace) -> int:
    """Depth first, each cell clear and then mined. Gives 0 if that is too much work."""
    layout = count = 0
    decided = 1
    while workspace.work > 0 and count < MAX_LAYOUTS:
        workspace.work -= workspace.clue_count + 1
        if _can_fit(workspace, layout, decided):
            if decided < workspace.unknown:
                decided += 1
                continue
            workspace.layouts[count] = layout
            count += 1
        while decided and (layout >> (decided - 1)) & 1:
            decided -= 1
            layout ^= 1 << decided
        if not decided:
            return count
        layout |= 1 << (decided - 1)
    return 0


@inline
def _shown(workspace: Workspace, layout: int, cell: int) -> int:
    return _MINED if (layout >> cell) & 1 else popcount(layout & workspace.near[cell])


@inline
def _rank_cells(workspace: Workspace, frame: SearchFrame) -> None:
    """List the cells that could show two different numbers, safest first. Others teach nothing."""
    frame.options, waiting = 0, frame.lively
    while waiting:
        cell = lowest_bit(waiting)
        waiting &= waiting - 1
        safe, numbers, near = frame.size, 0, workspace.near[cell]
        for layout in workspace.layouts[frame.start : frame.start + frame.size]:
            mined = (layout >> cell) & 1
            safe -= mined
            numbers |= (1 - mined) << popcount(layout & near)
        workspace.work -= frame.size + 8
        if not numbers & (numbers - 1):
            frame.lively ^= 1 << cell
        elif safe == frame.size:  # free knowledge: nothing can be better
            frame.options, frame.ranked[0] = 1, (safe << _CELL_BITS) | cell
            return
        else:
            place = frame.options
            while place and frame.ranked[place - 1] >> _CELL_BITS < safe:
                frame.ranked[place] = frame.ranked[place - 1]
                place -= 1
            frame.ranked[place] = (safe << _CELL_BITS) | cell
            frame.options += 1


@inline
def _enter(workspace: Workspace, frame: SearchFrame) -> bool:
    """False if the position's wins are known at once, in `frame.best`."""
    frame.best, frame.best_cell, frame.option, frame.won, frame.left = 1, -1, -1, 0, 0
    if frame.size == 1:
        return False
    frame.key = 0
    for layout in workspace.layouts[frame.start : frame.start + frame.size]:
        frame.key = wrapping_add(frame.key, mix(layout + 1))
    memo = workspace.memo[frame.key & (MEMO_SIZE - 1)]
    if memo.search == workspace.search and memo.key == frame.key:
        frame.best = memo.wins
        return False
    _rank_cells(workspace, frame)
    return True


@inline
def _split(workspace: Workspace, frame: SearchFrame, cell: int, into: int) -> None:
    """A counting sort by the number shown: `bounds[n]` to `bounds[n + 1]` will hold number n."""
    layouts, bounds = workspace.layouts[frame.start : frame.start + frame.size], frame.bounds
    for number in range(11):
        bounds[number] = 0
    for layout in layouts:
        bounds[_shown(workspace, layout, cell)] += 1
    bounds[0] += into
    for number in range(1, 11):
        bounds[number] += bounds[number - 1]
    for layout in layouts:
        number = _shown(workspace, layout, cell)
        bounds[number] -= 1
        workspace.layouts[bounds[number]] = layout
    workspace.work -= 3 * frame.size + 20


@inline
def _descend(workspace: Workspace, depth: int) -> bool:
    """Set up the next position below this one that could still matter. False if there is none."""
    frame, child = workspace.frames[depth], workspace.frames[depth + 1]
    while not frame.left or frame.won + frame.left <= frame.best:
        if frame.won > frame.best:
            frame.best, frame.best_cell = frame.won, frame.ranked[frame.option] & _CELL_MASK
        frame.option += 1
        if frame.option == frame.options or frame.ranked[frame.option] >> _CELL_BITS <= frame.best:
            return False
        frame.value, frame.won, frame.left = 0, 0, frame.ranked[frame.option] >> _CELL_BITS
        _split(workspace, frame, frame.ranked[frame.option] & _CELL_MASK, (depth + 1) * MAX_LAYOUTS)
    child.size = 0
    while not child.size:
        child.start = frame.bounds[frame.value]
        frame.value += 1
        child.size = frame.bounds[frame.value] - child.start
    child.lively = frame.lively
    frame.left -= child.size
    return True


@routine
def best_guess(workspace: Workspace, rules: PackedRules) -> int:
    """The place to dig; 0 if no guess does better than another; -1 if the bound was hit."""
    workspace.work, workspace.search = workspace.max_nodes * _WORK_PER_NODE, workspace.search + 1
    _number_cells(workspace, rules)
    root = workspace.frames[0]
    root.start, root.size, root.lively = 0, _list_layouts(workspace), (1 << workspace.unknown) - 1
    depth, is_new = 0, True
    while root.size and workspace.work > 0:
        frame = workspace.frames[depth]
        if not is_new or _enter(workspace, frame):
            if _descend(workspace, depth):
                depth, is_new = depth + 1, True
                continue
            memo = workspace.memo[frame.key & (MEMO_SIZE - 1)]
            memo.key, memo.search, memo.wins = frame.key, workspace.search, frame.best
        if not depth:
            return int(workspace.cell_places[root.best_cell]) if root.best_cell >= 0 else 0
        depth, is_new = depth - 1, False
        workspace.frames[depth].won += frame.best
    return -1
