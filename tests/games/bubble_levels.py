"""Valid levels of the bubble shooter, which mix all its rules."""

from random import Random

from simtiles.builtin.bubble.level.board import floating, read_cells
from simtiles.builtin.bubble.level.elements import Catalog, ElementTable

OWN = {
    "stone": {"score": 7},
    "pet": {"score": 50},
    "mine": {"like": "bomb", "layers": 2, "score": 3, "on_break": {"radius": 3}},
    "shell": {"like": "ice", "hit_by": ["neighbor", "touch"], "on_break": {"blast": "row"}},
    "cocoon": {"like": "mimic", "hit_by": ["touch", "blast"], "on_break": {"blast": "ring"}},
    "fog": {"like": "cloud", "shields": True, "takes_shot": True, "on_break": {"blast": "color"}},
    "hook": {"like": "anchor", "hit_by": ["neighbor"], "worth": -2.0},
}
PIECES = "stone steel anchor mimic bomb lightning prism mine cocoon hook"
RIDERS = "ice cloud pet shell fog"
CATALOG = Catalog({name: ElementTable(**table) for name, table in OWN.items()})
CHOICES = {
    "group_size": (2, 4),
    "shot_colors": ("any",),
    "collision": (0.6, 0.82),
    "min_angle": (2, 30),
    "visible_rows": (1, 2, 4),
    "charge_every": (1, 3),
    "charge_radius": (1, 4),
    "free_fireball": (True,),
    "fireball_charges": (True,),
    "move_limit": (3, 7),
    "leftover_score": (100,),
    "swap": (True,),
    "redraw": (False,),
    "refill_queue": (list("abh"), list("bbaacab")),
}


def bubble_level(seed):
    chance = Random(seed)
    rules = {key: chance.choice(some) for key, some in CHOICES.items() if chance.random() < 0.4}
    rules |= {
        "elements": OWN,
        "angle_step": chance.choice((7, 2.5)),
        "colors": chance.randint(2, 4),
    }
    rules["queue"] = chance.choice((1, 2) if "swap" in rules else (0, 1, 2))
    rules["odd_rows"] = chance.choice(("short", "full"))
    height = chance.choice((1, 2, 3, 4, 6, 8, 33))
    columns = chance.choice((2, 5) if height > 8 else (2, 3, 5, 8, 30 if height < 3 else 6))
    cells = _board(chance, rules, height, columns)
    if chance.random() < 0.4:
        rules |= {"scroll_gap": chance.choice((2, 5.5)), "shooter_depth": chance.choice((1, 4, 9))}
        rules |= chance.choice(({}, {"rows": height + 1}))
    else:
        rules["rows"] = height + chance.choice((0, 1, 4))
        rules["shooter_depth"] = 0.5 + (rules["rows"] - 1) * 0.8661 + chance.choice((0.7, 2.3, 6))
        rules["pressure"] = chance.choice(("none", "none", "row", "ceiling"))
        rules["pressure_every"] = chance.choice((1, 2, 3))
    return rules | _goals(chance, rules, cells)


def _board(chance, rules, height, columns):
    pieces, riders = (
        chance.sample(names.split(), chance.randint(0, 3)) for names in (PIECES, RIDERS)
    )
    colors = [*"abc"[: rules["colors"]], "."]

    def token():
        color, layers = chance.choice(colors), chance.choice(("", "", "1", "2"))
        others = [*(name + layers for name in pieces), *(f"{color}+{r}{layers}" for r in riders)]
        return chance.choice([color] * 8 + ["-", *others])

    short = rules["odd_rows"] == "short"
    grid = [[token() for _ in range(columns - short * (row % 2))] for row in range(height)]
    grid[0][0] = "a"
    while loose := floating(cells := read_cells(grid, CATALOG)):
        grid[loose[0]][loose[1]] = "-"
    rules["board"] = "\n".join(map(" ".join, grid))
    return cells


def _goals(chance, rules, cells):
    names = sorted({token.element.name for token in cells.values() if token.element})
    offered = {
        "score": chance.choice((60, 400)),
        "collect": {"a": chance.choice((2, 9))},
        "clear": {name: chance.choice((1, "all")) for name in names[:2]},
        "top": 0 if rules.get("pressure") == "row" else chance.choice((1, 2, "all")),
    }
    goals = {key: goal for key, goal in offered.items() if goal and chance.random() < 0.4}
    return {"goals": goals} if goals else {}
