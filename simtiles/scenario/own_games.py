"""Finding the game that a scenario names: built in, from a plugin, or from an installed package."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from simtiles.builtin import NAMES, find_game
from simtiles.core.errors import InputError, suggest
from simtiles.core.game import Declaration
from simtiles.scenario.plugins import Plugin, new_session, packed

ENTRY_POINTS = "simtiles.games"


@dataclass(frozen=True)
class OwnGame:
    about: str  # its description, as JSON
    plugin: Plugin | None = None  # a stored run lacks it
    scenario: str | None = None  # the file, for a command that replays a game
    plugin_files: tuple[str, ...] = ()

    @property
    def plugins(self) -> list[Plugin]:
        return [self.plugin] if self.plugin else []


@lru_cache(maxsize=64)
def _declared(about: str, plugin: Plugin | None) -> Declaration:
    from simtiles.own.declaration import declare

    return declare(json.loads(about), plugin.load() if plugin else None)


def declared_game(name: str, own: OwnGame | None) -> Declaration:
    return _declared(own.about, own.plugin) if own else find_game(name)


def find_own_game(name: str, offered: Mapping[str, Plugin]) -> OwnGame | None:
    """None for a built-in game. Nothing is imported but a package that declares this very name."""
    if taken := sorted(offered.keys() & set(NAMES)):
        raise InputError(f"the plugin's game {taken[0]!r} has a built-in game's name; rename it")
    if name.strip().lower() in NAMES:
        return None
    from importlib.metadata import entry_points

    from simtiles.own.bases import Engine, Game
    from simtiles.own.description import describe

    for known, plugin in offered.items():
        if _bare(known) == _bare(name):
            return OwnGame(json.dumps(describe(plugin.load(), known, plugin.file or known)), plugin)
    installed = entry_points(group=ENTRY_POINTS)
    for entry in (entry for entry in installed if _bare(entry.name) == _bare(name)):
        try:
            own = entry.load()
        except Exception as error:
            raise InputError(
                f"loading {entry.value} raised {type(error).__name__}: {error}"
            ) from error
        if not (isinstance(own, type) and issubclass(own, Game | Engine)):
            raise InputError(f"{entry.value} is no simtiles.Game or simtiles.Engine")
        about = describe(own, entry.name.lower(), entry.value)
        return OwnGame(json.dumps(about), packed(entry.name, own, new_session()))
    remedy = suggest(name.strip().lower(), [*NAMES, *offered, *sorted(installed.names)])
    raise InputError(f"unknown game {name!r}; {remedy} (load your own with --plugin)")


def _bare(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())
