"""Minesweeper, with solver bots that show how often perfect play still loses to a guess."""

from simtiles.builtin.minesweeper import rules
from simtiles.builtin.minesweeper.wording import MinesweeperWording
from simtiles.core.diagnosis import Diagnosis, Heat
from simtiles.core.game import Declaration
from simtiles.core.measures import Counters, Gauge, Measure, Spread, counter
from simtiles.core.scene import Look, token_painter
from simtiles.core.settings import by_name

PROGRESS_SCALE, GAUGE_SCALE = 10_000, 200


class MinesweeperCounters(Counters):
    guesses: int = counter("Guesses", "digs", "digs after the first not proved safe", per_move=True)
    no_guess: int = counter("Won without a guess", "share", "games won with no guess", flag=True)
    bbbv: int = counter("3BV", "clicks", "the fewest digs that clear the board", trend="fixed")
    openings: int = counter("Openings", "openings", "connected areas of zeros", trend="fixed")
    first_click_loss: int = counter(
        "Lost on the first click",
        "share",
        "games that the first dig ended",
        flag=True,
        trend="fixed",
    )
    solver_capped: int = counter(
        "Solver capped", "times", "moves on which the solver hit its bound"
    )
    progress: int = counter(
        "Progress", "share", "clear cells open at the end", scale=PROGRESS_SCALE
    )


_GAUGE = Gauge("open_share", "Board open", "share", "the share of clear cells open", GAUGE_SCALE)

_NAMES = {"#": "covered", "*": "mine", "F": "flag"}


def _look(token: str) -> Look:
    if token.isdigit():
        return Look(solid=False) if token == "0" else Look(int(token) - 1, token)
    return Look(mark="" if token == "#" else token, name=_NAMES.get(token, ""))


def _heat(given: rules.MinesweeperRules) -> list[Heat]:
    meaning, size = "lost games whose last dig was there", (given.rows, given.columns)
    return [Heat("fatal_dig", "Where it dies", meaning, *size, "lost", "The fatal mine is dug")]


GAME = Declaration(
    name="minesweeper",
    summary="Open every clear cell, guided by the counts of neighboring mines.",
    rules_version=3,
    rules=rules.MinesweeperRules,
    bots=by_name(rules.Random, rules.Scripted, rules.Greedy, rules.Lookahead),
    ends={"won": "every clear cell was opened", "mine": "the last life was lost"},
    counters=MinesweeperCounters.declared(),
    diagnosis=Diagnosis(_heat, distance=lambda games: 1 - games["progress"]),
    combo=Measure("combo", "Combo", "cells", "cells opened by one dig"),
    gauge=lambda _: _GAUGE,
    usual=lambda _: {"solver_capped": (0, 0.1, "the solver often hits its bound, and plays worse")},
    fixed=lambda given: ("bbbv", "openings") if given.board else (),
    headline=("no_guess", "guesses", "first_click_loss", "bbbv"),
    charts=(
        Spread("losses", "Where games are lost", "progress", "lost"),
        Spread("guesses", "Guesses needed to win", "guesses", "won"),
        Spread("bbbv", "3BV of the boards", "bbbv"),
    ),
    move_example="2,3 to dig, or f2,3 to flag",
    wording=MinesweeperWording,
    painter=token_painter(_look),
    batch="simtiles.builtin.minesweeper.batch:MinesweeperBatch",
    follower="simtiles.builtin.minesweeper.follower:MinesweeperFollower",
)
