"""Match-3 levels that add the rules in which engines differ to all the rest."""

from tests.games.mechanic_strategies import SPECIALS, Mover, name_in, without
from tests.reference.match3 import parse

HOUSE_RULES = {
    "refill_avoids": ["new_runs", "runs_from_left", "near_spawners", "mirrored"],
    "count_made": [True],
    "special_score": [10, -30],
    "line_direction": ["swipe", "swipe", "across"],
    "specials_per_round": [1, 1, 2],
    "run_with_special": ["only_fires"],
    "blasted_rainbow": ["removed", "stays"],
    "rainbow_only_makes": [["line", "bomb"], ["propeller"], ["line", "bomb", "propeller"]],
    "pairs_chain": [False],
    "propeller_aim": ["blockers"],
    "carried_special_fires": [True],
    "paints_every_run": [True],
}
PAIRS = [(".-", ".-"), (".|", ".|"), (".^", ".^"), (".^", ".|"), (".^", ".*"), ("@", ".*")]


class Kit(Mover):
    """Takes a level of `Mover`, turns on some of these rules, and gives each work to do."""

    def __init__(self, seed):
        super().__init__(seed)
        if self.sometimes():
            self.BUILT_IN["floor"] = ["carpet"]

    def blasts(self):
        entries = super().blasts()
        for key, targets in (("parallel_lines", 0.25), ("propeller_propeller", 0.85)):
            if self.sometimes(0.5):
                entries[key] = self.area(targets) | {"from": self.pick(["both", "second"])}
                entries[key]["twice"] = self.sometimes(0.2)
        return entries

    def placement(self, when):
        table = super().placement(when)
        if table["where"] == "beside" and self.sometimes(0.6):
            table["pick"] = "sideways"
        return table

    def table(self, name, when):
        table = super().table(name, when)
        if ("place" in table or "move" in table) and self.sometimes(0.4):
            table["on_floors"] = False
        # Blasts that set each other off go on for 1,000 rounds, which is slow.
        if when in ("on_hit", "on_break") and self.sometimes(0.7):
            return without(table, "blast", "fire") or {"add_seconds": 1}
        return table

    def add_causes(self, element):
        super().add_causes(element)
        if element["slot"] == "floor" and self.sometimes(0.6):
            others = self.pick([[], [x for x in element["hit_by"] if x not in ("match", "blast")]])
            element["hit_by"] = ["removal", *others]
        if element["slot"] in ("rider", "cover") and element["hides"] and self.sometimes():
            element["hit_by"] = ["removal"]
        if element["slot"] == "piece" and self.sometimes():
            element |= {"hits_floor": True, "shields": False}
        if element["slot"] == "cover" and self.sometimes(0.7):
            element |= {"spares_floor": True, "shields": element["shields"] and self.sometimes()}

    def add_triggers(self, name):
        super().add_triggers(name)
        if "on_calm" in self.declared[name] and self.sometimes(0.7):
            self.declared[name]["calm_after_blast"] = True

    def add_pairs(self, board):
        super().add_pairs(board)
        for r, c in self.up_to(self.cells, 4):
            cells = [(r, c), self.pick([(r + 1, c), (r, c + 1)])]
            if all(board.get(cell) == "." for cell in cells):
                board.update(zip(cells, self.pick(PAIRS), strict=True))

    def spawn_rule(self):
        rule = super().spawn_rule()
        if self.sometimes(0.4):
            bag = [self.piece() for _ in range(self.pick([1, 2, 3, 5]))]
            rule = without(rule, "least", "most") | {"piece": bag}
        if self.sometimes(0.5):
            rule |= {"due": self.pick([1, 4, 12]), "chance": self.pick([0.1, 0.25, 0.5])}
        if self.sometimes(0.5):
            rule["deal_chance"] = self.pick([0.05, 0.2, 1] if "total" in rule else [0.05, 0.2])
            rule["deal_order"] = self.pick(["columns", "rows"])
        return rule

    def change_built_ins(self, rules):
        """Make the jam, the lock and the chocolate of the kits."""
        board, cover, floor = (parse(rules[grid]) for grid in ("board", "cover", "floor"))
        if "carpet" in map(name_in, floor.values()) and self.sometimes(0.7):
            self.declared["carpet"] = {"paints_under": True}
        if self.sometimes(0.4):
            self.declared["lock"] = {"shields": False, "spares_floor": True}
            for cell in self.cells:
                if floor[cell] != "." and board[cell] == "." and self.sometimes():
                    cover[cell] = "lock"
        if self.sometimes(0.4):
            spread = {"pick": self.pick(["sideways", "random"]), "on_floors": self.sometimes(0.6)}
            self.declared["chocolate"] = {
                "calm_after_blast": self.sometimes(0.8),
                "on_calm": spread,
            }
            for cell in self.up_to(self.cells, 5):
                if board[cell] == ".":
                    board[cell] = "chocolate"
        return {"board": self.text(board), "cover": self.text(cover)}

    def walls(self, rules):
        board = parse(rules["board"])
        open_cells = [cell for cell in self.cells if board[cell] not in "#~"]
        # Most are upright, so that the board still fills.
        pairs = [((r, c), self.pick([(r, c + 1)] * 4 + [(r + 1, c)])) for r, c in open_cells]
        walls = [(a, b) for a, b in pairs if b in open_cells and self.sometimes(0.25)]
        return [f"{a[0]},{a[1]}-{b[0]},{b[1]}" for a, b in walls]

    def level(self):
        rules = super().level()
        rules |= {key: self.pick(HOUSE_RULES[key]) for key in HOUSE_RULES if self.sometimes(0.5)}
        if self.sometimes(0.4):
            rules["dead_board"] = "redeal_plain"
        if self.sometimes(0.2):
            weights = [self.pick([1, 2, 3]) for _ in range(rules["colors"] - 1)]
            rules["color_weights"] = [*weights, self.pick([0, 1])]
        if self.sometimes(0.5):
            rules["specials"] = ["line", "bomb", "rainbow", "propeller"][: self.pick([3, 4])]
        if "elements" not in rules:
            return rules
        rules |= self.change_built_ins(rules)
        if self.sometimes(0.4):
            rules |= {"walls": self.walls(rules), "walls_stop_runs": True}
        if self.sometimes():
            specials = {"piece": self.up_to(SPECIALS, 4), "count": 2, "chance": 0.2, "due": 6}
            rules["spawn"] = rules.get("spawn", {}) | {"w": specials}
        return rules
