"""How much of each level is the luck of the deal."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Unpack, cast

import numpy as np
import polars as pl

from simtiles.core.batch import Array, Json
from simtiles.core.errors import InputError
from simtiles.play.pool import Pool
from simtiles.runner.options import Options, flags_of, prepare
from simtiles.runner.runner import Finished, Runner
from simtiles.scenario.model import Scenario, Setup
from simtiles.scenario.reader import ScenarioLike
from simtiles.scenario.schema import MAX_TOTAL_GAMES
from simtiles.scenario.values import check_whole_number
from simtiles.store.destinations import DEALS, check_destinations, destination
from simtiles.store.files import PathLike
from simtiles.store.tables import table_of
from simtiles.studies.deals.luck import deal_bounds, deal_share, extreme_rate, mean_rate
from simtiles.studies.deals.presenter import Deal, Deals, DealsPresenter
from simtiles.studies.deals.tries import confirmed_deals, extremes, play_deals

_MOST_DEALS, _MOST_TRIES, _MOST_ROWS, _MOST_CONFIRMED = 100_000, 100_000, 20_000_000, 1000
_OF_AN_EXTREME = 10  # a kind deal is one of the kindest tenth

Wins = dict[Setup, tuple[Array, Array]]


@dataclass(frozen=True, kw_only=True)
class Dealt(Finished):
    """Its run has the tables "deals" and "luck"."""

    confirmed: list[Json]  # the kindest and the harshest, as they are exported

    def figures(self) -> Json:
        return {"confirmed": self.confirmed}


def deals(
    scenario: ScenarioLike,
    *,
    deals: int = 200,
    tries: int = 50,
    kindest: int = 0,
    harshest: int = 0,
    export: PathLike | None = None,
    **options: Unpack[Options],
) -> Dealt:
    """Play `deals` deals of each level, variant and bot, `tries` times each.

    So many `kindest` and `harshest` are confirmed on fresh tries, and `export` writes those.
    """
    whole = prepare(scenario, options, players=False)
    loaded, exported = _winnable(whole), destination("--export", export, DEALS)
    each_setup = MAX_TOTAL_GAMES // len(loaded.setups)
    for flag, value, least, most in (
        ("deals", deals, 3, min(_MOST_DEALS, _MOST_ROWS // len(loaded.setups))),
        ("tries", tries, 2, min(_MOST_TRIES, each_setup // max(deals, 1))),
        ("kindest", kindest, 0, min(deals, _MOST_CONFIRMED)),
        ("harshest", harshest, 0, min(deals, _MOST_CONFIRMED)),
    ):
        check_whole_number(flag, value, least, most)
    if export and not (kindest or harshest):
        raise InputError("--export: say which deals, with --kindest N or --harshest N")

    with Runner(loaded, options, "deals") as runner:
        runner.flags = flags_of(whole, options)
        check_destinations([exported], whole, runner.folder.path)
        pool, every = runner.pool, dict.fromkeys(loaded.setups, np.arange(deals))
        wins = play_deals(loaded, every, range(tries), pool)
        luck = table_of("luck", _luck(loaded, wins, tries, pool))
        confirmed = [
            deal
            for setup in loaded.setups
            for count, kind in ((kindest, True), (harshest, False))
            if count
            for deal in confirmed_deals(loaded, setup, wins[setup][0], count, kind, tries, pool)
        ]
        games = options.get("games") or min(loaded.games, deals * tries)
        run = runner.play(replace(loaded, games=games))
        run.add_table("deals", _each_deal(wins, tries))
        run.add_table("luck", luck)
        listed = [
            cast(Deal, {key: deal[key] for key in Deal.__annotations__}) for deal in confirmed
        ]
        run = runner.finish_study(DealsPresenter, Deals(deals=deals, tries=tries, confirmed=listed))

    if exported:
        exported.write("".join(json.dumps(deal) + "\n" for deal in confirmed))
    notes = [f"Wrote {len(confirmed):,} deals to {export}"] if exported else []
    return Dealt(run=run, notes=notes, confirmed=confirmed)


def _winnable(scenario: Scenario) -> Scenario:
    """The levels that can be won under every variant."""
    if not scenario.game.has_moves:
        raise InputError(
            f"{scenario.where}: {scenario.game_name} plays whole games, so it has no deals"
        )
    endless = {setup.level for setup in scenario.setups if not setup.can_win}
    if not (setups := tuple(setup for setup in scenario.setups if setup.level not in endless)):
        raise InputError(
            f"{scenario.where}: no level can be won, so no deal is kind; give one goals"
        )
    return replace(scenario, setups=setups, checks=(), source=None)


def _luck(scenario: Scenario, wins: Wins, tries: int, pool: Pool) -> Iterator[tuple[object, ...]]:
    """Kind and harsh deals are picked on the first tries, and measured on others."""
    figures = {s: [deal_share(w, tries), mean_rate(w, c, tries)] for s, (w, c) in wins.items()}
    for kind in (True, False):
        picked = {s: extremes(w, -(-len(w) // _OF_AN_EXTREME), kind) for s, (w, _) in wins.items()}
        again = play_deals(scenario, picked, range(tries, 2 * tries), pool)
        for setup, (won, capped) in again.items():
            first = wins[setup][0]
            order = np.argsort(first[picked[setup]] * (-1 if kind else 1), kind="stable")
            figures[setup].append(extreme_rate(first, won[order], capped[order], tries, kind))
    for setup, own in figures.items():
        yield *setup.key, *(n for each in own for n in (each.mean, each.low, each.high))


def _each_deal(wins: Wins, tries: int) -> Iterator[pl.DataFrame]:
    lows, highs = deal_bounds(tries)
    for setup, (own, capped) in wins.items():
        low, high = lows[own], highs[own + capped]
        figures = {"deal": np.arange(len(own)), "win_rate": own / tries, "low": low, "high": high}
        names = {key: [name] * len(own) for key, name in setup.names.items()}
        yield pl.DataFrame({**names, **figures})
