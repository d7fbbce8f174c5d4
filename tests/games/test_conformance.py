"""What every registered game and bot must do."""

import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simtiles
from simtiles.builtin import NAMES, find_game
from simtiles.builtin.match3.level.specials import SPECIALS
from simtiles.core.streams import EFFECTS, TILES
from simtiles.scenario.metrics import game_columns, metrics_of
from simtiles.tools.manual import starter
from tests.games.strategies import LEVELS, RULES
from tests.golden.regenerate import golden, path_of
from tests.support import Games, quick_run, scenario_of, table_of, write

BOTS = [(name, kind) for name in NAMES for kind in find_game(name).bots]


def everyone(name):
    bots = {kind: {} for kind in find_game(name).bots}
    bots["sloppy"] = {"kind": "greedy", "mistakes": 0.3}
    return {"game": name, "games": 60, "max_moves": 60, "bots": bots}


@pytest.fixture(scope="module", params=NAMES)
def run(request, tmp_path_factory):
    return quick_run(everyone(request.param), out=tmp_path_factory.mktemp("run"))


@pytest.mark.slow
def test_workers_and_chunks_change_nothing(run):
    for workers, chunk in ((2, 7), (1, 1), (1, 59)):
        again = quick_run(everyone(run.scenario.game_name), workers=workers, chunk=chunk)
        assert again.digest == run.digest
        assert again.games.collect().equals(run.games.collect())
        for table in ("summary", "distributions", "curves"):
            assert again.table(table).equals(run.table(table))


@pytest.mark.slow
def test_replay_reproduces_each_row(run):
    for row in run.games.filter(pl.col("game").is_in([0, 31, 59])).collect().iter_rows(named=True):
        trace = simtiles.replay(run, game=row["game"], bot=row["bot"])  # checks every column
        assert (len(trace["moves"]), trace["end"]) == (row["moves"], row["end"])
        assert trace["moves"][-1]["score"] == row["score"]
        assert json.loads(json.dumps(trace)) == trace
        typed = [move["move"] for move in trace["moves"]]
        again = simtiles.replay(run, game=row["game"], bot=row["bot"], moves=typed)
        assert [m["rounds"] for m in again["moves"]] == [m["rounds"] for m in trace["moves"]]


def test_combos_count_every_move(run):
    combos = run.distributions.filter(name="combo").group_by("bot").agg(pl.sum("count"))
    moves = run.games.group_by("bot").agg(count=pl.sum("moves")).collect()
    assert combos.sort("bot").equals(moves.sort("bot"))


@pytest.mark.slow
def test_results_are_the_golden_ones(run):
    name = run.scenario.game_name
    assert golden(name) == path_of(name).read_text(), "if meant, raise rules_version and regenerate"


@pytest.mark.parametrize("name", NAMES)
def test_seeds_share_no_games(name):
    def starts(seed):
        table = table_of(scenario_of(name, seed=seed), 1000)
        table.move()
        return {int(words[TILES]) for words in table.words}

    one, two = starts(1), starts(2)
    assert len(one) == len(two) == 1000
    assert not one & two
    rows = [
        np.column_stack([Games(name, 200, seed=s)[c] for c in ("moves", "score")]) for s in (1, 2)
    ]
    for shift in (-1, 0, 1):
        assert (np.roll(rows[0], shift, axis=0) == rows[1]).all(axis=1).mean() < 0.3


@pytest.mark.parametrize(("name", "kind"), BOTS)
def test_bots_never_see_the_future(name, kind):
    """Change all that is yet to be drawn: the next move must not change."""
    honest, changed = (table_of(scenario_of(name, bot=kind), 40) for _ in range(2))
    for _ in range(6):
        streams = changed.words[:, [TILES, EFFECTS]].copy()
        changed.words[:, [TILES, EFFECTS]] ^= 0x5DEECE66D
        assert (honest.choose() == changed.choose()).all()
        changed.words[:, [TILES, EFFECTS]] = streams
        for table in (honest, changed):
            table.batch.step(table.live, table.actions, False)
            table.tally()
        if not len(honest.live):
            break


@pytest.mark.parametrize("name", ["match3", "tapmerge"])
@pytest.mark.parametrize("kind", ["scripted", "greedy", "lookahead"])
def test_bots_never_see_the_refill_queue(name, kind):
    opening = {"opening": "clean"} if name == "match3" else {}
    queues = (["a"] * 50, list("bcd" * 20)) if name == "match3" else ([1] * 50, [2, 3, 4] * 20)
    one, other = (
        table_of(scenario_of(name, {"refill_queue": q} | opening, kind), 100) for q in queues
    )
    assert (one.choose() == other.choose()).all()


@pytest.mark.parametrize("name", NAMES)
def test_all_mistakes_is_the_random_bot(name):
    sloppy, random = Games(name, 50, {"kind": "greedy", "mistakes": 1}), Games(name, 50)
    assert all((sloppy[column] == random[column]).all() for column in ("end", "moves", "score"))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "kind"), BOTS)
@settings(max_examples=40)
@given(data=st.data())
def test_bots_play_legal_moves_under_any_rules(name, kind, data):
    """With bounds checks on, so this also looks for a kernel that crashes or hangs."""
    bot = {"kind": kind, "mistakes": data.draw(st.sampled_from([0, 0.2]))}
    table = table_of(
        scenario_of(
            name, data.draw(RULES[name] | LEVELS.get(name, st.nothing())), bot, max_moves=12
        ),
        3,
    )
    while len(live := table.live.copy()):
        legal, actions = table.batch.legal(live), table.choose()
        assert legal[np.arange(len(live)), actions[live]].all()
        assert {len(seen) for seen in table.batch.observe(live).values()} == {len(live)}
        if live[0] == 0:
            assert table.batch.action(table.batch.move(int(actions[0]))) == actions[0]
        table.batch.step(live, actions, False)
        table.tally()
    assert min(table.row().values()) >= 0


@pytest.mark.parametrize("name", NAMES)
def test_the_declaration_is_whole(name):
    game = find_game(name)
    if name == "match3":  # its charts have room for every special
        everything = {
            "specials": list(SPECIALS),
            "goals": {"score": 1},
            "time_limit": 60,
            "spawn": {"f": {"piece": ".+fuse"}},
        }
        game = scenario_of(name, everything).game
    metrics = metrics_of(game)
    assert all(metric.label and metric.unit and metric.meaning for metric in metrics.values())
    assert set(game.headline) | set(game.usual(game.rules())) <= metrics.keys()
    for chart in game.charts:
        assert set(getattr(chart, "metrics", ())) <= metrics.keys()
        assert getattr(chart, "column", "score") in game_columns(game)
    loaded = simtiles.load(write("starter.toml", starter(game)))
    assert loaded.setups[0].rules == game.rules()
