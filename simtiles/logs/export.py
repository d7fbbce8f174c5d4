"""Our games as logs, which a client can be tested against."""

from collections.abc import Iterable, Iterator

from simtiles.core.batch import Json
from simtiles.logs.reader import SEED
from simtiles.logs.referee import follow
from simtiles.play.lockstep import Lockstep
from simtiles.play.replay import trace_in
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.plugins import running


def log_games(
    scenario: Scenario, setup: Setup, indexes: Iterable[int]
) -> Iterator[tuple[Json, dict[str, int]]]:
    """Each game's trace as a log, which carries its own tiles and its seed, and its row."""
    loop, game = Lockstep(setup, scenario.seed, scenario.max_moves, 1), setup.game
    reading = game.follower_type()(loop.batch)
    following = game.follower_type()(game.batch_type()(setup.rules, setup.settings, 1))
    for index in indexes:
        with running(setup.plugins):
            log, row = trace_in(loop, scenario, setup, index, None, reading)
        # What a game hides is laid out once, and then tells all that a seed would.
        log |= reading.hidden() or {SEED: f"{scenario.seed}:{index}"}
        as_read = log | {"refill_queue": list(map(str, log["refill_queue"]))}
        found = follow(following, game, as_read, draws=0)
        log["free_of_chance"] = found.moves["whole"] == len(log["moves"]) and not found.had_chance
        yield log | {"moves": log.pop("moves")}, row
