"""Slow, obvious bubble shooter rules, for property tests to hold the fast engine against.

A cell is (row, column). Rows and y count down from the ceiling, wherever it now is.
Chance comes from outside: chance.color(allowed) gives a letter.
"""

from collections import Counter, namedtuple

from tests.reference.bubble_elements import read_token
from tests.reference.bubble_field import ROW_HEIGHT, Field
from tests.reference.bubble_flight import SLACK, Flight
from tests.reference.bubble_rounds import play_rounds

Queued = namedtuple("Queued", "color given")  # given by refill_queue, and so never redrawn


class Bubble:
    def __init__(self, rules, chance):
        self.rules = rules
        self.chance = chance
        self.colors = list("abcdefgh"[: rules["colors"]])
        self.lowered = 0  # rows lost to the ceiling
        self.counters = Counter()
        self.collected = Counter()
        self.emptied = set()  # cells that some round has emptied
        self.earned = 0  # the score without the points for unused shots
        self.score = 0
        self.moves = 0
        self.combo = 0
        self.charge = 0
        self.end = None

        self.field = Field(rules)
        if rules["board"]:
            self._read_board()
        else:
            for r in range(rules["filled_rows"]):
                self._fill_row(r, self.colors)
        self.has_elements = bool(self.field.elements)
        self.counters["bubbles_left"] = len(self.field.bubbles)

        self.refills = list(rules["refill_queue"])
        self.queued = []
        for _ in range(rules["queue"] + 1):
            self._extend_queue()

    @property
    def queue(self):
        return [bubble.color for bubble in self.queued]

    def board(self):
        return self.field.text(self._rows_left())

    def play(self, angle, swap=False):
        if self.end:
            raise ValueError(f"the game has ended: {self.end}")
        fireball = 0 < self.rules.get("charge_every", 0) <= self.charge
        if swap and not self.rules.get("swap", False):
            raise ValueError("these rules have no swap")
        if swap and fireball:
            raise ValueError("a fireball cannot be swapped")
        landed, bounces, _ = self.fly(angle)

        self.moves += 1
        if swap:
            self.counters["swaps"] += 1
            self.queued[0], self.queued[1] = self.queued[1], self.queued[0]
        color = None if fireball else self.queued[0].color

        rounds, popped, dropped = [], 0, 0
        for played in play_rounds(self.rules, self.field, landed, color):
            self._count(played)
            rounds.append(self._describe(played, landed))
            popped += len(played.popped)
            dropped += len(played.dropped_bubbles)
        self.score = self.earned
        self.combo = popped + dropped
        self.counters.update(popped=popped, dropped=dropped)
        self.counters.update(misses=int(not popped), bank_shots=int(bounces > 0))

        if fireball:
            self.charge = 0
            self.counters["fireballs"] += 1
            if self.rules.get("free_fireball", False):
                self.counters["moves_added"] += 1
        earns = not fireball or self.rules.get("fireball_charges", False)
        if self.rules.get("charge_every", 0) and earns:
            self.charge += int(popped > 0) + int(dropped > 0)

        self._press()
        self.counters["bubbles_left"] = len(self.field.bubbles)
        self._judge()
        if not self.end and not fireball:
            self._reload()
        return rounds

    def fly(self, angle):
        """Where a shot would land, its wall bounces, and a margin. The game does not change.

        The margin is a length: how near the shot came to a different result, by just missing or
        just touching a bubble, by stopping at a wall, or by almost tying two landing cells.
        """
        lowest = self.rules["min_angle"] - SLACK
        if not lowest <= angle <= 180 - lowest:
            raise ValueError(f"illegal angle {angle}")
        return Flight(self.field, self.rules["collision"]).fly(angle, self._shooter_depth())

    def goals_left(self):
        """What is left of each goal that is on."""
        goals = self.rules.get("goals") or {}
        left = {}
        if goals.get("score"):
            left["score"] = max(0, goals["score"] - self.earned)
        collect = goals.get("collect", {})
        if any(collect.values()):
            left["collect"] = sum(max(0, n - self.collected[color]) for color, n in collect.items())
        if goals.get("top"):
            top_row = self.field.row(0)
            wanted = len(top_row) if goals["top"] == "all" else goals["top"]
            left["top"] = max(0, wanted - len(self.emptied.intersection(top_row)))
        for name, wanted in goals.get("clear", {}).items():
            if wanted == "all":
                elements = self.field.elements.values()
                left[name] = sum(element.layers for element in elements if element.name == name)
            elif wanted:
                left[name] = max(0, wanted - self.counters[f"{name}_broken"])
        return left

    def _read_board(self):
        for r, row in enumerate(self.rules["board"].strip().splitlines()):
            for c, token in enumerate(row.split()):
                color, element = read_token(token, self.rules.get("elements", {}))
                if color == ".":
                    color = self.chance.color(list(self.colors))
                if color:
                    self.field.bubbles[r, c] = color
                if element:
                    self.field.elements[r, c] = element

    def _fill_row(self, r, allowed):
        for cell in self.field.row(r):
            self.field.bubbles[cell] = self.chance.color(list(allowed))

    def _rows_left(self):
        return self.rules["rows"] - self.lowered

    def _shooter_depth(self):
        depth = self.rules["shooter_depth"] - self.lowered * ROW_HEIGHT
        gap = self.rules.get("scroll_gap", 0)
        if gap and self.field.occupied():
            _, lowest_y = self.field.center(max(self.field.occupied()))
            return max(depth, lowest_y + gap)
        return depth

    def _count(self, played):
        self.earned += self.rules["pop_score"] * len(played.popped)
        self.earned += self.rules["drop_score"] * len(played.dropped_bubbles)
        self.collected.update(played.popped.values())
        self.collected.update(played.dropped_bubbles.values())
        self.emptied |= played.emptied
        for loss in played.losses:
            self.earned += loss.element.properties["score"] * loss.layers
            self.counters[f"{loss.element.name}_hits"] += loss.layers
        for element in played.broken.values():
            self.counters[f"{element.name}_broken"] += 1

    def _describe(self, played, landed):
        made = sorted(played.made.items())
        described = {
            "cleared": [list(cell) for cell in sorted(played.popped)],
            "made": [{"cell": list(cell), "tile": color} for cell, color in made],
            "fired": [],
            "board": self.board(),
            "landed": list(landed),
            "dropped": [list(cell) for cell in sorted(played.dropped)],
        }
        if self.has_elements:
            described["hit"] = _listed({loss.cell: loss.element for loss in played.losses})
            described["broken"] = _listed(played.broken)
        return described

    def _press(self):
        if self.rules["pressure"] == "none" or not self.field.bubbles:
            return
        if self.moves % self.rules["pressure_every"] != 0:
            return
        self.counters["rows_added"] += 1
        if self.rules["pressure"] == "ceiling":
            self.lowered += 1
        else:
            self.field.push_down()
            self._fill_row(0, self._shot_colors())

    def _judge(self):
        left = self.goals_left()
        won = not any(left.values()) if left else not self.field.bubbles
        limited = self.rules["move_limit"] > 0
        unused = self.rules["move_limit"] + self.counters["moves_added"] - self.moves
        if won:
            self.end = "won"
            if limited:
                self.score += self.rules.get("leftover_score", 0) * unused
        elif any(r >= self._rows_left() for r, _ in self.field.occupied()):
            self.end = "overflow"
        elif limited and unused <= 0:
            self.end = "moves"

    def _shot_colors(self):
        if self.rules["shot_colors"] == "on_board" and self.field.bubbles:
            return sorted(set(self.field.bubbles.values()))
        return list(self.colors)

    def _draw(self):
        return Queued(self.chance.color(self._shot_colors()), given=False)

    def _extend_queue(self):
        if self.refills:
            self.queued.append(Queued(self.refills.pop(0), given=True))
        else:
            self.queued.append(self._draw())

    def _reload(self):
        self.queued.pop(0)
        if self.queued and self.rules.get("redraw", True):
            loaded = self.queued[0]
            if not loaded.given and loaded.color not in self._shot_colors():
                self.queued[0] = self._draw()
        self._extend_queue()


def _listed(elements):
    return [{"cell": list(cell), "element": elements[cell].name} for cell in sorted(elements)]
