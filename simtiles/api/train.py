"""Fitting a bot's weights to a scenario's levels."""

import json
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

import numpy as np

from simtiles.api.options import Options, open_pool, out_folder, prepare
from simtiles.api.producing import produce_run
from simtiles.balance.training import Effort, fit_weights
from simtiles.balance.tune import fresh_seed
from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.core.game import Training
from simtiles.scenario.fingerprint import fingerprint
from simtiles.scenario.layers import Layer
from simtiles.scenario.load import build
from simtiles.scenario.model import BASE, Scenario, Setup
from simtiles.scenario.source import ScenarioLike, source_of
from simtiles.scenario.weights import weights_text
from simtiles.stats.means import of_changes
from simtiles.store.destinations import WEIGHTS, PathLike, check_destinations, destination
from simtiles.store.files import write_file
from simtiles.store.run import Run
from simtiles.store.shelf import SHELF

FITTED, ROUNDS = "fitted", 60
_CONFIRMING_GAMES = 30_000  # over all levels, for each set of weights


@dataclass(frozen=True)
class Trained:
    run: Run  # the weights that it started with, as base, and the fitted ones, on fresh games
    weights: dict[str, float]  # the fitted ones if they gained, or else those that the bot had
    gain: Json  # `mean`, `low` and `high` of the change in win rate, or in score, over all levels
    gained: bool
    saved: Path | None


def train(
    scenario: ScenarioLike,
    *,
    save: PathLike | None = None,
    rounds: int = ROUNDS,
    **options: Unpack[Options],
) -> Trained:
    """Fit the weights of the scenario's first trained bot, or of a new one, to its levels.

    The fitted weights are saved only if they surely gain on fresh games. Otherwise a file that
    is there stays as it is, and a new one gets the weights that the bot had.
    """
    if not (isinstance(rounds, int) and 1 <= rounds <= 10_000):
        raise InputError(f"--rounds: {rounds!r} will not do; give 1 to 10,000")
    loaded = prepare(scenario, options, players=False)
    if not (training := loaded.game.training):
        raise InputError(
            f"{loaded.where}: {loaded.game_name} has no bot whose weights can be fitted"
        )
    folder = out_folder(loaded, options, "train")
    file = destination("--save", save, WEIGHTS)
    check_destinations([file], loaded, folder)
    setups = _learner(loaded, training)
    if len({json.dumps(setup.settings.model_dump()["weights"]) for setup in setups}) > 1:
        raise InputError(
            f"{loaded.where}: some levels give the bot weights of their own; remove those"
        )

    progress = _Progress(folder, loaded, setups, rounds, bool(options.get("fresh")))
    with open_pool(options, loaded) as pool:
        if progress.played:
            pool.watcher.say(f"Resuming after round {len(progress.played)} of {rounds}.")
        search = (loaded.seed, loaded.max_moves, Effort(rounds), progress.played, progress.keep)
        fitted = fit_weights(setups, training, pool, *search)
        games = options.get("games") or min(
            loaded.games, max(_CONFIRMING_GAMES // len(setups), 100)
        )
        confirming = _confirmation(replace(loaded, games=games), setups, fitted)
        run = produce_run(confirming, pool, options, study=_study, command="train").run
    study = run.manifest["study"] or {}
    started = {**training.shipped(), **setups[0].settings.model_dump()["weights"]}
    weights = fitted if study["gained"] else started
    if not file or (file.path.is_file() and file.path.stat().st_size and not study["gained"]):
        return Trained(run, weights, study["gain"], study["gained"], None)
    file.write(weights_text(loaded.game_name, weights))
    return Trained(run, weights, study["gain"], study["gained"], file.path)


def _learner(scenario: Scenario, training: Training) -> list[Setup]:
    """Each level under the first variant."""
    if not any(setup.kind == training.kind for setup in scenario.setups):
        source = source_of(scenario)
        bots = {**source.bots, training.kind: Layer("", {"kind": training.kind})}
        only = {**source.only, "bot": [training.kind]}
        scenario = build(replace(source, bots=bots, only=only, checks=()))
    first = next(setup for setup in scenario.setups if setup.kind == training.kind)
    return [s for s in scenario.setups if (s.variant, s.bot) == (first.variant, first.bot)]


def _confirmation(scenario: Scenario, setups: list[Setup], fitted: Mapping[str, float]) -> Scenario:
    both = []
    for setup in setups:
        settings = setup.settings.model_copy(update={"weights": fitted})
        both += [replace(setup, variant=BASE), replace(setup, variant=FITTED, settings=settings)]
    return replace(
        scenario, setups=tuple(both), seed=fresh_seed(scenario.seed), source=None, checks=()
    )


def _study(run: Run) -> Json:
    """Games of one number share their tiles on every level, so each number is one observation."""
    setups = run.scenario.setups
    winnable = [setup for setup in setups if setup.can_win]
    column, compared = ("won", winnable) if winnable else ("score", list(setups))
    signs = {BASE: -1, FITTED: 1}
    changes = np.sum(
        [signs[s.variant] * run.sample(s)[column].astype(float) for s in compared], axis=0
    )
    gain = of_changes(changes * 2 / len(compared))
    return {
        "kind": "train",
        "metric": "win_rate" if winnable else "score",
        "gain": {"mean": gain.mean, "low": gain.low, "high": gain.high},
        "gained": bool(gain.low > 0),
    }


class _Progress:
    """The results of the rounds so far, kept in the folder so that the same command resumes."""

    def __init__(
        self, folder: Path, scenario: Scenario, setups: list[Setup], rounds: int, fresh: bool
    ) -> None:
        self._path = folder / SHELF / "training.json"
        self._of = zlib.crc32(" ".join(fingerprint(scenario, setup) for setup in setups).encode())
        self.played: list[list[float]] = []
        with suppress(OSError, ValueError, KeyError, TypeError):
            stored = json.loads(self._path.read_bytes())
            if stored["seal"] == self._seal(stored["rounds"]) and not fresh:
                self.played = stored["rounds"][:rounds]

    def _seal(self, rounds: list[list[float]]) -> int:
        return zlib.crc32(json.dumps(rounds).encode(), self._of)

    def keep(self, rounds: list[list[float]]) -> None:
        write_file(self._path, json.dumps({"seal": self._seal(rounds), "rounds": rounds}))
