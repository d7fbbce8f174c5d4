"""JSON as editors save it, which may have comments and trailing commas."""

import json
import re
from collections import Counter
from typing import Any

from simtiles.core.errors import InputError

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = r"//[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_LAST_COMMA = rf",(?=(?>\s++|{_COMMENT})*+[]}}])"
_EXTRAS = re.compile(rf"({_STRING})|{_LAST_COMMA}|{_COMMENT}")
_SIGN_OF_EXTRAS = re.compile(r",\s*+[]}]")


def without_extras(text: str) -> str:
    """With spaces in their places, so that all else stays where it is."""
    if "/" not in text and not _SIGN_OF_EXTRAS.search(text):  # far quicker
        return text
    return _EXTRAS.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


def parse_json(text: str) -> Any:
    try:
        return _DECODER.decode(without_extras(text))
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno}: not valid JSON at column {error.colno}: {error.msg}"
        ) from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError("a value is too long or too deeply nested; shorten it") from None


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(table := dict(pairs)) < len(pairs):
        twice = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"{twice[:40]!r} is given twice; remove one")
    return table


def _number(text: str) -> float:
    """JSON has one kind of number, and some editors write 5 as 5.0."""
    return int(number) if (number := float(text)).is_integer() else number


_DECODER = json.JSONDecoder(object_pairs_hook=_unique, parse_float=_number)
