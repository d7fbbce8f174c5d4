"""The options that every function that plays shares."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict

from pydantic import ValidationError

from simtiles.core.errors import InputError
from simtiles.core.shell import Flag
from simtiles.play.pool import Pool
from simtiles.play.repeats import check_repeats
from simtiles.play.watcher import Watcher
from simtiles.scenario.load import load
from simtiles.scenario.metrics import Metric, metric_for
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.own_games import find_own_game
from simtiles.scenario.plugins import Offered, Plugins
from simtiles.scenario.reader import ScenarioLike
from simtiles.scenario.schema import BASE
from simtiles.scenario.values import write_value
from simtiles.store.files import PathLike
from simtiles.store.folder import RunFolder, is_run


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


def prepare(
    scenario: ScenarioLike, options: Options, players: bool = True, max_games: int | None = None
) -> Scenario:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if is_run(scenario):
        raise InputError(f"{scenario}: this is a folder or a run; give a scenario file")
    given: dict[str, Any] = {key: value for key, value in options.items() if key in LOADING}
    given["max_games"] = max_games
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


def flags_of(scenario: Scenario, options: Options) -> list[Flag] | None:
    """Those that would load it again. None if the command line could not."""
    source = scenario.source
    if not source or any(not plugin.file for s in scenario.setups for plugin in s.plugins):
        return None
    flags: list[Flag] = [(key, name) for key, names in source.only.items() for name in names]
    if not options.get("variants"):  # a command that edits levels chooses base by itself
        flags = [flag for flag in flags if flag != ("variant", BASE)]
    flags += [("games", options["games"])] if options.get("games") else []
    flags += [("seed", source.top.seed)] if source.is_reseeded else []
    flags += [("set", f"{key}={write_value(value)}") for key, value in source.overrides.items()]
    flags += [("plugin", Path(file)) for file in source.plugin_files]
    return flags + [("skip-bad-levels", True)] * source.skip_bad_levels


def refuse_other_scenario(folder: RunFolder, scenario: Scenario) -> None:
    if other := folder.other_scenario(scenario.file):
        raise InputError(
            f"{folder.path}: it holds a run of {other}, which is not {scenario.where}; "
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


def with_plugin(setup: Setup, offered: Offered) -> Setup:
    """A stored run names its plugins, but does not hold their code."""
    if setup.own and not setup.own.plugin:
        try:
            own = find_own_game(setup.game_name, offered.games)
            setup = setup.with_own(own) if own else setup
        except InputError:
            raise InputError(
                f"{setup.game_name} is a game of your own; give its file with --plugin"
            ) from None
        except ValidationError:
            raise InputError(
                f"{setup.game_name}'s rules have changed since this run; run it again"
            ) from None
    if setup.kind in setup.game.bots or setup.plugin:
        return setup
    if not (plugin := offered.functions.get(setup.kind)):
        raise InputError(f"the bot {setup.bot} is a plugin; give its file with --plugin")
    return replace(setup, plugin=plugin)
