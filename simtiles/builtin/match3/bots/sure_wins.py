"""Finding a move that surely wins: by its first round, and by the blasts which that sets off."""

import numpy as np

from simtiles.builtin.common.goal_kernels import goals_met, total_left
from simtiles.builtin.common.goals import COLLECT_GOAL, SCORE_GOAL
from simtiles.builtin.match3.bots.goal_progress import SPECIAL_GOALS
from simtiles.builtin.match3.bots.records import Mind
from simtiles.builtin.match3.bots.rollouts import IMAGINED_ROUNDS, imagine
from simtiles.builtin.match3.constants import (
    CLEAR_GOALS,
    HITS_GOALS,
    OCCUPIED,
    ON_BREAK,
    ON_HIT,
    PAINT_GOAL,
)
from simtiles.builtin.match3.engine.damage import tiles_counted
from simtiles.builtin.match3.engine.goals import count_remaining
from simtiles.builtin.match3.engine.layers import count_layers, on_last_layer, pieces_of
from simtiles.builtin.match3.engine.matches import Round
from simtiles.builtin.match3.engine.moves import begin_move
from simtiles.builtin.match3.engine.planes import pop_spot, union
from simtiles.builtin.match3.engine.rounds import next_round
from simtiles.builtin.match3.engine.tiles import Tiles
from simtiles.builtin.match3.records import MaybeLevel, PackedElement, PackedLevel, PackedRules
from simtiles.builtin.match3.state import Scratch, State
from simtiles.compile.jit import inline, routine, shared
from simtiles.compile.plane import Plane, get_plane, load
from simtiles.core.cells import beside, count, pop_bit
from simtiles.core.records import Records
from simtiles.core.streams import BOT, EFFECTS, absorb

_TRIALS = 24  # a move that rests on chance must win them all
SURE = 2.0**40  # more than any move is worth for another reason
_SLIDE_STEPS = 3
_MOST_NEEDS = 5  # one from each side, and one for any other cause


@inline
def _further_hits(game: State, level: PackedLevel, scratch: Scratch, found: Round) -> int:
    """The most cells that what this round sets off could hit."""
    elements = level.with_hit_triggers
    while elements:
        index, elements = pop_bit(elements)
        element, cells = level.elements[index], load(scratch.elements[index].struck)
        if element.is_hit_by.collect:
            cells = get_plane(game, element.plane)
        goes_on_hit = element.acts[ON_HIT].goes_on
        if cells and (goes_on_hit or element.acts[ON_BREAK].goes_on):
            may_break = element.in_slot.rider or not element.loses_one_layer
            if goes_on_hit or may_break or cells & on_last_layer(game, element):
                return count(load(level.cells))
    return count(load(scratch.firing.again) & load(level.cells)) if found.fired else 0


@inline
def _leaving(game: State, level: PackedLevel, element: PackedElement, removed: Plane) -> int:
    """How many of these pieces have nothing left between them and an exit."""
    pieces, leaving = get_plane(game, element.plane), 0
    in_the_way = get_plane(game, OCCUPIED) & ~(removed | union(game, level.having.exits))
    while pieces:
        spot, pieces = pop_spot(pieces)
        way = load(level.ways[spot].cells)
        leaving += not way & in_the_way and level.way_length[spot] <= _SLIDE_STEPS * count(way)
    return leaving


@routine
def _most_taken(
    game: State, level: PackedLevel, scratch: Scratch, index: int, tiles: Tiles, found: Round
) -> int:
    """The most layers, or pieces, of an element that this round could take."""
    element, cells = level.elements[index], load(scratch.elements[index].struck)
    most = count_layers(game, element, cells) if element.in_slot.rider else count(cells)
    most *= _MOST_NEEDS if element.has_needs else 1
    if element.is_hit_by.collect:
        most += tiles_counted(element, tiles, found) * count(pieces_of(game, element))
    if element.exits:
        removed = found.matches | found.blast | found.swapped
        removed |= beside(removed) & union(game, level.in_slot.piece)
        most += _leaving(game, level, element, removed)
    if element.in_slot.buried:
        dug, digging = found.matches | found.blast, load(scratch.digging)
        dug |= beside(dug)
        if digging & dug and not (element.clear_all and digging & ~dug):
            most += count(get_plane(game, element.plane))
    return most


@inline
def may_win(
    game: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch, tiles: Tiles, found: Round
) -> bool:
    """False if this round surely leaves a goal unmet, as most do. Much quicker than playing it.

    It reads what `progress` left in the scratch.
    """
    tiles_taken, further, points = count(found.counted), 0, 0
    if level is not None:
        further = _further_hits(game, level, scratch, found)
    if game.left[COLLECT_GOAL] > tiles_taken + further:
        return False
    if level is not None:
        if game.left[PAINT_GOAL] and game.left[PAINT_GOAL] > count(found.painted) + further:
            return False
        elements = scratch.unmet
        while elements:
            index, elements = pop_bit(elements)
            element, cells = level.elements[index], load(scratch.elements[index].struck)
            goes_unhit = element.exits | element.in_slot.rider | element.in_slot.buried
            if element.loses_one_layer and not goes_unhit:
                most = count(cells)
            else:
                most = _most_taken(game, level, scratch, index, tiles, found)
            if max(game.left[CLEAR_GOALS + index], game.left[HITS_GOALS + index]) > most + further:
                return False
        if not (found.fired or further) and total_left(game, rules.goals_in_use & SPECIAL_GOALS):
            return False
        for index in range(level.element_count if game.left[SCORE_GOAL] else 0):
            if level.elements[index].score:
                most = _most_taken(game, level, scratch, index, tiles, found)
                points += (most + further) * level.elements[index].score
        points += max(level.special_score, 0) * (count(found.fired) + further)
    points += tiles_taken * rules.tile_score + further * (rules.tile_score + rules.combo_bonus)
    return bool(game.left[SCORE_GOAL] <= points)


@inline
def _sets_off_more(game: State, level: MaybeLevel) -> bool:
    if level is None:
        return False
    is_carried = bool(load(game.carried)) or game.carried_targets > 0
    return is_carried and bool(game.combo < IMAGINED_ROUNDS)


@inline
def _sureness(
    game: State,
    rules: PackedRules,
    level: MaybeLevel,
    scratch: Scratch,
    rollouts: Records[State],
    action: int,
    trials: int,
) -> int:
    """2 if the move wins without chance, 1 if it wins every trial, and otherwise 0."""
    is_known = True
    if level is not None:
        is_known = not level.buried and not union(game, level.having.hides)
    for trial in range(trials):
        rollouts[0] = game
        rollout = rollouts[0]
        imagine(rollout, rules, level, scratch, absorb(game.streams[BOT], trial))
        effects = rollout.streams[EFFECTS]
        begin_move(rollout, rules, level, action)
        while next_round(rollout, rules, level, scratch) and _sets_off_more(rollout, level):
            pass
        count_remaining(rollout, rules, level)
        if not goals_met(rollout, rules):
            return 0
        if rollout.combo == 1 and rollout.streams[EFFECTS] == effects and is_known:
            return 2
    return int(trials == _TRIALS)


@shared
def favor_sure_wins(
    game: State,
    rules: PackedRules,
    level: MaybeLevel,
    scratch: Scratch,
    mind: Mind,
    rollouts: Records[State],
) -> bool:
    """Raise the moves that surely win above all others, and say if there is one."""
    found, best = False, -np.inf
    for place in range(mind.listed):
        move = mind.rated[place]
        # A move that could not come first is not tried, or only for whether it needs no chance.
        if move.may_win and move.worth + 2 * SURE >= best:
            trials = _TRIALS if move.worth + SURE >= best else 1
            sureness = _sureness(game, rules, level, scratch, rollouts, move.action, trials)
            move.worth += SURE * sureness
            found |= sureness > 0
            if sureness and not game.tracing:  # a replay can show the worth of the others
                best = max(best, move.worth)
    return found
