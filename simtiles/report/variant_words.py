"""What a variant changes, in words: "5 colors instead of 6"."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from simtiles.core.errors import RuleError
from simtiles.core.settings import Settings
from simtiles.core.wording import Wording
from simtiles.report.words import is_grid
from simtiles.scenario.model import Scenario
from simtiles.scenario.schema import BASE

Pairs = Sequence[tuple[Settings, Settings]]  # for each level: under the variant, and without it


def variant_words(scenario: Scenario, variant: str) -> str:
    """Against base, or else the first variant."""
    levels, variants, bots = (scenario.names(key) for key in ("level", "variant", "bot"))
    first = BASE if BASE in variants else variants[0]
    wording, parts = scenario.game.wording(scenario.setups[0].rules), list[str]()
    for bot in bots:
        pairs = [[scenario.by_key[level, v, bot] for v in (variant, first)] for level in levels]
        if bot == bots[0]:
            parts += _changes([(new.rules, old.rules) for new, old in pairs], wording)
        settings = _changes([(new.settings, old.settings) for new, old in pairs], wording)
        parts += [f"{change} for the {bot} bot" for change in settings]
    return "; ".join(parts)


def table_changes(new: dict[str, Any], old: dict[str, Any], wording: Wording) -> Iterator[str]:
    """The same for two plain tables, in which None is a table that is off."""
    for key in (key for key in new if new[key] != old[key]):
        if (
            isinstance(new[key], dict)
            and isinstance(old[key], dict)
            and new[key].keys() == old[key].keys()
        ):
            ours, theirs = (dict(_dotted(table[key], f"{key}.")) for table in (new, old))
            yield from table_changes(ours, theirs, wording)
        else:
            yield _change(key, [new[key]], [old[key]], wording)


def _changes(pairs: Pairs, wording: Wording) -> Iterator[str]:
    dumps = [[dict(_dotted(each.model_dump())) for each in pair] for pair in pairs]
    keys = (key for new, old in dumps for key in new | old if new.get(key) != old.get(key))
    for key in dict.fromkeys(keys):
        news, olds = (
            [
                dump[side][key] if key in dump[side] else _default(pair[side], key)
                for dump, pair in zip(dumps, pairs, strict=True)
            ]
            for side in (0, 1)
        )
        is_unused = key.startswith("goals.") and not any(news + olds)  # it came with other goals
        if not is_unused:
            yield _change(key, news, olds, wording)


def _default(settings: Settings, key: str) -> Any:
    """What a dump lacks may have one, as an element's layers do. A new element has none."""
    with suppress(RuleError):
        if isinstance(value := settings.value_of(key.split(".")), int | float | str | tuple):
            return value
    return None


def _change(key: str, news: list[Any], olds: list[Any], wording: Wording) -> str:
    is_tables = isinstance(news[0], list) and any(isinstance(each, dict) for each in news[0])
    if is_grid(news[0]) or is_tables:
        return f"another {wording.rule_name(key)}"
    if all(new == news[0] for new in news):
        is_plain = olds[0] and not isinstance(olds[0], bool | dict)
        is_worth_naming = is_plain and all(old == olds[0] for old in olds)
        old = f" instead of {wording.value(key, olds[0])}" if is_worth_naming else ""
        return wording.setting(key, news[0]) + old
    if all(type(value) in (int, float) for value in news + olds):
        # A limit that is off stays off.
        steps = {round(new - old, 9) for new, old in zip(news, olds, strict=True) if new or old}
        if len(steps) == 1:
            return wording.step(key, steps.pop())
    return f"{wording.rule_name(key)} changed on each level in its own way"


def _dotted(table: dict[str, Any], start: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{start}{key}.")
        elif value is not None:
            yield f"{start}{key}", value
