"""What every output asks of a run, worked out once."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from simtiles.report.words import Row, common_differences, some
from simtiles.scenario.load import pick_name
from simtiles.scenario.metrics import Metric, headline, metrics_of, parse_metric
from simtiles.scenario.model import BASE, KEYS, MAIN, Scenario, Setup
from simtiles.store.run import Run

MAX_COLORED = 7


@dataclass(frozen=True)
class Table:
    """Text cells, for any output to lay out. The first `names` columns are not numbers."""

    header: list[str]
    rows: list[list[str]]
    names: int = 1
    omitted: str = ""  # says what was left out, and where to find it


def varying_keys(scenario: Scenario) -> list[str]:
    return [key for key in KEYS if len(scenario.names(key)) > 1] or ["bot"]


class View:
    def __init__(self, run: Run, level: str | None = None) -> None:
        self.run, self.scenario, self.game = run, run.scenario, run.scenario.game
        self.levels, self.variants, self.bots = map(self.scenario.names, KEYS)
        self.keys = varying_keys(self.scenario)
        self.study = run.manifest.get("study") or {}
        self._level = level and pick_name(level, self.levels, "level", str(run.path))
        self._named = metrics_of(self.game)
        self._summary = {
            (*map(row.get, KEYS), row["metric"]): row for row in run.summary.iter_rows(named=True)
        }

    def metric(self, name: str) -> Metric:
        return self._named.get(name) or parse_metric(name, self.game)

    def row(self, setup: Setup, metric: str) -> Row | None:
        return self._summary.get((*setup.key, metric))

    def mean(self, setup: Setup, metric: str) -> float | None:
        row = self.row(setup, metric)
        return row["mean"] if row else None

    def label(self, names: Row) -> str:
        """A setup by as few of its names as tell it from the others."""
        return " / ".join(names[key] for key in self.keys)

    def variant_rules(self, variant: str) -> str:
        """What a variant changes in base, or else in the first variant."""
        by_key, bot = self.scenario.by_key, self.bots[0]
        first = BASE if BASE in self.variants else self.variants[0]
        pairs = [(by_key[level, variant, bot], by_key[level, first, bot]) for level in self.levels]
        rules = common_differences([(setup.rules, base.rules) for setup, base in pairs])
        settings = common_differences([(setup.settings, base.settings) for setup, base in pairs])
        return ", ".join(filter(None, (rules, settings)))

    def rows(self, table: str) -> list[Row]:
        return list(self.run.table(table).iter_rows(named=True)) if self.run.has(table) else []

    @cached_property
    def headline(self) -> list[Metric]:
        asked = [self.metric(name) for name in self.run.manifest["asked"]]
        return list(dict.fromkeys(asked + headline(self.scenario.setups)))

    @cached_property
    def comparison(self) -> list[Row]:
        return self.rows("compare")

    @cached_property
    def main_changes(self) -> list[Row]:
        """Clear changes, largest first. Headline metrics lead, as rare counters swing widely."""
        leading = {metric.name for metric in self.headline}
        clear = [row for row in self.comparison if row["verdict"] in ("higher", "lower")]
        changed = {row["variant"] for row in clear if row["metric"] in leading}
        return [row for row in clear if row["metric"] in leading] + [
            row for row in clear if row["variant"] not in changed
        ]

    @cached_property
    def colored(self) -> list[str]:
        """The variants that charts tell apart: all, those that changed most, or a spread."""
        if len(self.variants) <= MAX_COLORED:
            return self.variants
        last = len(self.variants) - 1
        spread = [self.variants[last * step // (MAX_COLORED - 1)] for step in range(MAX_COLORED)]
        wanted = [BASE] * (BASE in self.variants) + [row["variant"] for row in self.main_changes]
        chosen = list(dict.fromkeys(wanted + spread))[:MAX_COLORED]
        return [variant for variant in self.variants if variant in chosen]

    @cached_property
    def level(self) -> str:
        """The level that the detailed charts show: that of middle difficulty, unless chosen."""

        def wins(level: str) -> float:
            setups = (self.scenario.by_key[level, self.variants[0], bot] for bot in self.bots)
            return sum(self.mean(setup, "win_rate") or 0 for setup in setups)

        return self._level or sorted(self.levels, key=wins)[len(self.levels) // 2]

    def setups(self, variants: Iterable[str], bots: Iterable[str]) -> list[Setup]:
        """Those of the detailed level."""
        return [self.scenario.by_key[self.level, v, bot] for bot in bots for v in variants]

    def curve(self, setup: Setup, name: str) -> pl.DataFrame | None:
        return self._curves.get((*setup.key, name))

    @cached_property
    def _curves(self) -> dict[tuple[object, ...], pl.DataFrame]:
        wanted = (pl.col("level") == self.level) | (pl.col("name") == "win_by_moves")
        return self.run.curves.filter(wanted).partition_by(*KEYS, "name", as_dict=True)

    @cached_property
    def capped(self) -> dict[Setup, int]:
        counts = (
            (s, round((self.mean(s, "end_capped") or 0) * self.scenario.games))
            for s in self.scenario.setups
        )
        return {setup: count for setup, count in counts if count}

    @cached_property
    def concerns(self) -> list[tuple[str, str]]:
        """Each likely mistake in a level, and where. A variant is named if others lack it."""
        variants: dict[tuple[str, str], list[str]] = defaultdict(list)
        for setup in {(s.level, s.variant): s for s in self.scenario.setups}.values():
            for concern in self.game.concerns(setup.rules):
                variants[setup.level, concern].append(setup.variant)
        found = []
        for (level, concern), names in variants.items():
            place = [] if level == MAIN else [f"level {level}"]
            place += [f"variant {some(names, 3)}"] if len(names) < len(self.variants) else []
            found.append((", ".join(place), concern))
        return found
