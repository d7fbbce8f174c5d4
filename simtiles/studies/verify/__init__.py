"""Verifying a client's logged games against a scenario's rules."""

import json
import pickle
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from simtiles.core.errors import InputError
from simtiles.core.follower import Follower
from simtiles.core.game import RANDOM_BOT
from simtiles.core.settings import Bot
from simtiles.core.text import fold_name
from simtiles.logs.outcome import LANDING, Outcome
from simtiles.logs.reader import SEED, read_lines, read_log
from simtiles.logs.referee import follow
from simtiles.logs.seeded import follow_seed
from simtiles.play.job import Job
from simtiles.play.pool import Pool
from simtiles.scenario.layers import Layer
from simtiles.scenario.level_names import pick_name
from simtiles.scenario.load import build
from simtiles.scenario.model import KEYS, Setup
from simtiles.scenario.plugins import Plugins
from simtiles.scenario.reader import ScenarioLike, read_source
from simtiles.scenario.source import Source
from simtiles.store.files import PathLike
from simtiles.studies.verify.explanations import Case, LoggedGame, Verification, explain, knobs_of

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
    workers: int | None = None,
) -> Verification:
    """Play each logged game under the scenario's rules, and compare whatever the log holds.

    A game's own `level`, `variant` and `bot` choose its rules, unless the first two are given.
    """
    chosen = {"level": level, "variant": variant}
    question = pickle.dumps((read_source(scenario, overrides, plugins), chosen))
    _judge_of.cache_clear()  # a file of weights may have changed since the last call
    judge = _judge_of(question)
    follower = judge.game.follower_type()
    found, cases, kept = Verification(follower), list[tuple[int, str, Outcome]](), Counter[bool]()
    with Pool(workers) as pool:
        jobs = (_Follow(question, lines) for lines in read_lines(Path(log)))
        for job, outcomes in pool.streamed(jobs):
            for (number, text), outcome in zip(job.lines, outcomes, strict=False):
                if isinstance(outcome, str):
                    raise InputError(f"{log}: line {number}: {outcome}")
                found.add(number, outcome)
                agrees = not outcome.differences
                if kept[agrees] < _TRIED:
                    kept[agrees] += 1
                    cases.append((number, text, outcome))
    if not found.games:
        raise InputError(f"{log}: line 1: it holds no game; write one JSON object a line")
    if found.status == "fail":
        read = [((number, read_log(text, follower)), outcome) for number, text, outcome in cases]
        tried = [Case(line, outcome, judge.knobs(line)) for line, outcome in read]
        found.explanations = explain(tried, judge.follow, judge.is_quick)
    return found


@dataclass(frozen=True, eq=False)
class _Follow(Job):
    """Its result has an outcome for each line, up to one that is bad, for which it says why."""

    question: bytes  # the scenario and the names chosen, which a worker need read only once
    lines: list[tuple[int, str]]

    def __str__(self) -> str:
        return f"following the log from line {self.lines[0][0]}"

    def do(self, seconds: float) -> list[Outcome | str]:
        judge, outcomes = _judge_of(self.question), list[Outcome | str]()
        try:
            for number, text in self.lines:
                outcomes.append(judge.follow((number, read_log(text, judge.game.follower_type()))))
        except InputError as error:
            outcomes.append(str(error))
        return outcomes


@lru_cache(maxsize=1)
def _judge_of(question: bytes) -> "_Judge":
    return _Judge(*pickle.loads(question))


class _Judge:
    """Finds each game's rules, and keeps them ready to play."""

    def __init__(self, source: Source, chosen: Mapping[str, str | None]) -> None:
        self._source, self._chosen = source, chosen
        self.game = self._source.game
        self._names = lru_cache(_KEPT)(self._find_names)
        self._setup = lru_cache(_KEPT)(self._build_setup)
        self._follower = lru_cache(_KEPT)(self._build_follower)
        self._seeded_follower = lru_cache(_KEPT)(self._build_follower)
        self._knobs = lru_cache(_KEPT)(self._find_knobs)

    def follow(self, line: LoggedGame, key: str = "", value: Any = None) -> Outcome:
        log, choice = line[1], self._choice(line, key, value)
        seeded = SEED in log and follow_seed(self._seeded_follower(*choice), self.game, log)
        if seeded and [each.kind for each in seeded.differences] != [LANDING]:
            return seeded
        # Only this way can play go on from the log's board, after pieces that land elsewhere.
        outcome = follow(self._follower(*choice), self.game, log)
        if seeded and not outcome.differences:
            return replace(seeded, differences=[replace(seeded.differences[0], kind="board")])
        return outcome

    def knobs(self, line: LoggedGame) -> Mapping[str, tuple[Any, Any]]:
        return self._knobs(*self._choice(line))

    def is_quick(self, line: LoggedGame, key: str, value: Any) -> bool:
        try:
            setups = [self._setup(*self._choice(line, *change)) for change in ((), (key, value))]
        except InputError:
            return True
        return setups[0].kernels == setups[1].kernels

    def _choice(
        self, line: LoggedGame, key: str = "", value: Any = None
    ) -> tuple[tuple[str, ...], str]:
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
