"""How match-3's source is put together."""

import re

import grimp

from tests.support import ROOT

PACKAGE = "simtiles.builtin.match3"
FOLDER = ROOT / "simtiles/builtin/match3"


def files_with(pattern):
    sources = FOLDER.rglob("*.py")
    found = (path for path in sources if re.search(pattern, path.read_text("utf-8")))
    return {path.relative_to(FOLDER).as_posix() for path in found}


def test_no_imports_go_in_a_circle():
    graph = grimp.build_graph("simtiles", cache_dir=None)
    for module in (PACKAGE, *graph.find_descendants(PACKAGE)):
        for imported in graph.find_modules_directly_imported_by(module):
            assert not graph.chain_exists(imported, module), (module, imported)


def test_shorthands_are_known_only_where_they_are_typed_and_expanded():
    shorthands = r"bomb_(shape|radius|twice)|propeller_targets|(rules|goals|keys)\.(jelly|crates)"
    knowing = {name for name in files_with(shorthands) if not name.startswith("formats/")}
    assert knowing == {"level/keys.py", "level/shorthands.py"}
