"""Elements, goals, captions and variants in words, against sentences written out beforehand."""

import pytest

import simtiles
from simtiles.report.boards.frames import frames
from simtiles.report.variant_words import variant_words
from simtiles.report.words import goal_words
from simtiles.tools.manual import describe
from tests.support import quick_run, scenario_of, write

PIECE, RIDER = {"slot": "piece"}, {"slot": "rider"}
FLOOR, COVER = {"slot": "floor"}, {"slot": "cover"}
UNSAID = {"like", "slot", "worth", "tint"}  # these change no game, or only through the others
# For each property: an element without it, and a value for it.
MATCH3 = {
    "layers": (PIECE, 3),
    "hit_by": (PIECE, ["splash"]),
    "color": (PIECE, "a"),
    "needs": (PIECE, ["a", "b"]),
    "shields": (COVER, False),
    "falls": (PIECE, True),
    "swaps": (PIECE, True),
    "hides": (COVER, True),
    "stops_lines": (PIECE, True),
    "exits": (PIECE | {"falls": True}, True),
    "score": (PIECE, 50),
    "fuse": (RIDER, True),
    "endless": (PIECE, True),
    "renews": (PIECE, True),
    "size": (PIECE, [2, 2]),
    "paints": (FLOOR, True),
    "paints_under": (FLOOR | {"paints": True}, True),
    "spares_floor": (COVER | {"shields": False}, True),
    "hits_floor": (PIECE | {"shields": False}, True),
    "calm_after_blast": ({"like": "chocolate"}, True),
    **dict.fromkeys(("on_hit", "on_break", "on_move"), (PIECE, {"add_moves": 1})),
    "on_calm": (PIECE, {"place": "crate", "where": "beside"}),
    "on_expire": ({"like": "fuse"}, {"add_moves": 1}),
}
PLACING = {"place": "crate", "where": "beside"}
EFFECTS = {
    "every": ({"add_moves": 1}, 3),
    "damage": ({"add_moves": 1}, "thing"),
    "place": (PLACING, "rock"),
    "where": (PLACING, {"square": 1}),
    "count": (PLACING, 2),
    "on_floors": (PLACING, False),
    "pick": (PLACING, "sideways"),
    "fire": (PLACING | {"place": ".*"}, True),
    **{
        key: ({"add_moves": 1}, value)
        for key, value in (
            *(("blast", "row"), ("recolor", True), ("add_seconds", 5), ("add_moves", 2)),
            *(("become", "ice"), ("move", "up")),
        )
    },
}
BUBBLE = {
    "layers": (PIECE | {"hit_by": ["blast"]}, 3),
    "hit_by": (PIECE, ["touch"]),
    "shields": (RIDER | {"hit_by": ["match"]}, True),
    "hides": (RIDER, True),
    "anchors": (PIECE, True),
    "takes_shot": (PIECE | {"hit_by": ["touch"]}, True),
    "on_break": (PIECE | {"hit_by": ["touch"]}, {"blast": "row"}),
    "score": (PIECE | {"hit_by": ["touch"]}, 5),
}


def said(game, element):
    slot = element.get("slot") or {"chocolate": "piece", "fuse": "rider"}[element["like"]]
    token = "a+thing" if slot == "rider" else "thing"
    cells = 2 if "size" in element else 1
    grid = [[token if max(r, c) < cells else "." for c in range(5)] for r in range(5)]
    text = "\n".join(map(" ".join, grid)) if game == "match3" else f"{token} a b"
    key = slot if slot in ("floor", "cover") else "board"
    rules = {key: text, "elements": {"thing": element}, "move_limit": 9}
    rules |= {"rows": 5, "columns": 5} if game == "match3" else {}
    setup = scenario_of(game, rules | ({"time_limit": 60} if game == "match3" else {})).setups[0]
    return setup.game.wording(setup.rules).elements()["thing"]


def keys_under(game, *path):
    settings = describe(scenario_of(game).game, [])["rules"]
    for name in path:
        settings = next(each["keys"] for each in settings if each["name"] == name)
    return {each["name"] for each in settings}


@pytest.mark.parametrize(("game", "cases"), [("match3", MATCH3), ("bubble", BUBBLE)])
def test_each_property_changes_what_is_said(game, cases):
    assert cases.keys() == keys_under(game, "elements") - UNSAID
    for key, (without, value) in cases.items():
        assert said(game, without) != said(game, without | {key: value}), key


def test_each_effect_changes_what_is_said():
    assert EFFECTS.keys() == keys_under("match3", "elements", "on_move")
    for key, (without, value) in EFFECTS.items():
        before, after = (RIDER | {"on_move": each} for each in (without, without | {key: value}))
        assert said("match3", before) != said("match3", after), key


HAT = PIECE | {"layers": 3, "renews": True, "on_break": {"place": "gem", "where": "anywhere"}}
BUSH = PIECE | {"on_break": {"place": "grass", "where": {"cells": ["1,0"]}, "count": "all"}}
ELEMENTS = {"hat": HAT, "gem": {"like": "crate"}, "bush": BUSH, "grass": {"like": "jelly"}}
ELEMENTS |= {"cupboard": PIECE | {"layers": 3}}


def captions(game, moves, **rules):
    scenario = scenario_of(game, rules)
    trace = simtiles.replay(scenario, moves=moves.split())
    return [frame.caption for frame in frames(trace, scenario.setups[0])]


def beside_a_match(thing, top="a a b c", **rules):
    """The move clears the top row's first three cells, just above the thing."""
    board = f"{top}\n{thing} c a d\nd e f b\ne f d c"
    rules = {"board": board, "elements": ELEMENTS, "refill_queue": list("bdebdebde")} | rules
    return captions("match3", "0,2-1,2", move_limit=1, **rules)


@pytest.mark.parametrize(
    ("thing", "words"),
    [
        ("crate", "crate broken at (1,0)."),
        ("crate2", "crate hit at (1,0)."),
        ("mailbox", "mailbox hit at (1,0)."),
        ("hat", "hat hit at (1,0)."),
        ("hat1", "hat lost the last layer, and grew back at (1,0); a gem appeared at ("),
        ("bush", "bush broken at (1,0); grass appeared at (2,0)."),
    ],
)
def test_a_caption_tells_what_befell_an_element(thing, words):
    start = "Move 1: swap 0,2-1,2. Round 1: 3 blue circles cleared; "
    assert beside_a_match(thing)[1].startswith(start + words)


def test_a_piece_that_exits_is_not_called_broken():
    board = "fruit b c d\na c d b\na e f c\nb a d e"
    told = captions("match3", "3,0-3,1", board=board, refill_queue=list("efe"), move_limit=1)
    assert told[1].endswith("3 blue circles cleared; fruit left by an exit at (3,0).")


def test_a_total_counts_specials():
    told = beside_a_match("b", top="a- a b c")[1]
    assert "row clearer fired at (0,0); 4 cleared (2 blue circles, 1 row clearer, 1 green" in told


def test_what_is_left_is_counted_in_its_own_terms():
    goals = {"clear": {"cupboard": "all"}, "collect": {"a": 40, "b": 2}}
    last = beside_a_match("cupboard", goals=goals)[-1]
    assert last.endswith("short of 2 layers of cupboard, 37 blue circles and 2 orange squares.")


def test_a_tap_that_merges_nothing_is_a_miss():
    told = captions("tapmerge", "0,0", board="1 3 5\n4 6 1\n2 4 6")
    assert told[1].startswith("Move 1: tap 0,0, a miss that merges nothing.")


@pytest.mark.parametrize(
    ("game", "rules", "words"),
    [
        (
            "match3",
            {"move_limit": 9, "goals": {"collect": {"a": 37}, "fire": {"bomb": 2}}},
            "To win, collect 37 blue circles and fire 2 bombs, within 9 moves.",
        ),
        ("bubble", {"move_limit": 7}, "To win, clear every bubble within 7 shots."),
        ("tapmerge", {"goals": {"tile": 8}}, "To win, make a tile of 8 by a merge."),
    ],
)
def test_a_goal_is_said(game, rules, words):
    assert goal_words(scenario_of(game, rules).setups[0]) == words


@pytest.mark.parametrize(
    ("variant", "words"),
    [
        ({"colors": 5}, "5 colors instead of 6"),
        ({"start_with": ["line", "bomb"]}, "a line and a bomb at the start"),
        ({"goals": {"collect": {"b": 5}}}, "a goal of 5 orange squares"),
        ({"elements": {"pebble": {"like": "rock"}}}, "pebble like rock"),
        ({"elements": {"rock": {"on_hit": [{"add_seconds": 1}] * 2}}}, "another rock on hit"),
        ({"bots": {"random": {"mistakes": 0.5}}}, "mistakes 0.5 for the random bot"),
    ],
)
def test_a_variant_is_said(variant, words):
    scenario = simtiles.load({"game": "match3", "bots": {"random": {}}, "variants": {"v": variant}})
    assert variant_words(scenario, "v") == words


@pytest.mark.slow
def test_the_rules_that_only_one_level_has_are_said():
    write("levels/1.toml", "colors = 6")
    write(
        "levels/2.toml",
        "colors = 4\ncolor_weights = [2, 0, 1, 1]\nslide = 'off'\ndead_board = 'redeal'",
    )
    rules = {"move_limit": 5, "goals": {"score": 500}}
    scenario = {"game": "match3", "games": 5, "rules": rules, "levels": "levels/*.toml"}
    page = (quick_run(scenario, report=True).path / "report.html").read_text()
    assert "No orange squares are dealt." in page
    assert "New tiles are 50% blue circles, 25% green triangles and 25% pink diamonds." in page
    assert "The level has 4 colors." in page
    assert "It also sets dead board: redeal; slide: off." in page
