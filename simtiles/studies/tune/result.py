"""What a tuning found, as its run keeps it."""

from typing import Any, NotRequired

from typing_extensions import TypedDict

from simtiles.search.verdicts import Judged


class TunedOutcome(Judged):
    level: str
    values: dict[str, Any]
    least: float | None
    most: float | None
    reached: bool
    mean: float | None
    own: float | None  # what the level's own rules give
    own_is_nearer: bool


class Tuning(TypedDict):
    outcomes: list[TunedOutcome]  # for each target, level and bot
    block: str | None  # TOML to paste, unless each level has its own values
    files: NotRequired[list[str]]  # that --write would change, from the scenario's folder
