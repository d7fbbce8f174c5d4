"""The rules in which engines differ: boards with known outcomes, and draws in distribution."""

from itertools import product

import pytest
from scipy.stats import chisquare

from tests.games.element_strategies import invented
from tests.games.house_strategies import Kit
from tests.games.test_mechanics import BOARD, after, assert_even, cells_with, grid, layer, outcomes
from tests.logs import export, verify, without
from tests.support import Games

# As on BOARD, but the move 0,2-1,2 makes four in the top row.
FOUR = ["a a b a", "c d a d", "d b c b", "b c d c"]
# The move 2,1-2,2 clears the top three cells of column 2, each with two alike to its left.
COLUMN = ["c c a d", "d d a c", "b a b d", "b c d c"]
COLUMN_RULES = {"board": grid(COLUMN), "colors": 4, "refill_queue": []}
THREE = [[0, 0], [0, 1], [0, 2]]


def first_round(*move, **rules):
    return after(*move, **rules)[0]["rounds"][0]


def row(number):
    return [[number, column] for column in range(4)]


def new_column(trace):
    """Bottom up."""
    board = trace["moves"][0]["rounds"][0]["board"]
    return "".join(board[r].split()[2] for r in (2, 1, 0))


@pytest.mark.slow
def test_new_runs_draws_each_tile_by_weight_among_the_colors_not_barred():
    shares, games = {"a": 0.5, "b": 0.3, "c": 0.2}, 3000
    rules = COLUMN_RULES | {"color_weights": [5, 3, 2, 0], "refill_avoids": "new_runs"}
    counts = outcomes(rules, new_column, ["2,1-2,2"], games)
    expected = {
        x + y + z: games * shares[x] * shares[y] * shares[z] / (1 - shares[x] if x == y else 1)
        for x, y, z in product(shares, repeat=3)
        if not x == y == z
    }
    assert counts.keys() == expected.keys()
    assert chisquare([counts[key] for key in expected], list(expected.values())).pvalue > 0.001


@pytest.mark.parametrize(
    ("avoids", "colors"),
    [
        ("new_runs", ["abcd", "abcd", "abcd"]),
        ("runs_from_left", ["acd", "abc", "abd"]),
        ("near_spawners", ["abd", "abd", "abd"]),
        ("mirrored", ["abc", "ab", "ac"]),
    ],
)
def test_each_way_to_avoid_runs_bars_its_own_colors(avoids, colors):
    columns = outcomes(COLUMN_RULES | {"refill_avoids": avoids}, new_column, ["2,1-2,2"], 200)
    assert ["".join(sorted(set(seen))) for seen in zip(*columns, strict=True)] == colors
    # The d to the right of the spawner sets that color's count back to 1.
    runs = {column for column in columns if len(set(column)) == 1}
    assert runs == ({"ddd"} if avoids == "near_spawners" else set())


def test_tiles_of_the_queue_may_make_a_run():
    assert first_round(refill_avoids="new_runs", refill_queue=list("eee"))["board"][0] == "e e e c"


def test_the_tiles_that_fill_an_opening_avoid_runs_too():
    rules = {"board": "_ d e\n_ f g\n_ h d", "colors": 8, "color_weights": [1, 1, 1] + [0] * 5}
    for avoids, cascades in (("nothing", True), ("new_runs", False)):
        games = Games("match3", 200, **rules, dead_board="end", refill_avoids=avoids)
        assert games["opening_rounds"].any() == cascades


def test_a_tile_that_becomes_a_special_scores_and_is_collected():
    move, _ = after(board=grid(FOUR), count_made=True, goals={"collect": {"a": 10}})
    assert (move["score"], move["goals_left"]) == (120, {"collect": 6})
    assert move["board"][0].split()[2] == "a-"


def test_an_emptied_special_scores_extra():
    assert after(board=grid(BOARD, at_00="a|"), special_score=7)[0]["score"] == 6 * 30 + 7


def test_so_does_each_that_a_rainbow_made():
    board = grid(BOARD, at_33="@", at_23="b*")
    move, _ = after("3,3-2,3", board=board, bomb_radius=0, special_score=7)
    assert move["score"] == 5 * (30 + 7) + 3 * 30  # the rainbow and four b, then a run of a


def test_a_line_made_in_a_cascade_clears_the_way_of_the_swipe():
    rules = {"board": grid(FOUR), "refill_queue": list("bbbefg"), "line_direction": "swipe"}
    assert after("0,2-0,3", **rules)[0]["rounds"][1]["made"] == [{"cell": [0, 0], "tile": "b-"}]


def test_after_a_tap_it_clears_across():
    rules = {"board": grid(BOARD, at_30="|"), "special_colors": False, "line_direction": "swipe"}
    move, _ = after("3,0", **rules, refill_queue=list("eeeefgh"))
    assert move["rounds"][1]["made"] == [{"cell": [3, 0], "tile": "-"}]


def test_only_the_first_groups_of_a_round_make_a_special():
    played = first_round(board="a a b a\nb b a b\nd c d c\nc d c d", specials_per_round=1)
    assert played["made"] == [{"cell": [1, 2], "tile": "b-"}] and len(played["cleared"]) == 7


def test_a_run_with_a_special_only_fires():
    board = grid(FOUR, at_00="a-", at_10="crate")
    played = first_round(board=board, run_with_special="only_fires")
    assert (played["cleared"], played["made"], played["hit"]) == (row(0), [], [])


@pytest.mark.parametrize(
    ("rule", "cleared", "floor"), [("removed", row(0), "."), ("stays", THREE, "jelly1")]
)
def test_a_blasted_rainbow_need_not_fire(rule, cleared, floor):
    board = grid(BOARD, at_00="a-", at_03="@")
    played = first_round(board=board, floor=layer(at_03="jelly"), blasted_rainbow=rule)
    assert (played["cleared"], played["fired"]) == (cleared, [[0, 0]])
    assert played["floor"][0].split()[3] == floor


def test_a_rainbow_that_stays_is_not_painted():
    board = grid(BOARD, at_00="a-", at_03="@")
    move, _ = after(board=board, floor=layer(at_00="carpet"), blasted_rainbow="stays")
    assert move["floor"][0] == "carpet1 carpet1 carpet1 ."


def test_a_second_blast_leaves_out_the_cell_where_a_rainbow_stayed():
    rules = {"blasts": {"line": {"columns": [0], "twice": True}}, "blasted_rainbow": "stays"}
    move, _ = after(board=grid(BOARD, at_00="a-", at_20="@"), **rules)
    assert move["rounds"][1]["cleared"] == [[0, 0], [1, 0]]  # the rainbow has fallen to 3,0


def test_a_blast_that_met_only_such_a_rainbow_is_over():
    rules = {"board": grid(BOARD, at_10="mine", at_11="@"), "belts": [["1,1", "3,3"]]}
    rules["elements"] = {"mine": {"slot": "piece", "on_break": {"blast": {"cells": ["0,1"]}}}}
    move, _ = after(**rules, blasted_rainbow="stays")
    assert len(move["rounds"]) == 1 and move["board"][3] == "b c d @"


def test_a_rainbow_may_only_make_specials():
    board = grid(BOARD, at_33="@", at_23="b*")
    played = first_round("3,3-2,3", board=board, rainbow_only_makes=["bomb"])
    assert played["cleared"] == played["fired"] == [[2, 3]]
    assert played["board"] == ["a a b* e", "c d a c", "d b* c d", "b* c d b*"]


def test_it_leaves_no_rider_on_a_special_that_has_no_color():
    rules = {"board": grid(BOARD, at_33="@", at_23="*", at_10="c+key"), "special_colors": False}
    played = first_round("3,3-2,3", **rules, rainbow_only_makes=["bomb"])
    assert played["board"] == ["a a b e", "c+key1 d a *", "d b * d", "b * d *"]  # c is commonest


def test_specials_that_a_pair_hits_need_not_fire():
    board = grid(BOARD, at_30="b-", at_31="c-", at_33="c|")
    played = first_round("3,0-3,1", board=board, pairs_chain=False)
    assert (played["cleared"], played["fired"]) == (row(3), [[3, 0], [3, 1]])


@pytest.mark.parametrize(
    ("lines", "rows", "columns"), [("--", [2, 3], []), ("||", [], [0, 1, 2]), ("-|", [3], [0])]
)
def test_parallel_lines_have_an_area_of_their_own(lines, rows, columns):
    board = grid(BOARD, at_30="b" + lines[0], at_31="c" + lines[1])
    played = first_round("3,0-3,1", board=board, blasts={"parallel_lines": {"rows": [-1, 0, 1]}})
    cells = product(range(4), repeat=2)
    assert played["cleared"] == [[r, c] for r, c in cells if r in rows or c in columns]


def test_so_have_two_propellers():
    rules = {"blasts": {"propeller_propeller": {"cells": ["-3,2"]}}}
    played = first_round("3,0-3,1", board=grid(BOARD, at_30="b^", at_31="c^"), **rules)
    assert played["cleared"] == [[0, 3], [3, 0], [3, 1]]


def test_a_carried_special_may_fire_where_it_lay_too():
    board = grid(BOARD, at_30="b^", at_31="c-", at_03="crate")
    assert first_round("3,0-3,1", board=board, carried_special_fires=True)["cleared"] == [
        *THREE,
        *row(3),
    ]


def test_a_propeller_that_aims_at_blockers_takes_a_cover_before_the_goal():
    rules = {"board": grid(BOARD, at_00="a^", at_22="crate"), "cover": layer(at_30="lock")}
    played = first_round(**rules, goals={"crates": True}, propeller_aim="blockers")
    assert played["hit"] == [{"cell": [3, 0], "element": "lock"}]


@pytest.mark.parametrize(
    ("piece", "hit_by", "hit"), [("crate", [], "crate"), ("c", ["removal"], "net")]
)
def test_a_propeller_takes_what_keeps_it_from_a_needed_floor(piece, hit_by, hit):
    net = {"slot": "cover", "shields": False, "spares_floor": True, "hit_by": hit_by}
    rules = {"board": grid(BOARD, at_00="a^", at_33=piece, at_30="rock"), "goals": {"jelly": True}}
    rules |= {"cover": layer(at_33="net"), "floor": layer(at_33="jelly"), "elements": {"net": net}}
    hits = outcomes(rules, lambda x: x["moves"][0]["rounds"][0]["hit"][0]["element"], games=30)
    assert hits.keys() == {hit}


def test_a_redeal_may_leave_the_specials():
    rules = {"board": "a b c d\ne f g h\na b c d\ne f g* h", "dead_board": "redeal_plain"}
    boards = outcomes(rules, lambda trace: tuple(trace["board"]), moves=(), games=10)
    assert len(boards) == 10 and {board[3].split()[2] for board in boards} == {"g*"}


def test_a_wall_may_part_a_run_and_its_neighbors():
    rules = {"board": grid(FOUR, at_10="crate", at_11="crate"), "walls": ["0,2-0,3", "0,0-1,0"]}
    played = first_round(**rules, walls_stop_runs=True)
    assert (played["cleared"], played["made"]) == (THREE, [])
    assert played["hit"] == [{"cell": [1, 1], "element": "crate"}]


def test_a_lock_may_go_with_its_tile_and_spare_the_floor():
    rules = {"cover": layer(at_00="lock"), "floor": layer(at_00="jelly", at_01="jelly")}
    played = first_round(**rules, elements={"lock": {"shields": False, "spares_floor": True}})
    assert played["cleared"] == THREE
    assert (played["cover"][0], played["floor"][0]) == (". . . .", "jelly1 . . .")


@pytest.mark.parametrize(("hits_floor", "left"), [(False, "jelly1 . . ."), (True, ". . . .")])
def test_a_piece_may_pass_a_hit_on_to_the_floor(hits_floor, left):
    rules = {"board": grid(BOARD, at_10="crate"), "floor": layer(at_10="jelly")}
    played = first_round(**rules, elements={"crate": {"shields": False, "hits_floor": hits_floor}})
    assert played["floor"][1] == left


@pytest.mark.parametrize(("every", "second"), [(False, ". . . ."), (True, "carpet1 " * 3 + ".")])
def test_a_swap_may_paint_with_both_its_runs(every, second):
    rules = {"board": "a a b c\nb b a d\nc d c a\nd c d b", "floor": layer(at_00="carpet")}
    assert first_round(**rules, paints_every_run=every)["floor"][1] == second


def test_removal_takes_nothing_from_an_empty_cell():
    rules = {"board": grid(BOARD, at_00="a-", at_03="_"), "spawners": ["0,0"], "slide": "off"}
    rules["floor"] = layer(at_01="jelly", at_03="jelly")
    move, _ = after(**rules, elements={"jelly": {"hit_by": ["removal"]}})
    assert move["floor"][0] == ". . . jelly1"


def test_removal_by_a_run_needs_the_elements_color():
    rules = {"board": grid(BOARD, at_00="a|"), "floor": layer(at_01="jelly", at_10="jelly")}
    move, _ = after(**rules, elements={"jelly": {"hit_by": ["removal"], "color": "b"}})
    assert cells_with(move["floor"], "jelly") == ((0, 1),)


def test_paint_may_go_under_a_lock_and_a_crate():
    rules = {"board": grid(BOARD, at_00="a-", at_03="crate2"), "cover": layer(at_01="lock")}
    move, _ = after(
        **rules, floor=layer(at_00="carpet"), elements={"carpet": {"paints_under": True}}
    )
    assert move["floor"][0] == "carpet1 carpet1 carpet1 carpet1"


@pytest.mark.parametrize(
    ("cells", "count"),
    [
        ({"at_00": "a|", "at_30": "chocolate2"}, 2),
        ({"at_00": "a+key", "at_30": "chocolate2"}, 2),
        ({"at_10": "chocolate2"}, 1),
    ],
    ids=["blast", "damage", "run"],
)
def test_only_a_run_beside_it_may_hold_back_chocolate(cells, count):
    elements = {
        "chocolate": {"calm_after_blast": True},
        "key": {"on_break": {"damage": "chocolate"}},
    }
    move, totals = after(board=grid(BOARD, **cells), elements=elements)
    assert (totals["chocolate_hits"], len(cells_with(move["board"], "chocolate"))) == (1, count)


@pytest.mark.parametrize(
    ("floors", "cell"),
    [([], (2, 0)), (["at_20"], (2, 2)), (["at_20", "at_22"], (3, 1))],
)
def test_chocolate_may_spread_sideways_and_pass_over_floors(floors, cell):
    rules = {"board": grid(BOARD, at_21="chocolate", at_20="d*")}
    rules["elements"] = {"chocolate": {"on_calm": {"pick": "sideways", "on_floors": False}}}
    move, _ = after(**rules, floor=layer(**dict.fromkeys(floors, "jelly")))
    assert set(cells_with(move["board"], "chocolate")) == {(2, 1), cell}


def test_a_bag_gives_each_of_its_pieces_once_in_any_order():
    rules = {"spawn": {"bag": {"piece": ["e", "e", "f"], "count": 3}}}
    assert_even(
        outcomes(rules, lambda x: x["moves"][0]["board"][0][:5]), ["e e f", "e f e", "f e e"]
    )


def test_a_piece_that_is_due_is_sure_to_come():
    rules = {"spawn": {"x": {"piece": "barrel", "chance": 0.5, "due": 2, "count": 3}}}
    tops = outcomes(rules, lambda trace: trace["moves"][0]["board"][0], games=30)
    assert tops.keys() == {"barrel1 barrel1 barrel1 c"}  # 0.5 * 2 / (2 - 1)


@pytest.mark.parametrize(
    ("order", "cells"), [("columns", ((1, 0), (2, 1))), ("rows", ((0, 3), (1, 0)))]
)
def test_fruit_is_dealt_in_order_but_not_on_an_exit_or_under_a_cover(order, cells):
    board = grid(BOARD, **dict.fromkeys(["at_30", "at_20", "at_10", "at_21", "at_03"], "."))
    rule = {"piece": "fruit", "deal_chance": 1, "deal_order": order, "total": 2}
    rules = {"board": board, "cover": layer(at_20="lock"), "spawn": {"x": rule}, "opening": "clean"}
    dealt = outcomes(rules, lambda trace: cells_with(trace["board"], "fruit"), moves=(), games=5)
    assert dealt.keys() == {cells}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6, 18))
def test_any_such_level_is_verified_with_or_without_its_seed(seed):
    scenario = {"game": "match3", "max_moves": 6, "rules": invented(seed, Kit)}
    logs = export(scenario, games=2)
    assert verify(scenario, logs).passed
    assert verify(scenario, without(logs, "simtiles_seed")).status != "fail"
