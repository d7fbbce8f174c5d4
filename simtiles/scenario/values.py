"""Values as they are typed after --set and --vary."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from simtiles.core.errors import InputError
from simtiles.core.settings import BaseRules, plain
from simtiles.scenario.files import LONG_KEY
from simtiles.scenario.grid_text import in_columns

_MAX_DEPTH, _QUOTES = 5, ('"', "'")
NUMBER = r"[-+]?(?:[0-9][0-9_]{0,30}(?:\.[0-9]{1,30})?|\.[0-9]{1,30})(?:[eE][-+]?[0-9]{1,2})?"


def read_number(text: str) -> int | float:
    """`text` matches NUMBER."""
    digits = text.replace("_", "")
    return float(digits) if set(digits) & set(".eE") else int(digits)


def split_list(text: str) -> list[str]:
    """The items between commas, apart from commas in brackets, braces or quotes."""
    items, depth, start = [], 0, 0
    for mark in re.finditer(r"""[][{},]|"[^"]*"|'[^']*'""", text):
        depth += (mark[0] in "[{") - (mark[0] in "]}")
        if mark[0] == "," and depth <= 0:
            items.append(text[start : mark.start()])
            start = mark.end()
    return [item for item in (*items, text[start:]) if item.strip()]


def read_value(text: str, depth: int = 0) -> Any:
    """A TOML value, in which words need no quotes: the shell has usually taken them."""
    text = text.strip()
    if re.fullmatch(NUMBER, text):
        return read_number(text)
    if depth > _MAX_DEPTH or LONG_KEY.search(text):
        return text
    with suppress(ValueError, RecursionError):
        return tomllib.loads(f"value = {text if text[:1] in _QUOTES else text.lower()}")["value"]
    if text[:1] + text[-1:] == "[]":
        return [read_value(item, depth + 1) for item in split_list(text[1:-1])]
    if text[:1] + text[-1:] == "{}":
        pairs = [item.partition("=") for item in split_list(text[1:-1])]
        if all(equals for _, equals, _ in pairs):
            return {key.strip(): read_value(value, depth + 1) for key, _, value in pairs}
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

    value = plain(value)
    if type(value) is int:  # far quicker, for a long range
        return str(value)
    if isinstance(value, dict):
        pairs = (f"{tomlkit.key(key).as_string()} = {write_value(v)}" for key, v in value.items())
        return f"{{ {', '.join(pairs)} }}" if value else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(write_value, value))}]"
    return str(tomlkit.item(value).as_string())


def write_whole_level(rules: BaseRules, bots: Mapping[str, Any]) -> str:
    """With every rule that was set anywhere, so that the file plays the same in any pack."""
    table = rules.model_dump(exclude_unset=True)
    for key in rules.SET_BY_BOARD if table.get("board") else ():
        table.pop(key, None)
    return write_level({**table, "bots": bots})


def write_level(rules: Mapping[str, Any]) -> str:
    """Rules as a TOML file: plain values, then grids in neat columns, then tables of tables."""
    import tomlkit

    values, grids, tables = [], [], []
    for key, value in rules.items():
        if isinstance(value, str) and "\n" in value:
            grids.append(f"{key} = {in_columns(value)}")
        elif isinstance(value, dict) and all(isinstance(item, dict) for item in value.values()):
            for name, table in value.items():
                tables += ["", f"[{key}.{tomlkit.key(name).as_string()}]"]
                tables += [f"{inner} = {write_value(item)}" for inner, item in table.items()]
        elif value is not None:
            values.append(f"{key} = {write_value(value)}")
    return "\n".join(values + grids + tables).lstrip() + "\n"


def check_whole_number(flag: str, value: object, least: int, most: int) -> None:
    if not (type(value) is int and least <= value <= most):
        raise InputError(f"--{flag}: {value!r} will not do; give {least} to {most:,}")
