"""A bot's weights, as `train` saves them and a bot's `weights` names them."""

import json
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from simtiles.core.errors import InputError
from simtiles.scenario.files import ask_for, read_text

FORMAT = 1
_REMEDY = "write one with `simtiles train --save`"


def read_weights(path: Path, game: str, where: str) -> Any:
    if not ask_for(path):
        raise InputError(f"{where}: there is no file {path}; {_REMEDY}")
    return _read(path.resolve(), path.stat().st_mtime_ns, game)


@lru_cache(maxsize=16)
def _read(path: Path, _changed: int, game: str) -> Any:
    """Once for the thousands of setups that may name it."""
    text = read_text(path)
    try:
        stored = json.loads(text)
        is_newer = stored["format"] > FORMAT
        own_game = stored["game"]
        weights = dict(stored["weights"])
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path}: this is not a file of weights; {_REMEDY}") from None
    if is_newer:
        raise InputError(f"{path}: these weights have format {stored['format']}; upgrade simtiles")
    if own_game != game:
        raise InputError(
            f"{path}: these weights are for {str(own_game)[:40]}, not {game}; {_REMEDY}"
        )
    return weights


def weights_text(game: str, weights: Mapping[str, float]) -> str:
    return json.dumps({"format": FORMAT, "game": game, "weights": dict(weights)}, indent=1) + "\n"
