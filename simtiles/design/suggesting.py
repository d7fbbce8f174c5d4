"""One level's suggestions: searched for, then confirmed on games that played no part in that."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from simtiles.balance.outcomes import MET, STATUSES, Claim, Reading, Verdict, confirm
from simtiles.balance.targets import Target
from simtiles.balance.tune import fresh_seed
from simtiles.core.batch import Json
from simtiles.core.game import RANDOM_BOT
from simtiles.core.text import Cell
from simtiles.design.refining import Refiner
from simtiles.design.screening import is_about_wins
from simtiles.design.trials import NO_EDIT, Edit, Trials, changes_of
from simtiles.play.pool import Pool
from simtiles.scenario.fingerprint import fingerprint
from simtiles.scenario.model import Scenario, Setup
from simtiles.stats.difference import difference


@dataclass(frozen=True)
class Brief:
    """All that decides one level's suggestions."""

    scenario: Scenario  # of that level, under one variant
    targets: Sequence[Target]
    kinds: Sequence[str]
    style: Any
    pins: Sequence[Cell] = ()
    count: int = 1

    @property
    def level(self) -> str:
        return self.scenario.setups[0].level

    @property
    def key(self) -> str:
        scenario = self.scenario
        setups = [(setup.key, fingerprint(scenario, setup)) for setup in scenario.measured]
        targets = [(t.metric.name, t.bots, t.least, t.most) for t in self.targets]
        return json.dumps(
            [setups, targets, scenario.games, self.kinds, self.style, self.pins, self.count]
        )


def suggestions_for(brief: Brief, pool: Pool) -> Json:
    """Plain JSON, so that it can be kept, and stored in a run."""
    scenario = brief.scenario
    editor = scenario.game.editor_type()(scenario.setups[0].rules, brief.style)
    searched = Trials(scenario, editor, brief.targets, pool)
    refiner = Refiner(searched, brief.kinds, brief.pins)
    edits = refiner.best(brief.count)
    fresh = Trials(replace(scenario, seed=fresh_seed(scenario.seed)), editor, brief.targets, pool)
    fresh.play([NO_EDIT, *edits], scenario.games)
    claims = {edit: [Claim(*aim) for aim in fresh.aims(edit)] for edit in edits}
    judged = confirm(claims, fresh.evaluator, scenario.games, any_will_do=True)
    found = [_confirmed(edit, judged[edit], fresh) for edit in edits]
    found.sort(key=lambda each: STATUSES.index(each["status"]) * (each["status"] not in MET))
    return {
        "level": brief.level,
        "sites": len(refiner.sites),
        "suggestions": found[:1] + [each for each in found[1:] if each["status"] != "missed"],
        "games": searched.evaluator.games + fresh.evaluator.games,
        "moves": searched.evaluator.moves + fresh.evaluator.moves,
    }


def _confirmed(edit: Edit, judged: Sequence[tuple[Reading, Verdict]], fresh: Trials) -> Json:
    editor, changes, outcomes = fresh.editor, changes_of(edit), []
    for before, (after, verdict) in zip(fresh.readings(NO_EDIT), judged, strict=True):
        target, found = after.target, after.found
        outcomes.append(
            {"bot": after.setup.bot, "metric": target.metric.name, "target": target.wanted}
            | {"before": before.found.mean, "after": found.mean}
            | {"low": found.low, "high": found.high, "games": after.games}
            | asdict(verdict)
        )
    return {
        "edits": editor.sentence(changes),
        "values": editor.values(changes),
        "cells": sorted(map(list, editor.cells(changes))),
        "status": max((outcome["status"] for outcome in outcomes), key=STATUSES.index),
        "outcomes": outcomes,
        "disagreement": _second_opinion(edit, fresh) if edit else "",
    }


def _second_opinion(edit: Edit, fresh: Trials) -> str:
    """Empty, unless another bot surely moves the other way: the edit may suit one bot's habits."""
    target = max(fresh.targets, key=is_about_wins)
    first, moved = (fresh.reading(each, target) for each in (NO_EDIT, edit))
    before, after = (_other_bot(fresh.setups(each), first.setup) for each in (NO_EDIT, edit))
    if not (before and after):
        return ""
    games = max(fresh.scenario.games // 5, 1)
    fresh.evaluator.play([before, after], games, "Asking a second bot")
    samples = (fresh.sample(setup, games) for setup in (before, after))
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
