"""`calibrate` and the `players` key, on synthetic players."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import spearmanr

import simtiles
from simtiles.sheets.observed import Observed, read_observed
from simtiles.stats.players import win_rates
from simtiles.stats.regression import is_beyond, line_of
from simtiles.studies import presenter_of
from simtiles.studies.calibrate.fit import results_of
from tests import synthetic_players as synthetic
from tests.bench.players import Pack, fit
from tests.support import ROOT, cli, command, quick_run, write

QUICK = {"workers": 1, "report": False, "games": 200}


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    return Pack(tmp_path_factory.mktemp("pack"), 70, 200, workers=1)


@pytest.fixture(scope="module")
def fitted(pack):
    """The first 40 levels are live. Gives the calibration, and every level's true rate."""
    noise = synthetic.noise_of(pack.levels)
    observed = synthetic.observe(pack.rates, noise, np.random.default_rng(0))
    folder = pack.path.parent
    sheet = synthetic.write_sheet(folder / "synthetic.csv", pack.levels[:40], observed[:40])
    options = QUICK | {"out": folder / "fit"}
    found = simtiles.calibrate(pack.path, sheet, save=folder / "players.json", **options)
    return found, synthetic.true_rates(pack.rates, noise)


@pytest.fixture
def scenario(pack, fitted):
    shutil.copy(fitted[0].saved, "players.json")
    shutil.copytree(pack.path.parent / "levels", "levels")
    text = pack.path.read_text().replace("heat = false", 'games = 200\nplayers = "players.json"')
    return write("pack.toml", text.replace("levels/*", "levels/level-5?"))


@pytest.mark.slow
def test_a_known_line_is_recovered_with_honest_intervals():
    rng, covered = np.random.default_rng(1), []
    for _ in range(60):
        features = rng.normal(size=(260, 5))
        truth = 0.5 + features[:, 0] - 0.5 * features[:, 2]
        level = truth + rng.normal(0, 0.2, 260) * np.sqrt(1 + truth**2 / 4)
        found = fit(
            features[:60],
            results_of(
                Observed(rate, 2000) for rate in rng.binomial(2000, expit(level[:60])) / 2000
            ),
        )
        middle, low, high = win_rates(found, features[60:]).T
        assert np.abs(middle - expit(truth[60:])).mean() < 0.035
        covered += list((low <= expit(level[60:])) & (expit(level[60:]) <= high))
    assert 0.92 <= np.mean(covered) <= 0.98
    assert is_beyond(found, np.array([[0.0] * 5, [9.0, 0, 0, 0, 0]])).tolist() == [False, True]


@pytest.mark.slow
def test_unseen_levels_are_predicted_better_than_by_win_rates_alone(pack):
    model, plain, _ = np.mean([pack.errors(n, 40, 30) for n in range(30)], axis=0)
    assert model < min(0.04, plain)
    assert 0.92 <= pack.covered(60, 15)[0] <= 0.98


@pytest.mark.slow
def test_intervals_cover_when_attempts_are_rounded_and_levels_are_noisy(pack):
    every, easy = pack.covered(40, 40, rough=True)
    assert 0.92 <= every <= 0.98 and 0.92 <= easy <= 0.98


def test_a_straight_line_of_log_attempts_is_chosen_where_it_is_true():
    rng = np.random.default_rng(2)
    features = rng.normal(size=(80, 10))
    rates = np.exp(np.minimum(-1.6 + 0.6 * features[:, 5] + rng.normal(0, 0.05, 80), 0))
    found = fit(features, results_of(map(Observed, rates)))
    assert (found.scale, line_of(found)) == ("log_rate", 1)


@pytest.mark.slow
def test_attempts_that_were_rounded_to_1_are_not_taken_for_sure_wins(fitted, pack):
    attempts = np.round(1 / fitted[1][:40]).astype(int)
    assert (attempts == 1).sum() >= 8
    rows = (f"{level},{count}" for level, count in zip(pack.levels, attempts, strict=False))
    sheet = write("aps.csv", "\n".join(["level,attempts_per_win", *rows]))
    found = simtiles.calibrate(pack.path, sheet, levels=pack.levels[:40], **QUICK)
    easy = found.table.filter(observed=1)
    assert not easy["flag"].str.contains("easier").any() and easy["predicted"].max() < 0.995
    assert found.accuracy["coverage"]["mean"] >= 0.9


@pytest.mark.slow
def test_the_verdict_leads_with_ranks_and_has_no_other_notes(fitted):
    found, _ = fitted
    known = found.table.drop_nulls("observed")
    ranks = found.accuracy["rank_correlation"]
    assert ranks["model"]["mean"] == pytest.approx(
        spearmanr(known["predicted"], known["observed"])[0]
    )
    assert abs(ranks["order"]["mean"]) == pytest.approx(
        abs(spearmanr(range(40), known["observed"])[0])
    )
    factor = np.exp(np.abs(np.log(known["predicted"] / known["observed"])).mean())
    assert found.accuracy["attempts_factor"]["model"]["mean"] == pytest.approx(factor)
    said = list(presenter_of(found.run).findings())
    assert "clearly better" in said[0].text
    assert "correlation" in said[2].text and "order alone" in said[3].text
    assert {finding.kind for finding in said} <= {"players", "disagree", "beyond"}


def test_every_level_is_predicted_and_accuracy_is_held_out(fitted, pack):
    found, truth = fitted
    table, errors = found.table, found.accuracy["errors"]
    assert table.equals(found.run.table("players")) and table["level"].to_list() == pack.levels
    assert table["observed"].is_null().to_list() == [False] * 40 + [True] * 30
    low, high = table.select("low", "high").to_numpy().T
    assert np.mean((low <= truth) & (truth <= high)) >= 0.88
    assert errors["model"]["mean"] == pytest.approx(
        (table["predicted"] - table["observed"]).abs().mean()
    )
    assert found.predictive and errors["model"]["high"] < errors["mean"]["low"]
    assert errors["model"]["mean"] < errors["bot"]["mean"]


@pytest.mark.slow
def test_a_level_s_own_data_plays_no_part_in_its_prediction(fitted, pack):
    lines = (pack.path.parent / "synthetic.csv").read_text().splitlines()
    write("odd.csv", "\n".join([lines[0], "level-1,100000,10", *lines[2:]]))
    found = simtiles.calibrate(pack.path, "odd.csv", levels=pack.levels[:40], **QUICK)
    before, after = fitted[0].table.row(0, named=True), found.table.row(0, named=True)
    assert (after["predicted"], after["high"]) == (before["predicted"], before["high"])
    assert after["flag"].startswith("harder for players")
    first = cli("report", found.run.path) and (found.run.path / "report.md").read_text()
    assert "Harder for players than predicted: level-1" in first


@pytest.mark.slow
def test_shuffled_data_has_no_predictive_power_and_is_not_saved(fitted, pack):
    header, *lines = (pack.path.parent / "synthetic.csv").read_text().splitlines()
    results = np.random.default_rng(0).permutation([line.split(",", 1)[1] for line in lines])
    write("data.csv", "\n".join([header, *map(",".join, zip(pack.levels, results, strict=False))]))
    code, out, _ = command(f"calibrate {pack.path} --data data.csv --save m.json --games 100")
    assert code == 1 and "no predictive power" in out and not Path("m.json").exists()


@pytest.mark.slow
def test_players_are_in_tables_pages_checks_and_baselines(scenario, fitted):
    checks = """[variants.same]\n[variants.longer]\nadd = { move_limit = 40 }
        [[checks]]\nmetric = "win_rate"\nbot = "players"\nlevel = "level-50"\nmin = 0.0001
        [[checks]]\nmetric = "attempts_per_win"\nbot = "Players"\nagainst = "baseline"\nmax_rise = 0
        [[checks]]\nmetric = "win_rate"\nmax = 1\n"""
    write(scenario, Path(scenario).read_text() + checks)
    only = {"levels": ["level-50", "level-51"], "workers": 1}
    run = simtiles.check(scenario, save_baseline="b.json", **only).run
    expected = fitted[0].table.filter(level="level-50").row(0, named=True)
    rows = run.summary.filter(bot="players", level="level-50", variant="base")
    rate, attempts = rows.select("mean", "low", "high").rows()
    assert rate == pytest.approx((expected["predicted"], expected["low"], expected["high"]))
    assert attempts == pytest.approx((1 / rate[0], 1 / rate[2], 1 / rate[1]))
    for table in ("levels", "difficulty", "players", "compare"):
        assert "players" in run.table(table)["bot"]
    assert set(run.table("compare").filter(bot="players", variant="same")["verdict"]) == {"same"}
    assert run.table("players").filter(variant="longer")["flag"].str.contains("beyond").all()
    page = (run.path / "report.html").read_text()
    assert "Synthetic players are predicted to win" in page and "synthetic data in" in page
    assert len(simtiles.compare(run.path, bots=["players"]).table.filter(bot="players")) == 8

    results = simtiles.check(scenario, baseline="b.json", report=False, **only).results
    assert {result.status for result in results} == {"pass"}
    assert sum(result.bot == "players" for result in results) == 3 + 6  # not the unnamed check
    narrow = f"min = {rate[0] - 0.001}"
    write(scenario, Path(scenario).read_text().replace("min = 0.0001", narrow))
    code, out, _ = command("check pack.toml --level level-50 --bot players --baseline b.json")
    assert code == 3 and "the model's own error" in out and "synthetic" in out


@pytest.mark.slow
def test_tuning_for_players_lands_within_its_interval(scenario):
    write("t.csv", "level,players:win_rate\nlevel-50,35%\nlevel-53,0.6\n")
    options = {**QUICK, "games": 800}
    tuned = simtiles.tune(scenario, ["move_limit=5..80"], targets="t.csv", write=True, **options)
    assert tuned.reached and len(tuned.written) == 2
    levels, rates = synthetic.skill_rates(scenario, 500, levels=list(tuned.values), workers=1)
    truth = synthetic.true_rates(rates, synthetic.noise_of(levels))
    for row, rate in zip(tuned.outcomes, truth, strict=True):
        assert row["low"] <= rate <= row["high"]
        tried = dict(tuned.run.table("tune").filter(level=row["level"])["variant", "mean"].rows())
        limit = row["values"]["move_limit"]
        own = tried[f"move_limit={limit}"] - row["least"]
        beyond = tried[f"move_limit={limit + (1 if own < 0 else -1)}"] - row["least"]
        assert own * beyond < 0 and abs(own) <= abs(beyond) and len(tried) <= 7
    code, out, _ = command(
        "tune pack.toml --level level-50 --vary colors=4..6 --target players:win_rate=0.3..0.31"
    )
    assert code in (1, 3) and "predicted synthetic players" in out


@pytest.mark.parametrize(
    ("line", "edit", "words"),
    [
        ("run --set bots.greedy.mistakes=0.1", None, "greedy bot with mistakes = 0.0"),
        ("run --set think_seconds=9", None, "think_seconds"),
        ("run", ("pack.toml", "[bots.random]", ""), "a bot named random"),
        ("run", ("pack.toml", "[bots.random]", "[bots.random]\n[bots.Players]"), "rename the bot"),
        ("run", ("pack.toml", "players.json", "other.json"), "there is no file other.json"),
        ("run", ("players.json", '"format": 3', '"format": 4'), "upgrade simtiles"),
        ("run", ("players.json", '"synthetic": true', '"synthetic": false'), "was edited"),
        ("run", ("players.json", '"fit"', '"fat"'), "not a model of players"),
        ("tune --vary colors=4,5 --target players:score=5", None, "only win_rate and"),
    ],
)
def test_a_model_refuses_what_it_was_not_fitted_on(scenario, line, edit, words):
    if edit:
        write(edit[0], Path(edit[0]).read_text().replace(*edit[1:]))
    code, _, err = command(line, scenario)
    assert code == 2 and words in err


def test_other_bots_can_still_be_played_and_replayed(scenario):
    assert (
        command("run pack.toml --level level-50 --bot random --set bots.random.mistakes=1")[0] == 0
    )
    assert cli("replay", scenario, "--set", "bots.greedy.mistakes=0.5").code == 0


def _read(text, levels=12):
    for number in range(1, levels + 1):
        write(f"l/level_{number}.toml", "goals = { score = 1 }\nmove_limit = 3")
    loaded = simtiles.load({"game": "match3", "levels": "l/*"})
    return read_observed(Path(write("d.csv", text)), loaded, loaded.names("level"), print)


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("level,attempts,wins", "1200,300", Observed(0.25, 1200)),
        ("\ufeffLevel ID , Total Attempts,Wins,Notes", '"1,200", 300.0,x', Observed(0.25, 1200)),
        ("level;attempts;wins", "1.200;300", Observed(0.25, 1200)),
        ("level;Win Rate (%)", "25,0", Observed(0.25)),
        ("level\twin_rate\tplays", "0.25\t1 200", Observed(0.25, 1200)),
        ("level,attempts per win,wins", "4,300", Observed(0.25, 1200)),
    ],
)
def test_a_sheet_is_read_as_analytics_exports_it(header, cells, expected):
    mark = next(mark for mark in ";\t," if mark in header)
    found = _read("\r\n".join([header, "", *(f"{n}{mark}{cells}" for n in range(1, 12)), "12"]))
    assert found == {f"level_{n}": expected for n in range(1, 12)}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("level,attempts,wins\nlevle_3,5,2", "line 2: no level 'levle_3'; did you mean"),
        ("level,attempts,wins\n3,5,7", "line 2: 7 under 'wins' is more than 5 under 'attempts'"),
        ("level,attempts,wins\n3,5,2\n4,0,0", "results for 1 of the levels .* at least 10"),
        ("level,win_rate\n3,0.4\n3,0.4", "line 3: level_3 already has a row"),
        ("level,attempts,wins\n3,5,", "needs both 'attempts' and 'wins'"),
        ("level,attempts,wins\n3,5.5,2", "not a whole number"),
        ("level,attempts\n3,5", "needs the columns attempts and wins"),
        ("level,win_rate\n3,35\n4,0.3", "write 35% or 0.35"),
        ("level,win_rate\n3,low", "'low' will not do"),
        ("level,attempts_per_win\n3,0.4", "at least 1 attempt"),
    ],
)
def test_bad_data_gets_a_clear_message(text, words):
    with pytest.raises(simtiles.InputError, match=words):
        _read(text)


def test_a_game_that_cannot_be_won_is_refused():
    code, _, err = command(f"calibrate {ROOT}/scenarios/tapmerge.toml --data d.csv")
    assert code == 2 and "cannot be won" in err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "bot", "level"),
    [
        ("minesweeper", "scripted", "rows = 6\ncolumns = 6\nmines = {}"),
        ("bubble", "greedy", 'board = "a a b b c c a b"\nmove_limit = {}'),
    ],
)
def test_any_game_that_can_be_won_is_calibrated(game, bot, level):
    for number in range(1, 13):
        write(f"l/{number}.toml", level.format(number))
    table = {"game": game, "levels": "l/*", "bots": {bot: {}}}
    rates = quick_run(table, games=500, seed=7).summary.filter(metric="win_rate")["mean"]
    rows = (f"{number},{0.7 * rate:.4f}" for number, rate in enumerate(rates, 1))
    found = simtiles.calibrate(table, write("d.csv", "\n".join(["level,win_rate", *rows])), **QUICK)
    assert found.predictive and found.accuracy["errors"]["model"]["mean"] < 0.1
