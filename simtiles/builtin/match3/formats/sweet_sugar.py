"""Sweet Sugar: `Level_N.asset`, with its goals in `Targets/TargetLevelN.asset`."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from simtiles.builtin.match3.formats.unity import Field, grid_rules, in_rows, inside, read_asset
from simtiles.builtin.match3.level.layout import SIDE_LENGTHS
from simtiles.builtin.match3.level.paths import STEPS
from simtiles.builtin.match3.level.vocabulary import HOLE, LETTERS
from simtiles.core.errors import InputError
from simtiles.core.game import LevelFile, LevelFormat
from simtiles.core.text import Cell, write_cell

_SQUARES = ("none", "cell", "jelly", "lock", "crate", "chocolate", "jam", "spiral", "steel", "big")
_BLOCKS = {str(number): name for number, name in enumerate(_SQUARES)}
_SLOTS = {"jelly": "floor", "jam": "floor", "lock": "cover"}  # any other is a piece
# The token of each type of item, where {} is its color.
_ITEMS = ("{}", "@", "{}^", "{}*", "{}|", "{}-", "fruit", "spiral", "{}+fuse")
_ARROWS = {(0, -1): "v", (0, 1): "^", (1, 0): ">", (-1, 0): "<"}
_FRUITS = ("fruit", "nut")
_MOST_FRUIT = 10  # of one kind on the board
_OVER_BIG = "_over_big"  # ends the name of an element that lies on a big block
_PICTURED = {
    "CollectItems": len(LETTERS),
    "Ingredients": len(_FRUITS),
}  # how many we can tell apart
_TARGETS = (*_PICTURED, "SugarSquare", "JellyBlock", "SolidBlock", "Stars", "Marshmello")
_KINDS = "TargetEditorScriptable.asset"


@dataclass
class _Square:
    slots: dict[str, tuple[str, int]]  # by slot, a token and its layers
    arrow: str
    enters: bool
    portal: Cell | None

    @property
    def is_hole(self) -> bool:
        return self.slots["board"][0] == HOLE

    def token(self, slot: str) -> str:
        name, layers = self.slots.get(slot, (".", 1))
        return name + (str(layers) if layers > 1 else "")


def _read(file: LevelFile) -> dict[str, Any]:
    if (level := read_asset(file.text).get("levelData")) is None:
        raise InputError('line 1: it has no levelData; name only levels, as in "Level_*.asset"')
    if len(boards := level["fields"].items()) != 1:
        raise level["fields"].error(f"it has {len(boards)} boards, and we can play only one")
    (board,) = boards
    rows, columns = (
        board[key].number(SIDE_LENGTHS[0], SIDE_LENGTHS[-1]) for key in ("maxRows", "maxCols")
    )
    if len(found := board["levelSquares"].items()) != rows * columns:
        raise board["levelSquares"].error(f"there should be {rows * columns}, not {len(found)}")
    squares = {divmod(i, columns): _square(each, board) for i, each in enumerate(found)}
    limit = level["limitType"].choice({"0": "move_limit", "1": "time_limit"})
    rules: dict[str, Any] = {limit: level["limit"].number(1)}
    rules["colors"] = level["colorLimit"].number(3, len(LETTERS))
    if level["enableMarmalade"].number(0, 1):
        rules["specials"] = ["line", "bomb", "rainbow", "propeller"]
    if (stuck := board.get("noRegenLevel")) and stuck.number(0, 1):
        rules["dead_board"] = "end"
    for slot in ("board", "cover", "floor"):
        grid = in_rows([square.token(slot) for square in squares.values()], columns)
        rules |= grid_rules(**{slot: grid})
    placed = Counter(name for square in squares.values() for name, _ in square.slots.values())
    return rules | _flow_rules(squares, columns) | _goal_rules(file, level, placed)


def _layers(square: Field) -> Counter[str]:
    """Later versions list a square's layers, and leave its block and obstacle stale."""
    block, listed = square["block"].choice(_BLOCKS), square.get("blocks")
    if block != "none" and listed and listed.items():
        return Counter(layer["squareType"].choice(_BLOCKS) for layer in listed.items())
    layers = Counter({block: square["blockLayer"].number(0, 99) or 1})
    if (obstacle := square["obstacle"].choice(_BLOCKS)) != "none":
        layers[obstacle] += square["obstacleLayer"].number(0, 99) or 1
    return layers


def _square(square: Field, board: Field) -> _Square:
    layers, slots = _layers(square), dict[str, tuple[str, int]]()
    if "none" in layers:
        return _Square({"board": (HOLE, 1)}, "v", False, None)
    for name in (name for name in layers if name not in ("cell", "big")):
        if (slot := _SLOTS.get(name, "board")) in slots:
            raise square.error(f"it holds both {slots[slot][0]} and {name}, which we cannot play")
        covers_big = "big" in layers and name in ("jelly", "lock", "crate")
        slots[slot] = name + _OVER_BIG * covers_big, layers[name]
    if "board" not in slots:
        slots["board"] = _item(square["item"], board)
    way, far = square["direction"], square["teleportCoordinatesLinked"]
    if (arrow := _ARROWS.get((way["x"].number(-1, 1), way["y"].number(-1, 1)))) is None:
        raise way.error("it must point up, down, left or right")
    portal = far["y"].number(-1), far["x"].number(-1)
    enters = bool(square["enterSquare"].number(0, 1))
    return _Square(slots, arrow, enters, portal if min(portal) >= 0 else None)


def _item(item: Field, board: Field) -> tuple[str, int]:
    token = _ITEMS[item["ItemType"].number(0, len(_ITEMS) - 1)]
    if token == "{}" and item["Texture"]["fileID"].text() == "0":  # not placed by hand
        return ".", 1
    token = token.format(LETTERS[item["Color"].number(0, len(LETTERS) - 1)])
    return token + (str(board["bombTimer"].number(1, 99)) if token.endswith("fuse") else ""), 1


def _flow_rules(squares: dict[Cell, _Square], columns: int) -> dict[str, Any]:
    cells = {cell: square for cell, square in squares.items() if not square.is_hole}
    portals = {cell: square.portal for cell, square in cells.items() if square.portal}

    def is_last(cell: Cell) -> bool:
        down, right = STEPS[cells[cell].arrow]
        return cell not in portals and (cell[0] + down, cell[1] + right) not in cells

    entries = [cell for cell in cells if cells[cell].enters and cell not in portals.values()]
    rules: dict[str, Any] = {
        "spawners": list(map(write_cell, entries)),
        "exits": [write_cell(cell) for cell in cells if is_last(cell)],
        "portals": [f"{write_cell(near)}-{write_cell(far)}" for near, far in portals.items()],
    }
    if any(square.arrow != "v" for square in cells.values()):
        rules |= grid_rules(directions=in_rows([s.arrow for s in squares.values()], columns))
    return rules


def _targets(file: LevelFile) -> list[tuple[str, int, int]]:
    """Each target's kind, which of the kind's pictures it shows, and its count."""
    name = f"Targets/TargetLevel{file.name.rpartition('_')[2]}.asset"
    texts = {each: file.read_beside(each) for each in (name, _KINDS)}
    if missing := next((each for each, text in texts.items() if text is None), None):
        raise InputError(f"its goals need {missing}, which is not there; save it from the editor")

    def pictures(holder: Field) -> list[str]:
        return [sprite["icon"]["guid"].text() for sprite in holder["sprites"]["array"].items()]

    with inside(_KINDS):
        kinds = [
            (kind["name"].text(), list(map(pictures, kind["defaultSprites"]["array"].items())))
            for kind in read_asset(texts[_KINDS] or "")["targets"].items()
        ]
    targets = []
    with inside(name):
        for target in read_asset(texts[name] or "")["targets"]["array"].items():
            kind, offered = kinds[target["targetType"]["type"].number(0, len(kinds) - 1)]
            Field("target", target.line, kind).choice(dict.fromkeys(_TARGETS))
            count = target["CountDrawer"]["count"].number(0, 3 if kind == "Stars" else 10**6)
            which = 0
            if kind in _PICTURED:
                firsts = [each[:1] for each in offered][: _PICTURED[kind]]
                if pictures(target)[:1] not in firsts:
                    raise target.error(f"its picture is not one of {kind}'s, so we cannot count it")
                which = firsts.index(pictures(target)[:1])
            targets.append((kind, which, count))
    return targets


def _goal_rules(file: LevelFile, level: Field, placed: Counter[str]) -> dict[str, Any]:
    over_big = [name for name in placed if name.endswith(_OVER_BIG)]
    goals: dict[str, Any] = {"collect": {}, "clear": {}}
    spawn = {}
    for kind, which, count in _targets(file):
        if kind == "Stars":
            goals["score"] = level[f"star{count}"].number() if count else 0
        elif kind == "CollectItems":
            goals["collect"][LETTERS[which]] = count
        elif kind == "JellyBlock":
            goals["paint"] = True
        elif kind == "Ingredients":
            goals["clear"][name := _FRUITS[which]] = count
            if count and not placed["fruit"]:  # any that is placed by hand turns spawning off
                allowed = {"total": count, "count": min(count, 256), "most": _MOST_FRUIT}
                chance = 1 / max(level["limit"].number() // 3, 1)
                spawn[name] = {"piece": name, **allowed, "chance": round(chance, 4)}
        else:
            base = "jelly" if kind == "SugarSquare" else "crate"
            names = over_big if kind == "Marshmello" else (base, base + _OVER_BIG)
            goals["clear"] |= {name: "all" for name in names if placed[name]}
    elements = {name: {"like": name.removesuffix(_OVER_BIG)} for name in over_big}
    return {"goals": goals, "spawn": spawn, "elements": elements}


FORMAT = LevelFormat(
    _read,
    {
        "gravity": "flow",
        "tile_score": 10,
        "special_seconds": 0,
        "bomb_shape": "square",
        "bomb_radius": 1,
        "pairs": "modern",
        "dead_board": "redeal",
        "propeller_targets": 2,
        "elements": {
            "jelly": {"score": 100},
            "crate": {"score": 100},
            "chocolate": {"score": 100},
            "lock": {"score": 100},
            "jam": {"like": "carpet"},
            "spiral": {"like": "barrel", "stops_lines": False},
            "nut": {"like": "fruit"},
        },
    },
)
