"""From players' results on live levels to a model that predicts any level's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack, cast

import polars as pl

from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.runner.options import Options, listed, prepare
from simtiles.runner.runner import Finished, Runner
from simtiles.scenario.model import Scenario, bot_description
from simtiles.scenario.players import PLAYERS, model_text
from simtiles.scenario.reader import ScenarioLike
from simtiles.sheets.observed import read_observed
from simtiles.sheets.sheet import file_and_tab
from simtiles.store.destinations import MODEL, check_destinations, destination
from simtiles.store.files import PathLike, path_from
from simtiles.studies.calibrate.fit import MIN_GAMES, Calibration, fit_players
from simtiles.studies.calibrate.presenter import CalibratePresenter, StoredCalibration


@dataclass(frozen=True, kw_only=True)
class Calibrated(Finished):
    table: pl.DataFrame  # players.csv; a level that has data is predicted without it
    accuracy: Calibration
    saved: Path | None

    def figures(self) -> Json:
        return {**self.accuracy, "saved": self.saved and str(self.saved)}

    @property
    def predictive(self) -> bool:
        """Whether the model clearly beats the mean. One that does not is never saved."""
        return self.accuracy["predictive"]


def calibrate(
    scenario: ScenarioLike,
    data: PathLike,
    *,
    columns: Sequence[str] = (),
    save: PathLike | None = None,
    **options: Unpack[Options],
) -> Calibrated:
    """Fit the bots' results to players' in the sheet `data`, and predict every level.

    `columns` names those to use, as "Pass rate", or with what they hold, as "wins=Cleared".
    """
    loaded = prepare(scenario, options, players=False)
    _refuse_unfit(loaded, options)
    file, sheet = destination("--save", save, MODEL), Path(data)
    live = [level for level, variant in loaded.winnable if variant == loaded.setups[0].variant]
    with Runner(loaded, options, "calibrate") as runner:
        check_destinations([file], loaded, runner.folder.path, {file_and_tab(sheet)[0]: None})
        observed = read_observed(sheet, loaded, live, runner.watcher.say, listed(columns))
        runner.add_flags(data=sheet, column=listed(columns))
        run = runner.play(loaded)
        fitted = fit_players(run, observed, sheet, runner.pool.evidence)
        run.add_table("players", fitted.table)
        study = cast(StoredCalibration, dict(fitted.accuracy))
        if file:
            study["save"] = path_from(Path(loaded.file or ".").parent, file.path)
        run = runner.finish_study(CalibratePresenter, study)

    found = Calibrated(run=run, table=fitted.table, accuracy=fitted.accuracy, saved=None)
    if not file:
        return found
    if not found.predictive:
        return replace(found, status="fail", notes=[f"{save} was not written."])
    file.write(model_text(fitted.model))
    note = f"Saved {save}. Name it in the scenario's `players` key to use it."
    return replace(found, saved=file.path, notes=[note])


def _refuse_unfit(scenario: Scenario, options: Options) -> None:
    where = scenario.where
    if not scenario.winnable:
        raise InputError(f"{where}: these games cannot be won, so there is no win rate to fit")
    if scenario.games < MIN_GAMES or options.get("precision"):
        raise InputError(
            f"{where}: calibrate needs --games {MIN_GAMES} or more, and no --precision"
        )
    if PLAYERS in map(str.lower, scenario.names("bot")):
        raise InputError(f"{where}: bots.{PLAYERS}: predictions take this name; rename the bot")
    first: dict[str, Json] = {}
    for setup in scenario.setups:
        if first.setdefault(setup.bot, bot_description(setup)) != bot_description(setup):
            raise InputError(
                f"{where}: the bot's settings change at {setup}; "
                "a model needs the same bots throughout"
            )
