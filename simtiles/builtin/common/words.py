"""Words of the level language, each declared once: as a field of a frozen dataclass.

The field gives a word's default, its meaning and its range. From those come the table that a
scenario is checked against, `describe`, the schema, and the word's place in the kernels' records.
"""

from collections.abc import Iterator, Mapping
from dataclasses import Field, field, fields
from typing import Any

from pydantic import create_model

from simtiles.core.settings import Partial, Settings, setting

# What a word may tell `setting`, beside its meaning.
_OF_A_SETTING = ("least", "most", "alias", "names")


def word(default: Any, meaning: str, **about: Any) -> Any:
    """`typed` is its type in a scenario, where that is not the field's."""
    return field(default=default, metadata={"meaning": meaning, **about})


def words_of(declared: type) -> Iterator[Field[Any]]:
    return (each for each in fields(declared) if each.metadata)


def table_of(declared: type, base: type[Partial] = Partial) -> Any:
    """A table of these words, any of which may be left out."""
    keys: dict[str, Any] = {}
    for each in words_of(declared):
        about = each.metadata
        given = {key: about[key] for key in _OF_A_SETTING if key in about}
        keys[each.name] = (
            about.get("typed", each.type) | None,
            setting(None, about["meaning"], **given),
        )
    return create_model(f"{declared.__name__}Keys", __base__=base, **keys)


def keys_of(name: str, base: type[Settings], kind: Any, settings: Mapping[str, Any]) -> Any:
    """A base for a table whose keys are only known at run time, and all of one type."""
    keys: dict[str, Any] = {key: (kind, each) for key, each in settings.items()}
    return create_model(name, __base__=base, **keys)


def frozen(table: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in table.items()}
