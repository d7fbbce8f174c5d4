"""What wins a level: as it is typed, and as a list of goals with their names."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, field_validator

from simtiles.builtin.match3.level.vocabulary import Letter, Pair, Special
from simtiles.core.errors import RuleError
from simtiles.core.settings import Settings, setting

if TYPE_CHECKING:
    from simtiles.builtin.match3.rules import Match3Rules

_MOST = 10**6
_Count = Annotated[int, Field(ge=0, le=_MOST)]


class Goals(Settings):
    """A count of 0 turns a goal off."""

    score: int = setting(0, "points to score", 0, 10**12)
    collect: dict[Letter, _Count] = setting({}, "tiles by color")
    jelly: bool = setting(False, 'short for clear.jelly = "all"')
    crates: bool = setting(False, 'short for clear.crate = "all"')
    clear: dict[str, _Count | Literal["all"]] = setting(
        {}, 'elements to break: a count, or "all"', names="elements"
    )
    fire: dict[Special, _Count] = setting({}, "specials to fire")
    pairs: dict[Pair, _Count] = setting({}, "pairs to swap")
    paint: bool = setting(False, "paint every cell")

    @field_validator("clear", mode="before")
    @classmethod
    def _count_or_all(cls, amounts: Any) -> Any:
        if not isinstance(amounts, dict):
            return amounts
        amounts = {k: v.strip().lower() if isinstance(v, str) else v for k, v in amounts.items()}
        for name, amount in amounts.items():
            if amount != "all" and not (type(amount) is int and 0 <= amount <= _MOST):
                raise RuleError(str(name), f'write a count up to {_MOST:,}, or "all"')
        return amounts


@dataclass(frozen=True)
class Goal:
    kind: Literal["score", "collect", "clear", "clear_all", "fire", "pair", "paint"]
    subject: str  # the element, special or pair
    total: int  # what is wanted at the start; for `clear_all`, the layers on the board


def read_goals(rules: "Match3Rules") -> dict[str, Goal]:
    """The goals that are on, by the names that their figures carry."""
    if (given := rules.goals) is None:
        return {}
    goals = {
        "score": Goal("score", "", given.score),
        "collect": Goal("collect", "", sum(given.collect.values())),
    }
    for name, amount in given.clear.items():
        if amount == "all":
            goals[name] = _clear_all(rules, name)
        else:
            goals[name] = Goal("clear", name, amount)
    goals |= {f"fire_{kind}": Goal("fire", kind, n) for kind, n in given.fire.items()}
    goals |= {f"pair_{kind}": Goal("pair", kind, n) for kind, n in given.pairs.items()}
    if given.paint:
        goals["paint"] = _paint(rules)
    if not (goals := {name: goal for name, goal in goals.items() if goal.total}):
        raise RuleError(
            "goals",
            "set at least one of score, collect, jelly, crates, clear, fire, pairs and paint",
        )
    _refuse_unreachable(rules, given)
    return goals


def _clear_all(rules: "Match3Rules", element: str) -> Goal:
    layout = rules.layout
    if element not in layout.elements or not (pieces := layout.pieces(element)):
        remedy = f"there is no {element} on the opening board to clear; put some there"
        raise RuleError(f"goals.clear.{element}", f"{remedy}, or give a count")
    counts_moves = layout.elements[element].fuse
    return Goal("clear_all", element, len(pieces) if counts_moves else sum(pieces.values()))


def _paint(rules: "Match3Rules") -> Goal:
    layout = rules.layout
    if layout.paint is None:
        raise RuleError("goals.paint", "nothing paints; put carpet in the `floor` grid")
    if not (bare := len(layout.cells) - len(layout.placed(layout.paint.name))):
        raise RuleError("goals.paint", "every cell is painted already; leave some bare")
    return Goal("paint", "", bare)


def _refuse_unreachable(rules: "Match3Rules", given: Goals) -> None:
    layout = rules.layout
    elements_give_points = any(element.score for element in layout.elements.values())
    if given.score and not (rules.tile_score or rules.combo_bonus or elements_give_points):
        raise RuleError("goals", "nothing scores, so no score can be reached; set tile_score")
    supplied = {*rules.dealt, *(token.color for token in layout.arrivals())}
    for letter, wanted in given.collect.items():
        if letter not in supplied:
            fixed = sum(token.color == letter for token in layout.board.values())
            if fixed + rules.refill_queue.count(letter) < wanted:
                raise RuleError(
                    "goals",
                    f"color {letter} is never dealt, so {wanted} cannot be collected; "
                    f"choose from {', '.join(rules.dealt)}",
                )
