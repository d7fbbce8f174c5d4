"""The options that every function that plays shares."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict

from simtiles.core.errors import InputError
from simtiles.play.pool import Pool
from simtiles.play.repeats import check_repeats
from simtiles.play.watching import Watcher
from simtiles.scenario.load import load
from simtiles.scenario.metrics import Metric, metric_for
from simtiles.scenario.model import BASE, Scenario
from simtiles.scenario.plugins import Plugins
from simtiles.scenario.source import ScenarioLike
from simtiles.store.destinations import PathLike
from simtiles.store.folder import check_claimable, other_scenario_in
from simtiles.store.run import is_run


class Options(TypedDict, total=False):
    """What every function that plays takes: the CLI's shared flags."""

    games: int | None
    seed: int | None
    overrides: Mapping[str, Any] | None  # --set
    levels: Sequence[str]
    variants: Sequence[str]
    bots: Sequence[str]
    plugins: Plugins
    skip_bad_levels: bool
    metrics: Sequence[str]  # expressions to add to the tables
    precision: Sequence[str] | Mapping[str, float]  # ["win_rate=0.005"], or as a dict
    workers: int | None
    scheduler: str | None
    chunk: int | None
    out: PathLike | None
    report: bool
    fresh: bool  # play everything again, whatever the folder or a baseline holds
    watcher: Watcher | None
    command: str | None  # recorded in the run, so that its report can say how to repeat it


LOADING = ("games", "seed", "overrides", "levels", "variants", "bots", "plugins", "skip_bad_levels")


def prepare(scenario: ScenarioLike, options: Options, players: bool = True) -> Scenario:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if is_run(scenario):
        raise InputError(f"{scenario}: this is a folder or a run; give a scenario file")
    given: dict[str, Any] = {key: value for key, value in options.items() if key in LOADING}
    if isinstance(scenario, Scenario) and scenario.source is None:
        return _stored(scenario if players else replace(scenario, players=None), given)
    return load(scenario, **given, players=players)


def _stored(scenario: Scenario, given: dict[str, Any]) -> Scenario:
    given.pop("skip_bad_levels", None)
    if any(value not in (None, (), [], {}) for value in given.values()):
        raise InputError("a stored run's scenario takes no options; load the scenario file")
    if any(setup.lacks_code for setup in scenario.setups):
        raise InputError("a stored run does not hold its plugins; load the scenario file with them")
    return replace(scenario, setups=tuple(replace(s, columns=None) for s in scenario.setups))


@contextmanager
def open_pool(options: Options, *scenarios: Scenario) -> Iterator[Pool]:
    """For playing these scenarios. It first tests that the games of any plugins repeat."""
    workers, scheduler = options.get("workers"), options.get("scheduler")
    with Pool(workers, scheduler, options.get("chunk"), options.get("watcher")) as pool:
        for scenario in scenarios:
            check_repeats(scenario, pool)
        yield pool


def usual_folder(scenario: Scenario, command: str = "") -> Path:
    """`run`, `check` and `compare` share the scenario's own. Other commands give their names."""
    stem = Path(scenario.file).stem.strip(". ") if scenario.file else ""
    return Path("reports", (stem or scenario.game_name) + (command and f"-{command}"))


def out_folder(scenario: Scenario, options: Options, command: str = "") -> Path:
    """Where a command is to write. Raises InputError if that would lose something."""
    folder = Path(options.get("out") or usual_folder(scenario, command))
    check_claimable(folder)
    if not options.get("out"):
        refuse_other_scenario(folder, scenario)
    return folder


def refuse_other_scenario(folder: Path, scenario: Scenario) -> None:
    if other := other_scenario_in(folder, scenario.file):
        raise InputError(
            f"{folder}: it holds a run of {other}, which is not {scenario.where}; "
            "choose another folder with --out, or name this one there to replace that run"
        )


def listed(texts: Sequence[str] | Mapping[str, float] | None) -> list[str]:
    if isinstance(texts, Mapping):
        return [f"{key}={value}" for key, value in texts.items()]
    return [texts] if isinstance(texts, str) else list(texts or ())


def with_base(options: Options) -> Options:
    chosen = listed(options.get("variants"))
    return {**options, "variants": [BASE, *chosen]} if chosen else options


def named_metrics(scenario: Scenario, texts: Sequence[str] | None) -> list[Metric]:
    return [metric_for(text, scenario.setups, "--metric") for text in dict.fromkeys(listed(texts))]
