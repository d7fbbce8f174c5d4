"""The rounds of a move on a level: what pops, what is hit, what acts and what drops."""

from simtiles.builtin.bubble.engine.grid import (
    around,
    beside,
    color_at,
    elements_of,
    find_group,
    find_held,
    of_color,
    place,
)
from simtiles.builtin.bubble.records import (
    CLEAR_GOALS,
    COLOR,
    NO_BLAST,
    NO_COLOR,
    RING,
    ROW,
    TOP_GOAL,
    PackedElement,
    PackedLevel,
    PackedRules,
    State,
)
from simtiles.builtin.common.goal_kernels import add_collected, add_points, advance_goal
from simtiles.compile.jit import inline, routine
from simtiles.compile.native import lowest_bit, popcount
from simtiles.core.cells import pop_bit

_LAST_HALF = 60


@inline
def is_charged(game: State, rules: PackedRules) -> bool:
    return bool(rules.charge_every and game.charge >= rules.charge_every)


@inline
def rows_unseen(game: State, rules: PackedRules) -> int:
    return max(game.height - rules.visible_rows, 0) if rules.visible_rows else 0


@inline
def is_taken(game: State, level: PackedLevel, line: int, half: int) -> bool:
    """Whether a shot that lands here vanishes."""
    takers = 0
    for down in range(-1, 2):
        taking = game.marked[line + down] & elements_of(game, level, line + down).takes_shot
        takers |= taking & around(half, down)
    return takers != 0


@inline
def touched(game: State, level: PackedLevel, line: int, half: int, down: int) -> int:
    """The elements that a landing here hits, on the line so far below."""
    own = elements_of(game, level, line + down)
    return int(game.marked[line + down] & own.touch & around(half, down))


@routine
def _blast_ring(game: State, line: int, half: int, radius: int) -> None:
    for at in range(max(line - radius, 1), min(line + radius, game.height) + 1):
        reach = 2 * radius - abs(at - line)
        game.blast[at] |= (2 << min(half + reach, _LAST_HALF)) - (1 << max(half - reach, 0))


@routine
def _match(game: State, rules: PackedRules, level: PackedLevel, line: int, half: int) -> None:
    if find_group(game, level, line, half, color_at(game, line, half)) >= rules.group_size:
        game.round_due = True
        for at in range(game.group_top, game.group_bottom + 1):
            game.matched[at] |= game.group[at]


@inline
def begin_rounds(game: State, rules: PackedRules, level: PackedLevel) -> None:
    game.round_due = game.touching = game.vanished = True
    game.has_popped = game.has_dropped = False
    game.needed_limit = max(game.needed_limit, game.moves - game.moves_added)
    if is_charged(game, rules):
        game.color, game.charge = NO_COLOR, 0
        game.fireballs += 1
        game.moves_added += rules.free_fireball
        _blast_ring(game, game.line, game.half, rules.charge_radius)
    elif not is_taken(game, level, game.line, game.half):
        game.vanished = False
        place(game, level, game.line, game.half, game.color)
        _match(game, rules, level, game.line, game.half)


@inline
def _find_hits(game: State, rules: PackedRules, level: PackedLevel) -> None:
    """Turn what is matched, blasted and touched into what pops, and what loses a layer."""
    popping, struck = level.last.popping, level.last.struck
    if game.color_blast and game.color != NO_COLOR:
        for line in range(rows_unseen(game, rules) + 1, game.height + 1):
            game.blast[line] |= of_color(game, level, line, game.color)
    for line in range(1, game.height + 1):
        own, matched, blast = elements_of(game, level, line), game.matched[line], game.blast[line]
        popping[line] = (matched | blast) & game.colored[line] & ~(game.marked[line] & own.shields)
        struck[line] = (matched & own.match) | (blast & own.blast) | popping[line]
        game.matched[line] = game.blast[line] = level.last.placed[line] = 0
    popping[game.height + 1] = 0
    for line in range(1, game.height + 1):
        struck[line] |= beside(popping, line) & elements_of(game, level, line).neighbor
        struck[line] &= game.marked[line]
    if game.touching:
        for down in range(-1, 2):
            struck[game.line + down] |= touched(game, level, game.line, game.half, down)
    game.round_due = game.touching = game.color_blast = False


@inline
def _act(game: State, level: PackedLevel, element: PackedElement, line: int, half: int) -> None:
    game.round_due |= element.blast != NO_BLAST
    game.color_blast |= element.blast == COLOR
    if element.blast == RING:
        _blast_ring(game, line, half, element.radius)
    elif element.blast == ROW:
        game.blast[line] = -1
    if element.places:
        for down in range(-1, 2):
            popped = level.last.popping[line + down] & around(half, down)
            if popped:
                place(game, level, line, half, color_at(game, line + down, lowest_bit(popped)))
                level.last.placed[line] |= 1 << half
                return


@routine
def _hit(game: State, level: PackedLevel, line: int, cells: int, going: int, acts: bool) -> None:
    """Each of these elements loses a layer; or all that it has, if its cell is `going`."""
    own, lost = elements_of(game, level, line), game.lost[max(line - game.pushed, 0)]
    while cells:
        half, cells = pop_bit(cells)
        index, left = own.kinds[half >> 1], own.layers[half >> 1] - lost[half >> 1]
        element, layers = level.elements[index], left if (going >> half) & 1 else 1
        lost[half >> 1] += layers < left
        game.hits[index] += layers
        add_points(game, layers * element.score)
        advance_goal(game, CLEAR_GOALS + index, layers if element.clear_all else layers == left)
        if layers == left:
            game.broken[index] += 1
            game.marked[line] ^= 1 << half
            game.filled[line] ^= own.pieces & (1 << half)
            if acts:
                _act(game, level, element, line, half)


@routine
def _take(game: State, line: int, cells: int, points: int) -> int:
    """These bubbles leave the board, and are collected. Gives their number."""
    count = popcount(cells)
    game.filled[line] ^= cells
    game.colored[line] ^= cells
    game.combo += count
    game.bubbles_left -= count
    add_points(game, count * points)
    while cells:
        half, cells = pop_bit(cells)
        color = color_at(game, line, half)
        game.counts[color] -= 1
        game.present &= ~((game.counts[color] == 0) << color)
        add_collected(game, color, game.to_collect[color] > 0)
    return count


@inline
def _drop(game: State, rules: PackedRules, level: PackedLevel) -> None:
    find_held(game, level, game.matched)  # which is empty by now
    for line in range(1, game.height + 1):
        anchors = game.marked[line] & elements_of(game, level, line).anchors
        lone = anchors & ~beside(game.held, line) if anchors else 0
        falling = level.last.falling[line] = (game.filled[line] & ~game.held[line]) | lone
        if falling:
            _hit(game, level, line, falling & game.marked[line], falling, False)
            dropped = _take(game, line, falling & game.colored[line], rules.drop_score)
            game.dropped += dropped
            game.has_dropped |= dropped > 0


@routine
def play_round(game: State, rules: PackedRules, level: PackedLevel) -> None:
    last, top_row, changed = level.last, game.filled[1], False
    last.height = game.height
    _find_hits(game, rules, level)
    for line in range(1, game.height + 1):
        last.falling[line] = 0
        if last.struck[line] | last.popping[line]:
            _hit(game, level, line, last.struck[line], last.popping[line], True)
            popped, changed = _take(game, line, last.popping[line], rules.pop_score), True
            game.popped += popped
            game.has_popped |= popped > 0
    if not changed:
        return
    _drop(game, rules, level)
    height, game.height = game.height, 0
    for line in range(1, height + 1):
        game.blast[line] &= game.filled[line]
        game.height = line if game.filled[line] else game.height
        placed = last.placed[line] & game.filled[line]
        while placed:
            half, placed = pop_bit(placed)
            _match(game, rules, level, line, half)
    if not game.unseen:
        emptied = top_row & ~game.filled[1] & ~game.emptied
        game.emptied |= emptied
        advance_goal(game, TOP_GOAL, popcount(emptied))
