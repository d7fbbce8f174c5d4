"""What the goals still want."""

from collections import Counter

SHORTHANDS = {"jelly": "jelly", "crates": "crate"}  # each means "all" of an element


class Goals:
    def __init__(self, rules, board, counters):
        self.goals = rules["goals"]
        self.board = board
        self.counters = counters
        self.collected = Counter()
        self.fired = Counter()
        self.score = 0  # without the opening's points, or those for unused moves

    def left(self):
        goals = self.goals
        left = {}
        if "score" in goals:
            left["score"] = max(0, goals["score"] - self.score)
        if "collect" in goals:
            left["collect"] = sum(self.colors_needed().values())
        for goal, name in SHORTHANDS.items():
            if goal in goals:
                left[goal] = self._to_clear(name, "all")
        for name, wanted in goals.get("clear", {}).items():
            left[name] = self._to_clear(name, wanted)
        for name, wanted in goals.get("hits", {}).items():
            left[f"hits_{name}"] = self._to_hit(name, wanted)
        for name, wanted in goals.get("fire", {}).items():
            left[f"fire_{name}"] = max(0, wanted - self.fired[name])
        for name, wanted in goals.get("pairs", {}).items():
            left[f"pair_{name}"] = max(0, wanted - self.counters[f"pair_{name}"])
        if "paint" in goals:
            left["paint"] = sum(not self.board.painted(cell) for cell in self.board.cells)
        return left

    def met(self):
        left = self.left()
        return bool(left) and not any(left.values())

    def colors_needed(self):
        return Counter(self.goals.get("collect", {})) - self.collected

    def elements_needed(self):
        wants = [(name, "all") for goal, name in SHORTHANDS.items() if goal in self.goals]
        wants += self.goals.get("clear", {}).items()
        needed = {name for name, wanted in wants if self._to_clear(name, wanted)}
        hits = self.goals.get("hits", {})
        return needed | {name for name, wanted in hits.items() if self._to_hit(name, wanted)}

    def specials_needed(self):
        left = self.left()
        kinds = {name for name in self.goals.get("fire", {}) if left[f"fire_{name}"]}
        for name in self.goals.get("pairs", {}):
            if left[f"pair_{name}"]:
                kinds.update(name.split("_"))
        return [name for name in ("line", "bomb", "rainbow", "propeller") if name in kinds]

    def _to_hit(self, name, wanted):
        return max(0, wanted - self.counters[f"{name}_hits"])

    def _to_clear(self, name, wanted):
        if wanted != "all":
            return max(0, wanted - self.counters[f"{name}_broken"])
        layers = self.board.layers_of(name)
        return len(layers) if self.board.elements[name]["fuse"] else sum(layers)
