"""Sweet Sugar: the board of `Level_N.asset`, and the rules that the kit plays by."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from simtiles.builtin.common.goals import LETTERS
from simtiles.builtin.match3.formats.kits import (
    CLOCK,
    SPLASHED,
    SPREADS_OFF_FLOORS,
    board_side,
    grid_rules,
    in_rows,
)
from simtiles.builtin.match3.formats.sweet_sugar_goals import OVER_BIG, goal_rules
from simtiles.builtin.match3.formats.sweet_sugar_spawns import spawn_rules
from simtiles.builtin.match3.level.vocabulary import HOLE
from simtiles.core.game import LevelFile, LevelFormat
from simtiles.core.text import Cell, write_cell
from simtiles.documents.fields import Field
from simtiles.documents.unity import read_asset

_SQUARES = ("none", "cell", "jelly", "lock", "crate", "chocolate", "jam", "spiral", "steel", "big")
_BLOCKS = {str(number): name for number, name in enumerate(_SQUARES)}
_SLOTS = {"jelly": "floor", "jam": "floor", "lock": "cover"}  # any other is a piece
# The token of each type of item, where {} is its color.
_ITEMS = ("{}", "@", "{}^", "{}*", "{}|", "{}-", "fruit", "spiral", "{}+fuse")
_STEPS = {"<": (0, -1), ">": (0, 1), "^": (-1, 0), "v": (1, 0)}  # in the order of its separators
_ARROWS = {(right, -down): arrow for arrow, (down, right) in _STEPS.items()}  # its y is upward

# For each part of a level: the fields that we read, and those that do not affect play.
_LEVEL_FIELDS = (
    "fields limitType limit colorLimit star1 star2 star3 enableMarmalade target "
    "subTargetsContainers SpawnerExits generateIngredientOnlyFromSpawner",
    "Name levelNum targetIndex targetObject ingrCountTarget selectedTutorial currentSublevelIndex",
)
_BOARD_FIELDS = (
    "maxRows maxCols levelSquares noRegenLevel bombTimer",
    "subLevel layers switchSublevelNoMatch",
)
_SQUARE_FIELDS = (
    "block blockLayer obstacle obstacleLayer blocks item direction enterSquare "
    "teleportCoordinatesLinked separatorIndexes spawners",
    "position guiRect isEnterTeleport teleportCoordinatesLinkedBack",
)
_LAYER_FIELDS = ("squareType", "anotherSquare originalPos rotate size")
_ITEM_FIELDS = ("ItemType Color Texture", "Item colors order EnableMarmaladeTargets")


@dataclass
class _Square:
    slots: dict[str, tuple[str, int]]  # by slot, a token and its layers
    arrow: str = "v"
    enters: bool = False
    portal: Cell | None = None
    separators: list[Cell] = field(default_factory=list)  # the steps that they bar
    dispenser: Field | None = None

    @property
    def is_hole(self) -> bool:
        return self.slots["board"][0] == HOLE

    def token(self, slot: str) -> str:
        name, layers = self.slots.get(slot, (".", 1))
        return name + (str(layers) if layers > 1 else "")


def _read(file: LevelFile) -> dict[str, Any]:
    level = read_asset(file.text, "levelData", 'name only levels, as in "Level_*.asset"')
    level.allow(*_LEVEL_FIELDS)
    if len(boards := level["fields"].items()) != 1:
        raise level["fields"].error(f"it has {len(boards)} boards, and we can play only one")
    (board,) = boards
    board.allow(*_BOARD_FIELDS)
    rows, columns = board_side(board["maxRows"]), board_side(board["maxCols"])
    if len(found := board["levelSquares"].items()) != rows * columns:
        raise board["levelSquares"].error(f"there should be {rows * columns}, not {len(found)}")
    squares = {divmod(i, columns): _square(each, board) for i, each in enumerate(found)}
    limit = level["limitType"].choice({"0": "move_limit", "1": "time_limit"})
    rules: dict[str, Any] = {limit: level["limit"].amount(1)}
    rules["colors"] = level["colorLimit"].amount(3, len(LETTERS))
    if level.flag("enableMarmalade"):
        rules["start_with"] = ["propeller", "propeller"]
    if board.flag("noRegenLevel"):
        rules["dead_board"] = "end"
    placed = {name for square in squares.values() for name, _ in square.slots.values()}
    rules |= goal_rules(file, level, placed)
    for square in squares.values():
        if rules["goals"].get("paint") and square.token("board") == "steel":
            square.slots["floor"] = "jam", 1  # the kit asks for none there
    for slot in ("board", "cover", "floor"):
        grid = in_rows([square.token(slot) for square in squares.values()], columns)
        rules |= grid_rules(**{slot: grid})
    rules |= _flow_rules(squares, columns)
    dispensers = {
        write_cell(cell): square.dispenser
        for cell, square in squares.items()
        if square.dispenser and write_cell(cell) in rules["spawners"]
    }
    rules["spawn"] = spawn_rules(level, rules["goals"]["clear"], placed, dispensers)
    return rules


def _layers(square: Field) -> Counter[str]:
    """Later versions list a square's layers, and leave its block and obstacle stale."""
    block, listed = square["block"].choice(_BLOCKS), square.get("blocks")
    if block != "none" and listed and listed.items():
        for layer in listed.items():
            layer.allow(*_LAYER_FIELDS)
        return Counter(layer["squareType"].choice(_BLOCKS) for layer in listed.items())
    layers = Counter({block: square["blockLayer"].number(0, 99) or 1})
    if (obstacle := square["obstacle"].choice(_BLOCKS)) != "none":
        layers[obstacle] += square["obstacleLayer"].number(0, 99) or 1
    return layers


def _square(square: Field, board: Field) -> _Square:
    square.allow(*_SQUARE_FIELDS)
    layers, slots = _layers(square), dict[str, tuple[str, int]]()
    if "none" in layers:
        return _Square({"board": (HOLE, 1)})
    for name in (name for name in layers if name not in ("cell", "big")):
        if (slot := _SLOTS.get(name, "board")) in slots:
            raise square.error(f"it holds both {slots[slot][0]} and {name}, which we cannot play")
        covers_big = "big" in layers and name in ("jelly", "lock", "crate")
        slots[slot] = name + OVER_BIG * covers_big, layers[name]
    if "board" not in slots:
        slots["board"] = _item(square["item"], board)
    way, far = square["direction"], square["teleportCoordinatesLinked"]
    if (arrow := _ARROWS.get((way["x"].number(-1, 1), way["y"].number(-1, 1)))) is None:
        raise way.error("it must point up, down, left or right")
    portal = far["y"].number(-1), far["x"].number(-1)
    dispensers = square.get("spawners")
    return _Square(
        slots,
        arrow,
        bool(square["enterSquare"].number(0, 1)),
        portal if min(portal) >= 0 else None,
        _separators(square.get("separatorIndexes")),
        next(iter(dispensers.items()), None) if dispensers else None,  # the kit uses the first
    )


def _separators(sides: Field | None) -> list[Cell]:
    if sides is None or not sides.is_set():
        return []
    if not re.fullmatch("(0[01]){4}", sides.text()):
        raise sides.error("it should be 00 or 01 for each of left, right, up and down")
    return [step for step, on in zip(_STEPS.values(), sides.text()[1::2], strict=True) if on == "1"]


def _item(item: Field, board: Field) -> tuple[str, int]:
    item.allow(*_ITEM_FIELDS)
    token = _ITEMS[item["ItemType"].number(0, len(_ITEMS) - 1)]
    if token == "{}" and item["Texture"]["fileID"].text() == "0":  # not placed by hand
        return ".", 1
    token = token.format(LETTERS[item["Color"].number(0, len(LETTERS) - 1)])
    return token + (str(board["bombTimer"].number(1, 99)) if token.endswith("fuse") else ""), 1


def _walls(cells: dict[Cell, _Square]) -> set[tuple[Cell, Cell]]:
    """Its separators, and the borders that it draws between cells that flow opposite ways."""
    walls = set()
    for (row, column), square in cells.items():
        down, right = _STEPS[square.arrow]
        for step in _STEPS.values():
            cell, other = (row, column), (row + step[0], column + step[1])
            if other in cells and (
                step in square.separators or _STEPS[cells[other].arrow] == (-down, -right)
            ):
                walls.add((min(cell, other), max(cell, other)))
    return walls


def _flow_rules(squares: dict[Cell, _Square], columns: int) -> dict[str, Any]:
    cells = {cell: square for cell, square in squares.items() if not square.is_hole}
    portals = {cell: square.portal for cell, square in cells.items() if square.portal}
    walls = _walls(cells)

    def is_last(cell: Cell) -> bool:
        down, right = _STEPS[cells[cell].arrow]
        onward = cell[0] + down, cell[1] + right
        walled = (min(cell, onward), max(cell, onward)) in walls
        return cell not in portals and (walled or onward not in cells)

    entries = [cell for cell in cells if cells[cell].enters and cell not in portals.values()]
    rules: dict[str, Any] = {
        "spawners": list(map(write_cell, entries)),
        "exits": [write_cell(cell) for cell in cells if is_last(cell)],
        "portals": [f"{write_cell(near)}-{write_cell(far)}" for near, far in portals.items()],
        "walls": [f"{write_cell(one)}-{write_cell(other)}" for one, other in sorted(walls)],
    }
    if walls:
        rules["walls_stop_runs"] = True
    if any(square.arrow != "v" for square in cells.values()):
        rules |= grid_rules(directions=in_rows([s.arrow for s in squares.values()], columns))
    return rules


FORMAT = LevelFormat(
    _read,
    {
        "gravity": "flow",
        "slide": "random",  # the order in which Unity updates the tiles decides
        "tile_score": 10,
        "special_score": 10,
        "count_made": True,
        "special_seconds": 0,
        "specials": ["line", "bomb", "rainbow", "propeller"],
        "line_direction": "across",
        "bomb_shape": "square",
        "bomb_radius": 1,
        "pairs": "modern",
        "blasts": {
            "bomb_bomb": {"square": 1, "from": "both"},
            "propeller_propeller": {"targets": 4},
        },
        "rainbow_only_makes": ["propeller"],
        "propeller_targets": 2,
        "propeller_aim": "blockers",
        "paints_every_run": True,
        "carried_special_fires": True,
        "refill_avoids": "near_spawners",
        "dead_board": "redeal_plain",
        "elements": {
            "crate": SPLASHED,
            "chocolate": SPLASHED | SPREADS_OFF_FLOORS,
            "jam": {"like": "carpet", "paints_under": True},
            "spiral": {
                "like": "crate",
                "falls": True,
                "swaps": True,
                "shields": False,
                "hits_floor": True,
                "score": 10,
            },
            "fuse": {"score": 10},
            "nut": {"like": "fruit"},
            "clock": CLOCK,
        },
    },
    marks=("levelSquares:", "colorLimit:"),
)
