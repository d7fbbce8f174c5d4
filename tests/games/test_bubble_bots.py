"""How bots play bubble levels: for the goals, and on what a player sees."""

import numpy as np
import pytest
from hypothesis import given, settings

from simtiles.core.batch import WON
from tests.games.strategies import LEVELS
from tests.support import Games, first_moves, play_moves, scenario_of, table_of

SEEKERS = ["greedy", "lookahead"]


def outcomes(table):
    """The record of game 0 after each of its legal actions."""
    batch, first = table.batch, np.arange(1)
    saved, found = batch.games.copy(), {}
    for action in np.flatnonzero(batch.legal(first)[0]):
        batch.step(first, np.array([action]), False)
        found[action] = batch.games[:1].copy()[0]
        batch.games[:] = saved
    return found


@pytest.mark.slow
@pytest.mark.parametrize("bot", SEEKERS)
@settings(max_examples=120)
@given(rules=LEVELS["bubble"])
def test_a_win_in_plain_view_is_taken(bot, rules):
    board = rules["board"].replace("cloud", "pet").replace("fog", "pet")
    clear = rules.get("goals", {}).get("clear", {})
    if clear.keys() & {"cloud", "fog"}:
        return
    table = table_of(
        scenario_of("bubble", rules | {"board": board, "visible_rows": 0}, bot, max_moves=10), 1
    )
    while len(table.live):
        can_win = any(game["end"] == WON for game in outcomes(table).values())
        table.move()
        assert can_win == (table.row()["end"] == WON)


@pytest.mark.parametrize("bot", SEEKERS)
def test_a_sure_win_is_taken_before_a_larger_one_that_hangs_on_a_hidden_color(bot):
    rules = {
        "board": "a a+pet steel steel steel steel a+pet a a\n- - - - - .+cloud .+cloud -\n"
        "- - - - - - a - -",
        "goals": {"clear": {"pet": 1}},
        "colors": 2,
        "refill_queue": list("aaaa"),
    }
    assert (Games("bubble", 300, bot, move_limit=1, **rules)["end"] == WON).all()


@pytest.mark.parametrize("bot", SEEKERS)
def test_no_worth_outweighs_a_win(bot):
    rules = {"board": "a+pet a b b b a+gem a+gem", "goals": {"clear": {"pet": 1}}, "move_limit": 1}
    rules |= {"elements": {"gem": {"like": "pet", "worth": 1000}}, "refill_queue": ["a"]}
    assert (Games("bubble", 20, bot, **rules)["end"] == WON).all()


@pytest.mark.parametrize("bot", SEEKERS)
def test_a_goal_comes_before_a_larger_group(bot):
    rules = {"board": "a a a a a steel a a+pet b+pet", "refill_queue": list("ac"), "queue": 1}
    plain, seeking = (
        Games("bubble", 20, bot, move_limit=1, **rules | goals)
        for goals in ({}, {"goals": {"clear": {"pet": "all"}}})
    )
    assert (plain["popped"] == 6).all() and (seeking["popped"] == 3).all()


@pytest.mark.parametrize("bot", SEEKERS)
def test_bots_open_a_way_to_what_a_goal_needs(bot):
    rules = {
        "refill_queue": list("ac"),
        "queue": 1,
        "goals": {"clear": {"pet": 1}},
        "move_limit": 1,
    }
    for top, side in (("d b+pet d d d d d", [0, 1]), ("d d d d d b+pet d", [4, 5])):
        rules["board"] = f"{top}\na a steel steel a a"
        for move in first_moves("bubble", bot, 20, **rules):
            cleared = play_moves("bubble", move, **rules)[0]["moves"][0]["rounds"][0]["cleared"]
            assert [column for row, column in cleared if row == 1] == side


@pytest.mark.parametrize("bot", ["scripted", *SEEKERS])
def test_bots_swap_when_that_pops_and_not_otherwise(bot):
    rules = {"board": "a a b c d", "swap": True, "queue": 1, "goals": {"collect": {"a": 3}}}
    for queue, swaps in (("ea", True), ("ae", False), ("aa", False)):
        moves = first_moves("bubble", bot, 20, refill_queue=list(queue), **rules)
        assert {move.endswith("s") for move in moves} == {swaps}


@pytest.mark.parametrize("bot", SEEKERS)
def test_the_last_bubbles_of_a_wanted_color_are_kept_until_they_are_enough(bot):
    rules = {"board": "a a steel b c", "refill_queue": list("ab"), "queue": 1, "move_limit": 1}
    popped = [
        Games("bubble", 9, bot, goals={"collect": {"a": n}}, **rules)["popped"] for n in (3, 9)
    ]
    assert (popped[0] == 3).all() and (popped[1] == 0).all()


@pytest.mark.parametrize("bot", ["scripted", *SEEKERS])
@pytest.mark.parametrize(
    "boards",
    [
        [
            f"a b c d a\nb c d a\n{x}+cloud {x}+cloud c {y}+cloud {y}+cloud"
            for x, y in ("ab", "ba", "ee")
        ],
        [f"{top}\nb - a c\nb a - d c\na - - d" for top in ("a a a bomb b+pet", "e b+pet - e bomb")],
    ],
    ids=["colors", "rows"],
)
def test_bots_see_neither_a_hidden_color_nor_a_row_out_of_view(bot, boards):
    rules = {"visible_rows": 3, "scroll_gap": 4, "shooter_depth": 3, "swap": True, "queue": 2}
    rules |= {"refill_queue": list("abd"), "goals": {"top": 2}}
    tables = [table_of(scenario_of("bubble", rules | {"board": b}, bot), 200) for b in boards]
    first, *others = (table.batch.observe(table.live) for table in tables)
    assert all((seen[key] == first[key]).all() for seen in others for key in first)
    first, *others = (table.choose() for table in tables)
    assert all((chosen == first).all() for chosen in others)


@pytest.mark.parametrize("bot", SEEKERS)
def test_a_shaky_bot_passes_over_a_shot_that_needs_one_exact_angle(bot):
    """The large group lies behind a gap that only a few angles pass."""
    rules = {
        "board": "b b b a a a a b b\nsteel steel steel - - steel steel steel\n"
        "a a steel steel - steel steel steel steel",
        "refill_queue": list("ac"),
        "queue": 1,
        "collision": 0.8,
        "move_limit": 1,
    }
    steady, shaky = (Games("bubble", 400, bot, aim_error=e, **rules) for e in (0, 3))
    assert (steady["popped"] == 5).all()
    assert shaky["popped"].max() <= 5 and (shaky["popped"] == 3).mean() > 0.6


def test_what_a_plugin_sees():
    rules = {"board": "a stone3 b+cloud\nc+ice2 -", "rows": 3, "charge_every": 4, "swap": True}
    rules["goals"] = {"clear": {"stone": "all"}, "collect": {"b": 2}}
    table = table_of(scenario_of("bubble", rules), 1)
    seen = {key: value[0].tolist() for key, value in table.batch.observe(table.live).items()}
    assert seen["bubbles"] == [[0, -3, -4], [2, -1, -2], [-1, -1, -1]]
    assert (seen["layers_stone"][0], seen["layers_ice"][1]) == ([0, 3, 0], [2, 0, 0])
    assert (seen["left_stone"], seen["to_collect"][:2], seen["charge"]) == (3, [0, 2], 0)
    assert seen["angles"] == [*range(10, 171)] * 2
    table.batch.games["charge"] = 4
    assert table.batch.legal(table.live)[0].tolist() == [True] * 161 + [False] * 161
