import re

from simtiles.games import NAMES
from tests.support import ROOT

LAYERS = ["core", "games", "scenario", "play", "store", "stats", "balance", "report", "api", "cli"]


def test_imports_point_one_way_and_only_a_game_names_itself():
    for rank, layer in enumerate(LAYERS):
        for source in (ROOT / "simtiles" / layer).rglob("*.py"):
            text = source.read_text(encoding="utf-8")
            assert set(re.findall(r"from simtiles\.(\w+)", text)) <= set(LAYERS[: rank + 1]), source
            if source != ROOT / "simtiles/games/__init__.py":
                named = {name for name in NAMES if re.search(rf"[.\"]{name}\b", text)}
                assert named <= set(source.parts), source
