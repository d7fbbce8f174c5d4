"""What the trained bot values in a position. A move is worth the change in each, times its weight.

All follow from declared properties, so they hold for elements that the bot has never met.
"""

import json
from collections import namedtuple
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, cast

from simtiles.builtin.match3.level.specials import SPECIALS


class Feature(NamedTuple):
    meaning: str
    answers_to: str  # the setting that scales it for the bot that looks ahead
    step: float  # a change of its weight that matters, which is where fitting starts


def _goal(meaning: str, step: float) -> Feature:
    return Feature(meaning, "goal_weight", step)


def _board(meaning: str, step: float, answers_to: str = "") -> Feature:
    return Feature(meaning, answers_to, step)


FEATURES = {
    "tiles": _board("tiles cleared, with those that then fall into matches", 0.05, "cell_weight"),
    "collected": _goal("tiles that a goal wants", 0.15),
    "score": _goal("points that a goal wants, in tiles", 0.1),
    "layers": _goal("layers that a goal wants", 0.2),
    "hard_layers": _goal("those of them that few matches can reach", 0.3),
    "cut_off_layers": _goal("those of them that no match can reach now", 0.4),
    "painted": _goal("cells painted", 0.2),
    "exit_steps": _goal("steps that wanted pieces come nearer an exit", 0.3),
    "exits": _goal("wanted pieces that leave at an exit", 0.6),
    "share_of_goals": _goal("the share of what was left of the goals", 3),
    "slowest_goal": _goal("progress on the goal that is furthest behind", 8),
    "layers_over": _goal("layers that lie over something that a goal wants", 0.3),
    "layers_upstream": _goal("layers that hold back the flow to it", 0.2),
    "other_layers": _goal("any other layers that are in the way", 0.15),
    "digging": _goal("layers of floor that may hide what a goal wants", 0.2),
    "spreaders": _goal("spreading pieces removed, or kept from growing", 0.3),
    "fuses": _goal("relief from fuses, the more the lower they are", 0.15),
    "supply": _goal("hits on what gives, opens or blasts something that a goal wants", 0.3),
    "wanted_pieces": _goal("wanted pieces that come onto the board", 0.3),
    "seconds": _goal("clock time earned or saved", 0.1),
    "fired_goals": _goal("specials fired that a goal wants", 0.8),
    "pair_goals": _goal("pairs swapped that a goal wants", 3),
    "wanted_specials": _goal("specials on the board that such goals can use", 0.8),
    "wanted_pair": _goal("a wanted pair that lies side by side", 2),
    **{
        f"{kind}s": _board(f"{kind}s on the board", special.step, f"{kind}_weight")
        for kind, special in SPECIALS.items()
    },
    "specials_early": _goal("specials on the board while much of the goal is left", 0.4),
    "specials_at_hand": _board("specials that the next move could fire", 0.3),
    "aimed": _goal("wanted cells within reach of the lines and bombs on the board", 0.08),
    "pair": _board("two specials side by side", 0.6),
    "rainbow_pair": _board("a rainbow beside another special", 1),
    "near_pair": _board("two specials that one step would bring together", 0.3),
    "next_special": _board("a special that the next move could make", 0.3),
    "next_rainbow": _board("a rainbow that the next move could make", 0.6, "rainbow_weight"),
    "next_hits": _goal("wanted cells that the next move could hit", 0.1),
    "like_neighbors": _board("tiles beside one of their color", 0.04),
    "stirred": _board("tiles that change places", 0.03),
    "stirred_near_goals": _goal("tiles that change places near wanted cells", 0.04),
    "open_cells": _board("cells that hold a tile", 0.1),
}
# The place of each in a vector, as in `FEATURE.tiles`. Kernels can read a named tuple.
FEATURE: Any = cast(Any, namedtuple)("Places", FEATURES)(*range(len(FEATURES)))


@cache
def shipped_weights() -> dict[str, float]:
    stored = json.loads(files(__package__).joinpath("weights.json").read_text("utf-8"))
    # Until it is trained for, a special is worth as many tiles as its row says.
    tile = stored["weights"]["tiles"]
    weights = {f"{kind}s": tile * each.worth for kind, each in SPECIALS.items()} | stored["weights"]
    return {name: float(weights[name]) for name in FEATURES}
