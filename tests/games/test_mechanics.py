"""Areas, counters and things that move: boards worked out by hand, and draws in distribution."""

import json
import tomllib
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

import simtiles
from simtiles import InputError
from simtiles.play.replay import trace_game
from tests.games.element_strategies import invented
from tests.games.mechanic_strategies import Mover
from tests.support import ROOT, Games, cli, play_moves, quick_run, scenario_of, table_of, validate

# The move 0,2-1,2 clears the top row's first three cells, and the queue then makes no run.
BOARD = ["a a b c", "c d a d", "d b c b", "b c d c"]
MOVE = "0,2-1,2"
QUIET = {"colors": 8, "time_limit": 0, "dead_board": "end", "refill_queue": list("efghfegh" * 9)}


def grid(rows, **cells):
    """`at_10="x"` puts x in row 1, column 0."""
    tokens = [row.split() for row in rows]
    for key, token in cells.items():
        tokens[int(key[-2])][int(key[-1])] = token
    return "\n".join(map(" ".join, tokens))


def layer(**cells):
    return grid([". . . ."] * 4, **cells)


def after(move=MOVE, **rules):
    trace, row = play_moves("match3", move, **{"board": grid(BOARD)} | QUIET | rules)
    return trace["moves"][0], row


def cells_with(rows, word):
    return tuple(
        (r, c) for r, row in enumerate(rows) for c, text in enumerate(row.split()) if word in text
    )


def test_a_run_takes_its_own_color_of_a_shelf():
    shelf = {"slot": "piece", "needs": ["a", "c", "d"]}
    move, row = after(board=grid(BOARD, at_10="shelf", at_11="shelf=cd"), elements={"shelf": shelf})
    assert move["board"][1].split()[:2] == ["shelf=cd", "shelf=cd"] and row["shelf_hits"] == 1


def test_a_curtain_loses_a_layer_for_each_tile_of_its_color():
    curtain = {"slot": "cover", "hides": True, "hit_by": ["collect"], "layers": 5}
    elements = {"red": curtain | {"color": "a"}, "blue": curtain | {"color": "b"}}
    move, _ = after(cover=layer(at_30="red", at_33="blue"), elements=elements)
    assert move["cover"][3] == "red2 . . blue5"


def test_a_bush_leaves_grass_around_all_its_cells():
    grass = {"place": "jelly", "where": {"square": 1}, "count": "all"}
    bush = {"slot": "piece", "size": [2, 1], "on_break": grass}
    move, _ = after(board=grid(BOARD, at_10="bush", at_20="bush"), elements={"bush": bush})
    assert move["floor"] == ["jelly1 jelly1 . ."] * 4


def test_a_hat_is_whole_again_when_it_has_paid():
    hat = {"slot": "piece", "layers": 3, "renews": True, "on_break": {"add_moves": 2}}
    move, row = after(board=grid(BOARD, at_10="hat1"), elements={"hat": hat}, move_limit=1)
    assert move["board"][1].startswith("hat3") and row["hat_broken"] == 1
    assert (move["moves_added"], row["needed_limit"]) == (2, 1)


def test_a_gnome_is_found_when_its_last_cell_is_bare():
    rules = {"elements": {"gnome": {"slot": "buried", "size": [1, 2], "score": 500}}}
    rules["floor"] = layer(at_00="jelly", at_01="jelly", at_02="jelly", at_03="jelly")
    move, _ = after(
        buried=layer(at_00="gnome", at_01="gnome", at_02="gnome", at_03="gnome"), **rules
    )
    assert move["buried"][0] == ". . gnome1 gnome1" and move["score"] == 590


def test_an_entry_is_turned_for_a_line_that_clears_a_column():
    blasts = {"line": {"cells": ["0,3"]}}
    move, _ = after(board=grid(BOARD, at_00="a|"), blasts=blasts)
    assert move["rounds"][0]["cleared"] == [[0, 0], [0, 1], [0, 2], [3, 0]]


def outcomes(rules, read, moves=(MOVE,), games=400):
    scenario = scenario_of("match3", {"board": grid(BOARD)} | QUIET | rules)
    traces = (
        trace_game(scenario, scenario.setups[0], game, list(moves))[0] for game in range(games)
    )
    return Counter(map(read, traces))


def assert_even(counts, expected):
    assert set(counts) == set(expected) and chisquare(list(counts.values())).pvalue > 0.001


def test_things_are_buried_evenly_among_the_places_that_fit():
    rules = {"elements": {"gnome": {"slot": "buried", "size": [1, 2]}}, "bury": {"gnome": 1}}
    rules["floor"] = layer(
        **dict.fromkeys(["at_20", "at_21", "at_22", "at_30", "at_31", "at_33"], "jelly")
    )
    counts = outcomes(rules, lambda trace: cells_with(trace["buried"], "gnome")[0], moves=())
    assert_even(counts, [(2, 0), (2, 1), (3, 0)])


def test_burying_leaves_the_deal_as_it_is():
    rules = {"floor": "\n".join(["jelly " * 8] * 8), "elements": {"gnome": {"slot": "buried"}}}
    bare, dug = (Games("match3", 50, **rules, bury={"gnome": count}) for count in (0, 5))
    assert (bare["score"] == dug["score"]).all() and dug["gnome_broken"].any()


def test_a_hop_is_drawn_evenly_among_plain_tiles_on_its_side_of_a_wall():
    flea = {"slot": "rider", "on_move": {"move": "beside"}}
    board = grid(BOARD, at_22="c+flea", at_32="d*")
    rules = {"board": board, "elements": {"flea": flea}, "walls": ["2,2-2,3"]}
    counts = outcomes(rules, lambda trace: cells_with(trace["moves"][0]["board"], "flea"))
    assert_even(counts, [((1, 2),), ((2, 1),)])


def test_a_random_color_is_another_one_that_makes_no_run():
    rules = {"colors": 4, "refill_queue": list("bcb"), "board": grid(BOARD, at_32="d+chameleon")}
    rules["elements"] = {"chameleon": {"on_move": {"recolor": "random"}}}
    assert_even(outcomes(rules, lambda trace: trace["moves"][0]["board"][3].split()[2][0]), "ab")


def test_a_question_mark_is_drawn_evenly_among_what_the_goals_need():
    gift = {"slot": "piece", "on_break": {"place": "?"}}
    goals = {
        "collect": {"a": 3, "d": 9, "h": 9},
        "fire": {"bomb": 1},
        "pairs": {"rainbow_plain": 1},
    }
    rules = {"board": grid(BOARD, at_10="gift"), "elements": {"gift": gift}, "goals": goals}
    counts = outcomes(rules, lambda trace: trace["moves"][0]["board"][1].split()[0][-1])
    assert_even(counts, "dh*@")  # the move itself collected the last a


def test_targets_are_drawn_evenly_within_their_class():
    rules = {"board": grid(BOARD, at_00="a^", at_30="crate", at_32="crate2", at_33="steel")}
    counts = outcomes(rules, lambda trace: tuple(trace["moves"][0]["rounds"][0]["hit"][0]["cell"]))
    assert_even(counts, [(3, 0), (3, 2)])


@pytest.mark.parametrize("name", ["covered", "paint", "fruit"])
def test_a_propeller_hits_what_the_goal_needs_every_time(name):
    scenario = simtiles.load(ROOT / f"tests/faults/inputs/propellers/{name}.toml")
    move = "5,0" if name == "fruit" else "0,1-0,0"
    for game in range(100):
        first = trace_game(scenario, scenario.setups[0], game, [move])[0]["moves"][0]["rounds"][0]
        if name == "covered":
            assert {"cell": [3, 0], "element": "crate"} in first["hit"]
        else:
            assert ([3, 3] if name == "paint" else [5, 5]) in first["cleared"]


GNOMES = {
    "colors": 5,
    "move_limit": 1,
    "goals": {"clear": {"gnome": "all"}},
    "elements": {"gnome": {"slot": "buried"}},
    "board": "\n".join([". . . . . ."] * 6),
    "floor": "\n".join(["jelly2 " * 6] * 6),
    "start_with": ["propeller", "propeller", "bomb"],
}


@pytest.mark.parametrize("bot", ["scripted", "greedy", "trained", "lookahead"])
def test_no_bot_knows_where_an_unseen_thing_lies(bot):
    chosen = []
    for at in ("at_00", "at_55"):
        rules = GNOMES | {"buried": grid([". . . . . ."] * 6, **{at: "gnome"})}
        table = table_of(scenario_of("match3", rules, bot), 200)
        chosen.append(table.choose().tolist())
        assert not table.batch.observe(np.arange(200))["layers_gnome"].any()
    assert chosen[0] == chosen[1]


def test_a_plugin_sees_a_shelfs_colors_and_a_thing_that_is_partly_bare():
    elements = {
        "gnome": {"slot": "buried", "size": [2, 1]},
        "shelf": {"slot": "piece", "needs": list("bd")},
    }
    rules = {"board": grid(BOARD, at_33="shelf"), "elements": elements}
    rules |= {
        "floor": layer(at_00="jelly", at_10="jelly"),
        "buried": layer(at_00="gnome", at_10="gnome"),
    }
    table, live = table_of(scenario_of("match3", QUIET | rules), 1), np.arange(1)
    table.batch.step(live, np.array([table.batch.action(MOVE)]), False)
    seen = table.batch.observe(live)
    assert np.argwhere(seen["layers_gnome"][0]).tolist() == [[0, 0], [1, 0]]
    assert (seen["layers_shelf"][0, 3, 3], seen["needs_shelf"][0, 3, 3]) == (2, 0b1010)


@pytest.mark.parametrize(("level", "least"), [("08-shelf", 5), ("10-curtain", 3), ("13-gnomes", 3)])
def test_greedy_works_the_new_obstacles(level, least):
    rules = (
        simtiles.load(ROOT / "scenarios/episode.toml", levels=[level]).setups[0].rules.model_dump()
    )
    blind, seeing = (
        Games("match3", 1000, {"kind": "greedy", "goal_weight": weight}, **rules)
        for weight in (0, 3)
    )
    assert seeing["won"].mean() - blind["won"].mean() > least / 100


def test_the_win_curve_and_the_five_more_moves_allow_for_added_moves():
    rules = {"colors": 5, "move_limit": 8, "goals": {"collect": {"a": 30}}}
    rules["elements"] = {"extra": {"slot": "rider", "on_break": {"add_moves": 2}}}
    rules["spawn"] = {"extras": {"piece": ".+extra", "every": 2}}
    variants = {"short": {"move_limit": 5}, "long": {"move_limit": 13}}
    scenario = {"game": "match3", "games": 500, "heat": True, "rules": rules, "variants": variants}
    run = quick_run(scenario | {"bots": {"greedy": {}}})
    wins = dict(run.summary.filter(metric="win_rate").select("variant", "mean").rows())
    curves = run.curves.filter(variant="base")
    assert 0 < wins["short"] < wins["base"] < wins["long"]
    assert curves.filter(name="win_by_moves", x=5)["y"].item() == pytest.approx(wins["short"])
    assert curves.filter(name="win_beyond_limit", x=13)["y"].item() == pytest.approx(wins["long"])
    assert run.games.collect().filter(variant="base")["moves"].max() > 8


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_any_level_is_shown_exported_verified_and_fits_the_schema(seed):
    scenario = {"game": "match3", "games": 3, "max_moves": 6, "rules": invented(seed, Mover)}
    validate(scenario, json.loads(cli("schema", "match3").out))
    run = quick_run(scenario, out="run")
    simtiles.games(run, export="log.jsonl")
    assert simtiles.verify(scenario, "log.jsonl").passed
    assert cli("replay", "run", "--gif", "game.gif").code == 0
    again = scenario | {"rules": tomllib.loads(simtiles.show(scenario, png="level.png"))}
    assert quick_run(again, out="again").digest == run.digest


PIECE = {"slot": "piece"}


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"elements": {"thing": PIECE | {"needs": ["a"], "layers": 2}}}, "in place of `layers`"),
        ({"elements": {"thing": PIECE | {"hit_by": ["swap"]}}}, "swaps = true"),
        (
            {"elements": {"thing": PIECE | {"on_break": {"become": "crate"}}}},
            "only on_hit or on_move",
        ),
        ({"elements": {"thing": PIECE | {"on_hit": {"become": "jelly"}}}}, "another slot or size"),
        (
            {"elements": {"thing": PIECE | {"on_hit": [{"blast": {"sqare": 1}}]}}},
            "blast.sqare: unknown key",
        ),
        ({"elements": {"thing": PIECE | {"on_hit": {"place": "a", "where": "near"}}}}, "'beside'"),
        (
            {"elements": {"thing": PIECE | {"on_hit": {"place": "jelly", "fire": True}}}},
            "only a piece",
        ),
        (
            {"elements": {"thing": PIECE | {"on_calm": {"place": "a", "where": {"square": 1}}}}},
            "acts once",
        ),
        (
            {"elements": {"thing": {"slot": "buried"}}, "buried": layer(at_00="thing")},
            "nothing hides it",
        ),
        ({"elements": {"thing": {"slot": "buried"}}, "bury": {"thing": 1}}, "room for only 0"),
        ({"elements": {"crate": {"renews": True}}, "goals": {"crates": True}}, "never all gone"),
        (
            {"spawn": {"x": {"piece": "barrel"}}, "goals": {"clear": {"barrel": "all"}}},
            "won at once",
        ),
        ({"blasts": {"bomb": {"from": "both"}}}, "only a pair"),
        ({"blasts": {"bomb": {"cells": ["up"]}}}, 'like "-1,0"'),
    ],
)
def test_what_cannot_be_played_is_refused_with_its_remedy(rules, words):
    with pytest.raises(InputError) as error:
        scenario_of("match3", {"board": grid(BOARD, at_33="crate")} | rules)
    assert words in str(error.value)


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"goals": {"hits": {"crate": 2}}}, "at most 1 can appear"),
        (
            {
                "elements": {"crate": {"hit_by": ["collect"], "color": "h"}},
                "goals": {"crates": True},
            },
            "never dealt",
        ),
        (
            {
                "elements": {"gnome": {"slot": "buried"}, "jelly": {"hit_by": []}},
                "floor": layer(at_00="jelly"),
                "bury": {"gnome": 1},
                "goals": {"clear": {"gnome": 1}},
            },
            "never goes",
        ),
    ],
)
def test_likely_mistakes_are_named(rules, words):
    scenario = scenario_of("match3", {"board": grid(BOARD, at_33="crate")} | rules)
    assert words in " ".join(scenario.game.concerns(scenario.setups[0].rules))
