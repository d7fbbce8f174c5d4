"""Verifying a client's logged games against a scenario's rules."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from simtiles.balance.explain import Case, Line, Verification, explain, knobs_of
from simtiles.builtin import find_game
from simtiles.core.errors import InputError
from simtiles.core.follower import Follower
from simtiles.core.game import RANDOM_BOT
from simtiles.core.settings import Bot
from simtiles.core.text import fold_name
from simtiles.play.logs import SEED, read_logs
from simtiles.play.outcome import LANDING, Outcome
from simtiles.play.referee import follow
from simtiles.play.seeded import follow_seed
from simtiles.scenario.layers import Layer
from simtiles.scenario.load import build, pick_name
from simtiles.scenario.model import KEYS, Setup
from simtiles.scenario.plugins import Plugins
from simtiles.scenario.source import ScenarioLike, read_source
from simtiles.store.destinations import PathLike

_TRIED = 100  # of the games that differ, and of those that agree, when seeking the rule
_KEPT = 64  # sets of rules that stay ready


def verify(
    scenario: ScenarioLike,
    log: PathLike,
    *,
    level: str | None = None,
    variant: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    plugins: Plugins = (),
) -> Verification:
    """Play each logged game under the scenario's rules, and compare whatever the log holds.

    A game's own `level`, `variant` and `bot` choose its rules, unless the first two are given.
    """
    judge = _Judge(scenario, {"level": level, "variant": variant}, overrides, plugins)
    found, cases, kept = Verification(judge.game.follower_type()), list[Case](), Counter[bool]()
    for line in read_logs(Path(log), judge.game.follower_type()):
        try:
            outcome = judge.follow(line)
        except InputError as error:
            raise InputError(f"{log}: line {line[0]}: {error}") from None
        found.add(line[0], outcome)
        agrees = not outcome.differences
        if kept[agrees] < _TRIED:
            kept[agrees] += 1
            cases.append(Case(line, outcome, judge.knobs(line)))
    if not found.games:
        raise InputError(f"{log}: line 1: it holds no game; write one JSON object a line")
    if found.status == "fail":
        found.explanations = explain(cases, judge.follow, judge.is_quick)
    return found


class _Judge:
    """Finds each game's rules, and keeps them ready to play."""

    def __init__(
        self,
        scenario: ScenarioLike,
        chosen: Mapping[str, str | None],
        overrides: Mapping[str, Any] | None,
        plugins: Plugins,
    ) -> None:
        self._source, self._chosen = read_source(scenario, overrides, plugins), chosen
        self.game = find_game(self._source.top.game)
        self._names = lru_cache(_KEPT)(self._find_names)
        self._setup = lru_cache(_KEPT)(self._build_setup)
        self._follower = lru_cache(_KEPT)(self._build_follower)
        self._seeded_follower = lru_cache(_KEPT)(self._build_follower)
        self._knobs = lru_cache(_KEPT)(self._find_knobs)

    def follow(self, line: Line, key: str = "", value: Any = None) -> Outcome:
        log, choice = line[1], self._choice(line, key, value)
        seeded = SEED in log and follow_seed(self._seeded_follower(*choice), self.game, log)
        if seeded and [each.kind for each in seeded.differences] != [LANDING]:
            return seeded
        # Only this way can play go on from the log's board, after pieces that land elsewhere.
        outcome = follow(self._follower(*choice), self.game, log)
        if seeded and not outcome.differences:
            return replace(seeded, differences=[replace(seeded.differences[0], kind="board")])
        return outcome

    def knobs(self, line: Line) -> Mapping[str, tuple[Any, Any]]:
        return self._knobs(*self._choice(line))

    def is_quick(self, line: Line, key: str, value: Any) -> bool:
        try:
            setups = [self._setup(*self._choice(line, *change)) for change in ((), (key, value))]
        except InputError:
            return True
        return setups[0].kernels == setups[1].kernels

    def _choice(self, line: Line, key: str = "", value: Any = None) -> tuple[tuple[str, ...], str]:
        log = line[1]
        names = self._names(*(log.get(name) for name in KEYS))
        change = {key: value} if key else {}
        rules = self._setup(names, json.dumps([change, {}])).rules
        return names, json.dumps([change, self.game.follower_type().fit(rules, log)])

    def _find_names(self, *logged: str | None) -> tuple[str, ...]:
        source, names = self._source, []
        offers = (source.levels, source.variants, source.bots)
        for key, name, offered in zip(KEYS, logged, offers, strict=True):
            known = name and fold_name(name) in map(fold_name, offered)
            # Only a level must be named: any variant or bot will do for a client.
            needed = key == "level" and len(offered) > 1
            if wanted := self._chosen.get(key) or (name if known or needed else None):
                names.append(pick_name(wanted, offered, key, source.where))
            elif needed:
                raise InputError('the scenario has several levels; give "level", or use --level')
            else:
                names.append(next(iter(offered)))
        return tuple(names)

    def _build_setup(self, names: tuple[str, ...], changes: str) -> Setup:
        only = {key: [name] for key, name in zip(KEYS, names, strict=True)}
        source, (tried, opening) = self._source, json.loads(changes)
        variant = source.variants[names[1]]
        variants = {names[1]: variant.under(Layer("", opening)) if opening else variant}
        source = replace(
            source, only=only, variants=variants, overrides={**source.overrides, **tried}
        )
        return build(replace(source, checks=())).setups[0]

    def _build_follower(self, names: tuple[str, ...], changes: str) -> Follower[Any]:
        setup = replace(self._setup(names, changes), kind=RANDOM_BOT, settings=Bot(), plugin=None)
        return self.game.follower_type()(self.game.batch_type()(setup.rules, setup.settings, 1))

    def _find_knobs(self, names: tuple[str, ...], changes: str) -> dict[str, tuple[Any, Any]]:
        rules = self._setup(names, changes).rules
        follower = self._follower(names, changes)
        return {**knobs_of(rules, follower.GIVEN), **follower.properties()}
