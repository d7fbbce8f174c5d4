"""Jelly, crates and the goals of a level."""

from simtiles.core.batch import Record
from simtiles.core.jit import inline, routine
from simtiles.core.plane import Plane, beside, count, load, store
from simtiles.games.match3.blasts import Round, hit_tiles
from simtiles.games.match3.measures import GOAL_SCALE
from simtiles.games.match3.records import COLLECT_GOAL, CRATES_GOAL, JELLY_GOAL, SCORE_GOAL
from simtiles.games.match3.tiles import Tiles, of_color


@inline
def _crates_hit(game: Record, found: Round) -> Plane:
    return load(game.ground.crate1) & (found.blast | beside(found.runs))


@inline
def _collected(game: Record, tiles: Tiles, emptied: Plane, color: int) -> int:
    wanted = int(game.to_collect[color])
    return min(wanted, count(emptied & of_color(tiles, color))) if wanted else 0


@inline
def progress(game: Record, tiles: Tiles, found: Round) -> int:
    """How many tiles and layers that the goals still need this round would take."""
    hit, taken = hit_tiles(tiles, found), 0
    if game.left[COLLECT_GOAL]:
        for color in range(8):
            taken += _collected(game, tiles, hit & ~found.kept, color)
    if game.left[JELLY_GOAL]:
        taken += count(hit & load(game.ground.jelly1))
    if game.left[CRATES_GOAL]:
        taken += count(_crates_hit(game, found))
    return taken


@inline
def _advance(game: Record, goal: int, by: int) -> None:
    game.left[goal] = max(game.left[goal] - by, 0)


@routine
def wear_ground(game: Record, tiles: Tiles, found: Round, points: int) -> Plane:
    """Take a round's toll of jelly, crates and goals. Gives the cells of the crates that broke."""
    ground, hit = game.ground, hit_tiles(tiles, found)
    _advance(game, SCORE_GOAL, points)
    if game.left[COLLECT_GOAL]:
        for color in range(8):
            taken = _collected(game, tiles, hit & ~found.kept, color)
            game.to_collect[color] -= taken
            _advance(game, COLLECT_GOAL, taken)

    _advance(game, JELLY_GOAL, count(hit & load(ground.jelly1)))
    store(ground.jelly1, load(ground.jelly1) & ~hit | load(ground.jelly2))
    store(ground.jelly2, load(ground.jelly2) & ~hit)

    struck = _crates_hit(game, found)
    broken = struck & ~load(ground.crate2)
    _advance(game, CRATES_GOAL, count(struck))
    store(ground.crate1, load(ground.crate1) ^ broken)
    store(ground.crate2, load(ground.crate2) & ~struck | load(ground.crate3))
    store(ground.crate3, load(ground.crate3) & ~struck)
    store(ground.free, load(ground.free) | broken)
    return broken


@inline
def goals_met(game: Record, rules: Record) -> bool:
    left = game.left
    return bool(rules.has_goals) and left[0] + left[1] + left[2] + left[3] == 0


@inline
def count_goals(game: Record, rules: Record) -> None:
    behind = 0
    for goal in range(4):
        if game.left[goal]:
            # Rounded up, so that only a met goal reads 0.
            behind = max(behind, (game.left[goal] * GOAL_SCALE - 1) // rules.goals[goal] + 1)
    game.goal_left = behind
    game.moves_left = max(rules.move_limit - game.moves, 0)
    game.unmet_score = game.left[SCORE_GOAL] > 0
    game.unmet_collect = game.left[COLLECT_GOAL] > 0
    game.unmet_jelly = game.left[JELLY_GOAL] > 0
    game.unmet_crates = game.left[CRATES_GOAL] > 0
