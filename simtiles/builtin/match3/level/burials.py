"""Where things can be buried."""

from collections.abc import Mapping, Sequence

from simtiles.builtin.match3.level.elements import Element
from simtiles.builtin.match3.level.outline import block_at
from simtiles.builtin.match3.level.tokens import Token
from simtiles.core.errors import RuleError
from simtiles.core.text import Cell, write_cell


def check_burials(
    buried: Mapping[Cell, Token],
    floor: Mapping[Cell, Token],
    belted: set[Cell],
    burials: Sequence[tuple[Element, int]],
) -> set[Cell]:
    """Gives the cells that `bury` can use. `belted` are those whose floors travel."""
    if not (buried or burials):
        return set()
    covered = {cell for cell, token in floor.items() if token.element and not token.element.paints}
    if bare := sorted(buried.keys() - covered):
        problem = "nothing hides it; put a floor that can break over it"
        raise RuleError("buried", f"cell {write_cell(bare[0])}: {problem}")
    if under := sorted(buried.keys() & belted):
        problem = f"something is buried under the belt at {write_cell(under[0])}; move one of them"
        raise RuleError("belt_floors", problem)
    ground = covered - belted - buried.keys()
    # A game falls back on this order if 100 random tries fail, so it must work.
    left = set(ground)
    for element, count in burials:
        for placed in range(count):
            corners = sorted(left, key=lambda cell: (cell[1], -cell[0]))
            blocks = (block_at(corner, element.size) for corner in corners)
            if not (block := next(filter(left.issuperset, blocks), None)):
                problem = (
                    f"there is room for only {placed} under the floors; bury fewer, or add floor"
                )
                raise RuleError(f"bury.{element.name}", problem)
            left.difference_update(block)
    return ground
