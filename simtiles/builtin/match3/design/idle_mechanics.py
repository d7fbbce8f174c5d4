"""Which of a level's mechanics are only for show."""

from collections.abc import Mapping

import numpy as np

from simtiles.builtin.match3.constants import FUSE_RAN_OUT
from simtiles.builtin.match3.level.elements import Element
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.batch import Array

# The least shares of games in which an element is hit, does what it is for, and ends the game.
_HIT, _ACTS, _STRIKES = 0.5, 0.2, 0.01


def idle_mechanics(rules: Match3Rules, games: Mapping[str, Array]) -> list[str]:
    """What only arrives in play is judged if it is a goal or a threat.

    Anything else may be one chance among several, or a rule of the pack that this level never uses.
    """
    layout, wanted = rules.layout, {goal.subject for goal in rules.named_goals.values()}
    spawned = (
        token for rule in layout.spawn_rules if rule.given.total != 0 for token in rule.tokens
    )
    tokens = [t for t in spawned if t.element and (t.element.fuse or t.element.name in wanted)]
    tokens += [token for grid in layout.grids.values() for token in grid.values()]
    fuses = (t for t in tokens if t.element and t.element.fuse and rules.move_limit)
    too_long = {token.element for token in fuses if token.layers >= rules.move_limit}
    return [
        name
        for name, element in layout.elements.items()
        if (name in layout.bury or any(token.element == element for token in tokens))
        and (element in too_long or not _takes_part(element, len(layout.pieces(name)), games))
    ]


def _takes_part(element: Element, opening: int, games: Mapping[str, Array]) -> bool:
    hits, broken = (games[f"{element.name}_{counted}"] for counted in ("hits", "broken"))
    if element.fuse:
        return bool(np.mean(games["end"] == FUSE_RAN_OUT) >= _STRIKES)
    if element.exits or element.slot == "buried":
        return bool(np.mean(broken > 0) >= _ACTS)
    if element.paints or not element.hit_by:  # it lies in the way, whatever is played
        return True
    must_break = element.on_break or "collect" in element.hit_by
    acts = broken > 0 if must_break else hits > 0
    if element.on_calm:  # more broke than there were, or some outlasted a move that hit none
        acts = (broken > opening) | ((broken < opening) & (hits < games["moves"]))
    return bool(np.mean(hits > 0) >= _HIT and np.mean(acts) >= _ACTS)
