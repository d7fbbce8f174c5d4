"""What a shot is worth to a bot that knows that it may miss."""

from simtiles.builtin.bubble.bots.landings import Option, Scratch
from simtiles.builtin.bubble.engine.flight import HALVES
from simtiles.builtin.bubble.records import PackedRules, State
from simtiles.compile.jit import inline, routine
from simtiles.core.records import Records


@inline
def _expect(rules: PackedRules, scratch: Scratch, option: Option) -> float:
    """Make its worth the mean of where the shot may land."""
    swapped = int(option.action >= rules.angle_count)
    aimed, worth_at = option.action - swapped * rules.angle_count, scratch.worth_at[swapped]
    mean = rules.aim_odds[0] * option.worth
    for miss in range(1, rules.aim_reach + 1):
        left, right = min(aimed + miss, rules.angle_count - 1), max(aimed - miss, 0)
        both = worth_at[scratch.cells[left]] + worth_at[scratch.cells[right]]
        mean += rules.aim_odds[miss] * both
    option.risk, option.worth = option.worth - mean, mean
    return float(mean)


@routine
def allow_for_aim(
    game: State,
    rules: PackedRules,
    scratch: Scratch,
    options: Records[Option],
    count: int,
    best_only: bool,
) -> None:
    """For options that have just been listed and rated.

    With `best_only`, one that is worth less than another can be expected to give is left as it is.
    """
    top, most = 0, options[0].worth
    for at in range(count):
        option = options[at]
        cell, option.risk = (option.line + game.shift) * HALVES + option.half, 0
        scratch.worth_at[int(option.action >= rules.angle_count), cell] = option.worth
        top, most = at if option.worth > most else top, max(most, option.worth)
    most = _expect(rules, scratch, options[top])
    for at in range(count):
        if (at != top) & ((options[at].worth > most) | (not best_only)):
            most = max(most, _expect(rules, scratch, options[at]))
