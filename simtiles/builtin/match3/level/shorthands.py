"""Rules that are short for others. They are expanded as a level loads, and only here.

    jelly = "0 1 2"                          floor = ". jelly1 jelly2"
    goals.crates = true                      goals.clear.crate = "all"
    bomb_shape = "square", bomb_radius = 1   blasts.bomb = { square = 1 }
    propeller_targets = 2                    blasts.propeller = { targets = 2 }

The first two kinds are rewritten in the rules. The others stay as they were typed, since each gives
only part of an entry and a sweep may yet change it. All that follows reads `layout.blasts`.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from simtiles.builtin.common.words import frozen
from simtiles.builtin.match3.level.areas import Blast
from simtiles.builtin.match3.level.keys import Match3Keys
from simtiles.builtin.match3.level.outline import SIDE_LENGTHS
from simtiles.builtin.match3.level.specials import PAIRS_WITH_AREAS, SPECIALS
from simtiles.builtin.match3.level.vocabulary import CRATE, JELLY
from simtiles.core.errors import RuleError
from simtiles.core.text import read_grid, split_rows, write_grid

# The rule that each shorthand stands for.
LONG_KEYS = {
    "jelly": "floor",
    "goals.jelly": f"goals.clear.{JELLY}",
    "goals.crates": f"goals.clear.{CRATE}",
}
# The entries of `blasts` that each shorthand gives, unless they are written out.
BLAST_ENTRIES = {
    **dict.fromkeys(("bomb_shape", "bomb_radius", "bomb_twice"), ("bomb", "bomb_bomb")),
    "propeller_targets": ("propeller",),
}


def expand_jelly_and_crates(rules: Match3Keys) -> dict[str, str]:
    """Rewrite them in these rules. Gives each key that this set, with the one typed."""
    typed = {}
    if rules.jelly is not None:
        if rules.floor is not None:
            raise RuleError("jelly", "this is short for `floor`, which is given too; keep one")
        digits = read_grid("jelly", rules.jelly, "[0-2]", "0, 1 or 2", SIDE_LENGTHS)
        floor = [["." if digit == "0" else JELLY + digit for digit in row] for row in digits]
        rules.floor, rules.jelly, typed["floor"] = "\n".join(write_grid(floor)), None, "jelly"
        rules.model_fields_set.discard("jelly")
    if (goals := rules.goals) and (goals.jelly or goals.crates):
        wanted = {"goals.jelly": goals.jelly, "goals.crates": goals.crates}
        elements = {key: LONG_KEYS[key].rpartition(".")[2] for key in wanted if wanted[key]}
        typed |= {LONG_KEYS[key]: key for key in elements if elements[key] not in goals.clear}
        clear = dict.fromkeys(elements.values(), "all") | goals.clear
        rules.goals = goals.model_copy(update={"clear": clear, "jelly": False, "crates": False})
        rules.goals.model_fields_set.difference_update(("jelly", "crates"))
    return typed


def as_typed(values: Mapping[str, Any], typed: Collection[str]) -> dict[str, Any]:
    """New values for a level file that has these keys. A `jelly` grid stays one while it can."""
    values = dict(values)
    if "floor" in values and JELLY in typed:
        digits = {".": "0", JELLY: "1", f"{JELLY}1": "1", f"{JELLY}2": "2"}
        rows = split_rows(values["floor"])
        if digits.keys() >= set().union(*rows):
            del values["floor"]
            values[JELLY] = "\n".join(write_grid([[digits[t] for t in row] for row in rows]))
        else:
            values[JELLY] = None
    return values


def expand_blasts(keys: Match3Keys) -> dict[str, Blast]:
    """For each special and pair. A pair that has none fires each of its specials alone."""

    def bomb(radius: int) -> Blast:
        shape: dict[str, Any] = {keys.bomb_shape: radius}
        return Blast(**shape, twice=keys.bomb_twice)

    three = (-1, 0, 1)
    blasts = {name: special.area for name, special in SPECIALS.items()} | {
        "bomb": bomb(keys.bomb_radius),
        "propeller": Blast(targets=keys.propeller_targets),
        "line_bomb": Blast(rows=three, origin="line"),
    }
    if keys.pairs == "modern" or keys.input == "tap":
        blasts["line_line"] = Blast(rows=(0,), columns=(0,))
        blasts["line_bomb"] = Blast(rows=three, columns=three)
        blasts["bomb_bomb"] = bomb(keys.bomb_radius + 1)
    for name, table in keys.blasts.model_dump().items():
        if "from" in table and name not in PAIRS_WITH_AREAS:
            raise RuleError(f"blasts.{name}.from", "only a pair has this; remove it")
        origin = table.pop("from", "second")
        blasts[name] = replace(Blast(**frozen(table)), origin=origin)
    if "line_line" in blasts:
        blasts.setdefault("parallel_lines", blasts["line_line"])
    propeller = blasts["propeller"]
    blasts.setdefault("propeller_propeller", replace(propeller, targets=3 * propeller.targets))
    return blasts
