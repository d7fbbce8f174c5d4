"""Finding what would make a user's game give results that cannot be repeated."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from simtiles.own import bots
from simtiles.own.bases import Engine, EngineBot, Game, Rules
from simtiles.own.engines import RunningEngine
from simtiles.own.faults import global_chance

MOST_MOVES, _FEW_MOVES = 200, 30
_OWN_CHANCE = "Take all chance from self.random"


def _state(game: Game) -> bytes:
    """Its position. Objects that are one, or two and equal, must come out the same."""

    def plain(value: Any, depth: int) -> Any:
        is_a_circle = depth > 20 or (depth and value is game)
        if is_a_circle or isinstance(value, np.random.Generator | Rules):
            return None
        if isinstance(value, dict):
            return sorted((repr(key), plain(item, depth + 1)) for key, item in value.items())
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        if isinstance(value, np.ndarray):
            return value.tolist()
        if isinstance(value, list | tuple):
            return [plain(item, depth + 1) for item in value]
        return plain(vars(value), depth + 1) if hasattr(value, "__dict__") else repr(value)

    return repr(plain(game, 0)).encode()


def _steps(own: type[Game], rules: Rules, seed: int) -> Iterator[Game]:
    """A game under random moves, after the deal and after each of them."""
    game, chooser = own(rules, np.random.default_rng(seed)), np.random.default_rng([seed, 1])
    game.deal()
    yield game
    while not game.end and game.moves < MOST_MOVES and len(moves := bots.legal_moves(game)):
        bots.advance(game, moves[int(chooser.integers(len(moves)))])
        yield game


def game_problems(own: type[Game], rules: Rules, games: int) -> Iterator[str]:
    before = global_chance()
    alone = [list(map(_state, _steps(own, rules, seed))) for seed in range(games)]
    if global_chance() != before:
        yield f"It draws from the `random` module or from `np.random`. {_OWN_CHANCE}."
        return
    if alone != [list(map(_state, _steps(own, rules, seed))) for seed in range(games)]:
        yield (
            f"The same seed and moves gave another game. {_OWN_CHANCE}, and keep no state in the "
            "class or the module: set it up in `deal`."
        )
        return
    together, turns = [list[bytes]() for _ in alone], [_steps(own, rules, s) for s in range(games)]
    for _ in range(MOST_MOVES + 1):
        for states, steps in zip(together, turns, strict=True):
            states += [_state(game)] if (game := next(steps, None)) else []
    if together != alone:
        yield (
            "Games that are played side by side change each other. They share state, such as a "
            "list in the class or the module; make it anew in `deal`."
        )
        return
    for seed in range(games):
        for game in _steps(own, rules, seed):
            if problem := _problem_of_a_copy(game):
                yield problem
                return
    if rules.move_limit == 0 and _sees_the_limit(own, rules, alone):
        yield "It reads rules.move_limit, so it gets no figures for other limits, and no offers."


def _problem_of_a_copy(game: Game) -> str | None:
    before, luck = _state(game), game.random.bit_generator.state
    moves = bots.legal_moves(game)
    if (_state(game), game.random.bit_generator.state) != (before, luck):
        return "`legal` changes the game or draws from self.random, and bots call it at will."
    bots.imagined(game, np.random.default_rng(1)).show()  # for any error in those
    if game.end or not len(moves):
        return None
    twins = [game.copy(np.random.default_rng(1)) for _ in range(2)]
    if _state(twins[0]) != before:
        return "A copy differs from its game. If you wrote `copy`, let it carry everything over."
    for twin in twins:
        bots.advance(twin, moves[0])
    if (_state(game), game.random.bit_generator.state) != (before, luck):
        return (
            "Playing a copy changes its game. They share something, such as a list or a function."
        )
    if _state(twins[0]) != _state(twins[1]):
        return f"Two copies with the same chance played differently. {_OWN_CHANCE}."
    return None


def _sees_the_limit(own: type[Game], rules: Rules, usual: list[list[bytes]]) -> bool:
    limited = rules.model_copy(update={"move_limit": 2 * MOST_MOVES})
    return usual != [list(map(_state, _steps(own, limited, seed))) for seed in range(len(usual))]


def engine_problems(own: type[Engine], rules: Rules, bot: EngineBot, games: int) -> Iterator[str]:
    engine, seeds = RunningEngine(own), list(range(1, games + 1))
    try:
        together = engine.play(rules, bot, seeds)
        backward = [row for seed in reversed(seeds) for row in engine.play(rules, bot, [seed])]
    finally:
        engine.close()
    if together != backward[::-1]:
        yield "A seed's row depends on what was played before. Start each game from its seed alone."


def copies_disturb(own: type[Game], rules: Rules) -> bool:
    """Whether a game goes another way if, as bots do, a move is first tried on a copy."""

    def course(is_tried: bool) -> Iterator[object]:
        for game in islice(_steps(own, rules, 0), _FEW_MOVES):
            moves = () if game.end else bots.legal_moves(game)
            yield game.score, game.end, len(moves)
            if is_tried and len(moves):
                bots.advance(bots.imagined(game, np.random.default_rng(1)), moves[-1])

    return list(course(False)) == list(course(False)) != list(course(True))
