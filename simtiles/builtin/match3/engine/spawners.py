"""New pieces, and the spawn rules that claim some of them."""

from simtiles.builtin.match3.constants import OCCUPIED, SPECIAL
from simtiles.builtin.match3.engine.layers import put_token
from simtiles.builtin.match3.engine.marks import marks_on, of_marks
from simtiles.builtin.match3.engine.planes import add, draw_bit, pop_cell, union
from simtiles.builtin.match3.records import PackedLevel, PackedSpawnRule
from simtiles.builtin.match3.state import State
from simtiles.compile.jit import inline, routine
from simtiles.compile.plane import Plane, cell, get_plane, load, nowhere, shift
from simtiles.core.cells import count, extend, first, highest
from simtiles.core.streams import EFFECTS, uniform

_NOT_DUE, _TOO_FEW, _ALLOWED = range(3)


@inline
def _on_board(game: State, level: PackedLevel, rule: PackedSpawnRule) -> int:
    """How many there are of what a rule's `least` and `most` count."""
    specials = of_marks(marks_on(game, level), get_plane(game, SPECIAL), rule.counted_marks)
    return count(union(game, rule.counted) | specials)


@inline
def _due(game: State, level: PackedLevel, index: int, spawners: Plane) -> int:
    """Whether a spawn rule could claim a new piece at one of these spawners, and on what ground."""
    rule, state = level.spawn_rules[index], game.spawning[index]
    if not (rule.least or state.allowance) or not spawners & load(rule.spawners):
        return _NOT_DUE
    present = _on_board(game, level, rule)
    if present >= rule.most or state.made >= rule.total or state.made_now >= rule.most_at_once:
        return _NOT_DUE
    if present < rule.least:
        return _TOO_FEW
    return _ALLOWED if state.allowance else _NOT_DUE


@inline
def _is_lucky(game: State, rule: PackedSpawnRule) -> bool:
    chance = rule.chance * rule.due / max(rule.due - game.moves, 1) if rule.due else rule.chance
    return bool(chance >= 1 or uniform(game.streams, EFFECTS) < chance)


@routine
def _make(game: State, level: PackedLevel, index: int, place: Plane) -> None:
    """Its tokens are a bag: none is drawn again until all have been."""
    rule, state, choice = level.spawn_rules[index], game.spawning[index], 0
    if rule.token_count > 1:
        full = (1 << rule.token_count) - 1
        choice = draw_bit(game, EFFECTS, full & ~state.drawn)
        state.drawn = (state.drawn | (1 << choice)) % full
    state.made += 1
    put_token(game, level, rule.tokens[choice], place)


@routine
def _spawn_one_each(game: State, level: PackedLevel, waiting: Plane) -> None:
    add(game, OCCUPIED, waiting)
    while waiting:
        place, waiting = pop_cell(waiting)
        for index in range(level.spawn_rule_count):
            rule, state = level.spawn_rules[index], game.spawning[index]
            due = _due(game, level, index, place)
            if due == _TOO_FEW or (due == _ALLOWED and _is_lucky(game, rule)):
                state.allowance -= due == _ALLOWED
                state.made_now += 1
                _make(game, level, index, place)
                break


@inline
def spawn(game: State, level: PackedLevel, waiting: Plane, empty: Plane) -> None:
    for index in range(level.spawn_rule_count if game.dealt else 0):
        if _due(game, level, index, waiting) != _NOT_DUE:
            _spawn_one_each(game, level, waiting)
            return
    # New tiles are all alike until they are colored, so they can fill straight down at once.
    add(game, OCCUPIED, extend(waiting, empty & shift(load(level.straight), 1, 0), 1, 0))


@routine
def deal_pieces(game: State, level: PackedLevel) -> None:
    """Let rules claim cells of the deal."""
    taken = nowhere()
    for index in range(level.spawn_rule_count):
        rule, state = level.spawn_rules[index], game.spawning[index]
        waiting = load(rule.dealt_on) & ~taken
        while waiting and state.made < rule.total and _on_board(game, level, rule) < rule.most:
            place = cell(highest(waiting) if rule.deals_by_rows else first(waiting))
            waiting ^= place
            if uniform(game.streams, EFFECTS) < rule.deal_chance:
                _make(game, level, index, place)
                taken |= place
