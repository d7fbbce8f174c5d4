"""Tap-merge with goals, a move limit and revives."""

import numpy as np
import pytest

from simtiles import InputError
from simtiles.core.batch import WON
from tests.support import Games, first_moves, play_bot, play_moves, quick_run, scenario_of, table_of

# A tap on 0,0 makes a 3 of three 2s, for 60 points.
BOARD = {"board": "1 2 7\n2 5 8\n6 9 4", "refill_queue": [11, 12, 13, 14]}


def test_only_a_merge_meets_the_tile_goal():
    trace, _ = play_moves("tapmerge", "2,1 2,1 0,0", goals={"tile": 3}, **BOARD)
    assert [move["goals_left"]["tile"] for move in trace["moves"]] == [3, 3, 0]
    assert trace["end"] == "won"


def test_a_win_stands_with_an_empty_bar_and_pays_for_unused_moves():
    rules = {"energy": 1, "merge_energy": -1, "move_limit": 4, "leftover_score": 100, "revives": 1}
    trace, row = play_moves("tapmerge", "0,0", goals={"score": 60}, **rules, **BOARD)
    assert (trace["end"], row["score"], row["revives_used"], row["moves_left"]) == (
        "won",
        360,
        0,
        3,
    )


def test_revives_fill_an_empty_bar_so_many_times():
    trace, row = play_moves("tapmerge", "2,1 " * 7, energy=3, revives=2, revive_energy=2, **BOARD)
    assert [move["energy"] for move in trace["moves"]] == [2, 1, 2, 1, 2, 1, 0]
    assert (trace["end"], row["revives_used"]) == ("energy", 2)


@pytest.mark.parametrize("bot", ["greedy", "lookahead"])
def test_a_sure_win_comes_before_a_longer_cascade(bot):
    board = {"board": "1 2 11 12 13\n2 3 14 15 16\n3 17 18 19 30\n21 22 23 24 29\n25 26 27 40 30"}
    assert first_moves("tapmerge", "greedy", **board) == {"0,0"}
    rules = board | {"goals": {"tile": 31}, "move_limit": 1}
    assert (Games("tapmerge", 50, bot, **rules)["end"] == WON).all()


@pytest.mark.parametrize("bot", ["greedy", "lookahead"])
def test_a_win_by_a_second_merge_of_known_tiles_is_taken(bot):
    board = "3 1 3 2 3\n3 2 2 5 5\n4 6 6 4 2\n4 2 3 4 5\n5 3 1 6 3"
    assert (
        Games("tapmerge", 200, bot, board=board, goals={"tile": 7}, move_limit=1)["end"] == WON
    ).all()


def test_extra_moves_are_those_of_a_longer_limit():
    rules = {"goals": {"score": 1500}, "revives": 1, "energy": 2}
    scenario = {"game": "tapmerge", "rules": rules | {"move_limit": 8}, "bots": {"greedy": {}}}
    curves = quick_run(scenario | {"heat": True}, games=300).curves
    share = np.mean(Games("tapmerge", 300, "greedy", move_limit=12, **rules)["end"] == WON)
    assert 0 < share < 1
    assert curves.filter(name="win_beyond_limit", x=12)["y"].item() == pytest.approx(share)


def test_a_deal_is_written_with_its_refills_if_their_range_cannot_change():
    rules = {"refill_cap": 4, "refill_weights": "falling", "goals": {"tile": 7}, "move_limit": 20}
    written = table_of(scenario_of("tapmerge", rules), 1).batch.written_deal()
    trace, _ = play_bot("tapmerge", "scripted", **rules)
    moves = " ".join(move["move"] for move in trace["moves"])
    assert play_moves("tapmerge", moves, **rules | written)[0] == trace
    assert not table_of(scenario_of("tapmerge"), 1).batch.written_deal()["refill_queue"]


def test_a_plain_board_cannot_be_won():
    setup = scenario_of("tapmerge").setups[0]
    assert not setup.can_win and list(setup.game.ends) == ["energy"]


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ({"goals": {}}, "set at least one of score and tile"),
        ({"goals": {"score": 5}, "tile_score": 0}, "goals.score: nothing scores"),
        ({"goals": {"tile": 5}, "group_size": 26}, "nothing merges"),
    ],
)
def test_bad_levels(rules, reason):
    with pytest.raises(InputError, match=reason):
        scenario_of("tapmerge", rules)
