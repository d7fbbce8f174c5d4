"""What `init` and `describe` print, all from a game's declaration."""

import inspect
import re
from collections.abc import Iterator, Sequence
from importlib.resources import files
from keyword import iskeyword
from pathlib import Path
from string import Template
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from simtiles.builtin import NAMES
from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.core.game import RANDOM_BOT, Declaration
from simtiles.core.settings import BaseRules, Bot, note
from simtiles.scenario.metrics import metrics_of
from simtiles.scenario.schema import ScenarioFile, inner_model
from simtiles.scenario.values import write_value


def _allowed(model: type[BaseModel], key: str) -> str:
    field = model.model_fields[key]
    kind: Any = field.annotation
    if NoneType in get_args(kind):
        kind = get_args(kind)[0]
    if get_origin(kind) is list:
        kind = get_args(kind)[0]
    if get_origin(kind) is Literal:
        return ", ".join(map(str, get_args(kind)))
    ends = [
        getattr(rule, end) for end in ("ge", "le") for rule in field.metadata if hasattr(rule, end)
    ]
    return " to ".join(f"{end:,}" for end in ends)


def _settings(model: type[BaseModel]) -> list[Json]:
    return [
        {
            "name": field.alias or key,
            "default": None
            if field.is_required()
            else to_jsonable_python(field.get_default(call_default_factory=True)),
            "allowed": _allowed(model, key),
            "meaning": field.description or key.replace("_", " "),
            "player": bool(note(model, key, "player")),
            "keys": _settings(inner) if (inner := inner_model(field.annotation)) else [],
        }
        for key, field in model.model_fields.items()
    ]


def describe(game: Declaration, rules: Sequence[BaseRules] = ()) -> Json:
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
            line = f"# {key} = {'' if value is None else write_value(value)}"
            yield f"{line:<30} # {explained(setting, example=default is None)}"


def explained(setting: Json, example: bool = False) -> str:
    facts = [setting["allowed"]] if setting["allowed"] else []
    if example:
        facts.append("an example")
    if setting["player"]:
        facts.append("also per bot")
    return f"{setting['meaning']} ({'; '.join(facts)})" if facts else str(setting["meaning"])


def _example_variant(game: Declaration) -> list[str]:
    if type(getattr(game.rules.model_fields.get("rows"), "default", None)) is not int:
        return ["# [variants.other]"]
    return ["# [variants.taller]", f"# rows = {game.rules.model_fields['rows'].default + 1}"]


def starter(game: Declaration) -> str:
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
        playing = kind in (RANDOM_BOT, game.usual_bot)
        lines += ["", f"# {inspect.getdoc(model)}", f"{'' if playing else '# '}[bots.{kind}]"]
        lines += _commented(model, () if kind == game.usual_bot else tuple(Bot.model_fields))
    lines += [
        "",
        "# A variant overrides [rules], and is compared with base on the same games.",
        *_example_variant(game),
        "",
        "# `simtiles check THIS_FILE` judges these.",
        "# [[checks]]",
        '# metric = "median(moves)"',
        "# min = 5",
    ]
    return "\n".join(lines) + "\n"


def python_starter(name: str, file: Path | None) -> str:
    words = re.findall(
        "[A-Za-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.removesuffix(".py"))
    )
    snake = "_".join(words).lower()
    if not re.fullmatch(r"[A-Za-z][\w .-]{0,59}", name, re.ASCII) or snake in NAMES:
        raise InputError(f"--python: {name[:60]!r} will not do; give a new name, such as pig")
    title = "".join(map(str.capitalize, words))
    template = Template(files("simtiles.own").joinpath("starter.txt").read_text("utf-8"))
    saved = file.name if file and file.name.isprintable() else f"{snake}.py"
    return template.substitute(name=snake, title=title + "Game" * iskeyword(title), file=saved)
