"""What each release stored still opens, whole."""

import json
import re
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import simtiles
from tests.support import ROOT, cli, command, quick_run, write

FORMATS = ROOT / "tests/formats"
RUNS = [path.parent.relative_to(FORMATS).as_posix() for path in FORMATS.glob("*/*/run.json")]
RUNS.remove(ANSWERED := "commands-3/check-answered")  # which has no games


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(RUNS))
@pytest.mark.usefixtures("blank_charts")
def test_a_run_opens_reports_and_compares(name):
    run = simtiles.open_run(shutil.copytree(FORMATS / name, "run"))
    parts = [pl.read_parquet(path) for path in sorted(Path("run/games").iterdir())]
    stored = pl.concat(parts, how="diagonal").fill_null(0)
    stored = stored.rename({"unmet_crates": "unmet_crate"}, strict=False)
    assert_frame_equal(run.games.collect(), stored, check_column_order=False)
    assert len(stored) == sum(map(run.games_of, run.scenario.setups))
    summary, curves = run.summary, run.curves
    doubled = name == "crates-3/run"  # it has a figure under both its old name and its new
    assert len(summary) == len(pl.read_csv("run/summary.csv")) - doubled
    assert len(run.distributions)
    assert cli("compare", "run", "run").code == 0
    if not name.startswith("commands"):  # whose format another sample has
        assert cli("report", "run").code == 0

    Path("run/curves.csv").unlink()
    assert cli("report", "run").code == 0
    rebuilt = simtiles.open_run("run")
    assert rebuilt.digest == run.digest
    keys = ["level", "variant", "bot"]
    assert_frame_equal(
        *(s.select(*keys, "metric", "mean") for s in (rebuilt.summary, summary)),
        check_row_order=False,
    )
    assert_frame_equal(
        *(c.select(*keys, "name", "x", "y") for c in (rebuilt.curves, curves)),
        check_row_order=False,
    )

    for table in Path("run").glob("*.csv"):
        assert len(rebuilt.table(table.stem) if table.stem != "changes" else pl.read_csv(table))
    assert (rebuilt.manifest["study"] or {}) == (run.manifest["study"] or {})
    if not run.scenario.game.has_moves:
        return
    plugins = [f"--plugin={FORMATS / name}/../{file}" for file in run.manifest["plugins"]]
    code, _, err = cli("replay", "run", "--game", 3, *plugins)
    page = Path("run/report.html").read_text()
    if (version := run.manifest["versions"]["rules"]) != run.scenario.game.rules_version:
        assert code == 2 and f"version {version} of {run.scenario.game_name}'s rules" in err
        assert "cannot be replayed" in page and "simtiles replay" not in page
        assert cli("games", "run", "--export", "e.jsonl").code == 2
    else:
        assert code == 0 and "simtiles replay" in page


def test_a_check_that_played_nothing_keeps_its_verdicts_and_its_folder_is_used_again():
    shutil.copytree(FORMATS / "commands-3", ".", dirs_exist_ok=True)
    assert "its baseline answered" in cli("report", "check-answered").err
    stored = json.loads(Path("check-answered/run.json").read_text())["checks"]
    options = {"baseline": "baseline.json", "out": "check-answered", "workers": 1, "report": False}
    results = simtiles.check("pack.toml", **options).results
    assert [(r.metric, r.status, r.value) for r in results] == [
        (r["metric"], r["status"], pytest.approx(r["value"])) for r in stored
    ]


def test_the_weights_and_the_model_that_commands_saved_are_used():
    shutil.copytree(FORMATS / "commands-3", ".", dirs_exist_ok=True)
    bots = {"trained": {"weights": "weights.json"}}
    (setup,) = simtiles.load({"game": "match3", "bots": bots}).setups
    assert setup.settings.weights == json.loads(Path("weights.json").read_text())["weights"]
    write("live.toml", "players = 'players.json'\n" + Path("live.toml").read_text())
    predicted = quick_run("live.toml").table("players")["predicted"]
    assert list(predicted) == pytest.approx([1 - 0.09 * n for n in range(1, 11)], abs=0.15)


@pytest.mark.parametrize("number", ["1", "2"])
def test_an_older_tuning_keeps_its_verdict(number):
    shutil.copytree(FORMATS / number / "tune", "run")
    (stored,) = json.loads(Path("run/run.json").read_text())["study"]["outcomes"]
    (outcome,) = simtiles.open_run("run").manifest["study"]["outcomes"]
    assert stored.items() <= outcome.items() and stored["reached"]
    assert (outcome["status"], outcome["games"]) == ("nearest", 20)


def test_a_check_and_a_baseline_of_the_last_release_are_read_under_new_names():
    shutil.copytree(FORMATS / "crates-3", ".", dirs_exist_ok=True)
    run = simtiles.open_run("run")
    assert [result["metric"] for result in run.manifest["checks"]] == ["share(unmet_crate > 0)"]
    assert run.summary["metric"].is_unique().all() and "unmet_crate" in run.summary["metric"]
    write("s.toml", Path("s.toml").read_text().replace("unmet_crates", "unmet_crate"))
    (result,) = simtiles.check("s.toml", baseline="baseline.json", workers=1, report=False).results
    assert (result.status, result.base) == ("pass", run.manifest["checks"][0]["value"])


def test_a_baseline_that_holds_its_rules_plays_an_edited_level_as_it_was():
    shutil.copytree(FORMATS / "4", ".", dirs_exist_ok=True)
    options = {"baseline": "baseline.json", "report": False, "workers": 1}
    assert simtiles.check("scenario.toml", **options).status == "pass"
    found = simtiles.check("scenario.toml", overrides={"move_limit": 2}, **options).results
    changes = [result for result in found if result.against]
    assert {(r.status, r.edit) for r in changes} == {("fail", "move_limit 6 → 2")}
    assert all(result.diff_high < 0 and result.games > 10 for result in changes)


def test_a_run_that_stored_no_gravity_meant_past():
    run = simtiles.open_run(shutil.copytree(FORMATS / "1/match3-levels", "run"))
    assert {setup.rules.gravity for setup in run.scenario.setups} == {"past"}


def test_an_older_run_answers_to_the_crate_goal_s_new_name_and_keeps_its_targets():
    shutil.copytree(ROOT / "scenarios/tutorial", ".", dirs_exist_ok=True)
    old = simtiles.open_run(shutil.copytree(FORMATS / "2/tutorial", "reports/pack"))
    assert len(simtiles.games(old, "unmet_crate = 0")) > 0
    new = quick_run("pack.toml", games=10, out="new")
    assert "bottleneck_crate" in simtiles.compare(old, new, workers=1).table["metric"]
    code, _, err = command("run pack.toml --games 10")
    assert code == 0 and "Another version of simtiles" in err
    assert simtiles.open_run("reports/pack").table("levels")["target"].count() == 2


@pytest.mark.parametrize("number", ["1", "2", "3"])
def test_a_baseline_is_judged_against(number):
    shutil.copytree(FORMATS / number, ".", dirs_exist_ok=True)
    # One level has no vase, and so escapes the check.
    options = {"baseline": "baseline.json", "missing": "warn", "report": False, "workers": 1}
    verdicts = simtiles.check("scenario.toml", **options)
    entries = json.loads(Path("baseline.json").read_text())["entries"]
    stored = [e["metrics"].get(verdicts.results[0].metric, {}).get("mean") for e in entries]
    assert [r.base for r in verdicts.results if r.status != "skipped"] == pytest.approx(
        [mean for mean in stored if mean is not None]
    )
    assert not verdicts.count("fail")
    assert any("save it again" in note for note in verdicts.notes) == (number != "3")
    text = Path("scenario.toml").read_text()
    write("scenario.toml", text.replace("[bots.greedy]", "[bots.greedy]\ngoal_weight = 9"))
    edits = {result.edit for result in simtiles.check("scenario.toml", **options).results}
    assert any(re.match(r"greedy: .*goal_weight \S+ → 9", edit) for edit in edits)


@pytest.mark.slow
@pytest.mark.parametrize("number", ["1", "2", "3"])
@pytest.mark.usefixtures("blank_charts")
def test_a_model_predicts_as_it_did_from_the_games_that_it_was_made_for(number):
    shutil.copytree(FORMATS / f"players-{number}", ".", dirs_exist_ok=True)
    Path("run/players.csv").unlink()
    assert cli("report", "run").code == 0
    found = simtiles.open_run("run").table("players").select("predicted", "low", "high")
    assert found.row(0) == pytest.approx(tuple(json.loads(Path("predicted.json").read_text())))


@pytest.mark.parametrize("number", ["2", "3"])
def test_a_model_predicts_as_it_did_from_new_games(number):
    shutil.copytree(FORMATS / f"players-{number}", ".", dirs_exist_ok=True)
    assert command("run scenario.toml --out new").code == 0
    found = simtiles.open_run("new").table("players").select("predicted", "low", "high")
    assert found.row(0) == pytest.approx(tuple(json.loads(Path("predicted.json").read_text())))


def test_a_model_of_earlier_bots_is_refused():
    shutil.copytree(FORMATS / "players-1", ".", dirs_exist_ok=True)
    code, _, err = command("run scenario.toml")  # today's bots would mislead it
    assert code == 2 and "fitted on version 1 of match3" in err and "calibrate again" in err
    assert command("run scenario.toml --bot greedy").code == 0
