import ast
import re

import pytest

from simtiles.builtin import NAMES
from tests.support import ROOT

LAYERS = [
    "core",
    "builtin",
    "scenario",
    "play",
    "store",
    "stats",
    "balance",
    "design",
    "report",
    "api",
    "cli",
]
# What one game alone knows of. No code outside `builtin/` may spell it, in a name or a string.
WORDS = (
    "jelly|crates?|bombs?|rainbows?|propellers?|riders?|start_with|seconds_left|"
    "bubbles?|dropped|free_rows|mines?|energy|equal_lanes"
)
KEYS = {
    "f",
    "landed",
    "goals_left",
    "merges",
    "hit",
    "broken",
    "cover",
    "lives",
    "angle",
    "shuffled",
    "greedy",
}  # as whole strings


def game_words(text):
    """Those in the code itself. Comments and docstrings may give examples."""
    nodes, found = list(ast.walk(ast.parse(text))), set()
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    formats = (node.format_spec for node in nodes if isinstance(node, ast.FormattedValue))
    skipped = docstrings | {part for spec in formats if spec for part in spec.values}
    for node in (node for node in nodes if node not in skipped):
        for spelled in (getattr(node, key, None) for key in ("id", "attr", "name", "arg", "value")):
            if isinstance(spelled, str):
                found.update(re.findall(rf"(?<![a-z])(?:{WORDS})(?![a-z])", spelled.lower()))
                found.update(KEYS & {spelled} if isinstance(node, ast.Constant) else ())
    return found


def test_only_a_game_names_itself():
    for source in set(ROOT.glob("simtiles/*/**/*.py")) - {ROOT / "simtiles/builtin/__init__.py"}:
        text = source.read_text(encoding="utf-8")
        named = {name for name in NAMES if re.search(rf"[.\"]{name}\b", text)}
        assert named <= set(source.parts), source


def test_only_a_game_knows_its_pieces():
    sources = [
        p for name in LAYERS if name != "builtin" for p in ROOT.glob(f"simtiles/{name}/**/*.py")
    ]
    found = {str(path.relative_to(ROOT)): game_words(path.read_text("utf-8")) for path in sources}
    found["simtiles/core/game.py"].discard("greedy")  # the default of `usual_bot`
    for name in found:  # a journey has lives of its own
        found[name] -= {"lives"} if "journey" in name else set()
    assert not {name: words for name, words in found.items() if words}


@pytest.mark.parametrize(
    "line", ["x = trace['jelly']", "move.removeprefix('f')", "def bubbles_dropped(): ..."]
)
def test_the_check_sees_a_games_word(line):
    assert game_words(line)
