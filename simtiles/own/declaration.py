"""The declaration that a built-in game writes by hand, made from a user's game."""

from functools import partial
from typing import Any, NoReturn

from pydantic import Field, create_model

from simtiles.core.batch import GameRecord, Json
from simtiles.core.diagnosis import Diagnosis
from simtiles.core.errors import InputError
from simtiles.core.game import Declaration
from simtiles.core.measures import Bars, Counter, Gauge, Measure, Spread
from simtiles.core.scene import Look, colored_tile, token_painter
from simtiles.core.settings import Bot, setting
from simtiles.own import bases, bots
from simtiles.own.batch import PROGRESS_SCALE, GameBatch
from simtiles.own.description import can_win
from simtiles.own.engines import EngineBatch

_HEADLINE = 3
_PROGRESS = Counter(
    "progress",
    "Progress",
    "share",
    "how much of a win was done",
    scale=PROGRESS_SCALE,
    trend="varies",
)
_BY_PROGRESS = Diagnosis(distance=lambda games: 1 - games["progress"])


def declare(about: Json, own: type[bases.Game | bases.Engine] | None) -> Declaration:
    """Without the class, it can read a stored run, and not play."""
    counters = tuple(
        Counter(name, name.replace("_", " ").capitalize(), "times", meaning, per_move=True)
        for name, meaning in about["counters"].items()
    )
    rates, has_moves = tuple(f"{each.name}_per_move" for each in counters), about["has_moves"]
    counters += (_PROGRESS,) * about["progress"]
    kinds = {kind: _bot(kind, each, has_moves) for kind, each in about["bots"].items()}
    winning = {"won": "its goal was met"} if about["can_win"] else {}
    gauge = _gauge(about["gauge"])
    base = GameBatch if has_moves else EngineBatch
    ends = ("", "won", "moves", "capped", *(e for e in about["ends"] if e not in ("won", "moves")))

    class OwnState(GameRecord, words=[counter.name for counter in counters]):
        pass

    facts = {"OWN": own, "ABOUT": about, "ENDS": ends, "RECORD": OwnState.DTYPE}
    return Declaration(
        name=about["name"],
        summary=about["summary"],
        rules_version=1,  # its code is in every fingerprint
        rules=own.Rules if own else _stored_rules(about),
        bots=(bots.BUILT_IN if has_moves else {}) | kinds,
        usual_bot="greedy" if has_moves else next(iter(kinds)),
        ends=winning | about["ends"],
        can_win=partial(can_win, about),
        has_moves=has_moves,
        batch=type(base.__name__, (base,), facts if own else {"__init__": _lacks_code, **facts}),
        counters=counters,
        combo=Measure("combo", "Combo", "size", about["combo"]),
        has_combos=bool(about["combo"]),
        gauge=lambda _: gauge,
        headline=rates[:_HEADLINE],
        charts=(
            Bars("events", "Events", "How often a move brings each.", rates),
            Spread("moves", "How long games last", "moves"),
        ),
        diagnosis=_BY_PROGRESS if about["progress"] else Diagnosis(),
        move_example="as `legal` gives it, with commas between the parts of a tuple",
        painter=token_painter(_look),
        sketch=None if own and has_moves else lambda _: {"board": []},
    )


def _lacks_code(self: Any, *_: object) -> NoReturn:
    raise InputError(f"{self.ABOUT['name']} is a game of your own; give its file with --plugin")


def _gauge(name: str) -> Gauge | None:
    words = name.replace("_", " ")
    return Gauge(name, words.capitalize(), words, f"the game's {words}") if name else None


def _stored_rules(about: Json) -> type[bases.Rules]:
    fields: dict[str, Any] = {
        key: (Any, Field(default, description=meaning))
        for key, (default, meaning) in about["rules"].items()
    }
    return create_model("Rules", __base__=bases.Rules, **fields)


def _bot(kind: str, about: Json, makes_mistakes: bool) -> type[Bot]:
    fields: dict[str, Any] = {}
    if not makes_mistakes:
        fields["mistakes"] = (float, setting(0.0, "an engine's bots make only their own", 0, 0))
    for key, default in about["settings"].items():
        kind_of_value = type(default) if isinstance(default, int | float | str) else Any
        fields[key] = (kind_of_value, setting(default, "a setting of this bot"))
    model: type[Bot] = create_model(kind, __base__=Bot, __doc__=about["meaning"], **fields)
    return model


def _look(token: str) -> Look:
    if len(token) == 1 and "a" <= token <= "h":
        return colored_tile(ord(token) - ord("a"))
    if token in (".", "-", "_"):
        return Look(mark="", solid=False)
    return Look(mark="" if token == "#" else token[:7], name="filled" * (token == "#"))
