"""Logs: a client's games, or ours, one JSON object a line."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Required

from pydantic import ConfigDict, Field, StringConstraints, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.core.follower import Follower
from simtiles.core.text import split_moves

MAX_LINE = 50_000_000

_Word = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=100)]
_Rows = Annotated[list[Annotated[str, Field(max_length=5000)]], Field(min_length=1, max_length=200)]
_Cell = Annotated[list[int], Field(min_length=2, max_length=2)]
_Count = Annotated[int, Field(ge=0, lt=2**31)]
_Seconds = Annotated[float, Field(ge=-1e9, le=1e9)]
_lenient = with_config(ConfigDict(coerce_numbers_to_str=True))


@_lenient
class _Made(TypedDict):
    cell: _Cell
    tile: _Word


class _Hit(TypedDict):
    cell: _Cell
    element: _Word


class _Position(TypedDict, total=False):
    board: _Rows
    cover: _Rows
    floor: _Rows


class _Round(_Position, total=False):
    cleared: list[_Cell]
    made: list[_Made]
    fired: list[_Cell]
    hit: list[_Hit]
    broken: list[_Hit]
    landed: _Cell
    dropped: list[_Cell]


class _Running(_Position, total=False):
    score: Annotated[int, Field(ge=0, lt=2**63)]
    seconds_left: _Seconds | None


@_lenient
class _Move(_Running, total=False):
    move: Required[_Word]
    legal: bool
    rounds: list[_Round]
    refills: _Count
    shuffled: bool
    goals_left: dict[_Word, Annotated[int, Field(ge=0, le=10**12)]]
    energy: _Count
    lives: int
    free_rows: int
    color: Annotated[_Word, Field(pattern="^[a-hA-H]$")]
    angle: Annotated[float, Field(ge=0, le=180)]


@_lenient
class _Log(_Running, total=False):
    moves: Required[list[_Move]]
    level: str | None
    variant: str | None
    bot: str | None
    refill_queue: list[_Word]
    mines: _Rows
    end: _Word | None


_LOG = TypeAdapter(_Log)
EVENTS = tuple(key for key in _Round.__annotations__ if key not in _Position.__annotations__)


def read_logs(path: Path, follower: type[Follower[Any]]) -> Iterator[tuple[int, Json]]:
    """Each game with its line number. The file is never held whole."""
    number = 0
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
                if not line.isspace():
                    yield number, _read_line(line, follower)
    except InputError as error:
        raise InputError(f"{path}: line {number}: {error}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text; save it as UTF-8") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot read it ({reason}); check the path") from None


def _read_line(line: str, follower: type[Follower[Any]]) -> Json:
    if len(line) > MAX_LINE:
        raise InputError(f"it is over the limit of {MAX_LINE // 10**6} MB; write one game a line")
    try:
        log: Json = _LOG.validate_json(line)  # type: ignore[assignment]
    except ValidationError as error:
        first = error.errors(include_url=False)[0]
        if not first["loc"]:
            reason = first["msg"].replace("line 1 ", "")
            raise InputError(f"{reason}; write each game as one JSON object on one line") from None
        place = "".join(f"[{p}]" if isinstance(p, int) else f".{p[:40]}" for p in first["loc"])
        raise InputError(f"{place[1:]}: {first['msg']}") from None
    if "board" not in log:
        raise InputError("board: Field required")
    for tile in set(log.get("refill_queue", ())):
        if not follower.TILE.fullmatch(tile):
            raise InputError(f"refill_queue: {tile[:20]!r} is not a tile of this game")
    for index, move in enumerate(log["moves"]):
        if not follower.MOVE.fullmatch(move["move"]):
            move["move"] = " ".join(split_moves(move["move"]))
            if not follower.MOVE.fullmatch(move["move"]):
                raise InputError(f"moves[{index}].move: {move['move']!r} is no move of this game")
    return log
