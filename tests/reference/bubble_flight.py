"""Where a bubble shooter's shot lands.

A shot is flown in steps, so that it shares no algebra with an engine that solves for the hit.
"""

import math
from collections import namedtuple

SLACK = 1e-9  # the rules' tolerance, for both collisions and landing ties
FINE_STEP = 1e-5  # can only skip a graze about 2e-11 deep, which is well inside SLACK
LONG_STEP = 1.0
PRECISION = 1e-12

Shot = namedtuple("Shot", "x y dx dy bounces")


class Flight:
    def __init__(self, field, collision):
        self.field = field
        self.radius = collision - SLACK
        self.left, self.right = 0.5, field.width - 0.5
        self.centers = [field.center(cell) for cell in field.occupied()]

    def fly(self, angle, depth):
        radians = math.radians(angle)
        shot = Shot(self.field.width / 2, depth, math.cos(radians), -math.sin(radians), 0)

        closest = [math.inf] * len(self.centers)
        while not self._stopped(shot):
            gaps = [self._gap(shot, center) for center in self.centers]
            closest = list(map(min, closest, gaps))
            # Nothing can be reached in less than the smallest gap, even off a wall.
            step = max(FINE_STEP, min([LONG_STEP, *gaps]))
            if self._stopped(self._advance(shot, step)):
                step = self._bisect(shot, step)
            shot = self._advance(shot, step)

        landed, tie_margin = self._landing(shot)
        wall_margin = min(shot.x - self.left, self.right - shot.x)
        margin = min([tie_margin, wall_margin, *self._graze_margins(shot, closest)])
        return landed, shot.bounces, margin

    def _gap(self, shot, center):
        return math.dist((shot.x, shot.y), center) - self.radius

    def _stopped(self, shot):
        return shot.y <= 0.5 or any(self._gap(shot, center) < 0 for center in self.centers)

    def _advance(self, shot, length):
        x, dx, bounces = shot.x + shot.dx * length, shot.dx, shot.bounces
        while not self.left <= x <= self.right:
            wall = self.left if x < self.left else self.right
            x, dx, bounces = 2 * wall - x, -dx, bounces + 1
        return Shot(x, shot.y + shot.dy * length, dx, shot.dy, bounces)

    def _bisect(self, shot, step):
        """Shorten a step that ends stopped, until it only just does."""
        free, stopped = 0.0, step
        while stopped - free > PRECISION:
            middle = (free + stopped) / 2
            if self._stopped(self._advance(shot, middle)):
                stopped = middle
            else:
                free = middle
        return stopped

    def _graze_margins(self, shot, closest):
        for center, least in zip(self.centers, closest, strict=True):
            gap = self._gap(shot, center)
            if gap < 0:
                # Touched: roughly how deep would it have gone? Halving finds any size of graze.
                lengths = [0] + [0.5**k for k in range(30)]
                yield max(-self._gap(self._advance(shot, length), center) for length in lengths)
            elif least < gap:  # passed, and left behind
                yield least

    def _landing(self, shot):
        field, occupied = self.field, self.field.occupied()
        cells = set(field.row(0)).union(*map(field.beside, occupied)) - occupied
        distance = {cell: math.dist((shot.x, shot.y), field.center(cell)) for cell in cells}
        nearest = min(distance.values())
        behind = {cell: distance[cell] - nearest for cell in cells}
        landed = min(cell for cell in cells if behind[cell] <= SLACK)
        # The rules settle a tie, unless it is so near the tolerance that rounding could undo it.
        doubts = [abs(extra - SLACK) for extra in behind.values() if extra > 0.9 * SLACK]
        return landed, min(doubts, default=math.inf)
