"""How well `calibrate` predicts synthetic players: `python -m tests.bench.players [PART...]`.

It says nothing of people. Exits 1 on a miss.
"""

import shutil
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

import simtiles
from simtiles.stats.model_choice import choose_model, is_sure
from simtiles.stats.players import features_of, traits_of, varying_traits, win_rates
from simtiles.studies.calibrate.accuracy import judge_accuracy
from simtiles.studies.calibrate.fit import held_out_fits, results_of
from tests import synthetic_players as synthetic
from tests.bench.sides import report
from tests.synthetic import level, varied_level, write_pack

BOTS = "heat = false\n[bots.greedy]\n[bots.random]\n"
HARDER = {"honey": 1.4, "barrel": 1.3}


def fit(levels, results, traits=0):
    return choose_model(levels, results, traits).fit


class Pack:
    """Synthetic levels, with the bots' features and the synthetic players' rates by skill."""

    def __init__(self, folder, levels, games, level=level, **options):
        self.path = write_pack(folder, levels, BOTS, seed=1, level=level)
        run = simtiles.run(self.path, games=games, out=Path(folder, "run"), report=False, **options)
        groups = run.scenario.winnable.values()
        self.features = np.array([features_of(map(run.sample, setups)) for setups in groups])
        self.traits = varying_traits([setups[0] for setups in groups])
        self.makeups = np.array([traits_of(setups[0], self.traits) for setups in groups])
        self.bot_rates = run.summary.filter(metric="win_rate")["mean"].to_numpy().reshape(-1, 2)
        self.levels, self.rates = synthetic.skill_rates(self.path, 2 * games, **options)

    def trial(self, number, rough=False):
        """New noise, new players and a new order. Gives the order, the truth and the data."""
        rng, noise = np.random.default_rng(number), synthetic.noise_of(self.levels, number)
        if rough:
            noise *= synthetic.HEAVY_NOISE / synthetic.LEVEL_NOISE
        observed = synthetic.observe(self.rates, noise, rng)
        data = results_of(map(synthetic.rounded, observed) if rough else observed)
        return rng.permutation(len(noise)), synthetic.true_rates(self.rates, noise), data

    def errors(self, number, known, unseen):
        """Of the model, and of logistic regressions on win rates and on their log odds."""
        order, truth, data = self.trial(number)
        seen, new = order[:known], order[known : known + unseen]
        found = fit(self.features[seen], data[seen])
        guesses = [win_rates(found, self.features[new])[:, 0]]
        for rates in (self.bot_rates, logit((self.bot_rates + 0.005) / 1.01)):
            guesses.append(logistic(rates[seen], data.rates[seen], rates[new]))
        return np.abs(np.array(guesses) - truth[new]).mean(axis=1)

    def coverage(self, number, known, rough=False):
        """The unseen levels that are inside, and all of them; then the same for easy ones."""
        order, truth, data = self.trial(number, rough)
        seen, new = order[:known], order[known:]
        middle, low, high = win_rates(fit(self.features[seen], data[seen]), self.features[new]).T
        inside, easy = (low <= truth[new]) & (truth[new] <= high), middle > 2 / 3
        return np.array([[inside.sum(), len(new)], [inside[easy].sum(), easy.sum()]])

    def covered(self, trials, known, rough=False):
        """The share of all unseen levels, and of the easy ones, inside their intervals."""
        counts = sum(self.coverage(number, known, rough) for number in range(trials))
        return counts[:, 0] / counts[:, 1]

    def with_makeup(self, number, known, harder):
        """`harder` has, by element, how many times the attempts it takes the players.

        Gives the traits named; the errors with and without make-up; the share of intervals that
        held, among unseen levels predicted at 1% to 99%; and whether those of `harder` did.
        """
        factors = np.array([harder.get(names[0], 1) for names in self.traits])
        rates = self.rates / (factors**self.makeups).prod(axis=1)[:, None]
        rng, noise = np.random.default_rng(number), synthetic.noise_of(self.levels, number)
        truth = synthetic.true_rates(rates, noise)
        data = results_of(synthetic.observe(rates, noise, rng))
        seen, new = np.split(rng.permutation(len(noise)), [known])
        levels = np.hstack([self.features, self.makeups])
        model = choose_model(levels[seen], data[seen], len(self.traits))
        middle, low, high = win_rates(model.fit, levels[new]).T
        plain = win_rates(fit(self.features[seen], data[seen]), self.features[new])[:, 0]
        effects, is_open = model.effects.items(), np.abs(plain - 0.5) < 0.49
        return (
            {self.traits[n][0] for n, each in effects if is_sure(each.low, each.high)},
            np.abs([middle, plain] - truth[new]).mean(axis=1),
            ((low <= truth[new]) & (truth[new] <= high))[is_open].mean(),
            all(e.low <= factors[n] <= e.high for n, e in effects if factors[n] > 1),
        )

    def seems_predictive(self, number, known, shuffled):
        order, _, data = self.trial(number)
        seen = order[:known]
        features, data = self.features[seen], data[np.roll(seen, int(shuffled))]
        folds = held_out_fits(features, data)
        predicted = [win_rates(f, x[None])[0, 0] for (f, _), x in zip(folds, features, strict=True)]
        bots, inside = {"greedy": self.bot_rates[seen, 0]}, np.ones(known, bool)
        return judge_accuracy(data.rates, np.array(predicted), inside, bots)["predictive"]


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
    for known, rough in ((15, False), (200, False), (30, True), (160, True)):
        kind = "rounded and noisy" if rough else "counted"
        for which, share in zip(
            ("all", "easy"), 100 * pack.covered(300, known, rough), strict=True
        ):
            name = f"coverage, {known} levels, {kind}, {which}"
            yield report(name, f"{share:.1f}%", "92-98", 92 <= share <= 98)
    for known, shuffled in ((15, False), (15, True), (60, True)):
        share = np.mean([pack.seems_predictive(n, known, shuffled) for n in range(100)])
        name = f"called predictive, {known} levels{', shuffled' * shuffled}"
        yield report(name, f"{share:.1%}", "", share <= 0.05 if shuffled else share >= 0.9)


def makeup(folder):
    pack = Pack(folder / "varied", 400, 500, varied_level)
    for harder, known in product(({}, HARDER), (15, 30, 60, 200)):
        trials = [pack.with_makeup(number, known, harder) for number in range(100)]
        named, errors, inside, held = zip(*trials, strict=True)
        (model, plain), right = 100 * np.mean(errors, axis=0), named.count(set(harder))
        print(f"{known} levels, {'two elements are harder' if harder else 'no effect'}")
        most = 0.9 if harder and known >= 60 else 1.01
        figures = f"{model:.2f} points, and {plain:.2f} without"
        yield report("  error with make-up", figures, f"{most}x", model <= most * plain)
        least = 95 if not harder else 90 if known == 200 else 0
        yield report("  names just what is harder", f"{right} of 100", least, right >= least)
        wrong = sum(bool(own - set(harder)) for own in named)
        yield report("  names something else", f"{wrong} of 100", 5, wrong <= 5)
        share = 100 * np.mean(inside)
        yield report("  levels within their intervals", f"{share:.1f}%", "92-98", 92 <= share <= 98)
        if harder:
            yield report("  both effects within theirs", f"{sum(held)} of 100", 92, sum(held) >= 92)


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
    parts = [globals()[name] for name in sys.argv[1:]] or (accuracy, makeup, tuning)
    with tempfile.TemporaryDirectory() as scratch:
        results = [met for part in parts for met in part(Path(scratch))]
    sys.exit(int(not all(results)))
