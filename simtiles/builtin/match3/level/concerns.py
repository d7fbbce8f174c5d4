"""What is legal in a level, but probably a mistake."""

from collections.abc import Iterator

from simtiles.builtin.match3.level.layout import Layout
from simtiles.builtin.match3.level.reach import blocked_cells, downstream
from simtiles.builtin.match3.level.unreachable_goals import listed, out_of_reach
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.text import Cell


def concerns(rules: Match3Rules) -> list[str]:
    layout = rules.layout
    if not layout.flows:
        return out_of_reach(rules)
    blocked = blocked_cells(layout)
    return [*_never_filled(layout, blocked), *_no_way_out(layout, blocked), *out_of_reach(rules)]


def _never_filled(layout: Layout, blocked: set[Cell]) -> Iterator[str]:
    if cells := layout.cells - blocked - downstream(layout, layout.paths.spawners, blocked):
        yield (
            f"no new piece can reach {listed(cells)}, so what empties there stays empty; "
            "add a spawner or a portal, or open a way"
        )


def _no_way_out(layout: Layout, blocked: set[Cell]) -> Iterator[str]:
    for name, element in layout.elements.items():
        if not element.exits:
            continue
        starts = set(layout.placed(name))
        for rule in layout.spawn_rules:
            starts |= (
                rule.spawners - blocked if any(t.element == element for t in rule.tokens) else set()
            )
        stuck = {
            cell
            for cell in starts
            if not layout.paths.exits
            & (downstream(layout, {cell}, blocked) if element.falls else {cell})
        }
        if stuck:
            yield f"{name} cannot fall to an exit from {listed(stuck)}; add an exit, or open a way"
