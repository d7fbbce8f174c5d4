"""Candy Match 3 Kit: `N.json`, and `../game_configuration.json` for its scores."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from simtiles.builtin.common.goals import LETTERS
from simtiles.builtin.match3.formats.kits import NO_LIMIT, board_side, grid_rules, in_rows
from simtiles.builtin.match3.level.outline import matches_in
from simtiles.builtin.match3.level.vocabulary import GAP
from simtiles.core.game import LevelFile, LevelFormat
from simtiles.core.text import Grid, write_cell
from simtiles.documents.fields import Field, inside, read_json

_COLORS = dict(zip(("Blue", "Green", "Orange", "Purple", "Red", "Yellow"), LETTERS, strict=False))
_SPECIALS = {"HorizontalStriped": "-", "VerticalStriped": "|", "Wrapped": "*"}
_BLOCKS = {"Marshmallow": "marshmallow", "Chocolate": "chocolate", "Unbreakable": "steel"}
_COLLECTABLES = {"Cherry": "cherry", "Watermelon": "watermelon"}
# For each class of tile, the token of each of its types.
_TILES = {
    "CandyTile": {"RandomCandy": "."} | {f"{name}Candy": c for name, c in _COLORS.items()},
    "SpecialCandyTile": {"ColorBomb": "@"}
    | {
        f"{color}Candy{name}": letter + mark
        for color, letter in _COLORS.items()
        for name, mark in _SPECIALS.items()
    },
    "SpecialBlockTile": _BLOCKS,
    "CollectableTile": _COLLECTABLES,
    "HoleTile": {},
}
_ELEMENTS = {"None": ".", "Ice": "ice", "Honey": "honey", "Syrup1": "syrup", "Syrup2": "syrup2"}
# For each class of goal with an amount: the field that names its subject, and what that means.
_COUNTED = {
    "CollectCandyGoal": ("candyType", _COLORS),
    "CollectElementGoal": (
        "elementType",
        {"Ice": "ice", "Honey": "honey", "Syrup1": "syrup", "Syrup2": "thick_syrup"},
    ),
    "CollectSpecialBlockGoal": ("specialBlockType", _BLOCKS),
    "CollectCollectableGoal": ("collectableType", _COLLECTABLES),
}
_LEVEL_FIELDS = "width height tiles limitType limit goals availableColors collectableChance"
_IDLE_LEVEL_FIELDS = (
    "id score1 score2 score3 awardSpecialCandies awardedSpecialCandyType availableBoosters"
)
_SETTINGS = "../game_configuration.json"
_IDLE_SETTINGS = (
    "maxLives timeToNextLife livesRefillCost initialCoins numExtraMoves extraMovesCost "
    "numExtraTime extraTimeCost ingameBoosterAmount ingameBoosterCost rewardedAdCoins iapItems "
    "adsGameIdIos adsGameIdAndroid adsTestMode dailyBonus spinWheelItems spinWheelCost "
    "spinWheelCostIncrement defaultZoomLevel defaultCanvasScalingMatch resolutionOverrides"
)
# For each class of score override, the types that it can name.
_SCORED = {
    "TileScore": ("NormalCandy", "SpecialCandy", "SpecialBlock", "Collectable"),
    "ElementScore": tuple(_ELEMENTS),
}


def _read(file: LevelFile) -> dict[str, Any]:
    level = read_json(file.text)
    columns, rows = board_side(level["width"]), board_side(level["height"])
    level.allow(_LEVEL_FIELDS, _IDLE_LEVEL_FIELDS)
    if len(tiles := level["tiles"].items()) != rows * columns:
        raise level["tiles"].error(f"{columns} by {rows} needs {rows * columns}, not {len(tiles)}")
    board, cover, floor = (list(layer) for layer in zip(*map(_cell, tiles), strict=True))
    dealt = {color.choice(_COLORS) for color in level["availableColors"].items()}
    limit = level["limitType"].choice({"Moves": "move_limit", "Time": "time_limit"})
    rules: dict[str, Any] = {limit: level["limit"].amount(1), "colors": len(_COLORS)}
    if len(dealt) < len(_COLORS):
        rules["color_weights"] = [int(letter in dealt) for letter in _COLORS.values()]
    if "steel" in board:
        rules["exits"] = _exits(in_rows(board, columns))
    rules["goals"] = goals = _goals(level["goals"], board)
    scores = _scores(file)
    if "thick_syrup" in goals.get("clear", {}) or scores["Syrup2"] != scores["Syrup1"]:
        floor = ["thick_syrup" if name == "syrup2" else name for name in floor]
    rules |= grid_rules(
        board=_with_matches_dormant(in_rows(board, columns)),
        cover=in_rows(cover, columns),
        floor=in_rows(floor, columns),
    )
    return rules | _spawn_rules(level, goals.get("clear", {}), Counter(board))


def _exits(board: Grid) -> list[str]:
    """Each column's lowest cell, but for the unbreakables at its foot."""
    lowest = {
        column: row
        for row, tokens in enumerate(board)
        for column, token in enumerate(tokens)
        if token not in (GAP, "steel")
    }
    return [write_cell((row, column)) for column, row in sorted(lowest.items())]


def _with_matches_dormant(board: Grid) -> Grid:
    """The kit does not look for matches until the first move, so those placed by hand wait."""
    colors = {
        (row, column): token[0]
        for row, tokens in enumerate(board)
        for column, token in enumerate(tokens)
        if token.rstrip("-|*") in _COLORS.values()
    }
    dormant = {cell for cells in matches_in(colors) for cell in cells}
    return [
        [token + "+dormant" * ((row, column) in dormant) for column, token in enumerate(tokens)]
        for row, tokens in enumerate(board)
    ]


def _class_of(field: Field, known: Mapping[str, Any]) -> str:
    """Its class without the namespace, which owners rename."""
    given = field["$type"]
    short = Field(given.name, given.line, given.text().split(",")[0].rpartition(".")[2])
    return short.choice({name: name for name in known})


def _cell(tile: Field) -> tuple[str, str, str]:
    """Its piece, cover and floor."""
    if tile.value == "null":
        return "_", ".", "."
    kind = _class_of(tile, _TILES)
    tile.allow("$type type elementType")
    if kind == "HoleTile":
        return GAP, ".", "."
    piece, element = tile["type"].choice(_TILES[kind]), tile["elementType"].choice(_ELEMENTS)
    return (piece, element, ".") if element == "ice" else (piece, ".", element)


def _goals(wanted: Field, board: list[str]) -> dict[str, Any]:
    goals: dict[str, Any] = {}
    for goal in wanted.items():
        kind = _class_of(
            goal, dict.fromkeys(("ReachScoreGoal", "DestroyAllChocolateGoal", *_COUNTED))
        )
        if kind == "ReachScoreGoal":
            goal.allow("$type score")
            goals["score"] = max(goals.get("score", 0), goal["score"].amount())
        elif kind == "DestroyAllChocolateGoal":
            goal.allow("$type")
            if "chocolate" not in board:
                raise goal.error("it wants all chocolate gone, and there is none to destroy")
            goals.setdefault("clear", {})["chocolate"] = "all"
        else:
            key, subjects = _COUNTED[kind]
            goal.allow(f"$type amount {key}")
            subject, amount = goal[key].choice(subjects), goal["amount"].amount()
            counts = goals.setdefault("collect" if subjects is _COLORS else "clear", {})
            if counts.get(subject) != "all":  # two goals for one thing read the same count
                counts[subject] = max(counts.get(subject, 0), amount)
    if not goals:
        raise wanted.error("there are none, so the level cannot be won; add one")
    return goals


def _spawn_rules(level: Field, wanted: dict[str, Any], placed: Counter[str]) -> dict[str, Any]:
    """One chance for any collectable, which is then drawn from those that are still owed."""
    owed = Counter({name: wanted.get(name, 0) for name in _COLLECTABLES.values()}) - placed
    if not owed:
        return {}
    piece = list(owed.elements()) if len(owed) > 1 else min(owed)
    percent = min(level["collectableChance"].number(0, 100) + 1, 100)  # a roll of 0 passes too
    allowed = {"total": owed.total(), "count": NO_LIMIT, "chance": percent / 100}
    return {"spawn": {"collectables": {"piece": piece, **allowed}}}


def _scores(file: LevelFile) -> dict[str, int]:
    """The points for each type of tile and of element."""
    types = [name for names in _SCORED.values() for name in names]
    if (text := file.read_beside(_SETTINGS)) is None:
        return dict.fromkeys(types, 10)
    with inside(_SETTINGS):
        settings = read_json(text)
        settings.allow("defaultTileScore scoreOverrides", _IDLE_SETTINGS)
        scores = dict.fromkeys(types, settings["defaultTileScore"].number(0, 10**6))
        overrides = settings.get("scoreOverrides")
        for override in reversed(overrides.items() if overrides else []):  # the first one counts
            names = _SCORED[_class_of(override, _SCORED)]
            override.allow("$type type score")
            subject = override["type"].choice({name: name for name in names})
            scores[subject] = override["score"].number(0, 10**6)
    return scores


def _score_rules(file: LevelFile) -> dict[str, Any]:
    scores = _scores(file)
    types = {"ice": "Ice", "honey": "Honey", "syrup": "Syrup1", "thick_syrup": "Syrup2"}
    types |= dict.fromkeys(("marshmallow", "chocolate"), "SpecialBlock")
    types |= dict.fromkeys(_COLLECTABLES.values(), "Collectable")
    return {
        "tile_score": scores["NormalCandy"],
        "special_score": scores["SpecialCandy"] - scores["NormalCandy"],
        "elements": {name: {"score": scores[kind]} for name, kind in types.items()},
    }


FORMAT = LevelFormat(
    _read,
    {
        "gravity": "flow",
        "slide": "off",
        "special_seconds": 0,
        "count_made": True,
        "specials_per_round": 1,
        "run_with_special": "only_fires",
        "line_direction": "swipe",
        "bomb_shape": "square",
        "bomb_radius": 1,
        "pairs": "modern",
        "pairs_chain": False,
        "blasts": {"parallel_lines": {"rows": [-1, 0, 1]}},
        "blasted_rainbow": "removed",
        "refill_avoids": "runs_from_left",
        "dead_board": "redeal",
        "elements": {
            "ice": {"like": "lock", "shields": False, "falls": True},
            "honey": {"like": "jelly", "hit_by": ["removal"]},
            "syrup": {"like": "honey"},
            "thick_syrup": {"like": "syrup", "on_break": {"place": "syrup"}},
            "marshmallow": {"like": "crate"},
            "chocolate": {
                "calm_after_blast": True,
                "on_calm": {"place": "chocolate", "where": "beside", "pick": "sideways"},
            },
            "cherry": {"like": "fruit"},
            "watermelon": {"like": "fruit"},
            "dormant": {
                "slot": "rider",
                "hides": True,
                "hit_by": [],
                "on_move": {"damage": "dormant"},
            },
        },
    },
    marks=('"availableColors"', '"limitType"', '"$type"'),
    read_defaults=_score_rules,
)
