"""Slow, obvious match-3 rules with declared elements, for tests to hold the fast engine against.

Chance comes from outside: chance.tile(allowed) gives a color, chance.below(n) an integer,
and chance.uniform() a fraction. chance.boost(n) and chance.bury(n) have streams of their own.
"""

from collections import Counter

from tests.reference.elements import notation, triggers
from tests.reference.elements.board import Board
from tests.reference.elements.burying import bury
from tests.reference.elements.dealing import Dealer
from tests.reference.elements.declarations import read_cell, read_cells, with_defaults
from tests.reference.elements.effects import Effects
from tests.reference.elements.firing import Carried
from tests.reference.elements.flow import Flow, Past
from tests.reference.elements.goals import Goals
from tests.reference.elements.moves import Moves
from tests.reference.elements.rounds import Round
from tests.reference.elements.runs import is_horizontal
from tests.reference.elements.spawning import Spawning
from tests.reference.elements.tiles import color, kind
from tests.reference.match3 import MAX_ROUNDS, TRIES


class Game:
    def __init__(self, rules, chance):
        self.rules = rules = with_defaults(rules)
        self.chance = chance
        self.board = board = Board(rules)
        self.gravity = Flow(rules, board, chance) if rules["gravity"] == "flow" else Past(board)
        self.dealer = Dealer(rules, board, chance)
        self.spawning = Spawning(rules, board, chance)
        self.counters = Counter()
        self.goals = Goals(rules, board, self.counters)
        self.carried = Carried()
        self.disturbed = set()  # the elements whose `on_calm` this move has held back
        self.swipe = None  # the sign of a line that clears the way that this move's swap went
        self.score = 0
        self.moves = 0
        self.moves_added = 0  # counted even where there is no limit to raise
        self.needed_limit = 0
        self.end = None
        self.shuffled = False
        self.clock = self._milliseconds("time_limit")
        self._open()

    def grids(self):
        return notation.grids(self.board)

    def _has_move(self):
        return any(Moves(self.rules, self.board).legal())

    def legal(self):
        moves = Moves(self.rules, self.board).legal()
        return sorted("-".join(f"{r},{c}" for r, c in move) for move in moves)

    def play(self, move):
        if self.end:
            raise ValueError(f"the game has ended: {self.end}")
        legal = self.legal()
        if move not in legal and "-".join(reversed(move.split("-"))) not in legal:
            raise ValueError(f"illegal move {move}")
        self.counters["legal_moves"] += len(legal)
        self.moves += 1
        self.needed_limit = max(self.needed_limit, self.moves - self.moves_added)
        self.spawning.begin_move(self.moves)
        self._spend("think_seconds")
        self._spend("swap_seconds")
        self.disturbed = set()
        cells = read_cells(move)
        self.swipe = None
        if len(cells) == 2:
            self.board.swap(*cells)
            self.swipe = "-" if is_horizontal(cells) else "|"
        rounds = []
        self._play_rounds(rounds, cells)
        for phase in (self._turn_belts, self._let_elements_act):
            if self.goals.met() or len(rounds) == MAX_ROUNDS:
                break
            phase()
            self._count_damage([], self._settle())
            self._play_rounds(rounds)
        self._judge(rounds)
        return rounds

    def goals_left(self):
        return self.goals.left()

    @property
    def _opening(self):
        return self.moves == 0

    def _milliseconds(self, rule):
        return round(self.rules[rule] * 1000)

    def _spend(self, rule):
        self.clock -= self._milliseconds(rule)
        self.counters["seconds"] += self._milliseconds(rule)

    def _open(self):
        bury(self.rules, self.board, self.chance)
        self.spawning.deal(self.gravity.exits)
        if self.rules["opening"] == "clean":
            self._move_pieces()
            self.dealer.deal_without_runs()
        else:
            self.dealer.deal()
            self._settle()
        rounds = []
        self._play_rounds(rounds)
        self.dealer.add_boosters()
        self._judge(rounds)

    def _play_rounds(self, rounds, move=()):
        """Add rounds to those of this move until the board is at rest."""
        level = self.rules, self.board, self.chance, self.goals
        while len(rounds) < MAX_ROUNDS:
            carried = self._take_carried()
            judged = Round(*level, self.gravity.nexts, move, self.swipe, carried, self._opening)
            if not judged.does_anything():
                return
            hit, broken = judged.apply()
            self.carried.cells |= judged.firing.again
            self.disturbed |= judged.hit_beside_run
            self._count_round(judged, len(rounds) + 1)  # first, as a "?" asks what is still needed
            effects = Effects(*level)
            triggers.after_damage(effects, hit, broken)
            exited = self._settle()
            self._count_damage(hit, broken + exited)
            self._count_effects(effects)
            trace = _trace(judged, hit + effects.hit, broken + effects.broken + exited)
            rounds.append(trace | self.grids())
            move = ()

    def _take_carried(self):
        carried, self.carried = self.carried, Carried()
        carried.cells.update(self.board.lit)
        self.board.lit.clear()
        return carried

    def _turn_belts(self):
        for belt in self.rules["belts"]:
            self.board.turn_belt([read_cell(text) for text in belt], self.rules["belt_floors"])

    def _let_elements_act(self):
        effects = Effects(self.rules, self.board, self.chance, self.goals)
        triggers.after_move(effects, self.moves, self.disturbed)
        self._count_effects(effects)

    def _move_pieces(self):
        self.spawning.begin_settling()
        new_piece = (lambda cell: ".") if self._opening else self.spawning.new_piece
        return self.gravity.settle(new_piece, self._opening)

    def _settle(self):
        exited = self._move_pieces()
        self.dealer.refill()
        return exited

    def _count_round(self, judged, number):
        each = self.rules["tile_score"] + self.rules["combo_bonus"] * (number - 1)
        specials = [cell for cell in judged.counted if kind(judged.removed[cell]) != "plain"]
        points = each * len(judged.counted) + self.rules["special_score"] * len(specials)
        self.score += points
        self._spend("round_seconds")
        self.clock += self._milliseconds("special_seconds") * len(judged.fired)
        if self._opening:
            self.counters["opening_rounds"] += 1
            return
        self.goals.score += points
        self.goals.collected.update(color(judged.removed[cell]) for cell in judged.counted)
        self.goals.fired.update(kind(judged.removed[cell]) for cell in judged.fired)
        self.counters.update(rounds=1, cleared=len(judged.cleared), fired=len(judged.fired))
        self.counters.update(f"made_{kind(tile)}" for tile in judged.made.values())
        if number > 1:
            self.counters["made_in_cascade"] += len(judged.made)
        if judged.pair:
            self.counters.update(["pairs", "pair_" + "_".join(judged.pair)])

    def _count_damage(self, hit, broken):
        points = sum(self.rules["elements"][name]["score"] for name, _ in hit)
        self.score += points
        self.goals.score += points
        self.disturbed |= triggers.disturbed_by(self.board, hit)
        self.counters.update(f"{name}_hits" for name, _ in hit)
        self.counters.update(f"{name}_broken" for name, _ in broken)

    def _count_effects(self, effects):
        self._count_damage(effects.hit, effects.broken)
        self.carried.cells |= effects.blast
        self.carried.targets += effects.targets
        self.moves_added += effects.moves
        self.clock += effects.milliseconds

    def _judge(self, rounds):
        """Decide whether the game goes on, reviving a dead board if need be."""
        self.shuffled = False
        capped = len(rounds) == MAX_ROUNDS
        limit = self.rules["move_limit"] + self.moves_added if self.rules["move_limit"] else 0
        if not self._opening and self.goals.met():
            self.end = "won"
            if limit:
                self.score += self.rules["leftover_score"] * (limit - self.moves)
            return
        if any(fuse.layers == 0 for fuse in self.board.fuses().values()):
            self.end = "fuse"
            return
        if self.rules["time_limit"] and self.clock <= self._milliseconds("think_seconds"):
            self.end = "time"
            return
        if not capped and not self._has_move():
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
            if not self.dealer.loose_tile_in_run() and self._has_move():
                return True
        return False


def _listed(reports):
    entries = sorted((cells[0], name) for name, cells in reports)
    return [{"cell": list(cell), "element": name} for cell, name in entries]


def _trace(judged, hit, broken):
    return {
        "cleared": [list(cell) for cell in sorted(judged.cleared)],
        "made": [{"cell": list(cell), "tile": tile} for cell, tile in sorted(judged.made.items())],
        "fired": [list(cell) for cell in sorted(judged.fired)],
        "hit": _listed(hit),
        "broken": _listed(broken),
    }
