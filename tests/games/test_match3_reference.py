"""The kernels against the slow rules, and against figures from elsewhere."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simtiles.builtin import find_game
from simtiles.play.replay import trace_game
from tests.games.strategies import RULES
from tests.reference.chance import Chance
from tests.reference.match3 import Match3
from tests.support import Games, agrees, scenario_of


@pytest.mark.slow
@settings(max_examples=400)
@given(RULES["match3"], st.integers(0, 10**6), st.sampled_from(["random", "scripted"]))
def test_move_by_move(typed, index, bot):
    scenario = scenario_of("match3", typed | {"gravity": "past"}, bot, max_moves=10)
    rules = scenario.setups[0].rules
    trace, row = trace_game(scenario, scenario.setups[0], index)
    spelled = rules.model_dump() | {"jelly": typed.get("jelly")}
    if rules.goals:
        spelled["goals"] |= typed["goals"]
    slow = Match3(spelled, Chance(1, index, rules.weights))
    assert trace["board"] == slow.board()
    for move in trace["moves"]:
        cells = (tuple(map(int, cell.split(","))) for cell in move["move"].split("-"))
        for ours, theirs in zip(move["rounds"], slow.play(*cells), strict=True):
            assert theirs.items() <= ours.items()
        assert (move["board"], move["score"]) == (slow.board(), slow.score)
        assert move["shuffled"] == slow.shuffled
        assert move["seconds_left"] == (slow.clock / 1000 if rules.time_limit else None)
        assert move.get("goals_left", {}) == {
            g.removesuffix("s"): n for g, n in slow.goals_left().items()
        }
        assert not rules.layout.floor or move["jelly"] == slow.jelly_rows()
    assert trace["end"] == (slow.end or "capped")
    counted = [c.name for c in find_game("match3").counters if c.trend != "varies"]
    counted.remove("longest_stall")  # which `test_stalls` follows
    assert {name: row[name] for name in counted} == {name: slow.counters[name] for name in counted}


def test_deals_with_no_run_agree_with_the_exact_count():
    games = Games("match3", 200_000, rows=5, columns=5, colors=5, time_limit=1)
    assert games.agrees("share(opening_rounds == 0)", "0.33382")  # OEIS A222924


def test_long_plain_games_agree_with_gym_match3():
    games = Games("match3", 100, specials=[], time_limit=0, move_limit=5000)
    assert games.agrees("cleared_per_move", "4.741", 0.019)
    assert games.agrees("rounds_per_move", "1.436", 0.005)
    assert games.agrees("legal_moves_per_move", "8.91", 0.08)
    # Rounds a move, with an sd of 0.79, were published to 0.005: about 25,000 moves.
    for combo, published in ((1, "0.696"), (2, "0.212"), (3, "0.065")):
        spread = np.sqrt(games.combos[combo] * (1 - games.combos[combo]))
        assert agrees(games.combos[combo], spread / 500_000**0.5, published, spread / 25_000**0.5)
