"""What Sweet Sugar brings in beside plain tiles: ingredients, time, and dispensers' pieces."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from simtiles.builtin.match3.formats.kits import NO_LIMIT, clock_rule
from simtiles.builtin.match3.formats.sweet_sugar_goals import FRUITS
from simtiles.core.errors import InputError
from simtiles.documents.fields import Field

_MOST_FRUIT, _MOST_CLOCKS = 10, 3  # of one kind on the board
_DISPENSED = ("", "spiral", ".+fuse", "fruit", ".-", ".|", ".^", "@")  # by a dispenser's type
# The fields that we read, and those that do not affect play.
_DISPENSER_FIELDS = (
    "SpawnersType SpawnersType_2 SpawnPersentage SpawnPersentage_2 "
    "IngredentSpawner_01 IngredentSpawner_02",
    "SpawnId position direction rotationType",
)
_FRUIT_SWITCHES = ("Ingredient_01", "Ingredient_02")
_FRUIT_FIELDS = (" ".join(_FRUIT_SWITCHES), "Ingredient_01_persentage Ingredient_02_persentage")

Dispensed = tuple[tuple[str, float], ...]  # a dispenser's pieces, with their chances


def spawn_rules(
    level: Field, wanted: Mapping[str, Any], placed: set[str], dispensers: Mapping[str, Field]
) -> dict[str, Any]:
    """`wanted` has the goals to clear, and `dispensers` are by cell."""
    counts = {name: wanted[name] for name in FRUITS if name in wanted}
    if "fruit" in placed and "nut" in counts:
        raise InputError(
            "ItemType: we cannot tell which ingredient is placed by hand; ask for the first only"
        )
    spawn = _dispenser_rules(level, counts, dispensers)
    only_dispensed = level.flag("SpawnerExits") and level.flag("generateIngredientOnlyFromSpawner")
    if "fruit" not in placed and not only_dispensed:  # any that is placed turns the others off
        spawn |= {name: _fruit_rule(level, name, counts) for name in counts}
    if level["limitType"].number():
        spawn["time"] = clock_rule(1 / 30, 1 / 5) | {"most": _MOST_CLOCKS, "deal_order": "rows"}
    return spawn


def _fruit_rule(level: Field, name: str, counts: Mapping[str, int]) -> dict[str, Any]:
    """One of the kinds is drawn, with a chance of 1 in a third of what is left of the limit."""
    limit = level["limit"].number()
    due = max(limit - 1, 1)  # rounding a third down takes 1 from the limit, on average
    return {
        "piece": name,
        "total": counts[name],
        "count": NO_LIMIT,
        "most": _MOST_FRUIT,
        "chance": round(min(3 / due, 1) / len(counts), 6),
        "due": due,
        "deal_chance": round(1 / max(limit // 3, 1) / len(counts), 6),
        "deal_order": "rows",
    }


def _dispenser_rules(
    level: Field, counts: Mapping[str, int], dispensers: Mapping[str, Field]
) -> dict[str, Any]:
    cells: dict[Dispensed, list[str]] = defaultdict(list)  # those that are alike share their rules
    for cell, dispenser in dispensers.items():
        cells[_offer(dispenser)].append(cell)
    rules = []
    for offer, places in cells.items():
        for piece, chance in offer:
            rule = {"piece": piece, "from": places, "count": NO_LIMIT, "chance": round(chance, 4)}
            if piece == ".+fuse":
                rule["piece"] = piece + str(level["fields"].items()[0]["bombTimer"].number(1, 99))
            if piece in FRUITS:  # one at a time, while any is wanted
                rule |= {"most": 1, "total": counts.get(piece, 0)}
            rules.append(rule)
    return {f"dispenser_{number:02}": rule for number, rule in enumerate(rules, 1)}


def _offer(dispenser: Field) -> Dispensed:
    dispenser.allow(*_DISPENSER_FIELDS)
    first, second = (
        _DISPENSED[dispenser[key].number(0, len(_DISPENSED) - 1)]
        for key in ("SpawnersType", "SpawnersType_2")
    )
    if not first:
        return ()
    if "fruit" in (first, second):
        kinds = dispenser["IngredentSpawner_01" if first == "fruit" else "IngredentSpawner_02"]
        kinds.allow(*_FRUIT_FIELDS)
        switches = zip(FRUITS, _FRUIT_SWITCHES, strict=True)
        return tuple((name, 1.0) for name, switch in switches if kinds.flag(switch))
    # The kit gives the second its share first, and the first what is left of its own.
    other = dispenser["SpawnPersentage_2"].share()
    one = min(dispenser["SpawnPersentage"].share(), 1 - other)
    if not second:
        return ((first, one),)
    # With two, it gives a plain tile in place of any draw that repeats the last.
    one, other = one * (1 - one), other * (1 - other)
    return (first, one), (second, other / (1 - one))
