"""Each suggestion as a level file in the run's folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from simtiles.edits.suggestions import EditSearch, LevelSuggestions
from simtiles.scenario.derived import level_rules
from simtiles.scenario.layers import Layer, nest, with_values
from simtiles.scenario.model import Scenario, source_of
from simtiles.scenario.values import write_level, write_whole_level
from simtiles.store.files import file_stems
from simtiles.store.keepsakes import Keepsakes
from simtiles.store.layout import SUGGESTIONS


def write_suggestions(
    folder: Path, searches: Sequence[EditSearch], found: Sequence[LevelSuggestions]
) -> None:
    """Each one's `file` is set to its name."""
    stems, keepsakes = file_stems(search.level for search in searches), Keepsakes(folder)
    for search, level in zip(searches, found, strict=True):
        texts = (_edited_level(search.scenario, each["values"]) for each in level["suggestions"])
        files = {
            f"{SUGGESTIONS}/{stems[search.level]}-{rank}.toml": text.encode()
            for rank, text in enumerate(texts, 1)
        }
        names = keepsakes.replace(f"{SUGGESTIONS}/{search.level}", files).values()
        for each, name in zip(level["suggestions"], names, strict=True):
            each["file"] = name
    keepsakes.save()


def _edited_level(scenario: Scenario, values: Mapping[str, Any]) -> str:
    """Only its own keys, so that it follows the pack's rules as the others do."""
    setup = scenario.setups[0]
    level = source_of(scenario).levels[setup.level]
    if not level.file:  # the scenario's rules are the level
        return write_whole_level(with_values(level_rules(scenario, setup), values), {})
    typed = scenario.game.editor_type().as_typed(values, level.layer.rules)
    own = level.layer.under(Layer("", nest(typed)))
    rest = {"add": nest(own.add), "bots": own.bots, "journey": own.journey}
    return write_level({**own.rules, **{key: table for key, table in rest.items() if table}})
