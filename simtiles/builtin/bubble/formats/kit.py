"""Bubble Shooter Kit's levels: a Unity asset whose rows, tiles and goals are objects of its own."""

import re
from collections import Counter
from typing import Any

from simtiles.builtin.bubble.level.board import EMPTY
from simtiles.builtin.bubble.level.keys import MAX_COLUMNS, MAX_ROWS
from simtiles.builtin.common.goals import LETTERS, MOST
from simtiles.core.game import LevelFile, LevelFormat
from simtiles.core.text import write_grid
from simtiles.documents.fields import Field, inside
from simtiles.documents.unity import AssetObjects

# By the guid of each one's script.
_TILES = {
    "753d3c8eed8cc8f4d8e8ad8dfb0dc8c6": "slot",
    "94cdf01cf0359ae4fa09ebb2ee1ccde9": "color",
    "4d6ddb5bb8dd33f468ab59d751974cbd": "blocker",
    "c32dde905262f0d468783cbc0b838f17": "booster",
    "f27ea36414f3a5746a1b360d73053deb": "collectable",
}
_GOALS = {
    "12b4fcfcd9a08064486b5543e0f0f696": "slot",
    "da067f12e322d6347bbc46ffe0d2f6e6": "color",
    "bebd6cdf434f7ed4ea49628dab90d965": "collectable",
    "c9eda4824b06b0946bcafa6c1df0abc2": "leaves",
}
_PIECES = {
    "blocker": ("stone", "steel", "mimic", "anchor"),
    "booster": ("bomb", "lightning", "prism"),
    "collectable": ("fish",),
}
_COVERS = ("", "+ice", "+cloud")
_KIT_COLORS = 10
_IDLE = (
    "Number Star1Score Star2Score Star3Score BackgroundSprite IsSuperAimAvailable "
    "IsRainbowBombAvailable IsHorizontalBombAvailable IsCircleBombAvailable"
)
_SETTINGS, _POINTS = "../GameConfiguration.asset", 10


def _one_of(field: Field, names: tuple[str, ...]) -> str:
    return field.choice({str(number): name for number, name in enumerate(names)})


class _Level:
    def __init__(self, text: str) -> None:
        self._objects = AssetObjects(text)
        self._level = self._objects.main(
            "Tiles AvailableColors Goals Rows Columns NumBubbles", _IDLE
        )
        listed = self._level["AvailableColors"]
        if not re.fullmatch("(0[0-9]000000)*", listed.text()):
            raise listed.error("these are not the kit's ten colors; save it again from the editor")
        # The kit shuffles these for each game, which only renames the colors.
        self._slots = [int(digit) for digit in listed.text()[1::8]]
        self._tiles: dict[str, tuple[int | None, str]] = {}

    def rules(self) -> dict[str, Any]:
        rows = self._rows()
        used = {color for row in rows for color, _ in row if color is not None}
        order = [color for color in dict.fromkeys([*self._slots, *sorted(used)]) if color in used]
        if len(order) > len(LETTERS):
            problem = f"this level has {len(order)} colors, and we play at most {len(LETTERS)}"
            raise self._level["AvailableColors"].error(problem)
        letters: dict[int | None, str] = {None: "", **dict(zip(order, LETTERS, strict=False))}
        board = write_grid([[letters[color] + rest for color, rest in row] for row in rows])
        return {
            "move_limit": self._level["NumBubbles"].amount(1, MOST),
            "colors": max(len(order), 2),
            "goals": self._goals(letters),
            "board": "\n".join(board),
        }

    def _rows(self) -> list[list[tuple[int | None, str]]]:
        """Each tile as its color, if it has one, and the rest of its token."""
        count, listed = self._level["Rows"].number(1, MAX_ROWS), self._level["Tiles"]
        columns, rows = self._level["Columns"].number(2, MAX_COLUMNS), []
        if len(listed.items()) < count:
            raise listed.error(f"there are {len(listed.items())} rows, but Rows is {count}")
        for row, link in enumerate(listed.items()[:count]):
            tiles, width = self._objects.linked(link, "Tiles")["Tiles"], columns - row % 2
            if len(tiles.items()) < width:
                raise tiles.error(f"row {row} has {len(tiles.items())} tiles; give it {width}")
            rows.append([self._tile(link) for link in tiles.items()[:width]])
        return rows

    def _tile(self, link: Field) -> tuple[int | None, str]:
        if not link.is_set():
            return None, EMPTY
        if (text := self._objects.text_of(link)) not in self._tiles:
            tile = self._objects.linked(link, "Type CoverType BubbleType")
            kind = tile["m_Script"]["guid"].choice(_TILES)
            if kind in _PIECES:
                name = _one_of(tile.get("BubbleType") or tile["Type"], _PIECES[kind])
                self._tiles[text] = None, name
            else:
                cover = _one_of(tile["CoverType"], _COVERS)
                self._tiles[text] = self._color(kind, tile["Type"]), cover
        return self._tiles[text]

    def _color(self, kind: str, field: Field) -> int:
        number = field.number(0, _KIT_COLORS - 1)
        if kind == "slot" and not self._slots:
            raise field.error("this is a random color, but AvailableColors is empty; add some")
        return self._slots[number % len(self._slots)] if kind == "slot" else number

    def _goals(self, letters: dict[int | None, str]) -> dict[str, Any]:
        """Two goals for one thing are both met by the larger amount."""
        top, wanted = 0, {"collect": Counter[str](), "clear": Counter[str]()}
        for link in self._level["Goals"].items():
            goal = self._objects.linked(link, "Type Amount", "ConcreteType")
            kind, amount = goal["m_Script"]["guid"].choice(_GOALS), goal["Amount"].amount(0, MOST)
            if kind == "leaves":
                top = max(top, amount)
            elif kind == "collectable":
                wanted["clear"] |= Counter({_one_of(goal["Type"], _PIECES[kind]): amount})
            elif letter := letters.get(self._color(kind, goal["Type"])):
                wanted["collect"] |= Counter({letter: amount})
            else:
                raise goal["Type"].error("no bubble on the board has this goal's color")
        goals = {"top": top, **{key: dict(amounts) for key, amounts in wanted.items()}}
        if not any(goals.values()):
            raise self._level["Goals"].error("there is none, so the first shot wins; add one")
        return {key: value for key, value in goals.items() if value}


def _read(file: LevelFile) -> dict[str, Any]:
    return _Level(file.text).rules()


def _scores(points: int) -> dict[str, Any]:
    """All that leaves the board pays the same, but for a mimic, which only changes."""
    pieces = (name for names in _PIECES.values() for name in names if name != "mimic")
    elements = {name: {"score": points} for name in pieces}
    return dict.fromkeys(("pop_score", "drop_score", "leftover_score"), points) | {
        "elements": elements
    }


def _read_settings(file: LevelFile) -> dict[str, Any]:
    if (text := file.read_beside(_SETTINGS)) is None:
        return _scores(_POINTS)
    with inside(_SETTINGS):
        return _scores(AssetObjects(text).main()["DefaultBubbleScore"].number(0, MOST))


FORMAT = LevelFormat(
    _read,
    {
        "queue": 1,
        "swap": True,
        "redraw": False,
        "min_angle": 30,
        "scroll_gap": 10,
        "shooter_depth": 11.5,
        "visible_rows": 7,
        "charge_every": 5,
        "free_fireball": True,
        "fireball_charges": True,
        "elements": {"fish": {"slot": "piece", "hit_by": ["blast"], "tint": "#f08a4b"}},
    },
    marks=("NumBubbles:", "AvailableColors:"),
    read_defaults=_read_settings,
)
