"""Elements and flow against recorded cases, and against the slow rules."""

import numpy as np
import pytest

from simtiles.play.replay import trace_game
from tests.games.element_strategies import Mechanic, invented
from tests.games.house_strategies import Kit
from tests.games.mechanic_strategies import Mover
from tests.reference.chance import Chance
from tests.reference.elements.game import Game
from tests.support import Games, cases, play_moves, scenario_of, table_of

CASES = cases("match3-elements") + cases("match3-mechanics")


def legal_moves(table):
    actions = np.flatnonzero(table.batch.legal(np.arange(1))[0])
    moves = map(table.batch.move, actions.tolist())
    # A swap is written once, smaller cell first.
    return sorted(
        m for m, action in zip(moves, actions, strict=True) if "-" not in m or action % 4 < 2
    )


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_recorded_cases(case):
    table = table_of(scenario_of("match3", case["rules"]), 1)
    assert legal_moves(table) == sorted(case["legal"])
    typed = " ".join(move["move"] for move in case["moves"])
    trace, _ = play_moves("match3", typed, **case["rules"])
    for ours, recorded in zip(trace["moves"], case["moves"], strict=True):
        ours["rounds"] = len(ours["rounds"])
        assert {key: ours[key] for key in recorded} == recorded
    assert trace["end"] == case["end"]


def same(ours, slow):
    """The slow rules give every grid and event; a trace, only those that the level has."""
    for key, value in slow.items():
        if key in ours:
            assert ours[key] == value, key
        else:
            assert not value or set(" ".join(value).split()) == {"."}, key


def agree(rules, index, bot, is_busy=False):
    scenario = scenario_of("match3", rules, bot, max_moves=8)
    setup = scenario.setups[0]
    trace, row = trace_game(scenario, setup, index)
    slow = Game(rules, Chance(1, index, setup.rules.weights))
    same(trace, slow.grids())
    if not slow.end:
        assert legal_moves(table_of(scenario, 1, index)) == slow.legal()
    for move in trace["moves"]:
        if len(move["rounds"]) > 100 and is_busy:
            return  # the slow rules would take a minute over it; simpler levels cover long chains
        rounds = slow.play(move["move"])
        for ours, theirs in zip(move["rounds"], rounds, strict=True):
            same(ours, theirs)
        same(move, slow.grids())
        assert (move["score"], move["shuffled"]) == (slow.score, slow.shuffled)
        assert move["seconds_left"] == (slow.clock / 1000 if rules["time_limit"] else None)
        assert move.get("goals_left", {}) == slow.goals_left()
    assert trace["end"] == (slow.end or "capped")
    counted = [counter.name for counter in setup.game.counters if counter.trend != "varies"]
    counted = [name for name in counted if name != "longest_stall"]  # which `test_stalls` follows
    slow.counters.update(moves_added=slow.moves_added, needed_limit=slow.needed_limit)
    assert {name: row[name] for name in counted} == {name: slow.counters[name] for name in counted}
    for name, left in slow.goals_left().items():
        assert row[f"unmet_{name}"] == (left > 0)


@pytest.mark.slow
@pytest.mark.parametrize("block", range(10))
def test_invented_levels_move_by_move(block):
    for seed in range(40 * block, 40 * block + 40):
        agree(invented(seed), seed, ("random", "greedy")[seed % 2])


@pytest.mark.slow
@pytest.mark.parametrize("block", range(10))
def test_levels_with_triggers_and_modern_specials_move_by_move(block):
    for seed in range(40 * block, 40 * block + 40):
        agree(invented(seed, Mechanic), seed, ("random", "greedy")[seed % 2])


@pytest.mark.slow
@pytest.mark.parametrize("block", range(10))
def test_levels_with_areas_counters_and_things_that_move_move_by_move(block):
    for seed in range(15 * block, 15 * block + 15):
        agree(invented(seed, Mover), seed, ("random", "greedy")[seed % 2], is_busy=True)


@pytest.mark.slow
@pytest.mark.parametrize("block", range(10))
def test_levels_with_the_rules_in_which_engines_differ_move_by_move(block):
    for seed in range(8 * block, 8 * block + 8):
        agree(invented(seed, Kit), seed, ("random", "greedy")[seed % 2], is_busy=True)


@pytest.mark.parametrize("bot", ["random", "scripted", "greedy", "lookahead"])
@pytest.mark.parametrize(
    "rules", [{}, {"move_limit": 12, "goals": {"collect": {"a": 25}, "score": 2000}, "colors": 5}]
)
def test_flow_plays_the_games_of_past_on_a_plain_board(rules, bot):
    past, flow = (Games("match3", 100, bot, gravity=way, **rules) for way in ("past", "flow"))
    assert past.keys() == flow.keys()
    assert all((past[column] == flow[column]).all() for column in past)
