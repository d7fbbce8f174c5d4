"""Saying where in a user's code something went wrong."""

import pickle
import random
import traceback
from pathlib import Path

import numpy as np

_OURS = str(Path(__file__).parents[1])


def in_words(error: BaseException) -> str:
    """With the deepest line of the file that we called into."""
    frames = [
        f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(_OURS)
    ]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    if not own:
        return str(error) or type(error).__name__
    line = f" ({own[-1].line})" if own[-1].line else ""
    return f"{own[-1].filename}, line {own[-1].lineno}{line} raised {type(error).__name__}: {error}"


def global_chance() -> bytes:
    """The state of the generators that a game must leave alone."""
    return pickle.dumps((random.getstate(), np.random.get_state()))
