"""Bubble Shooter Kit's levels, on synthetic files of the same form."""

import pytest

import simtiles
from simtiles import InputError
from tests.support import write

SLOT, COLOR = "753d3c8eed8cc8f4d8e8ad8dfb0dc8c6", "94cdf01cf0359ae4fa09ebb2ee1ccde9"
BLOCKER, BOOSTER = "4d6ddb5bb8dd33f468ab59d751974cbd", "c32dde905262f0d468783cbc0b838f17"
FISH, LEAVES = "f27ea36414f3a5746a1b360d73053deb", "c9eda4824b06b0946bcafa6c1df0abc2"
OF_SLOT, OF_FISH = "12b4fcfcd9a08064486b5543e0f0f696", "bebd6cdf434f7ed4ea49628dab90d965"
HEAD = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"


def bubble(number, cover=0, script=SLOT):
    return script, f"Type: {number}", f"CoverType: {cover}"


ROWS = [
    [bubble(0), bubble(1, 1), bubble(4, 2), bubble(0, script=COLOR)],
    [(BLOCKER, f"BubbleType: {number}") for number in (0, 2, 3)],
    [(BOOSTER, "BubbleType: 2"), (FISH, "Type: 0"), None, (BLOCKER, "BubbleType: 1")],
]
GOALS = [
    (LEAVES, "Amount: 3"),
    (OF_SLOT, "Type: 1", "ConcreteType: 9", "Amount: 5"),
    (OF_FISH, "Type: 0", "Amount: 1"),
]


def asset(rows=ROWS, goals=GOALS, colors=(7, 2, 5), more=()):
    objects = []

    def add(number, script, *fields):
        lines = [f"m_Script: {{fileID: 11500000, guid: {script}, type: 3}}", *fields]
        objects.append(
            f"--- !u!114 &{number}\nMonoBehaviour:\n" + "".join(f"  {f}\n" for f in lines)
        )
        return number

    def links(things):
        return [f"- {{fileID: {add(-len(objects) - 1, *each) if each else 0}}}" for each in things]

    fields = [f"Rows: {len(rows)}", f"Columns: {len(rows[0])}", "NumBubbles: 12", "Star1Score: 250"]
    fields += ["Tiles:", *links([("5b01", "Tiles:", *links(row)) for row in rows])]
    fields += [f"AvailableColors: {''.join(f'0{color}000000' for color in colors)}"]
    add(11400000, "ac88", *fields, "Goals:" if goals else "Goals: []", *links(goals), *more)
    return HEAD + "".join(objects)


def load(text):
    write("Levels/1.asset", text)
    scenario = {"game": "bubble", "levels": "Levels/*.asset", "level_format": "bubble-shooter-kit"}
    return simtiles.load(scenario).setups[0].rules


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_level_with_the_kits_rules(ending):
    rules = load(asset().replace("\n", ending))
    assert rules.board == "a b+ice b+cloud c\nstone mimic anchor\nprism fish - steel"
    assert rules.goals.model_dump() == {
        "score": 0,
        "top": 3,
        "collect": {"b": 5},
        "clear": {"fish": 1},
    }
    assert (rules.move_limit, rules.colors, rules.rows, rules.swap) == (12, 3, 100, True)
    assert (rules.used_elements["fish"].hit_by, rules.used_elements["fish"].score) == (
        ("blast",),
        10,
    )


def test_scores_come_from_the_kits_settings():
    write(
        "GameConfiguration.asset",
        f"{HEAD}--- !u!114 &11400000\nMonoBehaviour:\n  DefaultBubbleScore: 25\n",
    )
    rules = load(asset())
    assert (rules.pop_score, rules.leftover_score, rules.used_elements["stone"].score) == (
        25,
        25,
        25,
    )


def test_a_file_may_be_swollen_with_tiles_that_no_row_links_to():
    stale = "".join(
        f"--- !u!114 &{n}\nMonoBehaviour:\n  m_Name: {'x' * 300}\n" for n in range(1, 4000)
    )
    assert len(stale) > 10**6 and load(asset() + stale) == load(asset())


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (
            asset([[*map(bubble, range(9))]], GOALS[:1], range(10)),
            "9 colors, and we play at most 8",
        ),
        (asset(more=["TimeLimit: 60"]), r"not cover the field TimeLimit \(line \d+"),
        (asset([[bubble(0), (BLOCKER, "BubbleType: 4")]]), "line 11: BubbleType: '4' is unknown"),
        (asset([[bubble(0), ("abcd", "Type: 0")]]), "guid: 'abcd' is unknown"),
        (asset(goals=[]), "Goals: there is none"),
        (asset(colors=()), "AvailableColors is empty"),
        (asset().replace("&-2\n", "&-200\n"), "the file has no object -2"),
        (asset().replace("Rows: 3", "Rows: 4"), "there are 3 rows, but Rows is 4"),
        ("\x00\x01binary", "1.asset"),
        ("Rows: 3", "this is no Unity asset"),
    ],
    ids=range(10),
)
def test_bad_files(text, reason):
    with pytest.raises(InputError, match=reason):
        load(text)
