"""The settings of match-3's bots."""

from typing import Annotated, Literal

from pydantic import Field, WithJsonSchema, field_validator

from simtiles.builtin.match3.bots.features import FEATURES
from simtiles.core.errors import RuleError, suggest
from simtiles.core.settings import Bot, setting


class Random(Bot):
    """Any legal move."""


Wish = Literal["pair", "rainbow", "bomb", "line", "lowest", "propeller"]


class Scripted(Bot):
    """The first wish that some swap meets; among such swaps, the one that serves the goals best."""

    prefer: list[Wish] = setting(
        ["pair", "rainbow", "bomb", "line", "lowest"], "swap a pair, make a special, or play low"
    )


class Greedy(Bot):
    """The swap with the best first round."""

    cell_weight: float = setting(1, "the worth of an emptied cell", -1000, 1000)
    line_weight: float = setting(4, "the worth of making a line", -1000, 1000)
    bomb_weight: float = setting(6, "the worth of making a bomb", -1000, 1000)
    rainbow_weight: float = setting(10, "the worth of making a rainbow", -1000, 1000)
    propeller_weight: float = setting(4, "the worth of making a propeller", -1000, 1000)
    goal_weight: float = setting(3, "the worth of a tile or layer that a goal needs", -1000, 1000)


_Weight = Annotated[float, Field(ge=-1e6, le=1e6)]
# A file's name is read into a table before these settings are checked.
_FILE_OR_TABLE = WithJsonSchema(
    {"type": ["string", "object"], "properties": {name: {"type": "number"} for name in FEATURES}}
)


class FeatureBot(Bot):
    weights: Annotated[dict[str, _Weight], _FILE_OR_TABLE] = setting(
        {}, "a file that `simtiles train` saved, or a table of features' weights"
    )

    @field_validator("weights")
    @classmethod
    def _known_features(cls, weights: dict[str, float]) -> dict[str, float]:
        for name in sorted(weights.keys() - FEATURES.keys()):
            raise RuleError(name, f"there is no such feature; {suggest(name, FEATURES)}")
        return weights


class Trained(FeatureBot):
    """Watches what the tiles on the board do after its best few moves, by fitted weights."""

    skill: float = setting(1, "below 1 it often takes a move near the best, as people do", 0, 1)


class Lookahead(FeatureBot, Greedy):
    """Plays its best few moves out against imagined refills, and values them as `trained` does."""

    depth: int = setting(2, "moves played in each sample", 1, 4)
    samples: int = setting(4, "imagined refills for each move, while the choice is close", 1, 64)
    width: int = setting(8, "how many moves are played that deep", 1, 32)
