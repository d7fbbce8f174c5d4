"""The lockstep loop over one batch. Runs and replays both play through it."""

import hashlib
from functools import lru_cache, partial

import numpy as np

from simtiles.core.batch import COMBO_LIMIT, Array
from simtiles.core.bins import bin_starts
from simtiles.core.diagnosis import SAW_LIMIT
from simtiles.core.game import Declaration
from simtiles.core.shell import command
from simtiles.core.streams import TILES, mixed_words
from simtiles.play import tally
from simtiles.play.plugin_bot import PluginBot
from simtiles.scenario.model import Setup
from simtiles.scenario.schema import MAIN
from simtiles.scenario.values import write_value

_FIRST_GAUGE_ROWS = 48


@lru_cache(maxsize=4096)
def _salts(game: Declaration) -> dict[str, int]:
    """The columns of a game's row, each with what sets it apart in a digest; 0 leaves it out."""
    names = ("game", "end", "moves", "score", "max_combo", *(c.name for c in game.counters))
    salts = {name: int.from_bytes(hashlib.sha256(name.encode()).digest()[:7]) for name in names}
    return salts | {counter.name: 0 for counter in game.counters if not counter.in_digest}


def _whereabouts(setup: Setup, seed: int, game: int) -> tuple[str, str]:
    """The command sets each rule itself, since a sweep's variants are in no file."""
    if not (setup.own and setup.own.scenario):
        return f"{setup}, game {game}", ""
    flags: list[tuple[str, object]] = [("plugin", file) for file in setup.own.plugin_files]
    flags += [("level", setup.level)] if setup.level != MAIN else []
    flags += [("bot", setup.bot), ("seed", seed), ("game", game)]
    values = setup.rules.model_dump(exclude_unset=True)
    values |= {
        f"bots.{setup.bot}.{k}": v for k, v in setup.settings.model_dump(exclude_unset=True).items()
    }
    flags += [("set", f"{k}={write_value(v)}") for k, v in values.items() if v is not None]
    return f"{setup}, game {game}", command("replay", setup.own.scenario, flags)


class Lockstep:
    def __init__(self, setup: Setup, seed: int, max_moves: int, size: int) -> None:
        self.batch = setup.game.batch_type()(setup.rules, setup.settings, size)
        self.batch.whereabouts = partial(_whereabouts, setup, seed)
        self._has_moves, self._is_own = setup.game.has_moves, bool(setup.own)
        self.words = self.batch.games.view(np.int64).reshape(size, -1)
        salts = _salts(setup.game)
        self.columns = list(salts)
        self._places = np.array([(self.batch.word_of(name), salts[name]) for name in salts])
        self.actions = np.zeros(size, np.int64)
        self.live = np.arange(0, dtype=np.int64)
        self.mistaken = np.zeros(size, bool)  # over `live`, as it was at the last choice
        self.combos = np.zeros(COMBO_LIMIT + 1, np.int64)
        self.gauges = np.zeros((0, len(bin_starts())), np.int64)
        self._moves = self._first_move_without_row = 0  # no game has played more than `_moves`
        self._seed, self._max_moves, self._mistakes = seed, max_moves, setup.settings.mistakes
        self._choose = self.batch.choose
        if setup.plugin:
            self._choose = PluginBot(setup, setup.plugin, self.batch, self.words).choose

    def deal(self, first: int, count: int) -> None:
        self.words[:count] = 0
        tally.start_games(self.words, count, self._seed, first)
        self._open(count)

    def deal_again(self, deals: Array, tries: Array) -> None:
        """The openings and tiles of the games numbered `deals`, with other chance for each try."""
        count, streams = len(deals), self.words[: len(deals), :4].view(np.uint64)
        self.words[:count] = 0
        for place, deal in enumerate(deals.tolist()):
            if place and deal == deals[place - 1]:
                self.words[place] = self.words[place - 1]
            else:
                tally.start_games(self.words[place:], 1, self._seed, deal)
        others = mixed_words(streams ^ mixed_words(tries.astype(np.uint64))[:, None])
        self._open(count)
        streams[:, TILES + 1 :] = others[:, TILES + 1 :]

    def _open(self, count: int) -> None:
        self.live = np.arange(count, dtype=np.int64)
        self.batch.deal(self.live)
        self._moves = 0
        if self._has_moves:
            self.tally()
        else:  # an engine has played them to their ends
            self.live = self.live[:0]

    def choose(self) -> Array:
        live = self.live
        if self._mistakes:
            mistaken = self.mistaken[: len(live)]
            tally.draw_mistakes(self.words, live, self._mistakes, mistaken)
            self.batch.choose_at_random(live[mistaken], self.actions)
            live = live[~mistaken]
        if len(live):
            self._choose(live, self.actions)
        return self.actions

    def tally(self) -> None:
        if self._moves == self._first_move_without_row:
            self._grow_gauges()
        self._moves += 1
        going = tally.tally_moves(self.words, self.live, self._max_moves, self.combos, self.gauges)
        self.live = self.live[:going]

    def _grow_gauges(self) -> None:
        """Most games are short, and rows for the longest would take 24 MB."""
        starts = bin_starts()
        rows = min(max(2 * len(self.gauges), _FIRST_GAUGE_ROWS), len(starts) - 1)
        before, self.gauges = self.gauges, np.zeros((rows, len(starts)), np.int64)
        self.gauges[: len(before)] = before
        self._first_move_without_row = int(starts[rows])

    def move(self) -> None:
        self.batch.step(self.live, self.choose(), False)
        self.tally()

    def collect(self, count: int, rows: Array, at: int, hashes: Array) -> None:
        """Write the first games into `rows`, which has a line for each of `columns`."""
        self.batch.write_counters(count)
        tally.collect_rows(self.words, count, self._places, rows, at, hashes)

    def histograms(self, longest: int) -> dict[str, Array]:
        """Counts over all games so far, of which none had more than `longest` moves."""
        gauges = self.gauges[: np.searchsorted(bin_starts(), longest, "right")]
        own = {SAW_LIMIT: np.array([self.batch.saw_limit()], np.int64)} if self._is_own else {}
        return {"combo": self.combos, "gauge": gauges, **own}

    def by_game(self) -> dict[str, Array]:
        """What only some games have: a row of their numbers, and a row of values."""
        return {}

    def row(self) -> dict[str, int]:
        """Game 0 as it stands."""
        rows = np.zeros((len(self.columns), 1), np.int64)
        self.collect(1, rows, 0, np.zeros(2, np.int64))
        return dict(zip(self.columns, rows[:, 0].tolist(), strict=True))
