"""Reading a studio's own files. Every sample is synthetic."""

import json
import shutil
import tomllib

import pytest
from jsonschema import ValidationError

import simtiles
from simtiles import InputError
from tests.support import ROOT, cli, quick_run, validate, write

GRID = {"from": "grid", "legend": {"o": ".", "x": "#", "B{n}": "crate{n}"}}
BOARD = "# . .\n. crate2 .\n. . ."


def rules_of(name, text, table, game="match3", **rules):
    write(name, text if isinstance(text, str | bytes) else json.dumps(text))
    scenario = {"game": game, "levels": name, "level_format": table, "rules": rules}
    return simtiles.load(scenario).setups[0].rules


def test_a_flat_list_from_the_bottom_with_goals_for_what_it_holds():
    level = {
        "level_number": 3,
        "w": 3,
        "move_count": "12",
        "wind": 0,
        "meta": {"tutorialText": "a"},
    }
    level["grid"] = ["bo", "r", "bo", "rand", "rand", "g", "rand", "rand", "rand"]
    legend = {"r": "a", "g": "b", "rand": ".", "bo": "crate", "s": "rock"}
    table = {"rules": {"move_limit": "move_count"}, "ignore": ["level_number", "tutorial*"]}
    table["board"] = {"from": "grid", "columns": "w", "first_row": "bottom", "legend": legend}
    rules = rules_of("a.json", level, table | {"clear_all": ["crate", "rock"]})
    assert (rules.board, rules.move_limit) == (". . .\n. . b\ncrate a crate", 12)
    assert rules.goals.clear == {"crate": "all"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '\ufeff{\r\n\t"Grid": ["x o o", "o B2 o", "ooo",], // a, }\r\n}'),
        ("a.json", '{"grid": "x,o,o,\\no, B2 ,o,\\n\\no,o,o"}'.encode("utf-16")),
        ("a.yml", "---\ngrid:\n\t- [x, o, o]\n\t- o B2 o # a\n\t- !!python/name:os.system ooo"),
        (
            "a.asset",
            "%TAG !u! a:\n--- !u!1 &1\nMonoBehaviour:\n  m_A: 1\n  grid: [xoo, o B2 o, ooo]",
        ),
        ("a.csv", '"x","o","o",\r\n\r\no,B2,o,\r\no,o,o,\r\n,,,'),
        ("a.CSV", "sep=;\rx;o;o\ro;B2;o\ro;o;o"),
        ("a.lvl", "\n x\to o\n o B2 o \n\n o o o"),
    ],
)
def test_a_file_as_editors_save_it(name, text):
    assert rules_of(name, text, {"Board": GRID}).board == BOARD


def test_a_blank_cell_is_a_code_if_the_legend_has_it():
    table = {"board": {"from": "grid", "legend": {"": ".", "\\*": "#", "2": "crate2"}}}
    assert rules_of("a.csv", "*,,\n,2.0,\n,,\n", table).board == BOARD
    with pytest.raises(InputError, match="the code 'q' of grid"):
        rules_of("a.csv", "q,,\n,2,\n,,\n", table)


def test_a_row_of_blank_cells_within_a_sheet_is_refused():
    with pytest.raises(InputError, match="line 2 of it has only blank cells"):
        rules_of("a.csv", "o,o,o\n,,\no,o,o\no,o,o", {"board": GRID})


@pytest.mark.parametrize(
    ("name", "text", "table"),
    [
        ("a.txt", "x  \n 2 \n   ", {"board": GRID | {"legend": {" ": ".", "x": "#", 2: "crate2"}}}),
        ("a.csv", ';;\n"id";"7";\nx;o;o\no;B2;o\no;o;o', {"header": "id,*"}),
        ("a.bytes", '{"grid": ["xoo", "o B2 o", "ooo"]}', {"read_as": "JSON"}),
        ("a.yaml", "grid: [xoo, o B2 o, ooo]\nmore: ~", {"cover": {"from": "more"}}),
        (
            "a.json",
            {"g": ["GAP", *["ANY"] * 3, "BOX", *["ANY"] * 4]},
            {
                "board": {
                    "from": "g",
                    "columns": 3,
                    "legend": {"GAP": "#", "ANY": ".", "BOX": "crate2"},
                }
            },
        ),
        (
            "a.json",
            {
                "grid": [
                    {"row": [{"t": c} for c in r.split()]} for r in ("x o o", "o B2 o", "o o o")
                ]
            },
            {"board": GRID | {"kind": "{t}"}},
        ),
    ],
)
def test_rarer_forms(name, text, table):
    assert rules_of(name, text, {"board": GRID} | table).board == BOARD


def test_colors_in_a_list_and_goals_by_name():
    colors = {"from": "deals", "legend": {"red": "a", "blue": "b", "pink": "c", "teal": "d"}}
    table = {"colors": colors, "goals": {"from": "wants", "legend": {"teal": "collect.d"}}}
    level = {"deals": ["teal", "red", "pink"], "wants": {"teal": 9, "gold": 0}}
    rules = rules_of("a.json", level, table)
    assert (rules.dealt, rules.goals.collect) == (["a", "c", "d"], {"d": 9})
    with pytest.raises(InputError, match="deals: this game can deal only its first colors"):
        rules_of("a.json", level, table, "bubble")


def test_lists_of_cells_and_whole_rows():
    place = {"row": "y", "column": "x", "first_row": "bottom"}
    cells = [
        place | {"from": "boxes", "put": {"board": "crate{z}"}},
        {"rows": "jellyRows", "first_row": "bottom", "put": {"floor": "jelly{layers}"}},
        {"from": "more", "row": "1", "column": "0", "count_from": 1, "kind": "{2}"},
        place | {"from": "absent", "put": {"cover": "lock"}},
    ]
    cells[2]["legend"] = {"ice": ".+ice", "hole": "#"}
    level = {"size": [4, 3], "z": 3, "boxes": [{"x": 0, "y": 0, "z": 2}, {"x": 3, "y": 2}]}
    level |= {"jellyRows": 2, "layers": 2, "more": [[2, 1, "ice"], [4, 3, "hole"]]}
    table = {"board": {"columns": "size.0", "rows": "size.1"}, "cells": cells}
    rules = rules_of("a.json", level, table)
    assert rules.board == ". .+ice . crate3\n. . . .\ncrate2 . . #"
    assert rules.floor.replace("jelly", "") == ". . . .\n2 2 2 2\n2 2 2 ."
    level["boxes"].pop()
    with pytest.raises(InputError, match="not cover the field z"):  # no cell reads it now
        rules_of("a.json", level, table)


@pytest.mark.parametrize(
    ("goals", "expected"),
    [
        ([], {"score": 900}),
        ([(1, 2, 0), (7, 7, 0)], {"score": 900}),
        ([(1, 2, 5), (1, 2, 8), (0, 4, 100)], {"score": 100, "collect": {"c": 8}}),
        ([(1, 0, 5), (1, 1, 8)], {"collect": {"a": 13}}),
    ],
)
def test_goals(goals, expected):
    legend = {"0:*": "score", "1:2": "collect.c", "1:{n}": "goals.collect.a"}
    listed = {"from": "goals", "kind": "{type}:{color}", "count": "n", "legend": legend}
    others = [{"kind": "score", "count": "star", "alone": True}, {"kind": "paint", "count": "no"}]
    items = [dict(zip(("type", "color", "n"), goal, strict=True)) for goal in goals]
    rules = rules_of("a.json", {"star": 900, "goals": items}, {"goals": [listed, *others]})
    assert rules.goals.model_dump(exclude_unset=True) == expected


def test_a_header_and_a_bubble_board():
    table = {"header": ["SIZE {w}/{h}", "LIMIT * {shots}"], "rules": {"move_limit": "shots"}}
    table["board"] = {"from": "grid", "rows": "h", "columns": "w", "legend": {0: "-", 1: "a"}}
    text = "size  3 / 3\n\nLIMIT\tof 25\n1 1 0\n0 1 0\n0 0 0"
    rules = rules_of("1.txt", text, table, "bubble")
    assert (rules.board, rules.move_limit) == ("a a -\n- a", 25)
    assert rules_of("1.txt", text, table, "bubble", odd_rows="full").board == "a a -\n- a -"
    with pytest.raises(InputError, match=r'grid \(our board\): row 1 has 3 .* odd_rows = "full"'):
        rules_of("1.txt", text.replace("0 1 0", "0 1 1"), table, "bubble")


def test_the_other_games():
    table = {"board": {"from": "."}, "ignore": "nothing"}
    grid = [[1, 2, 3], [2, 3, 1], [3, 1, 12]]
    assert rules_of("a.json", grid, table, "tapmerge").board == "1 2 3\n2 3 1\n3 1 12"
    table = {"cells": {"from": "m", "row": "r", "column": "c", "put": {"board": "*"}}}
    rules = rules_of("a.yaml", "m: [{r: 1, c: 0}]", table, "minesweeper", rows=2, columns=2)
    assert (rules.board, rules.mines) == (". .\n* .", 1)


def test_many_levels_in_one_file():
    write("all.yaml", "v: 0\nlevels:\n- {id: b, n: 5, on: 1}\n- {id: a, n: 6.0, on: false}")
    table = {"each": "levels", "rules": {"move_limit": "n", "count_made": "on"}}
    scenario = {"game": "match3", "levels": "all.yaml", "level_format": table | {"name": "id"}}
    found = [
        (s.level, s.rules.move_limit, s.rules.count_made) for s in simtiles.load(scenario).setups
    ]
    assert found == [("b", 5, True), ("a", 6, False)]
    scenario["level_format"] = table | {"ignore": ["id"]}
    assert simtiles.load(scenario).names("level") == ["all-1", "all-2"]
    write("all.yaml", "v: 2\nlevels: {one: {n: 5, on: 1}}")
    with pytest.raises(InputError, match="not cover the field v"):
        simtiles.load(scenario)


def test_one_message_names_all_that_the_pack_holds_beyond_its_mapping():
    for name, more in {"1": {}, "2": {"wind": 1}, "3": {"wind": 2, "a": {"b": [0, 1]}}}.items():
        write(f"l/{name}.json", json.dumps({"grid": ["ooo", "ooo", "ooo"], **more}))
    write("l/4.json", json.dumps({"grid": ["ooo", "oo?", "!o?"]}))
    scenario = {"game": "match3", "levels": "l/*", "level_format": {"board": GRID}}
    with pytest.raises(InputError) as caught:
        simtiles.load(scenario)
    assert str(caught.value).replace("\\", "/").splitlines()[1:-1] == [
        "  the field wind, in 2 levels, first in l/2.json",
        "  the field a, in l/3.json",
        "  the code '?' of grid, in l/4.json: cell 1,2",
        "  the code '!' of grid, in l/4.json: cell 2,0",
    ]
    assert simtiles.load(scenario, skip_bad_levels=True).names("level") == ["1"]


LIST = {"from": "l", "row": "y", "column": "x", "put": {"board": "crate{z}"}}
PLAIN = {"grid": ["ooo"] * 3, "moves": 5}


@pytest.mark.parametrize(
    ("changes", "table", "message"),
    [
        ({"moves": None}, {}, "a.json: moves: it is empty"),
        ({"moves": "many"}, {}, r"a.json: moves \(our move_limit\): 'many' will not do"),
        ({}, {"rules": {"move_limit": "move"}}, "move: there is no such field.*'moves'"),
        ({"grid": ["ooo", "oo", "ooo"]}, {}, "grid: row 1 from the top has 2 cells"),
        ({"grid": ["o"] * 8}, {"board": GRID | {"columns": 3}}, "grid: it has 8 cells"),
        ({}, {"board": GRID | {"columns": 4, "rows": 3}}, "has 3 cells, but should have 4"),
        ({"grid": [[{"t": 1}] * 3] * 3}, {}, "grid: its cells have fields"),
        ({"grid": 5}, {}, "grid: it is neither a list nor text"),
        ({"grid": ["ooo", "o B0 o", "ooo"]}, {}, r"grid \(our board\): cell 1,1"),
        ({"l": [{"x": 3, "y": 0, "z": 1}]}, {"cells": [LIST]}, "l.0: y = 0, x = 3 is off the"),
        ({"l": [{"x": 1, "y": 0}]}, {"cells": [LIST]}, "l.0: z: there is no such field"),
        ({"l": [{"x": 1, "y": 0, "z": z} for z in (1, 2)]}, {"cells": [LIST]}, "cell 0,1: l puts"),
        ({"l": ["jelly"]}, {"goals": {"from": "l", "kind": "score", "count": "n"}}, "field l"),
        ({}, {"rules": {"moves": "move_limit"}}, "level_format.rules: 'moves' is not one of our"),
        ({}, {"rules": {"move_limit": 5}}, r"a fixed value goes in \[rules\]"),
        ({}, {"bord": GRID}, "level_format.bord: unknown key; did you mean 'board'"),
        ({}, {"board": GRID | {"first_row": "up"}}, "level_format.board.first_row: 'up' will not"),
        ({}, {"board": GRID | {"legend": {"o": ""}}}, "legend.'o': write what it stands for"),
        ({}, {"board": GRID | {"legend": {"o": "crate{n}"}}}, "the code has no {n}"),
        ({}, {"cells": [LIST | {"rows": "n"}]}, r"cells\[1\].from: give either"),
        ({}, {"goals": [{"kind": "colect.a"}]}, r"goals\[1\]: .*did you mean 'collect'"),
        ({}, {"clear_all": ["crates"]}, "no element 'crates'; did you mean 'crate'"),
        ({}, {"header": ["A {n}", "B {n}"]}, "{n} would name two fields"),
        ({"portals": [{"x": 0, "y": 0}]}, {}, "not cover the field portals"),
        ({"n": -1}, {"goals": {"kind": "score", "count": "n"}}, "n: -1 will not do"),
        ({"grid": ["ooo"] * 3}, {"board": GRID | {"rows": 4, "columns": 3}}, "it has 3 rows"),
        ({}, {"like": "sweet-sugar"}, "`like` takes only"),
    ],
)
def test_an_error_names_the_file_the_field_and_the_cell(changes, table, message):
    usual = {"board": GRID, "rules": {"move_limit": "moves"}}
    with pytest.raises(InputError, match=message):
        rules_of("a.json", PLAIN | changes, usual | table)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", "a: &a [1]\n" + "b: [*a, *a]", "line 2: aliases are not read"),
        ("a.yaml", "[" * 41 + "]" * 41, "nested over 40 deep"),
        ("a.yaml", "[" * 1_000_000, "nested over 40 deep|not valid YAML"),
        ("a.yaml", "a: 1\n" + "#" * 5_000_000, "over the limit of 5 MB"),
        ("a.yaml", "a: 1\n---\na: 2", "line 3: a second document"),
        ("a.yaml", "a: 1\na: 2", "given twice"),
        ("a.json", "[" * 1_000_000, "too deeply nested"),
        ("a.json", '{"a":' * 100 + "1" + "}" * 100, "nested over 40 deep"),
        ("a.json", ",/*" * 300_000, "not valid JSON"),
        ("a.asset", "MonoBehaviour:\n  a: 1\nMonoBehaviour:\n  a: 1", "it has 2 MonoBehaviours"),
        ("a.txt", "o" * 5_000_000, "1 to 200 rows and columns"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_too_large_deep_or_aliased_is_refused(name, text, message):
    with pytest.raises(InputError, match=message):
        rules_of(name, text, {"board": GRID})


def test_files_of_another_format_say_how_to_draft_one():
    write("my levels/a.json", json.dumps(PLAIN))
    write("s.toml", 'game = "match3"\nlevels = "my levels/*.json"')
    code, _, err = cli("run", "s.toml")
    assert code == 2 and "simtiles init match3 --from" in err and "my levels/*.json" in err


def test_the_example_plays_as_its_levels_do_in_our_own_keys_and_fits_the_schema():
    shutil.copytree(ROOT / "scenarios/studio", "studio")
    text = (ROOT / "scenarios/studio.toml").read_text()
    for name in simtiles.load(write("a.toml", text)).names("level"):
        write(f"own/{name}.toml", simtiles.show("a.toml", name))
    own = {"game": "match3", "levels": "own/*", "bots": {"greedy": {}}}
    digests = (quick_run(each, games=30).manifest["digests"] for each in ("a.toml", own))
    assert next(digests) == next(digests)

    schema, scenario = json.loads(cli("schema", "match3").out), tomllib.loads(text)
    validate(scenario, schema)
    scenario["level_format"]["cells"][0]["first_row"] = "up"
    with pytest.raises(ValidationError):
        validate(scenario, schema)


def test_the_page_shows_the_example():
    page = (ROOT / "docs/own-files.md").read_text("utf-8")
    assert (ROOT / "scenarios/studio/level_02.json").read_text() in page
    assert "".join((ROOT / "scenarios/studio.toml").read_text().partition("[level_f")[1:]) in page
