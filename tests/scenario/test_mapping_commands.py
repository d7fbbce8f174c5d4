"""The commands, on a studio's own files. Every sample is synthetic."""

import json
import random
import re
import shutil
import threading
import tomllib
from contextlib import closing
from pathlib import Path
from unittest import mock

import pytest

import simtiles
from simtiles.edits.level_files import level_writers
from simtiles.runner.runner import Runner
from simtiles.scenario.layers import with_values
from tests.scenario.studios import Studio, any_level
from tests.support import ROOT, cli, command, quick_run, write

TUNE = "tune s.toml --vary move_limit=60 --targets t.csv --write --games 100"


@pytest.fixture
def pack():
    shutil.copytree(ROOT / "scenarios/studio", "studio")
    write("s.toml", (ROOT / "scenarios/studio.toml").read_text())
    write("t.csv", "level,win_rate\nlevel_02,>=0.8\nlevel_03,>=0.5")
    return files()


def files():
    return {path.stem: path.read_text() for path in Path("studio").iterdir()}


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    write(name, text.replace(old, new))


def test_tune_changes_only_the_limits(pack):
    assert command(TUNE).code == 0
    for name in ("level_02", "level_03"):
        pack[name] = re.sub(r'"moves": \d+', '"moves": 60', pack[name])
    assert files() == pack and not Path("reports/s-tune/changes.csv").exists()


def test_tune_writes_none_of_a_level_if_a_rule_has_no_field(pack):
    assert "changes.csv" in command(TUNE, "--vary", "tile_score=7").out and files() == pack
    assert len(Path("reports/s-tune/changes.csv").read_text().split()) == 5


@pytest.mark.parametrize(
    "change",
    [("studio/level_03.json", "Gate", "Door"), ("s.toml", '"title"]', '"title", "later"]')],
)
def test_nothing_is_written_if_a_file_or_the_mapping_was_edited_meanwhile(pack, change):
    finish = Runner.finish_study

    def editing(*arguments):
        edit(*change)
        return finish(*arguments)

    with mock.patch.object(Runner, "finish_study", editing):
        code, _, err = command(TUNE)
    assert code == 2 and f"{Path(change[0])}" in err and "edited meanwhile" in err
    assert not any('"moves": 60' in text for text in files().values())


def test_several_levels_of_one_file_are_written(pack):
    text = f'{{"levels": [{", ".join(pack[name] for name in sorted(pack))}]}}'
    write("all.json", text)
    edit("s.toml", "studio/*.json", "all.json")
    edit("s.toml", 'ignore = ["id", "title"]', 'ignore = ["id"]\neach = "levels"\nname = "title"')
    write("t.csv", "level,win_rate\nCellar,>=0.8\nGate,>=0.5")
    assert command(TUNE).code == 0
    assert Path("all.json").read_text() == re.sub('"moves": (18|20)', '"moves": 60', text)


def test_suggest_makes_only_what_the_mapping_can_hold(pack):
    edit("s.toml", '"--" = "#", "B{n}" = "crate{n}"', 'B1 = "crate", B2 = "X2"')
    write("studio/level_01.json", pack["level_01"].replace("--", "??"))
    options = {"levels": "level_01", "games": 300, "workers": 1, "report": False, "count": 9}
    found = simtiles.suggest("s.toml", "win_rate<=0.8", edit="cells,layers", write=True, **options)
    boards = [each["values"].get("board", "") for each in found.levels[0]["suggestions"]]
    assert found.written and "#" not in "".join(boards)
    now = simtiles.load("s.toml", levels="level_01").setups[0].rules
    assert now.layout.board == with_values(now, {"board": boards[0]}).layout.board
    assert re.sub("B2", "B1", files()["level_01"]) == re.sub("B2", "B1", pack["level_01"]).replace(
        "--", "??"
    )


def test_a_write_keeps_the_text_under_a_star_and_a_new_cell_gets_the_commonest():
    write("1.json", '{"g": "0 0 0\\nH1:wood H1:snow 0\\nH1:snow H2:ice 0"}')
    table = {"board": {"from": "g", "legend": {"0": ".", "H{n}:*": "crate{n}"}}}
    loaded = simtiles.load({"game": "match3", "levels": "1.json", "level_format": table})
    writer, rules = level_writers(loaded)["1"], loaded.setups[0].rules
    written = writer.with_values({"board": "X X2 X3\nX2 . .\nX1 X2 ."}, rules)
    assert written == {"g": "H1:snow H2:ice H3:snow\nH2:wood 0 0\nH1:snow H2:ice 0"}
    assert writer.with_values({"board": "# . .\nX X .\nX X2 ."}, rules) is None


def written(level, table, values):
    write("1.json", json.dumps(level))
    loaded = simtiles.load({"game": "match3", "levels": "1.json", "level_format": table})
    return level_writers(loaded)["1"].with_values(values, loaded.setups[0].rules)


def test_a_write_leaves_goals_where_they_are():
    legend = {"box": "clear.crate", "red": "collect.a", "rose": "collect.a", "points": "score"}
    listed = {"from": "g", "kind": "{t}", "count": "n", "legend": legend}
    table = {"rules": {"move_limit": "m"}, "board": {"from": "b"}, "clear_all": ["crate"]}
    table["goals"] = [listed, {"kind": "score", "count": "star", "alone": True}]
    level = {"m": 5, "b": ["..."] * 3, "star": 900, "g": []}
    assert written(level, table, {"move_limit": 9}) == level | {"m": 9}
    assert written(level, table, {"goals.score": 300}) == level | {"star": 300}
    level |= {"b": ["...", "...", ". crate ."], "g": [{"t": "box", "n": True}]}
    assert written(level, table, {"move_limit": 9}) == level | {"m": 9}
    level["g"] += [{"t": "red", "n": 5}, {"t": "rose", "n": 4}]
    assert [goal["n"] for goal in written(level, table, {"goals.collect.a": 14})["g"]] == [1, 10, 4]


def test_a_count_that_stands_for_all_is_read_and_written():
    listed = {
        "from": "g",
        "kind": "clear.{t}",
        "count": "n",
        "legend": {"clear.box": "clear.crate"},
    }
    table = {"board": {"from": "b"}, "goals": [listed]}
    level = {"b": ["...", "...", ". crate crate"], "g": [{"t": "box", "n": -1}]}
    with pytest.raises(simtiles.InputError, match="put all = -1"):
        written(level, table, {})
    listed["all"] = -1
    counted = written(level, table, {"goals.clear.crate": 1})
    assert counted["g"] == [{"t": "box", "n": 1}]
    assert written(counted, table, {"goals.clear.crate": "all"}) == level


def test_a_new_item_copies_the_usual_one_and_two_parts_may_read_one_list():
    def cell(x, y, what=None, ice=(), **more):
        return {"x": x, "y": y, "what": what, "ice": list(ice), "skin": 0} | more

    place = {"from": "cells", "row": "y", "column": "x"}
    pieces = place | {"kind": "{what}", "legend": {"": ".", "box": "crate"}}
    covers = place | {"kind": "{ice.0}", "legend": {"": {}, "{n}": {"cover": "lock{n}"}}}
    table = {"board": {"rows": 3, "columns": 3, "fill": "#"}, "cells": [pieces, covers]}
    cells = [cell(0, 0, skin=7), cell(1, 0, "box"), cell(2, 0, ice=[2]), cell(0, 1), cell(1, 1)]
    values = {"board": ". . .\n. . .\n# # #", "cover": ". . .\n. lock .\n. . ."}
    assert written({"cells": cells}, table | {"ignore": "skin"}, values)["cells"] == [
        *(cell(0, 0, skin=7), cell(1, 0), cell(2, 0), cell(0, 1), cell(1, 1, ice=[1]), cell(2, 1))
    ]


def test_whole_rows_hold_only_whole_rows():
    rows = {"rows": "n", "first_row": "bottom", "put": {"floor": "jelly{deep}"}}
    table, level = {"board": {"from": "b"}, "cells": rows}, {"b": ["..."] * 3, "n": 1, "deep": 1}
    floor = ". . .\n" + "jelly2 jelly2 jelly2\n" * 2
    assert written(level, table, {"floor": floor}) == level | {"n": 2, "deep": 2}
    assert written(level, table, {"floor": floor.replace("jelly2", ".", 1)}) is None
    holed = {"board": "...\n...\n#..", "floor": "...\n...\n. jelly jelly"}
    assert written(level, table, holed) == level | {"b": ["...", "...", "#.."]}


def test_one_level_is_written_for_a_target_without_a_sheet(pack):
    line = "tune s.toml --vary move_limit=60 --target win_rate>=0.5 --write --games 100"
    assert "choose one with --level" in command(line).err
    assert command(line, "--level", "level_03").code == 0
    assert files() == pack | {"level_03": pack["level_03"].replace('s": 20', 's": 60')}


def test_a_bubble_board_keeps_its_spare_cells_and_can_grow():
    write("1.json", '{"h": 2, "g": [[1, 1, 2], [1, 0, 0]]}')
    table = {"board": {"from": "g", "rows": "h", "legend": {0: "-", 1: "a", 2: "b"}}}
    loaded = simtiles.load({"game": "bubble", "levels": "1.json", "level_format": table})
    writer, rules = level_writers(loaded)["1"], loaded.setups[0].rules
    assert writer.with_values({"board": "a b b"}, rules) == {"h": 2, "g": [[1, 2, 2], [0, 0, 0]]}
    grown = writer.with_values({"board": "a a b\na -\nb - -\nb -"}, rules)
    assert grown == {"h": 4, "g": [[1, 1, 2], [1, 0, 0], [2, 0, 0], [2, 0, 0]]}


@pytest.mark.slow
def test_generate_writes_files_of_the_same_shape_without_what_the_legend_lacks(pack):
    for name, text in pack.items():
        write(f"studio/{name}.json", text.replace("--", "??"))
    edit("s.toml", '"--" = "#", ', "")
    options = {"games": 300, "workers": 1, "report": False}
    found = simtiles.generate("s.toml", "win_rate=0.2..0.8", into="studio", count=2, **options)
    assert [path.name for path in found.written] == ["level_04.json", "level_05.json"]
    for number, path in enumerate(found.written, 4):
        new = json.loads(text := path.read_text())
        assert list(new) == list(json.loads(pack["level_01"])) and new["id"] == number
        assert text.startswith('{\n  "id"') and all(
            type(g["amount"]) is int for g in new["objectives"]
        )
    confirmed = {setup.level: setup for setup in found.run.scenario.setups}
    for setup in simtiles.load("s.toml", levels=list(confirmed)).setups:
        assert setup.plays_as(confirmed[setup.level])


def test_kept_games_and_baselines_follow_the_files_and_the_mapping(pack):
    check = '[[checks]]\nmetric = "win_rate"\nagainst = "baseline"\nmax_drop = 0.05\n'
    write("s.toml", Path("s.toml").read_text().replace("2_000", "200") + check)
    before = quick_run("s.toml").manifest["digests"]
    assert command("check s.toml --save-baseline b.json").code == 0
    edit("studio/level_01.json", "Orchard", "Grove")
    assert command("check s.toml --baseline b.json").code == 0
    edit("studio/level_01.json", '"moves": 14', '"moves": 3')
    code, out, _ = command("check s.toml --baseline b.json")
    assert code == 1 and "move_limit 14 → 3" in out
    edit("s.toml", '"lock"', '"lock3"')
    after = quick_run("s.toml").manifest["digests"]
    assert not set(before) & set(after)
    assert after == quick_run("s.toml", fresh=True).manifest["digests"]


def test_watch_hears_a_save_and_an_edit_of_the_mapping(pack):
    stop = threading.Event()
    timer = threading.Timer(60, stop.set)  # only so that a failure cannot hang
    with closing(simtiles.watch("s.toml", stop=stop, games=50, workers=1, report=False)) as news:
        next(news)
        timer.start()
        edit("studio/level_01.json", '"moves": 14', '"moves": 1')
        change = next(each for each in news if each.kind == "change").change
        assert (change.level, change.after.mean) == ("level_01", 0)
        edit("s.toml", "collect.b", "collect.c")
        assert next(each for each in news if each.kind == "change").change.level == "level_03"
    timer.cancel()


def test_a_draft_has_what_can_be_told_and_counts_the_rest(pack):
    assert cli("init", "match3", "--from", "studio/*.json", "--out", "far/d.toml").code == 0
    text = Path("far/d.toml").read_text()
    draft = tomllib.loads(text)
    assert draft["levels"] == "../studio/*.json"
    assert draft["level_format"] == {
        "ignore": [],
        "rules": {"move_limit": "moves", "colors": "colorCount"},
        "board": {"from": "tiles", "legend": {}},
        "goals": [{"from": "objectives", "kind": "{type}", "count": "amount", "legend": {}}],
    }
    assert re.search(r'# "B3" = "" +# 4 cells in 1 level\n', text) and '# from = "chains"' in text
    assert re.search(r'# "title", +# in 3 levels: Orchard', text)
    code, _, err = cli("run", "far/d.toml")
    assert code == 2 and all(word in err for word in ("title", "chains", "'B3'", "'blue'"))


def test_a_draft_finds_short_sizes_a_floor_and_nested_goals():
    for number in (1, 2):
        grid = {"w": 4, "h": 3, "underlay": [0] * 11 + [number], "cells": [1] * 11 + [number]}
        goals = [{"target": {"type": f"gem{number}"}, "need": {"n": 20 + number}}]
        write(f"l/{number}.json", json.dumps({"grid": grid, "win": {"all": goals}}))
    draft = tomllib.loads(cli("init", "match3", "--from", "l/*.json").out)["level_format"]
    assert (draft["board"]["from"], draft["board"]["columns"]) == ("grid.cells", "grid.w")
    assert draft["floor"]["from"] == "grid.underlay" and "cover" not in draft
    assert draft["goals"] == [
        {"from": "win.all", "kind": "{target.type}", "count": "need.n", "legend": {}}
    ]


def test_the_draft_of_any_studio_is_toml_that_finds_its_grid_and_limit():
    for seed in range(40):
        studio = Studio(rng := random.Random(seed))
        for number in range(4):
            write(f"{seed}/{number}{studio.suffix}", studio.saved(any_level(rng), any_level(rng)))
        table = tomllib.loads(cli("init", "match3", "--from", f"{seed}/*").out)["level_format"]
        assert (table["rules"], table["board"].get("from")) == ({"move_limit": "moves"}, "grid"), (
            seed
        )


def test_a_drafts_names_and_codes_stay_text():
    odd = 'a"\n[bots.x]\\*'
    write("1.json", json.dumps({odd: odd, "grid": [[odd, "*", "{n}"]] * 3}))
    text = cli("init", "match3", "--from", "1.json").out
    assert list(tomllib.loads(text)["bots"]) == ["greedy"]
    filled = re.sub(r'(?m)^( *)# (".*?)(= "")?( +# \d cells| +# in 1).*', r'\1\2= "."', text)
    assert (
        simtiles.load(write("s.toml", re.sub(r', *= "."', ",", filled))).setups[0].rules.rows == 3
    )
