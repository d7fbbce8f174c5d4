"""Jelly Garden: `N.txt`, and in later versions `../Targets/LevelN.asset` for its goals."""

import re
from collections import Counter
from typing import Any

from simtiles.builtin.common.goals import LETTERS
from simtiles.builtin.match3.formats.kits import (
    CLOCK,
    NO_LIMIT,
    SPLASHED,
    SPREADS_OFF_FLOORS,
    clock_rule,
    grid_rules,
)
from simtiles.builtin.match3.level.vocabulary import GAP
from simtiles.core.errors import InputError
from simtiles.core.game import LevelFile, LevelFormat
from simtiles.core.text import Grid
from simtiles.documents.fields import PlacedNumber, inside
from simtiles.documents.unity import read_asset

_SCORE, _COLLECT, _INGREDIENTS, _JELLY = range(4)
# Each header, with how many numbers it has.
_HEADERS = {
    "MODE": 1,
    "SIZE": 2,
    "LIMIT": 2,
    "COLOR LIMIT": 1,
    "STARS": 3,
    "COLLECT COUNT": 2,
    "COLLECT ITEMS": 2,
}
_FLOORS = {"0": ".", "1": ".", "2": "jelly", "5": "jelly2"}
_PIECES = {"0": ".", "1": ".", "3": ".", "4": "crate", "6": "steel", "7": "chocolate"}
_LOCK, _DIGITS = "3", re.compile("[0-9]+")
_FRUITS = ("fruit", "nut")
_SECONDS_A_MOVE = 4  # to guess the moves of a timed level

GardenGoal = tuple[int, Any, int]  # a mode; a color or an ingredient; a count
NumberedLines = list[tuple[int, list[str]]]


def _read(file: LevelFile) -> dict[str, Any]:
    headers, lines = _split(file.text)
    board, cover, floor = _grids(lines, *headers["SIZE"])
    timed, limit = headers["LIMIT"]
    if timed > 1 or not limit:
        raise InputError(f"LIMIT {timed}/{limit} will not do; write 0/moves or 1/seconds")
    rules: dict[str, Any] = {"colors": headers["COLOR LIMIT"][0]}
    rules["time_limit" if timed else "move_limit"] = limit
    rules |= grid_rules(board=board, cover=cover, floor=floor)
    name = f"../Targets/Level{file.name}.asset"
    asset = file.read_beside(name)
    goals = _header_goals(headers, floor) if asset is None else _asset_goals(asset, name)
    rules |= _goal_rules(goals, floor, limit, limit // _SECONDS_A_MOVE if timed else limit)
    if timed:
        rules["spawn"]["time"] = clock_rule(1 / 28, 1 / 28)
    return rules


def _split(text: str) -> tuple[dict[str, list[int]], NumberedLines]:
    headers: dict[str, list[int]] = {}
    lines: NumberedLines = []
    for number, typed in enumerate(re.finditer(r"(?m)^.*", text), 1):
        line = typed[0].upper()
        if found := re.fullmatch(r"([A-Z][A-Z ]*?) ?([^A-Z ].*)?", " ".join(line.split())):
            name, values = found[1], (found[2] or "").split("/")
            if name not in _HEADERS:
                raise InputError(
                    f"line {number}: {line.strip()[:30]!r} is not a line of this format, and may "
                    f"change play; its headers are {', '.join(_HEADERS)}"
                )
            if len(values) != _HEADERS[name] or not all(
                re.fullmatch("[0-9]{1,9}", v.strip()) for v in values
            ):
                shape = "/".join("N" * _HEADERS[name])
                raise InputError(f"line {number}: write {name} {shape}, with whole numbers")
            digits = _DIGITS.finditer(text, *typed.span())
            headers[name] = [PlacedNumber(each[0]).at(*each.span()) for each in digits]
        elif line.strip():
            lines.append((number, line.split()))
    for name in ("MODE", "SIZE", "LIMIT", "COLOR LIMIT", "STARS"):
        if name not in headers:
            raise InputError(f"line 1: there is no {name} line; is this a Jelly Garden level?")
    return headers, lines


def _grids(lines: NumberedLines, columns: int, rows: int) -> tuple[Grid, Grid, Grid]:
    if len(lines) != rows:
        number = lines[min(rows, len(lines) - 1)][0] if lines else 1
        raise InputError(f"line {number}: SIZE gives {rows} rows, and there are {len(lines)}")
    board: Grid = []
    for row, (number, cells) in enumerate(lines):
        if len(cells) != columns:
            raise InputError(f"line {number}: SIZE gives {columns} cells, and it has {len(cells)}")
        for column, cell in enumerate(cells):
            where = f"line {number}: cell {row},{column}"
            if cell[:1] not in _FLOORS or cell[1:] not in _PIECES:
                raise InputError(
                    f"{where} is {cell[:20]!r}; write a floor (0, 1, 2 or 5), then an obstacle "
                    "(0, 3, 4, 6 or 7)"
                )
        board.append(
            [GAP if floor == "0" else _PIECES[piece] for floor, piece in map(tuple, cells)]
        )
    cover = [
        ["lock" if c[0] != "0" and c[1] == _LOCK else "." for c in cells] for _, cells in lines
    ]
    return board, cover, [[_FLOORS[cell[0]] for cell in cells] for _, cells in lines]


def _header_goals(headers: dict[str, list[int]], floor: Grid) -> list[GardenGoal]:
    (mode,), goals = headers["MODE"], [(_SCORE, None, headers["STARS"][0])]
    if mode == _JELLY:
        return [*goals, (_JELLY, None, _layers(floor))]
    if mode > _JELLY:
        raise InputError(f"MODE {mode} is unknown; use 0 to 3")
    wanted = zip(headers.get("COLLECT ITEMS", ()), headers.get("COLLECT COUNT", ()), strict=False)
    return goals + [(mode, item - 1, count) for item, count in wanted if item and mode != _SCORE]


def _asset_goals(text: str, name: str) -> list[GardenGoal]:
    goals: list[GardenGoal] = []
    with inside(name):
        for target in read_asset(text, "targets")["array"].items():
            target.allow("type icon color count targetCount", idle="guiObj")
            mode = target["type"].number(0, _JELLY)
            count = (target.get("targetCount") or target["count"]).amount()
            if mode == _INGREDIENTS:  # only its picture tells one from the other
                icon = target["icon"]
                goals.append((mode, (icon.get("guid") or icon["fileID"]).text(), count))
            else:
                goals.append((mode, target["color"].number(-1), count))
    return goals


def _goal_rules(wanted: list[GardenGoal], floor: Grid, limit: int, moves: int) -> dict[str, Any]:
    goals: dict[str, Any] = {}
    fruits: Counter[Any] = Counter()
    for mode, subject, count in (goal for goal in wanted if goal[2] > 0):
        if mode == _SCORE:
            goals["score"] = count
        elif mode == _COLLECT:
            if not 0 <= subject < len(LETTERS):
                raise InputError(f"there is no color {subject} to collect; use 0 to 7")
            collect = goals.setdefault("collect", {})  # a tile counts toward every target
            collect[LETTERS[subject]] = max(collect.get(LETTERS[subject], 0), count)
        elif mode == _INGREDIENTS:
            fruits[subject] += count
        elif count == _layers(floor):
            goals.setdefault("clear", {})["jelly"] = "all"
        else:
            goals["hits"] = {"jelly": count}
    if len(fruits) > len(_FRUITS):
        raise InputError(f"it wants {len(fruits)} kinds of ingredient; use at most {len(_FRUITS)}")
    spawn = {}
    for name, count in zip(_FRUITS, fruits.values(), strict=False):
        goals.setdefault("clear", {})[name] = count
        # A tile is one with a chance of 1 in what is left of the limit, in the deal too.
        chance = round(1 / limit, 6)
        chances = {"chance": chance, "deal_chance": chance, "due": moves}
        spawn[name] = {"piece": name, "total": count, "count": NO_LIMIT, **chances}
    return {"goals": goals, "spawn": spawn}


def _layers(floor: Grid) -> int:
    return sum(row.count("jelly") + 2 * row.count("jelly2") for row in floor)


FORMAT = LevelFormat(
    _read,
    {
        "gravity": "flow",
        "tile_score": 10,
        "count_made": True,
        "special_seconds": 0,
        "line_direction": "swipe",
        "bomb_shape": "square",
        "bomb_radius": 1,
        "pairs": "modern",
        "blasted_rainbow": "stays",
        "rainbow_only_makes": ["line", "bomb"],
        "refill_avoids": "mirrored",
        "dead_board": "redeal_plain",
        "elements": {
            "jelly": {"score": 100, "hit_by": ["removal"]},
            "crate": {"score": 100, **SPLASHED},
            "chocolate": {"score": 100, **SPLASHED, **SPREADS_OFF_FLOORS},
            "lock": {"score": 100, "shields": False, "falls": True, "spares_floor": True},
            "clock": CLOCK,
            "fruit": {"score": 10},
            "nut": {"like": "fruit"},
        },
    },
    marks=("MODE ", "SIZE ", "COLOR LIMIT ", "STARS "),
)
