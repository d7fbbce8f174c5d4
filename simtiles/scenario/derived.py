"""Scenarios and rules that are made from a loaded scenario."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from simtiles.core.settings import BaseRules
from simtiles.core.text import fold_name
from simtiles.scenario.layers import Layer, dotted, merged, nest, resolve_rules, with_variant
from simtiles.scenario.load import build
from simtiles.scenario.model import PlayersSetup, Scenario, Setup, source_of


def level_alone(scenario: Scenario, level: str) -> Scenario:
    """One level with no checks, in a form that is as quick to build on as a small scenario."""
    source, measured = source_of(scenario), scenario.by_level[fold_name(level)]
    alone = replace(
        source,
        top=source.top.model_copy(update={"checks": []}),
        levels={level: replace(source.levels[level], origin=None)},  # which may hold a large file
        checks=(),
        only={**source.only, "level": ()},
        skipped={},
    )
    setups = tuple(setup for setup in measured if not isinstance(setup, PlayersSetup))
    return replace(scenario, setups=setups, checks=(), source=alone, skipped={})


def level_rules(scenario: Scenario, setup: Setup) -> BaseRules:
    """A setup's rules, without what its bot sets."""
    source, game = source_of(scenario), scenario.game
    last, variant = Layer.of(nest(source.overrides), "--set "), source.variants[setup.variant]
    return resolve_rules(
        game, [*with_variant(game, source.layers_of(setup.level), variant, last), last]
    )


def overridden_everywhere(scenario: Scenario) -> list[str]:
    """The dotted keys of [rules] that no level is played under."""
    source = source_of(scenario)
    layers = [level.layer for level in source.levels.values() if not level.problem]
    idle = []
    for key, value in dotted(source.rules.rules).items():
        alone = Layer("", nest({key: value}))
        # Merged as they are played, since a level can override a key under another spelling.
        over = (merged([alone, Layer("", own.rules)], source.game) for own in layers)
        if all(rules == own.rules for rules, own in zip(over, layers, strict=True)):
            idle += [key] * any(dotted(own.rules).get(key) != value for own in layers)
    return idle


def with_variants(
    scenario: Scenario, variants: Mapping[str, Layer], **only: Sequence[str]
) -> Scenario:
    """The scenario with these variants in place of its own, and only the levels or bots named."""
    source = source_of(scenario)
    kept = {**source.only, "variant": (), **only}
    return build(replace(source, variants=variants, only=kept, skip_bad_levels=False))
