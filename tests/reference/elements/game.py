"""Slow, obvious match-3 rules with declared elements, for tests to hold the fast engine against.

Chance comes from outside: chance.tile(allowed) gives a color, chance.below(n) an integer, and
chance.uniform() a fraction.
"""

from collections import Counter

from tests.reference.elements.blasts import Blasts
from tests.reference.elements.board import Board
from tests.reference.elements.dealing import Dealer
from tests.reference.elements.declarations import read_cells, with_defaults
from tests.reference.elements.flow import Flow, Past
from tests.reference.elements.rounds import Round
from tests.reference.elements.spawning import Spawning
from tests.reference.match3 import MAX_ROUNDS, TRIES, beside, color, kind, runs_through


class Game:
    def __init__(self, rules, chance):
        self.rules = rules = with_defaults(rules)
        self.chance = chance
        self.board = board = Board(rules)
        self.gravity = Flow(rules, board, chance) if rules["gravity"] == "flow" else Past(board)
        self.blasts = Blasts(rules, board, chance)
        self.dealer = Dealer(rules, board, chance)
        self.spawning = Spawning(rules, board, chance)
        self.counters = Counter()
        self.collected = Counter()
        self.fired = Counter()
        self.score = 0
        self.goal_score = 0  # without the opening's points, or those for unused moves
        self.moves = 0
        self.end = None
        self.shuffled = False
        self.clock = self._milliseconds("time_limit")
        self._open()

    def grids(self):
        return self.board.grids()

    def legal(self):
        cells = self.board.cells
        swaps = [(a, b) for a in cells for b in beside(a) & cells if a < b and self._allows(a, b)]
        return sorted(f"{a[0]},{a[1]}-{b[0]},{b[1]}" for a, b in swaps)

    def play(self, move):
        if self.end:
            raise ValueError(f"the game has ended: {self.end}")
        legal = self.legal()
        if move not in legal and "-".join(reversed(move.split("-"))) not in legal:
            raise ValueError(f"illegal swap {move}")
        self.counters["legal_moves"] += len(legal)
        self.moves += 1
        self.spawning.begin_move(self.moves)
        self._spend("think_seconds")
        self._spend("swap_seconds")
        swap = read_cells(move)
        self.board.swap(*swap)
        rounds = []
        self._play_rounds(rounds, swap)
        self._judge(rounds)
        return rounds

    def goals_left(self):
        goals = self.rules["goals"]
        left = {}
        if "score" in goals:
            left["score"] = max(0, goals["score"] - self.goal_score)
        if "collect" in goals:
            left["collect"] = sum((Counter(goals["collect"]) - self.collected).values())
        if "jelly" in goals:
            left["jelly"] = sum(self.board.layers_of("jelly"))
        if "crates" in goals:
            left["crates"] = sum(self.board.layers_of("crate"))
        for name, wanted in goals.get("clear", {}).items():
            if wanted == "all":
                left[name] = sum(self.board.layers_of(name))
            else:
                left[name] = max(0, wanted - self.counters[f"{name}_broken"])
        for name, wanted in goals.get("fire", {}).items():
            left[f"fire_{name}"] = max(0, wanted - self.fired[name])
        for name, wanted in goals.get("pairs", {}).items():
            left[f"pair_{name}"] = max(0, wanted - self.counters[f"pair_{name}"])
        return left

    @property
    def _opening(self):
        return self.moves == 0

    def _milliseconds(self, rule):
        return round(self.rules[rule] * 1000)

    def _spend(self, rule):
        self.clock -= self._milliseconds(rule)
        self.counters["seconds"] += self._milliseconds(rule)

    def _open(self):
        if self.rules["opening"] == "clean":
            self._move_pieces()
            self.dealer.deal_without_runs()
        else:
            self.dealer.deal()
            self._settle()
        rounds = []
        self._play_rounds(rounds)
        self._judge(rounds)

    def _allows(self, a, b):
        board = self.board
        if board.parted(a, b) or not (self._takes_part(a) and self._takes_part(b)):
            return False
        if self.blasts.pair_kinds(a, b):
            return True
        if board.shown_color(a) and board.shown_color(a) == board.shown_color(b):
            return False  # a run that stands already is not made by the swap
        board.swap(a, b)
        shown = board.shown_colors()
        board.swap(a, b)
        return bool(runs_through(shown, a) or runs_through(shown, b))

    def _takes_part(self, cell):
        if self.board.has_piece(cell):
            return self.board.can("swaps", cell)
        return self.rules["swap_into_empty"] and not self.board.element("cover", cell)

    def _play_rounds(self, rounds, swap=()):
        """Add rounds to those of this move until the board is at rest."""
        while len(rounds) < MAX_ROUNDS:
            judged = Round(self.rules, self.board, self.chance, swap, self._opening)
            if not judged.does_anything():
                return
            hit, broken = judged.apply()
            broken += self._settle()
            self._count(judged, len(rounds) + 1, hit, broken)
            rounds.append(_trace(judged, hit, broken) | self.grids())
            swap = ()

    def _move_pieces(self):
        self.spawning.begin_settling()
        new_piece = (lambda cell: ".") if self._opening else self.spawning.new_piece
        return self.gravity.settle(new_piece, self._opening)

    def _settle(self):
        exited = self._move_pieces()
        self.dealer.refill()
        return exited

    def _count(self, judged, number, hit, broken):
        each = self.rules["tile_score"] + self.rules["combo_bonus"] * (number - 1)
        points = each * len(judged.cleared)
        points += sum(self.rules["elements"][name]["score"] for _, name in hit)
        self.score += points
        self._spend("round_seconds")
        self.clock += self._milliseconds("special_seconds") * len(judged.fired)
        if self._opening:
            self.counters["opening_rounds"] += 1
            return
        self.goal_score += points
        self.collected.update(color(judged.removed[cell]) for cell in judged.cleared)
        self.fired.update(kind(judged.removed[cell]) for cell in judged.fired)
        self.counters.update(rounds=1, cleared=len(judged.cleared), fired=len(judged.fired))
        self.counters.update(f"made_{kind(tile)}" for tile in judged.made.values())
        if number > 1:
            self.counters["made_in_cascade"] += len(judged.made)
        if judged.pair:
            self.counters.update(["pairs", "pair_" + "_".join(judged.pair)])
        self.counters.update(f"{name}_hits" for _, name in hit)
        self.counters.update(f"{name}_broken" for _, name in broken)

    def _goals_met(self):
        left = self.goals_left()
        return bool(left) and not any(left.values())

    def _judge(self, rounds):
        """Decide whether the game goes on, reviving a dead board if need be."""
        self.shuffled = False
        capped = len(rounds) == MAX_ROUNDS
        limit = self.rules["move_limit"]
        if not self._opening and self._goals_met():
            self.end = "won"
            if limit:
                self.score += self.rules["leftover_score"] * (limit - self.moves)
            return
        if self.rules["time_limit"] and self.clock <= self._milliseconds("think_seconds"):
            self.end = "time"
            return
        if not capped and not self.legal():
            if not self._opening:
                self.counters["dead_boards"] += 1
            if not self._revive():
                self.end = "stuck"
                return
            self.shuffled = not self._opening
        if limit and self.moves >= limit:
            self.end = "moves"
        elif capped:
            self.end = "capped"

    def _revive(self):
        if self.rules["dead_board"] == "end":
            return False
        shuffles = TRIES if self.rules["dead_board"] == "shuffle" else 0
        for attempt in [self.dealer.shuffle] * shuffles + [self.dealer.redeal] * TRIES:
            attempt()
            if not self.dealer.loose_tile_in_run() and self.legal():
                return True
        return False


def _trace(judged, hit, broken):
    return {
        "cleared": [list(cell) for cell in sorted(judged.cleared)],
        "made": [{"cell": list(cell), "tile": tile} for cell, tile in sorted(judged.made.items())],
        "fired": [list(cell) for cell in sorted(judged.fired)],
        "hit": [{"cell": list(cell), "element": name} for cell, name in sorted(hit)],
        "broken": [{"cell": list(cell), "element": name} for cell, name in sorted(broken)],
    }
