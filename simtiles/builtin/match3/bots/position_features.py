"""A position as a vector of features, each of which is better the higher it is."""

from simtiles.builtin.common.goals import COLLECT_GOAL, SCORE_GOAL
from simtiles.builtin.match3.bots.features import FEATURE
from simtiles.builtin.match3.bots.goal_progress import (
    acts_when_hit,
    hit_value,
    mean_layers,
    other_elements,
    urgency,
    way_out,
)
from simtiles.builtin.match3.bots.next_move_features import measure_prospects
from simtiles.builtin.match3.bots.records import FEATURE_COUNT, ElementOutlook, Outlook
from simtiles.builtin.match3.constants import (
    CLEAR_GOALS,
    COLORED,
    FIRE_GOALS,
    HITS_GOALS,
    PAINT_GOAL,
    PAIR_GOALS,
)
from simtiles.builtin.match3.engine.layers import count_layers, pieces_of, tile_cells, unshielded
from simtiles.builtin.match3.engine.planes import union
from simtiles.builtin.match3.engine.tiles import as_seen, view
from simtiles.builtin.match3.records import MaybeLevel, PackedElement, PackedLevel, PackedRules
from simtiles.builtin.match3.state import Scratch, State
from simtiles.compile.jit import inline, routine, shared
from simtiles.compile.native import popcount
from simtiles.compile.plane import Plane, get_plane, load, nowhere, shift, store
from simtiles.core.batch import Array
from simtiles.core.cells import beside, count, pop_bit


@inline
def _reach_of_matches(tiles: Plane) -> tuple[Plane, Plane]:
    """The cells that some line of three tiles passes through, and those that three or more do."""
    wide = tiles & shift(tiles, 0, 1) & shift(tiles, 0, -1)  # the middles of such lines
    tall = tiles & shift(tiles, 1, 0) & shift(tiles, -1, 0)
    left, right = shift(wide, 0, -1), shift(wide, 0, 1)
    once = twice = thrice = nowhere()
    for cells in (left, wide, right, shift(tall, -1, 0), tall, shift(tall, 1, 0)):
        once, twice, thrice = once | cells, twice | (once & cells), thrice | (twice & cells)
    return once, thrice


@routine
def look_out(
    game: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch, outlook: Outlook
) -> None:
    """Fill in the outlook. `appraise` must have filled the scratch for this position."""
    tiles, goals = view(game, level), rules.goals_in_use
    store(outlook.low, tiles.color.low & tiles.colored)
    store(outlook.mid, tiles.color.mid & tiles.colored)
    store(outlook.high, tiles.color.high & tiles.colored)
    unmet = 0
    while goals:
        goal, goals = pop_bit(goals)
        unmet |= (game.left[goal] > 0) << goal
    goals = rules.goals_in_use
    while goals:
        goal, goals = pop_bit(goals)
        units = max(game.left[goal] * popcount(unmet), 1)
        outlook.goal_shares[goal] = ((unmet >> goal) & 1) / units
    if level is not None:
        _look_at_elements(game, level, scratch, outlook)
    measure(game, rules, level, outlook, outlook.before)


@inline
def _look_at_elements(game: State, level: PackedLevel, scratch: Scratch, outlook: Outlook) -> None:
    needed = load(scratch.needed)
    store(outlook.wanted, needed & ~union(game, level.having.exits))
    store(outlook.upstream, load(scratch.upstream))
    store(outlook.nearby, load(scratch.nearby))
    store(outlook.digging, load(scratch.digging))
    tiles = tile_cells(game, level) & ~union(game, level.having.hides)
    reached, easy = (tiles, tiles) if level.tapping else _reach_of_matches(tiles)
    for index in range(level.element_count):
        element, seen = level.elements[index], outlook.elements[index]
        where = element.where_hit_by
        inside, outside = load(where.match) | load(where.removal), load(where.neighbor)
        # What travels will not stay where it is hard to reach.
        anywhere = ~nowhere() if element.plane < level.traveling_planes else nowhere()
        store(seen.hard, ~((easy & inside) | (beside(easy) & outside) | anywhere))
        store(seen.cut_off, ~((reached & inside) | (beside(reached) & outside) | anywhere))
        seen.is_wanted = (scratch.unmet >> index) & 1
        store(
            seen.over, needed & other_elements(game, level, element) if seen.is_wanted else needed
        )
        seen.supply = 0.0
        if acts_when_hit(level, index):
            layers = element.layers if element.renews else mean_layers(game, element)
            seen.supply = hit_value(game, level, scratch, element, layers)


@shared
def measure(
    game: State, rules: PackedRules, level: MaybeLevel, outlook: Outlook, found: Array
) -> None:
    for place in range(FEATURE_COUNT):
        found[place] = 0.0
    tiles = as_seen(view(game, level))
    found[FEATURE.tiles] = game.cleared
    found[FEATURE.collected] = -game.left[COLLECT_GOAL]
    points = -game.left[SCORE_GOAL] if rules.goals_in_use else game.score
    found[FEATURE.score] = points / max(rules.tile_score, 1)
    found[FEATURE.seconds] = game.clock / 1000 if rules.time_limit else 0.0
    goals, behind = rules.goals_in_use, 0.0 if rules.goals_in_use else 1.0
    while goals:
        goal, goals = pop_bit(goals)
        found[FEATURE.share_of_goals] -= game.left[goal] * outlook.goal_shares[goal]
        behind = max(behind, game.left[goal] / rules.goal_totals[goal])
        if FIRE_GOALS <= goal < PAINT_GOAL:
            feature = FEATURE.fired_goals if goal < PAIR_GOALS else FEATURE.pair_goals
            found[feature] -= game.left[goal]
    found[FEATURE.slowest_goal] = -min(behind, 2.0)

    changed = (tiles.color.low ^ load(outlook.low)) | (tiles.color.mid ^ load(outlook.mid))
    changed = (changed | (tiles.color.high ^ load(outlook.high))) & tiles.colored
    found[FEATURE.stirred] = count(changed)
    if level is not None:
        fresh = tile_cells(game, level) & ~(get_plane(game, COLORED) | tiles.exposed)
        found[FEATURE.stirred_near_goals] = count((changed | fresh) & load(outlook.nearby))
        found[FEATURE.open_cells] = count(tile_cells(game, level))
        found[FEATURE.painted] = -game.left[PAINT_GOAL]
        _measure_elements(game, level, outlook, found)
    measure_prospects(game, rules, level, tiles, load(outlook.wanted), min(behind, 1.0), found)


@inline
def _measure_elements(game: State, level: PackedLevel, outlook: Outlook, found: Array) -> None:
    if level.having.exits:
        found[FEATURE.exit_steps] = -way_out(game, level, nowhere())[0]
    for index in range(level.element_count):
        element, seen = level.elements[index], outlook.elements[index]
        if element.has_worth:
            found[FEATURE.layers] += element.given_worth * game.hits[index]
            continue
        found[FEATURE.supply] += seen.supply * max(game.hits[index], game.broken[index])
        if element.fuse:
            found[FEATURE.fuses] -= urgency(game, element, get_plane(game, element.plane))
        if seen.is_wanted:
            _measure_wanted(game, element, index, seen, found)
        if element.spreads:
            found[FEATURE.spreaders] -= count(get_plane(game, element.plane))
        if element.is_hit_by.collect:  # all its cells count the same tiles, so they are worth one
            cells = unshielded(game, element)
            each = count_layers(game, element, cells) / max(count(cells), 1)
            found[FEATURE.layers_over if cells & load(seen.over) else FEATURE.other_layers] -= each
        elif element.in_the_way or (element.shields and not (element.endless or element.renews)):
            found[FEATURE.other_layers] -= count_layers(game, element, ~nowhere())
            found[FEATURE.layers_over] -= count_layers(game, element, load(seen.over))
            found[FEATURE.layers_upstream] -= count_layers(game, element, load(outlook.upstream))
        elif level.buried and element.in_slot.floor:
            found[FEATURE.digging] -= count_layers(game, element, load(outlook.digging))


@inline
def _measure_wanted(
    game: State, element: PackedElement, index: int, seen: ElementOutlook, found: Array
) -> None:
    left = game.left[CLEAR_GOALS + index]
    if element.exits:
        found[FEATURE.exits] -= left
    elif element.clear_all or element.one_hit or element.in_slot.buried:
        found[FEATURE.layers] -= left + game.left[HITS_GOALS + index]
    elif not element.is_hit_by.collect:
        found[FEATURE.layers] += game.hits[index]
    if not (element.clear_all or element.in_slot.buried):
        there = min(count(pieces_of(game, element)), left)
        found[FEATURE.wanted_pieces] += game.broken[index] + there
    if not (element.exits or element.is_hit_by.collect or element.in_slot.buried):
        found[FEATURE.hard_layers] -= count_layers(game, element, load(seen.hard))
        found[FEATURE.cut_off_layers] -= count_layers(game, element, load(seen.cut_off))
