"""What a landed shot does to the field, round by round. The game does the scoring."""

from collections import namedtuple

Loss = namedtuple("Loss", "cell element layers")


def play_rounds(rules, field, landed, color):
    """Yield each round as it ends. A fireball has None for its color."""
    touched = field.beside(landed)
    matched, blast = set(), set()
    if color is None:
        blast = field.within_steps(landed, rules.get("charge_radius", 2))
    elif not touched & field.having("takes_shot"):
        field.bubbles[landed] = color
        matched = _matched(rules, field, [landed])

    while True:
        played = Round(field)
        played.play(touched, matched, blast)
        yield played
        touched = set()
        matched = _matched(rules, field, [cell for cell in played.made if cell in field.bubbles])
        if not matched and not played.blasting:
            return
        blast = set()
        for cell, on_break in played.blasting.items():
            blast |= _blast(rules, field, cell, on_break, color)


def _matched(rules, field, starts):
    matched = set()
    for cell in starts:
        group = field.connected({cell}, field.of_color(field.bubbles[cell]))
        if len(group) >= rules["group_size"]:
            matched |= group
    return matched


def _blast(rules, field, cell, on_break, color):
    if on_break["blast"] == "ring":
        return field.within_steps(cell, on_break["radius"])
    if on_break["blast"] == "row":
        return set(field.row(cell[0]))
    visible_rows = rules.get("visible_rows", 0)
    first_in_view = field.height() - visible_rows if visible_rows else 0
    return {(r, c) for r, c in field.of_color(color) if r >= first_in_view}


class Round:
    def __init__(self, field):
        self.field = field
        self.popped = {}  # cell: color
        self.made = {}  # cell: color
        self.dropped_bubbles = {}  # cell: color
        self.dropped = set()  # pieces too
        self.emptied = set()
        self.losses = []  # an element that is hit and then drops has two
        self.broken = {}  # cell: element
        self.blasting = {}  # cell: the on_break of what broke there

    def play(self, touched, matched, blast):
        field = self.field
        before = field.occupied()

        for cell in (matched | blast) - field.having("shields"):
            if cell in field.bubbles:
                self.popped[cell] = field.bubbles.pop(cell)

        neighbors = set().union(*map(field.beside, self.popped))
        reach = {"touch": touched, "match": matched, "blast": blast, "neighbor": neighbors}
        for cell, element in list(field.elements.items()):
            if cell in self.popped:
                self._take_layers(cell, element.layers)
            elif any(cell in reach[cause] for cause in element.properties["hit_by"]):
                self._take_layers(cell, 1)

        # Before the drops, since what drops is broken but does not act.
        for cell, element in self.broken.items():
            self._act(cell, element.properties["on_break"])

        self._drop(self._loose())
        self._drop(self._lone_anchors())
        self.emptied = before - field.occupied()

    def _take_layers(self, cell, layers):
        element = self.field.elements[cell]
        element.layers -= layers
        self.losses.append(Loss(cell, element, layers))
        if element.layers == 0:
            self.broken[cell] = self.field.elements.pop(cell)

    def _act(self, cell, on_break):
        if on_break["blast"]:
            self.blasting[cell] = on_break
        if on_break["place"] == "popped":
            popped_beside = self.field.beside(cell) & set(self.popped)
            if popped_beside:
                color = self.popped[min(popped_beside)]
                self.field.bubbles[cell] = color
                self.made[cell] = color

    def _loose(self):
        occupied = self.field.occupied()
        holds = occupied.intersection(self.field.row(0)) | self.field.having("anchors")
        return occupied - self.field.connected(holds, occupied)

    def _lone_anchors(self):
        occupied = self.field.occupied()
        below_top = self.field.having("anchors") - set(self.field.row(0))
        return {cell for cell in below_top if not self.field.beside(cell) & occupied}

    def _drop(self, cells):
        for cell in cells:
            self.dropped.add(cell)
            if cell in self.field.bubbles:
                self.dropped_bubbles[cell] = self.field.bubbles.pop(cell)
            if cell in self.field.elements:
                self._take_layers(cell, self.field.elements[cell].layers)
