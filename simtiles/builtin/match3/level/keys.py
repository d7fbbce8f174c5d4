"""The rules that a scenario can set, as it types them. `Match3Rules` reads them together."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, ValidationInfo, field_validator

from simtiles.builtin.common.goals import (
    LETTERS,
    CommonGoals,
    Count,
    Letter,
    LevelRules,
    leftover_score_setting,
    move_limit_setting,
)
from simtiles.builtin.common.words import keys_of
from simtiles.builtin.match3.level.areas import BlastTable
from simtiles.builtin.match3.level.elements import ElementTable
from simtiles.builtin.match3.level.specials import (
    BLASTING,
    PAIRS_WITH_AREAS,
    SPECIALS,
    USUAL_SPECIALS,
    BlastingName,
    MatchShape,
    PairName,
    SpecialName,
)
from simtiles.builtin.match3.level.tokens import BOARD_TOKENS
from simtiles.core.settings import Partial, Settings, setting
from simtiles.core.text import Grid, split_rows

_CLOCK, _DAY, _MOST = 60, 86_400, 10**6
_FLOW_RULES = (
    *("directions", "portals", "walls", "spawners", "exits", "slide", "spawn"),
    *("belts", "belt_floors", "buried", "bury"),
)
# Where engines differ in small ways. The kernels for a plain board have only the defaults.
HOUSE_RULES = (
    *("refill_avoids", "count_made", "special_score", "specials_per_round", "run_with_special"),
    *("blasted_rainbow", "rainbow_only_makes", "pairs_chain", "propeller_aim", "walls_stop_runs"),
    *("carried_special_fires", "paints_every_run"),
)
MAX_BAG = 62  # a bit of a word for each

RefillRule = Literal["nothing", "new_runs", "runs_from_left", "near_spawners", "mirrored"]
Weight = Annotated[float, Field(ge=0, le=1e6)]


class Goals(CommonGoals):
    """A count of 0 turns a goal off."""

    jelly: bool = setting(False, 'short for clear.jelly = "all"')
    crates: bool = setting(False, 'short for clear.crate = "all"')
    hits: dict[str, Count] = setting({}, "layers to take of elements", names="elements")
    fire: dict[SpecialName, Count] = setting({}, "specials to fire")
    pairs: dict[PairName, Count] = setting({}, "pairs to swap")
    paint: bool = setting(False, "paint every cell")


def _some_tokens(given: Any) -> Any:
    tokens = given if isinstance(given, list | tuple) else [given]
    if not 0 < len(tokens) <= MAX_BAG or not all(isinstance(token, str) for token in tokens):
        raise ValueError(f"write a token in quotes, or a list of up to {MAX_BAG}")
    return given


_Pieces = Annotated[str | list[str], BeforeValidator(_some_tokens)]


class Spawn(Partial):
    """A rule that claims some of the new pieces."""

    piece: _Pieces = setting(..., "a token, as on the board; or a list to draw from, like a bag")
    from_: list[str] | None = setting(None, "its spawners; all of them if unset", alias="from")
    most: int | None = setting(None, "never while this many are on the board", 0, 256)
    total: int | None = setting(None, "never once it has made this many", 0, 10**6)
    least: int = setting(0, "always while fewer are on the board", 0, 256)
    every: int = setting(1, "its allowance is renewed every so many moves", 1, 10**6)
    count: int = setting(1, "its allowance", 0, 256)
    chance: float = setting(1, "the chance that it claims a piece from its allowance", 0, 1)
    due: int | None = setting(None, "the move toward which that chance grows", 0, 10**6)
    deal_chance: float | None = setting(None, "the chance that it claims a cell of the deal", 0, 1)
    deal_order: Literal["columns", "rows"] | None = setting(
        None, "the order in which it tries those: fill order, or row by row from the top"
    )

    @property
    def pieces(self) -> list[str]:
        return [self.piece] if isinstance(self.piece, str) else self.piece


_SHARED = ConfigDict(frozen=True)  # or its default would be copied for every level
_GROUPS = {name: setting(s.group, f"tiles for a {name}", 0, 256) for name, s in SPECIALS.items()}
_AREAS = {name: setting(None, f"what a {name} hits") for name in BLASTING}
_AREAS |= {pair: setting(None, f"what {words} hit") for pair, words in PAIRS_WITH_AREAS.items()}


class TapSpecials(keys_of("Groups", Settings, int, _GROUPS)):  # type: ignore[misc]
    """0 is never. A group makes the one with the highest number that it reaches."""

    model_config = _SHARED


class Blasts(keys_of("Areas", Partial, BlastTable | None, _AREAS)):  # type: ignore[misc]
    """Each entry replaces what the other rules would give."""

    model_config = _SHARED


class Match3Keys(LevelRules):
    rows: int = setting(8, "board height", 3, 16)
    columns: int = setting(8, "board width", 3, 16)
    colors: int = setting(6, "tile colors, named a to h", 3, 8)
    color_weights: list[Weight] | None = setting(
        None, "how often each color is dealt; equal if unset", example=[2, 1, 1, 1, 1, 1]
    )
    time_limit: float = setting(
        _CLOCK,
        "the clock, in seconds; 0 is off, and the default with move_limit or goals",
        0,
        _DAY,
        off=0,
    )
    move_limit: int = move_limit_setting("moves")
    special_seconds: float = setting(3, "clock time earned by each special that fires", 0, 3600)
    think_seconds: float = setting(2, "clock cost of choosing a move", 0, 3600, player=True)
    swap_seconds: float = setting(0.1, "clock cost of a swap", 0, 3600)
    round_seconds: float = setting(1, "clock cost of each round", 0, 3600)
    tile_score: int = setting(30, "points for each emptied cell", 0, 10**6)
    combo_bonus: int = setting(0, "extra points a cell for each earlier round of a move", 0, 10**4)
    specials: list[SpecialName] = setting(USUAL_SPECIALS, "which specials can be made")
    line_direction: Literal["along", "across", "swipe"] = setting(
        "along", "which way a line clears: relative to the four that made it, or as the move went"
    )
    bomb_shape: Literal["diamond", "square"] = setting("diamond", "the shape of a blast")
    bomb_radius: int = setting(SPECIALS["bomb"].area.diamond, "the reach of a blast", 0, 16)
    pairs: Literal["classic", "modern", "off"] = setting("classic", "what two swapped specials do")
    blasts: Blasts = setting(Blasts(), "the areas that specials and pairs hit, if not the usual")
    opening: Literal["cascade", "clean"] = setting(
        "cascade", "whether the deal may hold matches; clean is the default with goals"
    )
    dead_board: Literal["shuffle", "redeal", "redeal_plain", "end"] = setting(
        "shuffle", "what happens when no swap is legal"
    )
    board: str | None = setting(
        None, f"a fixed opening: {BOARD_TOKENS}", example="a b a\nc a c\nb . b"
    )
    refill_queue: list[Letter] = setting([], "colors that refills use before random ones")
    jelly: str | None = setting(
        None, "short for a floor grid of jelly: 0 to 2 layers", example="0 0 0\n1 2 1\n0 0 0"
    )
    goals: Goals | None = setting(
        None,
        "what wins: any of score, collect, clear, hits, fire, pairs, paint, jelly and crates",
        example={"score": 9000, "collect": {"a": 20}},
        off=0,
    )
    leftover_score: int = leftover_score_setting()
    gravity: Literal["past", "flow"] = setting(
        "flow", "whether tiles flow around holes and blockers, or fall past holes and crates"
    )
    cover: str | None = setting(
        None, "an element, or ., over each cell", example=". . .\n. lock2 .\n. . ."
    )
    floor: str | None = setting(
        None, "an element, or ., under each cell", example=". . .\n. jelly3 .\n. . ."
    )
    buried: str | None = setting(
        None, "an element, or ., beneath each cell's floor", example=". . .\n. gnome .\n. gnome ."
    )
    bury: dict[str, Annotated[int, Field(ge=0, le=256)]] = setting(
        {}, "elements to bury at random, with how many", names="elements"
    )
    elements: dict[str, ElementTable] = setting(
        {}, "your own elements, and changes to built-in ones", names="elements"
    )
    spawn: dict[str, Spawn] = setting({}, "rules that bring in elements and specials, by name")
    directions: str | None = setting(
        None, "which way each cell's piece falls: v < > ^", example="v v v\nv v v\n> > v"
    )
    portals: list[str] = setting(
        [], 'like "8,0-0,4": what falls from one cell arrives in the other'
    )
    walls: list[str] = setting([], 'like "3,4-3,5": no swap or fall between these neighbors')
    spawners: Literal["top", "all"] | list[str] = setting(
        "top", 'where new pieces enter: "top", "all" that nothing falls into, or a list of cells'
    )
    exits: Literal["bottom"] | list[str] = setting(
        "bottom", 'where pieces that exit leave: "bottom", or a list of cells'
    )
    slide: Literal["left", "right", "random", "off"] = setting(
        "left", "the side that pieces slide in from first"
    )
    swap_into_empty: bool = setting(False, "whether a piece may swap with an empty cell")
    belts: list[list[str]] = setting([], "lists of cells; after a move, each hands on to the next")
    belt_floors: bool = setting(False, "whether belts carry floors too")
    propeller_targets: int = setting(
        SPECIALS["propeller"].area.targets, "cells that a propeller hits", 1, 16
    )
    bomb_twice: bool = setting(False, "whether a bomb's cells are hit again in the next round")
    special_colors: bool = setting(
        True, "if false, specials have no color, and fire when swapped or tapped"
    )
    input: Literal["swap", "tap"] = setting("swap", "swap neighbors, or tap a group of one color")
    group_size: int = setting(2, "with taps: the smallest group", 1, 256)
    tap_specials: TapSpecials = setting(TapSpecials(), "with taps: the least group that makes each")
    start_with: list[SpecialName] = setting([], "boosters, which replace tiles after the opening")
    refill_avoids: RefillRule = setting("nothing", "the matches that new tiles never complete")
    count_made: bool = setting(
        False, "whether a tile that becomes a special scores and is collected"
    )
    special_score: int = setting(0, "extra points for each emptied special", -(10**6), 10**6)
    specials_per_round: int = setting(0, "the most that a round makes; 0 is any", 0, 256, off=0)
    run_with_special: Literal["full", "only_fires"] = setting(
        "full", "whether a match that holds a special also makes one, and hits its neighbors"
    )
    blasted_rainbow: Literal["fires", "removed", "stays"] = setting(
        "fires", "what a blast does to a rainbow"
    )
    rainbow_only_makes: list[BlastingName] = setting(
        [], "the partners that a rainbow turns a color into without firing them"
    )
    carried_special_fires: bool = setting(
        False, "whether a special that a propeller carries off also fires where it lay"
    )
    pairs_chain: bool = setting(True, "whether specials that a pair hits fire too")
    propeller_aim: Literal["goals", "blockers"] = setting("goals", "what targets are chosen for")
    paints_every_run: bool = setting(
        False, "whether all a swap's matches paint, if one is on paint"
    )
    walls_stop_runs: bool = setting(False, "whether a wall also parts matches, and neighbors")

    @property
    def colored_specials(self) -> bool:
        return self.special_colors and self.input == "swap"

    def made_by(self, shape: MatchShape) -> str | None:
        """The special that a match of this shape makes."""
        fitting = [name for name in self.specials if SPECIALS[name].made_by == shape]
        return max(fitting, key=list(SPECIALS).index, default=None)

    @property
    def weights(self) -> list[float]:
        return self.color_weights or [1.0] * self.colors

    @property
    def dealt(self) -> list[str]:
        return [letter for letter, weight in zip(LETTERS, self.weights, strict=False) if weight]

    @property
    def color_count(self) -> int:
        return len(self.dealt)

    @property
    def grid(self) -> Grid:
        return split_rows(self.board) if self.board else [["."] * self.columns] * self.rows

    @property
    def flow_rules(self) -> list[str]:
        """Those that only flow has, and that are not at their defaults."""
        return self.changed(_FLOW_RULES)

    def changed(self, keys: Iterable[str]) -> list[str]:
        fields = type(self).model_fields
        return [key for key in keys if getattr(self, key) != fields[key].default]

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        has_goals = given.get("goals") is not None
        return {
            "time_limit": 0 if has_goals or given.get("move_limit") else _CLOCK,
            "opening": "clean" if has_goals else "cascade",
        }

    @field_validator("spawners", "exits", mode="before")
    @classmethod
    def _word_or_cells(cls, value: Any, about: ValidationInfo) -> Any:
        words = ("top", "all") if about.field_name == "spawners" else ("bottom",)
        if isinstance(value, list | tuple):
            known = all(isinstance(item, str) for item in value)
        else:
            known = isinstance(value, str) and value.strip().lower() in words
        if not known:
            listed = ", ".join(f'"{word}"' for word in words)
            raise ValueError(f'write {listed} or a list of cells, like ["0,3", "0,4"]')
        return value
