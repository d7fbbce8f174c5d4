"""Whether games that were played before would come out the same again."""

import ast
import hashlib
import json
from functools import cache

from simtiles.core.version import build_name
from simtiles.scenario.model import PlayersSetup, Scenario, Setup, bot_settings

# A plugin that keeps to these cannot depend on anything but its own text.
_PURE_MODULES = {
    *("__future__", "bisect", "collections", "dataclasses", "enum", "functools", "heapq"),
    *("itertools", "math", "numba", "numpy", "operator", "scipy", "statistics", "typing"),
}
_WAYS_TO_READ = {
    *("__builtins__", "__import__", "eval", "exec", "getattr", "globals", "input", "open", "vars"),
    *("DataSource", "ctypeslib", "fromfile", "fromregex", "genfromtxt", "io", "lib", "load"),
    *("load_npz", "loadtxt", "memmap", "os", "sys"),
}


def fingerprint(scenario: Scenario, setup: Setup) -> str:
    """A hash of all that decides a setup's games. Its names decide nothing.

    It takes in simtiles' whole source, so that no fix can leave stale games behind.
    """
    if isinstance(setup, PlayersSetup):
        parts: list[object] = [setup.model.checksum]
        parts += [fingerprint(scenario, source) for source in setup.sources]
    else:
        parts = [build_name(), setup.game_name, setup.game.rules_version]
        parts += [scenario.seed, scenario.max_moves, scenario.heat, scenario.offered_moves]
        parts += [setup.written_rules, bot_settings(setup)]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def is_self_contained(setup: Setup) -> bool:
    """Whether its fingerprint is the whole story: a plugin may read a file that has changed."""
    plugins = [played.plugin for played in setup.rests_on if played.plugin]
    return all(plugin.file is not None and _reads_nothing(plugin.code) for plugin in plugins)


@cache
def _reads_nothing(code: bytes) -> bool:
    nodes = list(ast.walk(ast.parse(code)))
    writing = {node.func for node in nodes if isinstance(node, ast.Call) and _opens_to_write(node)}
    modules, words = set(), set()
    for node in (node for node in nodes if node not in writing):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [alias.name for alias in node.names]
            paths = names if isinstance(node, ast.Import) else [node.module or ""]
            modules |= {path.split(".")[0] for path in paths}
            words |= {word for path in (*names, *paths) for word in path.split(".")}
        elif isinstance(node, ast.Name | ast.Attribute):
            words.add(node.id if isinstance(node, ast.Name) else node.attr)
    return modules <= _PURE_MODULES and not words & _WAYS_TO_READ


def _opens_to_write(call: ast.Call) -> bool:
    match call:
        case ast.Call(ast.Name("open"), [_, ast.Constant("w" | "a" | "wb" | "ab"), *_]):
            return True
    return False
