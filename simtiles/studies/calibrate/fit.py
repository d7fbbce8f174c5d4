"""Fitting bots' results to players', and judging the fit on levels that it has not seen."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import log
from pathlib import Path
from typing import Any, NotRequired

import numpy as np
import polars as pl
from typing_extensions import TypedDict

from simtiles.core.batch import WON, Array, Json
from simtiles.scenario.evidence import Evidence
from simtiles.scenario.model import Setup, bot_description
from simtiles.scenario.players import FORMAT, PLAYERS, READS, Fit, PlayersModel
from simtiles.sheets.observed import Observed
from simtiles.stats import regression
from simtiles.stats.intervals import Ends
from simtiles.stats.model_choice import Model, choose_model, is_sure
from simtiles.stats.players import (
    EASIER_FOR_PLAYERS,
    HARDER_FOR_PLAYERS,
    doubt_of,
    features_of,
    mechanics_of,
    traits_of,
    varying_traits,
    win_rates,
)
from simtiles.stats.scales import Results
from simtiles.store.files import path_from
from simtiles.store.run import Run
from simtiles.store.tables import table_of
from simtiles.studies.calibrate.accuracy import Accuracy, folds_of, judge_accuracy

MIN_GAMES = 100


class Effect(TypedDict):
    """Of a trait, beyond what the bots suggest."""

    traits: list[str]  # several, where the levels only had them together
    levels: int
    attempts_factor: Ends
    sure: bool


class Calibration(Accuracy):
    data: str  # the sheet's name
    synthetic: bool
    levels: int
    model: NotRequired[dict[str, str | None]]  # its `scale`, and the bot that it is a `line_on`
    effects: NotRequired[list[Effect]]  # the largest first
    unjudged: NotRequired[list[str]]  # the traits that too few levels have, or lack
    uses_makeup: NotRequired[bool]


@dataclass(frozen=True)
class FittedModel:
    model: PlayersModel
    table: pl.DataFrame  # players.csv
    accuracy: Calibration


def results_of(observed: Iterable[Observed]) -> Results:
    rows = [(own.rate, *(own.span or (own.rate, own.rate)), own.attempts or 0) for own in observed]
    return Results(*np.array(rows, float).T)


def held_out_fits(levels: Array, results: Results, traits: int = 0) -> list[tuple[Fit, Array]]:
    """For each level, a fit that never saw it, and a mask of the levels that this did see.

    Each fit chooses its own kind of model, so that the choice cannot flatter the error.
    """
    fits = [
        (choose_model(levels[seen], results[seen], traits).fit, seen)
        for seen in folds_of(len(levels))
    ]
    return [fits[level % len(fits)] for level in range(len(levels))]


def fit_players(
    run: Run, observed: Mapping[str, Observed], data: Path, evidence: Evidence
) -> FittedModel:
    """The first variant stands for the live game."""
    scenario, groups = run.scenario, run.scenario.winnable
    live = [(level, scenario.setups[0].variant) for level in observed]
    traits = varying_traits([groups[key][0] for key in live])
    readings = {key: _read(run, setups, traits) for key, setups in groups.items()}
    features, even, odd = np.stack([readings[key].features for key in live], axis=1)
    results = results_of(observed.values())
    mechanics = [mechanics_of(groups[key][0]) for key in live]
    chosen = choose_model(features, results, len(traits))
    fit, all_mechanics = chosen.fit, set[str]().union(*mechanics)

    # By level and variant: predicted, low, high, observed, attempts, flag.
    rows: dict[tuple[str, str], tuple[Any, ...]] = {}
    for key, reading in readings.items():
        whole, new = reading.features[0], mechanics_of(groups[key][0]) - all_mechanics
        rows[key] = (*win_rates(fit, whole[None])[0], None, None, doubt_of(fit, whole, new))
    inside = []
    for place, (fold, seen) in enumerate(held_out_fits(features, results, len(traits))):
        own, whole = observed[live[place][0]], features[place]
        new = mechanics[place].difference(*(mechanics[other] for other in np.flatnonzero(seen)))
        flags = (disagreement(fold, whole, results[np.array([place])]), doubt_of(fold, whole, new))
        flag = "; ".join(filter(None, flags)) or None
        rows[live[place]] = (*win_rates(fold, whole[None])[0], own.rate, own.attempts, flag)
        inside.append(flags[0] is None)

    names = scenario.names("bot")
    bots = dict(zip(names, np.array([readings[key].win_rates for key in live]).T, strict=True))
    predicted = np.array([rows[key][0] for key in live])
    accuracy = judge_accuracy(results.middles, predicted, np.array(inside), bots)
    halves = regression.predict(fit, even)[0] - regression.predict(fit, odd)[0]
    model = PlayersModel(
        format=FORMAT,
        game=scenario.game_name,
        rules_version=scenario.game.rules_version,
        data=data.name,
        synthetic="synthetic" in data.name.lower(),
        levels=len(live),
        held_out_error=round(accuracy["errors"]["model"]["mean"], 6),
        bots={setup.bot: _described(setup, evidence) for setup in groups[live[0]]},
        mechanics=sorted(all_mechanics),
        traits=traits,
        games=scenario.games,
        # Two halves differ by four times the variance that the whole has.
        game_variance=round(float(np.mean(halves**2)) / 4 * scenario.games, 6),
        fit=fit,
    )
    table = table_of("players", ((*key, PLAYERS, *row, data.name) for key, row in rows.items()))
    line = regression.line_of(fit)
    form = {"scale": fit.scale, "line_on": None if line is None else names[line]}
    about: Calibration = {
        "data": data.name,
        "synthetic": model.synthetic,
        "levels": len(live),
        "model": form,
        "effects": _effects(chosen, traits),
        "unjudged": [
            n for at, names in enumerate(traits) if at not in chosen.effects for n in names
        ],
        "uses_makeup": chosen.uses_traits,
        **accuracy,
    }
    return FittedModel(model, table, about)


def _effects(model: Model, traits: list[list[str]]) -> list[Effect]:
    found = [
        Effect(traits=traits[n], levels=e.n, attempts_factor=e.ends, sure=is_sure(e.low, e.high))
        for n, e in model.effects.items()
    ]
    return sorted(found, key=lambda e: (not e["sure"], -abs(log(e["attempts_factor"]["mean"]))))


def _described(setup: Setup, evidence: Evidence) -> Json:
    """A bot that reads other files is another bot. What a user's game reads is among its rules."""
    if setup.own or not setup.plugin or not evidence.files:
        return bot_description(setup)
    folder = Path(setup.plugin.file or "").parent
    files = {path_from(folder, name): state for name, state in sorted(evidence.files.items())}
    return bot_description(setup) | {READS: files}


@dataclass(frozen=True)
class _BotResults:
    features: Array  # of all games, of the even ones and of the odd ones; each with the traits
    win_rates: list[float]


def _read(run: Run, setups: tuple[Setup, ...], traits: list[list[str]]) -> _BotResults:
    samples = [run.sample(setup) for setup in setups]
    parts = (slice(None), slice(0, None, 2), slice(1, None, 2))
    own = traits_of(setups[0], traits)
    features = np.array([[*features_of(samples, chosen), *own] for chosen in parts])
    return _BotResults(features, [float(np.mean(sample["end"] == WON)) for sample in samples])


def disagreement(fit: Fit, features: Array, result: Results) -> str | None:
    """Only beyond the model's interval, the players' own luck and the sheet's rounding."""
    _, low, high = win_rates(fit, features[None], result.on(fit.scale)[1])[0]
    # No count of attempts can tell a rate of 0 or 1 from one that is half a game away.
    margin = 0.5 / result.attempts[0] if result.attempts[0] else 0.001
    return (
        HARDER_FOR_PLAYERS
        if result.most[0] + margin < low
        else EASIER_FOR_PLAYERS
        if result.least[0] - margin > high
        else None
    )
