"""The charts and films of a pack's last report, so that the next draws only what has changed."""

import hashlib
from contextlib import suppress
from typing import Any

from simtiles.core.errors import RunError
from simtiles.report.view import View
from simtiles.scenario.model import Setup
from simtiles.store.shelf import Checkpoints

_NAME = "report"


class Kept:
    """Only what this report takes or adds is kept for the next, so it never grows."""

    def __init__(self, view: View, checkpoints: Checkpoints) -> None:
        # A user's code can change how a game looks, and leave its games as they were.
        is_ours = not any(setup.own or setup.is_users for setup in view.scenario.setups)
        self._view, self._store = view, checkpoints if is_ours and view.levels[1:] else None
        self._before = (self._store and self._store.get(_NAME)) or {}
        self._now: dict[str, Any] = {}

    def key(self, setups: list[Setup], *rest: object) -> str:
        """For what follows from these setups' games, and from the `rest`."""
        run, scenario = self._view.run, self._view.run.scenario
        shared = run.manifest["build"], scenario.seed, scenario.max_moves, scenario.heat
        # As JSON, in which a default of 1 and the 1.0 that a stored run gives back are alike.
        games = [
            (
                s.key,
                s.kind,
                s.rules.model_dump_json(),
                s.settings.model_dump_json(),
                run.digest_of(s),
            )
            for s in setups
        ]
        return hashlib.sha256(repr((shared, games, rest)).encode()).hexdigest()

    def get(self, key: str) -> Any:
        """None unless the last report had it."""
        return self._before.get(key)

    def put(self, key: str, value: object) -> None:
        self._now[key] = value

    def save(self) -> None:
        if self._store and self._now.keys() != self._before.keys():
            with suppress(RunError):  # the next report can do without
                self._store.put(_NAME, self._now)
