"""Layers of overrides: [rules], a level, a variant, a bot and --set. Later ones win."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from simtiles.core.errors import InputError, suggest
from simtiles.core.game import Declaration
from simtiles.core.settings import BaseRules, Bot, note, plain, player_rules
from simtiles.scenario.files import fold_keys
from simtiles.scenario.journey import JOURNEY
from simtiles.scenario.plugins import Plugin
from simtiles.scenario.schema import validate
from simtiles.scenario.weights import read_weights


class UnknownBotError(InputError):
    pass


@dataclass(frozen=True)
class Layer:
    prefix: str  # goes before a key, to name its place in a message
    rules: Mapping[str, Any] = field(default_factory=dict)
    bots: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by lower-case name
    add: Mapping[str, float] = field(default_factory=dict)  # by dotted key; done after `rules`
    journey: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Any, prefix: str) -> "Layer":
        """From a table of rules, which may also hold `bots.NAME.SETTING`, `add` and `journey`."""
        rules = fold_keys(table, prefix.rstrip(". :"))
        bots = fold_keys(rules.pop("bots", {}), f"{prefix}bots")
        add = dotted(fold_keys(rules.pop("add", {}), f"{prefix}add"))
        for key, amount in add.items():
            if type(amount) not in (int, float):
                raise InputError(f"{prefix}add.{key}: only a number can be added, like 5 or -2")
        settings = {name: fold_keys(bots[name], f"{prefix}bots.{name}") for name in bots}
        journey = fold_keys(rules.pop(JOURNEY, {}), f"{prefix}{JOURNEY}")
        return cls(prefix, rules, settings, add, journey)

    def under(self, over: "Layer") -> "Layer":
        """Both as one layer."""
        rules, bots = overlay(self.rules, over.rules), overlay(self.bots, over.bots)
        add = {key: amount for key, amount in self.add.items() if key not in dotted(over.rules)}
        add |= {key: add.get(key, 0) + amount for key, amount in over.add.items()}
        return Layer(over.prefix, rules, bots, add, overlay(self.journey, over.journey))

    @property
    def changes_rules(self) -> bool:
        return bool(self.rules or self.add)

    def for_bot(self, name: str) -> "Layer":
        return Layer(f"{self.prefix}bots.{name}.", self.bots.get(name.lower(), {}))


def dotted(table: Mapping[str, Any]) -> dict[str, Any]:
    """Nested tables as dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": item for inner, item in dotted(value).items()}
        else:
            flat[key] = value
    return flat


def rule_of(key: str) -> str:
    """The rule that a key of --set or --vary changes, be it `x`, `x+`, `x-` or `add.x`."""
    return key.rstrip("+- ").removeprefix("add.")


def nest(values: Mapping[str, Any]) -> dict[str, Any]:
    """Dotted keys, as --set takes them, as nested tables. `x+` and `x-` are those of `+=`, `-=`."""
    table: dict[str, Any] = {}
    for key, given in values.items():
        value = plain(given)
        if key.endswith("-") and type(value) in (int, float):
            value = -value
        *path, last = (f"add.{rule_of(key)}" if key.endswith(("+", "-")) else key).split(".")
        inner = table
        for part in path:
            inner = inner.setdefault(part, {})
            if not isinstance(inner, dict):
                raise InputError(f"{key}: {part!r} is also set whole; give only one of them")
        inner[last] = value
    return table


def resolve(
    game: Declaration,
    name: str,
    base: Sequence[Layer],
    variant: Layer,
    own: Layer,
    last: Layer,
    plugins: Mapping[str, Plugin],
    beside: Callable[[str], Path],
) -> tuple[str, BaseRules, Bot]:
    """The kind, rules and settings of the bot `name`, whose own table is `own`.

    `beside` finds a file that the scenario names.
    """
    player, layers = player_rules(game.rules), with_variant(game, base, variant, last)
    bot_layers = [own, *(layer.for_bot(name) for layer in (*layers, last))]
    rule_layers = [
        Layer(layer.prefix, {key: layer.rules[key] for key in player if key in layer.rules})
        for layer in bot_layers
    ]
    rules = resolve_rules(game, [*layers, *rule_layers[:-1], last, rule_layers[-1]])

    settings, origins = _merge(
        [_with_weights(each, game, last, beside) for each in bot_layers], game
    )
    kind = settings.pop("kind", name)
    where = origins["kind"] + "kind" if "kind" in origins else own.prefix.rstrip(".")
    kinds = [*game.bots, *(plugins if game.has_moves else ())]
    if not isinstance(kind, str) or kind.strip().lower() not in kinds:
        raise UnknownBotError(
            f"{where}: unknown bot kind {kind!r}; {suggest(str(kind).lower(), kinds)} "
            f'(`kind` defaults to the bot\'s name; kind = "{game.usual_bot}" with mistakes = 0.3 '
            "plays casually; load your own bots with --plugin)"
        )
    kind = kind.strip().lower()
    if shared := settings.keys() & (game.rules.model_fields.keys() - set(player)):
        key = min(shared)
        raise InputError(f"{origins[key]}{key}: this rule is the same for all bots; use a variant")
    settings = {key: value for key, value in settings.items() if key not in player}
    model = game.bots.get(kind, Bot)
    return kind, rules, validate(model, settings, lambda key: origins[key] + key, ("kind", *player))


def _with_weights(
    layer: Layer, game: Declaration, last: Layer, beside: Callable[[str], Path]
) -> Layer:
    """A file's weights stand in for its name, so that they are part of what decides a game."""
    if not (game.training and isinstance(name := layer.rules.get("weights"), str)):
        return layer
    path = Path(name) if layer.prefix.startswith(last.prefix) else beside(name)
    weights = read_weights(path, game.name, f"{layer.prefix}weights")
    return replace(layer, rules={**layer.rules, "weights": weights})


def with_variant(
    game: Declaration, base: Sequence[Layer], variant: Layer, last: Layer
) -> list[Layer]:
    """A variant changes only what it names, so the defaults that depend on other rules stay."""
    if not variant.changes_rules:
        return [*base, variant]
    given = merged([*base, Layer(last.prefix, last.rules)], game)
    named = {key.split(".")[0] for layer in base for key in (*layer.rules, *layer.add)}
    kept = {key: value for key, value in game.rules.implied(given).items() if key not in named}
    return [*base, Layer(variant.prefix, kept), variant]


def resolve_rules(game: Declaration, layers: Sequence[Layer]) -> BaseRules:
    values, places = _merge(layers, game)
    return validate(game.rules, values, lambda key: places.get(key, layers[0].prefix) + key)


def with_values(rules: BaseRules, values: Mapping[str, Any]) -> BaseRules:
    """Raises pydantic's ValidationError if they do not fit."""
    return rules.model_validate(overlay(rules.model_dump(exclude_unset=True), nest(values)))


def merged(layers: Sequence[Layer], game: Declaration) -> dict[str, Any]:
    return _merge(layers, game)[0]


def _merge(layers: Sequence[Layer], game: Declaration) -> tuple[dict[str, Any], dict[str, str]]:
    values: dict[str, Any] = {}
    places: dict[str, str] = {}
    for layer in layers:
        if "board" in layer.rules:
            for key in game.rules.SET_BY_BOARD:
                values.pop(key, None)
        for short, long in game.rules.LONG_KEYS.items() if values else ():
            for given, other in ((short, long), (long, short)):
                if _find(layer.rules, given) is not None:
                    values = _without(values, other)
        for key, value in layer.rules.items():
            values[key], places[key] = overlay(values.get(key), value), layer.prefix
        for key, amount in layer.add.items():
            top, where = key.split(".")[0], f"{layer.prefix}add.{key}"
            if top not in game.rules.model_fields:
                raise InputError(f"{where}: it is no rule; {suggest(top, game.rules.model_fields)}")
            before = dotted(values).get(key)
            if before is None:
                so_far = validate(game.rules, values, lambda k: places.get(k, layers[0].prefix) + k)
                before = so_far.value_of(key.split("."))
            after = _added(before, amount, note(game.rules, top, "off"), where)
            if after != before:
                values, places[top] = overlay(values, nest({key: after})), layer.prefix
    return values, places


def _find(table: Any, key: str) -> Any:
    for part in key.split("."):
        table = table.get(part) if isinstance(table, dict) else None
    return table


def _without(table: dict[str, Any], key: str) -> dict[str, Any]:
    if _find(table, key) is None:
        return table
    first, _, rest = key.partition(".")
    others = {name: value for name, value in table.items() if name != first}
    return table | {first: _without(table[first], rest)} if rest else others


def _added(before: Any, amount: float, off: float | None, where: str) -> Any:
    """What is off stays off: five more moves must not give a timed level a limit of five."""
    if type(before) not in (int, float):
        raise InputError(f"{where}: there is no number here to add to; set it outright")
    if before == off:
        return before
    if before + amount == off:
        raise InputError(f"{where}: this takes {before} to {off}, which turns it off; add more")
    return round(before + amount, 12)


def overlay(under: Any, over: Any) -> Any:
    """Tables merge key by key, so that a variant can change one goal and keep the others."""
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {key: overlay(under.get(key), value) for key, value in over.items()}
    return over
