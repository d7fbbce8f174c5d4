"""Which journeys a scenario compares, and which games those draw on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from simtiles.core.errors import InputError
from simtiles.core.text import fold_name
from simtiles.scenario.derived import with_variants
from simtiles.scenario.journey import ALL, JOURNEY, Journey
from simtiles.scenario.layers import Layer
from simtiles.scenario.level_names import pick_name
from simtiles.scenario.model import Scenario, Setup, SetupKey, source_of
from simtiles.scenario.schema import BASE
from simtiles.scenario.source import Source

MOST_VARIATIONS = 100


@dataclass(frozen=True)
class Variation:
    name: str
    journey: Journey
    mix: Mapping[str, float]  # by the bots' own names
    # The variants that are played: as usual, after 1, 2... wins in a row, and last any help.
    variants: list[str]
    levels: list[str]
    setups: Mapping[SetupKey, Setup]  # all that it plays

    @property
    def keys(self) -> list[SetupKey]:
        return [
            (level, variant, bot)
            for bot in self.mix
            for variant in self.variants
            for level in self.levels
        ]


@dataclass(frozen=True)
class Plan:
    scenario: Scenario  # with every level, variant and bot that some journey plays
    variations: list[Variation]  # the others are compared with the first


def own_variations(scenario: Scenario) -> dict[str, Layer]:
    """Base, and each variant that is not just a streak's or a help's."""
    source = source_of(scenario)
    journeys = map(source.journey_under, source.variants.values())
    serving = {fold_name(name) for journey in journeys for name in journey.variants} - {BASE}
    if source.only.get("variant"):
        return {name: source.variants[name] for name in scenario.names("variant")}
    return {
        name: layer for name, layer in source.variants.items() if fold_name(name) not in serving
    }


def plan_of(scenario: Scenario, layers: Mapping[str, Layer]) -> Plan:
    if len(layers) > MOST_VARIATIONS:
        raise InputError(f"{len(layers):,} journeys are over the limit of {MOST_VARIATIONS}")
    source, variations = source_of(scenario), []
    played: dict[str, Layer] = {}
    for name, layer in layers.items():
        journey, own = source.journey_under(layer), replace(layer, journey={})
        where, start = f"{source.where}: {JOURNEY}", name if own.changes_rules or own.bots else BASE
        variants = {start: own}
        names = [start]
        for extra in (pick_name(n, source.variants, "variant", where) for n in journey.variants):
            names.append(extra if start == BASE else f"{start} with {extra}")
            variants[names[-1]] = own.under(source.variants[extra])
        played |= variants
        variations.append(Variation(name, journey, _mix(journey, scenario, source), names, [], {}))
    bots = list({bot: None for variation in variations for bot in variation.mix})
    offered = max((v.journey.offer.moves for v in variations if v.journey.offer), default=0)
    planned = with_variants(replace(scenario, source=replace(source, checks=())), played, bot=bots)
    planned = replace(planned, heat=True, offered_moves=max(offered, scenario.offered_moves))
    _refuse_unplayable(planned, offered > 0)
    planned = replace(planned, source=None)
    levels, setups = planned.names("level"), planned.by_key
    return Plan(planned, [replace(each, levels=levels, setups=setups) for each in variations])


def _mix(journey: Journey, scenario: Scenario, source: Source) -> dict[str, float]:
    """--bot keeps its share of a mix, or else stands for all players."""
    where, kept = f"{source.where}: {JOURNEY}.mix", scenario.measured_bots
    known = [*source.bots, *(bot for bot in kept if bot not in source.bots)]
    mix = {pick_name(bot, known, "bot", where): share for bot, share in journey.mix.items()}
    asked = [pick_name(bot, known, "bot", where) for bot in source.only.get("bot", ())]
    mix = {bot: share for bot, share in mix.items() if share and bot in (asked or kept)}
    total = sum(mix.values())
    return {bot: share / total for bot, share in mix.items()} or {(asked or kept)[0]: 1.0}


def _refuse_unplayable(scenario: Scenario, has_offers: bool) -> None:
    if ALL in scenario.by_level:
        raise InputError(f"{scenario.where}: a journey's totals are named {ALL}; rename that level")
    for setup in (setup for setup in scenario.setups if not setup.can_win):
        raise InputError(
            f"{scenario.where}: {setup} cannot be won, so no player would pass it; "
            "give it goals, or choose levels with --level"
        )
    if has_offers and not any(setup.limit_to_win for setup in scenario.setups):
        raise InputError(
            f"{scenario.where}: {JOURNEY}.offer: no level has a move limit to add to; remove it"
        )
    if has_offers and not scenario.game.has_moves:
        raise InputError(
            f"{scenario.where}: {JOURNEY}.offer: games of {scenario.game_name} cannot be played on "
            "beyond their limit; remove it"
        )
