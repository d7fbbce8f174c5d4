"""Candy Match 3 Kit's levels and settings."""

import json
import re

import pytest

from simtiles import InputError
from tests.scenario.kit_samples import element, means_of, rules_of
from tests.support import cli, rows, write

CANDY = "Levels/1.json", "candy-match3-kit"


def typed(kind, **fields):
    return {**fields, "$type": f"Kit.Game.{kind}"}


def tile(name="RandomCandy", element="None", kind="CandyTile"):
    return typed(kind, type=name, elementType=element)


def level_text(**changes):
    tiles = [tile()] * 16
    tiles[:3] = None, typed("HoleTile"), tile("Cherry", kind="CollectableTile")
    tiles[5] = tile("RedCandyVerticalStriped", "Ice", "SpecialCandyTile")
    tiles[14:] = tile("BlueCandy", "Syrup2"), tile("Marshmallow", kind="SpecialBlockTile")
    goals = [
        typed("CollectCandyGoal", candyType="Green", amount=4),
        typed("CollectElementGoal", elementType="Syrup1", amount=1),
        typed("CollectCollectableGoal", collectableType="Cherry", amount=3),
    ]
    level = {"width": 4, "height": 4, "tiles": tiles, "limitType": "Moves", "limit": 9}
    level |= {"goals": goals, "availableColors": ["Blue", "Green", "Red"], "collectableChance": 9}
    return json.dumps(level | changes, indent="\t")


def level(**changes):
    write(CANDY[0], level_text(**changes))


def test_a_level():
    write(CANDY[0], "\ufeff" + level_text().replace("\n", "\r\n"))
    rules = rules_of(*CANDY)
    assert rules.board == "_ ~ cherry .\n. e| . .\n. . . .\n. . a marshmallow"
    assert (rules.cover.split()[5], rules.floor.split()[14]) == ("ice", "syrup2")
    assert (rules.move_limit, rules.color_weights) == (9, [1, 1, 0, 0, 1, 0])
    assert (rules.goals.collect, rules.goals.clear) == ({"b": 4}, {"syrup": 1, "cherry": 3})
    (spawn,) = rules.spawn.values()
    assert (spawn.total, spawn.chance, rules.tile_score) == (2, 0.1, 10)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"Syrup2"', '"Lava"', "elementType: 'Lava' is unknown"),
        ("CollectCandyGoal", "FeedPetGoal", "'FeedPetGoal' is unknown"),
        ('"limit": 9', '"limit": "many"', "limit: 'many' will not do"),
        ('"limit": 9', '"limit" 9', "not valid JSON"),
        ('"limit": 9', '"limit": 9, "wind": [0, 0.5]', "not cover the field wind"),
        ('"BlueCandy"', '"BlueCandy", "frozen": true', "not cover the field frozen"),
        ('"amount": 4', '"amount": 4, "within": 3', "not cover the field within"),
    ],
)
def test_a_malformed_level_names_its_line(old, new, cause):
    line = level_text().partition(old)[0].count("\n") + 1
    write("1.json", level_text().replace(old, new))
    write("s.toml", 'game = "match3"\nlevels = "1.json"\nlevel_format = "candy-match3-kit"')
    code, _, err = cli("show", "s.toml")
    assert (
        code == 2
        and err.startswith("error: 1.json: ")
        and re.search(rf"line {line}\b", err)
        and cause in err
    )


def test_fields_that_are_idle_or_not_set_and_trailing_commas_change_nothing():
    level()
    plain = rules_of(*CANDY)
    text = level_text(id='a,] \\",}', score1=500, wind=[0, 0.0], fog={"on": False, "kind": None})
    write(CANDY[0], text.replace("\n\t]", ",\n\t]").replace("\n}", ",\n}"))
    assert rules_of(*CANDY) == plain


def test_scores_come_from_the_games_settings_and_rules_override_them():
    overrides = [
        typed("TileScore", type="SpecialBlock", score=70),
        typed("TileScore", type="SpecialBlock", score=1),
        typed("TileScore", type="SpecialCandy", score=50),
        typed("ElementScore", type="Syrup2", score=40),
    ]
    settings = {"maxLives": 5, "defaultTileScore": 15, "scoreOverrides": overrides}
    write("game_configuration.json", json.dumps(settings))
    level()
    rules = rules_of(*CANDY)
    names = ("marshmallow", "thick_syrup", "syrup", "cherry")
    assert [element(rules, name).score for name in names] == [70, 40, 15, 15]
    assert (rules.tile_score, rules.floor.split()[14]) == (15, "thick_syrup")
    assert rules.tile_score + rules.special_score == 50
    assert rules_of(*CANDY, {"tile_score": 3}).tile_score == 3
    write("game_configuration.json", json.dumps(settings | {"comboFactor": 2}))
    with pytest.raises(InputError, match=r"comboFactor \(../game_configuration.json: line 1"):
        rules_of(*CANDY)


def test_each_layer_of_syrup_has_its_own_goal():
    goals = [typed("CollectElementGoal", elementType=f"Syrup{n}", amount=16) for n in (1, 2)]
    level(tiles=[tile(element="Syrup2")] * 16, goals=goals, limit=900)
    means = means_of(*CANDY)
    assert (means["win_rate"], means["thick_syrup_broken"], means["syrup_broken"]) == (1, 16, 16)


def test_a_collectable_leaves_from_above_the_unbreakables_at_a_columns_foot():
    steel = tile("Unbreakable", kind="SpecialBlockTile")
    tiles = [tile()] * 16
    tiles[0] = tile("Cherry", kind="CollectableTile")
    tiles[8] = tiles[12] = tiles[5] = steel
    goals = [typed("CollectCollectableGoal", collectableType="Cherry", amount=1)]
    level(tiles=tiles, goals=goals)
    assert rules_of(*CANDY).exits == ["1,0", "3,1", "3,2", "3,3"]


def test_a_run_that_is_placed_by_hand_counts_with_the_first_move():
    tiles = [tile()] * 32 + [tile("YellowCandy", "Ice")] * 4  # so that no move parts them
    goals = [typed("CollectCandyGoal", candyType="Yellow", amount=4)]  # a color that is not dealt
    level(width=6, height=6, tiles=tiles, goals=goals, limit=1)
    assert rows(rules_of(*CANDY).board)[5] == ". . f+dormant f+dormant f+dormant f+dormant"
    means = means_of(*CANDY, overrides={"specials": []})  # nor any blast
    assert (means["win_rate"], means["opening_rounds"]) == (1, 0)


def test_one_chance_is_rolled_for_all_the_collectables_that_are_owed():
    wanted = {"Cherry": 3, "Watermelon": 1}  # one cherry is on the board
    level(
        goals=[
            typed("CollectCollectableGoal", collectableType=k, amount=n) for k, n in wanted.items()
        ]
    )
    (rule,) = rules_of(*CANDY).spawn.values()
    assert (rule.piece, rule.total, rule.chance) == (["cherry", "cherry", "watermelon"], 3, 0.1)
