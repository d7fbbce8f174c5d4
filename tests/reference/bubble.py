"""Slow, obvious bubble shooter rules, for property tests to hold the fast engine against.

A cell is (row, column). Rows and y count down from the ceiling, wherever it now is.
Chance comes from outside: chance.color(allowed) gives a letter.
A shot is flown in steps, so that it shares no algebra with an engine that solves for the hit.
"""

import math
from collections import Counter, namedtuple

ROW_HEIGHT = math.sqrt(3) / 2
SLACK = 1e-9  # the rules' tolerance, for both collisions and landing ties
FINE_STEP = 1e-5  # can only skip a graze about 2e-11 deep, which is well inside SLACK
LONG_STEP = 1.0
PRECISION = 1e-12

Shot = namedtuple("Shot", "x y dx dy bounces")


class Bubble:
    def __init__(self, rules, chance):
        self.rules = rules
        self.chance = chance
        self.colors = list("abcdefgh"[: rules["colors"]])
        self.radius = rules["collision"] - SLACK
        self.pushed = 0  # rows added on top
        self.lowered = 0  # rows lost to the ceiling
        self.counters = Counter()
        self.score = 0
        self.moves = 0
        self.combo = 0
        self.end = None

        self.bubbles = {}
        if rules["board"]:
            for r, row in enumerate(rules["board"].strip().splitlines()):
                for c, token in enumerate(row.split()):
                    if token != "-":
                        self.bubbles[r, c] = token
        else:
            for r in range(rules["filled_rows"]):
                self._fill_row(r, self.colors)
        self.counters["bubbles_left"] = len(self.bubbles)

        self.queue = []
        for _ in range(rules["queue"] + 1):
            self._extend_queue()

    def board(self):
        height = max([self._rows_left()] + [r + 1 for r, _ in self.bubbles])
        rows = [self._row(r) for r in range(height)]
        return [" ".join(self.bubbles.get(cell, "-") for cell in row) for row in rows]

    def play(self, angle):
        if self.end:
            raise ValueError(f"the game has ended: {self.end}")
        landed, bounces, _ = self.fly(angle)
        self.moves += 1
        color = self.queue[0]
        self.bubbles[landed] = color

        same = {cell for cell in self.bubbles if self.bubbles[cell] == color}
        group = self._connected({landed}, same)
        popped, dropped = set(), set()
        if len(group) >= self.rules["group_size"]:
            popped = group
            rest = set(self.bubbles) - popped
            dropped = rest - self._connected(rest.intersection(self._row(0)), rest)
        for cell in popped | dropped:
            del self.bubbles[cell]
        played = {
            "cleared": [list(cell) for cell in sorted(popped)],
            "made": [],
            "fired": [],
            "board": self.board(),
            "landed": list(landed),
            "dropped": [list(cell) for cell in sorted(dropped)],
        }

        self.combo = len(popped) + len(dropped)
        self.score += self.rules["pop_score"] * len(popped)
        self.score += self.rules["drop_score"] * len(dropped)
        self.counters.update(popped=len(popped), dropped=len(dropped))
        self.counters.update(misses=int(not popped), bank_shots=int(bounces > 0))
        self._press()
        self.counters["bubbles_left"] = len(self.bubbles)

        if not self.bubbles:
            self.end = "won"
        elif any(r >= self._rows_left() for r, _ in self.bubbles):
            self.end = "overflow"
        elif self.rules["move_limit"] and self.moves >= self.rules["move_limit"]:
            self.end = "moves"
        else:
            self._reload()
        return [played]

    def fly(self, angle):
        """Where a shot would land, its wall bounces, and a margin. The game does not change.

        The margin is a length: how near the shot came to a different result, by just missing or
        just touching a bubble, by stopping at a wall, or by almost tying two landing cells.
        """
        lowest = self.rules["min_angle"] - SLACK
        if not lowest <= angle <= 180 - lowest:
            raise ValueError(f"illegal angle {angle}")
        radians = math.radians(angle)
        depth = self.rules["shooter_depth"] - self.lowered * ROW_HEIGHT
        shot = Shot(self.rules["columns"] / 2, depth, math.cos(radians), -math.sin(radians), 0)

        centers = [self._center(cell) for cell in self.bubbles]
        closest = [math.inf] * len(centers)
        while not self._stopped(shot, centers):
            gaps = [self._gap(shot, center) for center in centers]
            closest = list(map(min, closest, gaps))
            # No bubble can be reached in less than the smallest gap, even off a wall.
            step = max(FINE_STEP, min([LONG_STEP, *gaps]))
            if self._stopped(self._advance(shot, step), centers):
                step = self._bisect(shot, step, centers)
            shot = self._advance(shot, step)

        landed, tie_margin = self._landing(shot)
        wall_margin = min(shot.x - 0.5, self.rules["columns"] - 0.5 - shot.x)
        margin = min([tie_margin, wall_margin, *self._graze_margins(shot, centers, closest)])
        return landed, shot.bounces, margin

    def _rows_left(self):
        return self.rules["rows"] - self.lowered

    def _is_short(self, r):
        return (r + self.pushed) % 2 == 1

    def _row(self, r):
        width = self.rules["columns"] - 1 if self._is_short(r) else self.rules["columns"]
        return [(r, c) for c in range(width)]

    def _center(self, cell):
        r, c = cell
        return c + (1.0 if self._is_short(r) else 0.5), 0.5 + r * ROW_HEIGHT

    def _beside(self, cell):
        # By distance, to avoid a table of offsets: neighbors are 1 apart, the next nearest 1.73.
        rows = range(max(0, cell[0] - 1), cell[0] + 2)
        near = [other for r in rows for other in self._row(r) if other != cell]
        return {other for other in near if math.dist(self._center(cell), self._center(other)) < 1.5}

    def _connected(self, starts, within):
        reached, waiting = set(starts), list(starts)
        while waiting:
            new = (self._beside(waiting.pop()) & within) - reached
            reached |= new
            waiting.extend(new)
        return reached

    def _gap(self, shot, center):
        return math.dist((shot.x, shot.y), center) - self.radius

    def _stopped(self, shot, centers):
        return shot.y <= 0.5 or any(self._gap(shot, center) < 0 for center in centers)

    def _advance(self, shot, length):
        left, right = 0.5, self.rules["columns"] - 0.5
        x, dx, bounces = shot.x + shot.dx * length, shot.dx, shot.bounces
        while not left <= x <= right:
            wall = left if x < left else right
            x, dx, bounces = 2 * wall - x, -dx, bounces + 1
        return Shot(x, shot.y + shot.dy * length, dx, shot.dy, bounces)

    def _bisect(self, shot, step, centers):
        """Shorten a step that ends stopped, until it only just does."""
        free, stopped = 0.0, step
        while stopped - free > PRECISION:
            middle = (free + stopped) / 2
            if self._stopped(self._advance(shot, middle), centers):
                stopped = middle
            else:
                free = middle
        return stopped

    def _graze_margins(self, shot, centers, closest):
        for center, least in zip(centers, closest, strict=True):
            gap = self._gap(shot, center)
            if gap < 0:
                # Touched: roughly how deep would it have gone? Halving finds any size of graze.
                lengths = [0] + [0.5**k for k in range(30)]
                yield max(-self._gap(self._advance(shot, length), center) for length in lengths)
            elif least < gap:  # passed, and left behind
                yield least

    def _landing(self, shot):
        cells = set(self._row(0)).union(*map(self._beside, self.bubbles)) - set(self.bubbles)
        distance = {cell: math.dist((shot.x, shot.y), self._center(cell)) for cell in cells}
        nearest = min(distance.values())
        behind = {cell: distance[cell] - nearest for cell in cells}
        landed = min(cell for cell in cells if behind[cell] <= SLACK)
        # The rules settle a tie, unless it is so near the tolerance that rounding could undo it.
        doubts = [abs(extra - SLACK) for extra in behind.values() if extra > 0.9 * SLACK]
        return landed, min(doubts, default=math.inf)

    def _shot_colors(self):
        if self.rules["shot_colors"] == "on_board":
            return sorted(set(self.bubbles.values()))
        return list(self.colors)

    def _fill_row(self, r, allowed):
        for cell in self._row(r):
            self.bubbles[cell] = self.chance.color(list(allowed))

    def _press(self):
        if self.rules["pressure"] == "none" or not self.bubbles:
            return
        if self.moves % self.rules["pressure_every"] != 0:
            return
        self.counters["rows_added"] += 1
        if self.rules["pressure"] == "ceiling":
            self.lowered += 1
        else:
            self.pushed += 1
            self.bubbles = {(r + 1, c): color for (r, c), color in self.bubbles.items()}
            self._fill_row(0, self._shot_colors())

    def _extend_queue(self):
        number = self.moves + len(self.queue)  # of this shot in the game, from 0
        if number < len(self.rules["refill_queue"]):
            self.queue.append(self.rules["refill_queue"][number])
        else:
            self.queue.append(self.chance.color(self._shot_colors()))

    def _reload(self):
        self.queue.pop(0)
        given = self.moves < len(self.rules["refill_queue"])
        if self.queue and not given and self.queue[0] not in self._shot_colors():
            self.queue[0] = self.chance.color(self._shot_colors())
        self._extend_queue()
