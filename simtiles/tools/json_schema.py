"""The JSON Schema of scenario files. It knows each key's type and range, and no more.

Editors complete keys only from `properties`, and do not follow `if` and `then` to find them.
"""

from collections.abc import Sequence
from typing import Any

from simtiles.core.batch import Json
from simtiles.core.game import Declaration
from simtiles.core.settings import BaseRules, player_rules
from simtiles.scenario.journey import JOURNEY, Journey
from simtiles.scenario.mapping.keys import CellsKeys, ColorsKeys, GoalKeys, GridKeys, MappingKeys
from simtiles.scenario.metrics import metrics_of
from simtiles.scenario.schema import Check, ScenarioFile


def json_schema(games: list[Declaration], declared: Sequence[BaseRules] = ()) -> Json:
    schema = ScenarioFile.model_json_schema()
    top = schema["properties"]
    top["game"]["enum"] = [game.name for game in games]
    top["checks"]["items"] = Check.model_json_schema()
    metrics = dict.fromkeys(name for game in games for name in metrics_of(game))
    top["checks"]["items"]["properties"]["metric"]["examples"] = list(metrics)
    names = [name for game in games for name in game.level_formats]
    top["level_format"] |= {
        "anyOf": [{"type": "string"}, _mapping(games, names)],
        "examples": names,
    }

    journey = Journey.model_json_schema()
    definitions: Json = journey.pop("$defs")
    top[JOURNEY] = journey
    own = {game.name: _rules_and_bot(game, declared, definitions) for game in games}
    if len(games) == 1:
        tables = _tables(*own[games[0].name])
    else:
        # Every game's keys are offered, and the conditions then judge them for the game named.
        tables = _tables(*(_any_of(list(each)) for each in zip(*own.values(), strict=True)))
        branch = schema
        for name in own:
            branch["if"] = {"properties": {"game": {"const": name}}, "required": ["game"]}
            branch["then"] = {"properties": _tables(*own[name])}
            branch = branch.setdefault("else", {})
    for key, table in tables.items():
        top[key] |= table
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema,
        "$defs": definitions,
    }


def _mapping(games: list[Declaration], names: list[str]) -> Json:
    table = MappingKeys.model_json_schema()
    keys = table["properties"]
    keys["like"]["examples"] = names
    keys["colors"] = ColorsKeys.model_json_schema()
    keys["cells"]["items"] = CellsKeys.model_json_schema()
    keys["goals"]["items"] = GoalKeys.model_json_schema()
    grid = GridKeys.model_json_schema()
    keys |= {key: grid for game in games for key in game.notation.GRIDS}
    return table


def _rules_and_bot(
    game: Declaration, declared: Sequence[BaseRules], definitions: Json
) -> tuple[Json, Json]:
    """The schemas of a table of rules and of one bot's. What they refer to joins `definitions`."""
    # Several games have a table called Goals.
    rules = game.rules.model_json_schema(ref_template=f"#/$defs/{game.name}.{{model}}")
    _offer_names(rules, dict(game.catalog(declared)))
    definitions |= {f"{game.name}.{name}": each for name, each in rules.pop("$defs", {}).items()}
    settings = {key: rules["properties"][key] for key in player_rules(game.rules)}
    for model in game.bots.values():
        settings |= model.model_json_schema()["properties"]
    settings["kind"] = {
        "type": "string",
        "examples": list(game.bots),
        "description": "how it plays",
    }
    bot = {"type": "object", "properties": settings, "additionalProperties": False}
    rules["properties"]["bots"] = {"additionalProperties": bot}
    rules["properties"]["add"] = {"type": "object", "description": "numbers to add to rules"}
    rules["properties"][JOURNEY] = {
        "type": "object",
        "description": "in a variant, its own journey",
    }
    return rules, bot


def _tables(rules: Json, bot: Json) -> Json:
    named = {"variants": {"additionalProperties": rules}, "bots": {"additionalProperties": bot}}
    return {"rules": {key: rules[key] for key in ("properties", "additionalProperties")}, **named}


def _any_of(tables: list[Json]) -> Json:
    """A key that several games have keeps only its meaning, since its range may differ."""
    keys: Json = {}
    for key, about in (item for table in tables for item in table["properties"].items()):
        keys[key] = {"description": keys[key].get("description", "")} if key in keys else about
    return {"type": "object", "properties": keys, "additionalProperties": False}


def _offer_names(schema: Any, catalog: Json) -> None:
    """Let an editor complete names from a game's catalog, wherever a field takes them."""
    if not isinstance(schema, dict):
        return
    if isinstance(kind := schema.get("names"), str):
        names = list(catalog.get(kind, ()))
        if "additionalProperties" in schema:
            schema["properties"] = dict.fromkeys(names, schema["additionalProperties"])
        else:
            schema["examples"] = names
        del schema["names"]
    for inner in schema.values():
        _offer_names(inner, catalog)
