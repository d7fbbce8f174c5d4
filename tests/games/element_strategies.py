"""Valid match-3 levels that mix invented elements, built-in ones and every kind of flow."""

import random
from contextlib import suppress
from typing import ClassVar

from simtiles import InputError
from tests.games.strategies import text
from tests.support import scenario_of

FLAGS = {
    "floor": [],
    "piece": ["shields", "falls", "swaps", "stops_lines", "exits"],
    "rider": ["shields", "falls", "swaps", "hides"],
    "cover": ["shields", "falls", "swaps", "hides"],
}


class Inventor:
    """Draws from one seed. Hypothesis's own draws are too slow, and too timid, for whole boards."""

    BUILT_IN: ClassVar = {
        "floor": ["jelly"],
        "piece": ["crate", "rock", "steel", "barrel", "fruit"],
        "rider": ["ice"],
        "cover": ["lock", "honey"],
    }

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.rows, self.columns = (self.pick([3, 5, 6, 6, 7, 7, 8, 9, 16]) for _ in range(2))
        self.cells = [(r, c) for r in range(self.rows) for c in range(self.columns)]
        self.declared, self.names = {}, {}

    def sometimes(self, share=0.3):
        return self.random.random() < share

    def up_to(self, items, most):
        return self.random.sample(items, min(self.random.randint(1, most), len(items)))

    def element(self, slot):
        element = {"slot": slot, "layers": self.pick([1, 1, 2, 3]), "score": self.pick([0, 7])}
        element |= {flag: self.sometimes(0.5) for flag in FLAGS[slot]}
        element["hit_by"] = [c for c in ("match", "neighbor", "blast") if self.sometimes(0.6)]
        if self.sometimes(0.2):
            element["color"] = self.pick("abc")
        if slot in ("rider", "cover") and element["shields"] and not element["hides"]:
            element |= {"hit_by": [*{*element["hit_by"]} - {"match"}, "match"], "color": "any"}
            element["hit_by"].sort()
        return element

    def token(self, slot):
        return self.pick(self.names[slot]) + self.pick(["", "", "", "1", "2", "5", "99"])

    def tile(self):
        return self.pick([".", ".", ".", ".-", ".|", ".*", "a", "b-", "c*"])

    def piece(self):
        return self.pick(
            [self.token("piece"), f"{self.tile()}+{self.token('rider')}", self.tile(), "@"]
        )

    def grid(self, share, make, usual="."):
        return {cell: make() if self.sometimes(share) else usual for cell in self.cells}

    def text(self, grid):
        return text([[grid[r, c] for c in range(self.columns)] for r in range(self.rows)])

    def flow(self, open_cells):
        named = [f"{r},{c}" for r, c in open_cells]
        rules = {"slide": self.pick(["left", "right", "random", "off"])}
        if self.sometimes():
            main = self.pick("v<>^")
            arrows = self.grid(self.pick([0, 0.1, 0.3]), lambda: self.pick("v<>^"), main)
            rules |= {"directions": self.text(arrows), "spawners": "all"}
        if self.sometimes():
            ends = zip(self.up_to(named, 3), self.up_to(named, 3), strict=False)
            rules["portals"] = [f"{near}-{far}" for near, far in ends]
        if self.sometimes():
            pairs = [((r, c), (r + d, c + 1 - d)) for r, c in open_cells for d in (0, 1)]
            walls = self.up_to([pair for pair in pairs if pair[1] in open_cells], 8)
            rules["walls"] = [f"{a[0]},{a[1]}-{b[0]},{b[1]}" for a, b in walls]
        if self.sometimes(0.2):
            rules["spawners"] = self.pick(["all", self.up_to(named, 9)])
        if self.sometimes():
            rules["exits"] = self.up_to(named, 9)
        return rules | {"swap_into_empty": self.sometimes()}

    def spawn_rule(self):
        rule = {"piece": self.piece(), "every": self.pick([1, 2]), "count": self.pick([0, 1, 3])}
        rule |= {"chance": self.pick([1, 1, 0.3, 0])}
        limits = {"total": [1, 4]}
        if rule["piece"] not in (".", "a"):
            limits |= {"least": [1, 2], "most": [1, 3]}
        return rule | {key: self.pick(limits[key]) for key in limits if self.sometimes(0.4)}

    def goals(self):
        name = self.pick([name for names in self.names.values() for name in names])
        offered = [
            ("score", 2000),
            ("collect", {"a": 12, "b": 0}),
            ("clear", {name: self.pick([1, 3, "all"])}),
            ("fire", {self.pick(["line", "bomb", "rainbow"]): self.pick([1, 6])}),
            ("pairs", {self.pick(["line_line", "line_bomb", "rainbow_plain"]): 1}),
        ]
        return dict(self.up_to(offered, 2))

    def level(self):
        for slot, built_in in self.BUILT_IN.items():
            own = {f"{slot}_{letter}": self.element(slot) for letter in "pq"}
            self.declared |= own
            self.names[slot] = self.up_to([*built_in, *own], 3)
        board = self.grid(self.pick([0.05, 0.15, 0.4]), self.piece)
        for cell in self.up_to(self.cells, 6) if self.sometimes(0.7) else ():
            board[cell] = self.pick("#~_")
        open_cells = [cell for cell in self.cells if board[cell] not in "#~"]
        rules = {
            "gravity": "flow",
            "colors": self.pick([5, 6] if len(self.cells) > 80 else [4, 4, 5]),
            "time_limit": self.pick([0, 0, 60]),
            "move_limit": self.pick([0, 7]),
            "leftover_score": 11,
            "combo_bonus": self.pick([0, 5]),
            "opening": self.pick(["clean", "cascade"]),
            "pairs": self.pick(["classic", "modern", "modern", "off"]),
            "dead_board": self.pick(["shuffle", "redeal", "end"]),
            "refill_queue": self.pick([[], list("abcabcbca")]),
            "elements": self.declared,
            "board": self.text(board),
            **self.flow(open_cells),
        }
        for slot in ("cover", "floor"):
            grid = self.grid(self.pick([0, 0.05, 0.25]), lambda slot=slot: self.token(slot))
            rules[slot] = self.text(grid | {c: "." for c in self.cells if c not in open_cells})
        if self.sometimes(0.4):
            rules["spawn"] = {name: self.spawn_rule() for name in self.up_to("xyz", 3)}
        return rules | ({"goals": self.goals()} if self.sometimes(0.5) else {})


class Mechanic(Inventor):
    """Adds elements that act, belts, and modern specials."""

    BUILT_IN: ClassVar = {
        "floor": ["jelly", "carpet", "carpet"],
        "piece": ["crate", "barrel", "fruit", "chocolate", "fountain", "mailbox", "moss"],
        "rider": ["ice", "fuse", "chameleon", "mystery", "key"],
        "cover": ["lock", "honey", "chest"],
    }
    ACTING = 0.25

    def tile(self):
        return self.pick([super().tile(), super().tile(), ".^"])

    def piece(self):
        piece = super().piece()
        return piece if self.colored or piece[1:2] not in tuple("-|*^") else piece[:2]

    def trigger(self, when):
        slot = self.pick(list(self.names))
        effects = {"damage": self.pick(self.names[slot]), "place": self.piece()}
        if self.sometimes(0.5):
            effects["place"] = [self.token(slot), self.piece()][: self.pick([1, 2])]
        if when != "on_calm":
            effects |= {"blast": self.pick(["row", "column", "bomb", "board"])}
            effects |= {"recolor": True, "add_seconds": 1.5}
        places = ["beside", "anywhere"] + ["here", "here"] * (when != "on_calm")
        trigger = dict(self.up_to(list(effects.items()), 2))
        trigger |= {"where": self.pick(places), "count": self.pick([1, 1, 3])}
        return trigger | ({"every": self.pick([1, 2])} if when == "on_move" else {})

    def goals(self):
        goals = super().goals()
        if "carpet" in self.names["floor"] and self.sometimes(0.6):
            goals["paint"] = True
        return goals | ({"fire": {"propeller": 3}} if self.sometimes(0.1) else {})

    def level(self):
        modern = {
            "specials": self.up_to(["line", "bomb", "rainbow", "propeller", "propeller"], 5),
            "propeller_targets": self.pick([1, 2]),
            "bomb_twice": self.sometimes(),
            "special_colors": self.sometimes(0.7),
            "input": self.pick(["swap", "swap", "swap", "tap"]),
            "group_size": self.pick([1, 2, 2, 3]),
            "tap_specials": self.pick([{}, {"line": 3, "bomb": 4, "rainbow": 4, "propeller": 2}]),
            "start_with": self.pick([[], [], ["line", "rainbow", "bomb", "propeller", "line"]]),
        }
        self.colored = modern["special_colors"] and modern["input"] == "swap"
        if self.sometimes(0.1):
            board = self.grid(0.3, lambda: self.pick([self.tile(), self.tile(), "@", "#", "X2"]))
            return {
                "board": self.text(board),
                "colors": 5,
                "time_limit": 0,
                "gravity": "past",
            } | modern
        rules = super().level() | modern
        for element in self.declared.values():
            if element["slot"] in ("piece", "floor"):
                element["endless"] = self.sometimes(0.15)
            for when in ("on_hit", "on_break", "on_move", "on_calm"):
                if self.sometimes(self.ACTING):
                    element[when] = self.trigger(when)
        self.declared["moss"] = {"like": "chocolate", "on_calm": {"count": 2}}
        self.declared["slab"] = self.element("piece") | {
            "size": [1, 2],
            "on_move": self.trigger("on_move"),
        }
        self.declared["slab"] |= {"falls": False, "swaps": False, "exits": False, "layers": 3}
        self.declared["slab"] |= {
            when: self.trigger(when) for when in self.up_to(["on_hit", "on_calm"], 1)
        }
        board = [row.split() for row in rules["board"].splitlines()]
        if self.sometimes():
            row, name = self.random.randrange(self.rows - 1), self.pick(["cake", "cake3", "slab"])
            board[row][1:3] = [name, name]
            if name != "slab":
                board[row + 1][1:3] = [name, name]
        if self.sometimes():
            free = [
                f"{r},{c}"
                for r, c in self.cells
                if board[r][c][:4] not in ("#", "~", "cake", "slab")
            ]
            cells = self.up_to(free, 12)
            rules["belts"] = [belt for belt in (cells[:7], cells[7:]) if belt]
        return rules | {"board": text(board)}


class Tangled(Mechanic):
    """Nearly every element has every trigger, so that they feed each other."""

    ACTING = 0.9


def invented(seed, inventor=Inventor):
    """Some draws hold a loop of nexts, a preset run or a goal with nothing to clear."""
    for attempt in range(200):
        rules = inventor(f"{seed} {attempt}").level()
        with suppress(InputError):
            scenario_of("match3", rules)
            return rules
    raise AssertionError("no valid level was drawn")
