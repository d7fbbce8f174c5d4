"""Making a scenario into setups, with its options applied."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from simtiles.core.errors import InputError, suggest
from simtiles.core.game import Declaration
from simtiles.core.garbage import seldom_collecting
from simtiles.core.settings import plain
from simtiles.core.text import fold_name
from simtiles.scenario.evidence import FILE, state_of
from simtiles.scenario.journey import Journey
from simtiles.scenario.layers import (
    Layer,
    UnknownBotError,
    nest,
    resolve,
)
from simtiles.scenario.level_names import pick_name
from simtiles.scenario.level_reader import Level
from simtiles.scenario.levels import all_unmapped, in_its_files_words
from simtiles.scenario.metrics import check_metrics, is_known
from simtiles.scenario.model import (
    Scenario,
    Setup,
    bot_description,
    game_of,
    source_of,
)
from simtiles.scenario.players import PLAYERS, READS, PlayersModel
from simtiles.scenario.plugins import Plugin, Plugins, running
from simtiles.scenario.reader import ScenarioLike, read_source
from simtiles.scenario.schema import (
    MAX_SETUPS,
    MAX_TOTAL_GAMES,
    Check,
    ScenarioFile,
    validate,
)
from simtiles.scenario.source import Source

T = TypeVar("T")


@seldom_collecting()
def load(
    scenario: ScenarioLike,
    *,
    games: int | None = None,
    max_games: int | None = None,
    seed: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    levels: Sequence[str] = (),
    variants: Sequence[str] = (),
    bots: Sequence[str] = (),
    plugins: Plugins = (),
    skip_bad_levels: bool = False,
    players: bool = True,
) -> Scenario:
    """Read a scenario from a TOML file, or from a dict of the same shape.

    `overrides` is `--set`, as {"colors": 5, "bots.casual.mistakes": 0.1}. `levels`, `variants` and
    `bots` keep only those named. `plugins` holds your own bots: functions, or files of them.
    With `skip_bad_levels`, levels that do not load are left out, and listed in `skipped`.
    Without `players`, the scenario's model of players is not read.
    """
    source = read_source(scenario, overrides, plugins)
    numbers = {"games": games, "max_games": max_games, "seed": seed}
    given = {key: plain(n) for key, n in numbers.items() if n is not None}
    validate(ScenarioFile, {"game": source.top.game, **given}, _flag)
    only = {"level": levels, "variant": variants, "bot": bots}
    only = {key: [names] if isinstance(names, str) else names for key, names in only.items()}
    built = build(
        replace(
            source,
            top=source.top.model_copy(update=given),
            is_reseeded=source.is_reseeded or given.get("seed") not in (None, source.top.seed),
            has_exact_games=max_games is None and (games is not None or source.has_exact_games),
            only={**source.only, **{key: names for key, names in only.items() if names}},
            skip_bad_levels=source.skip_bad_levels or skip_bad_levels,
            players=source.read_players() if players else None,
        )
    )
    # A check may name an element that only the levels or variants which were left out have.
    whole = built if len(built.checks) == len(source.checks) else unfiltered(built)
    check_metrics(replace(whole, checks=source.checks))
    return built


def _flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def build(source: Source) -> Scenario:
    game, top = source.game, source.top
    levels = _keep(source, "level", source.levels)
    variants = _keep(source, "variant", source.variants)
    bots, players = _keep_bots(source)
    if (size := len(levels) * len(variants) * len(bots)) > MAX_SETUPS:
        raise InputError(
            f"{source.where}: {len(levels)} levels x {len(variants)} variants x {len(bots)} bots "
            f"is {size:,} setups, over the limit of {MAX_SETUPS:,}; split the scenario"
        )
    if size * top.games > MAX_TOTAL_GAMES:
        raise InputError(
            f"{source.where}: games: {size:,} setups of {top.games:,} is {size * top.games:,} "
            f"games, over the limit of {MAX_TOTAL_GAMES:,}; play fewer"
        )
    if not source.own and (taken := source.plugins.keys() & game.bots.keys()):
        name = min(taken)
        raise InputError(f"the plugin bot {name!r} has a built-in bot's name; rename the function")
    last = Layer.of(nest(source.overrides), "--set ")
    if not_rules := last.rules.keys() & ScenarioFile.model_fields.keys():
        key = min(not_rules)
        is_flag = key in ("games", "max_games", "seed")
        flag = f"use {_flag(key)}" if is_flag else "set it in the scenario file"
        raise InputError(f"--set {key}: this is not a rule; {flag}")
    for layer in (*variants.values(), last):
        for key in sorted(
            layer.rules.keys() & (Journey.model_fields.keys() - game.rules.model_fields.keys())
        ):
            raise InputError(f"{layer.prefix}{key}: this is no rule; did you mean journey.{key}?")
    for layer in (source.rules, *variants.values(), last):
        _refuse_unknown_bots(layer, source)

    setups: list[Setup] = []
    skipped = {name: why for name, why in source.skipped.items() if name in levels}
    for name in (name for name in levels if name not in source.skipped):
        try:
            with running(source.own.plugins if source.own else ()):  # for its rules' validators
                setups += _setups_of(name, game, source, variants, bots, last)
        except InputError as error:
            if not source.skip_bad_levels and source.levels[name].problem and len(levels) > 1:
                problem = all_unmapped(levels.values(), source.where) or error
                raise InputError(f"{problem} (--skip-bad-levels plays the others)") from None
            if not source.skip_bad_levels:
                raise
            skipped[name] = str(error)
    if not setups:
        others = (
            f" (and none of the other {len(skipped) - 1} levels loads)" if len(skipped) > 1 else ""
        )
        first = next(iter(skipped.values())) + others
        raise InputError(all_unmapped(levels.values(), source.where) or first)
    title = " ".join(top.title.split()) or (Path(source.file).stem if source.file else game.name)
    source = replace(source, skipped={**source.skipped, **skipped})
    checks = known_checks(source.checks, setups)
    shape = (top.games, top.seed, top.max_moves, tuple(setups))
    has_pages = top.levels is not None or "stars" in top.model_fields_set
    heat = has_pages if top.heat is None else top.heat
    if players:
        _refuse_other_bots(setups, players, f"{source.where}: players")
    journeys = top.journey is not None or last.journey or any(v.journey for v in variants.values())
    offers = [source.journey_under(v).offer for v in source.variants.values() if journeys]
    offered = max((offer.moves for offer in offers if offer), default=0)
    written = (game.name, title, *shape, checks, source.file, source)
    return Scenario(*written, skipped, heat, players, offered, top.max_games, tuple(top.stars))


def known_checks(checks: Sequence[Check], setups: Sequence[Setup]) -> tuple[Check, ...]:
    """Those whose metrics these setups' game has; another may name an element that they lack."""
    game = game_of(setups)
    return tuple(check for check in checks if is_known(check.metric, game))


def _keep_bots(source: Source) -> tuple[Mapping[str, Layer], PlayersModel | None]:
    """Asking for players keeps the bots that they are predicted from."""
    model, where = source.players, f"{source.where}: players"
    if model is None:
        return _keep(source, "bot", source.bots), None
    game, own = source.game, set(map(fold_name, source.bots))
    wanted = map(fold_name, source.only.get("bot") or [PLAYERS])
    if PLAYERS in wanted and (model.game, model.rules_version) != (game.name, game.rules_version):
        raise InputError(
            f"{where}: the model was fitted on version {model.rules_version} of {model.game}, "
            f"and this is version {game.rules_version} of {game.name}; calibrate again, "
            "or leave players out with --bot"
        )
    if PLAYERS in own:
        raise InputError(f"{where}: a bot has this name too; rename the bot")
    if lacking := [name for name in model.bots if fold_name(name) not in own]:
        raise InputError(
            f"{where}: the model was fitted on a bot named {lacking[0]}, which this scenario "
            "lacks; add it, or calibrate again"
        )
    kept = {fold_name(name) for name in _keep(source, "bot", {**source.bots, PLAYERS: Layer("")})}
    if PLAYERS in kept:
        kept.update(map(fold_name, model.bots))
    bots = {name: layer for name, layer in source.bots.items() if fold_name(name) in kept}
    return bots, model if PLAYERS in kept else None


def _refuse_other_bots(setups: Sequence[Setup], model: PlayersModel, where: str) -> None:
    fitted = {fold_name(name): described for name, described in model.bots.items()}
    for setup in (setup for setup in setups if fold_name(setup.bot) in fitted):
        now = bot_description(setup)
        for key, then in fitted[fold_name(setup.bot)].items():
            if key == READS and setup.plugin:
                _refuse_other_files(setup.plugin, tuple(then.items()), where)
            elif now.get(key) != then:
                raise InputError(
                    f"{where}: the model was fitted on a {setup.bot} bot with {key} = {then}, but "
                    f"it is {now.get(key)} for {setup}; restore it, calibrate again, or leave "
                    "players out with --bot"
                )


@lru_cache(maxsize=16)
def _refuse_other_files(bot: Plugin, files: tuple[tuple[str, str], ...], where: str) -> None:
    for name, state in files:
        if state_of(f"{FILE}:{Path(bot.file or '').parent / name}") != state:
            raise InputError(
                f"{where}: the model was fitted when the bot {bot.name} read another {name}; "
                "restore it, calibrate again, or leave players out with --bot"
            )


def _refuse_unknown_bots(layer: Layer, source: Source) -> None:
    if unknown := sorted(layer.bots.keys() - map(str.lower, source.bots)):
        remedy = suggest(unknown[0], source.bots)
        raise InputError(f"{layer.prefix}bots.{unknown[0]}: no such bot; {remedy}")


def _setups_of(
    name: str,
    game: Declaration,
    source: Source,
    variants: Mapping[str, Layer],
    bots: Mapping[str, Layer],
    last: Layer,
) -> list[Setup]:
    level, setups = source.levels[name], []
    if level.problem:
        raise InputError(level.problem)
    _refuse_unknown_bots(level.layer, source)
    base = source.layers_of(name)
    for variant_name, variant in variants.items():
        for bot, own in bots.items():
            try:
                kind, rules, settings = resolve(
                    game, bot, base, variant, own, last, source.plugins, source.beside
                )
            except InputError as error:
                raise _in_context(error, name, level, variant_name, variant) from None
            names = (name, variant_name, bot, kind)
            plugin = None if kind in game.bots else source.plugins[kind]
            setups.append(Setup(game.name, *names, rules, settings, plugin, own=source.own))
    return setups


def _in_context(
    error: InputError, name: str, level: Level, variant: str, layer: Layer
) -> InputError:
    """A rule may be wrong only together with a level or variant other than the one that set it."""
    text = str(error)
    if isinstance(error, UnknownBotError):  # it names the table that set the kind
        return error
    context = [f"level {name}"] if level.layer.rules and level.layer.prefix not in text else []
    context += [f"variant {variant}"] if layer.changes_rules and layer.prefix not in text else []
    text = in_its_files_words(text, level)
    return InputError(f"{text} (in {', '.join(context)})" if context else text)


def _keep(source: Source, key: str, offered: Mapping[str, T]) -> Mapping[str, T]:
    wanted = {
        name if name in offered else pick_name(name, offered, key, source.where)
        for name in source.only.get(key, ())
    }
    return {name: item for name, item in offered.items() if name in wanted} or offered


def unfiltered(scenario: Scenario) -> Scenario:
    source = source_of(scenario)
    return build(replace(source, only={})) if source.only else scenario
