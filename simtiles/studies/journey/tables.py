"""What a run folder keeps of its journeys."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl
from typing_extensions import TypedDict

from simtiles.core.batch import Json
from simtiles.journeys.figures import Figures, Journeys, Place
from simtiles.journeys.odds import CUT_OFF
from simtiles.journeys.plan import Variation
from simtiles.stats.intervals import UNDEFINED, of_share
from simtiles.store.tables import table_of


def journey_tables(journeys: Journeys) -> dict[str, pl.DataFrame]:
    rows: dict[str, list[tuple[object, ...]]] = defaultdict(list)
    first = journeys.plan.variations[0].name
    for place, variant, numbers in _rows(journeys.figures, first):
        if isinstance(place, tuple):
            rows["journey_stalls"].append((*place, variant, *numbers))
        else:
            table = "journey" if isinstance(place, str) else "journey_days"
            rows[table].append((place, variant, *numbers))
    for bot, figures in journeys.by_bot.items():
        for place, variant, numbers in _rows(figures, first):
            if not isinstance(place, tuple):
                table = "journey_players" if isinstance(place, str) else "journey_players_days"
                rows[table].append((place, variant, bot, *numbers))
    return {name: table_of(name, own) for name, own in rows.items()}


def _rows(
    by_variation: Mapping[str, Figures], first: str
) -> Iterator[tuple[Place, str, tuple[object, ...]]]:
    """Each figure's place and variation; and its metric, its estimate and its change."""
    for name, figures in by_variation.items():
        base = None if name == first else by_variation.get(first)
        for key in figures.keys:
            change = figures.change(base, key) if base and key in base.keys else UNDEFINED
            numbers = (n for e in (figures.estimate(key), change) for n in (e.mean, e.low, e.high))
            yield key[0], name, (key[1], *numbers)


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
