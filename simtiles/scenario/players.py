"""A model of players, as `calibrate` saves it and a scenario's `players` names it."""

import json
import zlib
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.scenario.files import ask_for, read_text

FORMAT = 3
PLAYERS = "players"  # the name that predictions go under, beside the bots
READS = "reads"  # of a plugin bot: its files, by their paths from its own, each with its hash
FEATURES = ("log_odds", "goal_left", "margin", "best_margin", "moves_needed")  # of each bot
_STRICT = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True, frozen=True)


class Fit(BaseModel):
    """A regression of win rates, on some scale, on some features."""

    model_config = _STRICT

    centers: list[float]  # these four have a place for each feature
    scales: list[float]  # 0 for a feature that never varied
    least: list[float]
    most: list[float]
    # A constant, each feature's slope, its bend, then each trait's effect.
    coefficients: list[float]
    covariance: list[list[float]]
    level_variance: float = Field(gt=0)  # how far levels depart from it, at even odds
    degrees: float = Field(gt=0)  # of freedom, in that variance
    scale: Literal["log_odds", "log_rate"] = "log_odds"  # a log rate is minus the log of attempts
    widening: float = Field(1, ge=0)  # how much further they depart toward rates of 0 and 1

    @model_validator(mode="after")
    def _square(self) -> Self:
        features = {len(each) for each in (self.centers, self.scales, self.least, self.most)}
        terms = {len(self.coefficients), len(self.covariance), *map(len, self.covariance)}
        if len(features) > 1 or len(terms) > 1 or self.trait_count < 0:
            raise ValueError("its lists differ in length")
        return self

    @property
    def trait_count(self) -> int:
        return len(self.coefficients) - 1 - 2 * len(self.centers)


class PlayersModel(BaseModel):
    model_config = _STRICT

    format: int
    game: str
    rules_version: int
    data: str  # the name of the sheet that it was fitted on
    synthetic: bool
    levels: int
    held_out_error: float
    bots: dict[str, Json] = Field(min_length=1)  # all that describes each, in the features' order
    mechanics: list[str]  # that those levels had
    traits: list[list[str]] = []  # each by its names: several, if those levels had them together
    games: int = Field(gt=0)
    game_variance: float = Field(ge=0)  # what the bots' luck adds to a prediction, times games
    fit: Fit

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if len(self.fit.centers) != len(self.bots) * len(FEATURES):
            raise ValueError("its features are not those of its bots")
        if self.fit.trait_count != len(self.traits) or not all(self.traits):
            raise ValueError("its effects are not those of its traits")
        return self

    @cached_property
    def checksum(self) -> str:
        return f"{zlib.crc32(json.dumps(self.model_dump(exclude_unset=True)).encode()):08x}"


def read_model(path: Path, where: str) -> PlayersModel:
    remedy = "write one with `simtiles calibrate --save`"
    if not ask_for(path):
        raise InputError(f"{where}: there is no file {path}; {remedy}")
    text = read_text(path)
    try:
        stored = json.loads(text)
        is_newer, sealed = stored["format"] > FORMAT, stored.pop("checksum", None)
        model = None if is_newer else PlayersModel.model_validate(stored)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path}: this is not a model of players; {remedy}") from None
    if model is None:
        raise InputError(f"{path}: this model has format {stored['format']}; upgrade simtiles")
    if sealed != model.checksum:
        raise InputError(f"{path}: this model is damaged or was edited; restore it, or {remedy}")
    return model


def model_text(model: PlayersModel) -> str:
    """A line for each key, so that a diff is short."""
    stored = model.model_dump(exclude_unset=True) | {"checksum": model.checksum}
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in stored.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"
