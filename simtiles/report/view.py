"""What every output asks of a run, worked out once."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import Any, ClassVar

import polars as pl

from simtiles.core.game import RANDOM_BOT
from simtiles.core.text import Memo
from simtiles.report.variant_words import variant_words
from simtiles.report.words import linked, some
from simtiles.scenario.level_names import pick_name
from simtiles.scenario.metrics import Metric, headline, metrics_of, parse_metric
from simtiles.scenario.model import KEYS, Scenario, Setup
from simtiles.scenario.players import PLAYERS
from simtiles.scenario.schema import BASE, MAIN
from simtiles.stats.targets import Target, targets_of
from simtiles.store.run import Run
from simtiles.store.tables import Row

MAX_COLORED = 7


def varying_keys(scenario: Scenario) -> list[str]:
    names = scenario.names("level"), scenario.names("variant"), scenario.measured_bots
    return [key for key, own in zip(KEYS, names, strict=True) if len(own) > 1] or ["bot"]


@dataclass(frozen=True)
class Focus:
    """The level that is charted in detail, and the variant and bot of levels' pages."""

    level: str | None = None
    variant: str | None = None
    bot: str | None = None

    @classmethod
    def of(cls, run: Run, *typed: str | None) -> "Focus":
        return cls(
            *(
                name and pick_name(name, run.scenario.names(key), key, str(run.path))
                for key, name in zip(KEYS, typed, strict=True)
            )
        )


class View:
    LEAD_VARIANT: ClassVar[int] = 0  # the place of the one that levels' pages show

    def __init__(self, run: Run, focus: Focus | None = None) -> None:
        self.run, self.scenario, self.game = run, run.scenario, run.scenario.game
        self.levels, self.variants, self.bots = map(self.scenario.names, KEYS)
        self.keys = varying_keys(self.scenario)
        self._focus, self._named = focus or Focus(), metrics_of(self.game)
        self.variant_words = Memo(partial(variant_words, self.scenario))
        self._summary = Memo(self._index_metric)

    def _index_metric(self, metric: str) -> tuple[pl.DataFrame, dict[tuple[str, ...], int]]:
        table = self.run.summary.filter(metric=metric)
        keys = zip(*(table[key].to_list() for key in KEYS), strict=True)
        return table, {key: place for place, key in enumerate(keys)}

    def metric(self, name: str) -> Metric:
        return self._named.get(name) or parse_metric(name, self.game)

    def row(self, setup: Setup, metric: str) -> Row | None:
        table, places = self._summary[metric]
        return table.row(places[setup.key], named=True) if setup.key in places else None

    def mean(self, setup: Setup, metric: str) -> float | None:
        row = self.row(setup, metric)
        return row["mean"] if row else None

    def label(self, names: Row) -> str:
        """A setup by as few of its names as tell it from the others."""
        return " / ".join(names[key] for key in self.keys)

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
        clear.sort(key=lambda row: row["bot"] != self.lead_bot)  # so that variants compare
        moved = {row["variant"] for row in clear if row["metric"] in leading}
        return [row for row in clear if row["metric"] in leading] + [
            row for row in clear if row["variant"] not in moved
        ]

    @cached_property
    def episode(self) -> dict[tuple[str, str], Row]:
        """The totals over all levels, by variant and bot."""
        return {(row["variant"], row["bot"]): row for row in self.rows("episode")}

    @cached_property
    def colored(self) -> list[str]:
        """The variants that charts tell apart: all, those that changed most, or a spread."""
        if len(self.variants) <= MAX_COLORED:
            return self.variants
        last, wanted = len(self.variants) - 1, self.telling_variants()
        for steps in (2, 4, MAX_COLORED - 1):
            wanted += [self.variants[last * step // steps] for step in range(steps + 1)]
        chosen = list(dict.fromkeys(wanted))[:MAX_COLORED]
        return [variant for variant in self.variants if variant in chosen]

    def telling_variants(self) -> list[str]:
        """Those that most deserve a color, if not all can have one."""
        return [BASE] * (BASE in self.variants) + [row["variant"] for row in self.main_changes]

    @cached_property
    def targets(self) -> dict[tuple[str, str], list[Target]]:
        return targets_of(self.run)

    @cached_property
    def lead_bot(self) -> str:
        """The bot that pages show: the one with targets, or else the first that tries to win."""
        trying = (setup.bot for setup in self.scenario.setups if setup.kind != RANDOM_BOT)
        aimed = (bot for _, bot in self.targets if bot in self.bots)
        return self._focus.bot or next(chain(aimed, trying, self.bots))

    @property
    def players_name(self) -> str:
        return f"synthetic {PLAYERS}" if self.has_synthetic_players() else PLAYERS

    def has_synthetic_players(self) -> bool:
        return bool(self.scenario.players and self.scenario.players.synthetic)

    def who(self, bot: str) -> str:
        return f"the {bot} bot" if bot in self.bots else f"predicted {self.players_name}"

    @cached_property
    def predictions(self) -> dict[tuple[str, str], Row]:
        """The rows of `players.csv`, by level and variant."""
        return {(row["level"], row["variant"]): row for row in self.rows("players")}

    @cached_property
    def leads(self) -> dict[str, Setup]:
        """The setup that each level's page shows."""
        variant = self._focus.variant or self.variants[self.LEAD_VARIANT]
        return {level: self.scenario.by_key[level, variant, self.lead_bot] for level in self.levels}

    @cached_property
    def level_rows(self) -> dict[str, list[Row]]:
        """Those of `levels.csv`, by level, with the lead setup's first."""
        rows: dict[str, list[Row]] = defaultdict(list)
        for row in self.rows("levels"):
            own = rows[row["level"]]
            is_lead = tuple(map(row.get, KEYS)) == self.leads[row["level"]].key
            own.insert(0 if is_lead else len(own), row)
        return dict(rows)

    @cached_property
    def level(self) -> str:
        """The level that the detailed charts show: that of middle difficulty, unless chosen."""
        by_wins = sorted(
            self.levels, key=lambda level: self.mean(self.leads[level], "win_rate") or 0
        )
        return self._focus.level or by_wins[len(by_wins) // 2]

    def setups(self, variants: Iterable[str], bots: Iterable[str]) -> list[Setup]:
        """Those of the detailed level."""
        return [self.scenario.by_key[self.level, v, bot] for bot in bots for v in variants]

    def curve(self, setup: Setup, name: str) -> pl.DataFrame | None:
        return self._curves.get((*setup.key, name))

    @cached_property
    def _curves(self) -> dict[tuple[object, ...], pl.DataFrame]:
        return self.run.curves.filter(level=self.level).partition_by(*KEYS, "name", as_dict=True)

    @cached_property
    def game_counts(self) -> tuple[str, str]:
        """In words: the games in all, and those of each setup."""
        counts = [self.run.games_of(setup) for setup in self.scenario.setups]
        ends = dict.fromkeys((min(counts), max(counts)))
        return f"{sum(counts):,}", " to ".join(f"{count:,}" for count in ends)

    @cached_property
    def capped(self) -> dict[Setup, int]:
        counts = (
            (s, round((self.mean(s, "end_capped") or 0) * self.run.games_of(s)))
            for s in self.scenario.setups
        )
        return {setup: count for setup, count in counts if count}

    @cached_property
    def capped_levels(self) -> set[str]:
        return {setup.level for setup in self.capped}

    @cached_property
    def own_rules(self) -> dict[str, dict[str, Any]]:
        """Where each level's lead setup departs from the game's defaults."""
        usual = self.game.rules().model_dump()
        own = {level: s.rules.model_dump(exclude_defaults=True) for level, s in self.leads.items()}
        return {
            level: {key: value for key, value in rules.items() if value != usual[key]}
            for level, rules in own.items()
        }

    @cached_property
    def shared_rules(self) -> dict[str, Any]:
        first, *rest = self.own_rules.values()
        return {k: v for k, v in first.items() if all(own.get(k, ...) == v for own in rest)}

    @cached_property
    def _concerns(self) -> dict[tuple[str, str], list[str]]:
        """The variants under which each level has each likely mistake."""
        variants: dict[tuple[str, str], list[str]] = defaultdict(list)
        for setup in {(s.level, s.variant): s for s in self.scenario.setups}.values():
            for concern in self.game.concerns(setup.rules):
                variants[setup.level, concern].append(setup.variant)
        return variants

    @cached_property
    def concerns(self) -> list[tuple[str, str]]:
        """Each likely mistake in a level, and where. A variant is named if others lack it."""
        found = []
        for (level, concern), names in self._concerns.items():
            place = [] if level == MAIN else [f"level {linked(level)}"]
            place += [f"variant {some(names, 3)}"] if len(names) < len(self.variants) else []
            found.append((", ".join(place), concern))
        return found

    @cached_property
    def concerns_by_level(self) -> dict[str, list[str]]:
        """Those of the lead setups."""
        found = defaultdict(list)
        for (level, concern), names in self._concerns.items():
            if self.leads[level].variant in names:
                found[level].append(concern)
        return dict(found)
