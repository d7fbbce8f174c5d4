"""What `calibrate` learns from levels' make-up, on synthetic players."""

import numpy as np
import pytest
from scipy.special import expit

import simtiles
from simtiles.sheets.observed import Observed
from simtiles.stats.model_choice import choose_model, is_sure
from simtiles.stats.players import makeup_of, varying_traits, win_rates
from simtiles.studies.calibrate.fit import results_of
from tests.support import cli, quick_run, scenario_of, write
from tests.synthetic import varied_level, write_pack

TRAITS, ATTEMPTS = 10, 3000


def trial(seed, known, factors):
    """The model, and its error on unseen levels over that of one without traits."""
    rng = np.random.default_rng(seed)
    features, traits = rng.normal(size=(known + 200, 5)), rng.random((known + 200, TRAITS)) < 0.25
    truth = expit(features[:, 0] + rng.normal(0, 0.15, len(traits))) / (factors**traits).prod(1)
    truth = truth.clip(0, 1)
    rates = rng.binomial(ATTEMPTS, truth[:known]) / ATTEMPTS
    results, levels = (
        results_of(Observed(r, ATTEMPTS) for r in rates),
        np.hstack([features, traits]),
    )
    model, plain = (
        choose_model(levels[:known], results, TRAITS),
        choose_model(features[:known], results),
    )
    guesses = win_rates(model.fit, levels[known:]), win_rates(plain.fit, features[known:])
    errors = [np.abs(each[:, 0] - truth[known:]).mean() for each in guesses]
    return model, errors[0] / errors[1]


def named(model):
    return {place for place, each in model.effects.items() if is_sure(each.low, each.high)}


def test_two_harder_traits_are_named_with_their_factors():
    factors = np.array([1.4, 1, 1, 1.3, *[1] * 6])
    for seed in range(3):
        model, error = trial(seed, 120, factors)
        assert named(model) == {0, 3} and error < 0.9
        assert all(model.effects[n].low < factors[n] < model.effects[n].high for n in (0, 3))


def test_many_small_effects_help_together():
    model, error = trial(0, 300, np.exp(np.linspace(-0.02, 0.12, TRAITS)))
    assert model.uses_traits and error < 0.9


def test_without_effects_it_is_the_model_of_the_bots_alone():
    trials = [trial(seed, 15 + 5 * seed, np.ones(TRAITS)) for seed in range(20)]
    assert sum(bool(named(model)) for model, _ in trials) <= 1
    assert sum(error == pytest.approx(1) for _, error in trials) >= 19


def test_the_make_up_of_each_game():
    def setup(game, **rules):
        return scenario_of(game, rules).setups[0]

    board = "crate . . .\n. . . .\n. . . .\n. .+ice . ."
    goals = {"clear": {"crate": "all"}, "score": 900}
    both = setup("match3", colors=5, board=board, goals=goals)
    assert makeup_of(both) == {
        **dict.fromkeys(["crate", "ice", "a clear goal", "a score goal"], 1),
        "one more color": 5,
    }
    assert makeup_of(setup("bubble", board="a b c\na b")) == {"one more color": 3}
    assert makeup_of(setup("tapmerge", goals={"tile": 8}))["a tile goal"] == 1
    plain = setup("match3", colors=5, goals={"score": 900})
    assert varying_traits([both, plain]) == [["crate", "ice", "a clear goal"]]


@pytest.mark.slow
def test_calibrate_says_what_it_learned_and_a_saved_model_uses_it(tmp_path):
    path = write_pack(
        tmp_path, 40, "games = 100\nheat = false\n[bots.greedy]\n", level=varied_level
    )
    run = quick_run(path, out=tmp_path / "run")
    rates = dict(run.summary.filter(metric="win_rate")["level", "mean"].rows())
    honey = {s.level for s in run.scenario.setups if "honey" in s.rules.used_elements}
    truth = {level: (0.02 + 0.9 * rate) / (1 + (level in honey)) for level, rate in rates.items()}
    rows = (f"{level},2000,{round(2000 * rate)}" for level, rate in truth.items())
    sheet = write(tmp_path / "synthetic.csv", "\n".join(["level,attempts,wins", *rows]))
    flags = ("--save", tmp_path / "players.json", "--out", tmp_path / "run", "--workers", 1)
    code, out, _ = cli("calibrate", path, "--data", sheet, *flags, "--no-report")
    assert code == 0 and out.count("Levels with") == 1
    assert "Levels with honey take synthetic players" in " ".join(out.split())
    effect = simtiles.open_run(tmp_path / "run").manifest["study"]["effects"][0]
    assert (effect["traits"], effect["levels"]) == (["honey"], len(honey))
    assert effect["attempts_factor"]["mean"] == pytest.approx(2, rel=0.1)

    write(path, f'players = "players.json"\n{path.read_text()}')
    predicted = dict(
        quick_run(path, out=tmp_path / "run").table("players")["level", "predicted"].rows()
    )
    assert max(abs(predicted[level] - truth[level]) for level in honey) < 0.06
