"""The edits that `suggest` may make to a level of tap-merge, which are all of its numbers."""

from collections.abc import Collection, Iterator, Mapping
from typing import ClassVar

from simtiles.builtin.common.goal_edits import LevelEditor
from simtiles.core.batch import Array
from simtiles.core.editor import EASIER, HARDER, Changes, Site

_MORE_REVIVES = 3


class TapMergeEditor(LevelEditor):
    KINDS = ("goals", "energy", "tiles", "moves")
    DEFAULT_KINDS = KINDS[:-1]
    PHRASES: ClassVar = {
        **LevelEditor.PHRASES,
        "tile": "ask for a tile of {new:,}",
        "energy": "give the bar {new:,} energy",
        "revives": "allow {new} revive{s}",
        "opening_max": "open with tiles of up to {new:,}",
        "refill_cap": "refill with tiles of up to {new:,}",
        "refill_lag": "keep refills {new:,} below the highest tile",
    }

    def sites(self, kinds: Collection[str], heat: Mapping[str, Array]) -> Iterator[Site]:
        rules = self.rules
        numbers = [
            ("energy", "energy", 1, 3 * rules.energy, EASIER),
            ("energy", "revives", 0, rules.revives + _MORE_REVIVES, EASIER),
            ("tiles", "refill_cap", 3, 2 * rules.refill_cap, HARDER),
            ("tiles", "refill_lag", 0, 2 * rules.refill_lag, EASIER),
        ]
        if not rules.board:
            numbers.append(("tiles", "opening_max", 3, 2 * rules.opening_max, HARDER))
        yield from self.rule_sites(kinds, numbers)

    def clauses(self, changes: Changes) -> Iterator[str]:
        return self.number_clauses(changes)
