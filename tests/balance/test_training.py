"""Fitting weights, the files that hold them, and what a bot says of its moves."""

import json
from pathlib import Path

import pytest

import simtiles
from simtiles.builtin.match3.bots.features import shipped_weights
from simtiles.stats import flags
from simtiles.store.shelf import Checkpoints
from tests.support import ROOT, cli, command, quick_run, write

SCENARIO = """
game = "match3"
games = 400
[rules]
rows = 6
columns = 6
colors = 5
move_limit = 6
goals.collect = { a = 16 }
[bots.mine]
kind = "trained"
"""
BLIND = "weights = { collected = 0, share_of_goals = 0, slowest_goal = 0 }\n"
QUICK = {"workers": 1, "report": False}


@pytest.mark.slow
def test_a_bot_that_ignores_the_goal_learns_it_and_the_file_plays_what_was_confirmed():
    found = simtiles.train(write("s.toml", SCENARIO + BLIND), save="w.json", rounds=6, workers=1)
    assert found.gained and found.gain["low"] > 0.03 and found.weights["collected"] > 0
    assert "which is a sure gain" in (found.run.path / "report.md").read_text()
    again = quick_run(
        write("s.toml", SCENARIO + 'weights = "w.json"'), seed=found.run.scenario.seed
    )
    fitted = found.run.scenario.by_key["main", "fitted", "mine"]
    assert again.digest_of(again.scenario.setups[0]) == found.run.digest_of(fitted)


def test_without_a_sure_gain_the_shipped_weights_are_saved():
    write(
        "s.toml", SCENARIO.replace("a = 16", "a = 1").replace('[bots.mine]\nkind = "trained"', "")
    )
    code, out, _ = command("train s.toml --save w.json --rounds 1")
    assert code == 0 and "no sure gain" in out
    assert json.loads(Path("w.json").read_text())["weights"] == shipped_weights()


@pytest.mark.slow
def test_an_interrupted_search_resumes_to_the_same_weights_on_any_workers(monkeypatch):
    scenario = write("s.toml", SCENARIO + BLIND)
    whole = simtiles.train(scenario, rounds=3, out="whole", workers=2, report=False)
    put = Checkpoints.put

    def keep_then_stop(checkpoints, key, rounds):
        put(checkpoints, key, rounds)
        assert len(rounds) != 2, "interrupted"

    monkeypatch.setattr(Checkpoints, "put", keep_then_stop)
    with pytest.raises(AssertionError, match="interrupted"):
        simtiles.train(scenario, save="w.json", rounds=3, **QUICK)
    assert not Path("w.json").exists()
    assert simtiles.train(scenario, rounds=3, **QUICK).run.digest == whole.run.digest


def test_an_edit_to_a_file_of_weights_is_never_answered_from_kept_games():
    stored = json.loads((ROOT / "tests/formats/weights-1/weights.json").read_text())
    write("w.json", json.dumps(stored))
    first = quick_run(write("s.toml", SCENARIO + 'weights = "w.json"'))
    assert quick_run("s.toml").manifest["timing"]["kept_games"] == 400
    write("w.json", json.dumps(stored | {"weights": {"collected": -1}}))
    second = quick_run("s.toml")
    assert second.manifest["timing"]["kept_games"] == 0 and second.digest != first.digest
    Path("w.json").unlink()
    assert "Verified" in cli("replay", second.path).out


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "there is no file"),
        ("[1]", "not a file of weights"),
        ('{"format": 2, "game": "match3", "weights": {}}', "upgrade simtiles"),
        ('{"format": 1, "game": "bubble", "weights": {}}', "for bubble"),
        ('{"format": 1, "game": "match3", "weights": {"tils": 1}}', "did you mean"),
        ('{"format": 1, "game": "match3", "weights": {"tiles": NaN}}', "finite"),
    ],
)
def test_a_bad_file_gets_a_clear_message(text, words):
    if text:
        write("w.json", text)
    code, _, err = command("run", write("s.toml", SCENARIO + 'weights = "w.json"'))
    assert code == 2 and words in err


def test_a_game_with_nothing_to_fit_is_refused():
    code, _, err = command(f"train {ROOT}/scenarios/bubble.toml --save w.json")
    assert code == 2 and "no bot whose weights" in err


@pytest.mark.parametrize("kind", ["greedy", "trained", "lookahead"])
def test_why_lists_the_move_played_first_with_parts_that_add_up(kind):
    scenario = write("s.toml", SCENARIO.replace("trained", kind))
    trace = simtiles.replay(scenario, why=True)
    for move in trace["moves"]:
        chosen, *others = move.pop("why")
        assert chosen["move"] == move["move"] and len(others) <= 2
        assert chosen["worth"] == pytest.approx(sum(chosen["for"].values()), abs=0.25)
        assert kind == "lookahead" or all(other["worth"] <= chosen["worth"] for other in others)
    assert trace == simtiles.replay(scenario)
    assert f"chose {trace['moves'][0]['move']}, worth" in cli("replay", scenario, "--why").out


def test_why_gives_what_a_move_collects_its_weight():
    rules = {
        "board": "a a b c\nc d a d\nd b c b\nb c d c",
        "goals": {"collect": {"a": 50}},
        "move_limit": 1,
    }
    bots = {"trained": {"weights": {"collected": 7}}}
    (move,) = simtiles.replay({"game": "match3", "rules": rules, "bots": bots}, why=True)["moves"]
    assert (move["move"], move["why"][0]["for"]["collected"]) == ("0,2-1,2", 21)


def test_a_bot_with_no_reasons_says_so():
    code, _, err = cli("replay", write("s.toml", SCENARIO.replace("trained", "random")), "--why")
    assert code == 2 and "gives no reasons" in err


def test_measure_gives_a_runs_summary_without_a_folder():
    scenario = write("s.toml", SCENARIO + "[variants.longer]\nmove_limit = 9")
    found = simtiles.measure(scenario, metrics=["p90(score)"], workers=1, chunk=150)
    assert not Path("reports").exists()
    assert found.equals(quick_run(scenario, metrics=["p90(score)"]).summary)
    assert found.equals(simtiles.measure(scenario, metrics=["p90(score)"], workers=1))


@pytest.mark.slow
def test_a_level_whose_rank_depends_on_the_bot_is_flagged():
    """A bot that ignores goals finds the one level that asks for a color hardest."""
    for number in range(1, 8):
        write(f"l/{number}.toml", f"goals.score = {1000 + 120 * number}")
    write("l/8.toml", "goals.collect = { a = 9 }")
    bots = {
        "keen": {"kind": "greedy", "goal_weight": 30},
        "blind": {"kind": "greedy", "goal_weight": -30},
    }
    rules = {"move_limit": 8, "colors": 6}
    run = quick_run(
        {"game": "match3", "levels": "l/*", "games": 2000, "rules": rules, "bots": bots},
        report=True,
    )
    assert set(flags.ranked_apart(run)) == {("8", "base", "blind")}
    assert "8 (harder for blind than for keen)" in (run.path / "report.md").read_text()
