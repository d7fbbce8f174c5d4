"""The `[journey]` table: how players go through the levels, day after day."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from simtiles.core.errors import RuleError
from simtiles.core.settings import Settings, setting

JOURNEY, ALL = "journey", "all"  # the table, which also starts its metrics; and the level of totals
DAY_MINUTES = 1440
MOST_STEPS = 200_000  # attempts that one player could make
# Each with its unit and meaning. A share is of all players, and a mean is for each player.
OF_A_LEVEL = {
    "reached": ("share", "players who got to the level"),
    "passed": ("share", "players who won it"),
    "stalled": ("share", "players who got to it, and never won it"),
    "quit": ("share", "players who quit while at it"),
    "attempts": ("attempts", "attempts at it"),
    "offers": ("offers", "offers of more moves that were shown"),
    "offers_that_would_win": ("offers", "offers with which the level would be won"),
    "offers_taken": ("offers", "offers that were taken"),
    "offers_won": ("offers", "offers that were taken, and won the level"),
    "out_of_lives": ("times", "losses that took the last life"),
}
OF_THE_WHOLE = {
    "finished": ("share", "players who won the last level"),
    "levels_passed": ("levels", "levels won"),
    **{
        name: about
        for name, about in OF_A_LEVEL.items()
        if name not in ("reached", "passed", "stalled")
    },
}


class Quitting(Settings):
    """Your own assumptions; what is left out is 0."""

    after_win: float = setting(0, "the chance of quitting after a win", 0, 1)
    after_loss: float = setting(0, "the chance of quitting after a loss", 0, 1)
    per_loss_in_a_row: float = setting(0, "added for each earlier loss in a row", 0, 1)


class Offer(Settings):
    moves: int = setting(5, "the extra moves", 1, 100)
    when: Literal["close_loss", "loss"] = setting("close_loss", "after a near miss, or any loss")
    take: float = setting(..., "the share of offers that you assume are taken", 0, 1)


class Help(Settings):
    after_losses: int = setting(..., "after how many losses in a row", 1, 10_000)
    variant: str = setting(..., "the variant that is played from then on")


class Journey(Settings):
    """Players who go through the levels in order."""

    players: int = setting(100_000, "how many are simulated", 1, 20_000_000)
    days: int = setting(7, "how long they are followed", 1, 3650)
    lives: int = setting(5, "the most lives; 0 is no limit", 0, 1000)
    refill_minutes: float = setting(30, "the wait for one life", 0.01, 100_000)
    sessions_per_day: int = setting(4, "at even intervals, from minute 0", 1, DAY_MINUTES)
    attempts_per_session: int = setting(8, "the most in one session", 1, 10_000)
    minutes_per_attempt: float = setting(2, "how long an attempt takes", 0, DAY_MINUTES)
    mix: dict[str, Annotated[float, Field(ge=0, le=1)]] = setting(
        {}, "the share of players that each bot stands for; the first bot by default"
    )
    quit: Quitting | None = setting(None, "when players leave for good")
    offer: Offer | None = setting(None, "more moves for an attempt that ran out of them")
    streak: list[str] = setting([], "the variants after 1, 2 and more wins in a row")
    help: Help | None = setting(None, "another variant after many losses")

    @property
    def attempts_that_fit(self) -> int:
        """An attempt is played only if it ends by the time that the next session is due."""
        room = DAY_MINUTES / self.sessions_per_day / max(self.minutes_per_attempt, 1e-9)
        return min(self.attempts_per_session, int(room + 1e-9))

    @property
    def variants(self) -> list[str]:
        return [*self.streak, *([self.help.variant] if self.help else [])]

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.mix and abs(sum(self.mix.values()) - 1) > 0.011:
            raise RuleError("mix", f"the shares add up to {sum(self.mix.values()):g}; make that 1")
        if not self.attempts_that_fit:
            problem = f"no attempt fits between {self.sessions_per_day} sessions a day; shorten it"
            raise RuleError("minutes_per_attempt", problem)
        if (steps := self.days * self.sessions_per_day * self.attempts_that_fit) > MOST_STEPS:
            problem = f"a player could make {steps:,} attempts, over the limit of {MOST_STEPS:,}"
            raise RuleError("days", f"{problem}; follow them for fewer days")
        return self
