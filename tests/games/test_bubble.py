import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simtiles
from simtiles import InputError
from simtiles.play.replay import trace_game
from tests.games.strategies import bubble
from tests.reference.bubble import Bubble
from tests.reference.chance import Chance
from tests.support import (
    ROOT,
    Games,
    first_moves,
    play_moves,
    quick_run,
    scenario_of,
    table_of,
    write,
)

GRAZE = 1e-10


def shoot(board, angles, colors, **rules):
    return play_moves("bubble", angles, board=board, refill_queue=list(colors), **rules)


def landings(table):
    """Where each angle would land in game 0."""
    batch, saved, found = table.batch, table.batch.games.copy(), []
    for action in range(len(batch.rules.angles)):
        batch.step(np.arange(1), np.array([action]), True)
        found.append(
            (
                tuple(batch.last_round()["landed"]),
                batch.games["bank_shots"][0] > saved["bank_shots"][0],
            )
        )
        batch.games[:] = saved
    return found


@pytest.mark.slow
@settings(max_examples=120)
@given(bubble((2, 3, 6, 11)), st.integers(0, 10**6), st.sampled_from(["random", "greedy"]))
def test_move_by_move_against_the_slow_rules(rules, index, bot):
    scenario = scenario_of("bubble", rules, bot, max_moves=8)
    trace, row = trace_game(scenario, scenario.setups[0], index)
    slow = Bubble(scenario.setups[0].rules.model_dump(), Chance(1, index))
    assert trace["board"] == slow.board()
    for move in trace["moves"]:
        if slow.fly(move["angle"])[2] < GRAZE:
            return
        assert move["color"] == slow.queue[0]
        assert move["rounds"] == slow.play(move["angle"])
        assert (move["board"], move["score"]) == (slow.board(), slow.score)
        assert move["queue"] == ([] if slow.end or slow.moves == 8 else slow.queue)
    assert trace["end"] == (slow.end or "capped")
    assert all(
        row[counter.name] == slow.counters[counter.name] for counter in scenario.game.counters
    )


@pytest.mark.parametrize(
    ("pressure", "every", "collision"),
    [("none", 1, 1), ("row", 5, 1), ("row", 3, 0.6), ("ceiling", 3, 0.82)],
)
def test_every_angle_lands_where_a_fine_stepped_flight_does(pressure, every, collision):
    rules = {
        "columns": 7,
        "rows": 10,
        "filled_rows": 2,
        "shooter_depth": 11.3,
        "collision": collision,
    }
    scenario = scenario_of("bubble", rules | {"pressure": pressure, "pressure_every": every})
    table, slow = table_of(scenario, 1), Bubble(scenario.setups[0].rules.model_dump(), Chance(1, 0))
    for _ in range(6):
        table.move()
        slow.play(table.batch.notes()["angle"])
    assert table.batch.board() == slow.board() and not slow.end
    flights = [slow.fly(angle) for angle in scenario.setups[0].rules.angles]
    pairs = [
        (fast, (cell, walls > 0))
        for fast, (cell, walls, margin) in zip(landings(table), flights, strict=True)
        if margin >= GRAZE
    ]
    assert len(pairs) >= 155
    assert all(fast == stepped for fast, stepped in pairs)


def test_mirrored_boards_give_mirrored_landings():
    board = ["a b c d e f g", "b - c d - -", "c - - a - - -", "d - - b - -"]
    plain, mirrored = (
        landings(
            table_of(scenario_of("bubble", {"board": "\n".join(row[::way] for row in board)}), 1)
        )
        for way in (1, -1)
    )
    flipped = [((r, 6 - r % 2 - c), banked) for (r, c), banked in mirrored[::-1]]
    differing = [step + 10 for step in range(161) if plain[step] != flipped[step]]
    assert set(differing) <= {90}  # straight up, two cells tie


@settings(max_examples=100)
@given(bubble(), st.integers(0, 10**6))
def test_no_shot_lands_on_a_bubble_or_outside_its_row(rules, index):
    scenario = scenario_of("bubble", rules, max_moves=40)
    trace, _ = trace_game(scenario, scenario.setups[0], index)
    board = trace["board"]
    for move in trace["moves"]:
        row, column = move["rounds"][0]["landed"]
        assert 0 <= row <= len(board) and column >= 0
        assert row == len(board) or board[row].split()[column] == "-"
        assert (
            row < len(board)
            or move["rounds"][0]["cleared"]
            or column < len(move["rounds"][0]["board"][row].split())
        )
        board = move["board"]


def test_a_tie_goes_to_the_left_cell_and_a_group_pops():
    trace, row = shoot("b a a a b", "90", "a")
    (played,) = trace["moves"][0]["rounds"]
    assert (played["landed"], played["cleared"]) == ([1, 1], [[0, 1], [0, 2], [0, 3], [1, 1]])
    assert (row["score"], row["bubbles_left"]) == (40, 2)


def test_only_bubbles_with_no_path_to_the_top_drop():
    trace, row = shoot("b a a - c\n- d - c\n- - - - e", "87", "a", shooter_depth=10, collision=0.6)
    (played,) = trace["moves"][0]["rounds"]
    assert (played["landed"], played["dropped"]) == ([1, 2], [[1, 1]])
    assert played["board"][:3] == ["b - - - c", "- - - c", "- - - - e"]
    assert row["score"] == 3 * 10 + 20


def test_an_emptied_top_row_drops_all_and_an_empty_board_is_a_win_before_pressure():
    trace, _ = shoot("a a - - -\nb - - -\nc - - - -", "90", "a", pressure="row", pressure_every=1)
    assert trace["moves"][0]["rounds"][0]["dropped"] == [[1, 0], [2, 0]]
    assert trace["end"] == "won"


@pytest.mark.parametrize("pressure", ["row", "ceiling"])
def test_pressure_past_the_loss_line_is_noticed(pressure):
    rules = {"rows": 2, "pressure": pressure, "pressure_every": 1, "move_limit": 1}
    trace, _ = shoot("a - - - -\nb - - -", "90", "c", **rules)
    assert trace["end"] == "overflow"


def test_an_added_row_has_the_other_length():
    trace, _ = shoot("a - - - -", "90", "a", pressure="row", pressure_every=1)
    assert trace["moves"][0]["board"][:3] == ["a a a a", "a - a - -", "- - - -"]


def test_a_shot_below_the_last_row_is_saved_by_popping():
    assert shoot("b a a a b", "90", "a", rows=1)[0]["end"] is None
    assert shoot("b a a a b", "90", "c", rows=1)[0]["end"] == "overflow"


def test_colors_that_have_left_the_board_stop_coming():
    for index in range(20):
        trace = simtiles.replay({"game": "bubble", "bots": {"greedy": {}}}, game=index)
        boards = [trace["board"], *(move["board"] for move in trace["moves"])]
        assert all(
            move["color"] in "".join(board)
            for move, board in zip(trace["moves"], boards, strict=False)
        )
    trace, _ = shoot("a a a", "60 70 80 90 100 110", "", shot_colors="any", group_size=9)
    assert {move["color"] for move in trace["moves"]} != {"a"}


def test_the_flattest_shot_ends():
    _, row = shoot("a b", "1 179", "cd", min_angle=1, shooter_depth=100)
    assert (row["bank_shots"], row["bubbles_left"]) == (2, 4)
    with pytest.raises(InputError, match="from 10 to 170"):
        shoot("a b", "0", "c")


def test_aim_error_has_its_standard_deviation():
    table = table_of(scenario_of("bubble", {"aim_error": 4}), 20_000)
    table.batch.step(table.live, np.full(20_000, 80), False)
    errors = table.batch.games["angle"] - 80
    assert abs(errors.mean()) < 4 * 4 / 20_000**0.5
    assert abs(errors.std() - (16 + 1 / 12) ** 0.5) < 4 * 4 / 40_000**0.5  # rounding adds 1/12


def test_bots_aim_for_the_middle_of_the_widest_range():
    rules = {"board": "b c d e f g h b c a a", "refill_queue": ["a"], "colors": 8}
    cells = [cell for cell, _ in landings(table_of(scenario_of("bubble", rules), 1))]
    for move in first_moves("bubble", "scripted", **rules) | first_moves(
        "bubble", "greedy", **rules
    ):
        step = int(move) - 10
        runs = "".join(" x"[cell == cells[step]] for cell in cells)
        widest = max(map(len, runs.split()))
        assert cells[step] in ((1, 8), (1, 9))
        assert runs[step - (widest - 1) // 2 :].startswith("x" * widest)


def test_bots_do_not_see_beyond_the_queue():
    one, other = (
        table_of(
            scenario_of(
                "bubble", {"queue": 1, "refill_queue": list("ab" + later * 9)}, "lookahead"
            ),
            50,
        )
        for later in "cd"
    )
    assert (one.choose() == other.choose()).all()


@pytest.mark.slow
def test_skill_wins_and_aim_error_loses_on_the_example_scenario():
    rules = simtiles.load(ROOT / "scenarios/bubble.toml").setups[0].rules.model_dump()
    rates = [
        Games("bubble", 500, bot, **rules).measure("win_rate")
        for bot in ("random", "scripted", "greedy", "lookahead")
    ]
    assert (
        rates[0].high < rates[1].low
        and rates[1].mean <= rates[2].mean
        and rates[2].high < rates[3].low
    )
    shaky = [
        Games("bubble", 500, "greedy", **rules | {"aim_error": e}).measure("win_rate")
        for e in (0, 1.5, 4)
    ]
    assert shaky[0].low > shaky[1].high and shaky[1].low > shaky[2].high


@pytest.mark.parametrize(
    ("board", "reason"),
    [
        ("a - -\n- b", "at 1,1 floats"),
        ("- - -", "empty"),
        ("a b c\na b c", "row 1 has 3"),
        ("a x", "0,1 is 'x'"),
    ],
)
def test_bad_boards(board, reason):
    with pytest.raises(InputError, match=reason):
        scenario_of("bubble", {"board": board})


LEVEL = ["0 1 2 3 4 5 6 7", "  1 - - - - - 2"] + ["- - - - - - - -", "  - - - - - - -"] * 4


def frozen(*levels):
    write("pack.txt", "\n\n".join("\n".join(level) for level in levels) + "\n")
    return {"game": "bubble", "levels": "pack.txt", "games": 20}


def test_frozen_bubble_levels_load_with_that_games_rules():
    run = quick_run(frozen(LEVEL, [line.replace(" ", "") for line in LEVEL]))
    first, second = (setup.rules for setup in run.scenario.setups)
    assert run.scenario.names("level") == ["pack-1", "pack-2"] and first == second
    assert first.board == "a b c d e f g h\nb - - - - - c"
    assert (first.rows, first.collision, first.pressure_every) == (12, 0.82, 9)
    assert simtiles.load(frozen(LEVEL) | {"rules": {"rows": 11}}).setups[0].rules.rows == 11


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        ([LEVEL[0], "1 9 - - - - -", *LEVEL[2:]], "line 13: '9' is no color"),
        ([LEVEL[0], "1 - -", *LEVEL[2:]], "line 13: this row has 3 cells"),
        (LEVEL[:9], "line 20: the level has 9 rows"),
        ([*LEVEL[:4], "- - - 3 - - - -", *LEVEL[5:]], "line 16: bubble 4 of this row floats"),
    ],
)
def test_a_malformed_level_is_reported_with_its_file_level_and_line(broken, message):
    with pytest.raises(InputError, match=f"pack.txt: level 2, {message}"):
        simtiles.load(frozen(LEVEL, broken))
