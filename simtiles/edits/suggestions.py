"""One level's suggestions: searched for, then confirmed on games that played no part in that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NotRequired

from typing_extensions import TypedDict

from simtiles.core.game import RANDOM_BOT
from simtiles.core.text import Cell
from simtiles.edits.refiner import Refiner
from simtiles.edits.trials import NO_EDIT, Edit, Trials, changes_of
from simtiles.play.pool import Pool
from simtiles.scenario.model import Setup
from simtiles.search.evaluator import on_fresh_seed
from simtiles.search.searches import Search
from simtiles.search.verdicts import (
    MET,
    STATUSES,
    Claim,
    Judged,
    Measurement,
    TargetStatus,
    Verdict,
    as_judged,
    confirm,
    worst,
)
from simtiles.stats.difference import difference
from simtiles.stats.intervals import Ends
from simtiles.stats.targets import lead_target

if TYPE_CHECKING:
    from simtiles.scenario.mapping.writer import LevelWriter


class EditOutcome(Judged):
    before: float | None
    after: float | None


class Suggestion(TypedDict):
    edits: str  # in words
    values: dict[str, Any]  # the rules that change
    cells: list[list[int]]
    status: TargetStatus
    outcomes: list[EditOutcome]
    disagreement: str
    # Before and after, where there is such a figure.
    stalls: NotRequired[list[Ends]]  # the median longest stall
    win_rates: NotRequired[list[Ends]]  # unless a target is on wins
    file: str  # from the run's folder, once it is written


class LevelSuggestions(TypedDict):
    level: str
    sites: int  # the places where it could be changed
    suggestions: list[Suggestion]  # the best first
    games: int
    moves: int


@dataclass(frozen=True, eq=False)
class EditSearch(Search[LevelSuggestions]):
    """Its scenario has one level, under one variant."""

    RESULT, MANY = LevelSuggestions, 4

    kinds: Sequence[str]
    style: Any
    pins: Sequence[Cell] = ()
    count: int = 1
    writer: "LevelWriter | None" = None  # of a mapped level, whose edits must fit its file

    @property
    def games(self) -> int:
        return 100 * self.scenario.games

    def terms(self) -> object:
        return self.kinds, self.style, self.pins, self.count, self.writer

    def news(self, found: LevelSuggestions) -> str:
        first = found["suggestions"][0]
        return f"{self.level}: {first['edits']} ({first['status']})."

    def find(self, pool: Pool) -> LevelSuggestions:
        scenario = self.scenario
        editor = scenario.game.editor_type()(scenario.setups[0].rules, self.style)
        searched = Trials(scenario, editor, self.targets, pool, self.writer)
        refiner = Refiner(searched, self.kinds, self.pins)
        edits = refiner.best(self.count)

        fresh = Trials(on_fresh_seed(scenario, scenario.setups), editor, self.targets, pool)
        fresh.play([NO_EDIT, *edits], scenario.games)
        edits = [edit for edit in edits if not fresh.stalls(edit, share=0.5)] or [NO_EDIT]
        claims = {edit: [Claim(*aim) for aim in fresh.aims(edit)] for edit in edits}
        judged = confirm(claims, fresh.evaluator, scenario, any_will_do=True)
        found = [_confirmed(edit, judged[edit], fresh) for edit in edits]
        found.sort(key=lambda each: STATUSES.index(each["status"]) * (each["status"] not in MET))
        return {
            "level": self.level,
            "sites": len(refiner.sites),
            "suggestions": found[:1] + [each for each in found[1:] if each["status"] != "missed"],
            "games": searched.evaluator.games + fresh.evaluator.games,
            "moves": searched.evaluator.moves + fresh.evaluator.moves,
        }


def _confirmed(
    edit: Edit, judged: Sequence[tuple[Measurement, Verdict]], fresh: Trials
) -> Suggestion:
    editor, changes = fresh.editor, changes_of(edit)
    aside = () if any(target.is_about_wins for target in fresh.targets) else (NO_EDIT, edit)
    outcomes: list[EditOutcome] = [
        {**as_judged(after, verdict), "before": before.found.mean, "after": after.found.mean}
        for before, (after, verdict) in zip(fresh.measurements(NO_EDIT), judged, strict=True)
    ]
    return {
        "edits": editor.sentence(changes),
        "values": editor.values(changes),
        "cells": sorted(map(list, editor.cells(changes))),
        "status": worst(verdict.status for _, verdict in judged),
        "outcomes": outcomes,
        "disagreement": _second_opinion(edit, fresh) if edit else "",
        "stalls": [each.ends for each in map(fresh.median_stall, (NO_EDIT, edit)) if each.n],
        "win_rates": [each.ends for each in map(fresh.win_rate, aside) if each.n],
        "file": "",
    }


def _second_opinion(edit: Edit, fresh: Trials) -> str:
    """Empty, unless another bot surely moves the other way: the edit may suit one bot's habits."""
    target = lead_target(fresh.targets)
    first, moved = (fresh.measurement(each, target) for each in (NO_EDIT, edit))
    before, after = (_other_bot(fresh.setups(each), first.setup) for each in (NO_EDIT, edit))
    if not (before and after):
        return ""
    games = max(fresh.scenario.games // 5, 1)
    fresh.evaluator.play([before, after], games, "Asking a second bot")
    samples = (fresh.evaluator.sample(setup, games) for setup in (before, after))
    low, high = difference(target.metric, next(samples), next(samples), paired=True).interval()
    rises = moved.found.mean > first.found.mean
    if not (high < 0 if rises else low > 0):
        return ""
    way = "lowers" if rises else "raises"
    return f"The {before.bot} bot disagrees: for it, this {way} {target.metric.name}."


def _other_bot(setups: Sequence[Setup], first: Setup) -> Setup | None:
    """One of the scenario's that plays another way, or else one of the game's own."""
    own = first.rests_on[0]
    played = [setup for setup in setups if setup.rests_on == (setup,)]
    for setup in played:
        if setup.kind not in (own.kind, RANDOM_BOT):
            return setup
    game = own.game
    kinds = [*([game.training.kind] if game.training else []), game.usual_bot, "scripted"]
    for kind in (kind for kind in kinds if kind in game.bots and kind != own.kind):
        return replace(played[0], bot=kind, kind=kind, settings=game.bots[kind](), plugin=None)
    return None
