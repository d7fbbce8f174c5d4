"""Values as they are typed after --set and --vary."""

import re
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from simtiles.core.errors import InputError

NUMBER = r"[-+]?(?:[0-9][0-9_]{0,30}(?:\.[0-9]{1,30})?|\.[0-9]{1,30})(?:[eE][-+]?[0-9]{1,2})?"


def read_number(text: str) -> int | float:
    """`text` matches NUMBER."""
    digits = text.replace("_", "")
    return float(digits) if set(digits) & set(".eE") else int(digits)


def read_value(text: str) -> Any:
    """A TOML value, in which words need no quotes: the shell has usually taken them."""
    text = text.strip()
    if re.fullmatch(NUMBER, text):
        return read_number(text)
    with suppress(ValueError, RecursionError):
        return tomllib.loads(f"value = {text.lower()}")["value"]
    if listed := re.fullmatch(r"\[([^\[\]]*)\]", text):
        return [read_value(item) for item in listed[1].split(",") if item.strip()]
    return text


def split_assignment(text: str, flag: str, example: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key.strip() and equals and value.strip()):
        raise InputError(f"{flag} {text[:60]}: write KEY=VALUE, like {example}")
    return key.strip(), value.strip()


def read_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    pairs = (split_assignment(text, "--set", "colors=5") for text in assignments)
    return {key.lower(): read_value(value) for key, value in pairs}


def write_value(value: Any) -> str:
    """A value as one line of TOML."""
    import tomlkit

    if isinstance(value, dict):
        pairs = (f"{tomlkit.key(key).as_string()} = {write_value(v)}" for key, v in value.items())
        return f"{{ {', '.join(pairs)} }}"
    return str(tomlkit.item(value).as_string())
