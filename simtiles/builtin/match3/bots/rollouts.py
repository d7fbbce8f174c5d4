"""A copy of a game in which all that a player could not know is drawn afresh."""

from simtiles.builtin.match3.engine.buried import bury, fitting, hiding_ground
from simtiles.builtin.match3.engine.layers import touching
from simtiles.builtin.match3.engine.new_colors import color_tiles
from simtiles.builtin.match3.engine.planes import drop, union, wipe
from simtiles.builtin.match3.packing.constants import COLORED
from simtiles.builtin.match3.packing.records import MaybeLevel, PackedLevel, PackedRules
from simtiles.builtin.match3.packing.state import Scratch, State
from simtiles.compile.jit import inline, routine
from simtiles.core.cells import count
from simtiles.core.plane import get_plane, load, nowhere
from simtiles.core.streams import BOT, EFFECTS, TILES, draw

IMAGINED_ROUNDS = 20  # bounds the work on rules whose cascades never end


@routine
def imagine_without_refills(
    rollout: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch, luck: int
) -> None:
    """New tiles and hidden ones get no color, so only those that show can make matches."""
    rollout.leaves_blank = True
    rollout.tracing, rollout.queued = False, rules.queue_length
    rollout.streams[BOT] = luck
    rollout.streams[TILES] = draw(rollout.streams, BOT)
    rollout.streams[EFFECTS] = draw(rollout.streams, BOT)
    if level is not None:
        if level.having.hides:
            wipe(rollout, COLORED + 1, union(rollout, level.having.hides))
        if level.buried:
            _bury_the_unseen(rollout, rules, level, scratch)


@routine
def imagine(
    rollout: State, rules: PackedRules, level: MaybeLevel, scratch: Scratch, luck: int
) -> None:
    colored = get_plane(rollout, COLORED)
    imagine_without_refills(rollout, rules, level, scratch, luck)
    rollout.leaves_blank = False
    if level is not None:
        if level.having.hides:
            color_tiles(rollout, rules, colored & ~get_plane(rollout, COLORED), 0)


@inline
def _bury_the_unseen(
    rollout: State, rules: PackedRules, level: PackedLevel, scratch: Scratch
) -> None:
    ground = free = hiding_ground(rollout, level) & load(rules.cells)
    for index in range(level.element_count):
        element, scratch.unseen[index] = level.elements[index], 0
        if element.in_slot.buried:
            unseen = get_plane(rollout, element.plane) & fitting(element, ground)
            scratch.unseen[index] = count(unseen)
            drop(rollout, element.plane, unseen)
            free &= ~touching(rollout, element, ~nowhere())
    bury(rollout, level, scratch.unseen, free, rollout.streams, BOT)
