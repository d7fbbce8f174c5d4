"""One game, round by round, through the same loop and kernels as a run."""

from collections.abc import Sequence
from math import inf
from typing import Any

import numpy as np

from simtiles.core.batch import END, RESOLVING, SCORE, Json
from simtiles.core.errors import InputError
from simtiles.core.follower import Follower
from simtiles.play.lockstep import Lockstep
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.plugins import running

_MOST_REASONS = 3


def trace_game(
    scenario: Scenario,
    setup: Setup,
    index: int,
    moves: Sequence[str] | None = None,
    why: bool = False,
    most: float = inf,
) -> tuple[Json, dict[str, int]]:
    """The trace and the row of game `index`, played by its bot unless `moves` are given.

    The trace has at `most` so many moves.
    """
    if not setup.game.has_moves:
        raise InputError(
            f"{setup.game_name} is an engine that plays whole games, so it has no moves"
        )
    if not isinstance(index, int | np.integer) or not 0 <= index < 2**62:
        raise InputError(f"--game: {index!r} will not do; games are numbered from 0")
    with running(setup.plugins):
        loop = Lockstep(setup, scenario.seed, scenario.max_moves, 1)
        return trace_in(loop, scenario, setup, index, moves, why=why, most=most)


def trace_in(
    loop: Lockstep,
    scenario: Scenario,
    setup: Setup,
    index: int,
    moves: Sequence[str] | None,
    logging: Follower[Any] | None = None,
    why: bool = False,
    most: float = inf,
) -> tuple[Json, dict[str, int]]:
    loop.deal(int(index), 1)
    batch, game = loop.batch, loop.words[0]
    trace: Json = {"game": int(index), **setup.names, **batch.position()}
    tiles: list[Any] = []
    if logging:
        trace |= logging.opening_notes() | {"refill_queue": tiles}
    played: list[Json] = []
    while len(loop.live) if moves is None else len(played) < len(moves):
        if len(played) >= most:
            loop.move()
            continue
        if moves is None:
            loop.choose()
        else:
            _take_move(loop, scenario, len(played) + 1, moves[len(played)])
        move: Json = {"move": batch.move(int(loop.actions[0]))}
        if why and not loop.mistaken[0]:
            move["why"] = _reasons(loop, setup)
        rounds, tiles_before = [], len(tiles)
        while True:
            batch.step(loop.live, loop.actions, True)
            tiles += [tile for _, tile in batch.arrivals()] if logging else ()
            if not game[RESOLVING]:
                break
            rounds.append(batch.last_round() | batch.position())
        loop.tally()
        move |= {"score": int(game[SCORE]), "mistake": bool(loop.mistaken[0]), **batch.notes()}
        move |= {"refills": len(tiles) - tiles_before} if logging else {}
        played.append(move | batch.position() | {"rounds": rounds})
    trace |= {"end": setup.game.end_names[game[END]] or None, "moves": played}
    return trace, loop.row()


def _reasons(loop: Lockstep, setup: Setup) -> list[Json]:
    """The move that was chosen, then the best of the others."""
    if setup.plugin or not (weighed := loop.batch.reasons()):
        raise InputError(f"--why: the bot {setup.bot} gives no reasons; choose another with --bot")
    weighed.sort(key=lambda each: (each[0] != loop.actions[0], -sum(each[1].values())))
    return [
        {
            "move": loop.batch.move(action),
            "worth": round(float(sum(parts.values())), 2),
            "for": {
                name: round(float(part), 2)
                for name, part in sorted(parts.items(), key=lambda item: -abs(item[1]))
                if abs(part) >= 0.005
            },
        }
        for action, parts in weighed[:_MOST_REASONS]
    ]


def _take_move(loop: Lockstep, scenario: Scenario, number: int, move: str) -> None:
    where = f"{scenario.where}: --moves: move {number} ({move[:40]})"
    if not len(loop.live):
        end = scenario.game.end_names[loop.words[0, END]]
        raise InputError(f"{where} comes after the game has ended ({end}); remove it")
    try:
        loop.actions[0] = loop.batch.action(move)
    except InputError as error:
        raise InputError(f"{where} is illegal: {error}") from None
    loop.batch.review(loop.live, loop.actions)
