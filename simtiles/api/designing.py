"""What `suggest` and `generate` share: their options, and the tables that they leave."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from simtiles.api.options import Options, listed, named_metrics, out_folder, prepare
from simtiles.balance.outcomes import STATUSES
from simtiles.balance.precision import read_precisions
from simtiles.core.batch import Json
from simtiles.core.errors import InputError, suggest
from simtiles.scenario.load import load
from simtiles.scenario.model import BASE, Scenario
from simtiles.scenario.source import ScenarioLike

GAMES = 5000  # for each decision, unless --games is given; ±1.4 points at worst


def prepare_design(scenario: ScenarioLike, options: Options, command: str) -> tuple[Scenario, Path]:
    """The scenario under one variant, and the command's folder."""
    if len(variants := listed(options.get("variants")) or [BASE]) > 1:
        raise InputError("--variant: give at most one, as the rules to start from")
    games = GAMES if options.get("games") is None else options["games"]
    loaded = prepare(scenario, {**options, "variants": variants, "games": games})
    named_metrics(loaded, options.get("metrics"))
    read_precisions(listed(options.get("precision")), loaded)
    return loaded, out_folder(loaded, options, command)


def whole_pack(scenario: Scenario) -> Scenario:
    """With any levels that --level left out, since they show the style too."""
    if not (source := scenario.source) or not source.only.get("level"):
        return scenario
    top, only = source.top.model_copy(update={"games": 1}), {**source.only, "level": ()}
    everything = replace(source, top=top, only=only, checks=())
    return load(replace(scenario, source=everything), skip_bad_levels=True, players=False)


def edit_kinds(given: str | Sequence[str] | None, scenario: Scenario) -> list[str]:
    editor = scenario.game.editor_type()
    words = [word for text in listed(given) for word in text.lower().replace(",", " ").split()]
    for word in (word for word in words if word not in editor.KINDS):
        raise InputError(f"--edit: there is no edit {word[:40]!r}; {suggest(word, editor.KINDS)}")
    return [kind for kind in editor.KINDS if kind in (words or editor.DEFAULT_KINDS)]


def worst_status(suggestions: Iterable[Json]) -> str:
    return str(max((each["status"] for each in suggestions), key=STATUSES.index))


def metric_of(outcome: Json, all_of_them: Sequence[Json]) -> str:
    """With its bot, as in --target, if the targets are for several."""
    is_one_bot = len({each["bot"] for each in all_of_them}) == 1
    return str(outcome["metric"] if is_one_bot else f"{outcome['bot']}:{outcome['metric']}")


def check_count(count: object, most: int) -> None:
    if not (type(count) is int and 1 <= count <= most):
        raise InputError(f"--count: {count!r} will not do; give 1 to {most:,}")
