import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simtiles import InputError
from simtiles.builtin.tapmerge import ReviveCounters, TapMergeCounters
from simtiles.play.replay import trace_game
from tests.games.strategies import LEVELS, RULES
from tests.reference.chance import Chance
from tests.reference.tapmerge import TapMerge
from tests.support import Games, agrees, cases, first_moves, play_moves, quick_run, scenario_of

LATER = {"refill_lag": 3, "refill_floor": 5, "refill_weights": "falling"}


@pytest.mark.parametrize("case", cases("tapmerge"))
def test_the_original_games_cases(case):
    typed = " ".join(move["move"] for move in case["moves"])
    rules = {"board": "\n".join(case["board"]), "refill_queue": case["refill_queue"]}
    trace, _ = play_moves("tapmerge", typed, **rules)
    played = [m | {"combo": len(m["rounds"])} for m in trace["moves"]]
    assert [{key: move[key] for key in case["moves"][0]} for move in played] == case["moves"]
    assert played[-1]["board"] == case["final"]


@pytest.mark.slow
@settings(max_examples=300)
@given(
    RULES["tapmerge"] | LEVELS["tapmerge"],
    st.integers(0, 10**6),
    st.sampled_from(["random", "scripted", "greedy"]),
)
def test_move_by_move_against_the_slow_rules(rules, index, bot):
    scenario = scenario_of("tapmerge", rules, bot, max_moves=15)
    trace, row = trace_game(scenario, scenario.setups[0], index)
    slow = TapMerge(scenario.setups[0].rules.model_dump(), Chance(1, index))
    assert trace["board"] == slow.board()
    for move in trace["moves"]:
        assert move["rounds"] == slow.play(tuple(map(int, move["move"].split(","))))
        assert (move["board"], move["score"], move["energy"]) == (
            slow.board(),
            slow.score,
            slow.energy,
        )
        assert move.get("goals_left", {}) == slow.goals_left()
    assert trace["end"] == (slow.end or "capped")
    for counter in (*TapMergeCounters.declared(), *ReviveCounters.declared()):
        assert row.get(counter.name, 0) == slow.counters[counter.name]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bot", "rules", "means", "combos", "survival"),
    [
        (
            "random",
            {},
            "7.228 .008 422.8 1.6 6.433 .003 3.515 .013",
            "0.812 0.085 0.039",
            "0.704 0.102 0.0002",
        ),
        (
            "scripted",
            {},
            "18.772 .029 3018.6 6.2 8.940 .006 22.45 .04",
            "0.306 0.444 0.136",
            "1.000 0.946 0.349",
        ),
        (
            "random",
            LATER,
            "8.220 .017 685.6 4.1 5.972 .004 7.402 .043",
            "0.786 0.073 0.036",
            "0.761 0.207 0.007",
        ),
    ],
)
def test_figures_measured_on_the_original(bot, rules, means, combos, survival):
    games, figures = Games("tapmerge", 200_000, bot, **rules), iter(means.split())
    for metric in ("moves", "score", "highest", "merges"):
        assert games.agrees(metric, next(figures), float(next(figures)))
    # The shares come without an error, so it follows from the games behind that of `moves`.
    theirs = (games.measure("moves").sd / float(means.split()[1])) ** 2
    for moves, published in zip((5, 10, 20), survival.split(), strict=True):
        metric = f"share(moves > {moves})"
        assert games.agrees(metric, published, games.measure(metric).sd / theirs**0.5)
    for combo, published in enumerate(combos.split()):
        spread = (games.combos[combo] * (1 - games.combos[combo]) / games["moves"].mean()) ** 0.5
        assert agrees(games.combos[combo], spread / 200_000**0.5, published, spread / theirs**0.5)


def test_only_the_first_group_found_merges_and_into_its_first_cell():
    board = "7 8 9\n1 2 2\n5 6 4"
    trace, _ = play_moves("tapmerge", "1,0", board=board, refill_queue=[5, 7, 9, 9])
    assert trace["moves"][0]["board"] == ["7 5 7", "3 8 9", "5 6 4"]
    trace, row = play_moves(
        "tapmerge", "0,0", board="1 2 2\n7 3 8\n5 6 4", refill_queue=[3, 9, 1, 2]
    )
    second = trace["moves"][0]["rounds"][1]
    assert (second["made"], second["cleared"]) == (
        [{"cell": [0, 0], "tile": "4"}],
        [[0, 1], [1, 1]],
    )
    assert (row["score"], row["energy_wasted"]) == (10 * 2 * 3 + 10 * 3 * 3, 1)


def test_a_miss_raises_the_highest_tile_and_the_last_tap_counts():
    trace, row = play_moves("tapmerge", "0,0 0,0", board="9 1 2\n3 4 5\n6 7 8", energy=2)
    assert (trace["end"], row["moves"], row["highest"]) == ("energy", 2, 11)


def test_a_board_with_a_group_is_refused():
    with pytest.raises(InputError, match=r"board: the 2 at 0,1 is in a group"):
        scenario_of("tapmerge", {"board": "1 2 2\n3 4 2\n5 6 7"})


def test_what_bots_choose():
    board = "1 2 2 7 9\n8 6 9 5 7\n9 4 7 9 5\n4 2 3 3 8\n8 9 7 5 9"
    assert first_moves("tapmerge", "scripted", board=board) == {"0,0"}
    assert first_moves("tapmerge", "greedy", board=board) == {"3,1"}  # 4 joins two more 4s
    assert first_moves("tapmerge", "greedy", board="5 5 3\n9 1 20\n30 40 50") == {"0,2"}


@pytest.mark.slow
def test_stronger_bots_last_longer():
    assert Games("tapmerge", 3000, "greedy").measure("moves").low >= 26
    assert Games("tapmerge", 1000, "lookahead").measure("moves").low >= 45


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bot", "rules"),
    [(bot, {"miss_energy": 0}) for bot in ("random", "scripted", "greedy", "lookahead")]
    + [("scripted", {"refill_window": 1})],
)
def test_endless_rules_end_as_capped_and_are_not_deaths(bot, rules):
    run = quick_run({"game": "tapmerge", "games": 3, "rules": rules, "bots": {bot: {}}})
    summary = {row["metric"]: row for row in run.summary.to_dicts()}
    assert summary["end_capped"]["mean"] == 1
    assert summary["moves"]["bound"] == "lower"
    assert summary["median_survival"]["mean"] == float("inf")
    assert run.curves.filter(name="survival")["y"].min() == 1


def test_large_tiles_and_scores_do_not_overflow():
    rules = {
        "board": "999998 999999 999999\n1 2 3\n4 5 6",
        "tile_score": 10_000,
        "refill_window": 1,
    }
    trace, row = play_moves("tapmerge", "0,0", **rules, refill_weights="falling")
    assert trace["moves"][0]["rounds"][0]["made"][0]["tile"] == "1000000"
    assert row["score"] >= 10_000 * 999_999 * 3


def test_the_gauge_is_the_share_of_games_at_each_level():
    run = quick_run({"game": "tapmerge", "games": 50, "rules": {"group_size": 100, "energy": 3}})
    shares = [run.curves.filter(name=f"energy_{level}")["y"].to_list() for level in (3, 2, 1, 0)]
    assert shares == [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
