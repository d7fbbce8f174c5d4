"""A level of tap-merge, and its games, in plain words."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

from simtiles.builtin.common.goals import Goal
from simtiles.builtin.common.wording import GoalWording
from simtiles.builtin.tapmerge.rules import TapMergeRules
from simtiles.core.english import listing, sentence, times
from simtiles.core.text import write_cell
from simtiles.core.wording import Json


def energy_rules(rules: TapMergeRules) -> str:
    changes = {
        "a miss": rules.miss_energy,
        "a merge": rules.merge_energy,
        "each further merge of a cascade": rules.cascade_energy,
    }
    prices = listing(
        f"{cause} {'earns' if change > 0 else 'costs'} {abs(change)}"
        for cause, change in changes.items()
        if change
    )
    return f"the energy bar holds {rules.energy}; {prices or 'nothing changes it'}"


class TapMergeWording(GoalWording):
    COUNTS: ClassVar[Mapping[str, str]] = {
        **GoalWording.COUNTS,
        "move_limit": "tap",
        "revives": "revive",
    }
    PHRASES: ClassVar[Mapping[str, str]] = {
        **GoalWording.PHRASES,
        "energy": "an energy bar of {}",
        "goals.tile": "a goal of a tile of {}",
        "opening_max": "opening tiles of up to {}",
        "refill_cap": "new tiles of up to {}",
        "refill_floor": "new tiles that reach at least {}",
        "refill_lag": "new tiles that stay {} below the highest",
        "refill_window": "new tiles of only the top {} values",
    }
    TOLD = (*GoalWording.TOLD, "energy", "revives")
    rules: TapMergeRules

    def orders(self, goal: Goal) -> Iterator[str]:
        yield from (
            [f"make a tile of {goal.total:,} by a merge"]
            if goal.kind == "tile"
            else super().orders(goal)
        )

    def goal_name(self, goal: str) -> str:
        return "highest tile" if goal == "tile" else goal

    def amount(self, goal: str, left: int) -> str:
        if goal != "tile":
            return super().amount(goal, left)
        wanted = self.rules.named_goals[goal].total
        return f"a tile of {wanted:,}" + f" (the best merge made {wanted - left:,})" * (
            left < wanted
        )

    def mechanics(self) -> Iterator[str]:
        rules = self.rules
        yield (
            f"A tap adds 1 to a tile, and {rules.group_size} or more equal neighbors merge. A tap "
            f"that merges nothing is a miss. {sentence(energy_rules(rules))}"
        )
        revives = f"is filled again {times(rules.revives)}, and then " * bool(rules.revives)
        yield f"An empty bar {revives}ends the game."

    def move(self, move: Json) -> str:
        return f"tap {move['move']}" + ("" if move["rounds"] else ", a miss that merges nothing")

    def round(self, played: Json) -> str:
        (made,) = played["made"]
        merged = f"{len(played['cleared']) + 1} tiles of {int(made['tile']) - 1} merge"
        return f"{merged} into one of {made['tile']} at ({write_cell(made['cell'])})"
