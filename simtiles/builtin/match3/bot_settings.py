"""The settings of match-3's bots."""

from typing import Literal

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


class Lookahead(Greedy):
    """Plays its best few swaps out against imagined refills, and takes the best on average."""

    depth: int = setting(2, "moves played in each sample", 1, 4)
    samples: int = setting(4, "imagined refills for each swap", 1, 64)
    width: int = setting(8, "how many swaps are tried, best first round first", 1, 32)
