"""Boards worked by hand. `_` is a filler tile that matches nothing.

Each picture shows a move's first round: `x` is emptied, `.` stays, and a tile is one that is made.
"""

import pytest

import simtiles
from simtiles import InputError
from tests.support import cases, first_moves, play_moves, rows


def filled(text):
    return "\n".join(
        " ".join(
            "efgh"[r % 2 * 2 + c % 2] if cell == "_" else cell for c, cell in enumerate(row.split())
        )
        for r, row in enumerate(rows(text))
    )


def play(board, moves, **rules):
    return play_moves("match3", moves, board=filled(board), **{"colors": 8} | rules)


def check(diagram, move, **rules):
    """The diagram has the board on the left of `:` and the picture on the right."""
    board, picture = zip(*(line.split(":") for line in rows(diagram)), strict=True)
    trace, row = play("\n".join(board), move, **rules)
    first = trace["moves"][0]["rounds"][0]
    seen = [["."] * len(line.split()) for line in board]
    for r, c in first["cleared"]:
        seen[r][c] = "x"
    for made in first["made"]:
        seen[made["cell"][0]][made["cell"][1]] = made["tile"]
    assert [" ".join(line) for line in seen] == [line.strip() for line in picture]
    return first, row


@pytest.mark.parametrize("case", cases("match3"), ids=lambda case: case["name"])
def test_the_original_games_cases(case):
    if not case["legal"]:
        with pytest.raises(InputError, match="illegal"):
            play_moves("match3", case["move"], board="\n".join(case["board"]))
        return
    trace, _ = play_moves("match3", case["move"], board="\n".join(case["board"]))
    first = trace["moves"][0]["rounds"][0]
    assert trace["board"] == case["board"]
    assert (first["cleared"], first["made"]) == (case["cleared"], case["made"])


def test_a_tile_that_only_touches_a_run_stays():
    check("""a _ _ _ : . . . .
             a a _ a : x x x .
             _ _ _ _ : . . . .""", "1,3-1,2")  # fmt: skip


def test_the_last_row_and_column_are_scanned():
    blank = ["_"] * 16
    across = [blank] * 15 + [blank[:12] + ["a", "_", "a", "a"]]
    for grid, move, cleared in (
        (across, "15,12-15,13", [[15, 13], [15, 14], [15, 15]]),
        (zip(*across, strict=True), "12,15-13,15", [[13, 15], [14, 15], [15, 15]]),
    ):
        trace, _ = play("\n".join(map(" ".join, grid)), move)
        assert trace["moves"][0]["rounds"][0]["cleared"] == cleared


def test_tiles_fall_and_refill_left_to_right_bottom_up():
    trace, _ = play("b c d\nd a b\na b a", "1,1-2,1", refill_queue=list("efg"))
    assert trace["moves"][0]["board"] == ["e f g", "b c d", "d b b"]
    trace, _ = play("a c d\nb a c\na d b", "1,1-1,0", refill_queue=list("efg"))
    assert trace["moves"][0]["rounds"][0]["board"] == ["g c d", "f b c", "e d b"]


def test_runs_are_not_found_in_mid_fall():
    # On its way down, the top b passes between two others.
    trace, _ = play("_ b _\n_ a _\nb c b\n_ a _\n_ a _", "1,1-2,1", refill_queue=list("cdc"))
    assert len(trace["moves"][0]["rounds"]) == 1


FOUR = """_ _ a _ _ : . . .  . .
          a a _ a _ : x x {} x .
          _ _ _ _ _ : . . .  . ."""


@pytest.mark.parametrize(
    ("rules", "made"), [({}, "a-"), ({"line_direction": "across"}, "a|"), ({"specials": []}, "x")]
)
@pytest.mark.parametrize("move", ["0,2-1,2", "1,2-0,2"])
def test_four_makes_a_line_on_the_swapped_cell(rules, made, move):
    check(FOUR.format(made), move, **rules)


@pytest.mark.parametrize(
    ("specials", "made"),
    [(["line", "bomb", "rainbow"], "@"), (["line", "bomb"], "a*"), (["line"], "a-"), ([], "x")],
)
def test_a_group_makes_the_first_special_enabled_and_loses_no_arm(specials, made):
    check(f"""_ _ a _ _ : . . .      . .
              a a _ a a : x x {made} x x
              _ _ a _ _ : . . x      . .
              _ _ a _ _ : . . x      . .""", "0,2-1,2", specials=specials)  # fmt: skip


def test_each_group_makes_its_own():
    check("""a a b a : x x a- x
             b b a b : x x b- x
             _ _ _ _ : . . .  .""", "0,2-1,2")  # fmt: skip


@pytest.mark.parametrize(
    ("board", "move", "queue", "made"),
    [
        ("a a _ a _\n_ _ _ b _\n_ _ _ _ _", "0,3-0,2", "ccc", []),
        ("a a c a _\n_ _ _ b _\n_ _ _ _ _", "0,3-0,2", "ccc", [{"cell": [0, 0], "tile": "c-"}]),
        ("a _ _\na _ _\nc a _\nc _ _", "2,1-2,0", "ccc", [{"cell": [3, 0], "tile": "c|"}]),
        ("_ a a _\n_ _ c a\n_ _ c _", "1,3-0,3", "cdc", []),
        ("a a b a\n_ _ c _\n_ _ c _", "0,3-0,2", "ccc", [{"cell": [0, 2], "tile": "c*"}]),
    ],
)
def test_in_a_cascade_it_appears_on_the_crossing_or_the_lowest_leftmost_cell(
    board, move, queue, made
):
    trace, row = play(board, move, refill_queue=list(queue + "dbdbadbadb"))
    later = [made for played in trace["moves"][0]["rounds"][1:2] for made in played["made"]]
    assert later == made
    assert row["made_in_cascade"] >= len(made)


def test_a_special_under_a_new_one_fires_and_the_new_one_survives():
    first, _ = check("""_ _ a| _ _ : . . x  . .
                          a a _  a _ : x x a- x .
                          _ _ _  _ _ : . . x  . .""", "0,2-1,2")  # fmt: skip
    assert first["fired"] == [[1, 2]]
    assert first["board"][2].split()[2] == "a-"


def test_specials_set_each_other_off():
    first, _ = check("""a- a _ a _ b| : x x x x x x
                        _  _ _ _ _ _  : . . . . . x
                        _  _ _ _ _ _  : . . . . x x
                        _  _ _ _ _ c* : . . . x x x
                        _  _ _ _ _ _  : . . . . x x""", "0,3-0,2")  # fmt: skip
    assert first["fired"] == [[0, 0], [0, 5], [3, 5]]


def test_bomb_shapes():
    check("""_ _ _  _ _ _ : . . x . . .
             _ _ _  _ _ _ : . x x x . .
             _ a a* _ a _ : x x x x x .
             _ _ _  _ _ _ : . x x x . .
             _ _ _  _ _ _ : . . x . . .""", "2,4-2,3")  # fmt: skip
    check("""_ _ _  _ _ : . . . . .
             _ _ _  _ _ : . x x x .
             _ a a* _ a : . x x x .
             _ _ _  _ _ : . x x x .""", "2,4-2,3", bomb_shape="square", bomb_radius=1)  # fmt: skip


def test_a_cascade_follows_a_blast():
    trace, _ = play(
        "b  _ _ _\na- a _ a\nb  _ _ _\nb  _ _ _", "1,3-1,2", refill_queue=list("cdcdada")
    )
    assert trace["moves"][0]["rounds"][1]["cleared"] == [[1, 0], [2, 0], [3, 0]]


def test_a_rainbow_that_is_hit_takes_one_color_of_those_on_the_board():
    scenario = {"game": "match3", "rules": {"board": "a- a b a @\nb c b c b\nc b c b c"}}
    traces = (simtiles.replay(scenario, game, "0,3-0,2") for game in range(40))
    firsts = (trace["moves"][0]["rounds"][0]["cleared"] for trace in traces)
    taken = {str([cell for cell in cleared if cell[0]]) for cleared in firsts}
    b, c = [[1, 0], [1, 2], [1, 4], [2, 1], [2, 3]], [[1, 1], [1, 3], [2, 0], [2, 2], [2, 4]]
    assert taken == {"[]", str(b), str(c)}  # every a is in the top row


PAIRS = {
    ("classic", "line_line"): """_ _  _  _ _ : . x . . .
                                 _ a- b| _ _ : x x x x x
                                 _ _  _  _ _ : . x . . .""",
    ("modern", "line_line"): """_ _  _  _ _ : . . x . .
                                _ a- b- _ _ : x x x x x
                                _ _  _  _ _ : . . x . .""",
    ("classic", "line_bomb"): """_ _  _  _ _ : . x x x .
                                 _ a| b* _ _ : . x x x .
                                 _ _  _  _ _ : . x x x .""",
    ("modern", "line_bomb"): """_ _  _  _ _ : x x x x x
                                _ a* b| _ _ : x x x x x
                                _ _  _  _ _ : x x x x x
                                _ _  _  _ _ : . x x x .""",
    ("classic", "bomb_bomb"): """_ _  _  _ _ _ : x x x x . .
                                 _ a* b* _ _ _ : x x x x x .
                                 _ _  _  _ _ _ : x x x x . .
                                 _ _  _  _ _ _ : . x x . . .""",
    ("modern", "bomb_bomb"): """_ _  _  _ _ _ _ : x x x x x . .
                                _ a* b* _ _ _ _ : x x x x x x .
                                _ _  _  _ _ _ _ : x x x x x . .
                                _ _  _  _ _ _ _ : . x x x . . .
                                _ _  _  _ _ _ _ : . . x . . . .""",
    ("classic", "rainbow_plain"): """a _ _ _ a : x . . . x
                                     _ @ a _ _ : . x x . .
                                     _ _ _ a _ : . . . x .""",
    ("classic", "rainbow_bomb"): """_ _ _  _ _ _ _ _ : x x x . . . . x
                                    _ @ a* _ _ _ _ _ : x x x x . . x x
                                    _ _ _  _ _ _ _ a : x x x . . x x x""",
    ("classic", "rainbow_rainbow"): """_ _ _ _ : x x x x
                                       _ @ @ _ : x x x x
                                       _ _ _ _ : x x x x""",
}
PAIRS |= {
    (mode, pair): PAIRS["classic", pair]
    for mode in ("modern", "off")
    for pair in ("rainbow_plain", "rainbow_bomb", "rainbow_rainbow")
}


@pytest.mark.parametrize(("mode", "pair"), PAIRS)
def test_pairs(mode, pair):
    first, row = check(PAIRS[mode, pair], "1,1-1,2", pairs=mode)
    assert row["pairs"] == row[f"pair_{pair}"] == 1
    assert len(first["fired"]) == {"rainbow_plain": 1, "rainbow_bomb": 3}.get(pair, 2)


def test_rainbow_and_line_turns_each_tile_into_a_line():
    trace, row = play("_ _ _ _ _\n_ @ a- _ _\n_ _ _ _ _\n_ _ _ _ a", "1,1-1,2")
    first = trace["moves"][0]["rounds"][0]

    def lines(r, c):
        return {(r, n) for n in range(5)}, {(n, c) for n in range(4)}

    possible = [one | other | {(1, 2)} for one in lines(1, 1) for other in lines(3, 4)]
    assert set(map(tuple, first["cleared"])) in possible
    assert first["fired"] == [[1, 1], [1, 2], [3, 4]]
    assert row["pair_rainbow_line"] == 1


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        ("1,0-1,1", "no match"),
        ("0,0-2,0", "not neighbors"),
        ("0,0-1,1", "not neighbors"),
        ("0,3-0,4", "off the board"),
        ("0,0", "two cells"),
        ("2,0-2,1", "no pair"),
    ],
)
def test_illegal_swaps_are_refused(move, reason):
    with pytest.raises(InputError, match=reason):
        play("a a _ a\n_ _ _ _\nb- c* _ _", move, pairs="off")


def test_score_and_clock():
    board = "a- a c a\n_ _ _ _\n_ _ _ _"
    trace, row = play(board, "0,3-0,2", refill_queue=list("bbbcaba"), combo_bonus=5)
    assert trace["moves"][0]["score"] == 4 * 30 + 3 * 35
    assert trace["moves"][0]["seconds_left"] == 60 - 2 - 0.1 - 2 + 3
    assert (row["seconds"], row["cleared"], row["rounds"], row["fired"]) == (4100, 7, 2, 1)


@pytest.mark.parametrize(("limit", "end"), [(5.1, "time"), (5.101, None)])
def test_a_move_starts_only_if_the_clock_exceeds_the_thinking_time(limit, end):
    trace, _ = play(
        "a a c a\n_ _ _ _\n_ _ _ _", "0,3-0,2", refill_queue=list("cbc"), time_limit=limit
    )
    assert trace["end"] == end


def test_the_opening_adds_only_to_score_seconds_and_its_own_rounds():
    trace, row = play("a a a a\n_ _ _ _\nb b _ b", "", refill_queue=list("cdc"))
    assert trace["board"][0] == "a- c d c"
    assert {name: value for name, value in row.items() if value} == {
        "score": 90,
        "seconds": 1000,
        "opening_rounds": 1,
    }


@pytest.mark.parametrize(
    "board", ["a a b a\n_ _ _ _\n_ _ _ _", "a- b* _\n_ _ _\n_ _ _", "@ _ _\n_ _ _\n_ _ _"]
)
def test_in_line_moves_and_pairs_keep_a_board_alive(board):
    assert play(board, "", dead_board="end")[0]["end"] is None


@pytest.mark.parametrize("rule", ["shuffle", "redeal", "end"])
def test_a_dead_board(rule):
    trace, row = play(
        "a a c a\n_ _ _ _\n_ _ _ _\n_ _ _ _", "0,3-0,2", refill_queue=list("bdb"), dead_board=rule
    )
    move = trace["moves"][0]
    assert row["dead_boards"] == 1
    assert (trace["end"], move["shuffled"]) == (("stuck", False) if rule == "end" else (None, True))
    same_tiles = sorted("".join(move["board"])) == sorted("".join(move["rounds"][0]["board"]))
    assert same_tiles == (rule != "redeal")


def test_a_board_that_nothing_can_revive_is_stuck():
    assert play("a # b\n# c #\nb # a", "")[0]["end"] == "stuck"


def test_a_thousand_rounds_cap_the_game():
    trace, row = play(
        "a a b a\n_ _ _ _\n_ _ _ _", "0,3-0,2", refill_queue=["a"] * 4000, time_limit=0
    )
    assert (trace["end"], row["max_combo"]) == ("capped", 1000)


def test_the_move_limit_comes_before_the_cap_and_turns_the_clock_off():
    trace, _ = play("a a b a\n_ _ _ _\n@ _ _ _", "0,3-0,2", move_limit=1, max_moves=1)
    assert (trace["end"], trace["moves"][0]["seconds_left"]) == ("moves", None)


CHOICE = "a a d a\n# # # #\n# # b #\nb b d b\n# # # #\nc c d c"


@pytest.mark.parametrize(
    ("bot", "moves"),
    [
        ("random", {"0,2-0,3", "2,2-3,2", "3,2-3,3", "5,2-5,3"}),
        ("greedy", {"2,2-3,2"}),
        ("scripted", {"2,2-3,2"}),
        ({"kind": "scripted", "prefer": ["lowest", "line"]}, {"5,2-5,3"}),
        ({"kind": "greedy", "line_weight": -1}, {"0,2-0,3", "3,2-3,3", "5,2-5,3"}),
    ],
)
def test_what_bots_choose(bot, moves):
    chosen = first_moves("match3", bot, board=CHOICE, colors=8)
    assert {"-".join(sorted(move.split("-"))) for move in chosen} == moves


def test_tiles_fall_past_holes_and_crates():
    trace, _ = play(
        "b c  d\n# X3 #\nd b  c\n_ a  _\na _  a",
        "3,1-4,1",
        refill_queue=list("aca"),
        gravity="past",
    )
    assert trace["moves"][0]["rounds"][0]["board"] == ["a c a", "# X3 #", "b c d", "d b c", "g f g"]


def test_a_hole_breaks_a_run():
    with pytest.raises(InputError, match="no match"):
        play("a a # _\n_ _ _ a\n@ _ _ _", "1,3-0,3")


def test_a_crate_loses_one_layer_a_round_to_a_blast_or_a_run_beside_it():
    board = "a- a  c a X2\nX3 X1 _ _ X1\n_  _  _ _ _"
    trace, _ = play(
        board, "0,3-0,2", refill_queue=list("bcdbc"), goals={"crates": True}, gravity="past"
    )
    assert trace["moves"][0]["rounds"][0]["board"][:2] == ["b d b c X1", "X2 c g h X1"]
    assert trace["moves"][0]["goals_left"] == {"crate": 4}


def test_jelly_and_collecting():
    rules = {"jelly": "0 0 1 0\n2 1 1 0\n0 0 0 0", "goals": {"jelly": True, "collect": {"a": 5}}}
    trace, row = play("_ _ a _\na a _ a\n_ _ _ _", "0,2-1,2", refill_queue=list("bcb"), **rules)
    assert trace["moves"][0]["jelly"] == ["0 0 1 0", "1 0 0 0", "0 0 0 0"]
    assert trace["moves"][0]["goals_left"] == {"collect": 2, "jelly": 2}
    assert row["goal_left"] == 4000


def test_winning_on_the_last_move_is_a_win():
    trace, row = play("a a b a\n_ _ _ _\n_ _ _ _", "0,3-0,2", goals={"score": 90}, move_limit=1)
    assert (trace["end"], row["moves_left"], row["goal_left"]) == ("won", 0, 0)


def test_an_opening_never_advances_a_goal():
    rules = {"goals": {"score": 90, "collect": {"a": 3}, "crates": True}, "opening": "cascade"}
    trace, row = play("a a a\nX1 _ _\n@ _ _", "", refill_queue=list("bcb"), **rules)
    assert (trace["end"], row["score"], row["goal_left"]) == (None, 90, 10_000)
    assert trace["board"][1].startswith("X1")


@pytest.mark.parametrize("bot", ["scripted", "greedy", "lookahead"])
def test_bots_play_toward_the_goals(bot):
    board = filled("a a _ a _\n_ _ _ _ _\n_ _ _ _ _\nb b _ b _")
    assert first_moves("match3", bot, board=board, colors=8, goals={"collect": {"a": 3}}) == {
        "0,2-0,3"
    }


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ({"goals": {"collect": {"h": 5}}}, "never dealt"),
        ({"goals": {"collect": {"a": 5}}, "color_weights": [0, 1, 1, 1, 1, 1]}, "never dealt"),
        ({"goals": {"jelly": True}}, "no jelly"),
        (
            {"goals": {"jelly": True}, "board": "...\n...\n...", "jelly": "000\n000\n000"},
            "no jelly",
        ),
        ({"goals": {"crates": True}}, "goals.crates: there is no crate"),
        (
            {"board": "#..\n...\n...", "jelly": "100\n000\n000"},
            "jelly: cell 0,0: nothing can lie on a hole",
        ),
        ({"board": "aaa\n...\n...", "opening": "clean"}, "a match is at 0,0"),
        ({"goals": {"score": 5}, "tile_score": 0}, "nothing scores"),
    ],
)
def test_a_goal_that_cannot_be_met_is_refused(rules, reason):
    with pytest.raises(InputError, match=reason):
        play_moves("match3", "", **rules)
