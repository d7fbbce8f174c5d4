"""What a run folder keeps of its journeys."""

import numpy as np
import polars as pl
from typing_extensions import TypedDict

from simtiles.core.batch import Json
from simtiles.journeys.figures import Journeys
from simtiles.journeys.odds import CUT_OFF
from simtiles.journeys.plan import Variation
from simtiles.stats.intervals import UNDEFINED, of_share
from simtiles.store.tables import table_of


def journey_tables(journeys: Journeys) -> dict[str, pl.DataFrame]:
    rows: dict[str, list[tuple[object, ...]]] = {"journey": [], "journey_days": []}
    base = next(iter(journeys.figures.values()))
    for name, figures in journeys.figures.items():
        for key in figures.keys:
            found, is_compared = figures.estimate(key), figures is not base and key in base.keys
            change = figures.change(base, key) if is_compared else UNDEFINED
            numbers = (n for each in (found, change) for n in (each.mean, each.low, each.high))
            table = "journey" if isinstance(key[0], str) else "journey_days"
            rows[table].append((key[0], name, key[1], *numbers))
    return {name: table_of(name, own) for name, own in rows.items()}


class NeverWon(TypedDict):
    level: str
    bot: str
    most: float  # its win rate can be


class StoredVariation(TypedDict):
    name: str
    journey: Json  # its settings
    mix: dict[str, float]
    variants: list[str]
    never_won: list[NeverWon]  # under the usual variant
    capped: list[str]  # the levels with capped games


class StoredJourneys(TypedDict):
    variations: list[StoredVariation]


def journey_study(journeys: Journeys) -> StoredJourneys:
    return {"variations": [_stored(journeys, each) for each in journeys.plan.variations]}


def _stored(journeys: Journeys, variation: Variation) -> StoredVariation:
    never, capped, games = list[NeverWon](), [], journeys.plan.scenario.games
    for bot, places in zip(variation.mix, journeys.places[variation.name], strict=True):
        for level, own in zip(journeys.levels, np.transpose(places), strict=True):
            usual = journeys.outcomes[own[0]]
            if not (usual.wins or usual.predicted):
                never.append({"level": level, "bot": bot, "most": of_share(0, games).high})
            if any(journeys.outcomes[place].counts[:, CUT_OFF].any() for place in own):
                capped.append(level)
    return {
        "name": variation.name,
        "journey": variation.journey.model_dump(),
        "mix": dict(variation.mix),
        "variants": variation.variants,
        "never_won": never,
        "capped": list(dict.fromkeys(capped)),
    }
