"""Replaying one game of a scenario or of a stored run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack

import numpy as np

from simtiles.core.batch import Json
from simtiles.core.errors import InputError, RunError
from simtiles.core.text import split_moves
from simtiles.play.pool import Pool
from simtiles.play.repeats import check_repeats
from simtiles.play.replay import trace_game
from simtiles.runner.options import with_plugin
from simtiles.scenario.level_names import pick_name
from simtiles.scenario.load import load
from simtiles.scenario.model import KEYS, Scenario, Setup
from simtiles.scenario.plugins import Plugins, gather
from simtiles.scenario.reader import ScenarioLike
from simtiles.store.folder import is_run, open_run
from simtiles.store.parts import numbers_of
from simtiles.store.run import Run


class Choices(TypedDict, total=False):
    level: str | None
    variant: str | None
    bot: str | None
    seed: int | None
    overrides: Mapping[str, Any] | None
    plugins: Plugins
    why: bool  # each move also lists the best few that the bot weighed


def replay(
    source: ScenarioLike | Run,
    game: int = 0,
    moves: str | Sequence[str] | None = None,
    **choices: Unpack[Choices],
) -> Json:
    """The trace of one game: as its bot plays it, or with the given moves.

    The first level, variant and bot are taken unless named. From a run, the result is checked
    against the stored row.
    """
    return replay_with_setup(source, game, moves, choices)[0]


def replay_with_setup(
    source: ScenarioLike | Run, game: int, moves: str | Sequence[str] | None, choices: Choices
) -> tuple[Json, Setup]:
    if unknown := choices.keys() - Choices.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    seed = choices.get("seed")
    overrides = choices.get("overrides")
    plugins = choices.get("plugins", ())
    run = open_run(source) if is_run(source) else None
    scenario = run.scenario if run else source
    if not isinstance(scenario, Scenario) or scenario.source or seed is not None or overrides:
        assert not isinstance(scenario, Run)
        level = choices.get("level")
        named = [level] if level else []  # so that another level's faults are not in the way
        scenario = load(
            scenario, seed=seed, overrides=overrides, plugins=plugins, levels=named, players=False
        )
    setup = pick_setup(scenario, (choices.get("level"), choices.get("variant"), choices.get("bot")))
    if setup.lacks_code and (moves is None or setup.own):
        setup = with_plugin(setup, gather(plugins))
    if moves is not None:
        if choices.get("why"):
            raise InputError("--why explains a bot's moves; leave out --moves")
        return trace_game(scenario, setup, game, split_moves(moves))[0], setup

    if run:
        run.refuse_replay()
    if run and isinstance(game, int | np.integer) and game >= run.games_of(setup):
        raise InputError(f"{run.path}: --game: it has games 0 to {run.games_of(setup) - 1}")
    trace, row = trace_game(scenario, setup, game, why=choices.get("why", False))
    if run:
        check_row(run, setup, row, run.row(setup, row["game"]))
    with Pool() as pool:  # last, so that a fault in this very game is the one that is shown
        check_repeats(replace(scenario, setups=(setup,)), pool)
    return trace, setup


def pick_setup(scenario: Scenario, wanted: tuple[str | None, ...]) -> Setup:
    level, variant, bot = (
        scenario.names(key)[0]
        if name is None
        else pick_name(name, scenario.names(key), key, scenario.where)
        for key, name in zip(KEYS, wanted, strict=True)
    )
    return scenario.by_key[level, variant, bot]


def check_row(run: Run, setup: Setup, row: dict[str, int], stored: Json) -> None:
    arrays = {name: np.array(value) for name, value in row.items()}
    played = {name: value.item() for name, value in numbers_of(setup, arrays).items()}
    for name, value in (played | {"end": setup.game.end_names[row["end"]]}).items():
        if stored.get(name, value) != value:
            raise RunError(
                f"{run.path}: game {row['game']} replays with {name} = {value}, but {stored[name]} "
                "is stored. It was played by a plugin that has changed, or that is not seeded"
            )
