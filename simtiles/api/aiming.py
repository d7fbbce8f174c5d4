"""A run's targets: from `--targets`, from its scenario, or as its folder remembers them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from simtiles.balance.flags import to_store
from simtiles.balance.sheets import file_and_tab
from simtiles.balance.targets import read_targets
from simtiles.core.errors import InputError
from simtiles.scenario.metrics import is_known
from simtiles.scenario.model import Scenario
from simtiles.store.destinations import PathLike
from simtiles.store.files import write_file
from simtiles.store.folder import other_scenario_in, path_from
from simtiles.store.manifest import Manifest, StoredTarget, read_manifest
from simtiles.store.shelf import SHELF

NO_TARGETS = "none"
_FILE = "targets.json"


@dataclass(frozen=True)
class Aims:
    targets: list[StoredTarget]
    sheet: str | None = None  # from the run's folder


@dataclass(frozen=True)
class Aiming:
    targets: list[StoredTarget]  # for this run
    remembered: Aims  # from now on

    def remember(self, folder: Path) -> None:
        path = folder / SHELF / _FILE
        if self.remembered.targets:
            write_file(path, TypeAdapter(Aims).dump_json(self.remembered))
        else:
            path.unlink(missing_ok=True)


def find_targets(
    scenario: Scenario, given: PathLike | None, folder: Path, say: Callable[[str], None]
) -> Aiming:
    """Only a run of every level and bot replaces the targets that a folder remembers."""
    source, is_ours = scenario.source, not other_scenario_in(folder, scenario.file)
    before = _remembered(folder) if is_ours else Aims([])
    is_whole = not (source and (source.only.get("level") or source.only.get("bot")))
    if given == NO_TARGETS:
        return Aiming([], Aims([]))
    if given:
        targets = _read(Path(given), scenario, say, required=True)
        now = Aims(targets, path_from(folder, given))
        return Aiming(targets, now if is_whole or not before.targets else before)
    if source and source.targets:
        return Aiming(_read(source.targets, scenario, say, required=False), Aims([]))
    if not (before.targets and scenario.has_pages):
        return Aiming([], before)
    say(f"These are the targets that {folder} was last given; --targets {NO_TARGETS} drops them.")
    sheet = (folder / (before.sheet or "")).resolve()
    if is_whole and file_and_tab(sheet)[0].is_file():
        targets = _read(sheet, scenario, say, required=False)
        return Aiming(targets, Aims(targets or before.targets, before.sheet))
    played = {(setup.level, setup.bot) for setup in scenario.measured}
    fitting = (target for target in before.targets if (target["level"], target["bot"]) in played)
    return Aiming([t for t in fitting if is_known(t["metric"], scenario.game)], before)


def _read(
    path: Path, scenario: Scenario, say: Callable[[str], None], required: bool
) -> list[StoredTarget]:
    if not scenario.has_pages:
        raise InputError(f"targets: {scenario.where} has no levels; use [[checks]] instead")
    return to_store(read_targets(path, scenario, say, required=required))


def _remembered(folder: Path) -> Aims:
    with suppress(OSError, ValueError):
        return TypeAdapter(Aims).validate_json((folder / SHELF / _FILE).read_bytes())
    manifest = read_manifest(folder)
    with suppress(ValueError):
        if manifest and manifest["format"] == 2:  # which has them only there
            return TypeAdapter(Aims).validate_python({"targets": manifest.get("targets", [])})
    return Aims([])


def aim_at(manifest: Manifest, targets: Sequence[StoredTarget]) -> None:
    expressions = (target["metric"] for target in targets if "(" in target["metric"])
    manifest["targets"] = list(targets)
    manifest["metrics"] = list(dict.fromkeys([*manifest["metrics"], *expressions]))
