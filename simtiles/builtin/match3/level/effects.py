"""Triggers and their effects: what an element does when it is hit, breaks, or sees a move go by."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from simtiles.builtin.common.words import table_of, word, words_of
from simtiles.builtin.match3.level.areas import Area, AreaTable, read_area
from simtiles.core.errors import RuleError
from simtiles.core.settings import table_or

OCCASIONS = ("on_hit", "on_break", "on_move", "on_calm", "on_expire")
MAX_CHOICES, MAX_TABLES = 16, 8
Where = Literal["here", "beside", "anywhere"]
BlastShape = Literal["row", "column", "bomb", "board"]
Move = Literal["beside", "anywhere", "up", "down", "left", "right"]
# on_calm acts once for all elements of a kind, so it has no effect that belongs to one of them.
_FOR_EACH = tuple(when for when in OCCASIONS if when != "on_calm")


def _tokens(given: Any) -> Any:
    tokens = given if isinstance(given, list | tuple) else [given]
    if len(tokens) > MAX_CHOICES or not all(isinstance(token, str) for token in tokens):
        raise ValueError(f"write a token in quotes, or a list of up to {MAX_CHOICES}")
    return given


def _count(given: Any) -> Any:
    if given != "all" and not (type(given) is int and 1 <= given <= 256):
        raise ValueError('give 1 to 256, or "all"')
    return given


def _switch_or_random(given: Any) -> Any:
    if given != "random" and not isinstance(given, bool):
        raise ValueError('write true, false or "random"')
    return given


def _effect(default: Any, meaning: str, on: tuple[str, ...] = _FOR_EACH, **about: Any) -> Any:
    """`on` lists the triggers that may have it, and `worth` is a rough one to bots.

    `serves_goals` if it can bring a goal nearer in a way that the checks of a level do not know.

    Kernels get its value as a row's `amount`: a float in thousandths, an element as its index, and
    one of `choices` as its place among them.
    """
    return word(default, meaning, on=on, **about)


@dataclass(frozen=True)
class Effects:
    """One table of a trigger. Its effects are done in this order."""

    every: int = word(1, "for on_move: it acts every so many moves", least=1, most=10**6)
    damage: str = _effect("", "every such element loses a layer", OCCASIONS, names="elements")
    place: tuple[str, ...] = _effect(
        (),
        'a token to put down, or a list to draw one from; "?" is what a goal needs',
        OCCASIONS,
        typed=Annotated[str | list[str], BeforeValidator(_tokens)],
    )
    where: Where | Area = word(
        "here", "where it is put: a word or an area", typed=table_or(AreaTable, Where)
    )
    count: int | Literal["all"] = word(
        1,
        'how many are put, or "all" that fit',
        typed=Annotated[int | Literal["all"], BeforeValidator(_count)],
    )
    on_floors: bool = word(True, "whether it may be put, or move, where there is a floor")
    pick: Literal["random", "sideways"] = word(
        "random", "beside it: any cell, or left, right, below and above in turn"
    )
    fire: bool = word(False, "the next round's blast hits each piece that was put")
    blast: BlastShape | Area | None = _effect(
        None,
        "what joins the next round's blast: a word or an area",
        typed=table_or(AreaTable, BlastShape),
        worth=1.5,  # about what a line takes
    )
    recolor: bool | Literal["random"] = _effect(
        False,
        'its tile takes the next color, or a "random" one',
        typed=Annotated[bool | Literal["random"], BeforeValidator(_switch_or_random)],
        choices=(False, True, "random"),
    )
    add_seconds: float = _effect(0, "clock time earned", least=0, most=3600, worth=0.25)
    add_moves: int = _effect(0, "moves added to the limit", least=0, most=1000, worth=3)
    become: str = _effect(
        "", "it turns into that element", ("on_hit", "on_move"), names="elements", serves_goals=True
    )
    move: Move | None = _effect(
        None, "it goes to another cell", ("on_move",), choices=get_args(Move)
    )

    @property
    def done(self) -> list[str]:
        """The effects that it has, in order."""
        return [name for name in EFFECTS if getattr(self, name)]

    @property
    def serves_goals(self) -> bool:
        return any(EFFECTS[name].metadata.get("serves_goals") for name in self.done)


EFFECTS = {each.name: each for each in words_of(Effects) if "on" in each.metadata}


class EffectsTable(table_of(Effects)):  # type: ignore[misc]
    """What a trigger does, in this order."""


TriggerTables = table_or(EffectsTable, Annotated[list[EffectsTable], Field(max_length=MAX_TABLES)])


@dataclass(frozen=True)
class Trigger:
    every: int
    tables: tuple[Effects, ...]

    def __iter__(self) -> Iterator[Effects]:
        return iter(self.tables)


def read_trigger(given: Any, occasion: str, key: str) -> Trigger | None:
    """None if it has no effect, which is how a scenario turns a built-in one off."""
    tables = [_read_table(table, occasion, key) for table in tables_in(given)]
    kept = tuple(table for table in tables if table.done)
    # A fuse that expires goes, though it may do nothing else.
    if kept or (occasion == "on_expire" and tables):
        return Trigger(tables[0].every, kept)
    return None


def _read_table(table: dict[str, Any], occasion: str, key: str) -> Effects:
    areas = {name: read_area(value) for name, value in table.items() if isinstance(value, dict)}
    values: dict[str, Any] = table | areas | {"place": tuple(tokens_in(table))}
    effects = Effects(**values)
    if "every" in table and occasion != "on_move":
        raise RuleError(f"{key}.every", "only on_move has this; remove it")
    misplaced = [name for name in effects.done if occasion not in EFFECTS[name].metadata["on"]]
    is_local = effects.where not in ("beside", "anywhere") or effects.fire
    if occasion == "on_calm" and (misplaced or (effects.place and is_local)):
        raise RuleError(
            key,
            "on_calm acts once for all elements of its kind, so it can only `damage`, or `place` "
            'with where = "beside" or "anywhere"',
        )
    if misplaced:
        allowed = " or ".join(EFFECTS[misplaced[0]].metadata["on"])
        raise RuleError(f"{key}.{misplaced[0]}", f"only {allowed} has this; move it there")
    if isinstance(effects.where, Area) and effects.where.targets:
        raise RuleError(f"{key}.where.targets", "only a blast has targets; remove it")
    if effects.pick == "sideways" and effects.where != "beside":
        raise RuleError(
            f"{key}.pick", 'this chooses among the cells beside it; set where = "beside"'
        )
    if effects.fire and "place" not in table:
        raise RuleError(f"{key}.fire", "this fires what `place` puts; add one, or use `blast`")
    return effects


def tables_in(trigger: Any) -> list[dict[str, Any]]:
    """Of a trigger as a scenario writes it."""
    return [trigger] if isinstance(trigger, dict) else list(trigger or ())


def tokens_in(table: dict[str, Any]) -> list[str]:
    place = table.get("place", [])
    return [place] if isinstance(place, str) else list(place)
