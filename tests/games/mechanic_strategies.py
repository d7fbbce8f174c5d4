"""Match-3 levels that add areas, counters, buried things and things that move to all the rest."""

from collections import defaultdict
from typing import ClassVar

from tests.games.element_strategies import Mechanic
from tests.reference.elements.declarations import read_cell, read_cells
from tests.reference.match3 import parse

SPECIALS = [".-", ".|", ".*", ".^", "@"]
PAIRS = ["line_line", "line_bomb", "bomb_bomb"]
WAYS = ["beside", "beside", "anywhere", "anywhere", "up", "down", "left", "right"]
BRINGS = {"fountain": 1, "moss": 1, "key": 1, "mystery": 2}  # so many more count toward the 16


def name_in(token):
    return token.split("+")[-1].split("=")[0].rstrip("0123456789")


def without(table, *keys):
    return {key: value for key, value in table.items() if key not in keys}


class Mover(Mechanic):
    """Takes a level of `Mechanic` that has no triggers of its own yet, and builds on it."""

    ACTING = 0
    CHANCES: ClassVar = {"on_hit": 0.4, "on_break": 0.5, "on_move": 0.4, "on_calm": 0.15}

    def __init__(self, seed):
        super().__init__(seed)
        # With one built-in element for each slot, most of those in play are invented.
        self.BUILT_IN = {slot: [self.pick(names)] for slot, names in Mechanic.BUILT_IN.items()}
        self.large, self.buried = [], []  # apart from `names`, which `place` draws from
        self.brought = defaultdict(set)  # by each element's triggers

    def token(self, slot):
        token = super().token(slot)
        return self.needs_token("shelf") if name_in(token) == "shelf" else token

    def needs_token(self, name):
        left = sorted(self.up_to(self.declared[name]["needs"], 3))
        return self.pick([name, f"{name}={''.join(left)}"])

    def flow(self, open_cells):
        """Leaves out what could close a loop of nexts."""
        rules = super().flow(open_cells)
        portals = rules.pop("portals", [])
        if "directions" in rules:
            for arrows in ("v^", "<>"):
                rare, usual = sorted(arrows, key=rules["directions"].count)
                rules["directions"] = rules["directions"].replace(rare, usual)
            return rules
        columns = {x: [c for _, c in read_cells(x)] for x in portals}
        return rules | {"portals": [x for x in portals if columns[x][0] < columns[x][1]]}

    def area(self, targets=0.0):
        offsets = [f"{r},{c}" for r in range(-2, 3) for c in range(-2, 3)]
        keys = {
            "square": self.pick([0, 1, 1]),
            "diamond": self.pick([0, 1, 2]),
            "rows": self.up_to([-2, -1, 0, 1], 2),
            "columns": self.up_to([-1, 0, 1, 2], 2),
            "cells": self.up_to(offsets, 4),
        }
        area = {"board": True} if self.sometimes(0.06) else dict(self.up_to(list(keys.items()), 2))
        if self.sometimes(targets):
            return self.pick([area, area, {}]) | {"targets": self.pick([1, 2, 3])}
        return area

    def blasts(self):
        keys = [key for key in ["line", "bomb", "propeller", *PAIRS] if self.sometimes(0.55)]
        entries = {key: self.area(0.85 if key == "propeller" else 0.25) for key in keys}
        for key, entry in entries.items():
            if self.sometimes(0.25):
                entry["twice"] = True
            if key in PAIRS and self.sometimes(0.7):
                entry["from"] = self.pick(["both", "both", "second"])
        return entries

    def placement(self, when):
        slot = self.pick(list(self.names))
        pieces = ["?", "?", self.piece(), self.pick(SPECIALS), self.pick(SPECIALS)]
        only_pieces = self.sometimes(0.55)
        tokens = self.up_to(pieces, 2) if only_pieces else [self.token(slot), self.pick(pieces)]
        tokens = tokens[: self.pick([1, 1, 2])]
        places = ["beside", "anywhere"]
        if when != "on_calm":
            places += ["here", self.area(), self.area(), self.area()]
        table = {"place": tokens if len(tokens) > 1 else tokens[0], "where": self.pick(places)}
        everywhere = table["where"] in ("anywhere", {"board": True})  # would bury the game
        table["count"] = "all" if self.sometimes(0.05 if everywhere else 0.4) else self.pick([1, 2])
        if only_pieces and when != "on_calm" and self.sometimes(0.4):
            table["fire"] = True
        return table

    def table(self, name, when):
        slot = self.declared[name]["slot"]
        damaged = self.pick([*self.names[self.pick(list(self.names))], *self.large])
        offered = ["damage", "place", "place", "place"]
        effects = {"damage": damaged}
        if when != "on_calm":
            effects |= {
                "blast": self.pick(["row", "column", "bomb", *(self.area(0.4) for _ in range(4))]),
                "recolor": self.pick(["random", "random", "random", True]),
                "add_seconds": 1.5,
                "add_moves": self.pick([1, 1, 2]),
            }
            offered += ["blast", "blast", "add_seconds", "add_moves"]
            offered += ["recolor"] * (0 if slot == "piece" else 2)
        if when in ("on_hit", "on_move"):
            alike = self.large if name in self.large else self.names[slot]
            others = [other for other in alike if other != name]
            effects["become"] = self.pick(others or [name])
            offered += ["become"] * (3 if others else when == "on_move")
        if when == "on_move" and name not in self.large:
            effects["move"] = self.pick(WAYS)
            offered += ["move"] * 6
        chosen = self.up_to(offered, 2)
        table = {key: effects[key] for key in effects if key in chosen}
        table |= self.placement(when) if "place" in chosen else {}
        placed = table.get("place", [])
        tokens = [placed] if isinstance(placed, str) else placed
        self.brought[name].update(map(name_in, [*tokens, table.get("become", name)]))
        return table

    def add_triggers(self, name):
        element = self.declared[name]
        lasts = element.get("renews") or element.get("endless")
        chances = {"on_break": 0.7} if name in self.buried else dict(self.CHANCES)
        if element.get("fuse"):
            chances["on_expire"] = 0.7
            if self.sometimes(0.7):
                element["on_expire"] = {}
        for when, chance in chances.items():
            if self.sometimes(chance):
                tables = [self.table(name, when) for _ in range(self.pick([1, 1, 1, 2, 3]))]
                # What outlasts its own blasts tends to feed them for 1,000 rounds, which is slow.
                if lasts and when in ("on_hit", "on_break") and self.sometimes(0.9):
                    tables = [without(x, "blast", "fire") or {"add_moves": 1} for x in tables]
                if when == "on_move":
                    tables[0]["every"] = self.pick([1, 1, 2, 3])
                element[when] = tables if len(tables) > 1 or self.sometimes(0.1) else tables[0]

    def add_causes(self, element):
        causes = ["splash", "rainbow_splash"] + ["collect"] * ("needs" not in element)
        if element["slot"] == "piece" and element.get("swaps"):
            causes.append("swap")
        added = [cause for cause in causes if self.sometimes(0.25)]
        element["hit_by"] = sorted({*element["hit_by"], *added})
        if "collect" in added:
            element["layers"] = self.pick([3, 8, 20])
        on_top = element["slot"] in ("rider", "cover")
        in_the_way = on_top and element["shields"] and not element["hides"]
        if not in_the_way and not element.get("endless") and self.sometimes(0.25):
            element["renews"] = True

    def needy_piece(self):
        hit_by = self.pick([["neighbor"], ["neighbor", "blast"], ["neighbor", "blast"], ["blast"]])
        return {"slot": "piece", "needs": self.up_to(list("abcd"), 4), "hit_by": hit_by, "score": 3}

    def invent(self):
        """Declare the elements that the slots' own do not cover, as far as there is room."""
        used = [name for names in self.names.values() for name in names]
        room = 15 - len(used) - sum(BRINGS.get(name, 0) for name in used)  # one is for a cake
        size = self.pick([[2, 2], [1, 2], [2, 1]])
        fixed = {"size": size, "falls": False, "swaps": False, "exits": False}
        loose = {"falls": True, "swaps": True}
        offered = {
            "shelf": self.needy_piece() | self.pick([{}, loose]),
            "saucer": {"slot": "piece", "hit_by": ["swap"], "layers": self.pick([1, 2])} | loose,
            "timer": {"slot": "rider", "fuse": True, "layers": self.pick([1, 2, 3])},
            "urn": self.element("piece") | fixed | {"layers": self.pick([2, 5])},
            "cupboard": self.needy_piece() | fixed,
            "gnome": {"slot": "buried", "size": self.pick([[2, 1], [1, 2], [2, 2]]), "score": 50},
            "coin": {"slot": "buried"},
        }
        for name in [name for name in offered if self.sometimes(0.35)][: max(room, 0)]:
            element = self.declared[name] = offered[name]
            if element["slot"] == "buried":
                self.buried.append(name)
            elif "size" in element:
                self.large.append(name)
            else:
                self.names[element["slot"]].append(name)

    def take_room(self, name, room):
        """Draw cells for this element out of `room`. None, if it does not fit."""
        height, width = self.declared[name].get("size", [1, 1])
        blocks = [
            {(r + i, c + j) for i in range(height) for j in range(width)} for r, c in sorted(room)
        ]
        cells = self.pick([block for block in blocks if block <= room] or [set()])
        room -= cells
        return cells

    def furnish(self, board, belts):
        """Put the invented pieces and riders on the board, and specials side by side."""
        room = {cell for cell in self.cells if board[cell] == "."}
        for name in self.large:
            token = self.needs_token(name) if "needs" in self.declared[name] else name
            cells = self.take_room(name, room - belts)
            board.update(dict.fromkeys(cells, token))
            room -= cells
        small = [*self.names["piece"], *(f".+{name}" for name in self.names["rider"])]
        for token in [token for token in small if token.removeprefix(".+") in self.declared]:
            for cell in self.up_to(sorted(room), 2) if len(room) > len(self.cells) / 2 else []:
                board[cell] = self.needs_token(token) if token == "shelf" else token
                room.remove(cell)
        self.add_pairs(board)

    def add_pairs(self, board):
        for r, c in self.up_to(self.cells, 5):
            cells = [(r, c), self.pick([(r + 1, c), (r, c + 1)])]
            if all(board.get(cell) == "." for cell in cells):
                board.update({cell: self.pick([*SPECIALS, ".*"]) for cell in cells})

    def bury(self, room, floor):
        """Lay floors, and bury things beneath them: in the grid, by `bury`, or both."""
        floors = [name for name in self.names["floor"] if name != "carpet"]
        grid, drawn = self.grid(0, None), {}
        for name in self.buried * 2 if floors else []:
            if cells := self.take_room(name, room):
                floor.update(dict.fromkeys(cells, self.pick(floors) + "1"))
                # With more than one place, taking the first could leave the next thing no room.
                crowds = name == "gnome" and name in drawn
                if crowds or self.sometimes(0.5):
                    grid.update(dict.fromkeys(cells, name))
                else:
                    drawn[name] = drawn.get(name, 0) + 1
        return {"buried": self.text(grid)} | ({"bury": drawn} if drawn else {})

    def goals_for(self, rules):
        grids = [parse(rules.get(grid, "")) for grid in ("board", "cover", "floor", "buried")]
        there = {name_in(token) for grid in grids for token in grid.values()}
        possible = there.union(*(self.brought[name] for name in there))
        names = [name for names in self.names.values() for name in names]
        names = [name for name in [*names, *self.large] if name in possible]
        breaks = [name for name in names if self.declared.get(name, {}).get("hit_by")]
        breaks += [name for name in names if name in ("jelly", "crate", "barrel", "ice", "lock")]
        found = [name for name in self.buried if name in there or name in rules.get("bury", {})]
        offered = {
            "score": self.pick([2000, 9000]),
            "collect": dict.fromkeys(self.up_to("abcd", 2), self.pick([4, 15, 30])),
            "fire": dict.fromkeys(self.up_to(rules["specials"], 2), self.pick([2, 8])),
            "pairs": {self.pick([*PAIRS, "rainbow_plain"]): 1},
        }
        goals = dict(self.up_to(list(offered.items()), 3))
        leave = [name for name in names if name == "fruit"]
        clear = {name: self.pick([1, "all"]) for name in self.up_to(breaks + leave or [None], 2)}
        clear |= {name: self.pick([1, "all"]) for name in found if self.sometimes(0.7)}
        for name in clear:
            element = self.declared.get(name, {})
            if element.get("renews") or element.get("endless"):
                clear[name] = 3
        if None not in clear and self.sometimes(0.75):
            goals["clear"] = clear
        if breaks and self.sometimes(0.4):
            goals["hits"] = {self.pick(breaks): self.pick([1, 2, 5])}
        return goals | ({"paint": True} if "carpet" in there and self.sometimes(0.6) else {})

    def plain_level(self, rules):
        """`[blasts]` alone: among holes and crates under `past`, or on a board of plain tiles."""
        rules |= {"pairs": self.pick(["classic", "modern", "off"])}
        board = parse(rules.pop("board"))
        if self.sometimes(0.5):
            self.add_pairs(board)
            return rules | {"board": self.text(board)}
        size = {"rows": self.rows, "columns": self.columns}
        return rules | size | {"gravity": self.pick(["past", "flow"])}

    def level(self):
        rules = super().level() | {"blasts": self.blasts()}
        if rules["gravity"] == "past":
            return self.plain_level(rules)
        board, floor = parse(rules["board"]), parse(rules["floor"])
        used = {*board.values(), *(name for names in self.names.values() for name in names)}
        for name in set(self.declared) - used:
            del self.declared[name]
        self.invent()
        for name, element in self.declared.items():
            if name not in ("moss", "timer", *self.buried):
                self.add_causes(element)
            if name not in ("moss", "slab"):
                self.add_triggers(name)
        belts = {read_cell(cell) for belt in rules.get("belts", []) for cell in belt}
        self.furnish(board, belts)
        if belts and self.sometimes(0.7):
            rules["belt_floors"] = True
        if self.buried:
            room = {cell for cell in self.cells if board[cell] not in "#~"}
            rules |= self.bury(room - belts if "belt_floors" in rules else room, floor)
        rules |= {"board": self.text(board), "floor": self.text(floor)}
        rules["move_limit"] = self.pick([0, 0, 4, 7])
        rules["dead_board"] = self.pick(["shuffle", "shuffle", "redeal", rules["dead_board"]])
        return without(rules, "goals") | (
            {"goals": self.goals_for(rules)} if self.sometimes(0.75) else {}
        )
