"""Each search's winner, and what it comes to on games that played no part in choosing it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import nan
from typing import Any

import polars as pl

from simtiles.core.text import fold_name
from simtiles.play.pool import Pool
from simtiles.scenario.derived import with_variants
from simtiles.scenario.layers import Layer
from simtiles.scenario.model import KEYS, Scenario, Setup, source_of
from simtiles.scenario.schema import BASE
from simtiles.search.evaluator import MemoryEvaluator, on_fresh_seed
from simtiles.search.grid import ParameterGrid
from simtiles.search.searches import Search
from simtiles.search.verdicts import MET, Claim, Measurement, Rival, Verdict, as_judged, confirm
from simtiles.stats.estimate import estimate
from simtiles.stats.targets import loss
from simtiles.store.run import Run
from simtiles.studies.tune.grid_search import GridSearch, columns_for
from simtiles.studies.tune.result import TunedOutcome

TUNED = "tuned"
_CONFIRMED_AT_ONCE = 32
_TRIED = dict.fromkeys((*KEYS, "metric"), str) | {
    "mean": float,
    "low": float,
    "high": float,
    "n": int,
}


@dataclass(frozen=True)
class Winner:
    values: dict[str, Any]
    tried: list[tuple[str, str, str, str, float, float, float, int]]  # its rows of tune.csv
    rivals: list[list[Rival]]  # for each of its aims


@dataclass(frozen=True, eq=False)
class Tune(Search[Winner]):
    RESULT, MANY = Winner, 8

    grid: ParameterGrid

    @property
    def games(self) -> int:
        return self.scenario.games * len(self.scenario.setups)

    def known_setups(self) -> Sequence[Setup]:
        """A value that is not a number may name a plugin, or a file of weights."""
        points = []
        for number, axis in enumerate(self.grid.axes):
            places = (
                n for n, value in enumerate(axis.values) if not isinstance(value, int | float)
            )
            points += self.grid.along(number, places)
        varied = with_variants(self.scenario, self.grid.variants(points)).measured if points else ()
        return [*self.scenario.measured, *varied]

    def terms(self) -> object:
        """The rules as they are written too, since a varied one can change another's default."""
        source = source_of(self.scenario)
        layers = [source.layers_of(level) for level in self.scenario.names("level")]
        return self.grid.axes, self.grid.start, layers, source.bots, source.overrides

    def find(self, pool: Pool) -> Winner:
        search = GridSearch(self.scenario, self.grid, self.targets, pool)
        best = search.best()
        tried = [
            (
                m.setup.level,
                self.grid.name(point),
                m.setup.bot,
                m.target.metric.name,
                *_ends(m),
                m.found.n,
            )
            for point, measurements in sorted(search.measurements.items())
            for m in measurements
        ]
        return Winner(self.grid.values(best), tried, [list(c.rivals) for c in search.claims(best)])


def _ends(measurement: Measurement) -> tuple[float, float, float]:
    return measurement.found.mean, measurement.found.low, measurement.found.high


def tried_table(winners: Iterable[Winner]) -> pl.DataFrame:
    rows = [row for winner in winners for row in winner.tried]
    return pl.DataFrame(rows, _TRIED, orient="row").fill_nan(None)


def confirmation(scenario: Scenario, winners: Mapping[Tune, Winner]) -> Scenario:
    """Base and the winners, on another seed."""
    bots = list({bot: None for search in winners for t in search.targets for bot in t.bots})
    parts = [
        with_variants(s.scenario, {BASE: Layer(""), TUNED: s.grid.layer(winner.values)}, bot=bots)
        for s, winner in winners.items()
    ]
    fresh = on_fresh_seed(scenario, (setup for part in parts for setup in part.setups))
    return replace(fresh, checks=scenario.checks, players=parts[0].players)


def outcomes_of_winners(
    run: Run, winners: Mapping[Tune, Winner], pool: Pool
) -> Iterator[TunedOutcome]:
    """On the confirming run's games, and on any more that they need."""
    scenario, searches = run.scenario, list(winners)
    columns = columns_for([target for search in searches for target in search.targets], scenario)
    for start in range(0, len(searches), _CONFIRMED_AT_ONCE):
        fresh = MemoryEvaluator.of(scenario, pool, columns)
        some = searches[start : start + _CONFIRMED_AT_ONCE]
        claims = {search: _claims(scenario, search, winners[search]) for search in some}
        for setup in {s for own in claims.values() for claim in own for s in claim.setup.rests_on}:
            fresh.add(setup, run.sample(setup))
        for search, judged in confirm(claims, fresh, scenario).items():
            yield from _outcomes(run, winners[search], judged)


def _claims(confirming: Scenario, search: Tune, winner: Winner) -> list[Claim]:
    levels = map(fold_name, search.scenario.names("level"))
    tuned = [s for level in levels for s in confirming.by_level[level] if s.variant == TUNED]
    aims = [(target, setup) for target in search.targets for setup in tuned if target.covers(setup)]
    pairs = zip(aims, winner.rivals, strict=True)
    return [Claim(*aim, rivals, len(aims) > 1) for aim, rivals in pairs]


def _outcomes(
    run: Run, winner: Winner, judged: Sequence[tuple[Measurement, Verdict]]
) -> Iterator[TunedOutcome]:
    tuned = [measurement for measurement, _ in judged]
    bases = [run.scenario.by_key[m.setup.level, BASE, m.setup.bot] for m in tuned]
    before = [
        estimate(m.target.metric, run.sample(base)).mean if m.target.covers(base) else nan
        for m, base in zip(tuned, bases, strict=True)
    ]
    # The very same rules may look nearer by luck, since base has played fewer games.
    is_same = all(m.setup.plays_as(base) for m, base in zip(tuned, bases, strict=True))
    own_loss = loss((m.target, m.target.miss(own)) for m, own in zip(tuned, before, strict=True))
    is_nearer = not is_same and own_loss < loss(
        (m.target, m.target.miss(m.found.mean)) for m in tuned
    )
    for (measurement, verdict), own in zip(judged, before, strict=True):
        yield {
            "level": measurement.setup.level,
            "values": winner.values,
            **as_judged(measurement, verdict),
            "least": measurement.target.least,
            "most": measurement.target.most,
            "reached": verdict.status in MET,
            "mean": measurement.found.mean,
            "own": own,
            "own_is_nearer": is_nearer,
        }
