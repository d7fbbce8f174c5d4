"""What `init`, `describe` and `schema` print, all from a game's declaration."""

import inspect
from collections.abc import Iterator, Sequence
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from simtiles.core.batch import Json
from simtiles.core.game import Game
from simtiles.core.settings import Bot, Rules, note
from simtiles.scenario.metrics import metrics_of
from simtiles.scenario.schema import Check, ScenarioFile, inner_model
from simtiles.scenario.values import write_value


def _allowed(model: type[BaseModel], key: str) -> str:
    field = model.model_fields[key]
    kind: Any = field.annotation
    if NoneType in get_args(kind):
        kind = get_args(kind)[0]
    if get_origin(kind) is list:
        kind = get_args(kind)[0]
    if get_origin(kind) is Literal:
        return ", ".join(get_args(kind))
    ends = [
        getattr(rule, end) for end in ("ge", "le") for rule in field.metadata if hasattr(rule, end)
    ]
    return " to ".join(f"{end:,}" for end in ends)


def _settings(model: type[BaseModel]) -> list[Json]:
    return [
        {
            "name": field.alias or key,
            "default": None if field.is_required() else to_jsonable_python(field.default),
            "allowed": _allowed(model, key),
            "meaning": field.description,
            "player": bool(note(model, key, "player")),
            "keys": _settings(inner) if (inner := inner_model(field.annotation)) else [],
        }
        for key, field in model.model_fields.items()
    ]


def describe(game: Game, rules: Sequence[Rules] = ()) -> Json:
    """With a scenario's `rules`, it also has what those declare."""
    return {
        "game": game.name,
        "summary": game.summary,
        "rules_version": game.rules_version,
        "move": game.move_example,
        "rules": _settings(game.rules),
        "catalog": game.catalog(rules),
        "level_formats": list(game.level_formats),
        "bots": [
            {"name": kind, "meaning": inspect.getdoc(model), "settings": _settings(model)}
            for kind, model in game.bots.items()
        ],
        "metrics": [
            {
                "name": metric.name,
                "label": metric.label,
                "unit": metric.unit,
                "meaning": metric.meaning,
            }
            for metric in metrics_of(game).values()
        ],
    }


def _commented(model: type[BaseModel], skip: tuple[str, ...] = ()) -> Iterator[str]:
    for setting in _settings(model):
        key, default = setting["name"], setting["default"]
        if key not in skip:
            value = note(model, key, "example") if default is None else default
            facts = [
                setting["allowed"],
                "an example" * (default is None),
                "also per bot" * setting["player"],
            ]
            detail = f" ({'; '.join(filter(None, facts))})" if any(facts) else ""
            yield f"{f'# {key} = {write_value(value)}':<30} # {setting['meaning']}{detail}"


def starter(game: Game) -> str:
    lines = [
        f"# {game.summary}",
        "# Play it with `simtiles run THIS_FILE`. Lines that are commented out show the defaults.",
        f'game = "{game.name}"',
        f'title = "My {game.name} rules"',
        "games = 10_000                 # for each level, variant and bot",
        *_commented(ScenarioFile, tuple(ScenarioFile.model_fields.keys() - {"seed", "max_moves"})),
        '# levels = "levels/*.toml"     # each file holds rules, as a variant does',
        "",
        "[rules]                        # the variant named base",
        *_commented(game.rules),
    ]
    for kind, model in game.bots.items():
        playing = kind in ("random", "greedy")
        lines += ["", f"# {inspect.getdoc(model)}", f"{'' if playing else '# '}[bots.{kind}]"]
        lines += _commented(model, () if kind == "greedy" else tuple(Bot.model_fields))
    lines += [
        "",
        "# A variant overrides [rules], and is compared with base on the same games.",
        "# [variants.taller]",
        f"# rows = {game.rules.model_fields['rows'].default + 1}",
        "",
        "# `simtiles check THIS_FILE` judges these.",
        "# [[checks]]",
        '# metric = "median(moves)"',
        "# min = 5",
    ]
    return "\n".join(lines) + "\n"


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


def json_schema(games: list[Game], declared: Sequence[Rules] = ()) -> Json:
    """For editors. It knows each key's type and range, but not which rules fit together."""
    schema = ScenarioFile.model_json_schema()
    definitions: Json = {}
    schema["properties"]["game"]["enum"] = [game.name for game in games]
    schema["properties"]["checks"]["items"] = Check.model_json_schema()
    metrics = dict.fromkeys(name for game in games for name in metrics_of(game))
    schema["properties"]["checks"]["items"]["properties"]["metric"]["examples"] = list(metrics)
    schema["properties"]["level_format"]["examples"] = [f for g in games for f in g.level_formats]
    schema["allOf"] = []
    for game in games:
        rules = game.rules.model_json_schema()
        _offer_names(rules, dict(game.catalog(declared)))
        definitions |= rules.pop("$defs", {})
        bot = {
            key: rules["properties"][key]
            for key in rules["properties"]
            if note(game.rules, key, "player")
        }
        for model in game.bots.values():
            bot |= model.model_json_schema()["properties"]
        bot["kind"] = {"type": "string", "examples": list(game.bots), "description": "how it plays"}
        bots = {
            "additionalProperties": {
                "type": "object",
                "properties": bot,
                "additionalProperties": False,
            }
        }
        rules["properties"]["bots"] = bots
        rules["properties"]["add"] = {"type": "object", "description": "numbers to add to rules"}
        definitions[game.name] = rules
        layer = {"$ref": f"#/$defs/{game.name}"}
        tables = {"rules": layer, "variants": {"additionalProperties": layer}, "bots": bots}
        chosen = {"properties": {"game": {"const": game.name}}, "required": ["game"]}
        schema["allOf"].append({"if": chosen, "then": {"properties": tables}})
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema,
        "$defs": definitions,
    }
