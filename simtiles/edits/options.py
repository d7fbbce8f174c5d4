"""What the commands that edit levels take, and give back."""

from dataclasses import dataclass
from pathlib import Path

from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.runner.options import Options, listed, prepare
from simtiles.runner.runner import Finished
from simtiles.scenario.model import Scenario
from simtiles.scenario.reader import ScenarioLike
from simtiles.scenario.schema import BASE

GAMES = 5000  # for each decision, unless --games is given; ±1.4 points at worst


def prepare_for_edits(scenario: ScenarioLike, options: Options, max_games: int | None) -> Scenario:
    """The scenario under one variant."""
    if len(variants := listed(options.get("variants")) or [BASE]) > 1:
        raise InputError("--variant: give at most one, as the rules to start from")
    games = GAMES if options.get("games") is None else options["games"]
    return prepare(scenario, {**options, "variants": variants, "games": games}, max_games=max_games)


@dataclass(frozen=True, kw_only=True)
class EditedLevels(Finished):
    """Its status is the worst among the levels."""

    written: list[Path]

    def figures(self) -> Json:
        return {"status": self.status, "written": list(map(str, self.written))}
