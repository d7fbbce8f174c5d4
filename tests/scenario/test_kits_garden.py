"""Jelly Garden's rules. The text of its levels is tested with the other level files."""

import pytest

from simtiles import InputError
from tests.scenario.kit_samples import asset, element, means_of, rules_of
from tests.support import write

GARDEN = "Levels/1.txt", "jelly-garden"
PLAIN = ["10 10 10 10 10 10"] * 6


def level(cells=PLAIN, limit="0/20", mode=0, targets=None):
    size = f"{len(cells[0].split())}/{len(cells)}"
    headers = f"MODE {mode}\nSIZE {size}\nLIMIT {limit}\nCOLOR LIMIT 5\nSTARS 90000/90001/90002\n"
    write(GARDEN[0], headers + "\n".join(cells))
    if targets:
        asset("Targets/Level1.asset", {"m_Name": "Level1", "targets": {"array": targets}})


def target(kind, count, **more):
    return {"type": kind, "icon": {"fileID": 1}, "color": 0, "targetCount": count} | more


def test_one_tile_in_28_of_a_timed_level_adds_five_seconds():
    level(limit="1/60")
    assert rules_of(*GARDEN).spawn["time"].chance == pytest.approx(1 / 28, abs=1e-4)
    means = means_of(*GARDEN)
    assert means["clock_broken"] > 1
    # A move starts only with 2 seconds on the clock, and its rounds can overrun it.
    assert means["seconds"] > 58 + 5 * means["clock_broken"] - 1e-6
    level()
    assert not rules_of(*GARDEN).spawn


def test_a_lock_only_forbids_swapping():
    level(["10 13 10"] * 3)
    lock = element(rules_of(*GARDEN), "lock")
    assert (lock.swaps, lock.falls, lock.shields) == (False, True, False)


def test_a_tile_counts_toward_every_target_of_its_color():
    level(targets=[target(1, 7), target(1, 4)])
    assert rules_of(*GARDEN).goals.collect == {"a": 7}


def test_a_field_that_we_do_not_know_is_refused_if_it_is_set():
    level(targets=[target(1, 7, guiObj={"fileID": 5}, countCollected=0)])
    assert rules_of(*GARDEN).goals.collect == {"a": 7}
    level(targets=[target(1, 7, countCollected=2)])
    with pytest.raises(InputError, match=r"countCollected \(../Targets/Level1.asset: line 5"):
        rules_of(*GARDEN)


def test_a_goal_for_part_of_the_jelly_counts_layers():
    cells = ["50 50 50 50 50 50"] * 6
    level(cells, targets=[target(3, 40)])
    goals = rules_of(*GARDEN).goals
    assert (goals.hits, goals.clear) == ({"jelly": 40}, {})
    level(cells, targets=[target(3, 72)])
    assert rules_of(*GARDEN).goals.clear == {"jelly": "all"}


def test_a_lock_spares_the_jelly_beneath_it():
    # Only the lowest rows can swap, and one cascade seldom goes through a cell twice.
    level(["23 23 23 23 23 23"] * 4 + PLAIN[:2], limit="0/1")
    means = means_of(*GARDEN)
    assert means["lock_broken"] > 1 and means["jelly_hits"] < means["lock_broken"] / 2


def test_a_spreading_block_takes_no_cell_with_jelly():
    lasting = {"elements.jelly.hit_by": []}
    level(["20 20 20 20 20 20"] * 5 + ["17 20 20 20 20 20"], limit="0/60")
    assert means_of(*GARDEN, overrides=lasting)["chocolate_broken"] <= 1
    level([*PLAIN[:5], "17 10 10 10 10 20"], limit="0/60")
    assert means_of(*GARDEN, overrides=lasting)["chocolate_broken"] > 2


def test_ingredients_are_dealt_anywhere_and_grow_likelier():
    level(limit="0/25", targets=[target(2, 3)])
    rule = rules_of(*GARDEN).spawn["fruit"]
    assert (rule.chance, rule.deal_chance, rule.due, rule.total) == (1 / 25, 1 / 25, 25, 3)
