"""The rules. An action is `row * columns + column`.

Groups are found on planes of which tiles equal their right and their lower neighbor.
"""

from math import sqrt

from simtiles.builtin.tapmerge.records import PLACES, PackedRules, State
from simtiles.compile.jit import inline, kernel, routine
from simtiles.compile.plane import (
    SIDE,
    Plane,
    cell,
    everywhere_if,
    load,
    nowhere,
    row_comparer,
    shift,
    store,
    whole_rows,
)
from simtiles.core.batch import CAPPED, FIRST_LOSS, GROUP, MAX_ROUNDS, PLAYING, Array
from simtiles.core.cells import count, first, flood, pop_bit, smallest
from simtiles.core.records import Records
from simtiles.core.streams import TILES, below, uniform

OUT_OF_ENERGY = FIRST_LOSS
_TOP_SCORE = 2**62  # beyond this the game is capped, since one more move could overflow
_short_by = row_comparer(PLACES)


@inline
def place_of(spot: int) -> int:
    return SIDE * ((spot & 15) + 1) + (spot >> 4)


@inline
def one_short(game: State, rules: PackedRules, step: int, by: int) -> Plane:
    """The tiles that are `by` short of the tile `step` places on."""
    found, row = nowhere(), whole_rows(cell(0))
    for place in range(SIDE, SIDE * (rules.rows + 1), SIDE):
        found |= _short_by(game.values, place, place + step, by) & row
        row = shift(row, 1, 0)
    return found


@inline
def find_joins(game: State, rules: PackedRules) -> None:
    store(game.joins_right, one_short(game, rules, 1, 0))
    store(game.joins_below, one_short(game, rules, SIDE, 0))


@inline
def group_of(game: State, cells: Plane) -> Plane:
    return flood(cells, load(game.joins_right), load(game.joins_below))


@inline
def _seeds(rules: PackedRules, right: Plane, down: Plane) -> Plane:
    """Every group has one of these. From three tiles on, that is one with two equal neighbors."""
    left, up = shift(right, 0, 1), shift(down, 1, 0)
    hubs = (right & left) | (up & down) | ((right | left) & (up | down))
    return hubs if rules.group_size > 2 else right | down


@inline
def _first_group(game: State, rules: PackedRules) -> Plane:
    right, down = load(game.joins_right), load(game.joins_below)
    seeds = _seeds(rules, right, down)
    grouped = flood(seeds, right, down) if seeds else seeds
    while grouped:
        group = flood(cell(first(grouped)), right, down)
        if count(group) >= rules.group_size:
            return group
        grouped ^= group
    return grouped


@inline
def draw_value(game: State, rules: PackedRules, low: int, top: int) -> int:
    kinds = top - low + 1
    if not rules.falling:
        return low + below(game.streams, TILES, kinds)
    total = kinds * (kinds + 1) // 2
    if total < 2**31:
        ticket = below(game.streams, TILES, total)
    else:
        ticket = int(uniform(game.streams, TILES) * total)
    # Counted down from the top, the weights are 1, 2, 3..., whose sums a square root inverts.
    return max(top - int((sqrt(8.0 * (total - 1 - ticket) + 1) - 1) / 2), low)


@inline
def refill_range(game: State, rules: PackedRules) -> tuple[int, int]:
    top = max(game.highest - rules.refill_lag, rules.refill_floor)
    top = min(top, rules.refill_cap) if rules.refill_cap else top
    low = max(top - rules.refill_window + 1, 1) if rules.refill_window else 1
    return low, top


@inline
def _fall_and_refill(game: State, rules: PackedRules, gone: Plane, gaps: int) -> None:
    low, top = refill_range(game, rules)
    values, highest = game.values, game.highest
    # One gap at a time, from the top, so the first new tile of a column ends lowest.
    for _ in range(gaps):
        spot = smallest(gone)
        gone ^= cell(spot)
        gap, top_place = place_of(spot), SIDE + (spot >> 4)
        for row in range(rules.rows - 1, 0, -1):
            place = top_place + SIDE * row
            values[place] = values[place - (SIDE if place <= gap else 0)]
        if game.blind:
            value = 0
        elif game.queued < rules.queue_length:
            value = rules.queue[game.queued]
            game.queued += 1
        else:
            value = draw_value(game, rules, low, top)
        values[top_place], highest = value, max(highest, value)
    game.highest = highest


@inline
def _change_energy(game: State, rules: PackedRules, by: int) -> None:
    after = min(max(game.energy + by, 0), rules.energy)
    game.energy_gained += max(after - game.energy, 0)
    game.energy_wasted += max(game.energy + by - rules.energy, 0)
    game.energy = after


@inline
def _joined(values: Array, place: int, step: int) -> Plane:
    return everywhere_if(values[place] == values[place + step])


@inline
def begin_move(game: State, rules: PackedRules, spot: int) -> None:
    game.moves += 1
    game.combo, game.at, game.energy_before, game.resolving = 0, spot, game.energy, True
    values, place, here = game.values, place_of(spot), cell(spot)
    values[place] += 1
    game.highest = max(game.highest, values[place])
    left, above = shift(here, 0, -1), shift(here, -1, 0)
    right = load(game.joins_right) & ~(here | left)
    right |= (here & _joined(values, place, 1)) | (left & _joined(values, place, -1))
    down = load(game.joins_below) & ~(here | above)
    down |= (here & _joined(values, place, SIDE)) | (above & _joined(values, place, -SIDE))
    store(game.joins_right, right)
    store(game.joins_below, down)


@routine
def next_round(game: State, rules: PackedRules) -> bool:
    """Merge one group. If there is none, finish the move and give False."""
    if _merge(game, rules):
        return True
    finish_move(game, rules)
    return False


@inline
def _may_merge(game: State, rules: PackedRules) -> bool:
    return bool(_seeds(rules, load(game.joins_right), load(game.joins_below)))


@inline
def _merge(game: State, rules: PackedRules) -> bool:
    if game.combo:
        group = _first_group(game, rules) if game.combo < MAX_ROUNDS else nowhere()
    else:
        group = group_of(game, cell(game.at))
    size = count(group)
    if size < rules.group_size:
        return False
    if game.combo:
        game.at = first(group)
    value = game.values[place_of(game.at)]
    game.score += rules.tile_score * value * size
    game.values[place_of(game.at)] = game.made = value + 1
    game.highest = max(game.highest, value + 1)
    game.highest_made = max(game.highest_made, value + 1)
    _change_energy(game, rules, rules.cascade_energy if game.combo else rules.merge_energy)
    game.merges += 1
    game.combo += 1
    _fall_and_refill(game, rules, store(game.cleared, group ^ cell(game.at)), size - 1)
    find_joins(game, rules)
    return True


@inline
def end_with_energy(game: State) -> int:
    return CAPPED if (game.combo >= MAX_ROUNDS) | (game.score > _TOP_SCORE) else PLAYING


@inline
def finish_move(game: State, rules: PackedRules) -> None:
    game.resolving = False
    game.misses += game.combo == 0
    _change_energy(game, rules, rules.miss_energy if game.combo == 0 else 0)
    game.close_calls += (game.energy_before == 1) & (game.energy > 1)
    game.gauge = game.energy
    game.end = end_with_energy(game) if game.energy else OUT_OF_ENERGY


@kernel
def step(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    heat: Array,
    live: Array,
    actions: Array,
    pause: bool,
) -> None:
    """Unless `heat` is empty, it counts each game's merges by cell."""
    rules = boxed_rules[0]
    for start in range(0, len(live), GROUP):
        group, waiting, unfinished = live[start : start + GROUP], 0, 0  # a bit for each game
        for place in range(len(group)):
            game = games[group[place]]
            if not game.resolving:
                begin_move(game, rules, int(rules.spots[actions[group[place]]]))
            waiting |= _may_merge(game, rules) << place
        while waiting:
            turn, waiting = waiting, 0
            while turn:
                place, turn = pop_bit(turn)
                game = games[group[place]]
                merged = _merge(game, rules)
                if len(heat) and merged:
                    heat[group[place], game.at & 15, game.at >> 4] += 1
                waiting |= (merged & _may_merge(game, rules) & (not pause)) << place
                unfinished |= (merged & pause) << place
        for place in range(len(group)):
            if not (unfinished >> place) & 1:
                finish_move(games[group[place]], rules)
