"""Short ways to write jelly and crates. Nothing else in the engine knows either by name."""

from typing import TYPE_CHECKING

from simtiles.core.text import read_grid, write_grid

if TYPE_CHECKING:
    from simtiles.builtin.match3.level.keys import Match3Keys

JELLY, CRATE = "jelly", "crate"
# The rule that each shorthand stands for.
LONG_KEYS = {
    "jelly": "floor",
    "goals.jelly": f"goals.clear.{JELLY}",
    "goals.crates": f"goals.clear.{CRATE}",
}
# The goal of `goals.crates` is named after its element, and answers to this too.
GOAL_ALIASES = {"crates": CRATE}


def long_name(name: str) -> str:
    """The element that a token's name stands for."""
    return CRATE if name == "x" else name


def short_name(name: str) -> str:
    """An element's name as a trace writes it."""
    return "X" if name == CRATE else name


def expand(rules: "Match3Keys", sides: range) -> dict[str, str]:
    """Rewrite the shorthands of these rules. Gives each key that this set, with the one typed."""
    typed = {}
    if rules.jelly is not None:
        digits = read_grid("jelly", rules.jelly, "[0-2]", "0, 1 or 2", sides)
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
