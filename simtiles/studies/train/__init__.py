"""Fitting a bot's weights to a scenario's levels."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import NotRequired, Unpack

import numpy as np
from typing_extensions import TypedDict

from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.core.game import Training
from simtiles.report import commands
from simtiles.report.parts import Finding, Screen, Step
from simtiles.report.presenter import StudyPresenter, said
from simtiles.report.words import in_points, interval
from simtiles.runner.options import Options, prepare
from simtiles.runner.runner import Finished, Runner
from simtiles.scenario.layers import Layer
from simtiles.scenario.load import build
from simtiles.scenario.model import Scenario, Setup, source_of
from simtiles.scenario.reader import ScenarioLike
from simtiles.scenario.schema import BASE
from simtiles.scenario.values import check_whole_number, write_value
from simtiles.scenario.weights import weights_text
from simtiles.search.evaluator import on_fresh_seed
from simtiles.stats.intervals import Ends
from simtiles.stats.means import of_changes
from simtiles.store.destinations import WEIGHTS, check_destinations, destination
from simtiles.store.files import PathLike, path_from
from simtiles.store.run import Run
from simtiles.studies.train.fit import Effort, fit_weights

FITTED, ROUNDS = "fitted", 60
_CONFIRMING_GAMES = 30_000  # over all levels, for each set of weights


class Gain(TypedDict):
    metric: str  # "win_rate", or "score" where no level can be won
    gain: Ends  # of the change in that, over all levels
    gained: bool
    save: NotRequired[str]  # the file of the weights, from the scenario's folder


@dataclass(frozen=True, kw_only=True)
class Trained(Finished):
    """Its run has the old weights, as base, and the fitted ones, on fresh games."""

    weights: dict[str, float]  # the fitted ones if they gained, or else those that the bot had
    gain: Ends
    gained: bool
    saved: Path | None

    def figures(self) -> Json:
        found = {"gain": self.gain, "gained": self.gained, "weights": self.weights}
        return found | {"saved": self.saved and str(self.saved)}


class TrainPresenter(StudyPresenter[Gain]):
    IS_CONFIRMATION = True

    def title(self) -> str:
        return f"New weights for the {self.lead_bot} bot"

    def next_steps(self) -> Iterator[Step]:
        if saved := self.study.get("save"):
            paste = f"weights = {write_value(saved)}"
            yield Step("To play with these weights, put this in the bot's table.", paste=paste)
            return
        origin = PurePosixPath(self.run.manifest["origin"] or "")
        usual = origin.parent / f"{origin.stem}-weights.json"
        save = "save", next(iter(commands.given(self, "save")), usual)
        if self.study["gained"]:
            if command := commands.again(self, "train", save):
                yield Step("Save the weights beside the scenario.", command)
        else:
            rounds = next(iter(commands.given(self, "rounds")), ROUNDS)
            command = commands.again(self, "train", ("rounds", 2 * int(str(rounds))), save)
            yield Step("Keep the bot as it is, or search for twice as long.", command)

    def own_findings(self) -> Iterator[Finding]:
        gain, is_wins = self.study["gain"], self.study["metric"] == "win_rate"
        by = interval(gain["mean"], gain["low"], gain["high"], "share" if is_wins else "points")
        what = "the mean win rate" if is_wins else "the mean score"
        text = f"On fresh games, the fitted weights change {what} by {in_points(by)}"
        if self.study["gained"]:
            yield Finding("trained", f"{text}, which is a sure gain.")
        else:
            yield Finding("trained", f"{text}. That is no sure gain, so the bot keeps its own.")

    def own_screen(self) -> Screen:
        yield from self.difficulties() if self.run.has("difficulty") else [self.figures()]
        yield from said(self.findings())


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
    check_whole_number("rounds", rounds, 1, 10_000)
    loaded = prepare(scenario, options, players=False)
    if not (training := loaded.game.training):
        raise InputError(
            f"{loaded.where}: {loaded.game_name} has no bot whose weights can be fitted"
        )
    setups = _learner(loaded, training)
    if len({json.dumps(setup.settings.model_dump()["weights"]) for setup in setups}) > 1:
        raise InputError(
            f"{loaded.where}: some levels give the bot weights of their own; remove those"
        )

    started = {**training.shipped(), **setups[0].settings.model_dump()["weights"]}
    games = options.get("games") or min(loaded.games, max(_CONFIRMING_GAMES // len(setups), 100))
    file = destination("--save", save, WEIGHTS)

    with Runner(loaded, options, "train") as runner:
        check_destinations([file], loaded, runner.folder.path)
        runner.add_flags(rounds=rounds, save=file and file.path)
        own = replace(loaded, setups=tuple(setups))
        fitted = fit_weights(own, training, runner.pool, Effort(rounds), runner.checkpoints)
        both = (each for setup in setups for each in _before_and_after(setup, fitted))
        study = _gain(runner.play(replace(on_fresh_seed(loaded, both), games=games)))
        if file and study["gained"]:
            study["save"] = path_from(Path(loaded.file or ".").parent, file.path)
        run = runner.finish_study(TrainPresenter, study)

    weights, saved, notes = fitted if study["gained"] else started, None, []
    if file and (study["gained"] or not (file.path.is_file() and file.path.stat().st_size)):
        file.write(weights_text(loaded.game_name, weights))
        saved, which = file.path, "fitted" if study["gained"] else "old"
        notes = [f"Saved the {which} weights to {save}. Name it in a bot's `weights` to use it."]
    elif file:
        notes = [f"{save} is left as it was."]
    return Trained(
        run=run,
        notes=notes,
        weights=weights,
        gain=study["gain"],
        gained=study["gained"],
        saved=saved,
    )


def _learner(scenario: Scenario, training: Training) -> list[Setup]:
    """Each level under the first variant."""
    if not any(setup.kind == training.kind for setup in scenario.setups):
        source = source_of(scenario)
        bots = {**source.bots, training.kind: Layer("", {"kind": training.kind})}
        only = {**source.only, "bot": [training.kind]}
        scenario = build(replace(source, bots=bots, only=only, checks=()))
    first = next(setup for setup in scenario.setups if setup.kind == training.kind)
    return [s for s in scenario.setups if (s.variant, s.bot) == (first.variant, first.bot)]


def _before_and_after(setup: Setup, fitted: Mapping[str, float]) -> tuple[Setup, Setup]:
    settings = setup.settings.model_copy(update={"weights": fitted})
    return replace(setup, variant=BASE), replace(setup, variant=FITTED, settings=settings)


def _gain(run: Run) -> Gain:
    """Games of one number share their tiles on every level, so each number is one observation."""
    winnable = [setup for setup in run.scenario.setups if setup.can_win]
    column, compared = ("won", winnable) if winnable else ("score", list(run.scenario.setups))
    signs = {BASE: -1, FITTED: 1}
    changes = np.sum(
        [signs[s.variant] * run.sample(s)[column].astype(float) for s in compared], axis=0
    )
    gain = of_changes(changes * 2 / len(compared))
    return Gain(
        metric="win_rate" if winnable else "score", gain=gain.ends, gained=bool(gain.low > 0)
    )
