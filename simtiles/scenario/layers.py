"""Layers of overrides: [rules], a level, a variant, a bot and --set. Later ones win."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from simtiles.core.errors import InputError, suggest
from simtiles.core.game import Game
from simtiles.core.settings import Bot, Rules, note
from simtiles.scenario.files import fold_keys
from simtiles.scenario.plugins import Plugin
from simtiles.scenario.schema import validate


@dataclass(frozen=True)
class Layer:
    prefix: str  # goes before a key, to name its place in a message
    rules: Mapping[str, Any] = field(default_factory=dict)
    bots: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by lower-case name

    @classmethod
    def of(cls, table: Any, prefix: str) -> "Layer":
        """From a table of rules, which may also hold `bots.NAME.SETTING`."""
        rules = fold_keys(table, prefix.rstrip(". :"))
        bots = fold_keys(rules.pop("bots", {}), f"{prefix}bots")
        return cls(
            prefix, rules, {name: fold_keys(bots[name], f"{prefix}bots.{name}") for name in bots}
        )

    def under(self, over: "Layer") -> "Layer":
        """Both as one layer."""
        rules, bots = _overlay(self.rules, over.rules), _overlay(self.bots, over.bots)
        return Layer(over.prefix, rules, bots)

    def for_bot(self, name: str) -> "Layer":
        return Layer(f"{self.prefix}bots.{name}.", self.bots.get(name.lower(), {}))


def nest(values: Mapping[str, Any]) -> dict[str, Any]:
    """Dotted keys, as --set takes them, as nested tables."""
    table: dict[str, Any] = {}
    for key, value in values.items():
        *path, last = key.split(".")
        inner = table
        for part in path:
            inner = inner.setdefault(part, {})
            if not isinstance(inner, dict):
                raise InputError(f"{key}: {part!r} is also set whole; give only one of them")
        inner[last] = value
    return table


def resolve(
    game: Game,
    name: str,
    layers: Sequence[Layer],
    own: Layer,
    last: Layer,
    plugins: Mapping[str, Plugin],
) -> tuple[str, Rules, Bot]:
    """The kind, rules and settings of the bot `name`, whose own table is `own`."""
    player = tuple(key for key in game.rules.model_fields if note(game.rules, key, "player"))
    bot_layers = [own, *(layer.for_bot(name) for layer in (*layers, last))]
    rule_layers = [
        Layer(layer.prefix, {key: layer.rules[key] for key in player if key in layer.rules})
        for layer in bot_layers
    ]
    values, places = _merge([*layers, *rule_layers[:-1], last, rule_layers[-1]], game)
    rules = validate(game.rules, values, lambda key: places.get(key, layers[0].prefix) + key)

    settings, origins = _merge(bot_layers, game)
    kind = settings.pop("kind", name)
    where = origins["kind"] + "kind" if "kind" in origins else own.prefix.rstrip(".")
    kinds = [*game.bots, *plugins]
    if not isinstance(kind, str) or kind.strip().lower() not in kinds:
        raise InputError(
            f"{where}: unknown bot kind {kind!r}; {suggest(str(kind).lower(), kinds)} "
            "(`kind` defaults to the bot's name; load your own bots with --plugin)"
        )
    kind = kind.strip().lower()
    for key in settings.keys() & game.rules.model_fields.keys() - set(player):
        raise InputError(f"{origins[key]}{key}: this rule is the same for all bots; use a variant")
    settings = {key: value for key, value in settings.items() if key not in player}
    model = game.bots.get(kind, Bot)
    return kind, rules, validate(model, settings, lambda key: origins[key] + key, ("kind", *player))


def _merge(layers: Sequence[Layer], game: Game) -> tuple[dict[str, Any], dict[str, str]]:
    values: dict[str, Any] = {}
    places: dict[str, str] = {}
    for layer in layers:
        if "board" in layer.rules:
            for key in game.rules.SET_BY_BOARD:
                values.pop(key, None)
        for key, value in layer.rules.items():
            values[key], places[key] = _overlay(values.get(key), value), layer.prefix
    return values, places


def _overlay(under: Any, over: Any) -> Any:
    """Tables merge key by key, so that a variant can change one goal and keep the others."""
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {key: _overlay(under.get(key), value) for key, value in over.items()}
    return over
