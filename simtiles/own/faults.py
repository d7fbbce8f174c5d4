"""Saying where in a user's code something went wrong."""

import traceback
from pathlib import Path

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
