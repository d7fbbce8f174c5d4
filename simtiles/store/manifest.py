"""`run.json`: what was played, by which versions, and whether it is all there."""

import hashlib
import json
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any, NotRequired, cast

from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from simtiles.core.batch import Json
from simtiles.core.errors import InputError, RunError
from simtiles.core.settings import Bot
from simtiles.core.version import __version__, build_name
from simtiles.scenario.model import Scenario, Setup, SetupKey, bot_settings
from simtiles.scenario.own_games import OwnGame, declared_game
from simtiles.scenario.players import PlayersModel
from simtiles.scenario.schema import Check
from simtiles.store.files import checksum, path_from, to_json, write_file

FORMAT = 4
NAME = "run.json"
_INDENTED_SETUPS = 200


class StoredSetup(TypedDict):
    level: str
    variant: str
    bot: str
    rules: Json  # as the game's own model reads them
    settings: Json
    games: NotRequired[int]  # where a check played fewer or more than the scenario's


class StoredScenario(TypedDict):
    game: str
    title: str
    file: str | None
    games: int
    seed: int
    max_moves: int
    checks: list[Json]
    skipped: dict[str, str]
    columns: list[str]
    heat: bool
    stars: list[float]
    players: Json | None
    own_game: Json | None  # its description, unless it is built in
    setups: list[StoredSetup]


class StoredTarget(TypedDict):
    level: str
    bot: str
    metric: str
    least: float | None  # JSON has no infinity
    most: float | None


class StoredResult(TypedDict):
    """A check's, for one setup. None stands for a number that is not finite."""

    level: str
    variant: str
    bot: str
    metric: str
    bounds: str
    status: str
    reason: str
    value: float | None
    low: float | None
    high: float | None
    against: str | None
    base: float | None
    diff_low: float | None
    diff_high: float | None
    games_needed: int | None
    unit: str
    games: int | None  # that it rests on
    edit: str  # since the baseline


class Versions(TypedDict):
    simtiles: str
    rules: int
    python: str
    numpy: str
    numba: str
    polars: str


class Timing(TypedDict):
    finished: str
    seconds: float
    workers: int
    resumed_games: int  # from an interrupted run
    kept_games: int  # from the finished run before
    played_games: int | None  # by the command, before any interruption too; None in earlier formats


class Manifest(TypedDict):
    format: int
    complete: bool
    digest: str | None
    digests: list[str]  # of each setup
    versions: Versions
    scenario: StoredScenario
    command: str | None
    # The command's, each a name and a value, with paths from the run's folder.
    flags: NotRequired[list[list[Any]]]  # absent if the command could not be typed
    plugins: list[str]
    plugins_from_here: list[str]  # the same, from the run's folder
    precision: list[str]
    precision_reached: NotRequired[bool]
    asked: list[str]  # the metrics that the output leads with
    metrics: list[str]  # those, and all others that the tables hold beyond the usual
    tolerance: float
    timing: Timing
    checks: list[StoredResult]
    study: Json | None  # a command's own result, with the command's name as its `kind`
    targets: list[StoredTarget]
    sheet: NotRequired[str | None]  # that a plain run read them from, from its folder
    fresh: bool
    build: str  # of the simtiles that played it
    origin: str | None  # the scenario file, from the run's folder
    answered: int  # the setups that a check took from its baseline, and left out
    tables: dict[str, str | None]  # their checksums
    parts: NotRequired[str]
    checksum: NotRequired[str]  # of all the rest


def new_manifest(scenario: Scenario, folder: Path) -> Manifest:
    plugins = sorted({p.file for setup in scenario.setups for p in setup.plugins if p.file})
    return {
        "format": FORMAT,
        "complete": False,
        "digest": None,
        "digests": [],
        "command": None,
        "plugins": plugins,
        "plugins_from_here": [path_from(folder, file) for file in plugins],
        "origin": scenario.file and path_from(folder, scenario.file),
        "precision": [],
        "asked": [],
        "metrics": [],
        "tolerance": 0,
        "timing": {
            "finished": "",
            "seconds": 0,
            "workers": 0,
            "resumed_games": 0,
            "kept_games": 0,
            "played_games": 0,
        },
        "answered": 0,
        "targets": [],
        "checks": [],
        "study": None,
        "fresh": False,
        "build": build_name(),
        "tables": {},
        "versions": {
            "simtiles": __version__,
            "rules": scenario.game.rules_version,
            "python": platform.python_version(),
            "numpy": version("numpy"),
            "numba": version("numba"),
            "polars": version("polars"),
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
            "heat": scenario.heat,
            "stars": list(scenario.stars),
            "players": scenario.players.model_dump() if scenario.players else None,
            "own_game": json.loads(own.about) if (own := scenario.setups[0].own) else None,
            "setups": [_describe(setup) for setup in scenario.setups],
        },
    }


def _describe(setup: Setup) -> StoredSetup:
    level, variant, bot = setup.key
    rules, settings = setup.written_rules, bot_settings(setup)
    return {"level": level, "variant": variant, "bot": bot, "rules": rules, "settings": settings}


def is_sealed(manifest: Manifest) -> bool:
    return manifest.get("checksum") == _checksum(manifest)


def _checksum(manifest: Manifest) -> str:
    return checksum(to_json({key: v for key, v in manifest.items() if key != "checksum"}, None))


def write_manifest(folder: Path, manifest: Manifest) -> Manifest:
    """Gives it as it will be read."""
    manifest["checksum"] = _checksum(manifest)
    # Indenting is slow, and nobody reads a large one by eye.
    is_small = len(manifest["scenario"]["setups"]) <= _INDENTED_SETUPS
    write_file(folder / NAME, text := to_json(manifest, 2 if is_small else None))
    return cast(Manifest, json.loads(text))


def write_draft(folder: Path, manifest: Manifest) -> None:
    """Enough to mark a folder as that of an unfinished run."""
    write_file(
        folder / NAME, to_json(manifest | {"scenario": {**manifest["scenario"], "setups": []}})
    )


def read_manifest(folder: Path) -> Manifest | None:
    """None unless the folder holds a manifest of ours. It may yet be damaged."""
    try:
        manifest = json.loads((folder / NAME).read_bytes())
        newer, _ = manifest["format"] > FORMAT, manifest["versions"]["simtiles"]
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return None
    if newer:
        raise InputError(
            f"{folder}: this run has format {manifest['format']}, and this simtiles reads up to "
            f"{FORMAT}; upgrade it"
        )
    return cast(Manifest, manifest)


def fault_of(manifest: Manifest) -> str:
    """How that of a finished run is damaged, if it is."""
    try:
        TypeAdapter(Manifest).validate_python(manifest, strict=True)
    except ValidationError as failure:
        error = failure.errors()[0]
        fault = "is missing" if error["type"] == "missing" else "is wrong"
        return f"{'.'.join(map(str, error['loc']))} {fault}"
    is_whole = len(manifest["digests"]) == len(manifest["scenario"]["setups"])
    return "" if is_whole else "a setup or its digest is missing"


def damaged_manifest(folder: Path, fault: str) -> RunError:
    return RunError(f"{folder / NAME} is damaged ({fault}); run its scenario again")


def stored_scenario(manifest: Manifest, folder: Path) -> Scenario:
    try:
        stored = manifest["scenario"]
        own = OwnGame(json.dumps(about)) if (about := stored["own_game"]) else None
        game, setups = declared_game(stored["game"], own), []
        columns = frozenset(stored["columns"])
        for entry in stored["setups"]:
            settings = dict(entry["settings"])
            kind = settings.pop("kind")
            model = Bot if settings.pop("plugin", None) else game.bots[kind]
            names = (entry["level"], entry["variant"], entry["bot"], kind)
            rules = game.rules.model_validate(entry["rules"])
            bot = model.model_validate(settings)
            setups.append(Setup(game.name, *names, rules, bot, None, columns, own))
        checks = tuple(map(Check.model_validate, stored["checks"]))
        shape = (game.name, stored["title"], stored["games"], stored["seed"], stored["max_moves"])
        players = PlayersModel.model_validate(stored["players"]) if stored["players"] else None
        return Scenario(
            *shape,
            tuple(setups),
            checks,
            stored["file"],
            skipped=stored["skipped"],
            heat=stored["heat"],
            players=players,
            stars=tuple(stored["stars"]),
        )
    except (KeyError, TypeError, ValueError):
        raise damaged_manifest(folder, "its rules do not load") from None


def run_digest(digests: dict[SetupKey, str]) -> str:
    return hashlib.sha256(json.dumps(sorted(digests.items())).encode()).hexdigest()
