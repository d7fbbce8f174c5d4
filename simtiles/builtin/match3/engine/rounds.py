"""The steps of a move: its rounds, and between them the belts and the elements that act."""

from simtiles.builtin.common.goal_kernels import add_points, advance_goal, goals_met
from simtiles.builtin.common.goals import COLLECT_GOAL
from simtiles.builtin.match3.constants import (
    AFTER_ACTS,
    AFTER_BELTS,
    CLEARED,
    COLORED,
    FIRE_GOALS,
    FIRED,
    KINDS,
    MADE,
    MARK_LOW,
    SPECIAL,
)
from simtiles.builtin.match3.engine.buried import any_uncovered
from simtiles.builtin.match3.engine.damage import damage
from simtiles.builtin.match3.engine.deals import settle
from simtiles.builtin.match3.engine.goals import collect, count_remaining
from simtiles.builtin.match3.engine.layers import put_token
from simtiles.builtin.match3.engine.marks import colorless_specials, kind_count, of_kind, value_at
from simtiles.builtin.match3.engine.matches import Round, hit_tiles, plan_round
from simtiles.builtin.match3.engine.planes import (
    add,
    note,
    pop_cell,
    remove_pieces,
    tile_planes,
    union,
    wipe,
)
from simtiles.builtin.match3.engine.tiles import Tiles, matches, square_corners, view
from simtiles.builtin.match3.engine.triggers import act_after_move, react, turn_belts
from simtiles.builtin.match3.records import MaybeLevel, PackedLevel, PackedRules
from simtiles.builtin.match3.state import Scratch, State
from simtiles.compile.jit import inline, shared
from simtiles.compile.plane import (
    Plane,
    cell,
    everywhere_if,
    get_plane,
    load,
    nowhere,
    set_plane,
    store,
)
from simtiles.core.batch import MAX_ROUNDS
from simtiles.core.cells import count
from simtiles.core.streams import EFFECTS


@inline
def spend(game: State, milliseconds: int) -> None:
    game.clock -= milliseconds
    game.seconds += milliseconds


@inline
def _place_specials(game: State, level: MaybeLevel, scratch: Scratch, found: Round) -> None:
    """Each takes the place of any special that was there, and keeps the tile's color if it can."""
    kept, made = found.kept, found.made
    add(game, SPECIAL, kept)
    for bit in range(tile_planes(level) - MARK_LOW):
        set_plane(game, MARK_LOW + bit, (get_plane(game, MARK_LOW + bit) & ~kept) | made[bit])
    wipe(game, COLORED + 1, kept & colorless_specials(game, level))
    waiting = kept if game.tracing else nowhere()
    while waiting:
        place, waiting = pop_cell(waiting)
        note(game, scratch, MADE, value_at(made, place), place)
    if game.dealt:
        for kind in range(kind_count(level)):
            game.made[kind] += count(of_kind(made, kept, kind))
        game.made_in_cascade += count(kept) * (game.combo > 0)


@inline
def _breaks_by_itself(game: State, level: PackedLevel, found: Round) -> bool:
    """Whether a round with no match and no blast would take a layer."""
    if found.swapped & union(game, level.hit_by.swap):
        return True
    return bool(level.buried) and any_uncovered(game, level)


@shared
def next_round(game: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch) -> bool:
    """Play one round of a move, or of the opening. False if it would change nothing."""
    if game.combo >= MAX_ROUNDS:
        return False
    tiles, origin, target = view(game, level), nowhere(), nowhere()
    if game.dealt and not game.combo:
        origin, target = cell(game.origin), cell(game.target)
    found = plan_round(game, rules, level, scratch, tiles, origin, target, EFFECTS)
    emptied = hit_tiles(tiles, found) & ~found.kept
    # After the opening, a match always takes a tile or a layer.
    is_due = bool((found.matches if game.dealt else emptied) | found.blast)
    if level is not None:
        game.carried_targets = 0
        store(game.carried, nowhere())
        is_due = is_due or _breaks_by_itself(game, level, found)
    if not is_due:
        return False

    cells, fired = count(emptied), count(found.fired) if found.fired else 0
    points = count(found.counted) * (rules.tile_score + rules.combo_bonus * game.combo)
    if level is not None:
        if level.special_score:
            # Those that a rainbow converted are plain in `tiles`, but they have fired.
            points += level.special_score * count(found.counted & (tiles.special | found.fired))
    game.clock += fired * rules.special_time
    spend(game, rules.round_time)
    note(game, scratch, CLEARED, 0, emptied)
    note(game, scratch, FIRED, 0, found.fired)
    if game.dealt:
        store(game.emptied, emptied)
        game.cleared += cells
        game.fired += fired
        game.rounds += 1
        add_points(game, points)
        if game.left[COLLECT_GOAL]:
            collect(game, tiles, found.counted & tiles.countable)
    else:
        game.opening_rounds += 1
        game.score += points
    if found.kept:
        _place_specials(game, level, scratch, found)
    if level is not None:
        emptied = _play_elements(game, rules, level, scratch, tiles, found, emptied)
    settle(game, rules, level, scratch, emptied)
    game.combo += 1
    return True


@inline
def _play_elements(
    game: State,
    rules: PackedRules,
    level: PackedLevel,
    scratch: Scratch,
    tiles: Tiles,
    found: Round,
    emptied: Plane,
) -> Plane:
    """What a round does beyond its tiles. Gives those that are still to be removed."""
    if found.fired:
        store(game.carried, load(scratch.firing.again) & load(rules.cells))
    if not game.dealt:
        return emptied
    for kind in range(KINDS if found.fired else 0):
        advance_goal(game, FIRE_GOALS + kind, scratch.firing.fired[kind])
    reacting = damage(game, level, scratch, tiles, found) & level.with_hit_triggers
    if found.painted:
        put_token(game, level, level.paint, found.painted)
    if not reacting:
        return emptied
    remove_pieces(game, level, emptied)
    react(game, level, scratch, reacting)
    return nowhere()


@shared
def _next_phase(game: State, rules: PackedRules, level: PackedLevel, scratch: Scratch) -> bool:
    """Turn the belts, or else let the elements act. False if the move has no more to it."""
    turning = game.phase < AFTER_BELTS and level.belt_routes > level.slide_routes
    acting = game.phase < AFTER_ACTS and bool(level.with_move_triggers | level.having.fuse)
    if not (turning or acting) or not game.dealt or game.combo >= MAX_ROUNDS:
        return False
    count_remaining(game, rules, level)
    if goals_met(game, rules):
        return False
    game.phase = AFTER_BELTS if turning else AFTER_ACTS
    if turning:
        turn_belts(game, level)
    else:
        act_after_move(game, level, scratch)
    settle(game, rules, level, scratch, nowhere())
    return True


@inline
def advance(game: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch) -> bool:
    """One step of a move or of the opening: a round, or else the start of the next phase."""
    if next_round(game, rules, level, scratch):
        return True
    if level is not None:
        return bool(level.has_phases) and _next_phase(game, rules, level, scratch)
    return False


@inline
def _may_have_round(game: State, level: MaybeLevel) -> bool:
    """After a step: False only if surely none is due. Much quicker than trying one."""
    tiles = view(game, level)
    across, down = matches(tiles)
    pending = across | down | square_corners(tiles, level)
    if level is not None:
        if level.buried or game.carried_targets or not game.combo:
            return True
        pending = (pending & everywhere_if(not level.tapping)) | load(game.carried)
    return bool(pending)


@inline
def advance_to_round(game: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch) -> bool:
    """After a step: play any phases that come before the next round. False if the move is over."""
    while True:
        is_due = _may_have_round(game, level)
        if level is not None:
            if level.has_phases and not is_due and _next_phase(game, rules, level, scratch):
                continue
        return is_due
