"""`refill_avoids`: new tiles that would complete a run are drawn again."""

from collections import Counter

from tests.reference.elements.declarations import dealt_colors
from tests.reference.elements.paths import Paths, step
from tests.reference.elements.runs import joined
from tests.reference.elements.tiles import color

LEFT, RIGHT, BELOW, ABOVE = (0, -1), (0, 1), (1, 0), (-1, 0)


class Avoiding:
    def __init__(self, rules, board, chance):
        self.rules = rules
        self.avoids = "nothing" if rules["input"] == "tap" else rules["refill_avoids"]
        self.board = board
        self.chance = chance
        self.colors = dealt_colors(rules)
        self.spawners = Paths(rules, board).spawners if self.avoids == "near_spawners" else ()

    def redraw(self, new, drawn):
        """`new` tiles have just been colored, in fill order. `drawn` are not from the queue."""
        if self.avoids == "nothing":
            return
        if self.avoids == "mirrored":
            self._draw_by_mirror(drawn)
        if self.avoids == "near_spawners":
            entered = self._draw_as_they_enter(drawn)
            drawn = [cell for cell in drawn if cell not in entered]
        for cell in drawn:
            i = new.index(cell)
            allowed = list(self.colors)
            while allowed and self._barred(cell, earlier=new[:i], later=new[i + 1 :]):
                allowed.remove(self.board.shown_color(cell))
                self._draw(cell, allowed)

    def _draw(self, cell, allowed):
        self.board.set_color(cell, self.chance.tile(list(allowed or self.colors)))

    def _draw_by_mirror(self, drawn):
        for cell in drawn:
            self.board.set_color(cell, ".")
        for r, c in drawn:
            looks_at = [(c, r + 1)]
            if c > 1:
                looks_at.append((c - 1, r))
            if c < self.board.columns - 1:
                looks_at.append((c + 1, r))
            barred = {color(self.board.tiles.get(cell)) for cell in looks_at}
            self._draw((r, c), [letter for letter in self.colors if letter not in barred])

    def _draw_as_they_enter(self, drawn):
        def stack(cell):
            return [cell, *stack(step(cell, BELOW))] if cell in drawn else []

        def shown(cell, time):
            """Each stack of new tiles slides in from its top, a cell at a time."""
            if cell not in drawn:
                return color(self.board.tiles.get(cell))
            top = cell
            while step(top, ABOVE) in drawn:
                top = step(top, ABOVE)
            inside, depth = stack(top)[-time:], cell[0] - top[0]
            return color(self.board.tiles[inside[depth]]) if depth < len(inside) else None

        stacks = {cell: stack(cell) for cell in drawn if cell in self.spawners}
        entered, done = {cell for cells in stacks.values() for cell in cells}, set()
        for cell in entered:
            self.board.set_color(cell, ".")
        for time in range(1, self.board.rows + 1):
            for spawner, cells in stacks.items():
                if time > len(cells) or cells[-time] in done:
                    continue
                counts = Counter()
                for way in (BELOW, ABOVE, RIGHT, LEFT):
                    counts[shown(step(spawner, way), time)] = 1
                    counts[shown(step(step(spawner, way), way), time)] += 1
                allowed = [letter for letter in self.colors if counts[letter] < 2]
                self._draw(cells[-time], allowed if len(allowed) > 1 else self.colors)
                done.add(cells[-time])
        return entered

    def _barred(self, cell, earlier, later):
        for way in (LEFT, RIGHT, BELOW, ABOVE):
            near = step(cell, way)
            far = step(near, way)
            if near in later or far in later or not self._is_run(cell, near, far):
                continue
            if near in earlier and far in earlier:
                return True
            if self.avoids == "runs_from_left" and way == LEFT:
                return True
        return False

    def _is_run(self, a, b, c):
        letters = {self.board.shown_color(cell) for cell in (a, b, c)}
        alike = len(letters) == 1 and None not in letters
        return alike and joined(self.rules, a, b) and joined(self.rules, b, c)
