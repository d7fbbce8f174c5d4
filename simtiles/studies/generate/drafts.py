"""Choosing, among a game's ideas for a new level, one that is sound, new and near its target."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from simtiles.core.batch import WON
from simtiles.core.errors import InputError
from simtiles.core.text import Grid
from simtiles.edits.pace import Pace
from simtiles.play.pool import Pool
from simtiles.scenario.layers import Layer, merged, with_values
from simtiles.scenario.level_reader import Level
from simtiles.scenario.load import build
from simtiles.scenario.model import Scenario, Setup, source_of
from simtiles.scenario.schema import BASE
from simtiles.search.evaluator import MemoryEvaluator
from simtiles.stats.targets import Target, lead_target
from simtiles.store.sample import SetupSample
from simtiles.studies.generate.distance import Gallery
from simtiles.studies.generate.new_files import NewFile, OwnFiles

LEAST_DISTANCE = 0.5  # with layers ignored, so that tuning them cannot bring two levels nearer
_MOST_PARENTS, _IDEAS, _PLAYED = 12, 150, 8  # the last two are for each parent
_GAMES = 400
_USUAL = (20, 80)  # percentiles of the pack's move limits; a draft's parent's is usual too
_ODD = 0.25  # a draft that needs a limit so far outside those is passed over for another parent's
_ALIKE, _TWINS = 0.6, 0.8  # a likeness above the first counts against a draft too
_MOST_ODD_ENDS = 0.25  # games that neither win nor run out of moves


@dataclass(frozen=True)
class Draft:
    file: NewFile
    scenario: Scenario  # of it alone
    theme: Hashable = None
    likeness: float = 0  # to the level that it looks most like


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
        self.limits = [min(limits), max(limits)] if limits else []
        self._usual = np.percentile(limits or [0], _USUAL)
        self._themes: dict[str, Hashable] = {}  # of each new level's last draft
        # How often each was tried. The fractions settle ties, in an order that the seed gives.
        self._turns = np.random.default_rng(scenario.seed).random(len(self._drafter.parents))
        self._shared = merged([source_of(scenario).rules], scenario.game)

    def draft(self, name: str, number: int, targets: Sequence[Target]) -> Draft | None:
        """The pack's levels take turns as parents, so that a batch is as varied as the pack.

        None if there is no idea left that is unlike all the others.
        """
        random, tried = np.random.default_rng([self._scenario.seed, number]), []
        for _ in range(_MOST_PARENTS):
            self._turns[place := int(self._turns.argmin())] += 1
            for draft in islice(self._new_ideas(name, place, random), _PLAYED):
                unusual, limited = self._with_limit(draft, targets)
                unusual += max(draft.likeness - _ALIKE, 0) * 2
                tried.append((bool(self.fault_of(limited.scenario, targets)), unusual, limited))
                if not any(tried[-1][:2]):
                    break
            if any(not is_faulty and unusual < _ODD for is_faulty, unusual, _ in tried):
                break
        if not tried:
            return None
        best = min(tried, key=lambda each: each[:2])[2]
        self._gallery.add(name, self._contents(best))
        self._themes[name] = best.theme
        return best

    def fault_of(self, scenario: Scenario, targets: Sequence[Target]) -> str:
        """Why a level is not fit to play, whatever its figures; empty if it is."""
        setup = _played_for(lead_target(targets), scenario) or scenario.setups[0]
        games = self._played(scenario, setup)
        if idle := self._drafter.idle_mechanics(setup.rules, games):
            return f"its {idle[0].replace('_', ' ')} takes no part in its games"
        return "it stalls, or nearly" if Pace.of(setup, games).stalls(lean=1) else ""

    def _contents(self, draft: Draft) -> Grid:
        return self._drafter.contents(draft.scenario.setups[0].rules, with_layers=False)

    def _played(self, scenario: Scenario, setup: Setup) -> SetupSample:
        evaluator = MemoryEvaluator.of(scenario, self._pool)
        evaluator.play([setup], _GAMES, f"Drafting {setup.level}")
        return evaluator.sample(setup)

    def _new_ideas(self, name: str, parent: int, random: np.random.Generator) -> Iterator[Draft]:
        """Those that are unlike every other level, and have no likely mistake."""
        taken = set(self._themes.values())
        for _ in range(_IDEAS):
            idea = self._drafter.idea(self._drafter.parents[parent], random)
            if not idea or idea.theme in taken:
                continue
            usual = self._scenario.game.rules.implied(idea.rules) | self._shared
            if draft := self._as_a_file(name, _beyond(idea.rules, usual)):
                contents, gallery = self._contents(draft), self._gallery
                is_new = gallery.nearest(contents)[1] >= LEAST_DISTANCE
                is_new = is_new and (likeness := gallery.likeness(contents)) < _TWINS
                if is_new and not self._scenario.game.concerns(draft.scenario.setups[0].rules):
                    yield replace(draft, theme=idea.theme, likeness=likeness)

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
        target, scenario = lead_target(targets), draft.scenario
        setup = _played_for(target, scenario)
        if not (target.is_about_wins and setup and setup.limit_to_win):
            return 0, draft
        longest = 2 * self.limits[1]
        least, most = (end(*self._usual, setup.limit_to_win) for end in (min, max))
        longer = replace(setup, rules=with_values(setup.rules, {"move_limit": longest}))
        games = self._played(scenario, longer)
        needed = np.where(games["end"] == WON, games[setup.game.needed_limit(setup.rules)], longest)
        limit = max(int(np.quantile(needed, _win_rate(target))), 1)
        odd_ends = np.mean((games["end"] != WON) & (games["moves"] < limit))
        unusual = max(least / limit, limit / most, 1) - 1 + max(odd_ends - _MOST_ODD_ENDS, 0)
        allowed = min(max(limit, self.limits[0]), self.limits[1])
        limited = self._as_a_file(setup.level, draft.file.table | {"move_limit": allowed})
        unusual += abs(limit / allowed - 1)  # which other edits must make up for
        return float(unusual), replace(limited or draft, theme=draft.theme)


def _played_for(target: Target, scenario: Scenario) -> Setup | None:
    return next((setup.rests_on[0] for setup in scenario.measured if target.covers(setup)), None)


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
