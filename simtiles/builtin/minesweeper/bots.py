"""Minesweeper's bots. None of these kernels is handed the mines."""

from simtiles.builtin.minesweeper.deductions import (
    CLEAR,
    KNOWN,
    MINED,
    UNKNOWN,
    catch_up,
    conclude,
    next_safe,
)
from simtiles.builtin.minesweeper.guesses import safest, wisest
from simtiles.builtin.minesweeper.moves import COVERED, action_at
from simtiles.builtin.minesweeper.probabilities import solve
from simtiles.builtin.minesweeper.records import PackedRules, State
from simtiles.builtin.minesweeper.workspace import Workspace, chance_at, set_out
from simtiles.compile.jit import inline, kernel, routine
from simtiles.core.batch import Array
from simtiles.core.records import Records
from simtiles.core.streams import BOT, below


@inline
def _any_cell(game: State, rules: PackedRules, grid: Array, wanted: int) -> int:
    """Some cell always qualifies, since a game that goes on has a clear one covered."""
    while True:
        action = below(game.streams, BOT, rules.cells)
        if grid[rules.places[action]] == wanted:
            return action


@kernel
def choose_at_random(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    seens: Array,
    live: Array,
    actions: Array,
) -> None:
    rules = boxed_rules[0]
    for index in live:
        game = games[index]
        actions[index] = (
            _any_cell(game, rules, seens[index], COVERED) if game.digs else rules.first_dig
        )


@kernel
def choose_by_single_cells(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    seens: Array,
    logs: Array,
    memories: Array,
    todo: Array,
    guess: bool,
    live: Array,
    actions: Array,
) -> int:
    """Moves the games with no proved move to the front of `live`, and gives their number."""
    rules, stuck = boxed_rules[0], 0
    for index in live:
        game, memory = games[index], memories[index]
        if not game.digs:
            actions[index] = rules.first_dig
            continue
        catch_up(game, rules, memory, todo, seens[index], logs[index])
        place = next_safe(game, memory)
        game.proved = place > 0
        if place:
            actions[index] = action_at(rules, place)
        elif guess:
            actions[index] = _any_cell(game, rules, memory[KNOWN], UNKNOWN)
        else:
            live[stuck] = index
            stuck += 1
    return stuck


@routine
def _take_certainties(
    game: State, rules: PackedRules, workspace: Workspace, memory: Array, todo: Array
) -> None:
    set_out(game, rules, workspace, memory)
    solve(workspace, rules)
    game.solver_capped += workspace.capped
    for place in workspace.touched[: workspace.touched_count]:
        chance = chance_at(workspace, place)
        if chance == 0 or chance == 1:
            conclude(game, rules, memory, todo, place, chance == 1)
    if workspace.inside and (workspace.inside_chance == 0 or workspace.inside_chance == 1):
        for place in range(workspace.places):
            if not workspace.split_of[place]:
                conclude(game, rules, memory, todo, place, workspace.inside_chance == 1)


@kernel
def choose_safest(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    memories: Array,
    todo: Array,
    workspaces: Records[Workspace],
    live: Array,
    actions: Array,
) -> None:
    rules, workspace = boxed_rules[0], workspaces[0]
    for index in live:
        game, memory = games[index], memories[index]
        _take_certainties(game, rules, workspace, memory, todo)
        place = next_safe(game, memory)
        game.proved = place > 0
        actions[index] = action_at(rules, place if place else safest(workspace, rules))


@kernel
def rethink_guesses(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    memories: Array,
    workspaces: Records[Workspace],
    live: Array,
    actions: Array,
) -> None:
    rules, workspace = boxed_rules[0], workspaces[0]
    for index in live:
        game = games[index]
        if not game.proved:
            set_out(game, rules, workspace, memories[index])
            solve(workspace, rules)
            actions[index] = action_at(rules, wisest(game, workspace, rules))


@kernel
def prove_digs(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    seens: Array,
    logs: Array,
    memories: Array,
    todo: Array,
    workspaces: Records[Workspace],
    live: Array,
    actions: Array,
) -> None:
    """For digs that come from outside: a dig is no guess if the solver can prove it safe."""
    rules, workspace = boxed_rules[0], workspaces[0]
    for index in live:
        game, memory = games[index], memories[index]
        if game.digs and actions[index] < rules.cells:
            place = rules.places[actions[index]]
            catch_up(game, rules, memory, todo, seens[index], logs[index])
            if memory[KNOWN, place] == UNKNOWN:
                _take_certainties(game, rules, workspace, memory, todo)
            game.proved = memory[KNOWN, place] == CLEAR


@kernel
def mine_chances(
    games: Records[State],
    boxed_rules: Records[PackedRules],
    seen: Array,
    log: Array,
    memory: Array,
    todo: Array,
    workspaces: Records[Workspace],
    chances: Array,
) -> None:
    """The chance of a mine on each covered cell of one game, for replay."""
    game, rules, workspace = games[0], boxed_rules[0], workspaces[0]
    catch_up(game, rules, memory, todo, seen, log)
    set_out(game, rules, workspace, memory)
    solve(workspace, rules)
    for action in range(rules.cells):
        place = rules.places[action]
        known = memory[KNOWN, place]
        chances[action] = chance_at(workspace, place) if known == UNKNOWN else known == MINED
