"""See what a rule change does to a puzzle game before any player does."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from simtiles.core.errors import InputError, RunError
from simtiles.core.version import __version__

if TYPE_CHECKING:
    from simtiles.api.calibrate import calibrate
    from simtiles.api.check import check
    from simtiles.api.check_game import check_game
    from simtiles.api.compare import compare
    from simtiles.api.deals import deals
    from simtiles.api.games import games
    from simtiles.api.generate import generate
    from simtiles.api.journey import journey
    from simtiles.api.measure import measure
    from simtiles.api.replay import replay
    from simtiles.api.run import run
    from simtiles.api.show import show
    from simtiles.api.suggest import suggest
    from simtiles.api.sweep import sweep
    from simtiles.api.train import train
    from simtiles.api.tune import tune
    from simtiles.api.verify import verify
    from simtiles.api.watch import watch
    from simtiles.own.bases import Engine, Game, Rules
    from simtiles.scenario.load import load
    from simtiles.scenario.model import Scenario
    from simtiles.store.run import Run, open_run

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

# Imported on first use, so that `--help` is quick. Each command's function is in `api`.
_HOMES = {
    **dict.fromkeys(("Engine", "Game", "Rules"), "own.bases"),
    "Run": "store.run",
    "Scenario": "scenario.model",
    "load": "scenario.load",
    "open_run": "store.run",
}


def __getattr__(name: str) -> Any:
    if name == "gym":  # not in __all__, since it needs an extra
        return import_module("simtiles.gym")
    if name not in __all__:
        raise AttributeError(f"module 'simtiles' has no attribute {name!r}")
    return getattr(import_module(f"simtiles.{_HOMES.get(name, f'api.{name}')}"), name)


def __dir__() -> list[str]:
    return __all__
