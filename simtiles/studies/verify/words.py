"""What `verify` found, as text."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from simtiles.core.follower import Event
from simtiles.core.text import Cell, write_cell
from simtiles.logs import outcome
from simtiles.logs.outcome import LANDING, Discrepancy
from simtiles.scenario.values import write_value
from simtiles.studies.verify.explanations import Verification

_KINDS = {
    "legal": "which moves are legal",
    "rounds": "the number of rounds",
    "end": "how the game ends",
    LANDING: "where pieces land",
}
_MOVES = {
    "whole": "followed to their end",
    "first_round": "only until new tiles arrived that are not known",
    "chance": "only until other chance stepped in",
    "unreached": "not reached, after a difference or for want of a board to go on from",
}
# For each reason that something was not compared: what it is, and what to do.
_GAPS = {
    outcome.NO_MOVES: ("no move is logged", "Log the moves, or leave the game out."),
    outcome.NEW_TILES: (
        "the new tiles are not known",
        "Log `refill_queue` and each move's `refills`, or each round's `board`.",
    ),
    outcome.NO_POSITION: (
        "chance stepped in, and no whole position is logged after it",
        "Log {grids} after each move.",
    ),
    outcome.NO_DRAW: (
        "none of the draws that were tried gives what is logged, which may be a difference",
        "Log each move's `rounds`, with their events and {grids}.",
    ),
    outcome.EARLIER_VALUES: (
        "a running value was not known when the move began",
        "Log {values} after each move, and for the opening if it cascaded.",
    ),
}
_NO_CHANGE = "No single change of a rule or an element's property makes more games agree."
_LINES_SHOWN = 5


def verification_lines(found: Verification) -> Iterator[str]:
    words = _KINDS | {key: event.words for key, event in found.follower.EVENTS.items()}
    if found.first:
        kind = next((kind for kind in found.first if kind != LANDING), LANDING)
        first, event = found.first[kind], found.follower.EVENTS.get(kind)
        yield from _difference_lines(first, found.kinds[kind][0], words.get(kind, kind), event)
        yield ""
    yield f"{found.agree:,} of {found.games:,} games agree."
    for kind in sorted(found.kinds, key=lambda kind: (kind == LANDING, -len(found.kinds[kind]))):
        lines = found.kinds[kind]
        yield f"  {len(lines):,} differ in {words.get(kind, kind)} (line {_listed(lines)})"
    if found.undecided:
        yield f"  {found.undecided:,} undecided: no difference, but not all could be compared"
    if list(found.kinds) == [LANDING]:
        yield "What is hit and made agrees. Engines order the steps of a fall in their own ways."
    yield f"Of {found.moves.total():,} moves:"
    yield from (
        f"  {found.moves[key]:,} {text}" for key, text in _MOVES.items() if found.moves[key]
    )
    yield f"Compared: {', '.join(found.compared) or 'nothing'}."
    if found.undecided:
        yield from _gap_lines(found)
    if found.status == "fail":
        yield ""
        yield "One change would explain it:" if found.explanations else _NO_CHANGE
    for each in found.explanations:
        tried = " tried" if each.games < found.games else ""
        counts = f"{each.agree} of {each.games} games{tried} agree"
        counts += f", and the log cannot decide {each.undecided}" if each.undecided else ""
        yield f"  with {each.rule} = {write_value(each.value)}, {counts}"


def _listed(lines: list[int]) -> str:
    return ", ".join(map(str, lines[:_LINES_SHOWN])) + (", ..." if lines[_LINES_SHOWN:] else "")


def _gap_lines(found: Verification) -> Iterator[str]:
    game = found.follower
    if found.not_compared:
        counts = (f"{key} ({times:,})" for key, times in found.not_compared.items())
        yield f"Not compared: {', '.join(counts)}."
    yield ""
    yield "Undecided, because:"
    for reason, places in found.gaps.items():
        cause, remedy = _GAPS[reason]
        (line, move), games = places[0], f"{len(places):,} game{'s' * (len(places) > 1)}"
        yield f"  {cause} ({games}, first at line {line}{f', move {move}' if move else ''})"
        yield f"    {remedy.format(grids=_keys(game.GRIDS), values=_keys(game.RUNNING))}"
    if game.ADVICE and found.gaps.keys() & {outcome.NO_POSITION, outcome.NO_DRAW}:
        yield f"    {game.ADVICE}"


def _keys(keys: tuple[str, ...]) -> str:
    first, *others = (f"`{key}`" for key in keys)
    return f"{first} (and {' and '.join(others)}, if the rules have any)" if others else first


def _difference_lines(
    difference: Discrepancy, line: int, words: str, event: Event | None
) -> Iterator[str]:
    place = f"move {difference.move}" if difference.move else "the opening"
    place += f", round {difference.round}" if difference.round else ""
    yield f"First difference: line {line}, {place}: {words}"
    grids = [[row.split() for row in rows] for rows in (difference.our_grid, difference.their_grid)]
    if event:
        sides = [_events(event.single, each) for each in (difference.ours, difference.theirs)]
        marked = [set(side) for side in sides]
        for name, own, other in zip(("simtiles", "the log"), sides, sides[::-1], strict=True):
            only = [f"{write_cell(c)} {own[c]}".strip() for c in own if other.get(c) != own[c]]
            yield f"  only {name}: {'; '.join(only) or 'nothing'}"
    else:
        ours, theirs = (
            {(r, c): token for r, row in enumerate(grid) for c, token in enumerate(row)}
            for grid in grids
        )
        marked = [{c for c in ours | theirs if ours.get(c) not in (theirs.get(c), "?")}] * 2
        if difference.theirs is not None:
            yield from (f"  simtiles: {difference.ours}", f"  the log:  {difference.theirs}")
    if not grids[0]:
        return
    left = ["simtiles", *_drawn(grids[0], marked[0])]
    right = ["the log", *_drawn(grids[1], marked[1])]
    width = max(map(len, left))
    yield ""
    yield from (f"  {a:{width}}    {b}".rstrip() for a, b in zip_longest(left, right, fillvalue=""))


def _events(single: bool, events: Any) -> dict[Cell, str]:
    found: dict[Cell, str] = {}
    for event in [events] if single and events else events:
        cell, *what = event.values() if isinstance(event, dict) else [event]
        found[cell[0], cell[1]] = " ".join([found.get((cell[0], cell[1]), ""), *what]).strip()
    return {cell: text if text.isprintable() else ascii(text) for cell, text in found.items()}


def _drawn(grid: list[list[str]], marked: set[Cell]) -> Iterator[str]:
    """Marked cells are in brackets. A short row is centered, as on a hexagonal grid."""
    width, columns = max(len(t) for row in grid for t in row) + 2, max(map(len, grid))
    yield "   " + "".join(f" {column:<{width - 1}}" for column in range(columns))
    for r, row in enumerate(grid):
        cells = (f"[{t}]" if (r, c) in marked else f" {t}" for c, t in enumerate(row))
        indent = " " * (width // 2) if len(row) < columns else ""
        yield f"{r:>2} {indent}" + "".join(cell.ljust(width) for cell in cells)
