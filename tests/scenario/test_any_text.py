"""Any text gives a result or an InputError."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simtiles
from simtiles import InputError
from simtiles.builtin import NAMES, find_game
from simtiles.scenario.metrics import parse_metric
from simtiles.scenario.values import read_overrides
from simtiles.search.grid import ParameterGrid
from simtiles.sheets.targets import read_targets
from simtiles.stats.targets import read_target
from simtiles.tools.manual import starter
from tests.support import write


def texts(*pieces):
    """Mostly what the parser expects, so that it is reached deep down."""
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=24).map("".join)


NUMBERS = ("0", "1", "7", "-", ".", "..", "e9", "_", "99999999999999999999", " ", "%")
SCALARS = (
    st.integers()
    | st.integers(0, 9)
    | st.floats()
    | st.booleans()
    | st.text(max_size=5)
    | st.dates()
)
KEYS = st.sampled_from(
    ["score", "collect", "a", "kind", "bots", "random", "metric", "min"]
) | st.text(max_size=3)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


def read_and_play(scenario):
    with suppress(InputError):
        assert simtiles.replay(scenario, moves=[])["board"]


@pytest.mark.slow
@pytest.mark.parametrize("game", NAMES)
@settings(max_examples=150)
@given(data=st.data())
def test_any_value_for_any_key(game, data):
    rule = st.sampled_from(list(find_game(game).rules.model_fields))
    top = st.sampled_from(
        ["title", "games", "seed", "max_moves", "rules", "bots", "variants", "checks"]
    )
    read_and_play({"game": game, "rules": data.draw(st.dictionaries(rule, VALUES, max_size=2))})
    read_and_play({"game": game, data.draw(top): data.draw(VALUES)})


@settings(max_examples=150)
@given(
    st.sampled_from(NAMES),
    st.integers(0, 3000),
    texts("\n", "=", "[", "]", '"', "rows", *NUMBERS),
    st.binary(max_size=1),
)
def test_any_scenario_text(game, place, inserted, raw):
    text = starter(find_game(game))
    read_and_play(write("s.toml", (text[:place] + "\n" + inserted).encode() + raw))


@pytest.mark.slow
@pytest.mark.parametrize("game", NAMES)
@settings(max_examples=150)
@given(
    board=texts("\n", " ", "a b c\n", "a-", "X1", "#@.", "1 2 3\n", "*..\n", "a -\n"),
    moves=texts(",", "f", "0,0 ", "1,1-1,2 ", "90 ", *NUMBERS),
)
def test_any_board_and_any_moves(game, board, moves):
    read_and_play({"game": game, "rules": {"board": board}})
    with suppress(InputError):
        simtiles.replay({"game": game}, moves=moves)


@settings(max_examples=150)
@given(
    st.sampled_from(["l.txt", "l.toml"]),
    texts("\n", "0 1 2 3 4 5 6 7\n- - - - - - -\n" * 5, "rows = ", "board = 'a", "'", *NUMBERS),
)
def test_any_level_file(name, text):
    read_and_play({"game": "bubble", "levels": write(name, text)})


@settings(max_examples=300)
@given(
    texts(
        "moves",
        "share(",
        "p90(",
        ")",
        " in ",
        ">",
        "<=",
        "=",
        ":",
        ",",
        "[",
        "]",
        "colors=",
        "random:",
        *NUMBERS,
    )
)
def test_any_metric_target_axis_or_assignment(text):
    scenario = simtiles.load({"game": "match3"})
    for parse in (
        lambda: parse_metric(text, scenario.game),
        lambda: read_target(text, scenario),
        lambda: ParameterGrid([text], scenario),
        lambda: simtiles.load(scenario, overrides=read_overrides([text])),
    ):
        with suppress(InputError):
            assert parse()


@settings(max_examples=200)
@given(
    texts(
        "level,moves\n",
        "level;bot;moves\n",
        "main",
        "random",
        ",",
        ";",
        "\t",
        '"',
        "\n",
        "\r",
        *NUMBERS,
    )
)
def test_any_targets_file(text):
    with suppress(InputError):
        assert read_targets(Path(write("t.csv", text)), simtiles.load({"game": "match3"}), print)
