"""The combo distribution and survival, as figures."""

from collections.abc import Iterator, Sequence

import numpy as np

from simtiles.report.parts import Table
from simtiles.report.view import View
from simtiles.report.words import interval
from simtiles.scenario.model import Setup
from simtiles.stats.intervals import wilson

_COMBOS = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 50, 100, 200, 500, 1000)
_MOVES = (5, 10, 15, 20, 25, 30, 40, 50, 75, 100, 200, 500, 1000, 2000, 5000, 10_000)
_MOST_ROWS, _MOST_COLUMNS, _MOST_BOTS = 10, 5, 12


def combo_shares(
    view: View, setup: Setup, sizes: Sequence[int], name: str = "combo"
) -> dict[int, str]:
    """The share of moves, or for `max_combo` of games, with a combo of at least each size.

    A game's moves are not independent, so it counts as one observation. That errs on the wide side.
    """
    rows = view.run.distributions.filter(**setup.names, name=name)
    values, counts = rows["value"].to_numpy(), rows["count"].to_numpy()
    if not counts.sum():
        return {}
    shares = np.array([counts[values >= size].sum() for size in sizes]) / counts.sum()
    found = zip(sizes, shares, *wilson(shares, view.run.games_of(setup)), strict=True)
    return {size: interval(share, low, high, "share") for size, share, low, high in found}


def survival_moves(view: View, setups: Sequence[Setup]) -> list[int]:
    """Round numbers of moves, up to the first that hardly any game outlasts."""
    curves = (view.curve(setup, "survival") for setup in setups)
    reach = max(int((c["x"] * (c["y"] > 0.005)).to_numpy().max()) for c in curves if c is not None)
    moves = [count for count in _MOVES if count <= min(max(2 * reach, 20), view.scenario.max_moves)]
    beyond = [count for count in moves if count > max(reach, 20)]
    moves = [count for count in moves if count not in beyond[1:]]
    return sorted({*moves[:: -(-len(moves) // _MOST_ROWS) or 1], *moves[3:4]})


def alive(view: View, setup: Setup, moves: int) -> str:
    curve = view.curve(setup, "survival")
    assert curve is not None
    row = curve.row(int(curve["x"].search_sorted(moves, "right")) - 1, named=True)
    return interval(row["y"], row["low"], row["high"], "share")


def _groups(view: View) -> Iterator[tuple[list[Setup], list[str], str, str]]:
    """For each table: its setups, their headings, whose they are, and what is left out.

    All bots share one table if it has room for them.
    """
    variants, bots = view.colored[:_MOST_COLUMNS], sorted(view.bots, key=view.lead_bot.__ne__)
    left_out = len(view.variants) - len(variants)
    rest = f"{left_out} more variants are in " if left_out else ""
    if len(variants) * len(bots) <= _MOST_COLUMNS:
        setups = view.setups(variants, bots)
        headings = [f"{s.bot} bot" + f"\n{s.variant}" * (len(variants) > 1) for s in setups]
        yield setups, headings, "", rest
    else:
        for bot in bots[:_MOST_BOTS]:
            yield view.setups(variants, [bot]), variants, f", for the {bot} bot", rest


def combo_tables(view: View) -> list[Table]:
    seen = view.run.distributions.filter(level=view.level, name="combo")["value"].to_list()
    sizes = [size for size in _COMBOS if size <= max([*seen, 4])]
    sizes = sizes if len(sizes) <= _MOST_ROWS else [2, 3, 4, 5, *sizes[7::2]]
    tables = []
    for name, what in (("combo", "moves"), ("max_combo", "games")):
        for setups, headings, whose, rest in _groups(view):
            columns = [combo_shares(view, setup, sizes, name) for setup in setups]
            rows = [[f"{size} or more", *(c.get(size, "") for c in columns)] for size in sizes]
            header = [f"Combo ({view.game.combo.unit})", *headings]
            title = f"The share of {what} with such a combo{whose}"
            tables += [Table(header, rows, 1, rest and f"{rest}distributions.csv.", title)]
    return tables if seen else []


def survival_tables(view: View) -> list[Table]:
    tables = []
    for setups, headings, whose, rest in _groups(view):
        rows = [
            [f"{moves:,} moves", *(alive(view, setup, moves) for setup in setups)]
            for moves in survival_moves(view, setups)
        ]
        title = f"The share of games that are still going{whose}"
        tables.append(Table(["After", *headings], rows, 1, rest and f"{rest}curves.csv.", title))
    return tables
