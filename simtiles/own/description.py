"""A user's class as plain data. A run stores that, so that it opens without the class."""

import inspect
import re
from collections.abc import Mapping
from typing import Any

from pydantic_core import to_jsonable_python

from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.own.bases import Engine, Game, Names, Rules

BOT_PREFIX = "bot_"
LOSSES = {
    "lost": "the game was lost",
    "stuck": "no move was legal",
    "moves": "the move limit was reached",
}
_TAKEN = re.compile(
    "game|level|variant|bot|end|won|moves|score|combo|max_combo|gauge|streams|resolving|seed"
    r"|progress|win_rate|attempts_per_win|end_\w+|\w+_per_move|\w+_survival"
)
_NOT_RULES = ("bots", "add", "journey", "kind")


def name_of(own: type[Game | Engine]) -> str:
    return own.name or re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", own.__name__).lower()


def can_win(about: Json, rules: Rules) -> bool:
    declared = about["can_win"]
    return bool(getattr(rules, declared) if isinstance(declared, str) else declared)


def describe(own: type[Game | Engine], name: str, where: str) -> Json:
    """Raises InputError for a declaration that cannot work."""
    try:
        about = {
            "name": name,
            "summary": (vars(own).get("__doc__") or f"{own.__name__}.").strip().split("\n")[0],
            "rules": _rules(own),
            "counters": _names(own.counters, "counters", _TAKEN),
            "ends": LOSSES | _names(own.ends, "ends", re.compile("capped")),
            "can_win": own.can_win,
        }
        if not (isinstance(own.can_win, bool) or own.can_win in own.Rules.model_fields):
            raise ValueError("can_win must be True, False or the name of a rule")
        return about | (_of_a_game(own) if issubclass(own, Game) else _of_an_engine(own))
    except (ValueError, TypeError) as error:
        raise InputError(f"{where}: {own.__name__}: {error}") from None


def _of_a_game(own: type[Game]) -> Json:
    bots = {}
    for name, method in inspect.getmembers(own, inspect.isfunction):
        if name.startswith(BOT_PREFIX):
            settings = list(inspect.signature(method).parameters.values())[2:]
            if lacking := [each.name for each in settings if each.default is each.empty]:
                raise ValueError(f"{name}: give the setting {lacking[0]} a default")
            defaults = {each.name: each.default for each in settings}
            bots[name.removeprefix(BOT_PREFIX).lower()] = _bot(inspect.getdoc(method), defaults)
    if "random" in bots:
        raise ValueError("bot_random: that bot makes all bots' mistakes; choose another name")
    if not isinstance(own.gauge, str):
        raise ValueError('gauge names an attribute, as in gauge = "energy"')
    measures = {"combo": own.combo_means, "gauge": own.gauge}
    progress = own.progress is not Game.progress
    return {"has_moves": True, "bots": bots, "progress": progress} | measures


def _of_an_engine(own: type[Engine]) -> Json:
    given = [own.bots] if isinstance(own.bots, str) else own.bots
    defaults = given if isinstance(given, Mapping) else {kind: {} for kind in given}
    if not (bots := {kind.lower(): _bot(None, settings) for kind, settings in defaults.items()}):
        raise ValueError("bots must name at least one")
    return {"has_moves": False, "bots": bots, "progress": False, "combo": "", "gauge": ""}


def _bot(meaning: str | None, defaults: Mapping[str, Any]) -> Json:
    return {
        "meaning": meaning or "One of the game's own.",
        "settings": to_jsonable_python(defaults),
    }


def _rules(own: type[Game | Engine]) -> Json:
    if not (isinstance(own.Rules, type) and issubclass(own.Rules, Rules)):
        raise ValueError("its Rules must be a class that starts from simtiles.Rules")
    for key, field in own.Rules.model_fields.items():
        if field.is_required():
            raise ValueError(f"the rule {key} needs a default, as in {key}: int = 5")
        if key != key.lower() or key in _NOT_RULES:
            raise ValueError(f"a rule cannot be named {key}; rename it, in lower case")
    fields = own.Rules.model_fields
    return {
        key: [value, fields[key].description] for key, value in own.Rules().model_dump().items()
    }


def _names(given: Names, key: str, taken: re.Pattern[str]) -> dict[str, str]:
    names = [given] if isinstance(given, str) else given  # ("busts") lacks its comma
    for name in names:
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,59}", name) or taken.fullmatch(name):
            raise ValueError(f"{key}: {name!r} will not do; use another name, such as big_clears")
    if isinstance(names, Mapping):
        return {name: str(meaning) for name, meaning in names.items()}
    return {name: name.replace("_", " ") for name in names}
