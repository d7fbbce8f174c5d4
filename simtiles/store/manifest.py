"""`run.json`: what was played, by which versions, and whether it is all there."""

import hashlib
import json
import platform
from importlib.metadata import version
from pathlib import Path
from typing import NotRequired, cast

from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from simtiles.builtin import find_game
from simtiles.core.batch import Json
from simtiles.core.errors import InputError, RunError
from simtiles.core.settings import Bot
from simtiles.core.version import __version__, build_name
from simtiles.scenario.model import Scenario, Setup, bot_settings
from simtiles.scenario.own_games import OwnGame, declared_game
from simtiles.scenario.players import PlayersModel
from simtiles.scenario.schema import Check
from simtiles.store.files import checksum, to_json, write_file

FORMAT = 3
NAME = "run.json"
_INDENTED_SETUPS = 200


class StoredSetup(TypedDict):
    level: str
    variant: str
    bot: str
    rules: Json  # as the game's own model reads them
    settings: Json


class StoredScenario(TypedDict):
    game: str
    title: str
    file: str | None
    games: int
    seed: int
    max_moves: int
    checks: list[Json]
    skipped: NotRequired[dict[str, str]]
    columns: NotRequired[list[str]]
    heat: NotRequired[bool]
    players: NotRequired[Json | None]
    own_game: NotRequired[Json | None]  # its description, unless it is built in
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
    unit: NotRequired[str]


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
    kept_games: NotRequired[int]  # from the finished run before


class Manifest(TypedDict):
    """Earlier formats may lack the keys that are not required."""

    format: int
    complete: bool
    digest: str | None
    digests: list[str]  # of each setup
    versions: Versions
    scenario: StoredScenario
    command: str | None
    plugins: list[str]
    plugins_from_here: NotRequired[list[str]]  # the same, from the run's folder
    precision: list[str]
    precision_reached: NotRequired[bool]
    asked: list[str]  # the metrics that the output leads with
    metrics: list[str]  # those, and all others that the tables hold beyond the usual
    tolerance: float
    timing: Timing
    checks: list[StoredResult]
    study: Json | None  # what a sweep, a tuning or a calibration adds, by its `kind`
    targets: NotRequired[list[StoredTarget]]
    fresh: NotRequired[bool]
    build: NotRequired[str]  # of the simtiles that played it
    origin: NotRequired[str | None]  # the scenario file, from the run's folder
    answered: NotRequired[int]  # the setups that a check took from its baseline, and left out
    tables: NotRequired[dict[str, str]]  # their checksums
    parts: NotRequired[str]
    checksum: NotRequired[str]  # of all the rest


def new_manifest(scenario: Scenario) -> Manifest:
    return {
        "format": FORMAT,
        "complete": False,
        "digest": None,
        "digests": [],
        "command": None,
        "plugins": sorted({p.file for s in scenario.setups for p in s.plugins if p.file}),
        "precision": [],
        "asked": [],
        "metrics": [],
        "tolerance": 0,
        "timing": {"finished": "", "seconds": 0, "workers": 0, "resumed_games": 0},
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


def write_manifest(folder: Path, manifest: Manifest) -> None:
    manifest["checksum"] = _checksum(manifest)
    # Indenting is slow, and nobody reads a large one by eye.
    is_small = len(manifest["scenario"]["setups"]) <= _INDENTED_SETUPS
    write_file(folder / NAME, to_json(manifest, 2 if is_small else None))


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


def check_manifest(manifest: Manifest, folder: Path) -> None:
    """Refuse that of a finished run if it is damaged, and say how."""
    problem = ""
    try:
        TypeAdapter(Manifest).validate_python(manifest, strict=True)
    except ValidationError as failure:
        error = failure.errors()[0]
        fault = "is missing" if error["type"] == "missing" else "is wrong"
        problem = f"{'.'.join(map(str, error['loc']))} {fault}"
    if not problem and (manifest["format"] > 1 or "checksum" in manifest):
        problem = "" if is_sealed(manifest) else "its checksum is wrong"
    if not problem and len(manifest["digests"]) != len(manifest["scenario"]["setups"]):
        problem = "a setup or its digest is missing"
    if problem:
        raise RunError(f"{folder / NAME} is damaged ({problem}); run its scenario again")


def stored_scenario(manifest: Manifest, folder: Path) -> Scenario:
    try:
        stored = manifest["scenario"]
        own = OwnGame(json.dumps(about)) if (about := stored.get("own_game")) else None
        game, setups = declared_game(stored["game"], own), []
        columns = frozenset(stored_counters(manifest))
        unsaid = game.format_1_rules if manifest["format"] == 1 else {}
        for entry in stored["setups"]:
            settings = dict(entry["settings"])
            kind = settings.pop("kind")
            model = Bot if settings.pop("plugin", None) else game.bots[kind]
            names = (entry["level"], entry["variant"], entry["bot"], kind)
            rules = game.rules.model_validate({**unsaid, **entry["rules"]})
            bot = model.model_validate(settings)
            setups.append(Setup(game.name, *names, rules, bot, None, columns, own))
        checks = tuple(map(Check.model_validate, stored["checks"]))
        shape = (stored["games"], stored["seed"], stored["max_moves"], tuple(setups))
        players = PlayersModel.model_validate(stored["players"]) if stored.get("players") else None
        rest = (stored.get("skipped", {}), stored.get("heat", False), players)
        return Scenario(game.name, stored["title"], *shape, checks, stored["file"], None, *rest)
    except (KeyError, TypeError, ValueError):
        raise RunError(
            f"{folder / NAME} is damaged (its rules do not load); run its scenario again"
        ) from None


def stored_counters(manifest: Manifest) -> list[str]:
    if manifest["format"] > 1:
        return manifest["scenario"]["columns"]
    game = find_game(manifest["scenario"]["game"])
    return list(game.format_1_counters) or [counter.name for counter in game.counters]


def run_digest(digests: dict[tuple[str, str, str], str]) -> str:
    return hashlib.sha256(json.dumps(sorted(digests.items())).encode()).hexdigest()
