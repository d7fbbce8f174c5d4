"""`--pick`: making sure that the suggestion which is written is the one that was read."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from simtiles.core.errors import InputError
from simtiles.core.settings import plain
from simtiles.edits.options import prepare_for_edits
from simtiles.edits.suggestions import EditSearch, LevelSuggestions
from simtiles.runner.options import Options, usual_folder
from simtiles.runner.runner import Runner
from simtiles.scenario.model import Scenario
from simtiles.scenario.reader import ScenarioLike
from simtiles.search.searches import search_all
from simtiles.store.shelf import Checkpoints

SHARED_OPTIONS = ("games", "seed", "levels", "bots")
_LAST = "the last suggest"
_TARGETS = ("target", "targets")


def remember(asked: dict[str, Any], checkpoints: Checkpoints) -> None:
    text = json.dumps(asked, default=lambda v: plain(v) if hasattr(v, "tolist") else str(v))
    checkpoints.put(_LAST, json.loads(text))


def as_last_time(
    scenario: ScenarioLike, loaded: Scenario, options: Options, asked: dict[str, Any]
) -> tuple[Scenario, Options, dict[str, Any]]:
    """What is not given is as it was for the last suggestions in the run's folder."""
    folder = Path(options.get("out") or usual_folder(loaded, "suggest"))
    last = Checkpoints(folder, fresh=False).get(_LAST) or {}
    if any(asked[key] for key in _TARGETS):
        last = {key: value for key, value in last.items() if key not in _TARGETS}
    whole = {
        key: last.get(key, own) if own in (None, [], ()) else own for key, own in asked.items()
    }
    if any(whole[key] != asked[key] for key in (*SHARED_OPTIONS, "max_games")):
        options |= cast(Options, {k: whole[k] for k in SHARED_OPTIONS if whole[k] is not None})
        loaded = prepare_for_edits(scenario, options, whole["max_games"])
    return loaded, options, whole


def search_as_before(
    searches: Sequence[EditSearch], pick: int, runner: Runner
) -> list[LevelSuggestions]:
    """Only a plugin's searches are made again, and could have another edit at that rank."""
    before = [_picked(search, pick, runner.checkpoints) for search in searches]
    found = search_all(searches, runner.pool, runner.checkpoints)
    if before != [_picked(search, pick, runner.checkpoints) for search in searches]:
        raise InputError("--pick: a plugin now plays otherwise; look at the suggestions again")
    return found


def _picked(search: EditSearch, pick: int, checkpoints: Checkpoints) -> str:
    if not (earlier := checkpoints.get(search.key(search.known_setups()))):
        raise InputError(
            f"--pick: no suggestions were found for {search.level} as it is now, with these "
            "options; run suggest without --write and --pick, and look at them first"
        )
    if (count := len(earlier["suggestions"])) < pick:
        raise InputError(f"--pick {pick}: {search.level} has only {count}; pick another")
    return str(earlier["suggestions"][pick - 1]["edits"])
