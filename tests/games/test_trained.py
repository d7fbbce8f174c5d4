"""The trained bot: each goal's features earn their place, and skill is a ladder."""

from itertools import pairwise

import numpy as np
import pytest

from simtiles.builtin.match3.level.catalog import Catalog
from tests.docs.pictures import examples
from tests.support import Games, first_moves

GOALS = "layers hard_layers cut_off_layers share_of_goals slowest_goal"
OPEN = ". . . . . . .\n"


def wins(rules, games=1500, **settings):
    return Games("match3", games, {"kind": "trained", **settings}, **rules)["won"].astype(float)


def at_a_fair_limit(rules):
    """One under which the bot wins about half, so that a weaker one can show."""
    if "move_limit" in rules:
        return rules
    played = Games("match3", 200, "trained", **rules | {"move_limit": 40})
    return rules | {"move_limit": int(np.median(played["moves"]))}


def assert_clearly_better(rules, features):
    rules = at_a_fair_limit({"colors": 5} | rules)
    gains = wins(rules) - wins(rules, weights=dict.fromkeys(features.split(), 0))
    assert gains.mean() > max(3 * gains.std() / np.sqrt(len(gains)), 0.03)


def board(*rows):
    return OPEN * (7 - len(rows)) + "\n".join(rows)


def pair_of(token, grid="board"):
    return {grid: board(f". {token} . . . {token} .", OPEN.strip()), "rows": 7, "columns": 7}


def clear(name, amount="all"):
    return {"goals": {"clear": {name: amount}}}


JELLY = pair_of("jelly", "floor") | clear("jelly")
SCORE = {"goals": {"score": 6000}}
WELL = {"slot": "piece", "endless": True, "on_hit": {"place": "h", "where": "anywhere", "count": 4}}
# For each built-in element, a level that needs it, and the features that see it.
BUILT_IN = {
    "jelly": (JELLY, GOALS),
    **{
        name: (pair_of(name + "2") | clear(name), GOALS + " other_layers supply")
        for name in ("crate", "barrel")
    },
    "rock": (pair_of("rock2") | clear("rock"), GOALS + " other_layers aimed"),
    "steel": (JELLY | {"board": board(". steel . . . steel .", OPEN.strip(), OPEN.strip())}, GOALS),
    **{
        name: (pair_of(name + "2", "cover") | clear(name), GOALS + " other_layers")
        for name in ("lock", "honey")
    },
    **{
        name: (pair_of(f".+{name}") | clear(name), GOALS + " supply")
        for name in ("ice", "chameleon", "mystery")
    },
    "fruit": (
        {"board": ". fruit . . . fruit .\n" + OPEN * 6} | clear("fruit"),
        GOALS + " exit_steps exits",
    ),
    "chocolate": (
        {"board": board("chocolate " * 7)} | clear("chocolate"),
        GOALS + " spreaders other_layers",
    ),
    "fountain": (pair_of("fountain") | clear("chocolate", 4), GOALS + " wanted_pieces"),
    "fuse": (
        {"board": board(*[". .+fuse5 . . . .+fuse5 .", OPEN.strip()] * 2), "move_limit": 40}
        | SCORE,
        "fuses",
    ),
    **{
        name: (
            {"board": ". .+key . . . .+key .\n" + OPEN * 6}
            | pair_of("chest2", "cover")
            | clear("chest"),
            GOALS + " supply other_layers",
        )
        for name in ("key", "chest")
    },
    "cake": (
        {"board": board(*["cake cake . . . . ."] * 2)} | clear("cake"),
        GOALS + " supply other_layers",
    ),
    "mailbox": (pair_of("mailbox") | clear("mailbox", 10), GOALS),
    "carpet": (
        {"floor": board(*["carpet " * 7] * 3), "board": board(), "goals": {"paint": True}},
        "painted share_of_goals slowest_goal",
    ),
}
OTHERS = {
    "a generator of a goal's color": (
        pair_of("well") | {"elements": {"well": WELL}, "goals": {"collect": {"h": 12}}},
        "supply",
    ),
    "a pair goal": ({"goals": {"pairs": {"line_line": 1}}}, "wanted_pair pair near_pair"),
    "a goal of specials": (
        {"goals": {"fire": {"line": 4}}},
        "fired_goals share_of_goals slowest_goal",
    ),
    "specials side by side": (SCORE | {"pairs": "modern"}, "pair rainbow_pair near_pair"),
}
COOKBOOK = [scenario["rules"] for scenario in examples().values()]
# The features that each kind of entry needs beyond those of its goal.
OF_A_GOAL = {
    "clear": GOALS + " supply digging layers_over other_layers spreaders exit_steps exits",
    "hits": GOALS + " other_layers",
    "paint": "painted share_of_goals slowest_goal",
    "score": "score tiles share_of_goals slowest_goal supply",
}


def test_every_built_in_element_has_a_level():
    assert BUILT_IN.keys() == Catalog.built_in().keys()


@pytest.mark.slow
@pytest.mark.parametrize("name", [*BUILT_IN, *OTHERS])
def test_it_beats_itself_without_the_features_that_a_level_needs(name):
    assert_clearly_better(*(BUILT_IN | OTHERS)[name])


@pytest.mark.slow
@pytest.mark.parametrize("rules", COOKBOOK, ids=range(len(COOKBOOK)))
def test_it_beats_itself_so_on_each_entry_of_the_cookbook(rules):
    assert_clearly_better(rules, " ".join(OF_A_GOAL[kind] for kind in rules["goals"]))


def test_it_sees_what_the_tiles_on_the_board_do_when_they_fall():
    """Both moves clear three, but after the upper one the b's fall into a run."""
    rules = {"board": "d f b b g\ne a a b a\nf h d e g\nd e g h f\nc c h c d", "colors": 8}
    assert first_moves("match3", "greedy", **rules) == {"1,3-1,4", "4,2-4,3"}
    assert first_moves("match3", "trained", **rules) == {"1,3-1,4"}


def test_it_never_sees_the_limit_or_the_tiles_to_come():
    rules = JELLY | {"colors": 5}
    chosen = [
        first_moves(
            "match3", "trained", 20, **rules, move_limit=limit, refill_queue=list(queue) * 9
        )
        for limit, queue in ((1, "abc"), (30, "eed"))
    ]
    assert chosen[0] == chosen[1]


def test_win_rates_rise_with_skill_from_above_the_random_bots():
    rules = at_a_fair_limit(JELLY | {"colors": 5, "floor": board(*["jelly " * 7] * 3)})
    rates = [wins(rules, 2000, skill=skill).mean() for skill in (0, 0.25, 0.5, 0.75, 1)]
    assert all(lower < higher for lower, higher in pairwise(rates))
    assert rates[0] > Games("match3", 2000, **rules)["won"].mean()
