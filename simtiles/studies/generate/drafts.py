"""Choosing, among a game's ideas for a new level, one that is sound, new and near its target."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from simtiles.core.batch import WON
from simtiles.core.errors import InputError
from simtiles.play.pool import Pool
from simtiles.scenario.layers import Layer, merged, with_values
from simtiles.scenario.level_reader import Level
from simtiles.scenario.load import build
from simtiles.scenario.model import Scenario, source_of
from simtiles.scenario.schema import BASE
from simtiles.search.evaluator import MemoryEvaluator
from simtiles.stats.targets import Target
from simtiles.studies.generate.distance import Gallery
from simtiles.studies.generate.new_files import NewFile, OwnFiles

LEAST_DISTANCE = 0.5  # with layers ignored, so that tuning them cannot bring two levels nearer
_MOST_IDEAS, _MOST_PLAYED, _GAMES = 1500, 10, 400
_USUAL = (10, 90)  # percentiles of the pack's move limits
_MOST_ODD_ENDS = 0.1  # games that neither win nor run out of moves


@dataclass(frozen=True)
class Draft:
    file: NewFile
    scenario: Scenario  # of it alone


def with_levels(scenario: Scenario, tables: Mapping[str, Mapping[str, Any]]) -> Scenario:
    """The scenario's base rules and bots, on these levels in place of its own."""
    source = source_of(scenario)
    levels = {name: Level(Layer.of(dict(table), f"{name}: ")) for name, table in tables.items()}
    top = source.top.model_copy(update={"checks": [], "games": scenario.games, "heat": True})
    only = {"bot": source.only.get("bot", ())}
    rest = {"checks": (), "skipped": {}, "skip_bad_levels": False, "variants": {BASE: Layer("")}}
    return build(replace(source, top=top, levels=levels, only=only, **rest))  # type: ignore[arg-type]


class Drafting:
    def __init__(self, scenario: Scenario, pool: Pool, files: OwnFiles) -> None:
        self._scenario, self._pool, self._files = scenario, pool, files
        first = scenario.setups[0]
        pack = {s.level: s.rules for s in scenario.setups if s.key[1:] == first.key[1:]}
        self.pack = list(pack.values())
        try:
            self._drafter = scenario.game.drafter_type()(self.pack, files.can_write)
        except InputError as error:
            raise InputError(f"{scenario.where}: {error}") from None
        self._gallery = Gallery()
        for name, rules in pack.items():
            self._gallery.add(name, self._drafter.contents(rules, with_layers=False))
        limits = [limit for rules in self.pack if (limit := scenario.game.move_limit(rules))]
        self._limits = np.percentile(limits, _USUAL) if limits else None
        self._shared = merged([source_of(scenario).rules], scenario.game)

    def draft(self, name: str, number: int, targets: Sequence[Target]) -> Draft:
        """The first that needs a usual number of moves, or else the nearest to that."""
        tried = []
        for draft in islice(self._sound_ideas(name, number), _MOST_PLAYED):
            tried.append(self._with_limit(draft, targets))
            if not tried[-1][0]:
                break
        if not tried:
            raise InputError(
                f"{self._scenario.where}: no sound level was found for {name} that is unlike all "
                f"the others{self._files.limits}"
            )
        best = min(tried, key=lambda pair: pair[0])[1]
        self._gallery.add(name, self._drafter.contents(best.scenario.setups[0].rules, False))
        return best

    def _sound_ideas(self, name: str, number: int) -> Iterator[Draft]:
        game = self._scenario.game
        for rules in filter(
            None, islice(self._drafter.drafts(number, self._scenario.seed), _MOST_IDEAS)
        ):
            if draft := self._as_a_file(name, _beyond(rules, self._shared)):
                own = draft.scenario.setups[0].rules
                distance = self._gallery.nearest(self._drafter.contents(own, with_layers=False))[1]
                if distance >= LEAST_DISTANCE and not game.concerns(own):
                    yield draft

    def _as_a_file(self, name: str, table: dict[str, Any]) -> Draft | None:
        """None if it is no level to win, or if the pack's files cannot have its board."""
        try:
            scenario = with_levels(self._scenario, {name: table})
            if not (file := self._files.holding(table, scenario.setups[0].rules)):
                return None
            if file.table is not table:
                scenario = with_levels(self._scenario, {name: file.table})
        except InputError:
            return None
        return Draft(file, scenario) if scenario.setups[0].can_win else None

    def _with_limit(self, draft: Draft, targets: Sequence[Target]) -> tuple[float, Draft]:
        """How unusual it is, and the draft with the move limit that its target needs.

        Bots never see the limit, so games under a high one give the win rate under every lower.
        """
        target, scenario = next((t for t in targets if t.is_about_wins), None), draft.scenario
        setup = next((s for s in scenario.measured if target and target.covers(s)), None)
        if not (target and setup and setup.limit_to_win and self._limits is not None):
            return 0, draft
        (least, most), setup = self._limits, setup.rests_on[0]
        longer = replace(setup, rules=with_values(setup.rules, {"move_limit": int(2 * most)}))
        evaluator = MemoryEvaluator.of(scenario, self._pool)
        games = evaluator.play([longer], _GAMES, f"Drafting {setup.level}")[0].columns
        needed = np.where(
            games["end"] == WON, games[setup.game.needed_limit(setup.rules)], 2 * most
        )
        limit = max(int(np.quantile(needed, _win_rate(target))), 1)
        odd_ends = np.mean((games["end"] != WON) & (games["moves"] < limit))
        unusual = max(least / limit, limit / most, 1) - 1 + max(odd_ends - _MOST_ODD_ENDS, 0)
        limited = self._as_a_file(setup.level, draft.file.table | {"move_limit": limit})
        return float(unusual), limited or draft


def _win_rate(target: Target) -> float:
    ends = [end for end in (target.least, target.most) if np.isfinite(end)]
    rates = [1 / max(end, 1) for end in ends] if target.metric.kind == "inverse" else ends
    return float(np.clip(np.mean(rates), 0.01, 0.99))


def _beyond(rules: Mapping[str, Any], shared: Mapping[str, Any]) -> dict[str, Any]:
    """Without what the scenario's own rules say already."""
    own: dict[str, Any] = {}
    for key, value in rules.items():
        if isinstance(value, dict) and isinstance(shared.get(key), dict):
            own |= {key: inner} if (inner := _beyond(value, shared[key])) else {}
        elif value != shared.get(key):
            own[key] = value
    return own
