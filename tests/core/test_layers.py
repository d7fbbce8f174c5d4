import ast
import graphlib
import re

import pytest

from simtiles.builtin import NAMES
from tests.support import ROOT

SOURCES = sorted(ROOT.glob("simtiles/**/*.py"))
SHARED = [path for path in SOURCES if "builtin" not in path.parts]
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


def name_of(path):
    return path.relative_to(ROOT / "simtiles").as_posix()


def test_only_a_game_names_itself():
    found = {
        name_of(path): {name for name in NAMES if re.search(rf"[.\"]{name}\b", text)}
        - {*path.parts}
        for path in SOURCES
        if (text := path.read_text("utf-8"))
    }
    assert {name: games for name, games in found.items() if games} == {
        "builtin/__init__.py": set(NAMES),
        "store/migrations.py": {"match3"},  # what was stored names its game
    }


def test_only_a_game_knows_its_pieces():
    found = {name_of(path): game_words(path.read_text("utf-8")) for path in SHARED}
    for name in found:  # a journey has lives of its own
        found[name] -= {"lives"} if "journey" in name else set()
    assert {name: words for name, words in found.items() if words} == {
        "core/english.py": {"jelly"},  # among nouns that have no plural
        "core/game.py": {"greedy"},  # the default of `usual_bot`
        "own/bases.py": {"greedy"},  # a user's game has a bot of that name too
        "own/declaration.py": {"greedy"},
        "store/migrations.py": {"crate", "crates"},
    }


def test_the_report_knows_no_study():
    studies = {path.parent.name for path in ROOT.glob("simtiles/studies/*/__init__.py")}
    studies -= {"run", "check", "compare"}  # every run has checks, and compares its variants
    for path in set(ROOT.glob("simtiles/report/**/*.py")) - {ROOT / "simtiles/report/commands.py"}:
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        assert not studies & {node.value for node in nodes if isinstance(node, ast.Constant)}, path


def test_no_files_import_one_another_in_a_circle():
    graph = pytest.importorskip("grimp").build_graph("simtiles", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    graphlib.TopologicalSorter(imports).prepare()  # which raises at a circle, and names it


@pytest.mark.parametrize(
    "line", ["x = trace['jelly']", "move.removeprefix('f')", "def bubbles_dropped(): ..."]
)
def test_the_check_sees_a_games_word(line):
    assert game_words(line)
