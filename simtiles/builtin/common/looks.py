"""What an element looks like in any game: its tint, its name in a picture, and its label."""

import zlib
from collections.abc import Collection, Iterable
from string import ascii_lowercase

from simtiles.builtin.common.elements import Declared
from simtiles.core.english import in_words
from simtiles.core.scene import Look, Pattern

# For elements that have no tint: far from each other, and from the built-in ones.
_TINTS = (
    *("#8e5bd0", "#1aa6a0", "#9bb531", "#b0326e", "#3f6fd8", "#e0703a", "#2f7d4a", "#a38a6d"),
    *("#d4589b", "#5aa9c9", "#c9a227", "#6b6fb3", "#b5533c"),
)
_MOST_LETTERS = 7  # of a name on a single cell


def named_look(element: Declared, columns: int = 1) -> Look:
    name = in_words(element.name)
    # By its name, so that it is the same in every level.
    tint = element.tint or _TINTS[zlib.crc32(element.name.encode()) % len(_TINTS)]
    return Look(mark=name[: _MOST_LETTERS * columns], tint=tint, name=name)


def pattern_of(hit_by: Collection[str]) -> Pattern:
    """The harder a piece is to break, the harder it looks."""
    return "planks" if "neighbor" in hit_by else "cracks" if hit_by else "rivets"


def labels_of(names: Iterable[str]) -> dict[str, str]:
    """Two letters for each name, and no two the same."""
    labels: dict[str, str] = {}
    for name in names:
        letters = name.replace("_", "") + ascii_lowercase
        choices = (letters[0].upper() + second for second in letters[1:])
        labels[name] = next(label for label in choices if label not in labels.values())
    return labels
