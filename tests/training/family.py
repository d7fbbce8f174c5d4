"""A wide family of synthetic levels, on which the shipped weights are fitted."""

import random
from contextlib import suppress

from simtiles import InputError
from tests.support import scenario_of

MODERN = {"pairs": "modern", "bomb_shape": "square", "line_direction": "across"}
EVERY_SPECIAL = ["line", "bomb", "rainbow", "propeller"]
STYLES = [
    {},
    MODERN | {"bomb_radius": 1},
    MODERN | {"bomb_radius": 1, "bomb_twice": True},
    MODERN | {"bomb_radius": 1, "specials": EVERY_SPECIAL},
    MODERN | {"specials": EVERY_SPECIAL, "special_colors": False},
    MODERN | {"specials": EVERY_SPECIAL, "special_colors": False, "slide": "random"},
    {"input": "tap", "bomb_shape": "square", "bomb_radius": 1},
]
ELEMENTS = {
    "egg": {"slot": "piece", "falls": True, "swaps": True},
    "painted_box": {"like": "crate", "color": "a"},
    "brittle": {"like": "crate", "hit_by": ["neighbor", "blast", "splash"]},
    "shelf": {"slot": "piece", "needs": ["a", "b", "c"]},
    "cupboard": {"slot": "piece", "size": [2, 2], "layers": 6},
    "gnome": {"slot": "buried", "size": [2, 1]},
    "curtain": {"slot": "cover", "hides": True, "hit_by": ["collect"], "color": "b", "layers": 15},
    "hat": {
        "slot": "piece",
        "layers": 2,
        "renews": True,
        "on_break": {"place": "egg", "where": "anywhere"},
    },
    "well": {
        "slot": "piece",
        "endless": True,
        "on_hit": {"place": "h", "where": "anywhere", "count": 3},
    },
    "keg": {"slot": "piece", "layers": 2, "on_break": {"blast": "row"}},
    "furball": {
        "like": "ice",
        "hides": True,
        "hit_by": ["neighbor", "blast"],
        "on_move": {"move": "beside"},
    },
}


class Draft:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick, self.between = self.random.choice, self.random.randint
        self.rows, self.columns = self.pick([7, 8, 9, 9, 9]), self.pick([7, 8, 9, 9, 9])
        self.grids = {"board": {}, "cover": {}, "floor": {}}
        self.goals, self.rules = {"clear": {}}, dict(self.pick(STYLES))
        self.rules["colors"] = self.pick([4, 5] if "input" in self.rules else [4, 5, 5, 5, 6])

    def region(self, most, top=2):
        """Some mirrored cells: a band, a block, the corners, or a scatter."""
        rows, half = range(top, self.rows), range((self.columns + 1) // 2)
        row, column = self.pick(rows), self.pick(half)
        cells = self.pick(
            [
                [(r, c) for r in reversed(rows) for c in half],
                [(r, c) for r in rows[row - top :] for c in half],
                sorted(
                    ((r, c) for r in rows for c in half),
                    key=lambda x: abs(x[0] - row) + abs(x[1] - column),
                ),
                sorted(((r, c) for r in rows for c in half), key=lambda x: x[1] - x[0]),
                self.random.sample([(r, c) for r in rows for c in half], len(rows) * len(half)),
            ]
        )[: self.between(max(most // 6, 1), max(most // 2, 1))]
        return sorted({*cells, *((r, self.columns - 1 - c) for r, c in cells)})

    def put(self, grid, name, most, layers=1, top=2):
        board, token = (
            self.grids["board"],
            name + (str(self.between(1, layers)) if layers > 1 else ""),
        )
        for cell in self.region(most, top):
            if board.get(cell, "")[:1] not in ("#", "~") and cell not in self.grids[grid]:
                self.grids[grid][cell] = token

    def want(self, name, amount="all", share=1.0):
        if self.random.random() < share:
            self.goals["clear"][name] = amount

    def jelly(self):
        self.put("floor", "jelly", 50, 2, top=0)
        self.want("jelly")

    def blockers(self):
        name = self.pick(
            ["crate", "crate", "brittle", "rock", "barrel", "egg", "painted_box", "keg"]
        )
        self.put("board", name, 10 if name in ("rock", "painted_box", "keg") else 26, 3)
        self.want(name, share=0.6)

    def covers(self):
        name = self.pick(["lock", "lock", "honey", "curtain"])
        self.put("cover", name, 20, 1 if name == "curtain" else 2, top=4)
        self.want(name, share=0.4)

    def riders(self):
        name = self.pick(["ice", "furball"])
        self.put("board", f".+{name}", 12, 2)
        self.want(name)

    def collect(self):
        self.goals["collect"] = dict.fromkeys("abc"[: self.between(1, 3)], self.between(20, 60))

    def score(self):
        self.goals["score"] = self.between(3, 9) * 1000

    def fruit(self):
        self.want("fruit", self.between(2, 4))
        self.rules["spawn"] = {"more": {"piece": "fruit", "least": 1, "most": 2, "every": 3}}

    def chocolate(self):
        self.put("board", "chocolate", 14, top=4)
        self.want("chocolate", share=0.4)

    def fuses(self):
        rule = {"piece": f".+fuse{self.between(7, 12)}", "most": 2, "every": 4}
        self.rules["spawn"] = self.rules.get("spawn", {}) | {"fuses": rule}

    def keys(self):
        self.put("cover", "chest", 12, 3, top=5)
        self.rules["spawn"] = {"keys": {"piece": ".+key", "least": 2}}
        self.want("chest")

    def large(self):
        name, row = self.pick(["cake", "cupboard"]), self.between(3, self.rows - 2)
        for column in (0, 1, self.columns - 2, self.columns - 1):
            self.grids["board"] |= {(row, column): name, (row + 1, column): name}
        self.want(name)

    def givers(self):
        name = self.pick(["mailbox", "hat", "well", "shelf"])
        self.put("board", name, 6, top=4)
        if name == "well":
            self.goals["collect"] = {"h": self.between(9, 21)}
        else:
            self.want(*{"mailbox": (name, 18), "hat": ("egg", 5), "shelf": (name,)}[name])

    def paint(self):
        self.grids["floor"].clear()
        self.goals["clear"].pop("jelly", None)
        self.put("floor", "carpet", 40, top=0)
        self.goals["paint"] = True

    def buried(self):
        self.put("floor", "jelly", 70, 2, top=0)
        self.rules["bury"] = {"gnome": self.between(2, 4)}
        self.want("gnome")

    def specials(self):
        fire = {"fire": {self.pick(["line", "line", "bomb"]): self.between(3, 7)}}
        self.goals |= self.pick([fire, {"pairs": {self.pick(["line_line", "line_bomb"]): 1}}])

    def level(self):
        if self.random.random() < 0.7:
            self.put("board", self.pick("#~~"), 14, top=0)
        usual = [self.jelly] * 6 + [self.blockers] * 6 + [self.collect, self.covers, self.fruit] * 3
        rarer = [self.riders, self.score, self.chocolate, self.fuses, self.keys, self.large]
        rarer += [self.givers, self.givers, self.paint, self.buried, self.specials, self.score]
        for mechanic in self.random.sample(usual + rarer, self.between(1, 4)):
            mechanic()
        for key, cells in self.grids.items():
            rows = ([cells.get((r, c), ".") for c in range(self.columns)] for r in range(self.rows))
            self.rules[key] = "\n".join(map(" ".join, rows))
        return self.rules | {"goals": self.goals, "elements": ELEMENTS}


def level(number):
    """With no move limit. It has no likely mistake, but may still be too hard to use."""
    for attempt in range(100):
        rules = Draft(f"{number} {attempt}").level()
        with suppress(InputError):
            scenario = scenario_of("match3", rules)
            if not scenario.game.concerns(scenario.setups[0].rules):
                return rules
    raise AssertionError("no valid level was drawn")
