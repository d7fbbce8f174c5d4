"""Logs for the tests of `verify`. Our own engine plays the client, from streams that it keeps."""

import json
from pathlib import Path
from unittest import mock

import simtiles
from tests.support import quick_run, write


def export(scenario, games=12, bot="greedy", **overrides):
    played = {"max_moves": 60, "bots": {bot: {}}, **scenario, "games": games}
    run = quick_run(played, overrides=overrides, out="run")
    simtiles.games(run, export="exported.jsonl", limit=1000)
    return read("exported.jsonl")


def client(scenario, games=12, bot="greedy", **overrides):
    return without(export(scenario, games, bot, **overrides), "simtiles_seed")


def read(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


def verify(scenario, logs):
    return simtiles.verify(scenario, write("log.jsonl", "\n".join(map(json.dumps, logs))))


def verify_unexplained(scenario, logs):
    """With no search for the rule that would account for a difference."""
    with mock.patch("simtiles.studies.verify.explain", return_value=[]):
        return verify(scenario, logs)


def without(logs, *keys):
    def drop(value):
        if isinstance(value, dict):
            return {key: drop(item) for key, item in value.items() if key not in keys}
        return list(map(drop, value)) if isinstance(value, list) else value

    return drop(logs)
