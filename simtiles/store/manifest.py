"""`run.json`: what was played, by which versions, and whether it is all there."""

import hashlib
import json
import platform
from importlib.metadata import version
from pathlib import Path

from simtiles.core.batch import Json
from simtiles.core.errors import InputError, RunError
from simtiles.core.game import Game
from simtiles.core.settings import Bot
from simtiles.core.version import __version__
from simtiles.games import find_game
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.schema import Check

FORMAT = 2
NAME = "run.json"


def new_manifest(scenario: Scenario) -> Json:
    libraries = {name: version(name) for name in ("numpy", "numba", "polars")}
    return {
        "format": FORMAT,
        "complete": False,
        "digest": None,
        "versions": {
            "simtiles": __version__,
            "rules": scenario.game.rules_version,
            "python": platform.python_version(),
            **libraries,
        },
        "scenario": {
            "game": scenario.game_name,
            "title": scenario.title,
            "file": scenario.file,
            "games": scenario.games,
            "seed": scenario.seed,
            "max_moves": scenario.max_moves,
            "checks": [check.model_dump(exclude_defaults=True) for check in scenario.checks],
            "skipped": dict(scenario.skipped),
            "columns": [counter.name for counter in scenario.game.counters],
            "setups": [_describe(setup) for setup in scenario.setups],
        },
    }


def bot_settings(setup: Setup) -> Json:
    plugin = {"plugin": setup.plugin.fingerprint} if setup.plugin else {}
    return {"kind": setup.kind, **setup.settings.model_dump(), **plugin}


def _describe(setup: Setup) -> Json:
    return {**setup.names, "rules": setup.rules.model_dump(), "settings": bot_settings(setup)}


def same_games(one: Json, other: Json) -> bool:
    """Whether parts played for one manifest belong in the other."""

    def played(manifest: Json) -> object:
        scenario, versions = manifest.get("scenario", {}), manifest["versions"]
        keys = ("game", "games", "seed", "max_moves", "columns", "setups")
        return [*map(scenario.get, keys), versions["simtiles"], versions.get("rules")]

    return played(one) == played(other) and one.get("precision") == other.get("precision")


def read_manifest(folder: Path) -> Json | None:
    """None unless the folder holds a manifest of ours."""
    try:
        manifest = json.loads((folder / NAME).read_bytes())
        newer, _ = manifest["format"] > FORMAT, manifest["versions"]["simtiles"]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    if newer:
        raise InputError(
            f"{folder}: this run has format {manifest['format']}, and this simtiles reads up to "
            f"{FORMAT}; upgrade it"
        )
    return dict(manifest)


def stored_scenario(manifest: Json, folder: Path) -> Scenario:
    try:
        stored = manifest["scenario"]
        game, setups = find_game(stored["game"]), []
        columns = frozenset(stored["columns"] if manifest["format"] > 1 else _first_columns(game))
        for entry in stored["setups"]:
            settings = dict(entry["settings"])
            kind = settings.pop("kind")
            model = Bot if settings.pop("plugin", None) else game.bots[kind]
            names = (entry["level"], entry["variant"], entry["bot"], kind)
            rules = game.rules.model_validate(entry["rules"])
            bot = model.model_validate(settings)
            setups.append(Setup(game.name, *names, rules, bot, None, columns))
        checks = tuple(map(Check.model_validate, stored["checks"]))
        shape = (stored["games"], stored["seed"], stored["max_moves"], tuple(setups))
        skipped = stored.get("skipped", {})
        return Scenario(game.name, stored["title"], *shape, checks, stored["file"], None, skipped)
    except (KeyError, TypeError, ValueError):
        raise RunError(f"{folder / NAME} is damaged; run its scenario again") from None


def _first_columns(game: Game) -> list[str]:
    """Format 1 lists no columns. It has those that the first release's digests were made of."""
    return [counter.name for counter in game.counters if counter.hashed == "by_position"]


def run_digest(digests: dict[tuple[str, str, str], str]) -> str:
    return hashlib.sha256(json.dumps(sorted(digests.items())).encode()).hexdigest()
