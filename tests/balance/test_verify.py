"""A client is played here by our own engine under other rules, and by the recorded moves."""

import json

import pytest

import simtiles
from simtiles import InputError
from tests.logs import client, export, read, verify, verify_unexplained, without
from tests.support import ROOT, cases, cli, play_moves, quick_run, write

BLOCKED = {
    "gravity": "flow",
    "colors": 5,
    "move_limit": 15,
    "goals": {"score": 10**6},
    "board": ". . . . . . .\n" * 3 + ". barrel2 . crate3 . rock2 .\n" + ". . . . . . .\n" * 3,
    "cover": ". . . . . . .\n" * 5 + ". lock2 . lock . lock2 .\n. . . . . . .",
}
MATCH3, TAPMERGE, BUBBLE = ({"game": name} for name in ("match3", "tapmerge", "bubble"))
ELEMENTS = {"game": "match3", "rules": BLOCKED}
BUBBLE_LEVEL = {
    "game": "bubble",
    "rules": {
        "board": "a b+pet . . c+pet .\n. stone2 . mimic . .\n"
        ".+ice . bomb .+cloud prism .\n. . . . . .",
        "odd_rows": "full",
        "colors": 3,
        "swap": True,
        "charge_every": 3,
        "free_fireball": True,
        "move_limit": 9,
        "leftover_score": 50,
        "goals": {"top": 4, "clear": {"pet": "all"}, "collect": {"a": 6, "b": 4}},
    },
}
PUSHED = {"goals": {"clear": {"pet": 2}}, "swap": False, "pressure": "row", "pressure_every": 3}
TAPMERGE_LEVEL = {
    "game": "tapmerge",
    "rules": {
        "goals": {"tile": 6, "score": 600},
        "energy": 2,
        "revives": 1,
        "move_limit": 7,
        "leftover_score": 50,
    },
}
MINES = {"game": "minesweeper", "rules": {"mines": 20}}


def bare(logs):
    keep = ("move", "board", "cover", "floor")
    return [
        {"board": log["board"], "moves": [{k: m[k] for k in keep if k in m} for m in log["moves"]]}
        for log in logs
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    "scenario",
    [
        MATCH3,
        ELEMENTS,
        TAPMERGE,
        BUBBLE,
        MINES,
        BUBBLE_LEVEL,
        {"game": "bubble", "rules": BUBBLE_LEVEL["rules"] | PUSHED},
        TAPMERGE_LEVEL,
        {"game": "match3", "rules": {"rows": 4, "columns": 4, "dead_board": "redeal"}},
        {"game": "bubble", "rules": {"pressure": "row", "pressure_every": 3, "aim_error": 2}},
        {"game": "bubble", "rules": {"pressure": "ceiling", "pressure_every": 4}},
        {"game": "minesweeper", "rules": {"lives": 3, "first_click": "opening", "mines": 25}},
    ],
)
def test_a_client_passes_with_enough_logged_and_never_differs_with_less(scenario):
    logs = client(scenario)
    for keys in ([], ["refill_queue"], ["rounds"], ["refills"], ["score"], ["mines"]):
        found = verify(scenario, without(logs, *keys))
        assert found.passed and found.agree == 12, keys
    for keys in (
        ["rounds", "refill_queue", "color", "angle"],
        ["goals_left", "seconds_left"],
        ["rounds", "charge", "revives_used", "moves_added", "refill_queue"],
    ):
        assert verify(scenario, without(logs, *keys)).status != "fail", keys
    assert verify(scenario, bare(logs)).status != "fail"


def test_a_log_with_swaps_may_give_the_colors_as_they_were_dealt():
    for case in (case for case in cases("bubble-levels") if case["name"].startswith("everything")):
        moves = [{key: m[key] for key in ("move", "score", "board")} for m in case["moves"]]
        rules = dict(case["rules"])
        log = {"board": rules["board"].split("\n"), "refill_queue": rules.pop("refill_queue")}
        log |= {"moves": moves, "end": case["end"]}
        assert verify({"game": "bubble", "rules": rules}, [log]).passed, case["name"]
        assert any(move["move"].endswith("s") for move in moves)


def test_an_exported_queue_deals_a_game_with_swaps_again_and_is_held_against_its_colors():
    rules = {"swap": True, "queue": 2, "board": "a a b b c c\nd b c a d", "move_limit": 14}
    scenario, logs = {"game": "bubble", "rules": rules}, export({"game": "bubble", "rules": rules})
    for log in logs:
        moves = " ".join(move["move"] for move in log["moves"])
        again, _ = play_moves("bubble", moves, refill_queue=log["refill_queue"], **rules)
        assert [m["board"] for m in again["moves"]] == [m["board"] for m in log["moves"]]
    logs = without(logs, "simtiles_seed")
    assert verify(scenario, without(logs, "color")).passed
    wrong = [log | {"refill_queue": ["e"] * len(log["refill_queue"])} for log in logs]
    assert verify_unexplained(scenario, wrong).agree == 0


def test_the_color_of_a_shot_that_a_prism_took_is_not_taken_for_granted():
    rules = {"board": "a prism b", "colors": 2}
    for color in "ab":
        trace, _ = play_moves("bubble", "90", refill_queue=[color], **rules)
        assert (
            verify({"game": "bubble", "rules": rules}, without([trace], "color")).status != "fail"
        )


def test_pressure_that_a_bare_board_skipped_is_no_difference_after_a_gap():
    rules = {
        "board": "a a - - -",
        "goals": {"score": 900},
        "pressure": "ceiling",
        "pressure_every": 1,
    }
    trace, _ = play_moves("bubble", "94 90 60", refill_queue=list("abc"), **rules)
    assert trace["moves"][0]["score"] == 30
    trace["moves"][0] = {"move": "94"}
    assert verify({"game": "bubble", "rules": rules}, [trace]).status == "undecided"


def test_a_log_that_plays_on_beyond_the_loss_line_differs():
    rules = {"board": "a b", "rows": 2, "pressure": "ceiling", "pressure_every": 1}
    moves = [{"move": "90"}, {"move": "90", "board": ["a b", "c"]}, {"move": "170", "color": "a"}]
    found = verify({"game": "bubble", "rules": rules}, [{"board": ["a b"], "moves": moves}])
    assert found.status == "fail"


def test_free_of_chance_means_that_the_tiles_decide_the_game():
    small = {"game": "match3", "rules": {"rows": 4, "columns": 5, "specials": []}}
    logs = export(small, games=30)
    unshuffled = [not any(move["shuffled"] for move in log["moves"]) for log in logs]
    assert [log["free_of_chance"] for log in logs] == unshuffled and len(set(unshuffled)) == 2
    rows = {"game": "bubble", "rules": {"pressure": "row", "pressure_every": 2}}
    assert not any(log["free_of_chance"] for log in export(rows))
    assert all(log["free_of_chance"] for log in export(BUBBLE, aim_error=2) + export(MINES))


@pytest.mark.slow
@pytest.mark.parametrize("pack", ["saga", "blast", "bubble-episode"])
def test_a_client_of_the_shipped_packs_never_differs(pack):
    file = ROOT / "scenarios" / f"{pack}.toml"
    simtiles.games(quick_run(file, games=2, bots=["greedy"], out="run"), export="l", limit=1000)
    logs = without(read("l"), "simtiles_seed")
    for keys in ([], ["refill_queue"], ["goals_left"], ["rounds"], ["floor", "cover"]):
        found = verify(file, without(logs, *keys))
        assert found.status != "fail" and found.agree > len(logs) / 2, keys


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scenario", "rule", "value"),
    [
        (MATCH3, "line_direction", "across"),
        (MATCH3, "bomb_shape", "square"),
        (MATCH3, "bomb_radius", 1),
        (MATCH3, "pairs", "modern"),
        (MATCH3, "specials", ["line", "rainbow"]),
        (MATCH3, "tile_score", 45),
        (MATCH3, "combo_bonus", 10),
        (MATCH3, "round_seconds", 0.75),
        (MATCH3, "bomb_twice", True),
        (ELEMENTS, "move_limit", 11),
        (ELEMENTS, "slide", "right"),
        (ELEMENTS, "elements.lock.shields", False),
        (ELEMENTS, "elements.rock.hit_by", ["neighbor", "blast"]),
        (ELEMENTS, "elements.crate.score", 70),
        (TAPMERGE, "group_size", 4),
        (TAPMERGE, "cascade_energy", 0),
        (BUBBLE, "group_size", 2),
        (BUBBLE, "drop_score", 55),
        (BUBBLE_LEVEL, "charge_radius", 1),
        (BUBBLE_LEVEL, "elements.stone.score", 70),
        (BUBBLE_LEVEL, "elements.ice.shields", False),
        (TAPMERGE_LEVEL, "leftover_score", 80),
        (MINES, "lives", 2),
    ],
)
def test_one_changed_rule_fails_and_is_named(scenario, rule, value):
    logs = export(scenario, **{rule: value})
    for each in (logs, without(logs, "simtiles_seed")):
        found = verify(scenario, each)
        best = found.explanations[0]
        assert found.status == "fail" and (best.rule, best.value) == (rule, value)
        assert best.agree + best.undecided == 12 and (best.agree == 12 or each is not logs)


@pytest.mark.slow
def test_first_rounds_alone_find_a_changed_rule():
    logs = without(client(MATCH3, line_direction="across"), "refill_queue")
    for move in (move for log in logs for move in log["moves"]):
        move["rounds"] = without(move["rounds"], "board")
    found = verify(MATCH3, logs)
    assert found.explanations[0].rule == "line_direction" and found.moves["first_round"]


def test_the_recorded_moves_show_no_difference():
    logs = []
    for case in cases("match3"):
        move = {"move": case["move"], "legal": case["legal"]}
        move["rounds"] = [{key: case[key] for key in ("cleared", "made") if key in case}]
        logs.append({"board": case["board"], "moves": [move]})
    found = verify(MATCH3, logs)
    assert found.games == found.agree + found.undecided == 110 and found.compared["cleared"] > 90
    assert verify({**MATCH3, "rules": {"bomb_radius": 1}}, logs).status == "fail"


# Worked by hand: the swap makes a a a in the bottom row, and each column falls by one.
WORKED = {
    "board": ["b c d", "c d a", "a a b"],
    "score": 0,
    "refill_queue": ["e", "f", "e"],
    "moves": [{"move": "1,2-2,2", "score": 90, "rounds": [{"cleared": [[2, 2], [2, 0], [2, 1]]}]}],
}


def worked(**changes):
    log = json.loads(json.dumps(WORKED))
    log["moves"][0]["rounds"][0] |= changes
    write("s.toml", 'game = "match3"\nrules.dead_board = "end"')
    return cli("verify", "s.toml", write("log.jsonl", "\ufeff\r\n" + json.dumps(log) + "\r\n\r\n"))


@pytest.mark.slow
def test_tiles_that_land_elsewhere_are_reported_apart():
    assert worked(board=["E F E", "b  c d", "cdb"]).code == 0
    code, out, _ = worked(board=["f e e", "b c d", "c d b"])
    assert code == 1 and "1 differ in where pieces land" in out and "hit and made agrees" in out
    assert " 0 [e][f] e      0 [f][e] e" in out
    code, out, _ = worked(board=["a f e", "b c d", "c d b"])
    assert code == 1 and "1 differ in board" in out and "pieces land" not in out
    code, out, _ = worked(cleared=[[2, 0], [2, 1], [1, 1]])
    assert "line 2, move 1, round 1" in out and "only simtiles: 2,2" in out
    assert code == 1 and "only the log: 1,1" in out and "No single change" in out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"board": ["a b"', "one JSON object"),
        ("[]", "one JSON object"),
        ('{"moves": []}', "board"),
        (json.dumps(WORKED | {"simtiles_seed": f"{2**63}:0"}), "as it was exported"),
        (json.dumps(WORKED | {"moves": [{}]}), "moves[0].move"),
        (json.dumps(WORKED | {"moves": [{"move": "up"}]}), "no move of this game"),
        (json.dumps(WORKED | {"refill_queue": ["z"]}), "refill_queue"),
        (json.dumps(WORKED | {"board": ["b c d", "c d", "a a b"]}), "board"),
        (json.dumps(WORKED | {"board": ["b c d", "c d ?", "a a b"]}), "no token"),
        (json.dumps(WORKED | {"board": ["b c d", "c d .", "a a b"]}), "its color"),
    ],
)
def test_a_malformed_log_names_its_line(line, cause):
    write("log.jsonl", f"{json.dumps(WORKED)}\n\n{line}")
    code, _, err = cli("verify", write("s.toml", 'game = "match3"'), "log.jsonl")
    assert code == 2 and "log.jsonl: line 3: " in err and cause in err


def test_games_are_found_by_their_columns():
    run = quick_run({**MATCH3, "games": 300, "bots": {"random": {}, "greedy": {}}}, out="run")
    rows = run.games.collect().to_dicts()
    wanted = [r for r in rows if r["max_combo"] >= 5 and r["bot"] == "greedy" and r["moves"] < 20]
    flags = ["--where", "Max_Combo>=5", "--where", "bot = Greedy", "--where", "moves in 0..19"]
    listed = json.loads(cli("games", "run", *flags, "--limit", 600, "--json").out)
    assert wanted and [row["game"] for row in listed] == [row["game"] for row in wanted]
    assert cli(*listed[0]["replay"].split()[1:]).code == 0
    best = simtiles.games("run", sort="score", descending=True, limit=3)["score"].to_list()
    assert best == sorted((row["score"] for row in rows), reverse=True)[:3]
    assert "simtiles replay run --game 0 --bot random" in cli("games", "run").out
    assert cli("games", "run", "--where", "end = won").out == "No game matches.\n"
    for text, cause in (("combo > 3", "max_combo"), ("moves ~ 3", "write it"), ("end = x", "time")):
        with pytest.raises(InputError, match=cause):
            simtiles.games("run", text)
    assert cli("games", "run", "--export", "run/summary.csv").code == 2


def test_the_logs_in_the_docs_verify():
    blocks = (ROOT / "docs" / "verify.md").read_text().split("```json")[1:]
    logs = [json.loads(block.partition("```")[0]) for block in blocks]
    found = verify({**MATCH3, "rules": {"dead_board": "end"}}, logs)
    assert found.agree == 2 and found.compared["score"] == 1


def test_a_client_may_have_dealt_more_or_fewer_of_a_total():
    spawn = {"x": {"piece": "barrel", "deal_chance": 0.03, "total": 4}}
    scenario = {"game": "match3", "max_moves": 4, "rules": {"opening": "clean", "spawn": spawn}}
    assert verify(scenario, client(scenario, games=4)).status != "fail"


def test_added_moves_are_taken_from_a_log_even_with_no_limit():
    rules = {"board": ". . . . . .\n" * 5 + ". . . . . steel", "colors": 4, "opening": "clean"}
    rules["elements"] = {"steel": {"on_move": {"add_moves": 1}}}
    scenario = {"game": "match3", "max_moves": 3, "rules": rules}
    logs = without(client(scenario, games=4), "refill_queue")
    for log in logs:
        del log["moves"][0]["rounds"]  # so that a cascade there cannot be followed
    assert verify(scenario, logs).status != "fail"


def test_a_trial_rule_under_which_the_log_cannot_be_read_is_passed_over():
    scenario = {"game": "match3", "rules": {"board": ". . .\n. . .\n. . steel"}}
    log = {"board": ["b c d", "c d a", "a a steel1"], "moves": [{"move": "0,0-0,1"}]}
    assert verify(scenario, [log]).status == "fail"  # with `needs`, there is no steel1


def test_no_board_shows_where_a_tile_was_put_to_be_fired():
    rules = {"board": "a a b c\nmine d a d\ne f g h\nh g f e", "colors": 8, "dead_board": "end"}
    lit = {"place": "e", "where": {"cells": ["1,0", "2,3"]}, "fire": True}
    rules["elements"] = {"mine": {"slot": "piece", "on_break": lit}}
    scenario = {"game": "match3", "max_moves": 1, "rules": rules}
    assert verify(scenario, client(scenario)).status != "fail"


def test_a_round_that_hits_nothing_may_follow_a_draw():
    rules = {"board": ". . . . . .\n" * 5 + ". . . . gun steel", "opening": "clean"}
    fires = {"place": "jelly", "where": "anywhere", "blast": {"cells": ["0,1"]}}
    rules["elements"] = {"gun": {"like": "steel", "on_move": fires}}
    scenario = {"game": "match3", "max_moves": 1, "rules": rules}
    assert verify(scenario, client(scenario, games=4)).passed
