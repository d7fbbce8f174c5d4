"""What the tests of the Unity kits' readers share. Every sample is synthetic."""

import json

import simtiles
from tests.support import quick_run, write


def rules_of(pattern, level_format, rules=None, **options):
    scenario = {"game": "match3", "levels": pattern, "level_format": level_format}
    return simtiles.load(scenario | {"rules": rules or {}}, **options).setups[0].rules


def means_of(pattern, level_format, **options):
    """The mean of each metric, when the greedy bot plays the level."""
    scenario = {"game": "match3", "levels": pattern, "level_format": level_format}
    summary = quick_run(scenario | {"games": 200, "bots": {"greedy": {}}}, **options).summary
    return dict(zip(summary["metric"], summary["mean"], strict=True))


def asset(name, fields):
    """JSON is YAML too."""
    lines = "".join(f"  {key}: {json.dumps(value)}\n" for key, value in fields.items())
    return write(name, f"%YAML 1.1\n--- !u!114 &11400000\nMonoBehaviour:\n{lines}")


def element(rules, name):
    return rules.layout.catalog.find(name, "elements")
