"""Whether games that were played before would come out the same again."""

import hashlib
import json

from simtiles.core.version import build_name
from simtiles.scenario.model import PlayersSetup, Scenario, Setup, bot_settings


def fingerprint(scenario: Scenario, setup: Setup) -> str:
    """A hash of all that decides a setup's games. Its names decide nothing.

    It takes in simtiles' whole source, so that no fix can leave stale games behind.
    """
    if isinstance(setup, PlayersSetup):
        parts: list[object] = [setup.model.checksum]
        parts += [fingerprint(scenario, source) for source in setup.sources]
    else:
        parts = [build_name(), setup.game_name, setup.game.rules_version]
        parts += [scenario.seed, scenario.max_moves, scenario.heat, scenario.offered_moves]
        parts += [setup.written_rules, bot_settings(setup)]
        parts += [plugin.fingerprint for plugin in setup.plugins]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
