"""The bots' settings."""

from simtiles.core.settings import Bot, setting


class Random(Bot):
    """Any angle, with a swap or without."""


class Scripted(Bot):
    """A shot that pops, else one that lands beside its own color, else the highest landing."""


class Greedy(Bot):
    """The shot that does most for the goals; failing that, a high landing that builds a group."""


class Lookahead(Bot):
    """Plays its best few shots out through the visible queue, and takes the best line."""

    depth: int = setting(4, "shots in each line, if so many are visible", 1, 8)
    width: int = setting(6, "how many first shots are tried", 1, 32)
