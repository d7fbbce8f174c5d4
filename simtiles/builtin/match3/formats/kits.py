"""What the readers of match-3 kits share."""

from typing import Any

from simtiles.core.text import Grid
from simtiles.documents.fields import Field

NO_LIMIT = 256  # a spawn rule's greatest allowance
# Blocks that break beside any tile that goes, and spreaders that keep off floors.
SPLASHED = {"hit_by": ["neighbor", "blast", "splash", "rainbow_splash"]}
SPREADS_OFF_FLOORS = {"on_calm": {"place": "chocolate", "where": "beside", "on_floors": False}}
CLOCK = {"slot": "rider", "on_break": {"add_seconds": 5}}


def board_side(field: Field) -> int:
    return field.number(3, 16)


def clock_rule(chance: float, deal_chance: float) -> dict[str, Any]:
    """The spawn rule of timed levels, for tiles that add seconds."""
    chances = {"chance": round(chance, 4), "deal_chance": round(deal_chance, 4)}
    return {"piece": ".+clock", "count": NO_LIMIT, **chances}


def in_rows(cells: list[str], columns: int) -> Grid:
    return [cells[start : start + columns] for start in range(0, len(cells), columns)]


def grid_rules(**grids: Grid) -> dict[str, str]:
    """The grids as rules, without those that hold nothing but the default."""
    return {
        key: "\n".join(map(" ".join, grid))
        for key, grid in grids.items()
        if key == "board" or any(text != "." for row in grid for text in row)
    }
