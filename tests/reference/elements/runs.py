"""Runs: lines of one color, squares where they make propellers, and the group that a tap takes.

`shown` maps each cell to the color that runs see there, or None.
"""

from functools import cache

from tests.reference import match3


def joined(rules, a, b):
    """Whether two cells side by side are neighbors for runs, groups and what those hit."""
    return not (rules["walls_stop_runs"] and frozenset((a, b)) in rules["walls"])


def neighbors(rules, cell):
    return {other for other in match3.beside(cell) if joined(rules, cell, other)}


def runs_through(rules, shown, cell):
    """The runs through this cell that match by themselves."""
    if rules["input"] == "tap":
        return set()
    squares = _squares_through(shown, cell) if "propeller" in rules["specials"] else set()
    whole = {x for x in squares if all(len(neighbors(rules, corner) & x) == 2 for corner in x)}
    lines = match3.runs_through(shown, cell)
    parts = {connected(rules, {x: shown[x] for x in line}, cell) for line in lines}
    return {part for part in parts if len(part) >= 3} | whole


def find_runs(rules, shown):
    return {run for cell in shown for run in runs_through(rules, shown, cell)}


def connected(rules, shown, start):
    """The cells that one color joins to this one."""
    group, waiting = set(), [start]
    while waiting:
        cell = waiting.pop()
        if cell not in group and shown[start] and shown.get(cell) == shown[start]:
            group.add(cell)
            waiting += neighbors(rules, cell)
    return frozenset(group)


def is_horizontal(run):
    return len({r for r, _ in run}) == 1


def is_straight(run):
    return is_horizontal(run) or len({c for _, c in run}) == 1


def crossings(group):
    lines = [run for run in group if is_straight(run)]
    return {cell for run in lines for cell in run if sum(cell in other for other in lines) > 1}


@cache
def _squares_at(cell):
    r, c = cell
    return {
        frozenset([cell, (r + dr, c), (r, c + dc), (r + dr, c + dc)])
        for dr in (-1, 1)
        for dc in (-1, 1)
    }


def _squares_through(shown, cell):
    alike = {x for x in match3.beside(cell) if shown[cell] and shown.get(x) == shown[cell]}
    squares = _squares_at(cell) if len(alike) >= 2 else ()
    return {square for square in squares if all(shown.get(x) == shown[cell] for x in square)}
