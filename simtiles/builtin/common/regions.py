"""The groups in which an element's pieces may change their layers, and how a group reads.

Pieces that were alike stay alike: all of them change, or all of those in some rows or columns.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from itertools import groupby, product

from simtiles.core.editor import in_a_list, in_runs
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


def in_a_region(name: str, changed: Collection[Cell], layers: Mapping[Cell, int]) -> str:
    """As "every box of 2 layers in rows 6 to 8"; or by their cells, where they make no region."""
    counts, rest = sorted({layers[cell] for cell in changed}), set(changed)
    peers = {cell for cell, count in layers.items() if count in counts}
    chosen: list[list[int]] = [[], []]
    if rest != peers:
        whole = [
            {cell[axis] for cell in rest} - {cell[axis] for cell in peers - rest} for axis in (0, 1)
        ]
        for axis in sorted((0, 1), key=lambda a: -sum(cell[a] in whole[a] for cell in changed)):
            chosen[axis] = sorted({cell[axis] for cell in rest} & whole[axis])
            rest = {cell for cell in rest if cell[axis] not in whole[axis]}
        if rest or len(layers) <= FEW:
            return f"the {name} at {in_a_list(changed)}"
    elif len(changed) <= 2:
        return f"the {name} at {in_a_list(changed)}"
    is_mixed = any(
        not any(chosen) or cell[axis] in chosen[axis]
        for cell, axis in product(layers.keys() - peers, (0, 1))
    )
    which = f" of {' or '.join(map(str, counts))} layer{'s' * (counts != [1])}" * is_mixed
    places = (_numbered(word, own) for word, own in zip(AXES, chosen, strict=True) if own)
    return f"every {name}{which}{' and'.join(f' in {place}' for place in places)}"


def _numbered(word: str, numbers: list[int]) -> str:
    """As "rows 2, 6 to 8 and 10"."""
    runs = groupby(enumerate(numbers), lambda at: at[1] - at[0])
    listed = in_runs([str(number) for _, number in run] for _, run in runs)
    return f"{word}{'s' * (len(numbers) > 1)} {listed}"
