"""Where to dig when no cell is certain. Each function starts from a solved desk."""

from math import exp, log

from simtiles.core.batch import Record
from simtiles.core.jit import inline, routine
from simtiles.games.minesweeper.deductions import MINED, OPEN, UNKNOWN
from simtiles.games.minesweeper.desk import MAX_ENDGAME_CELLS, chance_at
from simtiles.games.minesweeper.endgame import best_guess
from simtiles.games.minesweeper.probabilities import solve

_TIE = 1e-9
# Tuned on expert boards with seed 777. The win rate is flat round these values.
_NEAR_SAFEST = 0.8  # of the best safety
_CERTAIN_MOVE = 1.05  # worth more than a safe guess, since it tends to lead to more
_SECOND_CHOICE = 0.2  # the weight of the second-safest cell: one good guess alone is fragile


@routine
def safest(desk: Record, rules: Record) -> int:
    best, least = 0, 2.0
    for place in range(desk.places):
        if desk.known[place] == UNKNOWN:
            chance = chance_at(desk, place)
            nearer_a_corner = rules.neighbors[place] < rules.neighbors[best]
            if chance < least - _TIE or (chance < least + _TIE and nearer_a_corner):
                best, least = place, chance
    return best


@inline
def _unknown_round(desk: Record, rules: Record, place: int) -> int:
    count = 0
    for step in rules.around:
        count += desk.known[place + step] == UNKNOWN
    return count


@inline
def _is_balanced(desk: Record, rules: Record, length: int) -> bool:
    """Whether every cell that could ever be opened sees as many marks of +1 as of -1."""
    for link in desk.chain[:length]:
        for step in rules.around:
            watcher, seen = link + step, 0
            if desk.known[watcher] != MINED and not desk.marks[watcher]:
                for onward in rules.around:
                    seen += desk.marks[watcher + onward]
                if seen:
                    return False
    return True


@inline
def _grow_chain(desk: Record, rules: Record, length: int) -> int:
    """Follow clues of one mine in two cells, marking the far cell of each with the other sign."""
    grown = True
    while grown:
        grown = False
        for number in range(desk.clue_count):
            clue = desk.clues[number]
            if clue.need == 1 and clue.cells == 2:
                sign, other = 0, 0
                for step in rules.around:
                    if desk.known[clue.place + step] == UNKNOWN:
                        sign += desk.marks[clue.place + step]
                        other = other if desk.marks[clue.place + step] else clue.place + step
                if sign and other:
                    desk.marks[other], desk.chain[length], grown = -sign, other, True
                    length += 1
    return length


@routine
def _forced_guess(desk: Record, rules: Record) -> int:
    """A 50/50 that no later clue can settle, or 0. Taking it now costs nothing and may teach."""
    for place in range(desk.places):
        desk.marks[place] = 0
    for number in range(desk.clue_count):
        clue = desk.clues[number]
        for one in range(8 if clue.need == 1 else 0):
            for other in range(one if desk.known[clue.place + rules.around[one]] == UNKNOWN else 0):
                first, second = clue.place + rules.around[one], clue.place + rules.around[other]
                if desk.known[second] != UNKNOWN:
                    continue
                # At most one of the two is a mine, and if one is, nothing will say which.
                desk.chain[0], desk.chain[1], length = first, second, 2
                desk.marks[first], desk.marks[second] = 1, -1
                forced = _is_balanced(desk, rules, length)
                if not forced and clue.cells == 2 and abs(chance_at(desk, first) - 0.5) < _TIE:
                    length = _grow_chain(desk, rules, length)
                    forced = length % 2 == 0 and _is_balanced(desk, rules, length)
                for link in desk.chain[:length]:
                    desk.marks[link] = 0
                if forced:
                    return int(first)
    return 0


@inline
def _shortlist(desk: Record, rules: Record, least: float) -> int:
    """The near-safest cells, and among equals those with few unknown neighbors, which tell more."""
    count, alike = 0, 0
    for place in range(desk.places):
        if desk.known[place] != UNKNOWN:
            continue
        desk.chances[place] = chance = chance_at(desk, place)
        if 1 - chance < (1 - least) * _NEAR_SAFEST:
            continue
        inside = beside = 0
        for step in rules.around:
            unknown = desk.known[place + step] == UNKNOWN
            inside += unknown and not desk.split_of[place + step]
            beside += unknown and desk.split_of[place + step] > 0
        if not beside and not desk.split_of[place]:
            if alike >> inside & 1:  # far from all clues, cells differ only in this
                continue
            alike |= 1 << inside
        merit, slot = (
            chance + 0.01 * inside + 1.0 * (inside + beside == 0),
            min(count, desk.candidates - 1),
        )
        if count == desk.candidates and merit >= desk.merits[slot]:
            continue
        while slot and desk.merits[slot - 1] > merit:
            desk.merits[slot], desk.shortlist[slot] = (
                desk.merits[slot - 1],
                desk.shortlist[slot - 1],
            )
            slot -= 1
        desk.merits[slot], desk.shortlist[slot] = merit, place
        count = min(count + 1, desk.candidates)
    return count


@inline
def _outlook(desk: Record, rules: Record) -> float:
    """The worth of a solved position: above 1 with a certain move, else about its best safety."""
    best = second = 1 - desk.inside_chance if desk.inside else 0.0
    clear = desk.inside * (desk.inside_chance == 0)
    for place in desk.touched[: desk.touched_count]:
        safety = 1 - chance_at(desk, place)
        if safety > second or safety == 1:
            if not _unknown_round(desk, rules, place):
                continue
            clear += safety == 1
            best, second = max(best, safety), min(best, safety)
    if clear or desk.unknown == desk.mines:
        return _CERTAIN_MOVE
    if not best:
        return 1.0
    return float(best + _SECOND_CHOICE * ((second if second else best) - best))


@routine
def _two_move_worth(desk: Record, rules: Record, place: int, to_beat: float) -> float:
    """The outlook after each number that the cell could show, by its probability."""
    log_layouts, mines, unknown = desk.log_layouts, 0, _unknown_round(desk, rules, place)
    desk.known[place], clue = OPEN, desk.clues[desk.clue_count]
    clue.place, desk.clue_count, desk.unknown = place, desk.clue_count + 1, desk.unknown - 1
    safety = unseen = 1 - desk.chances[place]
    worth = 0.0
    while mines <= unknown and unseen > 1e-4 and worth + unseen * _CERTAIN_MOVE > to_beat:
        clue.need = mines
        if solve(desk, rules) and not desk.capped:
            chance = exp(desk.log_layouts - log_layouts)
            unseen -= chance
            # A cell that can show only one number teaches nothing, and can wait.
            worth += chance * (0.1 if chance > safety - _TIE else _outlook(desk, rules))
        mines += 1
    desk.known[place], desk.log_layouts = UNKNOWN, log_layouts
    desk.clue_count, desk.unknown = desk.clue_count - 1, desk.unknown + 1
    return worth


@routine
def wisest(game: Record, desk: Record, rules: Record) -> int:
    best = safest(desk, rules)
    if desk.capped:
        return best
    if desk.unknown <= MAX_ENDGAME_CELLS and desk.log_layouts < log(desk.endgame + 0.5):
        exact = best_guess(desk, rules)
        if exact >= 0:
            return exact if exact else best
        game.solver_capped += 1
    forced = _forced_guess(desk, rules)
    if forced:
        return forced
    most = 0.0
    for place in desk.shortlist[: _shortlist(desk, rules, chance_at(desk, best))]:
        worth = _two_move_worth(desk, rules, place, most)
        if worth > most + _TIE:
            best, most = place, worth
    return best
