"""Finding a move that surely wins: by its first round, and by the blasts which that sets off."""

from simtiles.builtin.match3.kernels.coloring import color_tiles
from simtiles.builtin.match3.kernels.damage import carried_off, struck
from simtiles.builtin.match3.kernels.goals import count_remaining, goals_met, total_left
from simtiles.builtin.match3.kernels.matching import Round, hit_tiles
from simtiles.builtin.match3.kernels.moves import begin_move
from simtiles.builtin.match3.kernels.planes import count_layers, on_last_layer, union, wipe
from simtiles.builtin.match3.kernels.records import (
    CLEAR_GOALS,
    COLLECT_GOAL,
    COLORED,
    FIRE_GOALS,
    OCCUPIED,
    PAINT_GOAL,
    SCORE_GOAL,
)
from simtiles.builtin.match3.kernels.rounds import next_round
from simtiles.builtin.match3.kernels.tiles import Tiles
from simtiles.core.batch import Array, Record
from simtiles.core.cells import beside, count, first
from simtiles.core.jit import inline, routine
from simtiles.core.plane import Plane, cell, get_plane, load
from simtiles.core.streams import BOT, EFFECTS, TILES, absorb, draw

IMAGINED_ROUNDS = 20  # bounds the work on rules whose cascades never end
_TRIALS = 24  # a move that rests on chance must win them all
_SURE = 2.0**40  # more than any move is worth for another reason
_SPECIAL_GOALS = (1 << PAINT_GOAL) - (1 << FIRE_GOALS)
_SLIDE_STEPS = 3


@inline
def imagine(rollout: Record, rules: Record, level: Record, luck: int) -> None:
    """Replace all that a player could not know."""
    rollout.tracing, rollout.queued = False, rules.queue_length
    rollout.streams[BOT] = luck
    rollout.streams[TILES] = draw(rollout.streams, BOT)
    rollout.streams[EFFECTS] = draw(rollout.streams, BOT)
    if level is not None:
        hidden = union(rollout, level.hiding) & get_plane(rollout, COLORED)
        if hidden:
            wipe(rollout, COLORED, hidden)
            color_tiles(rollout, rules, hidden, 0)


@inline
def _further_hits(game: Record, rules: Record, level: Record, tiles: Tiles, found: Round) -> int:
    """The most cells that what this round sets off could hit."""
    for index in range(level.element_count if level.with_hit_triggers else 0):
        element = level.elements[index]
        if element.hit_goes_on or element.break_goes_on:
            cells = struck(game, element, tiles, found)
            if not (element.hit_goes_on or element.large):
                cells &= on_last_layer(game, element)
            if cells | carried_off(game, element, tiles, found):
                return count(load(rules.cells))
    return count(load(level.firing.again)) if found.fired else 0


@inline
def _leaving(game: Record, level: Record, element: Record, removed: Plane) -> int:
    """How many of these pieces have nothing left between them and an exit."""
    pieces, leaving = get_plane(game, element.plane), 0
    in_the_way = get_plane(game, OCCUPIED) & ~(removed | union(game, level.exiting))
    while pieces:
        spot = first(pieces)
        pieces ^= cell(spot)
        way = load(level.ways[spot].cells)
        leaving += not way & in_the_way and level.way_length[spot] <= _SLIDE_STEPS * count(way)
    return leaving


@inline
def may_win(game: Record, rules: Record, level: Record, tiles: Tiles, found: Round) -> bool:
    """False if this round surely leaves a goal unmet, as most do. Much quicker than playing it."""
    tiles_taken, further, points = count(hit_tiles(tiles, found) & ~found.kept), 0, 0
    if level is not None:
        further = _further_hits(game, rules, level, tiles, found)
    if game.left[COLLECT_GOAL] > tiles_taken + further:
        return False
    if level is not None:
        if game.left[PAINT_GOAL] > count(found.painted) + further:
            return False
        if not (found.fired or further) and total_left(game, rules.goals_in_use & _SPECIAL_GOALS):
            return False
        for index in range(level.element_count):
            element = level.elements[index]
            cells = struck(game, element, tiles, found) | carried_off(game, element, tiles, found)
            most = count_layers(game, element, cells) if element.is_rider else count(cells)
            points += (most + further) * element.score
            if element.exits:
                removed = (
                    found.runs | found.blast | (beside(found.runs) & union(game, level.pieces))
                )
                most += _leaving(game, level, element, removed)
            if game.left[CLEAR_GOALS + index] > most + further:
                return False
    points += tiles_taken * rules.tile_score + further * (rules.tile_score + rules.combo_bonus)
    return bool(game.left[SCORE_GOAL] <= points)


@inline
def _sets_off_more(game: Record, level: Record) -> bool:
    if level is None:
        return False
    return bool(load(game.carried)) and bool(game.combo < IMAGINED_ROUNDS)


@inline
def _sureness(game: Record, rules: Record, level: Record, rollouts: Array, action: int) -> int:
    """2 if the move wins without chance, 1 if it wins every trial, and otherwise 0."""
    is_known = True
    if level is not None:
        is_known = not union(game, level.hiding)
    for trial in range(_TRIALS):
        rollouts[0] = game
        rollout = rollouts[0]
        imagine(rollout, rules, level, absorb(game.streams[BOT], trial))
        effects = rollout.streams[EFFECTS]
        begin_move(rollout, rules, level, action)
        while next_round(rollout, rules, level) and _sets_off_more(rollout, level):
            pass
        count_remaining(rollout, rules, level)
        if not goals_met(rollout, rules):
            return 0
        if rollout.combo == 1 and rollout.streams[EFFECTS] == effects and is_known:
            return 2
    return 1


@routine
def favor_sure_wins(
    game: Record, rules: Record, level: Record, rollouts: Array, rated: Array, listed: int
) -> bool:
    """Raise the moves that surely win above all others, and say if there is one."""
    found = False
    for move in rated[:listed]:
        if move.may_win:
            sureness = _sureness(game, rules, level, rollouts, move.action)
            move.worth += _SURE * sureness
            found |= sureness > 0
    return found
