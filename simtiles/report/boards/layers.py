"""A scene as layers to draw from the bottom up, and its legend."""

from collections import defaultdict
from collections.abc import Iterable

from simtiles.core.scene import Look, Scene
from simtiles.report.boards.shapes import DEPTHS

HEXAGON_PITCH = 0.88
Spot = tuple[float, float]  # of a cell's top left, across and down, in cells


def pitch_of(staggered: bool) -> float:
    return HEXAGON_PITCH if staggered else 1


def extent(scene: Scene) -> Spot:
    ends = (place_of(scene, row, len(stacks))[0] for row, stacks in enumerate(scene.rows))
    return max(ends, default=1), 1 + place_of(scene, max(len(scene.rows) - 1, 0), 0)[1]


def place_of(scene: Scene, row: int, column: int) -> Spot:
    if not scene.indents:
        return column, row
    return column + scene.indents[row] / 2, row * HEXAGON_PITCH


def layers(scene: Scene) -> list[tuple[Look, list[Spot]]]:
    places: dict[Look, list[Spot]] = defaultdict(list)
    for row, stacks in enumerate(scene.rows):
        left, top = place_of(scene, row, 0)
        for column, stack in enumerate(stacks):
            for look in stack.looks:
                places[look].append((left + column, top))
    return sorted(places.items(), key=lambda layer: DEPTHS[layer[0].shape])


def legend(looks: Iterable[Look]) -> list[tuple[Look, str]]:
    """One sample of each thing that has a name, with what it is."""
    samples: dict[str, Look] = {}
    numbered = None
    for look in sorted(looks, key=_in_legend):
        if look.name:
            is_counted = look.number and "number" not in look.note
            numbered = numbered or (look if is_counted else None)
            samples.setdefault(look.name, look._replace(number="") if is_counted else look)
    entries = [
        (look, f"{name} ({look.note})" if look.note else name) for name, look in samples.items()
    ]
    entries += [(numbered, "a number is the layers left")] if numbered else []
    return [(look._replace(size=(1, 1), mark=look.mark[:7]), words) for look, words in entries]


def _in_legend(look: Look) -> tuple[object, ...]:
    kind = {"tile": 0, "special": 1}.get(look.shape, 2 + DEPTHS[look.shape])
    # The looks come from a set, so no two may tie.
    return (
        kind,
        look.color or 0,
        look.name,
        -len(look.dots),
        look.dots,
        look.number,
        look.side,
        look[1:],
    )


def looks_of(scene: Scene) -> set[Look]:
    """With the elements that may yet come."""
    stacks = {id(stack): stack for row in scene.rows for stack in row}.values()
    return {
        look for stack in (*stacks, *(stack for stack, _ in scene.legend)) for look in stack.looks
    }
