"""The bots that every game in Python has. They play copies, whose chance is drawn afresh."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simtiles.core.settings import Bot, by_name, setting
from simtiles.own.bases import Game

# A win, then a game that goes on, then a loss; and within those, the game's own value.
Worth = tuple[float, float]
_WON, _GOING, _LOST = 1.0, 0.0, -1.0
_IN_ORDER = (list, tuple, range)


class Random(Bot):
    """Any legal move."""


class Greedy(Bot):
    """Tries each move once, and takes the best `value()`. It avoids a move that loses at once."""


class Lookahead(Bot):
    """Plays its best few moves on with the greedy bot, several times, and takes the best."""

    width: int = setting(4, "how many first moves are played on", 1, 64)
    depth: int = setting(2, "greedy moves after each", 1, 100)
    samples: int = setting(3, "times that each is played on", 1, 1000)


BUILT_IN = by_name(Random, Greedy, Lookahead)


def legal_moves(game: Game) -> Sequence[Any]:
    moves = game.legal()
    if isinstance(moves, _IN_ORDER):
        return moves
    # A set's order differs from one process to the next.
    return sorted(moves, key=repr) if isinstance(moves, set | frozenset) else list(moves)


def advance(game: Game, move: Any) -> None:
    game.combo = 0
    game.moves += 1
    game.play(move)


def imagined(game: Game, random: np.random.Generator) -> Game:
    twin = game.copy(random)
    twin.redraw_hidden()
    return twin


def _worth(game: Game) -> Worth:
    return _GOING if not game.end else _WON if game.end == "won" else _LOST, game.value()


def _best(game: Game, moves: Sequence[Any], count: int) -> list[tuple[int, Game]]:
    """The places of the best moves, each with where it led. `game` is a copy. Ties go by chance."""
    tried = []
    for place in game.random.permutation(len(moves)).tolist():
        advance(after := game.copy(game.random), moves[place])
        tried.append((place, after))
    tried.sort(key=lambda each: _worth(each[1]), reverse=True)
    kept: list[tuple[int, Game]] = []
    for place, after in tried:  # `legal` may be slow, so only the best are asked
        if not after.end and not len(legal_moves(after)):
            after.end = "stuck"
        elif len(kept := [*kept, (place, after)]) == count:
            break
    return sorted(kept or tried[:count], key=lambda each: _worth(each[1]), reverse=True)


def greedy(game: Game, moves: Sequence[Any]) -> int:
    return _best(game, moves, 1)[0][0] if len(moves) > 1 else 0


def lookahead(game: Game, moves: Sequence[Any], bot: Lookahead) -> int:
    places = [place for place, _ in _best(game, moves, bot.width)]
    sums = np.zeros((len(places), 2))
    for seed in game.random.integers(2**63, size=bot.samples * (len(places) > 1)).tolist():
        for row, place in enumerate(places):  # all meet the same luck
            advance(line := imagined(game, np.random.default_rng(seed)), moves[place])
            for _ in range(bot.depth):
                if line.end or not len(following := legal_moves(line)):
                    line.end = line.end or "stuck"
                    break
                advance(line, following[greedy(imagined(line, line.random), following)])
            sums[row] += _worth(line)
    return places[max(range(len(places)), key=lambda row: tuple(sums[row]))]
