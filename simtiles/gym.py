"""Any built-in game as a Gymnasium vector environment. It needs the extra `gym`."""

import secrets
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from simtiles.core.batch import CAPPED, END, MOVES, SCORE, WON, Array
from simtiles.core.errors import InputError
from simtiles.core.game import RANDOM_BOT
from simtiles.play import tally
from simtiles.play.compiling import compile_kernels
from simtiles.scenario.load import load
from simtiles.scenario.model import Scenario
from simtiles.scenario.reader import ScenarioLike

try:
    from gymnasium import spaces
    from gymnasium.vector import AutoresetMode, VectorEnv
    from gymnasium.vector.utils import batch_space
except ImportError:
    raise ImportError('simtiles.gym needs gymnasium: pip install ".[gym]"') from None

_MOST_ENVS, _MOST_DEALS = 1_000_000, 1000
Observation = dict[str, Array]


def make(
    scenario: ScenarioLike,
    num_envs: int = 1024,
    *,
    level: str | None = None,
    variant: str | None = None,
    reward: Literal["win", "score"] | None = None,
    **options: Any,
) -> "Games":
    """The first level and variant, unless they are named. `options` are those of `load`.

    The reward is 1 for a win where a game can be won, and otherwise the points of each move.
    """
    levels, variants = ([name] if name else [] for name in (level, variant))
    loaded = load(scenario, levels=levels, variants=variants, players=False, **options)
    return Games(loaded, num_envs, reward, options.get("seed"))


class _Action(spaces.Discrete[np.int64]):
    """Gymnasium wants a mask of int8, and ours is of bool, so that it can index."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(None if mask is None else np.asarray(mask, np.int8), probability)


class _Actions(spaces.MultiDiscrete):
    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if mask is None or probability is not None:
            return super().sample(mask, probability)
        counts = np.asarray(mask, bool).cumsum(axis=1)
        chosen = np.floor(self.np_random.random(len(counts)) * counts[:, -1])
        return (counts > chosen[:, None]).argmax(axis=1)


class Games(VectorEnv[Observation, Array, Array]):
    """An observation is what a plugin bot is given, but for `legal` and `random`."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012 (Gymnasium's own form)

    def __init__(
        self, scenario: Scenario, num_envs: int, reward: str | None, seed: int | None
    ) -> None:
        setup = scenario.setups[0]
        if setup.own:
            raise InputError(f"{setup.game_name}: only a built-in game has a fixed set of actions")
        if not (isinstance(num_envs, int | np.integer) and 1 <= num_envs <= _MOST_ENVS):
            raise InputError(f"num_envs: {num_envs!r} will not do; give 1 to {_MOST_ENVS:,}")
        if reward not in (None, "score", *["win"] * setup.can_win):
            raise InputError(f'reward: {reward!r} will not do; give "score", or with goals "win"')
        setup = replace(setup, kind=RANDOM_BOT, settings=setup.game.bots[RANDOM_BOT](), plugin=None)
        self.num_envs, self._pays_wins = int(num_envs), setup.can_win and reward != "score"
        self._seed = secrets.randbits(63) if seed is None else seed
        self._setup, self._max_moves, self._next_game = setup, scenario.max_moves, 0
        self._make_batch()
        self._all, self._legal = np.arange(self.num_envs), np.zeros((0, 0), bool)
        self._deal(self._all)
        seen, self._next_game = self._observe(), 0
        self.single_observation_space = spaces.Dict({k: _box(v) for k, v in seen.items()})
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        actions = self._batch.legal(self._all[:1]).shape[1]
        self.single_action_space = _Action(actions)
        self.action_space = _Actions(np.full(self.num_envs, actions))

    def _make_batch(self) -> None:
        setup = self._setup
        compile_kernels([setup])
        self._batch = setup.game.batch_type()(setup.rules, setup.settings, self.num_envs)
        self._words = self._batch.games.view(np.int64).reshape(self.num_envs, -1)

    def __getstate__(self) -> dict[str, Any]:
        """A plain copy would part the batch's arrays from their views, and lose their alignment."""
        arrays = {k: v for k, v in vars(self._batch).items() if isinstance(v, np.ndarray)}
        return vars(self) | {"_batch": arrays, "_words": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._make_batch()
        for name, values in state["_batch"].items():
            getattr(self._batch, name)[...] = values

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """With a seed, the games are those that a run with that seed plays, from game 0 on.

        The one option is `reset_mask`, which says which games are dealt anew.
        """
        options = dict(options or {})
        mask = np.asarray(options.pop("reset_mask", np.ones(self.num_envs, bool)))
        if options:
            raise InputError(
                f"options: there is no {next(iter(options))!r}, only reset_mask; "
                "choose a level or rules in make()"
            )
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise InputError(f"reset_mask: give True or False for each of {self.num_envs} games")
        if seed is not None:
            if not (isinstance(seed, int | np.integer) and 0 <= seed < 2**63):
                raise InputError(f"seed: {seed!r} will not do; give one whole number for all")
            super().reset(seed=int(seed))
            self._seed, self._next_game = int(seed), 0
        self._deal(self._all[mask])
        return self._observe(), self._info()

    def step(self, actions: Array) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        """A game that ended on the last step is dealt anew, and its action is ignored."""
        words, actions = self._words, np.asarray(actions)
        if not len(self._legal):
            raise InputError("call reset() before step()")
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise InputError(f"actions: give one whole number for each of {self.num_envs} games")
        live, over = np.flatnonzero(words[:, END] == 0), np.flatnonzero(words[:, END])
        actions = np.ascontiguousarray(actions, np.int64)
        chosen = actions[live].clip(0, self._legal.shape[1] - 1)
        for game in live[(chosen != actions[live]) | ~self._legal[live, chosen]][:1]:
            problem = f"action {actions[game]} is illegal in game {game}"
            raise InputError(f'{problem}; choose one that info["action_mask"] allows')
        before = words[:, SCORE].copy()
        self._batch.step(live, actions, False)
        words[(words[:, END] == 0) & (words[:, MOVES] >= self._max_moves), END] = CAPPED
        rewards = (words[:, END] == WON if self._pays_wins else words[:, SCORE] - before) * 1.0
        rewards[over] = 0
        self._deal(over)
        is_capped = words[:, END] == CAPPED
        return self._observe(), rewards, (words[:, END] > 0) & ~is_capped, is_capped, self._info()

    def _deal(self, places: Array) -> None:
        """A game that its opening ends has no move to learn from, and is passed over."""
        for _ in range(_MOST_DEALS):
            if not len(places):
                return
            fresh = np.zeros((len(places), self._words.shape[1]), np.int64)
            tally.start_games(fresh, len(places), self._seed, self._next_game)
            self._words[places], self._next_game = fresh, self._next_game + len(places)
            self._batch.deal(places)
            places = places[self._words[places, END] > 0]
        raise InputError("under these rules, games end before their first move")

    def _observe(self) -> Observation:
        own = {"moves": self._words[:, MOVES].copy(), "score": self._words[:, SCORE].copy()}
        return self._batch.observe(self._all) | own

    def _info(self) -> dict[str, Any]:
        self._legal = self._batch.legal(self._all)
        self._legal[self._words[:, END] > 0] = True  # so that a policy always has one to choose
        every, won = np.ones(self.num_envs, bool), self._words[:, END] == WON
        return {"action_mask": self._legal.copy(), "_action_mask": every, "won": won, "_won": every}


def _box(values: Array) -> spaces.Box:
    kind: Any = values.dtype
    if kind.kind in "iu":
        return spaces.Box(np.iinfo(kind).min, np.iinfo(kind).max, values.shape[1:], kind)
    low, high = (0, 1) if kind.kind == "b" else (-np.inf, np.inf)
    return spaces.Box(low, high, values.shape[1:], kind)
