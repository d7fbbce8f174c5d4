"""What a run folder keeps of its journeys."""

import numpy as np
import polars as pl

from simtiles.core.batch import Json
from simtiles.journeys.figures import Journeys
from simtiles.journeys.odds import CUT_OFF
from simtiles.journeys.plan import Variation
from simtiles.stats.intervals import UNDEFINED, of_share
from simtiles.stats.tables import table_of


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


def journey_study(journeys: Journeys) -> Json:
    variations = [
        {"name": each.name, "journey": each.journey.model_dump(), "mix": dict(each.mix)}
        | {"variants": each.variants, **_unsure(journeys, each)}
        for each in journeys.plan.variations
    ]
    return {"kind": "journey", "variations": variations}


def _unsure(journeys: Journeys, variation: Variation) -> Json:
    """The levels that a bot never won under the usual variant, and those with capped games."""
    never, capped, games = [], [], journeys.plan.scenario.games
    for bot, places in zip(variation.mix, journeys.places[variation.name], strict=True):
        for level, own in zip(journeys.levels, np.transpose(places), strict=True):
            usual = journeys.outcomes[own[0]]
            if not (usual.wins or usual.predicted):
                never.append({"level": level, "bot": bot, "most": of_share(0, games).high})
            if any(journeys.outcomes[place].counts[:, CUT_OFF].any() for place in own):
                capped.append(level)
    return {"never_won": never, "capped": list(dict.fromkeys(capped))}
