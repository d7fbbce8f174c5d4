"""The classes that a user's own game starts from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from random import Random
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import ConfigDict

from simtiles.core import settings
from simtiles.core.errors import suggest
from simtiles.own.deep_copy import deep_copy

Names = Sequence[str] | Mapping[str, str]  # each may have its meaning
_UNCHANGING = frozenset((int, float, str, bool, bytes, frozenset, type(None)))
_GENERATORS: dict[type, Callable[[int], Any]] = {
    np.random.Generator: np.random.default_rng,
    np.random.RandomState: np.random.RandomState,
    Random: Random,
}


class Rules(settings.BaseRules):
    """The rules that a scenario can set. Give each a type and a default."""

    model_config = ConfigDict(strict=False, frozen=True)

    move_limit: int = settings.setting(0, "moves allowed; 0 is off", 0, 10**6, off=0)

    @classmethod
    def as_typed(cls, value: Any) -> Any:
        return settings.plain(value)  # letter case may matter to a game that we do not know

    def model_dump(self, **options: Any) -> dict[str, Any]:
        return super().model_dump(**{"mode": "json", **options})


class _Declared:
    Rules: ClassVar[type[Rules]] = Rules
    name: ClassVar[str] = ""  # in a scenario; the class's own by default
    counters: ClassVar[Names] = ()
    ends: ClassVar[Names] = ()  # ways to lose, beyond "lost", "stuck" and "moves"
    can_win: ClassVar[bool | str] = True  # or the name of a rule that is 0 where it cannot be won
    # Paths or globs from its own file. A change to one always plays its games again, as does a
    # change to any file that it is seen to read.
    files: ClassVar[Sequence[str] | None] = None


class Game(_Declared):
    """One game in progress. Write `deal`, `legal` and `play`, and take all chance from `random`.

    A method `bot_NAME(self, moves)` is a bot. It is called on a copy, and returns one of the moves.
    """

    combo_means: ClassVar[str] = ""  # set `self.combo` in `play`, and say here what it counts
    gauge: ClassVar[str] = ""  # the attribute or property that runs out
    hidden: ClassVar[Sequence[str]] = ()  # lists whose order a player cannot see, such as a deck

    def __init__(self, rules: Any, random: np.random.Generator) -> None:
        self.rules, self.random = rules, random
        self.score = self.moves = self.combo = 0
        self.end: str | None = None
        self._counts: dict[str, int] = {}

    def deal(self) -> None:
        """Set up the opening."""

    def legal(self) -> Sequence[Any]:
        """The moves that can be played now: numbers, words or tuples of those."""
        raise NotImplementedError("write `legal`, which returns a list of moves")

    def play(self, move: Any) -> None:
        """Play one of them. Add to `score`, and set `end` to "won" or to a way of losing."""
        raise NotImplementedError("write `play`, which takes one move")

    def count(self, counter: str, amount: int = 1) -> None:
        if counter not in self.counters:
            raise ValueError(f"{counter!r} is not in `counters`; {suggest(counter, self.counters)}")
        self._counts[counter] = self._counts.get(counter, 0) + amount

    def value(self) -> float:
        """How good this position is, for the greedy and lookahead bots."""
        return self.score

    def progress(self) -> float:
        """From 0 to 1, how much of a win is done. It tells near misses from other losses."""
        return float(self.end == "won")

    def show(self) -> str:
        """The board as rows of cells: a to h are colors, "." is empty, and the rest is written."""
        return ""

    def redraw_hidden(self) -> None:
        """Called on a bot's copy: replace all that a player cannot see, using `self.random`."""
        for name in [self.hidden] if isinstance(self.hidden, str) else self.hidden:
            if not hasattr(self, name):
                raise ValueError(f"`hidden` names {name!r}; {suggest(name, vars(self))}")
            items = sorted(getattr(self, name), key=repr)  # so that the true order plays no part
            shuffled = [items[place] for place in self.random.permutation(len(items))]
            setattr(self, name, _like(getattr(self, name), shuffled))

    def copy(self, random: np.random.Generator) -> Self:
        """The same position, with other chance."""
        twin = object.__new__(type(self))
        own = vars(twin)
        own.update(vars(self), random=random, _counts=dict(self._counts))
        if changing := {
            name: value
            for name, value in own.items()
            if type(value) not in _UNCHANGING and name not in ("rules", "random", "_counts")
        }:
            known = {id(self.rules): self.rules, id(self.random): random, id(self): twin}
            for value in changing.values():  # a second generator must not tell the future either
                if type(value) in _GENERATORS and value is not self.random:
                    known[id(value)] = _GENERATORS[type(value)](int(random.integers(2**32)))
            own.update(deep_copy(changing, known))
        return twin


def _like(old: Any, items: list[Any]) -> Any:
    if isinstance(old, np.ndarray):
        return np.array(items, old.dtype).reshape(old.shape)
    return "".join(items) if isinstance(old, str) else type(old)(items)


class EngineBot(str):
    """The kind of bot that an engine is to play with. It has the scenario's `settings` for it."""

    settings: dict[str, Any]

    @property
    def kind(self) -> str:
        return str(self)


class Engine(_Declared):
    """A program of your own that plays whole games. Each worker starts one."""

    # The kinds that it knows; as a dict, each with the defaults of its settings.
    bots: ClassVar[Sequence[str] | Mapping[str, Mapping[str, Any]]] = ("random", "greedy")
    timeout: ClassVar[float] = 60  # seconds for one call, after which it is taken to hang

    def start(self) -> None:
        """Called once, before the first games."""

    def play(self, rules: Any, bot: EngineBot, seeds: list[int]) -> Iterable[Mapping[str, Any]]:
        """One dict for each seed, with `won`, `moves`, `score` and the counters."""
        raise NotImplementedError("write `play`, which returns a row for each seed")

    def close(self) -> None:
        """Called at the end, and if it fails or hangs. It may be called from another thread."""
