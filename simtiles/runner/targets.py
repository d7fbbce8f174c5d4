"""A run's targets: from `--targets`, from its scenario, or as its folder remembers them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from simtiles.core.errors import InputError, RunError
from simtiles.scenario.metrics import is_known
from simtiles.scenario.model import Scenario
from simtiles.sheets.sheet import file_and_tab
from simtiles.sheets.targets import read_targets
from simtiles.stats.targets import stored_targets
from simtiles.store.files import PathLike, path_from, write_file
from simtiles.store.folder import RunFolder
from simtiles.store.manifest import Manifest, StoredTarget
from simtiles.store.migrations import remembered_targets
from simtiles.store.shelf import SHELF

NO_TARGETS = "none"
_FILE = "targets.json"


@dataclass(frozen=True)
class _Remembered:
    targets: list[StoredTarget]
    sheet: str | None = None  # from the run's folder


def find_targets(
    manifest: Manifest,
    scenario: Scenario,
    given: PathLike | None,
    folder: RunFolder,
    say: Callable[[str], None],
) -> None:
    """Give the manifest those of this run. The folder is told what to remember from now on."""
    before = _Remembered([]) if folder.other_scenario(scenario.file) else _remembered(folder)
    targets, remembered = _choose(scenario, given, before, folder.path, say)
    path = folder.path / SHELF / _FILE
    if remembered.targets:
        write_file(path, TypeAdapter(_Remembered).dump_json(remembered))
    else:
        path.unlink(missing_ok=True)
    aim_at(manifest, targets)
    sheet = given or (scenario.source and scenario.source.targets)
    manifest["sheet"] = path_from(folder.path, sheet) if sheet and targets else remembered.sheet


def _choose(
    scenario: Scenario,
    given: PathLike | None,
    before: _Remembered,
    folder: Path,
    say: Callable[[str], None],
) -> tuple[list[StoredTarget], _Remembered]:
    """Only a run of every level and bot replaces the targets that a folder remembers."""
    source = scenario.source
    is_whole = not (source and (source.only.get("level") or source.only.get("bot")))
    if given == NO_TARGETS:
        return [], _Remembered([])
    if given:
        targets = _read(Path(given), scenario, say, required=True)
        now = _Remembered(targets, path_from(folder, given))
        return targets, now if is_whole or not before.targets else before
    if source and source.targets:
        return _read(source.targets, scenario, say, required=False), _Remembered([])
    if not (before.targets and scenario.has_pages):
        return [], before
    say(f"These are the targets that {folder} was last given; --targets {NO_TARGETS} drops them.")
    sheet = (folder / (before.sheet or "")).resolve()
    if is_whole and file_and_tab(sheet)[0].is_file():
        targets = _read(sheet, scenario, say, required=False)
        return targets, _Remembered(targets or before.targets, before.sheet)
    played = {(setup.level, setup.bot) for setup in scenario.measured}
    fitting = (target for target in before.targets if (target["level"], target["bot"]) in played)
    return [target for target in fitting if is_known(target["metric"], scenario.game)], before


def _read(
    path: Path, scenario: Scenario, say: Callable[[str], None], required: bool
) -> list[StoredTarget]:
    if not scenario.has_pages:
        raise InputError(f"targets: {scenario.where} has no levels; use [[checks]] instead")
    return stored_targets(read_targets(path, scenario, say, required=required))


def _remembered(folder: RunFolder) -> _Remembered:
    with suppress(OSError, ValueError):
        text = (folder.path / SHELF / _FILE).read_bytes()
        return TypeAdapter(_Remembered).validate_json(text)
    with suppress(InputError, RunError):
        return _Remembered(
            remembered_targets(folder.manifest) if folder.is_of_another_build else []
        )
    return _Remembered([])


def aim_at(manifest: Manifest, targets: Sequence[StoredTarget]) -> None:
    expressions = (target["metric"] for target in targets if "(" in target["metric"])
    manifest["targets"] = list(targets)
    manifest["metrics"] = list(dict.fromkeys([*manifest["metrics"], *expressions]))
