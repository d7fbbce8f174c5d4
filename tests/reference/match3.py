"""Slow, obvious match-3 rules, for property tests to hold the fast engine against.

A cell is (row, column), with row 0 on top. A tile is its board text: "a", "a-", "a|", "a*", "@".
Chance comes from outside: chance.tile(allowed) gives a color, and chance.below(n) an integer.
"""

from collections import Counter

MAX_ROUNDS = 1000
TRIES = 100
RAINBOW = "@"
KINDS = {"-": "line", "|": "line", "*": "bomb", RAINBOW: "rainbow"}
PAIR_ORDER = ["rainbow", "line", "bomb", "plain"]  # as in the counters' names


def color(tile):
    return None if tile in (None, RAINBOW) else tile[0]


def kind(tile):
    return KINDS.get(tile[-1], "plain")


def beside(cell):
    r, c = cell
    return {(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)}


def fill_order(cells):
    return sorted(cells, key=lambda cell: (cell[1], -cell[0]))


def parse(text):
    rows = text.strip().splitlines() if text else []
    return {(r, c): token for r, row in enumerate(rows) for c, token in enumerate(row.split())}


def runs_through(tiles, cell):
    """The runs, at most one in each direction, that a cell is part of."""
    wanted = color(tiles[cell])
    runs = set()
    for dr, dc in [(0, 1), (1, 0)]:
        line = {cell}
        for sign in (1, -1):
            r, c = cell
            while wanted and color(tiles.get((r + sign * dr, c + sign * dc))) == wanted:
                r, c = r + sign * dr, c + sign * dc
                line.add((r, c))
        if len(line) >= 3:
            runs.add(frozenset(line))
    return runs


def find_runs(tiles):
    return {run for cell in tiles for run in runs_through(tiles, cell)}


def find_groups(runs):
    groups = []
    for run in runs:
        joined = [group for group in groups if any(run & other for other in group)]
        groups = [group for group in groups if group not in joined]
        groups.append([run] + [other for group in joined for other in group])
    return groups


class Match3:
    def __init__(self, rules, chance):
        self.rules = rules
        self.chance = chance
        self.cells = [(r, c) for r in range(rules["rows"]) for c in range(rules["columns"])]
        weights = rules["color_weights"] or [1] * rules["colors"]
        self.colors = ["abcdefgh"[i] for i, weight in enumerate(weights) if weight > 0]
        self.queue = list(rules["refill_queue"])
        preset = parse(rules["board"])
        self.holes = {cell for cell, token in preset.items() if token == "#"}
        self.crates = {cell: int(token[1]) for cell, token in preset.items() if token[0] == "X"}
        self.jelly = Counter({cell: int(digit) for cell, digit in parse(rules["jelly"]).items()})
        self.collected = Counter()
        self.counters = Counter()
        self.score = 0
        self.moves = 0
        self.end = None
        self.shuffled = False
        self.clock = self._milliseconds("time_limit")

        fixed = {cell: token for cell, token in preset.items() if token[0] not in "#X."}
        clean = rules["opening"] == "clean"
        for _ in range(TRIES):
            self._deal(fixed, clean)
            if not clean or not find_runs(self.tiles):
                break
        rounds = self._resolve(swap=())
        self.opening_score = self.score
        self._settle(len(rounds), opening=True)

    def board(self):
        text = dict.fromkeys(self.holes, "#")
        text.update({cell: f"X{layers}" for cell, layers in self.crates.items()})
        text.update(self.tiles)
        return self._rows(text)

    def jelly_rows(self):
        return self._rows(self.jelly)

    def goals_left(self):
        goals = self.rules["goals"] or {}
        left = {}
        if goals.get("score"):
            left["score"] = max(0, goals["score"] - (self.score - self.opening_score))
        if goals.get("collect"):
            left["collect"] = sum((Counter(goals["collect"]) - self.collected).values())
        if goals.get("jelly"):
            left["jelly"] = sum(self.jelly.values())
        if goals.get("crates"):
            left["crates"] = sum(self.crates.values())
        return left

    def legal(self):
        swaps = [(a, b) for a in self.tiles for b in beside(a) if a < b and b in self.tiles]
        return sorted((a, b) for a, b in swaps if self._is_pair(a, b) or self._makes_run(a, b))

    def play(self, first, second):
        first, second = tuple(first), tuple(second)
        if self.end:
            raise ValueError(f"the game has ended: {self.end}")
        legal = self.legal()
        if (first, second) not in legal and (second, first) not in legal:
            raise ValueError(f"illegal swap {first}-{second}")
        self.counters["legal_moves"] += len(legal)
        self.moves += 1
        self._spend("think_seconds")
        self._spend("swap_seconds")
        self.tiles[first], self.tiles[second] = self.tiles[second], self.tiles[first]
        rounds = self._resolve(swap=(first, second))
        self._settle(len(rounds), opening=False)
        return rounds

    def _rows(self, values):
        columns = range(self.rules["columns"])
        return [" ".join(str(values[r, c]) for c in columns) for r in range(self.rules["rows"])]

    def _milliseconds(self, rule):
        return round(self.rules[rule] * 1000)

    def _spend(self, rule):
        self.clock -= self._milliseconds(rule)
        self.counters["seconds"] += self._milliseconds(rule)

    def _tile_cells(self):
        return fill_order(set(self.cells) - self.holes - set(self.crates))

    def _deal(self, fixed, clean):
        self.tiles = dict(fixed)
        for cell in self._tile_cells():
            if cell in fixed:
                continue
            allowed = self.colors
            if clean:
                safe = [x for x in allowed if not runs_through({**self.tiles, cell: x}, cell)]
                allowed = safe or allowed
            self.tiles[cell] = self.chance.tile(list(allowed))

    def _is_pair(self, a, b):
        kinds = {kind(self.tiles[a]), kind(self.tiles[b])}
        return "rainbow" in kinds or ("plain" not in kinds and self.rules["pairs"] != "off")

    def _makes_run(self, a, b):
        after = {**self.tiles, a: self.tiles[b], b: self.tiles[a]}
        return bool(runs_through(after, a) or runs_through(after, b))

    def _resolve(self, swap):
        """Play rounds until the board is at rest. The opening is a cascade with no swap."""
        rounds = []
        while len(rounds) < MAX_ROUNDS:
            played = self._round(len(rounds) + 1, () if rounds else swap, opening=not swap)
            if played is None:
                break
            rounds.append(played)
        return rounds

    def _round(self, number, swap, opening):
        # No tile leaves the board until every hit is known, so scan order cannot matter.
        in_runs, blasted, fired, made = set(), set(), set(), {}
        if swap and self._is_pair(*swap):
            blasted, fired = self._pair(*swap)
        else:
            runs = find_runs(self.tiles)
            if not runs:
                return None
            in_runs = set().union(*runs)
            for group in find_groups(runs):
                if tile := self._special_for(group):
                    made[self._place_for(group, swap)] = tile
        while True:
            hit = (in_runs | blasted) & set(self.tiles)
            waiting = [cell for cell in hit - fired if kind(self.tiles[cell]) != "plain"]
            if not waiting:
                break
            cell = min(waiting)
            fired.add(cell)
            blasted |= self._blast(cell)
        cleared = hit - set(made)

        each = self.rules["tile_score"] + self.rules["combo_bonus"] * (number - 1)
        self.score += each * len(cleared)
        self._spend("round_seconds")
        self.clock += self._milliseconds("special_seconds") * len(fired)
        if opening:
            self.counters["opening_rounds"] += 1
        else:
            self.counters.update(rounds=1, cleared=len(cleared), fired=len(fired))
            self.counters.update(f"made_{kind(tile)}" for tile in made.values())
            if number > 1:
                self.counters["made_in_cascade"] += len(made)
            self.collected.update(color(self.tiles[cell]) for cell in cleared)
            self.jelly -= Counter(hit)  # Counter subtraction stops at zero
            for cell in list(self.crates):
                if cell in blasted or beside(cell) & in_runs:
                    self.crates[cell] -= 1
                    if self.crates[cell] == 0:
                        del self.crates[cell]

        for cell in cleared:
            del self.tiles[cell]
        self.tiles.update(made)
        self._fall_and_refill()
        return {
            "cleared": [list(cell) for cell in sorted(cleared)],
            "made": [{"cell": list(cell), "tile": made[cell]} for cell in sorted(made)],
            "fired": [list(cell) for cell in sorted(fired)],
            "board": self.board(),
        }

    def _special_for(self, group):
        enabled = self.rules["specials"]
        letter = color(self.tiles[min(group[0])])
        fours = [run for run in group if len(run) >= 4]
        if "rainbow" in enabled and any(len(run) >= 5 for run in group):
            return RAINBOW
        if "bomb" in enabled and len(group) > 1:
            return letter + "*"
        if "line" in enabled and fours:
            horizontal = any(min(run)[0] == max(run)[0] for run in fours)
            along = self.rules["line_direction"] == "along"
            return letter + ("-" if horizontal == along else "|")
        return None

    def _place_for(self, group, swap):
        cells = set().union(*group)
        swapped = [cell for cell in swap if cell in cells]
        crossings = [cell for cell in cells if sum(cell in run for run in group) > 1]
        return min(swapped or crossings or cells, key=lambda cell: (-cell[0], cell[1]))

    def _blast(self, cell):
        """The cells that the special on this cell hits when it fires by itself."""
        tile = self.tiles[cell]
        if kind(tile) == "line":
            return self._band(cell, tile[-1], 0)
        if kind(tile) == "bomb":
            return self._bomb(cell, self.rules["bomb_radius"])
        present = sorted({color(other) for other in self.tiles.values()} - {None})
        return self._of_color(present[self.chance.below(len(present))]) if present else set()

    def _band(self, center, direction, reach):
        axis = 0 if direction == "-" else 1
        return {cell for cell in self.cells if abs(cell[axis] - center[axis]) <= reach}

    def _bomb(self, center, radius):
        distance = sum if self.rules["bomb_shape"] == "diamond" else max
        r0, c0 = center
        return {(r, c) for r, c in self.cells if distance([abs(r - r0), abs(c - c0)]) <= radius}

    def _of_color(self, letter):
        return {cell for cell, tile in self.tiles.items() if color(tile) == letter}

    def _pair(self, first, second):
        """The cells a pair hits, and its specials that are spent without a blast of their own."""
        both = {first, second}
        a, b = sorted(both, key=lambda cell: PAIR_ORDER.index(kind(self.tiles[cell])))
        kinds = (kind(self.tiles[a]), kind(self.tiles[b]))
        self.counters.update(["pairs", "pair_" + "_".join(kinds)])
        if kinds == ("rainbow", "rainbow"):
            return set(self.cells), both
        if kinds[0] == "rainbow":
            letter = color(self.tiles[b])
            targets = self._of_color(letter)
            for cell in fill_order(targets):
                if kinds[1] == "line":
                    self.tiles[cell] = letter + "-|"[self.chance.below(2)]
                elif kinds[1] == "bomb":
                    self.tiles[cell] = letter + "*"
            return both | targets, {a}
        if self.rules["pairs"] == "classic":
            if kinds == ("line", "bomb"):
                return both | self._band(a, self.tiles[a][-1], 1), both
            return both, set()  # each fires as usual
        if kinds == ("bomb", "bomb"):
            return both | self._bomb(second, self.rules["bomb_radius"] + 1), both
        reach = 1 if kinds == ("line", "bomb") else 0
        return both | self._band(second, "-", reach) | self._band(second, "|", reach), both

    def _fall_and_refill(self):
        before, self.tiles = self.tiles, {}
        cells = self._tile_cells()
        for c in range(self.rules["columns"]):
            column = [cell for cell in cells if cell[1] == c]  # bottom up
            stack = [before[cell] for cell in column if cell in before]
            while len(stack) < len(column):
                new = self.queue.pop(0) if self.queue else self.chance.tile(list(self.colors))
                stack.append(new)
            self.tiles.update(zip(column, stack, strict=True))

    def _settle(self, rounds, opening):
        """Decide whether the game goes on, reviving a dead board if need be."""
        self.shuffled = False
        capped = rounds == MAX_ROUNDS
        left = self.goals_left()
        if not opening and left and not any(left.values()):
            self.end = "won"
            return
        if self.rules["time_limit"] and self.clock <= self._milliseconds("think_seconds"):
            self.end = "time"
            return
        if not capped and not self.legal():
            if not opening:
                self.counters["dead_boards"] += 1
            if not self._revive():
                self.end = "stuck"
                return
            self.shuffled = not opening
        if self.rules["move_limit"] and self.moves >= self.rules["move_limit"]:
            self.end = "moves"
        elif capped:
            self.end = "capped"

    def _revive(self):
        if self.rules["dead_board"] == "end":
            return False
        shuffles = TRIES if self.rules["dead_board"] == "shuffle" else 0
        for attempt in range(shuffles + TRIES):
            if attempt < shuffles:
                self._shuffle()
            else:
                self._deal({}, clean=True)
            if not find_runs(self.tiles) and self.legal():
                return True
        return False

    def _shuffle(self):
        cells = sorted(self._tile_cells(), key=lambda cell: cell[::-1])  # by column, top down
        for i in range(len(cells) - 1, 0, -1):
            a, b = cells[i], cells[self.chance.below(i + 1)]
            self.tiles[a], self.tiles[b] = self.tiles[b], self.tiles[a]
