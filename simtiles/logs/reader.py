"""Logs: a client's games, or ours, one JSON object a line."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Required

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.core.follower import Count, Follower, Rows, Word, lenient
from simtiles.core.text import split_moves

MAX_LINE = 50_000_000
_LETTERS_AT_ONCE = 200_000
SEED = "simtiles_seed"  # of a game that we exported: "seed:game", as text, which no reader rounds


def _seed(text: str) -> str:
    if not re.fullmatch("[0-9]{1,19}:[0-9]{1,19}", text) or max(map(int, text.split(":"))) >= 2**63:
        raise ValueError("leave it as it was exported, or remove it")
    return text


def _table(name: str, keys: Mapping[str, Any]) -> Any:
    return lenient(TypedDict(name, dict(keys), total=False))  # type: ignore[operator]


@cache
def _reader(follower: type[Follower[Any]]) -> TypeAdapter[Json]:
    """For the keys that every game's log has, and those that this game declares."""
    listed: Any = list
    position = dict.fromkeys(follower.GRIDS, Rows)
    events = {key: e.item if e.single else listed[e.item] for key, e in follower.EVENTS.items()}
    running = position | {"score": Annotated[int, Field(ge=0, lt=2**63)]}
    move: Json = {"move": Required[Word], "legal": bool, "refills": Count}
    move |= dict.fromkeys(follower.TRACED_MOVE_KEYS, Any)
    traced = dict.fromkeys(follower.TRACED_ROUND_KEYS, Any)
    move["rounds"] = listed[_table("Round", position | events | traced)]
    log: Json = {"level": str | None, "variant": str | None, "bot": str | None, "end": Word | None}
    log["moves"] = Required[listed[_table("Move", {**running, **move, **follower.MOVE_KEYS})]]
    log |= {"refill_queue": listed[Word], SEED: Annotated[str, AfterValidator(_seed)]}
    return TypeAdapter(_table("Log", {**running, **log, **follower.GAME_KEYS}))


def read_lines(path: Path) -> Iterator[list[tuple[int, str]]]:
    """A few games at a time, each with its line number. The file is never held whole."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines, letters = [], 0
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
                if not line.isspace():
                    lines.append((number, line))
                    letters += len(line)
                if letters > _LETTERS_AT_ONCE:
                    yield lines
                    lines, letters = [], 0
            yield lines
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text; save it as UTF-8") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot read it ({reason}); check the path") from None


def read_log(line: str, follower: type[Follower[Any]]) -> Json:
    if len(line) > MAX_LINE:
        raise InputError(f"it is over the limit of {MAX_LINE // 10**6} MB; write one game a line")
    try:
        log = _reader(follower).validate_json(line)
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
