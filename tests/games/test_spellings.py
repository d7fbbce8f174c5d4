"""Writing the same level another way changes no game, under any bot."""

import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simtiles.builtin import find_game
from simtiles.play.chunk import Chunk, play_chunk
from tests.games.element_strategies import Inventor, Mechanic, invented
from tests.games.house_strategies import Kit
from tests.games.strategies import RULES
from tests.support import scenario_of

BOTS = [{"kind": kind} for kind in find_game("match3").bots if kind != "lookahead"]
BOTS.append({"kind": "lookahead", "width": 3, "samples": 1})


def played(rules, bot):
    """The hashes of every column of every game."""
    setup = scenario_of("match3", rules, bot).setups[0]
    return play_chunk(Chunk(setup, 1, 12, 0, 8), float("inf")).hashes


def long_forms(rules, _):
    rules = dict(rules)
    if jelly := rules.pop("jelly", None):
        rules["floor"] = re.sub("[12]", r"jelly\g<0>", jelly).replace("0", ".")
    if board := rules.get("board"):
        rules["board"] = re.sub(r"\bX", "crate", board)
    if goals := dict(rules.get("goals") or {}):
        short = {"jelly": goals.pop("jelly", False), "crate": goals.pop("crates", False)}
        clear = goals.get("clear", {}) | {name: "all" for name in short if short[name]}
        rules["goals"] = goals | {"clear": dict(reversed(clear.items()))}
    return rules


def defaults_spelled_out(_, loaded):
    rules = loaded.model_dump()
    blank = "\n".join([" ".join("." * loaded.columns)] * loaded.rows)
    rules |= {key: rules[key] or blank for key in ("board", "cover", "floor")}
    rules["color_weights"] = loaded.weights
    if loaded.gravity == "flow":
        rules["directions"] = rules["directions"] or blank.replace(".", "v")
        elements = {name: loaded.layout.catalog.properties(name) for name in loaded.layout.elements}
        rules["elements"] |= elements
    return rules


def an_element_that_never_comes(rules, loaded):
    if loaded.gravity == "past" or len(loaded.layout.elements) > 12:
        return rules | {"elements": rules.get("elements", {}) | {"unused": {"like": "cake"}}}
    spawn = {"zz_never": {"piece": Random(str(rules)).choice(NEVER), "total": 0}}
    return rules | {"spawn": rules.get("spawn", {}) | spawn}


NEVER = ["fruit", "chocolate", "fountain", "barrel", ".+fuse", ".+key", ".^"]


def rules_that_cannot_apply(rules, loaded):
    rules = dict(rules)
    if loaded.input == "swap":
        rules |= {"group_size": 5, "tap_specials": {"line": 3}}
    if "propeller" not in loaded.further_specials:
        rules["propeller_targets"] = 3
    if loaded.goals:
        rules["goals"] = {"fire": {"bomb": 0}} | rules["goals"]
    if not re.search(
        r"[*@]|mystery|bomb", f"{loaded.model_dump(exclude={'tap_specials', 'goals'}).values()}"
    ):
        rules |= {"bomb_twice": not loaded.bomb_twice}
    return rules


def the_other_gravity_on_a_full_board(rules, loaded):
    tiles = [token for token in loaded.layout.board.values() if token.tile and not token.element]
    only_jelly = set(loaded.layout.elements) <= {"jelly"} and not loaded.elements
    if len(tiles) < loaded.rows * loaded.columns or loaded.flow_rules or not only_jelly:
        return rules
    # With a rule of flow, the engine cannot take the short way of falling straight.
    return rules | (
        {"gravity": "past"} if loaded.gravity == "flow" else {"gravity": "flow", "slide": "off"}
    )


SPELLINGS = [
    long_forms,
    defaults_spelled_out,
    an_element_that_never_comes,
    rules_that_cannot_apply,
    the_other_gravity_on_a_full_board,
]


def assert_same_games(rules):
    loaded = scenario_of("match3", rules).setups[0].rules
    expected = [played(rules, bot) for bot in BOTS]
    for spelling in SPELLINGS:
        assert [played(spelling(rules, loaded), bot) for bot in BOTS] == expected, spelling.__name__


@pytest.mark.slow
@settings(max_examples=60)
@given(RULES["match3"], st.sampled_from(["flow", "past"]))
def test_boards_of_tiles_crates_and_jelly(rules, gravity):
    assert_same_games(rules | {"gravity": gravity})


@pytest.mark.slow
@pytest.mark.parametrize("inventor", [Inventor, Mechanic, Kit])
def test_levels_with_elements(inventor):
    for seed in range(25):
        assert_same_games(invented(seed, inventor))
