"""See what a rule change does to a puzzle game before any player does."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from simtiles.core.errors import InputError, RunError
from simtiles.core.garbage import seldom_collecting
from simtiles.core.version import __version__

if TYPE_CHECKING:
    from simtiles.own.bases import Engine, Game, Rules
    from simtiles.scenario.load import load
    from simtiles.scenario.model import Scenario
    from simtiles.store.folder import open_run
    from simtiles.store.run import Run
    from simtiles.studies.calibrate import calibrate
    from simtiles.studies.check import check
    from simtiles.studies.compare import compare
    from simtiles.studies.deals import deals
    from simtiles.studies.generate import generate
    from simtiles.studies.journey import journey
    from simtiles.studies.run import run
    from simtiles.studies.suggest import suggest
    from simtiles.studies.sweep import sweep
    from simtiles.studies.train import train
    from simtiles.studies.tune import tune
    from simtiles.studies.verify import verify
    from simtiles.studies.watch import watch
    from simtiles.tools.check_game import check_game
    from simtiles.tools.games import games
    from simtiles.tools.measure import measure
    from simtiles.tools.replay import replay
    from simtiles.tools.show import show

__all__ = [
    "Engine",
    "Game",
    "InputError",
    "Rules",
    "Run",
    "RunError",
    "Scenario",
    "__version__",
    "calibrate",
    "check",
    "check_game",
    "compare",
    "deals",
    "games",
    "generate",
    "journey",
    "load",
    "measure",
    "open_run",
    "replay",
    "run",
    "show",
    "suggest",
    "sweep",
    "train",
    "tune",
    "verify",
    "watch",
]

# Imported on first use, so that `--help` is quick. Any other name is a study's function.
_HOMES = {
    **dict.fromkeys(("Engine", "Game", "Rules"), "own.bases"),
    **{name: f"tools.{name}" for name in ("check_game", "games", "measure", "replay", "show")},
    "Run": "store.run",
    "Scenario": "scenario.model",
    "load": "scenario.load",
    "open_run": "store.folder",
}


def __getattr__(name: str) -> Any:
    if name == "gym":  # not in __all__, since it needs an extra
        return import_module("simtiles.gym")
    if not (name in __all__ or (name.isalpha() and find_spec(f"simtiles.studies.{name}"))):
        raise AttributeError(f"module 'simtiles' has no attribute {name!r}")
    with seldom_collecting():
        return getattr(import_module(f"simtiles.{_HOMES.get(name, f'studies.{name}')}"), name)


def __dir__() -> list[str]:
    return __all__
