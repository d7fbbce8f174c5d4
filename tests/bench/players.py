"""How well `calibrate` predicts synthetic players: `python -m tests.bench.players`.

It says nothing of people. Exits 1 on a miss.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

import simtiles
from simtiles.balance.calibrate import held_out_fits, judge_accuracy
from simtiles.stats.players import features_of, win_rates
from simtiles.stats.regression import fit
from tests import synthetic_players as synthetic
from tests.bench.release import report
from tests.synthetic import write_pack

BOTS = "heat = false\n[bots.greedy]\n[bots.random]\n"


class Pack:
    """Synthetic levels, with the bots' features and the synthetic players' rates by skill."""

    def __init__(self, folder, levels, games, **options):
        self.path = write_pack(folder, levels, BOTS, seed=1)
        run = simtiles.run(self.path, games=games, out=Path(folder, "run"), report=False, **options)
        groups = run.scenario.winnable.values()
        self.features = np.array([features_of(map(run.sample, setups)) for setups in groups])
        self.bot_rates = run.summary.filter(metric="win_rate")["mean"].to_numpy().reshape(-1, 2)
        self.levels, self.rates = synthetic.skill_rates(self.path, 2 * games, **options)

    def trial(self, number):
        """New noise, new players and a new order. Gives the order, the truth and the data."""
        rng, noise = np.random.default_rng(number), synthetic.noise_of(self.levels, number)
        observed = synthetic.observe(self.rates, noise, rng)
        data = np.array([(own.rate, *own.log_odds) for own in observed])
        return rng.permutation(len(noise)), synthetic.true_rates(self.rates, noise), data

    def errors(self, number, known, unseen):
        """Of the model, and of logistic regressions on win rates and on their log odds."""
        order, truth, data = self.trial(number)
        seen, new = order[:known], order[known : known + unseen]
        found = fit(self.features[seen], *data[seen, 1:].T)
        guesses = [win_rates(found, self.features[new])[:, 0]]
        for rates in (self.bot_rates, logit((self.bot_rates + 0.005) / 1.01)):
            guesses.append(logistic(rates[seen], data[seen, 0], rates[new]))
        return np.abs(np.array(guesses) - truth[new]).mean(axis=1)

    def coverage(self, number, known):
        order, truth, data = self.trial(number)
        seen, new = order[:known], order[known:]
        _, low, high = win_rates(fit(self.features[seen], *data[seen, 1:].T), self.features[new]).T
        return np.mean((low <= truth[new]) & (truth[new] <= high))

    def seems_predictive(self, number, known, shuffled):
        order, _, data = self.trial(number)
        seen = order[:known]
        features, data = self.features[seen], data[np.roll(seen, int(shuffled))]
        folds = held_out_fits(features, *data[:, 1:].T)
        predicted = [win_rates(f, x[None])[0, 0] for (f, _), x in zip(folds, features, strict=True)]
        means = [data[mask, 0].mean() for _, mask in folds]
        bots = {"greedy": self.bot_rates[seen, 0]}
        return judge_accuracy(data[:, 0], np.array(predicted), np.array(means), bots)["predictive"]


def logistic(known, rates, new):
    def chance(weights, x):
        return expit(weights[0] + x @ weights[1:]).clip(1e-12, 1 - 1e-12)

    def deviance(weights):
        p = chance(weights, known)
        return -(rates * np.log(p) + (1 - rates) * np.log(1 - p)).sum()

    return chance(minimize(deviance, np.zeros(1 + known.shape[1])).x, new)


def accuracy(folder):
    pack = Pack(folder, 400, 500)
    model, plain, odds = 100 * np.mean([pack.errors(n, 60, 60) for n in range(200)], axis=0)
    yield report("60 levels predict 60", f"{model:.2f} points", 4, model <= 4)
    yield report("  logistic regression on win rates", f"{plain:.2f} points", "more", plain > model)
    yield report("  the same on their log odds", f"{odds:.2f} points", "more", odds > model)
    for known in (15, 200):
        covered = 100 * np.mean([pack.coverage(n, known) for n in range(500)])
        yield report(f"coverage, {known} levels", f"{covered:.1f}%", "92-98", 92 <= covered <= 98)
    for known, shuffled in ((15, False), (15, True), (60, True)):
        share = np.mean([pack.seems_predictive(n, known, shuffled) for n in range(200)])
        name = f"called predictive, {known} levels{', shuffled' * shuffled}"
        yield report(name, f"{share:.1%}", "", share <= 0.05 if shuffled else share >= 0.9)


def tuning(folder):
    """Tune the saga to its targets, read as the players', and then let those players play it."""
    shutil.copytree(synthetic.SCENARIOS, folder, dirs_exist_ok=True)
    saga, targets, out = folder / "saga.toml", folder / "saga-targets.csv", folder / "saga-run"
    options = {"bots": ["greedy", "random"], "variants": ["base"], "out": out, "report": False}
    data = folder / "saga-synthetic-players.csv"
    simtiles.calibrate(saga, data, save=folder / "players.json", **options)
    saga.write_text(f'players = "players.json"\n{saga.read_text()}')
    targets.write_text(targets.read_text().replace("win_rate", "players:win_rate"))
    tuned = simtiles.tune(saga, ["move_limit=5..80"], targets=targets, out=out, report=False)
    inside, misses = 0, []
    for row in tuned.outcomes:
        only = {"levels": [row["level"]], "overrides": row["values"]}
        levels, rates = synthetic.skill_rates(saga, 2000, **only)
        (truth,) = synthetic.true_rates(rates, synthetic.noise_of(levels))
        inside += row["low"] <= truth <= row["high"]
        misses.append(abs(truth - row["least"]))
    yield report("tuned levels within their intervals", f"{inside} of 15", 14, inside >= 14)
    yield report("  from their targets", f"{100 * np.mean(misses):.1f} points", "", True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        results = [met for part in (accuracy, tuning) for met in part(Path(scratch))]
    sys.exit(int(not all(results)))
