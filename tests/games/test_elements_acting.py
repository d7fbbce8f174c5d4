"""Elements that act, modern specials, and the bots that must understand them."""

import re
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import simtiles
from simtiles import InputError
from simtiles.play.replay import trace_game
from tests.games.element_strategies import Tangled, invented
from tests.games.house_strategies import Kit
from tests.support import (
    ROOT,
    Games,
    cli,
    first_moves,
    play_moves,
    quick_run,
    scenario_of,
    table_of,
    write,
)

SAGA = ROOT / "scenarios/saga.toml"
# 0,2-1,2 makes a run along the top, and the queue refills it with no cascade.
QUIET = {"gravity": "flow", "colors": 8, "refill_queue": list("efg"), "time_limit": 0}
BOARD = "a a b c d\nc d a b c\nd b {} d b\nb c d c d\nc d b d c"
GAMES = 6000


def after_one_move(rules, move="0,2-1,2"):
    table = table_of(scenario_of("match3", QUIET | rules), GAMES)
    table.actions[:] = table.batch.action(move)
    table.batch.step(table.live, table.actions, False)
    return table.batch.observe(np.arange(GAMES))


def is_uniform(outcomes, expected):
    counts = Counter(outcomes)
    return counts.keys() == set(expected) and stats.chisquare(list(counts.values())).pvalue > 0.001


def test_a_spreader_grows_evenly_onto_plain_uncovered_tiles_beside_it():
    board = BOARD.format("chocolate").replace("b c d c d", "b c d* c d")
    grown = after_one_move({"board": board, "walls": ["2,2-2,3"]})["layers_chocolate"]
    grown[:, 2, 2] = 0
    assert (grown.sum(axis=(1, 2)) == 1).all()
    assert is_uniform(map(tuple, np.argwhere(grown)[:, 1:]), [(1, 2), (2, 1)])


def test_a_trigger_earns_time():
    clock = {"slot": "piece", "on_break": {"add_seconds": 7}}
    rules = {"board": BOARD.format("d").replace("c d a", "watch d a"), "elements": {"watch": clock}}
    trace, _ = play_moves(
        "match3", "0,2-1,2", **QUIET | rules | {"time_limit": 60, "refill_queue": list("efgh")}
    )
    (move,) = trace["moves"]
    assert move["seconds_left"] == pytest.approx(
        60 - 2 - 0.1 - 1 + 7
    )  # thinking, the swap, a round


def test_a_propeller_picks_evenly_among_layers_that_a_goal_needs():
    floor = ". . . . .\n. . . . .\n. . . . .\n. . . . .\njelly2 . jelly2 moss2 jelly2"
    rules = {
        "board": BOARD.format("c").replace("a a", "a^ a"),
        "floor": floor,
        "opening": "cascade",
    }
    rules |= {"goals": {"clear": {"jelly": "all"}}, "elements": {"moss": {"like": "jelly"}}}
    scenario = scenario_of("match3", QUIET | rules)
    traces = (trace_game(scenario, scenario.setups[0], n, ["0,2-1,2"])[0] for n in range(450))
    hits = [hit["cell"] for trace in traces for hit in trace["moves"][0]["rounds"][0]["hit"]]
    assert len(hits) == 450 and is_uniform(map(tuple, hits), [(4, 0), (4, 2), (4, 4)])


def test_a_mystery_becomes_each_of_its_six_things_equally_often():
    seen = after_one_move({"board": BOARD.format("c").replace("a a", "a+mystery a")})
    became = seen["specials"][:, 0, 0] + 5 * seen["layers_crate"][:, 0, 0]
    assert is_uniform(became + 6 * seen["layers_barrel"][:, 0, 0], range(1, 7))


def test_boosters_land_evenly_and_leave_the_deal_alone():
    def opening(**rules):
        table = table_of(
            scenario_of("match3", {"rows": 5, "columns": 5, "opening": "clean"} | rules), GAMES
        )
        return table.batch.observe(np.arange(GAMES)), table.batch.games["shuffled"] == 0

    (plain, kept), (boosted, also_kept) = opening(), opening(start_with=["bomb"])
    assert (plain["colors"] == boosted["colors"])[kept & also_kept].all()
    assert is_uniform(map(tuple, np.argwhere(boosted["specials"])[:, 1:]), np.ndindex(5, 5))


class TangledKit(Kit):
    ACTING = Tangled.ACTING


@pytest.mark.slow
@pytest.mark.parametrize("block", range(4))
def test_no_tangle_of_triggers_hangs_or_leaves_its_arrays(block):
    """Bounds checks are on. Every move must be legal, and no count may go below 0."""
    for seed in range(50 * block, 50 * block + 50):
        bots = (
            "random",
            "scripted",
            "greedy",
            "trained",
            {"kind": "lookahead", "width": 2, "samples": 1},
        )
        rules = invented(seed, Tangled if seed % 2 else TangledKit)
        table = table_of(scenario_of("match3", rules, bots[seed % 5], max_moves=10), 3)
        while len(live := table.live.copy()):
            assert table.batch.legal(live)[np.arange(len(live)), table.choose()[live]].all()
            table.batch.step(live, table.actions, False)
            table.tally()
        assert min(table.row().values()) >= 0


def test_triggers_that_feed_each_other_end_as_capped():
    echo = {"slot": "piece", "endless": True, "on_hit": {"blast": "board"}}
    board = BOARD.format("c").replace("c d a b c", "echo echo a b c")
    trace, row = play_moves("match3", "0,2-1,2", **QUIET, board=board, elements={"echo": echo})
    assert (trace["end"], row["rounds"]) == ("capped", 1000)


def test_a_fuse_ends_the_game_and_shows_at_0():
    scenario = {"game": "match3", "games": 20, "rules": QUIET | {"board": BOARD.format("h+fuse1")}}
    run = quick_run(scenario, overrides={"specials": []})
    assert run.summary.filter(metric="end_fuse")["mean"].item() == 1
    assert "h+Fu0" in cli("replay", run.path).out


def test_a_round_after_the_belts_shows_the_board_that_it_acts_on():
    rules = QUIET | {"board": BOARD.format("c"), "belts": [["4,2", "3,2"]]}
    scenario = scenario_of("match3", rules)
    first, second, *_ = trace_game(scenario, scenario.setups[0], 0, ["0,2-1,2"])[0]["moves"][0][
        "rounds"
    ]
    assert "before" not in first and second["before"]["board"][3:] == ["b c b c d", "c d d d c"]


def test_taps_are_typed_and_replayed():
    rules = {"input": "tap", "board": "a a b\nc a b\nc a a", "refill_queue": list("defg")}
    (move,) = play_moves("match3", "1,1", **rules)[0]["moves"]
    assert move["rounds"][0]["made"][0]["cell"] == [1, 1] and len(move["rounds"][0]["cleared"]) == 4
    with pytest.raises(InputError, match="its group is too small"):
        play_moves("match3", "0,2", **rules, group_size=3)
    assert cli("replay", ROOT / "scenarios/blast.toml", "--gif", "tap.gif").code == 0


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"board": BOARD.format("cake")}, "cell 2,2: cake is 2x2"),
        ({"spawn": {"s": {"piece": "cake"}}}, "spawn.s.piece: cake has a `size`"),
        ({"elements": {"crate": {"on_hit": {"place": "cake"}}}}, "on_hit.place: cake has a `size`"),
        ({"elements": {"cake": {"falls": True}}}, "cannot fall, swap or exit"),
        ({"elements": {"lock": {"endless": True}}}, "only a floor or piece has this"),
        ({"elements": {"chocolate": {"on_calm": {"blast": "row"}}}}, "on_calm acts once for all"),
        ({"elements": {"key": {"on_break": {"damage": "chets"}}}}, "did you mean 'chest'"),
        ({"elements": {"key": {"on_break": {"evry": 2}}}}, "on_break.evry: unknown key"),
        ({"belts": [["0,0", "0,1"], ["0,1", "1,1"]]}, "belts: 0,1 is given twice"),
        ({"belts": [["0,0", "0,1"]], "gravity": "past"}, 'set gravity = "flow"'),
        (
            {"board": "cake cake .\ncake cake .\n. . .", "belts": [["1,1", "2,1"]]},
            "too large for a belt",
        ),
        ({"board": BOARD.format(".-+ice"), "input": "tap"}, "a rider needs a tile with a color"),
        ({"goals": {"paint": True}}, "nothing paints"),
    ],
)
def test_what_is_refused(rules, message):
    with pytest.raises(InputError, match=re.escape(message)):
        scenario_of("match3", QUIET | rules)


@pytest.mark.parametrize(
    "level", ["05-orchard", "11-fireworks", "10-chocolate-shop", "14-lawn", "12-treasure"]
)
def test_greedy_understands_each_kind_of_element(level):
    rules = simtiles.load(SAGA, levels=[level]).setups[0].rules.model_dump()
    seeing, blind = (
        Games("match3", 600, {"kind": "greedy", "goal_weight": weight}, **rules).measure("win_rate")
        for weight in (3, 0)
    )
    assert seeing.low > blind.high + 0.05


@pytest.mark.parametrize("bot", ["greedy", "lookahead"])
def test_bots_go_by_properties_and_never_by_names(bot):
    text = simtiles.show(SAGA, "10-chocolate-shop").replace("chocolate", "blight")
    write(
        "renamed.toml",
        text
        + '\n[elements.blight]\nslot = "piece"\non_calm = { place = "blight", where = "beside" }',
    )
    renamed = quick_run(
        {"game": "match3", "games": 30, "levels": "renamed.toml", "bots": {bot: {}}}
    )
    rules = simtiles.load(SAGA, levels=["10-chocolate-shop"]).setups[0].rules.model_dump()
    assert (renamed.games.collect()["score"] == Games("match3", 30, bot, **rules)["score"]).all()


def test_worth_overrides_what_a_bot_makes_of_an_element():
    board = "a a b c d\nvase d a b c\ne f g h e\nb c d c d\nc b b d b"

    def choices(worth):
        moves = first_moves(
            "match3",
            "greedy",
            **QUIET,
            board=board,
            elements={"vase": {"slot": "piece", "worth": worth}},
        )
        return "0,2-1,2" in moves, len(moves)

    assert choices(50) == (True, 1) and not choices(-50)[0]


def test_no_bot_sees_a_hidden_color():
    cover = ". . . . .\n. . . . .\n. honey honey honey .\n. . . . .\n. . . . ."
    tables = [
        table_of(
            scenario_of(
                "match3",
                QUIET | {"board": BOARD.replace("d b {} d b", row), "cover": cover},
                "lookahead",
            ),
            200,
        )
        for row in ("d a a a b", "d b c h b")
    ]
    assert (tables[0].choose() == tables[1].choose()).all()


@pytest.mark.parametrize("pack", ["saga", "blast"])
def test_the_packs_are_sound_and_follow_their_targets(pack):
    run = quick_run(ROOT / f"scenarios/{pack}.toml", games=500, bots=["greedy"], variants=["base"])
    rows = (ROOT / f"scenarios/{pack}-targets.csv").read_text().split()[1:]
    targets = [float(row.split(",")[1].rstrip("%")) / 100 for row in rows]
    assert run.table("difficulty")["win_rate"].to_list() == pytest.approx(targets, abs=0.12)
    assert not any(run.scenario.game.concerns(setup.rules) for setup in run.scenario.setups)
