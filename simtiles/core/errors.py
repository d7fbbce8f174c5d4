"""The errors that users meet."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message names the file, the key and the remedy."""


class RunError(RuntimeError):
    """The input was fine, but the run broke: a full disk, a damaged part, dying workers."""


class RuleError(ValueError):
    """A rule that does not fit the others. The scenario reader adds where it was set."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(problem)
        self.key = key


def suggest(word: str, known: Iterable[str]) -> str:
    """The remedy for an unknown name: the nearest known one, or else the list."""
    names = list(known)
    nearest = difflib.get_close_matches(word[:100], names, n=1, cutoff=0.8)
    # `moves` is more like `cover` than `move_limit`, letter by letter.
    stem = word[:100].removesuffix("s")
    nearest = nearest or [name for name in names if name.split("_")[0] == stem]
    if nearest := nearest or difflib.get_close_matches(word[:100], names, n=1):
        return f"did you mean {nearest[0]!r}?"
    more = ", ..." if len(names) > 40 else ""
    return f"choose from {', '.join(names[:40])}{more}"
