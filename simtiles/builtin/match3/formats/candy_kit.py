"""Candy Match 3 Kit: `N.json`."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from simtiles.builtin.match3.formats.unity import Field, grid_rules, in_rows, read_json
from simtiles.builtin.match3.level.layout import SIDE_LENGTHS
from simtiles.builtin.match3.level.vocabulary import GAP, LETTERS
from simtiles.core.game import LevelFile, LevelFormat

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
    "CollectElementGoal": ("elementType", {"Ice": "ice", "Honey": "honey", "Syrup1": "syrup"}),
    "CollectSpecialBlockGoal": ("specialBlockType", _BLOCKS),
    "CollectCollectableGoal": ("collectableType", _COLLECTABLES),
}


def _read(file: LevelFile) -> dict[str, Any]:
    level = read_json(file.text)
    columns, rows = (
        level[key].number(SIDE_LENGTHS[0], SIDE_LENGTHS[-1]) for key in ("width", "height")
    )
    if len(tiles := level["tiles"].items()) != rows * columns:
        raise level["tiles"].error(f"{columns} by {rows} needs {rows * columns}, not {len(tiles)}")
    board, cover, floor = (list(layer) for layer in zip(*map(_cell, tiles), strict=True))
    dealt = {color.choice(_COLORS) for color in level["availableColors"].items()}
    limit = level["limitType"].choice({"Moves": "move_limit", "Time": "time_limit"})
    rules: dict[str, Any] = {limit: level["limit"].number(1), "colors": len(_COLORS)}
    if len(dealt) < len(_COLORS):
        rules["color_weights"] = [int(letter in dealt) for letter in _COLORS.values()]
    rules |= grid_rules(
        board=in_rows(board, columns), cover=in_rows(cover, columns), floor=in_rows(floor, columns)
    )
    rules["goals"] = goals = _goals(level["goals"], board)
    return rules | _spawn_rules(level, goals.get("clear", {}), Counter(board))


def _class_of(field: Field, known: Mapping[str, Any]) -> str:
    """Its class without the namespace, which owners rename."""
    given = field["$type"]
    short = Field(given.name, given.line, given.text().split(",")[0].rpartition(".")[2])
    return short.choice({name: name for name in known})


def _cell(tile: Field) -> tuple[str, str, str]:
    """Its piece, cover and floor."""
    if tile.value == "null":
        return "_", ".", "."
    if (kind := _class_of(tile, _TILES)) == "HoleTile":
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
            goals["score"] = max(goals.get("score", 0), goal["score"].number())
        elif kind == "DestroyAllChocolateGoal":
            if "chocolate" not in board:
                raise goal.error("it wants all chocolate gone, and there is none to destroy")
            goals.setdefault("clear", {})["chocolate"] = "all"
        else:
            key, subjects = _COUNTED[kind]
            subject, amount = goal[key].choice(subjects), goal["amount"].number()
            counts = goals.setdefault("collect" if subjects is _COLORS else "clear", {})
            if counts.get(subject) != "all":  # two goals for one thing read the same count
                counts[subject] = max(counts.get(subject, 0), amount)
    if not goals:
        raise wanted.error("there are none, so the level cannot be won; add one")
    return goals


def _spawn_rules(level: Field, wanted: dict[str, Any], placed: Counter[str]) -> dict[str, Any]:
    spawn = {}
    for name in _COLLECTABLES.values():
        if (owed := wanted.get(name, 0) - placed[name]) > 0:
            percent = min(level["collectableChance"].number(0, 100) + 1, 100)
            allowed = {"total": owed, "count": min(owed, 256), "chance": percent / 100}
            spawn[name] = {"piece": name, **allowed}
    return {"spawn": spawn} if spawn else {}


FORMAT = LevelFormat(
    _read,
    {
        "gravity": "flow",
        "slide": "off",
        "tile_score": 10,
        "special_seconds": 0,
        "bomb_shape": "square",
        "bomb_radius": 1,
        "pairs": "modern",
        "dead_board": "redeal",
        "elements": {
            "ice": {"like": "lock", "shields": False, "falls": True, "score": 10},
            "honey": {"like": "jelly", "score": 10},
            "syrup": {"like": "jelly", "score": 10},
            "marshmallow": {"like": "crate", "score": 10},
            "chocolate": {"score": 10},
            "cherry": {"like": "fruit"},
            "watermelon": {"like": "fruit"},
        },
    },
)
