"""`longest_stall`, against the work that each replay's own boards show."""

import re
from itertools import pairwise

import pytest

import simtiles
from simtiles.play.replay import trace_game
from tests.support import ROOT, play_moves, scenario_of

GAMES = 12


def cells(position, grid, name):
    """The text that follows the name, in each cell that has it."""
    return {
        (row, column): found[1]
        for row, line in enumerate(position.get(grid, ()))
        for column, token in enumerate(line.split())
        if (found := re.fullmatch(rf"(?:.*\+)?{name}(.*)", token))
    }


def easiest(each, wanted, unseen):
    return sum(sorted(each)[:wanted]) + max(wanted - len(each), 0) * unseen


def longest(works):
    """`works` has each goal's work at the start, and after each move."""
    nearer = (any(b < a for a, b in zip(*pair, strict=True)) for pair in pairwise(works))
    return max(map(len, "".join(".x"[not each] for each in nearer).split(".")))


def replays(scenario, setup):
    for game in range(GAMES):
        trace, row = trace_game(scenario, setup, game)
        start = {name: goal.total for name, goal in setup.rules.named_goals.items()}
        yield [trace | {"goals_left": start}, *trace["moves"]], row


def agree(scenario, work):
    seen = set()
    for setup in scenario.setups:
        for positions, row in replays(scenario, setup):
            assert row["longest_stall"] == longest([work(each) for each in positions]), setup
            seen.add(row["longest_stall"])
    assert len(seen) > 1


def counts(position):
    return list(position["goals_left"].values())


def test_a_hand_worked_game():
    """Only the second and the fifth tap make a higher tile."""
    rules = {"board": "1 1 2\n5 7 9\n3 3 1", "refill_queue": [20, 30, 40, 50], "goals": {"tile": 9}}
    taps = ["1,2", "2,2", "2,2", "1,2", "1,2", "1,2"]
    stalls = [
        play_moves("tapmerge", " ".join(taps[:count]), energy=20, **rules)[1]["longest_stall"]
        for count in range(1, 7)
    ]
    assert stalls == [1, 2, 2, 2, 2, 3]


@pytest.mark.parametrize("pack", ["tapmerge-levels", "bubble-episode"])
def test_counts_are_the_work_in_tapmerge_and_bubble(pack):
    scenario = simtiles.load(ROOT / f"scenarios/{pack}.toml", variants="base", bots="greedy")
    setups = [setup for setup in scenario.setups if setup.rules.named_goals]
    agree(scenario.keeping(setups[::3]), counts)


@pytest.mark.parametrize(
    "level", ["02-grass", "03-eggs", "06-mail", "09-bush", "10-curtain", "11-hat", "14-furballs"]
)
def test_match3_goals_whose_counts_are_their_work(level):
    path = ROOT / "scenarios/episode.toml"
    agree(simtiles.load(path, variants="base", bots="greedy", levels=level), counts)


def level(goals, **rules):
    return scenario_of("match3", {"colors": 6, "move_limit": 30, "goals": goals, **rules})


@pytest.mark.parametrize("wanted", [1, 3, 6])
def test_only_the_thinnest_crates_that_would_meet_a_count_matter(wanted):
    board = ". . . . . . .\n" * 5 + "crate5 crate9 crate2 crate7 crate2 crate12 crate4"

    def work(position):
        layers = map(int, cells(position, "board", "X").values())
        return [easiest(list(layers), position["goals_left"]["crate"], 1)]

    agree(level({"clear": {"crate": wanted}}, board=board), work)


@pytest.mark.parametrize("wanted", [1, 2, 3])
def test_a_step_toward_an_exit_is_progress(wanted):
    board = ". fruit . . . . .\n. . . fruit . . .\n. . . . . fruit .\n" + ". . . . . . .\n" * 4

    def work(position):
        steps = [6 - row for row, _ in cells(position, "board", "fruit")]
        return [easiest(steps, position["goals_left"]["fruit"], 7)]

    agree(level({"clear": {"fruit": wanted}}, board=board), work)


def test_a_goal_that_grew_can_come_nearer_while_another_grows():
    board = ". . . . . . .\n" * 5 + "chocolate chocolate . . . crate9 crate9"
    agree(level({"clear": {"chocolate": "all", "crate": "all"}}, board=board), counts)


def test_a_buried_thing_needs_its_cells_laid_bare():
    floor = ". . . . . . . .\n" * 6 + ("jelly2 jelly " * 4 + "\n") * 2
    gnome = {"gnome": {"slot": "buried", "size": [2, 1]}}

    def work(position):
        covered = cells(position, "buried", "gnome").keys() & cells(position, "floor", "jelly")
        return [len(covered)]

    agree(level({"clear": {"gnome": "all"}}, floor=floor, bury={"gnome": 3}, elements=gnome), work)
