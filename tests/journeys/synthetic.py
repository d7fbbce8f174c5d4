"""Journeys over synthetic games, whose win rates are known."""

from dataclasses import replace

import numpy as np

import simtiles
from simtiles.core.batch import OUT_OF_MOVES, WON
from simtiles.journeys.figures import Journeys
from simtiles.journeys.plan import Plan, Variation
from simtiles.play.pool import Pool
from simtiles.scenario.journey import Journey

QUIT = {"after_win": 0.002, "after_loss": 0.01}


def journeys_of(bots, games, seed, draws=400, in_full=True, **settings):
    """`bots` gives each one's share of the players, and its rate on each level."""
    template = simtiles.load({"game": "match3", "rules": {"goals": {"score": 1}}, "seed": seed})
    rates = {(str(n), bot): r for bot, (_, own) in bots.items() for n, r in enumerate(own)}
    setups = tuple(replace(template.setups[0], level=level, bot=bot) for level, bot in rates)
    levels, by_key = list(dict.fromkeys(s.level for s in setups)), {s.key: s for s in setups}
    mix = {bot: share for bot, (share, _) in bots.items()}
    variation = Variation("base", Journey(**settings), mix, ["base"], levels, by_key)
    random = np.random.default_rng([seed, 99])

    def read(setup):
        is_won = random.random(games) < rates[setup.level, setup.bot]
        return {"end": np.where(is_won, WON, OUT_OF_MOVES)}, {}

    with Pool(workers=1) as pool:
        plan = Plan(replace(template, setups=setups, games=games), [variation])
        return Journeys(plan, read, pool, draws, in_full)


def journeys_over(rates, games, seed, draws=400, **settings):
    bots = {"random": (1.0, rates)}
    return journeys_of(bots, games, seed, draws, False, **settings).figures["base"]


def finishing(rates, attempts):
    """The exact share who finish within so many attempts, with `QUIT` and no limit on lives."""
    at, rates, done = np.eye(len(rates))[0], np.array(rates), 0.0
    for _ in range(attempts):
        won, at = at * rates, at * (1 - rates) * (1 - QUIT["after_loss"])
        at[1:] += won[:-1] * (1 - QUIT["after_win"])
        done += won[-1]
    return done


def coverage(rates, games, seeds, players, draws=400):
    """Of `finished`, with as many attempts as the levels take on average."""
    attempts = round(sum(1 / rate for rate in rates))
    settings = {"days": 1, "sessions_per_day": 1, "attempts_per_session": attempts, "lives": 0}
    settings |= {"minutes_per_attempt": 0, "quit": QUIT, "players": players}
    truth = finishing(rates, attempts)
    found = (
        journeys_over(rates, games, s, draws, **settings).estimate(("all", "finished"))
        for s in seeds
    )
    return np.mean([each.low <= truth <= each.high for each in found])
