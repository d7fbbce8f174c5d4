"""Which single change of a rule would make our games agree with a log."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, TypeAlias, get_args, get_origin

from pydantic import BaseModel

from simtiles.core.batch import Json
from simtiles.core.errors import InputError
from simtiles.core.follower import Follower
from simtiles.logs.outcome import Discrepancy, Outcome

LoggedGame: TypeAlias = tuple[int, Json]  # a logged game, with its line number
# Follows a game with one rule changed. Raises InputError if the rules then do not fit together.
Trial: TypeAlias = Callable[[LoggedGame, str, Any], Outcome]
_PROBES = 4  # differing games that a change must help with, before it is tried on the rest
_SHOWN = 5


@dataclass(frozen=True)
class Explanation:
    rule: str
    value: Any
    agree: int
    undecided: int  # these too show no difference
    games: int  # those that it was tried on
    compared: int  # a change can also hide a difference behind chance, and then compares less


@dataclass
class Verification:
    follower: type[Follower[Any]] = field(repr=False)  # it knows the keys of the game's logs
    games: int = 0
    agree: int = 0  # with no difference, and nothing left out
    undecided: int = 0  # with no difference in what could be compared
    # By how far they were compared: "whole", "first_round", "chance" and "unreached".
    moves: Counter[str] = field(default_factory=Counter)
    compared: Counter[str] = field(default_factory=Counter)  # times, by key of the log
    # In the undecided games: times, by key; and for each reason, the lines with their first moves.
    not_compared: Counter[str] = field(default_factory=Counter)
    gaps: dict[str, list[tuple[int, int]]] = field(default_factory=dict)
    kinds: dict[str, list[int]] = field(default_factory=dict)  # the lines that differ in each way
    first: dict[str, Discrepancy] = field(default_factory=dict)  # of each kind
    explanations: list[Explanation] = field(default_factory=list)

    @property
    def status(self) -> str:
        return "fail" if self.kinds else "undecided" if self.undecided else "pass"

    @property
    def passed(self) -> bool:
        return self.status == "pass"

    def figures(self) -> Json:
        own = {key: value for key, value in vars(self).items() if key != "follower"}
        own["first"] = {kind: asdict(difference) for kind, difference in self.first.items()}
        own["explanations"] = list(map(asdict, self.explanations))
        return {"status": self.status, "passed": self.passed, **own}

    def add(self, line: int, outcome: Outcome) -> None:
        self.games += 1
        self.agree += outcome.status == "pass"
        self.moves.update(outcome.moves)
        self.compared.update(outcome.compared)
        for difference in outcome.differences:
            self.kinds.setdefault(difference.kind, []).append(line)
            self.first.setdefault(difference.kind, difference)
        if outcome.status == "undecided":
            self.undecided += 1
            self.not_compared.update(outcome.not_compared)
            for reason, move in outcome.gaps.items():
                self.gaps.setdefault(reason, []).append((line, move))


@dataclass(frozen=True)
class Case:
    line: LoggedGame
    outcome: Outcome
    knobs: Mapping[str, tuple[Any, Any]]  # by dotted key, a type and the value that it has


def knobs_of(
    rules: BaseModel, given: Sequence[str], prefix: str = ""
) -> dict[str, tuple[Any, Any]]:
    """Every value of the rules, by its dotted key. A log itself sets those that are `given`."""
    knobs: dict[str, tuple[Any, Any]] = {}
    for key, about in type(rules).model_fields.items():
        value = getattr(rules, key)
        if isinstance(value, BaseModel):
            knobs |= knobs_of(value, given, f"{prefix}{key}.")
        elif isinstance(value, dict):
            for name, item in value.items():
                inner = f"{prefix}{key}.{name}"
                knobs |= (
                    knobs_of(item, given, f"{inner}.")
                    if isinstance(item, BaseModel)
                    else {inner: (int, item)}
                )
        elif key not in given:
            knobs[prefix + key] = about.annotation, value
    return knobs


def explain(
    cases: Sequence[Case], trial: Trial, is_quick: Callable[[LoggedGame, str, Any], bool]
) -> list[Explanation]:
    """The best changes first. Those that need other kernels wait until nothing else has done."""
    probes = [case for case in cases if case.outcome.differences][:_PROBES]
    changes = {repr(change): change for case in probes for change in _changes(case, trial)}
    before = sum(bool(case.outcome.differences) for case in cases)
    found: list[Explanation] = []
    for quick in (True, False):
        for key, value in changes.values():
            if is_quick(probes[0].line, key, value) != quick:
                continue
            if all(_tried(trial, case, key, value).differences for case in probes):
                continue
            outcomes = [_tried(trial, case, key, value) for case in cases]
            counts = Counter(outcome.status for outcome in outcomes)
            compared = sum(outcome.compared.total() for outcome in outcomes)
            each = Explanation(
                key, value, counts["pass"], counts["undecided"], len(cases), compared
            )
            found += [each] if _differing(each) < before else []
        found.sort(key=lambda each: (_differing(each), -each.agree, -each.compared))
        if found and not _differing(best := found[0]):
            rank = (0, best.agree, best.compared)
            return [e for e in found if (_differing(e), e.agree, e.compared) == rank][:_SHOWN]
    best_of_rule = {each.rule: each for each in reversed(found)}
    return [each for each in found if best_of_rule[each.rule] is each][:_SHOWN]


def _differing(explanation: Explanation) -> int:
    return explanation.games - explanation.agree - explanation.undecided


def _tried(trial: Trial, case: Case, key: str, value: Any) -> Outcome:
    if key not in case.knobs:  # an element that this game's level lacks
        return case.outcome
    try:
        outcome = trial(case.line, key, value)
    except InputError:
        return case.outcome
    kinds = (each.kind for each in case.outcome.differences)
    if any(outcome.not_compared[kind] and not outcome.compared[kind] for kind in kinds):
        return case.outcome  # it only puts what differed beyond comparing
    # The seed dealt the logged opening, so rules under which it deals another are not the log's.
    return case.outcome if case.outcome.seeded and not outcome.seeded else outcome


def _changes(case: Case, trial: Trial) -> Iterator[tuple[str, Any]]:
    for key, (kind, value) in case.knobs.items():
        others: Sequence[Any] = ()
        if isinstance(value, bool):
            others = [not value]
        elif isinstance(value, int | float):
            others = _numbers(case, trial, key, value)
        elif isinstance(value, str):
            others = _words(kind)
        elif isinstance(value, list | tuple):
            words = _words(kind)
            others = [[w for w in words if (w in value) != (w == toggled)] for toggled in words]
            others += [[]] if words and len(value) > 1 else []
        yield from ((key, other) for other in others if other != value)


def _words(kind: Any) -> list[str]:
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [word for inner in get_args(kind) for word in _words(inner)]


def _numbers(case: Case, trial: Trial, key: str, value: float) -> list[float]:
    """Its neighbors, the move of the difference, and the value at which two figures would meet."""
    first = case.outcome.differences[-1]
    near = [value + step for step in (1, -1, 2, -2)]
    near += [first.move, first.move - 1, len(case.line[1]["moves"]), 0]
    if _is_numeric(first):
        for moved in _tried(trial, case, key, value + 1).differences[-1:]:
            same_place = (moved.kind, moved.move) == (first.kind, first.move)
            if same_place and _is_numeric(moved) and (slope := moved.ours - first.ours):
                near.append(round(value + (first.theirs - first.ours) / slope, 3))
    return [int(number) if number == int(number) else number for number in near]


def _is_numeric(difference: Discrepancy) -> bool:
    return all(type(each) in (int, float) for each in (difference.ours, difference.theirs))
