"""The groups in which an element's pieces may change their layers, and how a group reads.

Pieces that were alike stay alike: all of them change, or all of those in some rows or columns.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from itertools import groupby

from simtiles.core.editor import in_a_list, in_runs
from simtiles.core.english import the
from simtiles.core.text import Cell

FEW = 6  # so few pieces are seen one by one, and have no regions
AXES = ("row", "column")


def _groups(cells: Iterable[Cell], key: Callable[[Cell], Hashable]) -> list[list[Cell]]:
    found = defaultdict(list)
    for cell in sorted(cells):
        found[key(cell)].append(cell)
    return list(found.values())


def alike(layers: Mapping[Cell, int]) -> list[list[Cell]]:
    """Those with each number of layers, and all together."""
    groups = _groups(layers, layers.__getitem__)
    return groups + [sorted(layers)] * (len(groups) > 1)


def lines(
    cells: Collection[Cell], axis: int, images: Callable[[Cell], Iterable[Cell]]
) -> list[list[Cell]]:
    """Those in each row or column, with their mirror images."""
    groups = _groups(cells, lambda cell: min(image[axis] for image in images(cell)))
    return groups if len(cells) > FEW and len(groups) > 1 else []


def layer_steps(
    cells: Iterable[Cell], layers: Mapping[Cell, int], sign: int, most: int, furthest: int
) -> Iterator[dict[Cell, int]]:
    """The new layers, one further at a time, of those that can change at all."""
    able = [cell for cell in cells if 1 <= layers[cell] + sign <= max(most, layers[cell])]
    for change in range(1, furthest + 1) if able else ():
        new = {cell: layers[cell] + sign * change for cell in able}
        if not all(1 <= count <= max(most, layers[cell]) for cell, count in new.items()):
            return
        yield new


def region_of(changed: Collection[Cell], layers: Mapping[Cell, int]) -> tuple[int, set[int]] | None:
    """The axis and the lines in which all pieces like these change; no line if all do anywhere."""
    counts = {layers[cell] for cell in changed}
    unchanged = [cell for cell, count in layers.items() if count in counts and cell not in changed]
    if not unchanged:
        return 0, set()
    found = ((axis, {cell[axis] for cell in changed}) for axis in (0, 1) if len(layers) > FEW)
    whole = (each for each in found if all(cell[each[0]] not in each[1] for cell in unchanged))
    return min(whole, key=lambda each: len(each[1]), default=None)


def in_a_region(name: str, changed: Collection[Cell], layers: Mapping[Cell, int]) -> str:
    """As "every box of 2 layers in rows 6 to 8"; or by their cells, where they make no region."""
    if not (region := region_of(changed, layers)) or (len(changed) <= 2 and not region[1]):
        return f"{the(name, changed)} at {in_a_list(changed)}"
    (axis, numbers), counts = region, sorted({layers[cell] for cell in changed})
    within = [cell for cell in layers if cell[axis] in numbers or not numbers]
    which = f" of {' or '.join(map(str, counts))} layer{'s' * (counts != [1])}"
    where = f" in {_numbered(AXES[axis], sorted(numbers))}" if numbers else ""
    return f"every {name}{which * (len(within) > len(changed))}{where}"


def keep_their_character(before: Mapping[Cell, int], after: Mapping[Cell, int]) -> bool:
    """Whether a third as many pieces are left, and each change of layers is that of a region."""
    staying = {cell: count for cell, count in before.items() if cell in after}
    changed = [cell for cell, count in staying.items() if after[cell] != count]
    groups = _groups(changed, lambda cell: after[cell] - before[cell])
    regions = [region_of(cells, staying) for cells in groups]
    axes = {each[0] for each in regions if each and each[1]}
    return 3 * len(after) >= len(before) and all(regions) and len(axes) < 2


def _numbered(word: str, numbers: list[int]) -> str:
    """As "rows 2, 6 to 8 and 10"."""
    runs = groupby(enumerate(numbers), lambda at: at[1] - at[0])
    listed = in_runs([str(number) for _, number in run] for _, run in runs)
    return f"{word}{'s' * (len(numbers) > 1)} {listed}"
