"""Where to dig when no cell is certain. Each function starts from a solved workspace."""

from math import exp, log

from simtiles.builtin.minesweeper.deductions import MINED, OPEN, UNKNOWN
from simtiles.builtin.minesweeper.endgame import best_guess
from simtiles.builtin.minesweeper.probabilities import solve
from simtiles.builtin.minesweeper.records import PackedRules, State
from simtiles.builtin.minesweeper.workspace import (
    MAX_ENDGAME_CELLS,
    Workspace,
    chance_at,
)
from simtiles.compile.jit import inline, routine

_TIE = 1e-9  # exp and log differ in their last bit from one C library to the next
# Tuned on expert boards with seed 777. The win rate is flat around these values.
_NEAR_SAFEST = 0.8  # of the best safety
_CERTAIN_MOVE = 1.05  # worth more than a safe guess, since it tends to lead to more
_SECOND_CHOICE = 0.2  # the weight of the second-safest cell: one good guess alone is fragile
_NO_NEWS = 0.1  # a cell that can show only one number teaches nothing, and can wait
_NEGLIGIBLE = 1e-4  # the chance of the numbers not yet tried, below which they are left out


@routine
def safest(workspace: Workspace, rules: PackedRules) -> int:
    best, least = 0, 2.0  # above any chance
    for place in range(workspace.places):
        if workspace.known[place] == UNKNOWN:
            chance = chance_at(workspace, place)
            nearer_a_corner = rules.neighbors[place] < rules.neighbors[best]
            if chance < least - _TIE or (chance < least + _TIE and nearer_a_corner):
                best, least = place, chance
    return best


@inline
def _unknown_round(workspace: Workspace, rules: PackedRules, place: int) -> int:
    count = 0
    for step in rules.around:
        count += workspace.known[place + step] == UNKNOWN
    return count


@inline
def _is_balanced(workspace: Workspace, rules: PackedRules, length: int) -> bool:
    """Whether every cell that could ever be opened sees as many marks of +1 as of -1."""
    for link in workspace.chain[:length]:
        for step in rules.around:
            watcher, seen = link + step, 0
            if workspace.known[watcher] != MINED and not workspace.marks[watcher]:
                for onward in rules.around:
                    seen += workspace.marks[watcher + onward]
                if seen:
                    return False
    return True


@inline
def _grow_chain(workspace: Workspace, rules: PackedRules, length: int) -> int:
    """Follow clues of one mine in two cells, marking the far cell of each with the other sign."""
    grown = True
    while grown:
        grown = False
        for number in range(workspace.clue_count):
            clue = workspace.clues[number]
            if clue.need == 1 and clue.cells == 2:
                sign, other = 0, 0
                for step in rules.around:
                    if workspace.known[clue.place + step] == UNKNOWN:
                        sign += workspace.marks[clue.place + step]
                        other = other if workspace.marks[clue.place + step] else clue.place + step
                if sign and other:
                    workspace.marks[other], workspace.chain[length], grown = -sign, other, True
                    length += 1
    return length


@routine
def _forced_guess(workspace: Workspace, rules: PackedRules) -> int:
    """A 50/50 that no later clue can settle, or 0. Taking it now costs nothing and may teach."""
    for place in range(workspace.places):
        workspace.marks[place] = 0
    for number in range(workspace.clue_count):
        clue = workspace.clues[number]
        for one in range(8 if clue.need == 1 else 0):
            first = clue.place + rules.around[one]
            for other in range(one if workspace.known[first] == UNKNOWN else 0):
                second = clue.place + rules.around[other]
                if workspace.known[second] != UNKNOWN:
                    continue
                # At most one of the two is a mine, and if one is, nothing will say which.
                workspace.chain[0], workspace.chain[1], length = first, second, 2
                workspace.marks[first], workspace.marks[second] = 1, -1
                forced = _is_balanced(workspace, rules, length)
                if not forced and clue.cells == 2 and abs(chance_at(workspace, first) - 0.5) < _TIE:
                    length = _grow_chain(workspace, rules, length)
                    forced = length % 2 == 0 and _is_balanced(workspace, rules, length)
                for link in workspace.chain[:length]:
                    workspace.marks[link] = 0
                if forced:
                    return int(first)
    return 0


@inline
def _shortlist(workspace: Workspace, rules: PackedRules, least: float) -> int:
    """The near-safest cells, and among equals those with few unknown neighbors, which tell more."""
    count, alike = 0, 0
    for place in range(workspace.places):
        if workspace.known[place] != UNKNOWN:
            continue
        workspace.chances[place] = chance = chance_at(workspace, place)
        if 1 - chance < (1 - least) * _NEAR_SAFEST - _TIE:
            continue
        inside = beside = 0
        for step in rules.around:
            unknown = workspace.known[place + step] == UNKNOWN
            inside += unknown and not workspace.split_of[place + step]
            beside += unknown and workspace.split_of[place + step] > 0
        if not beside and not workspace.split_of[place]:
            if (alike >> inside) & 1:  # far from all clues, cells differ only in this
                continue
            alike |= 1 << inside
        merit = chance + 0.01 * inside + 1.0 * (inside + beside == 0)
        slot = min(count, workspace.candidates - 1)
        if count == workspace.candidates and merit >= workspace.merits[slot] - _TIE:
            continue
        while slot and workspace.merits[slot - 1] > merit + _TIE:
            workspace.merits[slot] = workspace.merits[slot - 1]
            workspace.shortlist[slot] = workspace.shortlist[slot - 1]
            slot -= 1
        workspace.merits[slot], workspace.shortlist[slot] = merit, place
        count = min(count + 1, workspace.candidates)
    return count


@inline
def _outlook(workspace: Workspace, rules: PackedRules) -> float:
    """The worth of a solved position: above 1 with a certain move, else about its best safety."""
    best = second = 1 - workspace.inside_chance if workspace.inside else 0.0
    clear = workspace.inside * (workspace.inside_chance == 0)
    for place in workspace.touched[: workspace.touched_count]:
        safety = 1 - chance_at(workspace, place)
        if safety > second or safety == 1:
            if not _unknown_round(workspace, rules, place):
                continue
            clear += safety == 1
            best, second = max(best, safety), min(best, safety)
    if clear or workspace.unknown == workspace.mines:
        return _CERTAIN_MOVE
    if not best:
        return 1.0
    return float(best + _SECOND_CHOICE * ((second if second else best) - best))


@routine
def _two_move_worth(workspace: Workspace, rules: PackedRules, place: int, to_beat: float) -> float:
    """The outlook after each number that the cell could show, by its probability."""
    log_layouts, mines, unknown = workspace.log_layouts, 0, _unknown_round(workspace, rules, place)
    workspace.known[place], clue = OPEN, workspace.clues[workspace.clue_count]
    clue.place = place
    workspace.clue_count += 1
    workspace.unknown -= 1
    safety = unseen = 1 - workspace.chances[place]
    worth = 0.0
    while mines <= unknown and unseen > _NEGLIGIBLE and worth + unseen * _CERTAIN_MOVE > to_beat:
        clue.need = mines
        if solve(workspace, rules) and not workspace.capped:
            chance = exp(workspace.log_layouts - log_layouts)
            unseen -= chance
            worth += chance * (_NO_NEWS if chance > safety - _TIE else _outlook(workspace, rules))
        mines += 1
    workspace.known[place], workspace.log_layouts = UNKNOWN, log_layouts
    workspace.clue_count, workspace.unknown = workspace.clue_count - 1, workspace.unknown + 1
    return worth


@routine
def wisest(game: State, workspace: Workspace, rules: PackedRules) -> int:
    best = safest(workspace, rules)
    if workspace.capped:
        return best
    has_few_layouts = workspace.log_layouts < log(workspace.endgame + 0.5)
    if workspace.unknown <= MAX_ENDGAME_CELLS and has_few_layouts:
        exact = best_guess(workspace, rules)
        if exact >= 0:
            return exact if exact else best
        game.solver_capped += 1
    forced = _forced_guess(workspace, rules)
    if forced:
        return forced
    most = 0.0
    for place in workspace.shortlist[: _shortlist(workspace, rules, chance_at(workspace, best))]:
        worth = _two_move_worth(workspace, rules, place, most)
        if worth > most + _TIE:
            best, most = place, worth
    return best
