"""Synthetic players: bots of four skills, each retrying until it wins, with noise for each level.

`python -m tests.synthetic_players` writes the saga's example sheet again.
"""

import tempfile
import tomllib
import zlib
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

import simtiles
from simtiles.sheets.observed import Observed

SCENARIOS = Path(__file__).parents[1] / "scenarios"
SKILLS = {
    "novice": {"kind": "greedy", "mistakes": 0.45},
    "casual": {"kind": "scripted", "mistakes": 0.1},
    "regular": {"kind": "greedy", "mistakes": 0.15},
    "keen": {"kind": "lookahead", "width": 2, "samples": 1, "depth": 1},
}
LEVEL_NOISE = 0.15  # in log odds: what makes a level harder for people, and no bot can see
HEAVY_NOISE = 0.8
PLAYERS = 500


def as_dict(path):
    table = tomllib.loads(Path(path).read_text())
    return table | {"levels": str(Path(path).resolve().parent / table["levels"])}


def skill_rates(path, games, **options):
    """Each level's name, and a row of win rates by skill, from games that no model has seen."""
    table = as_dict(path) | {"bots": SKILLS, "variants": {}, "seed": 99, "heat": False}
    table.pop("players", None)
    with tempfile.TemporaryDirectory() as out:
        run = simtiles.run(table, games=games, out=out, report=False, **options)
        rates = run.summary.filter(metric="win_rate")["mean"].to_numpy().reshape(-1, len(SKILLS))
        return run.scenario.names("level"), (rates * games + 0.5) / (games + 1)


def noise_of(levels, trial=0):
    """A level keeps its noise when its rules are tuned."""
    seeds = ([trial, zlib.crc32(level.encode())] for level in levels)
    return np.array([np.random.default_rng(seed).normal(0, LEVEL_NOISE) for seed in seeds])


def true_rates(rates, noise):
    """Wins over attempts. The weak make the most attempts, so this is a harmonic mean."""
    return 1 / (1 / expit(logit(rates) + noise[:, None])).mean(axis=1)


def observe(rates, noise, rng):
    each = PLAYERS // len(SKILLS)
    losses = rng.negative_binomial(each, expit(logit(rates) + noise[:, None])).sum(axis=1)
    return [Observed(PLAYERS / (PLAYERS + lost), PLAYERS + lost) for lost in losses.tolist()]


def rounded(observed):
    """As a sheet of whole attempts gives it."""
    attempts = round(1 / observed.rate)
    return Observed(1 / attempts, None, (1 / (attempts + 0.5), min(1 / (attempts - 0.5), 1)))


def write_sheet(path, levels, observed):
    rows = (
        f"{level},{own.attempts},{PLAYERS}" for level, own in zip(levels, observed, strict=True)
    )
    Path(path).write_text("\n".join(["level,attempts,wins", *rows, ""]))
    return path


if __name__ == "__main__":
    names, by_skill = skill_rates(SCENARIOS / "saga.toml", 2000)
    results = observe(by_skill, noise_of(names), np.random.default_rng(0))
    sheet = Path(write_sheet(SCENARIOS / "saga-synthetic-players.csv", names, results))
    sheet.write_text(f"Synthetic data: no person played these games\n{sheet.read_text()}")
