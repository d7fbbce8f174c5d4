"""Which levels of a pack deserve a look, given their targets or else their neighbors."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from math import inf
from statistics import median

import numpy as np
import polars as pl

from simtiles.core.game import RANDOM_BOT
from simtiles.scenario.metrics import Metric
from simtiles.scenario.model import KEYS, SetupKey
from simtiles.stats.bounds import Bounds
from simtiles.stats.difficulty import CUT_OFF, NEVER_WON, SPIKE, spikes
from simtiles.stats.intervals import Estimate
from simtiles.stats.levels import is_stall
from simtiles.stats.targets import Target, targets_of
from simtiles.store.run import Run
from simtiles.store.tables import Row

FINALE, TOO_HARD, TOO_EASY, OFF_TARGET = "extreme finale", "too hard", "too easy", "off target"
DEPENDS_ON_BOT, STALLS = "depends on the bot", "stalls"
FAR_OFF = (TOO_HARD, TOO_EASY, OFF_TARGET)
_FINALE_ATTEMPTS = 3  # a finale should be hard, so it may take more than a spike may
_FAR_POINTS, _FAR_FACTOR = 0.1, 1.5
_LEAST_RANKED, _RANK_GAP = 6, 0.3  # levels, and a share of them


def near_enough(target: Target) -> Bounds:
    """Within a factor of the target; for a share, within some points of it too."""
    if target.metric.kind == "inverse":  # attempts are judged as the win rate that they are
        share = replace(target.metric, kind="share", unit="share")
        rates = near_enough(Target(share, (), _inverse(target.most), _inverse(target.least)))
        return Bounds(_inverse(rates.most), _inverse(rates.least))
    least, most = target.least / _FAR_FACTOR, target.most * _FAR_FACTOR
    if target.metric.unit != "share":
        return Bounds(least, most)
    return Bounds(max(least, target.least - _FAR_POINTS), min(most, target.most + _FAR_POINTS))


def _inverse(value: float) -> float:
    return 1 / value if value > 0 else inf


def flag_levels(run: Run, levels: pl.DataFrame) -> pl.DataFrame:
    """`levels.csv` with its last two columns. Targets judge the first variant."""
    targets, first = targets_of(run), run.scenario.names("variant")[0]
    wanted = {target.metric.name for own in targets.values() for target in own}
    rows = run.summary.filter(pl.col("metric").is_in(wanted), pl.col("variant") == first)
    summary = {(r["level"], r["bot"], r["metric"]): r for r in rows.iter_rows(named=True)}
    misses: dict[SetupKey, str] = {}
    judged = set()
    for (level, bot), own in targets.items():
        for target in own:
            if row := summary.get((level, bot, target.metric.name)):
                judged.add(level)
                if miss := _miss(target, row):
                    misses[level, first, bot] = miss

    # A level with a target is meant to be as hard as that says, for any bot.
    flags = {key: flag for key, flag in _among_neighbors(run).items() if key[0] not in judged}
    keys: list[SetupKey] = levels.select(KEYS).rows()
    slow = compress(keys, map(stalls, levels.select("longest_stall_low", "move_limit").to_dicts()))
    lesser = dict.fromkeys(slow, STALLS) | dict.fromkeys(ranked_apart(run), DEPENDS_ON_BOT)
    capped = run.summary.filter(pl.col("mean") > 0, metric="end_capped").select(KEYS).rows()
    flags = lesser | dict.fromkeys(capped, CUT_OFF) | flags | misses
    aims = [_written(targets.get((level, bot), ())) for level, _, bot in keys]
    return levels.with_columns(
        target=pl.Series(aims, dtype=pl.String),
        flag=pl.Series([flags.get(key) for key in keys], dtype=pl.String),
    )


def stalls(row: Row) -> bool:
    """Of a row of `levels.csv`, whose one flag may be a graver one."""
    return bool(row["move_limit"] and is_stall(row["longest_stall_low"] or 0, row["move_limit"]))


def ranked_apart(run: Run) -> dict[SetupKey, str]:
    """The setups that surely rank far harder in their pack than another bot's do, with that bot.

    The random bot is left out, since it ranks levels by luck alone.
    """
    bots = list(dict.fromkeys(s.bot for s in run.scenario.setups if s.kind != RANDOM_BOT))
    rates = run.summary.filter(pl.col("bot").is_in(bots), metric="win_rate")
    found: dict[SetupKey, str] = {}
    for (variant,), rows in rates.group_by("variant", maintain_order=True) if bots[1:] else ():
        rows = rows.filter(pl.len().over("level") == len(bots))
        levels = rows["level"].unique(maintain_order=True)
        if len(levels) < _LEAST_RANKED:
            continue
        low, high = (rows[end].to_numpy().reshape(-1, len(bots)).T for end in ("low", "high"))
        # For each bot and level: how many levels are surely harder, and how many may be.
        surely = np.array(
            [np.searchsorted(np.sort(h), own) for own, h in zip(low, high, strict=True)]
        )
        maybe = np.array(
            [
                np.searchsorted(np.sort(own), h, "right") - 1
                for own, h in zip(low, high, strict=True)
            ]
        )
        for bot, place in np.argwhere(
            surely.max(axis=0) - maybe > _RANK_GAP * len(levels)
        ).tolist():
            found[levels[place], str(variant), bots[bot]] = bots[surely[:, place].argmax()]
    return found


def _written(targets: Sequence[Target]) -> str | None:
    return "; ".join(f"{target.metric.name} {target.wanted}" for target in targets) or None


def _miss(target: Target, row: Row) -> str | None:
    if row["mean"] is None:
        return None
    # Capped games leave a figure open on one side.
    low = -inf if row["bound"] == "upper" else row["low"]
    high = inf if row["bound"] == "lower" else row["high"]
    if near_enough(target).standing(low, high) != "outside":
        return None
    return _way(target.metric, row["mean"] < target.least)


def _way(metric: Metric, is_below: bool) -> str:
    if metric.name not in ("win_rate", "attempts_per_win"):
        return OFF_TARGET
    return TOO_HARD if is_below == (metric.name == "win_rate") else TOO_EASY


def _among_neighbors(run: Run) -> dict[SetupKey, str]:
    packs: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in run.summary.filter(metric="attempts_per_win").iter_rows(named=True):
        packs[row["variant"], row["bot"]].append(row)
    flags: dict[SetupKey, str] = {}
    for pack in packs.values():
        keys = [(row["level"], row["variant"], row["bot"]) for row in pack]
        attempts = [Estimate(row["mean"], row["low"], row["high"]) for row in pack]
        in_a_row = [] if run.manifest["answered"] else attempts
        flags |= {keys[place]: SPIKE for place in spikes(in_a_row)}
        before = [each.high for each in in_a_row[-5:-1]]
        if len(before) > 1 and Bounds(_FINALE_ATTEMPTS * median(before)).holds(attempts[-1]):
            flags[keys[-1]] = FINALE
        for key, own in zip(keys, pack, strict=True):
            if own["mean"] == inf:
                flags[key] = CUT_OFF if own["bound"] else NEVER_WON
    return flags
