"""See what a rule change does to a puzzle game before any player does."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from simtiles.core.errors import InputError, RunError
from simtiles.core.version import __version__

if TYPE_CHECKING:
    from simtiles.api.balancing import compare, sweep
    from simtiles.api.calibrating import calibrate
    from simtiles.api.checking import check
    from simtiles.api.finding import games
    from simtiles.api.replaying import replay
    from simtiles.api.running import run
    from simtiles.api.showing import show
    from simtiles.api.tuning import tune
    from simtiles.api.verifying import verify
    from simtiles.scenario.load import load
    from simtiles.scenario.model import Scenario
    from simtiles.store.run import Run, open_run

__all__ = [
    "InputError",
    "Run",
    "RunError",
    "Scenario",
    "__version__",
    "calibrate",
    "check",
    "compare",
    "games",
    "load",
    "open_run",
    "replay",
    "run",
    "show",
    "sweep",
    "tune",
    "verify",
]

# Imported on first use, so that `--help` is quick.
_HOMES = {
    "Run": "store.run",
    "Scenario": "scenario.model",
    "calibrate": "api.calibrating",
    "check": "api.checking",
    "compare": "api.balancing",
    "load": "scenario.load",
    "open_run": "store.run",
    "replay": "api.replaying",
    "run": "api.running",
    "show": "api.showing",
    "sweep": "api.balancing",
    "tune": "api.tuning",
    "verify": "api.verifying",
}


def __getattr__(name: str) -> Any:
    if name == "games":  # a package that can be called
        return import_module("simtiles.games")
    if name not in _HOMES:
        raise AttributeError(f"module 'simtiles' has no attribute {name!r}")
    return getattr(import_module(f"simtiles.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
