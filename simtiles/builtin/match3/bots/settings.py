"""The settings of match-3's bots."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field, WithJsonSchema, field_validator

from simtiles.builtin.common.words import keys_of
from simtiles.builtin.match3.bots.features import FEATURES
from simtiles.builtin.match3.level.specials import SPECIALS, STRONGEST_FIRST, USUAL_SPECIALS
from simtiles.core.errors import RuleError, suggest
from simtiles.core.settings import Bot, setting


class Random(Bot):
    """Any legal move."""


_WISHES = ("pair", *(kind for kind in STRONGEST_FIRST if kind in USUAL_SPECIALS), "lowest")
_FURTHER_WISHES = tuple(kind for kind in SPECIALS if kind not in USUAL_SPECIALS)
Wish: TypeAlias = Literal[_WISHES + _FURTHER_WISHES]  # type: ignore[valid-type]


class Scripted(Bot):
    """The first wish that some swap meets; among such swaps, the one that serves the goals best."""

    prefer: list[Wish] = setting(list(_WISHES), "swap a pair, make a special, or play low")


_WEIGHTS = {"cell_weight": setting(1, "the worth of an emptied cell", -1000, 1000)} | {
    f"{kind}_weight": setting(special.worth, f"the worth of making a {kind}", -1000, 1000)
    for kind, special in SPECIALS.items()
}


class Greedy(keys_of("Weights", Bot, float, _WEIGHTS)):  # type: ignore[misc]
    """The swap with the best first round."""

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


class TrainedBot(FeatureBot):
    """Watches what the tiles on the board do after its best few moves, by fitted weights."""

    skill: float = setting(1, "below 1 it often takes a move near the best, as people do", 0, 1)


class Lookahead(FeatureBot, Greedy):
    """Plays its best few moves out against imagined refills, and values them as `trained` does."""

    depth: int = setting(2, "moves played in each sample", 1, 4)
    samples: int = setting(4, "imagined refills for each move, while the choice is close", 1, 64)
    width: int = setting(8, "how many moves are played that deep", 1, 32)
