"""Match-3, following a log."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import AfterValidator, Field

from simtiles.builtin.common.goal_places import ELEMENT_EVENTS, GOAL_KEYS, PLENTY
from simtiles.builtin.common.goals import LETTERS
from simtiles.builtin.match3 import constants
from simtiles.builtin.match3.batch import Match3Batch
from simtiles.builtin.match3.engine import moves
from simtiles.builtin.match3.level.layout import GRIDS
from simtiles.builtin.match3.level.outline import top_lefts
from simtiles.builtin.match3.level.vocabulary import EMPTY, GAP, HOLE, JELLY
from simtiles.builtin.match3.rules import MAX_QUEUE, Match3Rules
from simtiles.builtin.match3.trace import log_checks
from simtiles.builtin.match3.trace.log_checks import opening_rules, read_token
from simtiles.core.batch import END, RESOLVING, WON, Json
from simtiles.core.cells import pack_cells
from simtiles.core.errors import InputError
from simtiles.core.follower import CELL, Chance, Follower
from simtiles.core.streams import EFFECTS, TILES
from simtiles.core.text import Grid, Memo, split_rows, write_grid

_COLOR_NUMBERS = bytes.maketrans(LETTERS.encode(), bytes(range(len(LETTERS))))
_Seconds = Annotated[float, Field(ge=-1e9, le=1e9)] | None


def _rows_or_none(value: Any) -> list[str] | None:
    """A client may have a `jelly` of its own that is no grid."""
    is_grid = isinstance(value, list) and all(isinstance(row, str) for row in value)
    return write_grid(split_rows("\n".join(value))) if is_grid else None


class Match3Follower(Follower[Match3Batch]):
    MOVE = re.compile(f"{CELL}(-{CELL})?")
    TILE = re.compile("[a-h]")
    TOKEN = r"\S+"
    NOTES = ("seconds_left", "shuffled", "goals_left", "jelly", "moves_added")
    RUNNING = ("score", "seconds_left", "goals_left", "moves_added")
    OF_ONE_MOVE = ("shuffled",)
    TRACED_MOVE_KEYS = ("hit", "broken")
    TRACED_ROUND_KEYS = ("before",)
    GAME_KEYS: ClassVar = {"seconds_left": _Seconds}
    MOVE_KEYS: ClassVar = {
        "seconds_left": _Seconds,
        "shuffled": bool,
        "jelly": Annotated[Any, AfterValidator(_rows_or_none)],
        **GOAL_KEYS,
    }
    GRIDS = GRIDS
    EVENTS: ClassVar = {**Follower.EVENTS, **ELEMENT_EVENTS}
    GIVEN = (*Follower.GIVEN, "start_with")
    FALLS = True

    def __init__(self, batch: Match3Batch) -> None:
        super().__init__(batch)
        self._rules, self._layout = batch.rules, batch.rules.layout
        self._read = {grid: Memo(partial(read_token, batch, grid)) for grid in GRIDS}
        self._grids, self._lost_count = tuple(batch.position()), False
        self.move_limit, self._redealt = self._rules.move_limit or None, False
        self._queued, self._planes = batch.word_of("queued"), self.game["planes"]
        self.adds_moves = self._rules.adds_moves
        self._dealt = {*self._rules.dealt, *self._rules.refill_queue}
        # What these may still make is lost with any move that is not followed to its end.
        spawning = enumerate(rule.given for rule in self._layout.spawn_rules)
        self._limited = {i: s.count for i, s in spawning if s.total is not None or s.every > 1}
        # So is it with the opening, if the log's deal may have used up more or less than ours.
        self._deals_from_a_total = any(
            rule.given.deal_chance and rule.given.total is not None
            for rule in self._layout.spawn_rules
        )

    @classmethod
    def fit(cls, rules: Match3Rules, log: Json) -> Json:
        return opening_rules(rules, log, cls.read_rows)

    def tidy(self, key: str, rows: Sequence[str]) -> Grid:
        return [[self._read[key][text][0] for text in row] for row in self.read_rows(key, rows)]

    def stored_position(self) -> bytes:
        return bytes(self._planes.tobytes())

    def begin(self, log: Json) -> set[str]:
        rules, game = self._rules, self.game
        self.words[:], self._lost_count = 0, False
        self.supply(rules.refill_queue)
        self.batch.deal(self.live)
        for key in self._grids:  # a log may leave out the level's own covers and floors
            if key not in log:
                if key == "buried" and self._layout.bury:
                    raise InputError("buried: this level buries things at random; log where")
                log[key] = self.batch.position()[key]
        drew = self.words[TILES] or self.words[EFFECTS]
        if rules.opening == "clean" or rules.input == "tap" or not drew:
            return set()
        # The deal's own cascades scored, and took time. If the log does not say, guess at none.
        goals = game["left"].copy()
        unknown = self.adopt(log) - {"goals_left", "moves_added"}
        game["left"], game["moves_added"] = goals, 0
        if "seconds_left" in unknown:
            game["clock"] = round(rules.time_limit * 1000)
        return unknown

    def place(self, position: Json) -> bool:
        layout, columns = self._layout, [[0] * 16 for _ in self.game["planes"]]
        for key in self._grids:
            grid = split_rows("\n".join(position.get(key, ())))
            if [len(row) for row in grid] != [layout.columns] * layout.rows:
                return False
            for row, tokens in enumerate(grid):
                for column, text in enumerate(tokens):
                    planes = self._read[key][text][1]
                    is_cell = (row, column) in layout.cells
                    if key == "board" and (is_cell == (text in (HOLE, GAP))):
                        return False
                    if planes is None or (key == "board" and text == EMPTY and not layout.flows):
                        return False
                    for plane in planes if is_cell else ():
                        columns[plane][column] |= 1 << row
        for name, element in layout.elements.items():
            if element.slot == "buried":
                plane = self.batch.numbering.plane[name]
                cells = {(r, c) for r, c in layout.cells if (columns[plane][c] >> r) & 1}
                corners, broken = top_lefts(dict.fromkeys(cells), element.size)
                if broken:
                    return False
                columns[plane] = pack_cells(corners)
        self.game["planes"] = columns
        self._find_moves()
        return True

    def _find_moves(self) -> None:
        moves.refresh_moves(self.batch.games, self.batch.packed, self.batch.level, self.live)

    def resume(self, position: Json) -> bool:
        if not self._rules.is_plain:
            self.game["carried"] = self.game["carried_targets"] = 0
            if self._limited and (self.game["moves"] or self._deals_from_a_total):
                # Allow all that they could, so that no piece is missing when ours makes none.
                self._lost_count, self.game["spawning"]["made"] = True, 0
                self.game["spawning"]["allowance"][[*self._limited]] = [*self._limited.values()]
        return super().resume(position)

    def adopt(self, values: Json) -> set[str]:
        unknown, rules, game = super().adopt(values), self._rules, self.game
        if rules.time_limit:
            seconds = values.get("seconds_left")
            game["clock"] = PLENTY if seconds is None else round(seconds * 1000)
            unknown |= {"seconds_left"} if seconds is None else set()
        return unknown | self.batch.goals.adopt(game, values, shown=("clear_all", "paint"))

    def values(self, keys: Collection[str]) -> Json:
        ours = super().values(keys)
        if "jelly" in keys and "jelly" not in ours:
            ours["jelly"] = write_grid(self.batch.observe(self.live)[JELLY][0].astype(str).tolist())
        return ours

    def hangs_on(self, unsure: set[str], is_last_move: bool) -> bool:
        """A win skips belts and acts, and pays for moves left. No board is revived after an end."""
        end = int(self.words[END])
        if "goals_left" in unsure:
            pays = self._rules.leftover_score and not self.words[RESOLVING]
            if end == WON or (is_last_move and (self.batch.phase_began or pays or self.shuffled())):
                return True
        if end == constants.OUT_OF_TIME and "seconds_left" in unsure:
            self._find_moves()
            return not self.batch.legal(self.live).any()
        return False

    def supply(self, tiles: Sequence[Any]) -> None:
        colors = "".join(tiles[:MAX_QUEUE]).encode().translate(_COLOR_NUMBERS)
        packed = self.batch.packed[0]
        packed.queue[: len(colors)] = np.frombuffer(colors, np.uint8)
        packed.queue_length, self.game["queued"] = len(colors), 0

    def used(self) -> int:
        return int(self.words[self._queued])

    def check_form(self, move: Json) -> None:
        log_checks.check_form(self._rules, move["move"])

    def step(self) -> Chance:
        words, limited = self.words, [*self._limited] if self._lost_count else []
        effects, tiles = words[EFFECTS], words[TILES]
        made = self.game["spawning"]["made"][limited].sum() if limited else 0
        chance = super().step()
        if limited and self.game["spawning"]["made"][limited].sum() > made:
            chance = max(chance, Chance.SETTLING)
        if not chance:
            return chance
        if self.shuffled():
            self._redealt = words[TILES] != tiles and not self.drawn_cells()
            return Chance.ALL if self.batch.phase_began else Chance.NEW_TILES
        if self.batch.phase_began or not words[RESOLVING]:
            return Chance.ALL
        if chance == Chance.ALL and self.batch.scratch[0].effects_before_settling == effects:
            return Chance.SETTLING
        return chance

    def drawn_cells(self) -> list[list[int]]:
        cells = super().drawn_cells()
        if self.batch.phase_began and self.words[RESOLVING]:  # what came before the round has moved
            journal = self.batch.journal()
            arrived = journal["cells"][journal["event"] == constants.ARRIVED]
            last = sum(bits.bit_count() for bits in arrived.ravel().tolist())
            return cells[max(len(cells) - last, 0) :]
        return cells

    def could_arrive(self, token: str, drawn: str | None = None) -> bool:
        return token[0] in self._dealt and (drawn is None or token[1:] == drawn[1:])

    def hides_a_draw(self) -> bool:
        """No board shows which cells wait for the next round's blast."""
        return not self._rules.is_plain and bool(self.game["carried"].any())

    def shuffled(self) -> bool:
        return bool(self.game["shuffled"])

    def take_shuffle(self, position: Json) -> bool:
        ours = {key: self.tidy(key, rows) for key, rows in self.batch.position().items()}
        theirs = {key: self.tidy(key, position[key]) for key in ours if key in position}
        dealt = self._dealt if self._redealt else None
        return (
            log_checks.reorder(self._layout, ours, theirs, dealt)
            and self.place({key: write_grid(grid) for key, grid in ours.items()})
            and bool(self.batch.legal(self.live).any())
            and not self.unrest()
        )

    def unrest(self) -> str | None:
        may_stand = self._rules.input == "tap" or self._rules.walls_stop_runs
        start = None if may_stand else log_checks.open_match(self.batch.position())
        return start and f"the match at {start} would have been cleared"

    def rules_out(self, end: str, last: Json, has_position: bool) -> bool:
        seen = self.batch.observe(self.live) if has_position else None
        return log_checks.rules_out(self._rules, end, last, seen)

    def opening_notes(self) -> Json:
        seconds = {"seconds_left": int(self.game["clock"]) / 1000} if self._rules.time_limit else {}
        return {"score": int(self.game["score"]), **seconds}

    def properties(self) -> Mapping[str, tuple[Any, Any]]:
        return self._layout.catalog.knobs(self._layout.elements)
