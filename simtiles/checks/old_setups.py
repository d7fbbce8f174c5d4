"""A baseline's entry, made into a setup that can be played as it was."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from simtiles.checks.baseline import BaselineEntry
from simtiles.checks.baseline_file import defaults_of, without_defaults
from simtiles.core.batch import Json
from simtiles.core.errors import InputError, RunError
from simtiles.core.settings import BaseRules, Bot
from simtiles.play.chunk import Chunk, play_chunk
from simtiles.play.job import Job
from simtiles.play.pool import Pool
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.plugins import running

_TRIED_GAMES = 8


@dataclass(frozen=True, eq=False)
class OldSetup(Setup):
    def plays_as(self, other: Setup) -> bool:
        """It was edited, if only in `max_moves`, so equal games prove nothing."""
        return False


def rebuilt(entry: BaselineEntry | None, scenario: Scenario) -> Setup | None:
    """With today's plugins. None if the entry lacks its rules, or they no longer load."""
    if entry is None or entry.rules is None:
        return None
    like, source = scenario.setups[0], scenario.source
    settings, game = dict(entry.settings), like.declared
    kind = settings.pop("kind")
    plugin = None if kind in game.bots or not source else source.plugins.get(kind)
    if not (plugin or kind in game.bots):
        return None
    try:
        with running(like.own.plugins if like.own else ()):  # for its rules' validators
            rules = _rules(game.rules, entry.rules)
        model = game.bots.get(kind, Bot)
        bot = model.model_validate(settings if plugin else _still_known(model, settings))
    except (ValueError, InputError):
        return None
    return OldSetup(game.name, *entry.key, kind, rules, bot, plugin, own=like.own)


def _rules(model: type[BaseRules], stored: Json) -> BaseRules:
    """Defaults are left to the class where that gives the same, since JSON has fewer types."""
    stored = _still_known(model, stored)
    rules = model.model_validate(without_defaults(stored, defaults_of(model)))
    is_same = stored.items() <= json.loads(json.dumps(rules.model_dump())).items()
    return rules if is_same else model.model_validate(stored)


def _still_known(model: type[BaseModel], stored: Json) -> Json:
    """Only other code can have lost a key, and its games are then tested."""
    known = {field.alias or key for key, field in model.model_fields.items()}
    return {key: value for key, value in stored.items() if key in known}


@dataclass(frozen=True, eq=False)
class _Attempt(Job):
    """Its result is whether the games could be played."""

    chunk: Chunk

    def __str__(self) -> str:
        return f"the baseline's {self.chunk.setup}"

    @property
    def is_risky(self) -> bool:
        return True

    def played(self, result: bool) -> int:
        return len(self.chunk) * result

    def do(self, seconds: float) -> bool:
        try:
            play_chunk(self.chunk)
        except (InputError, RunError):
            return False
        return True


def still_playing(setups: Sequence[Setup], seed: int, max_moves: int, pool: Pool) -> list[Setup]:
    """A plugin may be unable to play its old rules, as when they name a file that has gone."""
    tried: dict[Setup, Job] = {
        setup: _Attempt(Chunk(setup, seed, max_moves, 0, _TRIED_GAMES))
        for setup in setups
        if setup.plugins and isinstance(setup, OldSetup)
    }
    if tried:
        pool.expect(len(tried), 0, risky=True)
        pool.compile(tried)
    plays = dict(zip(tried, pool.results(list(tried.values())), strict=True))
    return [setup for setup in setups if plays.get(setup, True)]
