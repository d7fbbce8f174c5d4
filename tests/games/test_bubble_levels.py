"""The rules of bubble levels: goals, elements, swaps, scrolling and the charged shot."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simtiles
from simtiles import InputError
from simtiles.builtin.bubble.rules import BubbleRules
from simtiles.play.replay import trace_game
from tests.games.strategies import LEVELS
from tests.games.test_stalls import longest
from tests.reference.bubble import Bubble
from tests.reference.chance import Chance
from tests.support import Games, cases, play_moves, quick_run, scenario_of, table_of

GRAZE = 1e-10


def trimmed(board):
    board = list(board)
    while board and set(board[-1].split()) == {"-"}:
        board.pop()
    return board


@pytest.mark.parametrize("case", cases("bubble-levels"), ids=lambda case: case["name"])
def test_the_cases(case):
    trace, _ = play_moves("bubble", " ".join(m["move"] for m in case["moves"]), **case["rules"])
    played = [
        {
            "move": move["move"],
            "landed": move["rounds"][0]["landed"],
            "rounds": len(move["rounds"]),
            "score": move["score"],
            "board": trimmed(move["board"]),
        }
        for move in trace["moves"]
    ]
    assert (played, trace["end"]) == (case["moves"], case["end"])


def compare_with_the_slow_rules(rules, index, bot):
    scenario = scenario_of("bubble", rules, bot, max_moves=8)
    trace, row = trace_game(scenario, scenario.setups[0], index)
    slow = Bubble(scenario.setups[0].rules.model_dump(), Chance(1, index))
    assert trimmed(trace["board"]) == trimmed(slow.board())
    left = [list(slow.goals_left().values())]
    for move in trace["moves"]:
        if slow.fly(move["angle"])[2] < GRAZE:
            return
        rounds = slow.play(move["angle"], move["move"].endswith("s"))
        for ours, theirs in zip(move["rounds"], rounds, strict=True):
            assert trimmed(ours["board"]) == trimmed(theirs.pop("board"))
            assert {key: ours[key] for key in theirs} == theirs
        assert (trimmed(move["board"]), move["score"]) == (trimmed(slow.board()), slow.score)
        assert move["queue"] == ([] if slow.end or slow.moves == 8 else slow.queue)
        assert move.get("goals_left", {}) == slow.goals_left()
        assert move.get("charge", 0) == slow.charge
        left.append(list(slow.goals_left().values()))
    slow.counters["longest_stall"] = longest(left) if left[0] else 0
    assert trace["end"] == (slow.end or "capped")
    of_goals = ("left_", "unmet_", "moves_left", "goal_left", "nearly_met", "needed_limit")
    names = [each.name for each in scenario.game.counters if not each.name.startswith(of_goals)]
    assert {name: row[name] for name in names} == {name: slow.counters[name] for name in names}


@pytest.mark.slow
@settings(max_examples=150)
@given(LEVELS["bubble"], st.integers(0, 10**6), st.sampled_from(["random", "greedy"]))
def test_move_by_move_against_the_slow_rules(rules, index, bot):
    compare_with_the_slow_rules(rules, index, bot)


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["random", "scripted", "greedy", "lookahead"])
@pytest.mark.parametrize("pressure", ["row", "ceiling"])
def test_a_levels_kernels_play_a_plain_board_as_its_own_do(bot, pressure, monkeypatch):
    rules = {"pressure": pressure, "aim_error": 2, "move_limit": 40, "leftover_score": 5}
    plain = Games("bubble", 30, bot, **rules)
    monkeypatch.setattr(BubbleRules, "is_plain", False)
    level = Games("bubble", 30, bot, **rules)
    assert all((plain[column] == level[column]).all() for column in plain)


def test_the_tallest_and_widest_board_plays_at_the_flattest_angles():
    rules = {"columns": 30, "odd_rows": "full", "filled_rows": 99, "scroll_gap": 30, "min_angle": 1}
    games = Games("bubble", 2, "greedy", max_moves=5, colors=2, **rules)
    assert (games["popped"] >= 3 * 4).all()  # with two colors, it can nearly always pop


def test_drawn_cells_are_even_and_differ_from_game_to_game():
    table = table_of(scenario_of("bubble", {"board": "a . .+ice", "colors": 4}), 4000)
    top = table.batch.observe(table.live)["bubbles"][:, 0]
    counts = np.bincount(4 * top[:, 1] + top[:, 2])
    assert (top[:, 0] == 0).all() and len(counts) == 16
    assert abs(counts - 250).max() < 4 * (250 * 15 / 16) ** 0.5


def test_goals_are_measured_by_hand():
    rules = {"board": "a a stone2 - b\n- - - -", "refill_queue": ["a"], "move_limit": 1}
    goals = {"top": 3, "clear": {"stone": "all"}, "collect": {"a": 4}, "score": 20}
    trace, row = play_moves("bubble", "94", goals=goals, **rules)
    assert trace["moves"][0]["goals_left"] == {"score": 0, "collect": 1, "stone": 1, "top": 1}
    assert [row[f"left_{name}"] for name in ("score", "collect", "stone", "top")] == [
        0,
        2500,
        5000,
        3334,
    ]
    assert (trace["end"], row["goal_left"], row["nearly_met"]) == ("moves", 5000, 1)


@pytest.mark.parametrize("free", [False, True])
def test_extra_moves_and_lower_limits_are_read_off_one_run_exactly(free):
    rules = {
        "goals": {"top": 9},
        "colors": 4,
        "charge_every": 2,
        "free_fireball": free,
        "swap": True,
    }
    scenario = {"game": "bubble", "rules": rules | {"move_limit": 6}, "bots": {"greedy": {}}}
    curves = quick_run(scenario | {"heat": True}, games=200).curves
    for name, limit in (("win_by_moves", 4), ("win_beyond_limit", 9)):
        share = (Games("bubble", 200, "greedy", move_limit=limit, **rules)["end"] == 1).mean()
        assert 0 < share < 1
        assert curves.filter(name=name, x=limit)["y"].item() == pytest.approx(share)


def test_heat_shows_what_a_goal_still_needs():
    rules = {"board": "a b c+pet d\nb steel a", "goals": {"clear": {"pet": 1}}, "move_limit": 1}
    heat = quick_run(
        {"game": "bubble", "rules": rules | {"group_size": 9}, "heat": True}, games=9
    ).table("heat")
    needed = heat.filter(name="needed_on_losses", value=1)
    assert needed.select("row", "column").rows() == [(0, 2)]


def test_a_plain_board_has_none_of_a_levels_columns():
    plain, level = (scenario_of("bubble", rules).game for rules in ({}, {"swap": True}))
    assert {c.name for c in level.counters} - {c.name for c in plain.counters} == {"swaps"}
    assert not {"goal_left", "fireballs", "swaps"} & {counter.name for counter in plain.counters}


def test_rows_follow_scroll_gap_unless_they_are_set():
    variants = {"scrolls": {"scroll_gap": 5}, "low": {"scroll_gap": 5, "rows": 9}}
    scenario = simtiles.load({"game": "bubble", "variants": variants})
    assert [setup.rules.rows for setup in scenario.setups] == [11, 100, 9]


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ({"board": "a - -\n- stone"}, "board: the stone at 1,1 floats"),
        ({"board": "a - -\n- anchor"}, "the anchor at 1,1 floats; put something beside it"),
        ({"board": "a -+ice"}, r"cell 0,1 is '-\+ice', but ice lies on a bubble"),
        ({"board": "a ice"}, r"write a\+ice"),
        ({"board": "a b+stone"}, "stone fills a cell"),
        ({"board": "a stoen"}, "cell 0,1 .* did you mean 'stone'"),
        ({"board": "a stone100"}, "100 layers; give 1 to 99"),
        ({"board": "a b+"}, r"cell 0,1 is 'b\+'"),
        ({"board": "steel steel"}, "won at once"),
        ({"board": "a b\na b"}, 'give it 1, or set odd_rows = "full"'),
        ({"board": "a b", "goals": {"clear": {"pet": "all"}}}, "goals.clear.pet: there is no pet"),
        ({"board": "a b+pet", "goals": {"clear": {"pet": 2}}}, "only 1 pet"),
        ({"board": "a b", "goals": {"top": 3}}, "only 2 cells"),
        ({"goals": {"collect": {"h": 1}}}, "only 0 of color h"),
        ({"goals": {"top": "most"}}, 'goals.top: .* write a count .* or "all"'),
        ({"goals": {}}, "set at least one of score, collect, clear and top"),
        ({"goals": {"score": 1}, "pop_score": 0, "drop_score": 0}, "nothing scores"),
        ({"goals": {"top": 1}, "pressure": "row"}, "another top row"),
        ({"scroll_gap": 5, "pressure": "ceiling"}, "has no pressure"),
        ({"scroll_gap": 1}, "give 2 to 30"),
        ({"swap": True, "queue": 0}, "no next bubble"),
        ({"elements": {"bomb": {"hit_by": ["blast"]}}}, 'add "touch"'),
        ({"elements": {"stone": {"shields": True}}}, "only a rider has this"),
        ({"elements": {"ice": {"on_break": {"place": "popped"}}}}, "only a piece"),
        ({"elements": {"top": {"slot": "piece"}}}, "stands for a tile, a cell or a goal"),
    ],
)
def test_bad_levels(rules, reason):
    with pytest.raises(InputError, match=reason):
        scenario_of("bubble", rules)


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ({"board": "a steel", "goals": {"top": "all"}}, "nothing breaks what is at (0,1)"),
        ({"board": "a anchor", "goals": {"clear": {"anchor": 1}}}, "the anchor goal cannot be met"),
        ({"board": "a b", "goals": {"collect": {"a": 9}}, "move_limit": 7}, "7 shots cannot bring"),
    ],
)
def test_a_goal_that_no_game_can_meet_is_pointed_out(rules, reason):
    setup = scenario_of("bubble", rules).setups[0]
    assert reason in setup.game.concerns(setup.rules)[0]
    eased = rules | {
        "board": rules["board"].replace("steel", "stone"),
        "charge_every": 2,
        "move_limit": 8,
    }
    assert not setup.game.concerns(scenario_of("bubble", eased).setups[0].rules)


def test_all_colors_come_once_the_board_is_bare():
    rules = {"board": "a a", "colors": 2, "queue": 0, "goals": {"collect": {"b": 3}}}
    games = Games("bubble", 50, "greedy", rows=19, **rules)
    assert (games["end"] == 1).mean() > 0.5
    assert "color b is not on the board" in games.setup.game.concerns(games.setup.rules)[0]


def test_illegal_swaps_are_refused():
    with pytest.raises(InputError, match="no swap"):
        play_moves("bubble", "90s")
    rules = {"board": "b a a a b", "refill_queue": ["a"], "charge_every": 1, "swap": True}
    with pytest.raises(InputError, match=r"move 2 .* a fireball is due"):
        play_moves("bubble", "90 90s", **rules)
