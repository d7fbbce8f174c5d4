"""One game, round by round, through the same loop and kernels as a run."""

import re
from collections.abc import Sequence

import numpy as np

from simtiles.core.batch import END, RESOLVING, SCORE, Json
from simtiles.core.errors import InputError
from simtiles.play.chunk import compile_kernels
from simtiles.play.table import Table
from simtiles.scenario.model import Scenario, Setup


def split_moves(moves: str | Sequence[str]) -> list[str]:
    """Moves as typed, where spaces round a comma or a dash do not part them."""
    text = moves if isinstance(moves, str) else " ".join(map(str, moves))
    text = " ".join(text.lower().split())
    return re.sub(r" ?([,-]) ?|(?<=f) ", r"\1", text).split()


def trace_game(
    scenario: Scenario, setup: Setup, index: int, moves: Sequence[str] | None = None
) -> tuple[Json, dict[str, int]]:
    """The trace and the row of game `index`, played by its bot unless `moves` are given."""
    if not isinstance(index, int | np.integer) or not 0 <= index < 2**62:
        raise InputError(f"--game: {index!r} will not do; games are numbered from 0")
    compile_kernels([setup], typed=moves is not None)
    table = Table(setup, scenario.seed, scenario.max_moves, 1)
    table.deal(int(index), 1)
    batch, game = table.batch, table.words[0]
    trace: Json = {"game": int(index), **setup.names, **batch.position()}
    played: list[Json] = []
    while len(table.live) if moves is None else len(played) < len(moves):
        if moves is None:
            table.choose()
        else:
            _take_move(table, scenario, len(played) + 1, moves[len(played)])
        move: Json = {"move": batch.move(int(table.actions[0]))}
        rounds = []
        batch.step(table.live, table.actions, True)
        while game[RESOLVING]:
            rounds.append(batch.last_round() | batch.position())
            batch.step(table.live, table.actions, True)
        table.tally()
        move |= {"score": int(game[SCORE]), "mistake": bool(table.slipped[0]), **batch.notes()}
        played.append(move | batch.position() | {"rounds": rounds})
    trace |= {"end": setup.game.end_names[game[END]] or None, "moves": played}
    return trace, table.row()


def _take_move(table: Table, scenario: Scenario, number: int, move: str) -> None:
    where = f"{scenario.where}: --moves: move {number} ({move[:40]})"
    if not len(table.live):
        end = scenario.game.end_names[table.words[0, END]]
        raise InputError(f"{where} comes after the game has ended ({end}); remove it")
    try:
        table.actions[0] = table.batch.action(move)
    except InputError as error:
        raise InputError(f"{where} is illegal: {error}") from None
    table.batch.review(table.live, table.actions)
