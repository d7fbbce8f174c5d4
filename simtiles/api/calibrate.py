"""From players' results on live levels to a model that predicts any level's."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import polars as pl

from simtiles.api.options import (
    Options,
    listed,
    open_pool,
    out_folder,
    prepare,
)
from simtiles.api.producing import produce_run
from simtiles.api.tabulating import add_table
from simtiles.balance.calibrate import MIN_GAMES, Fitted, fit_players
from simtiles.balance.observed import read_observed
from simtiles.balance.sheets import file_and_tab
from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.scenario.model import Scenario, bot_description
from simtiles.scenario.players import PLAYERS, model_text
from simtiles.scenario.source import ScenarioLike
from simtiles.store.destinations import MODEL, PathLike, check_destinations, destination
from simtiles.store.run import Run


@dataclass(frozen=True)
class Calibration:
    run: Run
    table: pl.DataFrame  # players.csv; a level that has data is predicted without it
    accuracy: Json  # held-out errors of the model, the mean and the nearest bot
    saved: Path | None

    @property
    def predictive(self) -> bool:
        """Whether the model clearly beats the mean. One that does not is never saved."""
        return bool(self.accuracy["predictive"])


def calibrate(
    scenario: ScenarioLike,
    data: PathLike,
    *,
    columns: Sequence[str] = (),
    save: PathLike | None = None,
    **options: Unpack[Options],
) -> Calibration:
    """Fit the bots' results to players' in the sheet `data`, and predict every level.

    `columns` names those to use, as "Pass rate", or with what they hold, as "wins=Cleared".
    """
    loaded = prepare(scenario, options, players=False)
    _refuse_unfit(loaded, options)
    folder = out_folder(loaded, options, "calibrate")
    model = destination("--save", save, MODEL)
    check_destinations([model], loaded, folder, {file_and_tab(Path(data))[0]: None})
    live = [level for level, variant in loaded.winnable if variant == loaded.setups[0].variant]
    fits: list[Fitted] = []
    with open_pool(options, loaded) as pool:
        observed = read_observed(Path(data), loaded, live, pool.watcher.say, listed(columns))

        def study(run: Run) -> Json:
            fits.append(fit_players(run, observed, Path(data), pool.evidence))
            add_table(run, "players", fits[0].table)
            return {"kind": "calibrate", **fits[0].accuracy}

        run = produce_run(loaded, pool, options, study=study, command="calibrate").run
    (fitted,) = fits
    if not (model and fitted.accuracy["predictive"]):
        return Calibration(run, fitted.table, fitted.accuracy, None)
    model.write(model_text(fitted.model))
    return Calibration(run, fitted.table, fitted.accuracy, model.path)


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
