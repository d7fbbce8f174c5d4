"""All that the tables and the checks need of one setup's games. Workers make these."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import isnan
from typing import Any

import numpy as np

from simtiles.core.batch import CAPPED, WON, Array
from simtiles.play.chunk import Played
from simtiles.scenario.metrics import Metric, applies, named_metrics_of
from simtiles.scenario.model import Scenario, Setup
from simtiles.stats.curves import curves_of
from simtiles.stats.estimate import bound, estimates, with_capped
from simtiles.stats.intervals import Estimate
from simtiles.stats.levels import Histograms, heat_maps, level_curves, level_figures
from simtiles.stats.players import doubt_under
from simtiles.store.parts import numbers_of
from simtiles.store.sample import PlayersSample, SetupSample
from simtiles.store.stored_games import StoredGames, digest_of


def setup_metrics(setup: Setup, extra: Iterable[Metric] = ()) -> list[Metric]:
    named = {metric.name: metric for metric in extra if applies(metric, setup)}
    return list((named_metrics_of(setup) | named).values())


@dataclass(frozen=True)
class Block:
    """One setup's rows of a table that has a name and then numbers."""

    names: tuple[str, ...]
    counts: tuple[int, ...]  # the rows of each name
    numbers: Array  # a line for each column

    @classmethod
    def of(cls, series: Sequence[Sequence[Any]]) -> "Block":
        """From entries of a name and then an array for each column."""
        names, *columns = zip(*series, strict=True)
        numbers = np.array([np.concatenate(column) for column in columns])
        return cls(names, tuple(map(len, columns[0])), numbers)


@dataclass(frozen=True)
class Summary:
    """Arrays, not objects, since there may be thousands of these to send and hold."""

    digest: str  # empty for players, whose run works it out
    metrics: tuple[str, ...]
    figures: Array  # for each metric, the fields of its estimate; `reach` is NaN for None
    # Only where games were capped: by metric, the interval that allows for it, and `bound`.
    widened: Mapping[str, Estimate] = field(default_factory=dict)
    bounds: Mapping[str, str | None] = field(default_factory=dict)
    blocks: Mapping[str, Block] = field(default_factory=dict)  # by table
    rows: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # by table; one row each
    wins: Array = field(default_factory=lambda: np.zeros(0, np.uint8))  # in a pack, a bit a game

    def estimates(self, metric: str) -> tuple[Estimate, Estimate]:
        """As measured, and allowing for capped games."""
        mean, low, high, sd, n, reach = self.figures[self.metrics.index(metric)].tolist()
        found = Estimate(mean, low, high, sd, int(n), None if isnan(reach) else reach)
        return found, self.widened.get(metric, found)


def _figures(found: Mapping[str, Estimate]) -> tuple[tuple[str, ...], Array]:
    rows = [(e.mean, e.low, e.high, e.sd, e.n, e.reach) for e in found.values()]
    return tuple(found), np.array(rows, float)


@dataclass(frozen=True)
class Summarizer:
    """What a summary depends on, beyond a setup and its games."""

    extra: Sequence[Metric]
    max_moves: int
    heat: bool = False
    has_pages: bool = False
    stars: Sequence[float] = ()

    @classmethod
    def of(cls, scenario: Scenario, extra: Sequence[Metric]) -> "Summarizer":
        return cls(extra, scenario.max_moves, scenario.heat, scenario.has_pages, scenario.stars)

    def of_played(self, setup: Setup, played: Played) -> Summary:
        sample = SetupSample(setup, numbers_of(setup, played.columns).__getitem__)
        return self._of_games(sample, digest_of([played.hashes]), played.histograms)

    def of_figures(self, setup: Setup, played: Played) -> Summary:
        """Without curves and distributions."""
        sample = SetupSample(setup, numbers_of(setup, played.columns).__getitem__)
        return self._of_metrics(sample, digest_of([played.hashes]))[0]

    def of_stored(self, stored: StoredGames) -> Summary:
        if isinstance(sample := stored.sample(), PlayersSample):
            return self._of_players(sample)
        return self._of_games(sample, *stored.totals())

    def _of_metrics(self, sample: SetupSample, digest: str) -> tuple[Summary, dict[str, Estimate]]:
        setup, metrics = sample.setup, setup_metrics(sample.setup, self.extra)
        found = estimates(metrics, sample)
        capped = metrics if (sample["end"] == CAPPED).any() else []
        widened = {m.name: with_capped(m, sample, setup.game, found[m.name]) for m in capped}
        bounds = {metric.name: bound(metric, setup.game) for metric in capped}
        return Summary(digest, *_figures(found), widened, bounds), found

    def _of_games(self, sample: SetupSample, digest: str, histograms: Histograms) -> Summary:
        setup, (summary, found) = sample.setup, self._of_metrics(sample, digest)
        series = defaultdict(list)
        for table, entry in self._series(sample, histograms):
            series[table].append(entry)
        blocks = {table: Block.of(entries) for table, entries in series.items()}
        if not self.has_pages:
            return replace(summary, blocks=blocks)
        rows = {"levels": level_figures(setup, sample, histograms, found, self.stars)}
        return replace(summary, blocks=blocks, rows=rows, wins=np.packbits(sample["end"] == WON))

    def _series(
        self, sample: SetupSample, histograms: Histograms
    ) -> Iterator[tuple[str, Sequence[Any]]]:
        setup = sample.setup
        yield "distributions", ("combo", *histograms["combo"])
        for name in ("max_combo", "moves"):
            counts = np.bincount(sample[name])
            yield "distributions", (name, counts.nonzero()[0], counts[counts > 0])
        for curve in curves_of(setup, sample, histograms, self.max_moves):
            yield "curves", curve
        if self.heat:
            yield from (("curves", curve) for curve in level_curves(setup, sample, histograms))
            yield from (("heat", heat) for heat in heat_maps(setup, sample, histograms))

    def _of_players(self, sample: PlayersSample) -> Summary:
        found = estimates(setup_metrics(sample.setup), sample)
        rate = found["win_rate"].mean, found["win_rate"].low, found["win_rate"].high
        doubt = doubt_under(sample.model, sample)
        rows: dict[str, Sequence[Any]] = {"players": (*rate, None, None, doubt, sample.model.data)}
        if self.has_pages:
            rows["levels"] = (sample.setup.limit_to_win or None, *rate)
        return Summary("", *_figures(found), rows=rows)
