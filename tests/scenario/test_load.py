import json
import re

import jsonschema
import pytest

import simtiles
from simtiles import InputError
from simtiles.scenario.files import parse_toml
from tests.support import ROOT, cli, validate, write

CLEAN = '''game = "match3"
games = 50
[rules]
pairs = "modern"
board = """
a b .
X1 . c
. . @
"""
[bots.greedy]
mistakes = 0.1
[variants.v]
specials = ["line"]
'''


def resolved(scenario):
    return [(s.kind, s.rules.model_dump(), s.settings.model_dump()) for s in scenario.setups]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.upper(),
        CLEAN.replace("\n", "  \n\n\t").replace('"modern"', '" Modern "'),
        CLEAN.replace("a b .", "ab.").rstrip(),
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(saved):
    assert resolved(simtiles.load(write("saved.toml", saved))) == resolved(
        simtiles.load(write("clean.toml", CLEAN))
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[rules]\ncolours = 5", "rules.colours: unknown key; did you mean 'colors'"),
        ("gmaes = 5", "gmaes: unknown key; did you mean 'games'"),
        ("colors = 5", "colors: this is a rule; move it under"),
        ('[rules]\ncolors = "six"', "rules.colors: 'six' will not do; it must be a valid integer"),
        ("[rules]\ncolors = true", "rules.colors: true will not do"),
        ("[rules]\ntime_limit = nan", "rules.time_limit: nan will not do"),
        (
            "[variants.big]\nrows = 17",
            "variants.big.rows: 17 will not do; it must be less than or equal to 16",
        ),
        ('[rules]\nboard = "abc\\nab\\nabc"', "rules.board: row 1 has 2 cells"),
        (
            '[rules]\nboard = "abc\\nbca\\ncab"\n[variants.v]\nrows = 5',
            "variants.v.rows: the board sets this to 3",
        ),
        (
            "[rules]\ncolor_weights = [1,1,1,1,1,1]\n[variants.v]\ncolors = 5",
            "rules.color_weights: give one weight for each of 5 colors (in variant v)",
        ),
        ("[rules.goals]\nscor = 5", "rules.goals.scor: unknown key; did you mean 'score'"),
        ("[bots.gredy]", "bots.gredy: unknown bot kind 'gredy'; did you mean 'greedy'"),
        ("[bots.greedy]\ncolors = 4", "bots.greedy.colors: this rule is the same for all bots"),
        ("[bots.random]\nmistakes = 2", "bots.random.mistakes: 2 will not do"),
        ("[bots.lookahead]\nsamples = 1000", "bots.lookahead.samples: 1000 will not do"),
        ("[variants.base]", "variants.base: [rules] is the variant named base"),
        ("[variants.a]\n[variants.A]", "variants: 'A' is given twice"),
        ("[rules]\nrows = 5\nRows = 6", "rules: 'rows' is given twice"),
        ("games = 1_000_000_000", "games: 1000000000 will not do"),
        ("title = “x”", "use straight quotes"),
        ('levels = "nowhere/*.toml"', "levels: no file matches"),
        (
            '[[checks]]\nmetric = "scroe"\nmin = 1',
            "checks[1].metric: unknown metric 'scroe'; did you mean 'score'",
        ),
        ('[[checks]]\nmetric = "score"', "checks[1].metric: nothing bounds it"),
        (
            '[[checks]]\nmetric = "score"\nagainst = "base"\nmax_drop = "5"',
            "checks[1].max_drop: '5' will not do; write a number",
        ),
        ("".join(f"[variants.v{n}]\n" for n in range(10_000)), "10,001 setups, over the limit"),
        ("#" * 1_000_000, "over the limit of 1 MB"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_gets_one_message_with_the_file_the_key_and_the_remedy(text, message, tmp_path):
    code, out, err = cli("run", write("bad.toml", f'game = "match3"\n{text}'))
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert err.startswith("error: bad.toml: ") and message in err
    assert not (tmp_path / "reports").exists()


def test_unreadable_files():
    with pytest.raises(InputError, match="save it as UTF-8"):
        simtiles.load(write("wide.toml", CLEAN.encode("utf-16-le")))
    with pytest.raises(InputError, match=r"missing\.toml: cannot read it"):
        simtiles.load("missing.toml")
    with pytest.raises(InputError, match="game: this key is required"):
        simtiles.load(write("empty.toml", ""))


def test_later_layers_win():
    write(
        "levels/one.toml", "think_seconds = 2\nrows = 5\ngoals = { score = 5, collect = { a = 1 } }"
    )
    scenario = {
        "game": "match3",
        "levels": "levels/*.toml",
        "rules": {"think_seconds": 1, "rows": 4, "columns": 4},
        "variants": {
            "v": {"think_seconds": 3, "goals": {"score": 7}, "bots": {"own": {"mistakes": 0.5}}}
        },
        "bots": {"random": {}, "own": {"kind": "random", "think_seconds": 4, "mistakes": 0.1}},
    }
    setups = simtiles.load(scenario).setups
    assert [setup.rules.think_seconds for setup in setups] == [2, 4, 3, 4]
    assert [setup.settings.mistakes for setup in setups] == [0, 0.1, 0, 0.5]
    last = setups[-1].rules
    assert (last.rows, last.columns, last.goals.score, last.goals.collect) == (5, 4, 7, {"a": 1})
    setups = simtiles.load(scenario, overrides={"think_seconds": 5, "bots.own.mistakes": 1}).setups
    assert {setup.rules.think_seconds for setup in setups} == {5}
    assert [setup.settings.mistakes for setup in setups] == [0, 1, 0, 1]


def test_a_board_replaces_an_earlier_size():
    scenario = {
        "game": "match3",
        "rules": {"rows": 9},
        "variants": {"v": {"board": "...\n...\n..."}},
    }
    assert [setup.rules.rows for setup in simtiles.load(scenario).setups] == [9, 3]


def test_levels_come_in_natural_order_from_beside_the_scenario():
    for name in ("level10", "Level2", "level1"):
        write(f"my [pack]/levels/{name}.toml", "energy = 5")
    scenario = simtiles.load(
        write("my [pack]/s.toml", "game = 'tapmerge'\nlevels = 'levels\\*.toml'")
    )
    assert scenario.names("level") == ["level1", "Level2", "level10"]
    write("my [pack]/levels/level3.toml", "enrgy = 3")
    with pytest.raises(
        InputError, match=r"level3\.toml: enrgy: unknown key; did you mean 'energy'"
    ):
        simtiles.load("my [pack]/s.toml")


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(ROOT.glob("scenarios/*.toml")), ids=lambda path: path.name)
def test_the_examples_load_and_fit_the_schema(path):
    assert simtiles.load(path).setups
    validate(parse_toml(path.read_text(), path.name), json.loads(cli("schema").out))


@pytest.mark.slow
def test_the_schema_refuses_what_the_reader_does():
    schema = json.loads(cli("schema").out)
    for wrong in (
        {"rules": {"energy": 3}},
        {"variants": {"v": {"rows": 99}}},
        {"bots": {"b": {"x": 1}}},
    ):
        with pytest.raises(jsonschema.ValidationError):
            validate({"game": "match3", **wrong}, schema)


@pytest.mark.parametrize("game", simtiles.builtin.NAMES)
def test_each_commented_default_of_a_starter_file_is_valid(game):
    starter = cli("init", game).out
    defaults = re.sub(r"(?m)^# ((?!levels)\w+ = (?!.*an example).*|\[.*)$", r"\1", starter)
    assert starter.isascii() and defaults != starter
    assert simtiles.load(write("s.toml", defaults)).setups[0].rules.model_dump() == (
        simtiles.load({"game": game}).setups[0].rules.model_dump()
    )
