"""Slow, obvious tap-merge rules, for property tests to hold the fast engine against.

A cell is (row, column), with row 0 on top. A tile is an integer.
Chance comes from outside: chance.value(low, top, falling) gives one tile.
"""

from collections import Counter
from itertools import count

MAX_MERGES = 1000
PLAIN_DRAWS = 10


def parse(text):
    rows = text.strip().splitlines()
    return {(r, c): int(token) for r, row in enumerate(rows) for c, token in enumerate(row.split())}


def group_at(tiles, cell):
    group, waiting = {cell}, [cell]
    while waiting:
        r, c = waiting.pop()
        for other in [(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)]:
            if other not in group and tiles.get(other) == tiles[cell]:
                group.add(other)
                waiting.append(other)
    return group


class TapMerge:
    def __init__(self, rules, chance):
        self.rules = rules
        self.chance = chance
        self.rows = range(rules["rows"])
        self.columns = range(rules["columns"])
        self.falling = rules["refill_weights"] == "falling"
        self.queue = list(rules["refill_queue"])
        self.energy = rules["energy"]
        self.counters = Counter()
        self.highest_merged = 0
        self.earned = 0  # the score without the points for unused moves
        self.score = 0
        self.moves = 0
        self.combo = 0
        self.end = None
        if rules["board"]:
            self.tiles = parse(rules["board"])
        else:
            self._deal()
        self._note_highest()

    def board(self):
        return [" ".join(str(self.tiles[r, c]) for c in self.columns) for r in self.rows]

    def play(self, cell):
        cell = tuple(cell)
        if self.end:
            raise ValueError(f"the game has ended: {self.end}")
        if cell not in self.tiles:
            raise ValueError(f"{cell} is off the board")
        self.moves += 1
        energy_before = self.energy
        self.tiles[cell] += 1
        self._note_highest()

        rounds = []
        if self._can_merge(cell):
            while cell is not None and len(rounds) < MAX_MERGES:
                self._change_energy("cascade_energy" if rounds else "merge_energy")
                rounds.append(self._merge(cell))
                cell = self._first_group()
        else:
            self.counters["misses"] += 1
            self._change_energy("miss_energy")

        self.score = self.earned
        self.combo = len(rounds)
        # Before any revive, which is no close call.
        if energy_before == 1 and self.energy > 1:
            self.counters["close_calls"] += 1
        # Only now: a bar that empties in mid-move can still be saved by the cascade.
        self._judge(rounds)
        return rounds

    def goals_left(self):
        """What is left of each goal that is on."""
        goals = self.rules.get("goals") or {}
        left = {}
        if goals.get("score"):
            left["score"] = max(0, goals["score"] - self.earned)
        if goals.get("tile"):
            left["tile"] = max(0, goals["tile"] - self.highest_merged)
        return left

    def _judge(self, rounds):
        limit = self.rules.get("move_limit", 0)
        left = self.goals_left()
        if left and not any(left.values()):
            self.end = "won"
            if limit:
                self.score += self.rules.get("leftover_score", 0) * (limit - self.moves)
            return
        if self.energy == 0 and self.counters["revives_used"] < self.rules.get("revives", 0):
            self._revive()
        if self.energy == 0:
            self.end = "energy"
        elif limit and self.moves >= limit:
            self.end = "moves"
        elif len(rounds) == MAX_MERGES:
            self.end = "capped"

    def _revive(self):
        self.counters["revives_used"] += 1
        wanted = self.rules.get("revive_energy")
        full = self.rules["energy"]
        self.energy = full if wanted is None else min(wanted, full)

    def _deal(self):
        self.tiles = {}
        for r in reversed(self.rows):
            for c in self.columns:
                for draw in count(1):
                    # The range widens, or a narrow one could complete a group for ever.
                    top = self.rules["opening_max"] + max(0, draw - PLAIN_DRAWS)
                    self.tiles[r, c] = self.chance.value(1, top, self.falling)
                    if not self._can_merge((r, c)):
                        break

    def _note_highest(self):
        self.counters["highest"] = max(self.counters["highest"], *self.tiles.values())

    def _can_merge(self, cell):
        return len(group_at(self.tiles, cell)) >= self.rules["group_size"]

    def _first_group(self):
        for c in self.columns:
            for r in reversed(self.rows):
                if self._can_merge((r, c)):
                    return r, c
        return None

    def _change_energy(self, rule):
        wanted = self.energy + self.rules[rule]
        after = max(0, min(wanted, self.rules["energy"]))
        self.counters["energy_gained"] += max(0, after - self.energy)
        self.counters["energy_wasted"] += max(0, wanted - self.rules["energy"])
        self.energy = after

    def _merge(self, cell):
        value = self.tiles[cell]
        group = group_at(self.tiles, cell)
        cleared = group - {cell}
        self.earned += self.rules["tile_score"] * value * len(group)
        self.highest_merged = max(self.highest_merged, value + 1)
        self.counters["merges"] += 1
        for other in cleared:
            del self.tiles[other]
        self.tiles[cell] = value + 1
        self._note_highest()
        self._fall_and_refill()
        self._note_highest()  # refill_floor or refill_queue can bring in a new highest tile
        return {
            "cleared": [list(other) for other in sorted(cleared)],
            "made": [{"cell": list(cell), "tile": str(value + 1)}],
            "fired": [],
            "board": self.board(),
        }

    def _refill_range(self):
        top = max(self.counters["highest"] - self.rules["refill_lag"], self.rules["refill_floor"])
        if self.rules["refill_cap"]:
            top = min(top, self.rules["refill_cap"])
        window = self.rules["refill_window"]
        low = max(1, top - window + 1) if window else 1
        return low, top

    def _fall_and_refill(self):
        low, top = self._refill_range()
        for c in self.columns:
            column = [(r, c) for r in reversed(self.rows)]
            stack = [self.tiles[cell] for cell in column if cell in self.tiles]
            while len(stack) < len(column):
                new = self.queue.pop(0) if self.queue else self.chance.value(low, top, self.falling)
                stack.append(new)
            self.tiles.update(zip(column, stack, strict=True))
