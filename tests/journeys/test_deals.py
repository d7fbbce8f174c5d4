"""The luck of the deal, where it is known."""

import json
from pathlib import Path

import numpy as np
import pytest

import simtiles
from simtiles.studies.deals.luck import deal_share
from tests.support import command, write

CASUAL = {"casual": {"kind": "greedy", "mistakes": 0.3}}
SCORE = {"move_limit": 6, "colors": 5, "goals": {"score": 2400}}
JELLY = {"move_limit": 8, "colors": 4, "rows": 5, "columns": 5, "goals": {"jelly": True}}
JELLY |= {"jelly": "00000\n00000\n11111\n11111\n11111", "color_weights": [2, 1, 1, 1]}


def deals(game, rules, bots=CASUAL, **options):
    scenario = {"game": game, "rules": rules, "bots": bots, "games": 10}
    return simtiles.deals(scenario, **{"workers": 1, "report": False, **options})


def luck(found):
    return found.run.table("luck").row(0, named=True)


def test_the_share_is_1_where_the_deal_decides_and_0_where_it_is_fixed():
    found = deals("minesweeper", {"rows": 2, "columns": 2, "mines": 3}, {"random": {}}, tries=5)
    assert (luck(found)["deal_share"], luck(found)["kind"], luck(found)["harsh"]) == (1, 1, 0)
    (deal,) = deals("match3", SCORE, deals=3, tries=2, kindest=1, out="one").confirmed
    fixed = luck(
        deals(
            "match3",
            SCORE | {key: deal[key] for key in ("board", "refill_queue")},
            deals=300,  # fewer could have missed enough sure losses to make a share of 0.05
            out="fixed",
        )
    )
    assert fixed["low"] == 0 and fixed["high"] < 0.05
    assert fixed["kind_low"] < fixed["harsh_high"]  # picking on noise would part them


@pytest.mark.parametrize("tries", [4, 50])
def test_the_share_s_interval_covers_that_of_a_beta_distribution(tries):
    random, truth = np.random.default_rng(1), 1 / (1 + 2 + 3)
    found = [deal_share(random.binomial(tries, random.beta(2, 3, 200)), tries) for _ in range(600)]
    assert 0.92 <= np.mean([each.low <= truth <= each.high for each in found]) <= 0.98


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("match3", SCORE),
        ("match3", JELLY),
        ("match3", JELLY | {"start_with": ["line"], "refill_avoids": "new_runs"}),
        ("minesweeper", {"rows": 5, "columns": 5, "mines": 3, "first_click": "opening"}),
        ("bubble", {"columns": 5, "filled_rows": 2, "colors": 3, "move_limit": 9}),
    ],
)
def test_exported_deals_win_as_often_as_was_claimed(game, rules):
    deals(game, rules, deals=40, tries=20, kindest=1, harshest=1, export="d.jsonl")
    kind, harsh = map(json.loads, Path("d.jsonl").read_text().splitlines())
    assert kind["low"] > harsh["high"]
    for deal in (kind, harsh):
        given = {
            key: deal[key] for key in ("board", "refill_queue", "first_click") if deal.get(key)
        }
        scenario = {"game": game, "rules": rules | given, "bots": CASUAL, "games": 600, "seed": 9}
        again = simtiles.measure(scenario, workers=1).filter(metric="win_rate").row(0, named=True)
        assert again["low"] <= deal["high"] and deal["low"] <= again["high"]


@pytest.mark.parametrize("rules", [SCORE, JELLY])
def test_a_written_deal_is_the_game_of_that_number(rules):
    (deal,) = deals("match3", rules, deals=9, tries=2, kindest=1).confirmed
    scenario = {"game": "match3", "rules": rules, "bots": CASUAL}
    played = simtiles.replay(scenario, game=deal["deal"])
    given = {key: deal[key] for key in ("board", "refill_queue")}
    again = simtiles.replay(scenario, moves=[played["moves"][0]["move"]], overrides=given, seed=77)
    assert again["moves"][0]["board"] == played["moves"][0]["board"]


@pytest.mark.slow
def test_workers_change_nothing():
    one, two = (deals("match3", SCORE, deals=50, tries=30, workers=n, out=str(n)) for n in (1, 2))
    assert one.run.table("deals").equals(two.run.table("deals")) and luck(one) == luck(two)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--tries 1", "give 2 to"),
        ("--export d.jsonl", "say which deals"),
        ("--kindest 999", "give 0 to 200"),
    ],
)
def test_bad_flags_get_one_message(flags, words):
    code, _, err = command(f"deals {flags}", write("s.toml", "game = 'bubble'"))
    assert code == 2 and words in err
