"""The special tiles, as rows of a table.

Their tokens, rules, counters, goals and bots' settings all follow from it, and kernels read it.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from simtiles.builtin.match3.level.areas import Blast

# What a group of matched tiles can hold. It makes the special of the first that has one.
MatchShape = Literal["five", "crossing", "four", "square"]


@dataclass(frozen=True)
class Special:
    name: str  # one word
    # Its characters on a board, with their names in pictures. A second is the first turned upright.
    # Grids use . # ~ _ + = ? and /, so take another.
    marks: dict[str, str]
    area: Blast  # what it hits, unless `blasts` says otherwise
    made_by: MatchShape | None  # where a level lists two of one shape, the later row has it
    group: int  # with taps, the least group that makes it; 0 is never
    strength: int  # with taps, the stronger is made and paired first
    worth: float  # of making one, in tiles, to the greedy bot
    step: float  # a change that matters in the trained bot's weight for it
    pairs: tuple[str, ...] = ()  # those that have a counter and can be a goal
    usual: bool = False  # it is in `specials` by default, and a plain board can have it
    carries: bool = False  # in a pair, it takes the other special to each of its targets


_TABLE = (
    Special(
        name="line",
        marks={"-": "row clearer", "|": "column clearer"},
        area=Blast(rows=(0,)),
        made_by="four",
        group=5,
        strength=2,
        worth=4,
        step=0.4,
        pairs=("line_line",),
        usual=True,
    ),
    Special(
        name="bomb",
        marks={"*": "bomb"},
        area=Blast(diamond=2),
        made_by="crossing",
        group=7,
        strength=3,
        worth=6,
        step=0.5,
        pairs=("line_bomb", "bomb_bomb"),
        usual=True,
    ),
    Special(
        name="rainbow",
        marks={"@": "rainbow"},
        area=Blast(),  # it takes a color instead, which the engine knows of this row alone
        made_by="five",
        group=9,
        strength=4,
        worth=10,
        step=0.8,
        pairs=("rainbow_plain", "rainbow_line", "rainbow_bomb", "rainbow_rainbow"),
        usual=True,
    ),
    Special(
        name="propeller",
        marks={"^": "propeller"},
        area=Blast(targets=1),
        made_by="square",
        group=0,
        strength=1,
        worth=4,
        step=0.4,
        pairs=("propeller_line", "propeller_bomb", "propeller_propeller", "rainbow_propeller"),
        carries=True,
    ),
)
# The pairs that `blasts` can give an area. In any other, each special does what it does alone.
PAIRS_WITH_AREAS = {
    "line_line": "two lines",
    "line_bomb": "a line and a bomb",
    "bomb_bomb": "two bombs",
    "parallel_lines": "two lines of one direction",
    "propeller_propeller": "two propellers",
}

SPECIALS = {special.name: special for special in _TABLE}
USUAL_SPECIALS = [special.name for special in _TABLE if special.usual]
STRONGEST_FIRST = sorted(SPECIALS, key=lambda name: -SPECIALS[name].strength)
MARKS = {mark: special for special in _TABLE for mark in special.marks}
PAIRS = tuple(pair for special in _TABLE for pair in special.pairs)
RAINBOW_MARK = "@"
COLORED_MARKS = "".join(mark for mark in MARKS if mark != RAINBOW_MARK)
# The specials that hit an area, and that a rainbow can turn a color into.
BLASTING = tuple(name for name in SPECIALS if name != "rainbow")

SpecialName: TypeAlias = Literal[tuple(SPECIALS)]  # type: ignore[valid-type]
BlastingName: TypeAlias = Literal[BLASTING]  # type: ignore[valid-type]
PairName: TypeAlias = Literal[PAIRS]  # type: ignore[valid-type]
