"""Whether a target is met, in words that claim no more than its whole interval shows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import isfinite
from typing import Any, Literal, TypeVar

from typing_extensions import TypedDict

from simtiles.scenario.model import PlayersSetup, Scenario, Setup
from simtiles.search.evaluator import MemoryEvaluator
from simtiles.stats.bounds import CAPPED_ADVICE, PLAYERS_ADVICE, advice
from simtiles.stats.estimate import Sample, estimate, inverted, with_capped
from simtiles.stats.intervals import Estimate, corrected
from simtiles.stats.looks import Looks
from simtiles.stats.players import prediction_alone
from simtiles.stats.targets import Target
from simtiles.store.sample import PlayersSample

TargetStatus = Literal["reached", "nearest", "undecided", "missed"]
MET = ("reached", "nearest")
STATUSES: tuple[TargetStatus, ...] = ("reached", "nearest", "undecided", "missed")  # from the best
_WHILE_SEARCHING = corrected(6)  # a search looks at a candidate about so many times
_OF_AN_ALTERNATIVE = 4
_MOST_HELD = 5_000_000  # games of one setup
_MODEL_ADVICE = f"{PLAYERS_ADVICE}; a single value asks for the nearest"
K = TypeVar("K")


def worst(statuses: Iterable[TargetStatus]) -> TargetStatus:
    return max(statuses, key=STATUSES.index, default="reached")


class Judged(TypedDict):
    """What one target came to on fresh games, as a run stores it."""

    bot: str
    metric: str
    target: str
    low: float | None  # None for what is not finite
    high: float | None
    games: int
    status: TargetStatus
    reason: str
    games_needed: int | None


def looks_of(games: int, most: int) -> Looks:
    """They start at `games`, since so many are played for the figures that are shown anyway."""
    return Looks.growing(games, max(games, min(most, _MOST_HELD)), fewest=games + 1)


@dataclass(frozen=True)
class Measurement:
    target: Target
    setup: Setup
    found: Estimate
    sure: Estimate  # with the wider interval that holds at every look
    wide: Estimate  # and that, allowing for capped games
    games: int

    @classmethod
    def of(
        cls, target: Target, setup: Setup, sample: Sample, confidence: float = _WHILE_SEARCHING
    ) -> "Measurement":
        metric = target.metric
        found = estimate(metric, sample)
        if not isinstance(sample, PlayersSample):
            sure = estimate(metric, sample, confidence)
            wide = with_capped(metric, sample, setup.game, sure, confidence)
            return cls(target, setup, found, sure, wide, len(sample["end"]))
        # A model's error is alike for all candidates, so the nearest is that of the predictions.
        rate = prediction_alone(sample, confidence)
        sure = found if not target.nearest else inverted(rate) if metric.kind == "inverse" else rate
        return cls(target, setup, found, sure, sure, found.n)

    @property
    def rules_out(self) -> bool:
        return not self.target.nearest and self.target.bounds.excludes(self.wide)

    @property
    def closest(self) -> float:
        """To a single value: the least distance that its interval allows."""
        return max(self.wide.low - self.target.least, self.target.least - self.wide.high, 0)

    @property
    def furthest(self) -> float:
        return max(self.target.least - self.wide.low, self.wide.high - self.target.least)

    def may_be_nearer_than(self, other: "Measurement") -> bool:
        """By more than the target's margin, since two candidates may be equally near."""
        return self.closest + self.target.margin < other.furthest


@dataclass(frozen=True)
class Verdict:
    status: TargetStatus
    reason: str = ""
    games_needed: int | None = None

    @property
    def is_open(self) -> bool:
        """Whether more games could decide it."""
        return self.status == "undecided" and not self.reason.endswith(
            (CAPPED_ADVICE, _MODEL_ADVICE)
        )


@dataclass(frozen=True)
class Rival:
    """Another candidate that the search could not rule out, and its figures for the same target."""

    values: dict[str, Any]
    found: Estimate
    sure: Estimate
    wide: Estimate
    games: int

    def beside(self, own: Measurement) -> Measurement:
        return Measurement(own.target, own.setup, self.found, self.sure, self.wide, self.games)


@dataclass(frozen=True)
class Claim:
    """That a setup meets a target."""

    target: Target
    setup: Setup
    rivals: Sequence[Rival] = ()
    is_one_of_several: bool = False  # its candidate was chosen for other targets too


def confirm(
    candidates: Mapping[K, Sequence[Claim]],
    fresh: MemoryEvaluator,
    scenario: Scenario,
    any_will_do: bool = False,
) -> dict[K, list[tuple[Measurement, Verdict]]]:
    """Each candidate's games are doubled until its claims are decided, or one is missed.

    If `any_will_do`, the others are not worth many games once the first is met.
    """
    judged: dict[K, list[tuple[Measurement, Verdict]]] = {}
    games, looks = scenario.games, looks_of(scenario.games, scenario.most_games)

    def still_open(waiting: list[K], count: int) -> list[K]:
        for key in waiting:
            measured = (
                Measurement.of(c.target, c.setup, fresh.sample(c.setup), looks.confidence(count))
                for c in candidates[key]
            )
            judged[key] = [
                (m, judge_claim(c, m)) for c, m in zip(candidates[key], measured, strict=True)
            ]
        is_met = all(verdict.status in MET for _, verdict in next(iter(judged.values())))
        if any_will_do and is_met and count >= _OF_AN_ALTERNATIVE * games:
            return []
        return [key for key in waiting if is_open([verdict for _, verdict in judged[key]])]

    setups = {key: [claim.setup for claim in claims] for key, claims in candidates.items()}
    fresh.decide(setups, still_open, looks.steps, "Confirming")
    return judged


def as_judged(own: Measurement, verdict: Verdict) -> Judged:
    return {
        "bot": own.setup.bot,
        "metric": own.target.metric.name,
        "target": own.target.wanted,
        "low": own.found.low,
        "high": own.found.high,
        "games": own.games,
        "status": verdict.status,
        "reason": verdict.reason,
        "games_needed": verdict.games_needed,
    }


def is_open(verdicts: Sequence[Verdict]) -> bool:
    """Of one candidate's claims."""
    return any(v.is_open for v in verdicts) and all(v.status != "missed" for v in verdicts)


def judge_claim(claim: Claim, own: Measurement) -> Verdict:
    target, bounds, rivals = claim.target, claim.target.bounds, claim.rivals
    if bounds.holds(own.wide):
        is_on_it = bounds.holds(own.found) and own.found.low <= target.least <= own.found.high
        return Verdict("nearest" if target.nearest and not is_on_it else "reached")
    others = [rival.beside(own) for rival in rivals]
    is_between = target.nearest and _is_between([own, *others])
    if is_between and not any(other.may_be_nearer_than(own) for other in others):
        return Verdict("nearest")
    if not bounds.excludes(own.wide):
        return _undecided(own)
    is_beaten = target.nearest and any(o.furthest + target.margin < own.closest for o in others)
    if is_beaten and claim.is_one_of_several:
        return Verdict("missed")
    if hopeful := [rival for rival in rivals if not bounds.excludes(rival.wide)]:
        rival = min(hopeful, key=lambda each: target.miss(each.found.mean))
        values = ", ".join(f"{key} = {value}" for key, value in rival.values.items())
        question = _undecided(rival.beside(own))
        return replace(question, reason=f"{values} may meet it; {question.reason}")
    if is_between:
        return Verdict(
            "undecided", f"another may be nearer; {advice(4 * own.games)}", 4 * own.games
        )
    return Verdict("missed")


def _is_between(measurements: Sequence[Measurement]) -> bool:
    """Whether some candidates are surely below their single value, and some surely above it."""
    value = measurements[0].target.least
    return any(r.wide.high < value for r in measurements) and any(
        r.wide.low > value for r in measurements
    )


def _undecided(measurement: Measurement) -> Verdict:
    target, bounds, sure = measurement.target, measurement.target.bounds, measurement.sure
    if isinstance(measurement.setup, PlayersSetup) and not target.nearest:
        return Verdict("undecided", _MODEL_ADVICE)
    if bounds.standing(measurement.wide.low, measurement.wide.high) != bounds.standing(
        sure.low, sure.high
    ):
        return Verdict("undecided", CAPPED_ADVICE)
    need = bounds.games_needed(sure, measurement.games)
    middle = (bounds.least + bounds.most) / 2
    if isfinite(middle) and (need is None or not bounds.least <= sure.mean <= bounds.most):
        # More games sharpen the search too, so ask for what a candidate in the middle would need.
        centered = Estimate(middle, middle - sure.half_width, middle + sure.half_width)
        need = bounds.games_needed(centered, measurement.games)
    return Verdict("undecided", advice(need), need)
