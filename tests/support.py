"""Short ways to play, shared by the tests."""

import contextlib
import io
import json
import shlex
import sys
from collections import namedtuple
from functools import cache
from math import hypot
from pathlib import Path
from unittest import mock

from typer.main import get_command

import simtiles
from simtiles.cli import main
from simtiles.play.chunk import Chunk, play_chunk
from simtiles.play.lockstep import Lockstep
from simtiles.play.replay import trace_game
from simtiles.scenario.metrics import parse_metric
from simtiles.stats.estimate import estimate
from simtiles.store.parts import numbers_of

ROOT = Path(__file__).parents[1]
Exit = namedtuple("Exit", "code out err")
_parser_of = cache(get_command)  # typer would build it from every signature for each command


def scenario_of(game, rules=None, bot="random", **top):
    settings = {"kind": bot} if isinstance(bot, str) else bot
    return simtiles.load({"game": game, "rules": rules or {}, "bots": {"bot": settings}, **top})


def play_moves(game, moves, max_moves=10_000, **rules):
    """The trace and the row of game 0, as the record holds it."""
    scenario = scenario_of(game, rules, max_moves=max_moves)
    return trace_game(scenario, scenario.setups[0], 0, moves.split())


def play_bot(game, bot="random", index=0, max_moves=10_000, **rules):
    scenario = scenario_of(game, rules, bot, max_moves=max_moves)
    return trace_game(scenario, scenario.setups[0], index)


def table_of(scenario, games, first=0):
    table = Lockstep(scenario.setups[0], scenario.seed, scenario.max_moves, games)
    table.deal(first, games)
    return table


def first_moves(game, bot, games=200, **rules):
    """The set of moves that a bot opens with."""
    table = table_of(scenario_of(game, rules, bot), games)
    return {table.batch.move(int(action)) for action in table.choose()}


class Games(dict):
    """The columns of many games, played without a run folder."""

    def __init__(self, game, count, bot="random", max_moves=10_000, seed=1, **rules):
        self.setup = scenario_of(game, rules, bot).setups[0]
        played = play_chunk(Chunk(self.setup, seed, max_moves, 0, count), float("inf"))
        super().__init__(numbers_of(self.setup, played.columns))
        values, counts = played.histograms["combo"]
        self.combos = dict(zip(values.tolist(), counts / max(counts.sum(), 1), strict=True))

    def measure(self, metric):
        return estimate(parse_metric(metric, self.setup.game), self)

    def agrees(self, metric, published, error=0.0):
        found = self.measure(metric)
        return agrees(found.mean, found.sd / found.n**0.5, published, error)


def agrees(mean, own_error, published, error=0.0):
    """Within four combined standard errors, plus half the last digit of `published`, a string."""
    digit = 10 ** -len(published.partition(".")[2])
    return abs(mean - float(published)) <= 4 * hypot(own_error, error) + digit / 2


def cases(game):
    text = (ROOT / "tests" / "cases" / f"{game}.jsonl").read_text()
    return [json.loads(line) for line in text.splitlines()]


def validate(instance, schema):
    """As `jsonschema.validate`, which would check the schema itself each time."""
    _validator(json.dumps(schema)).validate(instance)


@cache
def _validator(text):
    from jsonschema.validators import validator_for  # here, since workers import this module

    kind = validator_for(schema := json.loads(text))
    kind.check_schema(schema)
    return kind(schema)


def rows(text):
    return [" ".join(line.split()) for line in text.strip().splitlines()]


def quick_run(scenario, **options):
    return simtiles.run(scenario, **{"workers": 1, "report": False, **options})


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def cli(*arguments):
    """The command line, in this process."""
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["simtiles", *map(str, arguments)]),
        mock.patch("simtiles.cli.leave_on_interrupt"),
        mock.patch("simtiles.cli.become_the_command_line"),
        mock.patch("typer.main.get_command", _parser_of),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as exit:
            return Exit(exit.code, out.getvalue(), err.getvalue())


def command(line, *more):
    """A command that plays, as typed, in this process and without its report."""
    return cli(*shlex.split(line), *more, "--workers", 1, "--no-report")
