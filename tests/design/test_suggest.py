"""Suggestions, as a designer gets them."""

import json
import re
import tomllib
from pathlib import Path

import pytest

import simtiles
from simtiles.builtin.match3.design.editor import Match3Editor
from simtiles.edits.suggestions import EditSearch
from simtiles.edits.trials import NO_EDIT, Trials, edit_of
from simtiles.scenario.toml_edits import edited
from simtiles.stats.difference import difference
from tests.support import ROOT, command, write

LEVEL = '''# The cellar.
move_limit = 9   # fixed by the producer
goals.clear = { crate = "all" }
board = """
  .   .   .   .   .   .
  .   .   .   .   .   .
  .   .   .   .   .   .
  .   .   .   .   .   .
  .   X2  X   X   X2  .
  .   .   .   .   .   .
"""
'''
FLAWED = LEVEL.replace("X2  X   X ", "X2  X7  X ")
PACK = "game = 'match3'\nlevels = 'levels/*.toml'\n[rules]\ncolors = 5\n[bots.greedy]\n"
QUICK = {"games": 600, "workers": 1, "report": False}


def pack(**levels):
    for name, text in levels.items():
        write(f"levels/{name}.toml", text)
    return write("pack.toml", PACK)


def win_rate(scenario, **options):
    table = simtiles.measure(scenario, games=2000, seed=99, workers=1, **options)
    return table.filter(metric="win_rate")["mean"].item()


def test_a_planted_flaw_is_found_written_in_place_and_holds_on_another_seed():
    sound = win_rate(pack(cellar=LEVEL))
    assert win_rate(pack(cellar=FLAWED)) < sound - 0.2
    found = simtiles.suggest("pack.toml", f"win_rate={sound}", edit="layers", write=True, **QUICK)
    first = found.table.row(0, named=True)
    assert first["edits"].endswith("layers off the crate at (4,2)") and first["changed_cells"] == 1
    assert first["low"] < first["after"] < first["high"] and first["status"] in (
        "reached",
        "nearest",
    )
    lines = zip(
        FLAWED.splitlines(), Path("levels/cellar.toml").read_text().splitlines(), strict=True
    )
    ((old, new),) = [pair for pair in lines if pair[0] != pair[1]]
    assert (new[:10], new[13:]) == (old[:10], old[13:])
    assert win_rate("pack.toml") == pytest.approx(sound, abs=0.06)
    own = tomllib.loads((found.run.path / first["file"]).read_text())
    assert own.keys() == {"move_limit", "goals", "board"}
    whole = own | {"colors": 5}
    assert win_rate({"game": "match3", "rules": whole, "bots": {"greedy": {}}}) == win_rate(
        "pack.toml"
    )
    confirmed = found.run.summary.filter(variant="suggested", metric="win_rate")["mean"].item()
    edited = {"game": "match3", "rules": whole, "bots": {"greedy": {}}}
    games = found.run.scenario.games, found.levels[0]["suggestions"][0]["outcomes"][0]["games"]
    assert [confirmed, first["after"]] == [
        simtiles.measure(edited, games=count, seed=found.run.scenario.seed, workers=1)
        .filter(metric="win_rate")["mean"]
        .item()
        for count in games
    ]


def test_suggestions_differ_and_keep_symmetry_pins_and_every_kind():
    aim = f"win_rate={win_rate(pack(cellar=LEVEL)) - 0.3:.2f}"
    found = simtiles.suggest(
        "pack.toml", aim, pin=["4,1", (5, 2)], edit="layers,blockers,moves", **QUICK
    )
    suggestions = found.levels[0]["suggestions"]
    assert len({each["edits"] for each in suggestions}) == len(suggestions) > 1
    for each in suggestions:
        rows = [
            row.split()
            for row in each["values"]
            .get("board", tomllib.loads(LEVEL)["board"])
            .strip()
            .split("\n")
        ]
        assert all(row == row[::-1] for row in rows) and (rows[4][1], rows[5][2]) == ("X2", ".")


def test_pick_applies_what_was_found_and_searches_nothing(monkeypatch):
    path, level = pack(a="move_limit = 8\ngoals.collect = { a = 14 }\n"), Path("levels/a.toml")
    line = f"suggest {path} --target win_rate=0.2..0.45 --edit goals,moves --games 400"
    code, _, err = command(f"{line} --write --pick 2")
    assert code == 2 and "no suggestions were found for a" in err
    assert "--write --pick N" in command(line).out
    listed = simtiles.open_run("reports/pack-suggest").table("suggestions")
    monkeypatch.delattr(EditSearch, "find")
    assert "no suggestions were found" in command(f"{line} --pin 0,0 --write --pick 2").err
    assert f"a has only {len(listed)}" in command(f"{line} --write --pick 3").err
    second = Path("reports/pack-suggest", listed["file"][1]).read_text()
    assert command(f"suggest {path} --write --pick 2").code == 0
    assert tomllib.loads(level.read_text()) == tomllib.loads(second)
    run = simtiles.open_run("reports/pack-suggest")
    assert run.scenario.setups[1].rules == simtiles.load(path).setups[0].rules
    assert "no suggestions were found" in command(f"{line} --write --pick 1").err  # it has changed


def test_what_an_edit_does_beside_its_target_is_said():
    pack(a="move_limit = 8\ngoals.collect = { a = 14 }")
    line = "suggest pack.toml --target moves<=4 --edit moves --count 1 --games 200"
    assert re.search(
        r"The win rate goes from \d\d% ±\d to \d+%", " ".join(command(line).out.split())
    )


def test_a_suggestion_s_file_plays_in_the_pack_as_it_was_confirmed():
    write(
        "levels/a.toml",
        "add.move_limit = 2\ngoals.collect = { a = 14 }\nbots.greedy.mistakes = 0.1",
    )
    write("pack.toml", PACK.replace("colors", "move_limit = 6\ngoals.score = 500\ncolors"))
    found = simtiles.suggest("pack.toml", "win_rate=0.1..0.3", edit="moves", count=1, **QUICK)
    text = (found.run.path / found.table["file"].item()).read_text()
    assert tomllib.loads(text).keys() == {"move_limit", "goals", "bots"}
    write("levels/a.toml", text)
    assert simtiles.load("pack.toml").setups[0].plays_as(found.run.scenario.setups[1])


def test_no_edit_may_lose_a_kind_or_bring_a_likely_mistake():
    scenario = simtiles.load(pack(a=LEVEL.replace("X   X ", "steel steel")))
    editor = Match3Editor(scenario.setups[0].rules, None)
    trials = Trials(scenario, editor, [], None)

    def is_allowed(token, *cells):
        return bool(trials.setups(edit_of({("board", cell): token for cell in cells})))

    assert trials.setups(NO_EDIT) and is_allowed(".", (4, 2)) and is_allowed("steel", (2, 0))
    assert not is_allowed(".", (4, 2), (4, 3))
    assert not is_allowed("steel", *((2, column) for column in range(6)))


def test_a_layer_comes_off_a_grid_of_jelly_digits():
    grid = '"""\n0 0 0 0\n0 0 0 0\n0 0 0 0\n{0} 0 0 {0}\n"""\n'
    start = "rows = 4\ncolumns = 4\ncolors = 4\nmove_limit = 6\ngoals.jelly = true\njelly = "
    easier = win_rate(pack(a=start + grid.format(1)))
    pack(a=start + grid.format(2))
    aim = f"win_rate={easier - 0.08}..{easier + 0.08}"
    simtiles.suggest("pack.toml", aim, edit="layers", write=True, **QUICK)
    assert Path("levels/a.toml").read_text() == start + grid.format(1)


def test_out_of_reach_is_said_and_nothing_is_written():
    pack(a=LEVEL.replace("move_limit = 9", "move_limit = 2"))
    before = Path("levels/a.toml").read_bytes()
    code, out, _ = command(
        "suggest pack.toml --target win_rate>=0.9 --edit layers --write --games 200"
    )
    assert code == 1 and "out of reach, and this is the nearest" in out
    assert Path("levels/a.toml").read_bytes() == before and "Not written" in out
    assert command("suggest pack.toml --write --pick 1").code == 1
    assert Path("levels/a.toml").read_bytes() != before


def test_two_targets_hold_at_once():
    pack(a="move_limit = 8\ngoals.collect = { a = 14 }")
    targets = ["win_rate=0.3..0.6", "moves>=9"]
    found = simtiles.suggest("pack.toml", targets, edit="goals,moves", count=1, **QUICK)
    assert found.table["status"].to_list() == ["reached", "reached"]
    assert set(found.levels[0]["suggestions"][0]["values"]) == {"move_limit", "goals.collect.a"}


def test_a_second_bot_that_moves_the_other_way_is_named(monkeypatch):
    """The second bot's games are handed over the wrong way round."""
    pack(a="move_limit = 8\ngoals.collect = { a = 14 }")
    options = {"edit": "moves", "count": 1, **QUICK}
    assert simtiles.suggest("pack.toml", "win_rate=0.1", **options).table["note"].null_count() == 1
    monkeypatch.setattr(
        "simtiles.edits.suggestions.difference", lambda m, a, b, paired: difference(m, b, a, paired)
    )
    note = simtiles.suggest("pack.toml", "win_rate=0.1", fresh=True, **options).table["note"].item()
    assert note == "The trained bot disagrees: for it, this raises win_rate."


@pytest.mark.slow
def test_workers_change_nothing_and_levels_that_were_done_are_kept(monkeypatch):
    pack(**{str(n): LEVEL.replace("= 9 ", f"= {n} ") for n in range(7, 11)})
    options = {"games": 150, "report": False, "count": 1}
    shared = simtiles.suggest("pack.toml", "win_rate=0.4", workers=2, out="two", **options)
    searched, search = [], EditSearch.find

    def interrupted(level_search, pool):
        searched.append(level_search.level)
        if len(searched) == 3:
            raise KeyboardInterrupt
        return search(level_search, pool)

    monkeypatch.setattr(EditSearch, "find", interrupted)
    with pytest.raises(KeyboardInterrupt):
        simtiles.suggest("pack.toml", "win_rate=0.4", workers=1, **options)
    assert simtiles.suggest("pack.toml", "win_rate=0.4", workers=1, **options).table.equals(
        shared.table
    )
    assert searched == ["7", "8", "9", "9", "10"]


def test_the_bubble_shooter_has_edits_of_its_own():
    write(
        "levels/a.toml",
        (ROOT / "scenarios/bubble-levels/3-arch.toml").read_text() + "move_limit = 20\n",
    )
    write("pack.toml", "game = 'bubble'\nlevels = 'levels/*.toml'\n[bots.greedy]")
    aim = round(min(win_rate("pack.toml") + 0.25, 0.95), 2)
    found = simtiles.suggest(
        "pack.toml", f"win_rate={aim}", write=True, count=1, **QUICK | {"games": 400}
    )
    assert found.written and win_rate("pack.toml") == pytest.approx(aim, abs=0.08)
    assert Path("levels/a.toml").read_text().startswith("# The pillars")


@pytest.mark.parametrize("as_rows", [str, str.splitlines])
def test_a_json_level_gets_the_edit_that_a_toml_one_does(as_rows):
    def as_json(text):
        level = tomllib.loads(text)
        return json.dumps(level | {"board": as_rows(" ".join(level["board"].split(" ")))}, indent=1)

    write("levels/a.json", as_json(FLAWED))
    write("levels/b.toml", FLAWED)
    write("pack.toml", PACK.replace("*.toml", "*"))
    command("suggest pack.toml --target win_rate=0.5..0.7 --edit layers --write --games 200")
    ours, theirs = (Path("levels", name).read_text() for name in ("b.toml", "a.json"))
    assert ours != FLAWED and theirs.split() == as_json(ours).split()


@pytest.mark.parametrize(
    ("before", "values", "after"),
    [
        (
            "b = '''\n A  b\n c  d\n''' # x",
            {"b": "a long\nc d"},
            "b = '''\n A  long\n c  d\n''' # x",
        ),
        ('b = """\na b\nc d"""', {"b": "long b\nc d"}, 'b = """\nlong b\nc    d"""'),
        ('b = """\r\n01\r\n10\r\n"""\r\n', {"b": "0 2\n1 0"}, 'b = """\r\n02\r\n10\r\n"""\r\n'),
        ('b = """\na a\n b\n"""', {"b": "a a\nb"}, 'b = """\na a\n b\n"""'),
        (
            'b = """\na a a\n b b\n"""',
            {"b": "a a a\nb b\nc - -"},
            'b = """\na a a\n b b\nc - -\n"""',
        ),
        ("a = 1\nb = 2\n", {"b": None}, "a = 1\n"),
    ],
)
def test_a_grid_is_rewritten_in_its_own_columns(before, values, after):
    assert edited(before.encode(), values, "f").decode() == after


def test_jelly_stays_in_its_shorthand_while_it_can():
    typed = Match3Editor.as_typed
    assert typed({"floor": ". jelly\njelly2 ."}, ["jelly"]) == {"jelly": "0 1\n2 0"}
    assert typed({"floor": ". jelly3\n. ."}, ["jelly"]) == {"floor": ". jelly3\n. .", "jelly": None}


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "suggest needs --target"),
        ("--target win_rate=0.3 --edit layer,goal", "did you mean 'layers'?"),
        ("--target win_rate=0.3 --pin 9,9", "is off the board"),
        ("--target win_rate=0.3 --count 0", "give 1 to"),
        ("--target win_rate=0.3 --pick 2", "add --write"),
        ("--target win_rate=0.3 --write --pick 4", "give 1 to 3"),
        ("--target win_rate=0.3 --write --set colors=4", "the levels' own rules"),
    ],
)
def test_bad_flags_get_one_message(flags, words):
    code, _, err = command(f"suggest {pack(a=LEVEL)} {flags}")
    assert code == 2 and words in err and not Path("reports").exists()


def test_a_number_finds_the_one_level_that_starts_with_it():
    pack(**dict.fromkeys(("05-cellar", "50-attic", "6-a", "6-b"), LEVEL))
    assert simtiles.load("pack.toml", levels="5").names("level") == ["05-cellar"]
    assert "could be 6-a or 6-b" in command("run pack.toml --level 6").err
