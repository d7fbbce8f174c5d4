"""`verify` must not pass what it did not compare, and what `games` exports must verify."""

import copy
import json

import pytest

import simtiles
from tests.logs import client, export, verify, verify_unexplained, without
from tests.support import ROOT, cli, command, quick_run, write

MATCH3, TAPMERGE = {"game": "match3"}, {"game": "tapmerge"}
SMALL = {"game": "match3", "rules": {"move_limit": 3, "dead_board": "end"}}
# Worked by hand: the swap makes a a a in the bottom row, for 90 points, and each column falls by
# one, under the new tiles e f e.
BOARD, SWAP, AFTER = ["b c d", "c d a", "a a b"], "1,2-2,2", ["e f e", "b c d", "c d b"]
OTHER = ["a b c", "b c a", "a b c"]
# The tap makes three 2s, which merge into a 3 for 60 points.
NUMBERS, TAP = ["5 6 7", "8 9 4", "2 2 1"], "2,2"
MINEFIELD = {"game": "minesweeper", "rules": {"rows": 2, "columns": 3, "mines": 1}}
COVERED = ["# # #", "# # #"]


def match3(**rules):
    return {"game": "match3", "rules": {"move_limit": 12, "gravity": "flow", **rules}}


def game(*moves, board=BOARD, **keys):
    return {"board": board, "score": 0, "moves": list(moves), **keys}


def swap(**keys):
    return {"move": SWAP, **keys}


def verify_command(log, *flags):
    write("s.toml", 'game = "match3"\nrules = { move_limit = 30, dead_board = "end" }')
    return cli("verify", "s.toml", write("log.jsonl", json.dumps(log)), *flags)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("log", "code", "words"),
    [
        (game(), 3, "no move is logged"),
        (game(swap(), *[{"move": "0,0-2,2", "score": 1}] * 20), 1, "not neighbors"),
        (game(swap(board=OTHER, score=999_999)), 3, "Not compared: board (1), score (1)."),
        (game(swap(board=OTHER)), 3, "Log `refill_queue`"),
        (game(swap(board=AFTER, score=7)), 1, "90 or more"),
        (game(swap(), {"move": "0,0-0,1"}), 3, "Log `board`"),
        (game(swap(board=AFTER, score=90)), 0, "1 of 1 games agree"),
    ],
)
def test_only_a_log_that_was_compared_exits_0(log, code, words):
    ran = verify_command(log)
    assert ran.code == code and words in ran.out
    assert ("1 of 1 games agree" in ran.out) == (code == 0)
    shown = json.loads(verify_command(log, "--json").out)
    assert shown["status"] == {0: "pass", 1: "fail", 3: "undecided"}[code]
    assert shown["passed"] == (code == 0)
    for choice, chosen in (("pass", 0), ("fail", 1)):
        assert verify_command(log, "--undecided", choice).code == (chosen if code == 3 else code)


def test_one_undecided_game_is_not_hidden_by_others():
    found = verify(SMALL, [game(swap(board=AFTER)), game(swap(score=90)), game(swap(board=AFTER))])
    assert (found.status, found.agree, found.undecided) == ("undecided", 2, 1)
    assert found.gaps == {"new_tiles": [(2, 1)]} and found.not_compared == {"score": 1}


CRATE = match3(board=". . . X1\n. . . .\n. . . .", goals={"clear": {"crate": "all"}})
LANE = {"game": "bubble", "rules": {"columns": 3, "board": "a b a"}}
LOST = {"move": "0,0-0,1"}  # after a move with no board, it is not reached


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scenario", "log", "kind"),
    [
        (SMALL, game(swap(), {"move": "2,2-2,3"}), "legal"),
        (SMALL, game(swap(), {"move": "1,1"}), "legal"),
        (SMALL, game(swap(), LOST, LOST, LOST), "end"),
        (SMALL, game(swap(), LOST | {"score": 500}, LOST | {"score": 499}), "score"),
        (SMALL, game(swap(), LOST | {"score": 89}), "score"),
        (SMALL, game(swap(), end="won"), "end"),
        (SMALL, game(swap(), end="time"), "end"),
        (SMALL, game(swap(), end="moves"), "end"),
        (SMALL, game(swap(), end="bored"), "end"),
        (SMALL, game(swap(board=["a b c", "d d d", "a b c"])), "board"),
        (SMALL, game(swap(), refill_queue=["h", "a", "b"]), "refill_queue"),
        (SMALL, game(swap(refills=4), refill_queue=list("efeab")), "refills"),
        (SMALL, game(swap(), refill_queue=list("efe"), end="capped"), "end"),
        (SMALL, game(swap(rounds=[{"board": ["e f* e", *AFTER[1:]]}])), "board"),
        (SMALL, game(swap(rounds=[{"board": ["e h e", *AFTER[1:]]}])), "board"),
        (SMALL, game(swap(score=120, rounds=[{"board": AFTER}])), "score"),
        (SMALL, game(swap(jelly=["0 0 0", "0 1 0", "0 0 0"], rounds=[{"board": AFTER}])), "jelly"),
        (SMALL, game(LOST | {"legal": False, "board": OTHER}), "board"),
        (SMALL, game(LOST | {"legal": False, "score": 30}), "score"),
        (
            CRATE,
            game(
                swap(board=["a b c X1", "b c a b", "a b c a"]),
                board=["b c d X1", "c d a e", "a a b f"],
                end="won",
            ),
            "end",
        ),
        (TAPMERGE, game({"move": TAP}, {"move": "3,0"}, board=NUMBERS), "legal"),
        (TAPMERGE, game({"move": TAP, "score": 59}, board=NUMBERS), "score"),
        (TAPMERGE, game({"move": TAP}, board=NUMBERS, end="won"), "end"),
        (TAPMERGE, game({"move": TAP}, board=NUMBERS, score=500), "score"),
        (LANE, game({"move": "90"}, {"move": "179"}, board=["a b a"]), "legal"),
        (LANE, game({"move": "90", "board": ["c c a"]}, board=["a b a"], end="won"), "end"),
        (
            LANE,
            game({"move": "90", "color": "a", "rounds": [{"landed": [40, 0]}]}, board=["a b a"]),
            "landed",
        ),
        (MINEFIELD, game({"move": "0,0"}, {"move": "5,5"}, board=COVERED), "legal"),
        (MINEFIELD, game({"move": "0,0", "board": ["8 # #", "# # #"]}, board=COVERED), "board"),
        (MINEFIELD, game({"move": "0,0", "board": COVERED}, board=COVERED), "board"),
        (MINEFIELD, game({"move": "0,0"}, board=COVERED, mines=[". * *", ". . ."]), "mines"),
    ],
)
def test_what_cannot_be_so_is_a_difference(scenario, log, kind):
    # There, many a trial rule shuffles, and each of those is searched through thousands of draws.
    judge = verify_unexplained if scenario is CRATE else verify
    assert list(judge(scenario, [log]).kinds) == [kind]


@pytest.mark.parametrize(
    ("scenario", "log"),
    [
        # New tiles that match among themselves leave this board too, and more points.
        (SMALL, game(swap(board=AFTER, score=180))),
        (SMALL, game(swap(), end="stuck")),
        # The deal may have cascaded, and its score is not logged.
        (SMALL, {"board": BOARD, "moves": [swap(score=500, rounds=[{"board": AFTER}])]}),
        (TAPMERGE, game({"move": TAP, "score": 60}, board=NUMBERS)),
        (LANE, game({"move": "90", "score": 0}, board=["a b a"])),
        (MINEFIELD, game({"move": "0,0", "score": 1}, board=COVERED)),
    ],
)
def test_what_may_be_so_but_is_not_shown_is_undecided(scenario, log):
    assert verify(scenario, [log]).status == "undecided"


@pytest.mark.slow
def test_new_tiles_are_read_off_the_boards():
    merged = {"move": TAP, "score": 60, "board": ["1 2 7", "5 6 4", "8 9 3"]}
    assert verify(TAPMERGE, [game(merged, board=NUMBERS)]).compared["board"] == 1
    logs = without(client(MATCH3), "refill_queue", "refills")
    assert verify(MATCH3, logs).compared["score"] == sum(len(log["moves"]) for log in logs)
    found = verify(MATCH3, without(client(MATCH3, combo_bonus=10), "refill_queue", "refills"))
    assert (found.explanations[0].rule, found.explanations[0].value) == ("combo_bonus", 10)


OPEN = ". . . . . .\n"
CHANCE = {
    "rainbows": match3(colors=4, specials=["rainbow"], start_with=["rainbow", "bomb", "rainbow"]),
    "spreader": match3(board=OPEN * 5 + ". . fountain . . ."),
    "slides": match3(board=OPEN * 2 + ". . steel steel . .\n" + OPEN * 3, slide="random"),
    "propellers": match3(rows=5, columns=5, start_with=["propeller"]),
    "spawns": match3(spawn={"barrels": {"piece": "barrel", "chance": 0.3, "every": 2, "most": 4}}),
    "shuffles": match3(rows=4, columns=4),
    "redeals": match3(rows=4, columns=4, dead_board="redeal"),
    "new rows": {"game": "bubble", "rules": {"pressure": "row", "pressure_every": 3}},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CHANCE)
def test_an_honest_client_passes_although_chance_steps_in(name):
    logs = client(CHANCE[name])
    assert not all(log["free_of_chance"] for log in logs)
    for each in (logs, without(logs, "rounds")):
        found = verify(CHANCE[name], each)
        assert found.passed and found.moves["whole"] == sum(len(log["moves"]) for log in logs)


@pytest.mark.slow
def test_too_many_draws_at_once_are_undecided_and_no_difference():
    """A rainbow paired with a line draws a direction for each of a dozen tiles."""
    scenario = match3(colors=4, start_with=["rainbow", "line", "rainbow"])
    assert verify(scenario, client(scenario)).status == "undecided"


def test_a_move_that_no_draw_explains_is_undecided():
    scenario = CHANCE["spreader"]
    log = without(client(scenario, games=1), "rounds", "end")[0]
    del log["moves"][2:]  # the fountain acts after the second
    assert verify(scenario, [log]).passed
    log["moves"][1]["board"][0] = "chocolate" + log["moves"][1]["board"][0].lstrip("abcdef-|*")
    found = verify(scenario, [log])
    assert found.status == "undecided" and found.gaps == {"no_draw": [(1, 2)]}


@pytest.mark.slow
def test_a_shuffle_keeps_its_pieces_and_its_score():
    scenario = CHANCE["shuffles"]
    log = next(log for log in client(scenario) if log["moves"][0]["shuffled"])
    log |= {"moves": log["moves"][:1], "end": None}
    assert verify(scenario, [log]).passed
    richer, other = copy.deepcopy(log), copy.deepcopy(log)
    richer["moves"][0]["score"] += 30
    assert list(verify(scenario, [richer]).kinds) == ["score"]
    other["moves"][0]["board"][0] = "@" + other["moves"][0]["board"][0].lstrip("abcdef-|*")
    assert verify(scenario, [other]).status == "undecided"


def test_a_level_with_a_jelly_grid_exports():
    jelly = "0 0 0 0\\n0 1 1 0\\n0 0 0 0\\n0 0 0 0"
    rules = (
        f'move_limit = 3\njelly = "{jelly}"\ngoals.jelly = true\ncolors = 4\nrows = 4\ncolumns = 4'
    )
    write("s.toml", f'game = "match3"\ngames = 1\n[rules]\n{rules}')
    assert command("run s.toml").code == 0
    assert cli("games", "reports/s", "--export", "e.jsonl").code == 0
    assert cli("verify", "s.toml", "e.jsonl").code == 0


SHIPPED = [*sorted(ROOT.glob("scenarios/*.toml")), ROOT / "scenarios/tutorial/pack.toml"]


@pytest.mark.slow
@pytest.mark.parametrize("file", SHIPPED, ids=lambda file: file.stem)
def test_every_shipped_setup_exports_a_log_that_passes(file):
    run = quick_run(file, games=1, out="run")
    simtiles.games(run, export="e.jsonl", limit=1000)
    found = simtiles.verify(file, "e.jsonl")
    assert found.status == "pass" and found.agree == len(run.scenario.setups)


@pytest.mark.parametrize(
    "scenario",
    [
        match3(colors=5, specials=["rainbow", "propeller"], pairs="modern", propeller_targets=4),
        match3(rows=3, columns=3, dead_board="end"),  # most end as they are dealt
        {"game": "bubble", "max_moves": 3},
    ],
)
def test_exported_games_pass_where_no_search_could_follow_them(scenario):
    assert verify(scenario, export(scenario)).status == "pass"


def changed(value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, str):  # a row, or a tile
        first, *rest = value.split(" ")
        return " ".join(["b" if first == "a" else "a", *rest])
    return value + 1


def places(value, path=()):
    if not isinstance(value, dict | list):
        yield path
        return
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield from places(item, (*path, key))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["rainbows", "redeals", "new rows"])
def test_any_changed_value_of_an_exported_game_is_a_difference(name):
    scenario = CHANCE[name]
    log = next(log for log in export(scenario) if not log["free_of_chance"])
    last_of_each = {tuple(key for key in p if isinstance(key, str)): p for p in places(log)}
    forged = []
    for keys, path in last_of_each.items():
        holder = copied = copy.deepcopy(log)
        for key in path[:-1]:
            holder = holder[key]
        is_told = keys[0] in ("moves", "refill_queue") and keys[-1] not in ("move", "mistake")
        if is_told and holder[path[-1]] is not None:
            holder[path[-1]] = changed(holder[path[-1]])
            forged.append(copied)
    found = verify(scenario, forged)
    assert len(forged) >= 7 and found.agree == found.undecided == 0


def test_an_unknown_token_after_a_move_is_bad_input():
    with pytest.raises(simtiles.InputError, match="line 1"):
        verify(SMALL, [game(swap(board=["zzz" + AFTER[0][1:], *AFTER[1:]]))])
