from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simtiles import InputError
from simtiles.builtin.minesweeper.deductions import CLEAR, KNOWN, MINED
from simtiles.builtin.minesweeper.moves import BORDER, MINE
from simtiles.play.replay import trace_game
from tests.games.strategies import minesweeper
from tests.reference.minesweeper import Minesweeper, probabilities
from tests.support import Games, play_bot, play_moves, rows, scenario_of, table_of

SIZES = {"beginner": (9, 9, 10), "intermediate": (16, 16, 40), "expert": (16, 30, 99)}


def classic(size, first_click="safe"):
    return dict(
        zip(("rows", "columns", "mines"), SIZES[size], strict=True), first_click=first_click
    )


def mines_of(table, index=0):
    rules = table.batch.rules
    return table.batch.hidden[index].reshape(rules.rows + 2, -1)[1:-1, 1:-1] >= MINE


def after_digs(board, digs, bot="greedy"):
    table = table_of(scenario_of("minesweeper", {"board": board}, bot), 1)
    for dig in digs.split():
        table.actions[0] = table.batch.action(dig)
        table.batch.step(table.live, table.actions, False)
    return table


@settings(max_examples=150)
@given(minesweeper((2, 3, 5, 9)), st.integers(0, 10**6), st.sampled_from(["random", "greedy"]))
def test_move_by_move_against_the_slow_rules(rules, index, bot):
    scenario = scenario_of("minesweeper", rules, bot)
    table = table_of(scenario, 1, index)
    table.move()
    laid = set(map(tuple, np.argwhere(mines_of(table)).tolist()))

    def mines(allowed, count):
        assert laid <= set(allowed) and len(laid) == count
        return laid

    slow = Minesweeper(scenario.setups[0].rules.model_dump(), SimpleNamespace(mines=mines))
    trace, row = trace_game(scenario, scenario.setups[0], index)
    for move in trace["moves"]:
        assert move["rounds"] == slow.dig(tuple(map(int, move["move"].split(","))))
        assert (move["board"], move["score"], move["lives"]) == (
            slow.board(),
            slow.score,
            slow.lives,
        )
    assert trace["end"] == slow.end
    assert all(
        row[name] == slow.counters[name] for name in ("bbbv", "openings", "first_click_loss")
    )


@settings(max_examples=150)
@given(minesweeper((2, 3, 4)), st.integers(0, 10**6))
def test_probabilities_equal_brute_force(rules, index):
    table = table_of(scenario_of("minesweeper", rules), 1, index)
    table.move()
    while len(table.live):
        chances = table.batch.mine_chances()
        for cell, exact in probabilities(table.batch.board(), rules["mines"]).items():
            assert chances[cell] == pytest.approx(float(exact), abs=1e-12)
            assert (chances[cell] == 0, chances[cell] == 1) == (exact == 0, exact == 1)
        table.move()


def test_the_mine_count_matters():
    # The 1s share one mine, or have one each; the count of mines says which.
    one, two = (
        after_digs(board, "0,1 0,3") for board in (". . * . .\n. . . . .", "* . . . *\n. . . . .")
    )
    assert one.batch.mine_chances()[0].tolist() == [0, 0, 0.5, 0, 0]
    assert two.batch.mine_chances()[0].tolist() == pytest.approx([1 / 3, 0, 0, 0, 1 / 3])


@pytest.mark.parametrize("mines", [1500, 2500, 5000, 9000])
def test_probabilities_on_the_largest_board_add_up_to_the_mines(mines):
    rules = {"rows": 100, "columns": 100, "mines": mines, "lives": 10_000}
    table = table_of(scenario_of("minesweeper", rules), 1)
    for _ in range(700):
        table.move()
    chances = table.batch.mine_chances()
    assert chances.sum() == pytest.approx(mines, rel=1e-9)
    assert not mines_of(table)[chances == 0].any() and mines_of(table)[chances == 1].all()


@pytest.mark.parametrize(
    "bot", ["scripted", "greedy", "lookahead", {"kind": "lookahead", "nodes": 100, "mistakes": 0.1}]
)
def test_a_certain_cell_is_never_wrong(bot):
    table = table_of(scenario_of("minesweeper", classic("expert") | {"lives": 5}, bot), 200)
    batch, certain = table.batch, 0
    table.move()
    while len(live := table.live.copy()):
        actions = table.choose()
        for index in live[batch.games["proved"][live] > 0]:
            assert not mines_of(table, index).flat[actions[index]]
            certain += 1
        batch.step(live, actions, False)
        table.tally()
    known, inside = batch._memory[:, KNOWN], batch.hidden < BORDER
    assert not (inside & (known == MINED) & (batch.hidden < MINE)).any()
    assert not ((known == CLEAR) & (batch.hidden >= MINE)).any()
    assert certain > 10_000
    assert isinstance(bot, str) or batch.games["solver_capped"].sum() > 100


@pytest.mark.parametrize("bot", ["random", "scripted", "greedy", "lookahead"])
def test_layouts_that_look_the_same_get_the_same_move(bot):
    rng, moves = np.random.default_rng(1), set()
    for _ in range(12):
        grid = np.full((6, 6), ".")
        grid[[(0, 1), (1, 0), (1, 1)][rng.integers(3)]] = "*"
        grid[2:].flat[rng.choice(24, 6, replace=False)] = "*"
        table = after_digs("\n".join(map("".join, grid)), "0,0", bot)
        moves.add(int(table.choose()[0]))
    assert len(moves) == 1


def best_wins(layouts, cells, near):
    """The most layouts that any strategy wins, by trying everything."""
    options = [0]
    for cell in cells:
        groups = {}
        for layout in (layout for layout in layouts if cell not in layout):
            groups.setdefault(len(layout & near[cell]), []).append(layout)
        if len(groups) > 1:
            options.append(sum(best_wins(group, cells - {cell}, near) for group in groups.values()))
    return max(*options, 1)


@pytest.mark.parametrize(("height", "width", "mines"), [(3, 3, 3), (2, 5, 3), (3, 4, 2)])
def test_the_endgame_wins_as_many_layouts_as_can_be_won(height, width, mines):

    cells = {(r, c) for r in range(height) for c in range(width)}
    near = {
        (r, c): {(a, b) for a, b in cells if max(abs(a - r), abs(b - c)) == 1} for r, c in cells
    }
    layouts, won = [set(laid) for laid in combinations(sorted(cells - {(0, 0)}), mines)], 0
    for layout in layouts:
        board = "\n".join(
            "".join(".*"[(r, c) in layout] for c in range(width)) for r in range(height)
        )
        won += Games("minesweeper", 1, "lookahead", board=board)["won"][0]
    first = [[laid for laid in layouts if len(laid & near[0, 0]) == n] for n in range(4)]
    assert won == sum(best_wins(group, cells - {(0, 0)}, near) for group in first if group)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "games", "bbbv", "sd", "openings", "no_guess", "wins"),
    [
        ("beginner", 20_000, "15.82", 5.12, "2.77", ("0.547", 0.005), ("0.9165", 0.002)),
        ("intermediate", 10_000, "65.17", 11.68, "7.22", ("0.341", 0.007), ("0.779", 0.006)),
        ("expert", 10_000, "173.82", 19.49, "13.36", ("0.049", 0.004), ("0.378", 0.007)),
    ],
)
def test_published_figures(size, games, bbbv, sd, openings, no_guess, wins):
    played = Games("minesweeper", games, "greedy", **classic(size))
    assert played.agrees("bbbv", bbbv) and played.agrees("openings", openings)
    assert abs(played.measure("bbbv").sd - sd) <= 4 * sd / (2 * games) ** 0.5 + 0.005
    assert played.agrees("no_guess", no_guess[0], no_guess[1] / 1.96)
    assert played.agrees("win_rate", wins[0], wins[1] / 1.96)


@pytest.mark.parametrize(
    ("size", "wins"), [("beginner", "0.71"), ("intermediate", "0.38"), ("expert", "0.01")]
)
def test_single_cell_deductions_win_as_published(size, wins):
    assert Games("minesweeper", 5000, "scripted", **classic(size)).agrees("win_rate", wins)


@pytest.mark.slow
def test_lookahead_beats_greedy_on_the_same_boards():
    greedy, lookahead = (
        Games("minesweeper", 4000, bot, **classic("expert")) for bot in ("greedy", "lookahead")
    )
    gain = lookahead["won"].astype(int) - greedy["won"]
    assert gain.mean() > 3 * gain.std() / 4000**0.5


def test_an_unprotected_first_click_loses_at_the_mine_density():
    games = Games("minesweeper", 50_000, "greedy")
    assert games.agrees("first_click_loss", f"{10 / 81:.6f}")
    assert games.agrees("win_rate", f"{0.9165 * 71 / 81:.4f}", 0.001)


@pytest.mark.parametrize("bot", ["random", "scripted", "greedy", "lookahead"])
def test_the_largest_board_with_one_mine(bot):
    rules = {"rows": 100, "columns": 100, "mines": 1, "first_click": "opening"}
    games = Games("minesweeper", 20, bot, **rules)
    assert games["max_combo"].min() >= 9990
    assert bot == "random" or games["won"].all()


@pytest.mark.parametrize(
    ("first_click", "start", "most"),
    [
        ("unprotected", [0, 0], 81),
        ("safe", [4, 4], 80),
        ("opening", [0, 0], 77),
        ("opening", [4, 4], 72),
    ],
)
def test_the_densest_board(first_click, start, most):
    rules = {"first_click": first_click, "start": start}
    games = Games("minesweeper", 50, "greedy", mines=most, **rules)
    assert (games["moves"] == 1).all() and (games["score"] == 81 - most).all()
    assert games["won"].all() == (first_click != "unprotected")
    with pytest.raises(InputError, match=f"mines: .* at most {most};"):
        scenario_of("minesweeper", rules | {"mines": most + 1})


@pytest.mark.parametrize(("first_click", "kept"), [("safe", 1), ("opening", 9)])
def test_protection_keeps_only_its_cells_free_and_the_rest_are_equally_likely(first_click, kept):
    rules = {"rows": 5, "columns": 5, "mines": 8, "first_click": first_click, "start": [2, 2]}
    table = table_of(scenario_of("minesweeper", rules), 4000)
    table.move()
    shares = np.mean([mines_of(table, index) for index in range(4000)], axis=0)
    assert (shares == 0).sum() == kept and shares[2, 2] == 0
    assert np.abs(shares[shares > 0] - 8 / (25 - kept)).max() < 4 * 0.5 / 4000**0.5


def test_flags_are_only_marks():
    board = ". . . .\n. . . .\n. . . *"
    trace, _ = play_moves("minesweeper", "f2,3", board=board)
    assert (trace["end"], trace["moves"][0]["board"][2]) == (None, "# # # F")
    trace, _ = play_moves("minesweeper", "f0,1 f0,0 f1,1 f1,1 0,0", board=board)
    assert (trace["end"], trace["moves"][-1]["board"]) == ("won", rows("0 0 0 0\n0 0 1 1\n0 0 1 #"))
    assert play_moves("minesweeper", "f2,3 2,3", board=board)[0]["end"] == "mine"


def test_the_flood_does_not_wrap_round_an_edge():
    trace, _ = play_moves("minesweeper", "0,0", board=". . * . .\n. . * . .")
    assert trace["moves"][0]["board"] == ["0 2 # # #", "0 2 # # #"]


def test_a_mine_that_leaves_a_life_stays_shown_and_cannot_be_dug_again():
    trace, _ = play_moves("minesweeper", "0,0", board="* .\n. *", lives=2)
    assert (trace["end"], trace["moves"][0]["board"], trace["moves"][0]["rounds"]) == (
        None,
        ["* #", "# #"],
        [],
    )
    with pytest.raises(InputError, match="already open"):
        play_moves("minesweeper", "0,0 0,0", board="* .\n. *", lives=2)


def test_replay_marks_each_guess_with_its_probability():
    trace, row = play_bot("minesweeper", "greedy", board=". . . *\n. . . .")
    assert [move["guess"] for move in trace["moves"]] == [False, True]
    assert (trace["moves"][1]["mine_probability"], row["guesses"]) == (0.5, 1)
