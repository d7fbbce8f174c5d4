"""Fitting bots' results to players', and judging the fit on levels that it has not seen."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from simtiles.balance.observed import Observed
from simtiles.core.batch import WON, Array, Json
from simtiles.scenario.model import Setup, bot_description
from simtiles.scenario.players import FORMAT, PLAYERS, Fit, PlayersModel
from simtiles.stats import regression
from simtiles.stats.intervals import CONFIDENCE, t_value
from simtiles.stats.means import of_mean
from simtiles.stats.players import doubt_of, features_of, mechanics_of, win_rates
from simtiles.stats.tables import table_of
from simtiles.store.run import Run

MIN_GAMES = 100
HARDER, EASIER = "harder for players", "easier for players"
_FOLDS = 20
_LEAST_GAIN = 0.1  # of the mean's error, which a model must save to be of use


@dataclass(frozen=True)
class Fitted:
    model: PlayersModel
    table: pl.DataFrame  # players.csv
    accuracy: Json


def held_out_fits(features: Array, log_odds: Array, variances: Array) -> list[tuple[Fit, Array]]:
    """For each level, a fit that never saw it, and a mask of the levels that this did see."""
    fold = np.arange(len(features)) % _FOLDS
    seen = [fold != number for number in range(fold.max() + 1)]
    fits = [regression.fit(features[mask], log_odds[mask], variances[mask]) for mask in seen]
    return [(fits[number], seen[number]) for number in fold]


def judge_accuracy(rates: Array, predicted: Array, means: Array, bots: Mapping[str, Array]) -> Json:
    """The mean errors of a model, of the other levels' mean, and of the nearest bot."""
    bot = min(bots, key=lambda name: float(np.abs(bots[name] - rates).mean()))
    guesses = {"model": predicted, "mean": means, "bot": bots[bot]}
    errors = {name: np.abs(guess - rates) for name, guess in guesses.items()}
    gains = errors["mean"] - errors["model"]
    doubt = t_value(len(gains), CONFIDENCE) * gains.std(ddof=1) / np.sqrt(len(gains))
    found = {name: of_mean([error]) for name, error in errors.items()}
    return {
        "errors": {k: {"mean": e.mean, "low": e.low, "high": e.high} for k, e in found.items()},
        "bot": bot,
        "predictive": bool(gains.mean() > max(doubt, _LEAST_GAIN * errors["mean"].mean(), 1e-9)),
    }


def fit_players(run: Run, observed: Mapping[str, Observed], data: Path) -> Fitted:
    """The first variant stands for the live game."""
    scenario, groups = run.scenario, run.scenario.winnable
    live = [(level, scenario.setups[0].variant) for level in observed]
    readings = {key: _read(run, setups) for key, setups in groups.items()}
    features, even, odd = np.stack([readings[key].features for key in live], axis=1)
    log_odds, variances = np.array([own.log_odds for own in observed.values()]).T
    rates = np.array([own.rate for own in observed.values()])
    mechanics = [mechanics_of(groups[key][0]) for key in live]
    fit, all_mechanics = regression.fit(features, log_odds, variances), set[str]().union(*mechanics)

    # By level and variant: predicted, low, high, observed, attempts, flag.
    rows: dict[tuple[str, str], tuple[Any, ...]] = {}
    for key, reading in readings.items():
        whole, new = reading.features[0], mechanics_of(groups[key][0]) - all_mechanics
        rows[key] = (*win_rates(fit, whole[None])[0], None, None, doubt_of(fit, whole, new))
    means = []
    for place, (fold, seen) in enumerate(held_out_fits(features, log_odds, variances)):
        own, whole = observed[live[place][0]], features[place]
        new = mechanics[place].difference(*(mechanics[other] for other in np.flatnonzero(seen)))
        flags = (_disagreement(fold, whole, own), doubt_of(fold, whole, new))
        flag = "; ".join(filter(None, flags)) or None
        rows[live[place]] = (*win_rates(fold, whole[None])[0], own.rate, own.attempts, flag)
        means.append(rates[seen].mean())

    names = scenario.names("bot")
    bots = dict(zip(names, np.array([readings[key].win_rates for key in live]).T, strict=True))
    predicted = np.array([rows[key][0] for key in live])
    accuracy = judge_accuracy(rates, predicted, np.array(means), bots)
    halves = regression.log_odds_of(fit, even)[0] - regression.log_odds_of(fit, odd)[0]
    model = PlayersModel(
        format=FORMAT,
        game=scenario.game_name,
        rules_version=scenario.game.rules_version,
        data=data.name,
        synthetic="synthetic" in data.name.lower(),
        levels=len(live),
        held_out_error=round(accuracy["errors"]["model"]["mean"], 6),
        bots={setup.bot: bot_description(setup) for setup in groups[live[0]]},
        mechanics=sorted(all_mechanics),
        games=scenario.games,
        # Two halves differ by four times the variance that the whole has.
        game_variance=round(float(np.mean(halves**2)) / 4 * scenario.games, 6),
        fit=fit,
    )
    table = table_of("players", ((*key, PLAYERS, *row, data.name) for key, row in rows.items()))
    about = {"data": data.name, "synthetic": model.synthetic, "levels": len(live)}
    return Fitted(model, table, about | accuracy)


@dataclass(frozen=True)
class _Reading:
    features: Array  # of all games, of the even ones and of the odd ones
    win_rates: list[float]


def _read(run: Run, setups: tuple[Setup, ...]) -> _Reading:
    samples = [run.sample(setup) for setup in setups]
    parts = (slice(None), slice(0, None, 2), slice(1, None, 2))
    features = np.array([features_of(samples, chosen) for chosen in parts])
    return _Reading(features, [float(np.mean(sample["end"] == WON)) for sample in samples])


def _disagreement(fit: Fit, features: Array, observed: Observed) -> str | None:
    """Only beyond both the model's interval and the players' own luck."""
    _, low, high = win_rates(fit, features[None], observed.log_odds[1])[0]
    rate = 1 / (1 + np.exp(-observed.log_odds[0]))
    return HARDER if rate < low else EASIER if rate > high else None
