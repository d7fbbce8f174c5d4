"""The command line. Each command parses, calls the API and prints; it imports only when called."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from simtiles.cli import (
    calibrate,
    check,
    compare,
    design,
    games,
    journey,
    manual,
    replay,
    report,
    run,
    show,
    sweep,
    train,
    tune,
    verify,
)
from simtiles.cli.exits import run_to_exit
from simtiles.cli.interrupt import leave_on_interrupt
from simtiles.core.version import __version__

app = typer.Typer(
    name="simtiles",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # plain help is several times quicker
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _command in (
    run.run,
    replay.replay,
    show.show,
    games.games,
    verify.verify,
    compare.compare,
    check.check,
    sweep.sweep,
    tune.tune,
    design.suggest,
    design.generate,
    design.watch,
    journey.journey,
    journey.deals,
    train.train,
    calibrate.calibrate,
    report.report,
    manual.init,
    manual.describe,
    manual.schema,
):
    app.command()(_command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"simtiles {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print it.")
    ] = False,
) -> None:
    """See what a rule change does to a puzzle game before any player does.

    Exit status: 0 done, 1 a check failed, a target was missed or a log differs, 2 bad input,
    3 a check or a target is undecided, 4 the run broke, 130 interrupted.
    """


def main() -> None:
    leave_on_interrupt()
    # No matrix here is large, and idle BLAS threads spin on cores that workers need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(500_000)  # modules and a pack's rules are many objects, and none is garbage
    atexit.register(gc.freeze)  # or leaving would search them all
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    run_to_exit(lambda: app(prog_name="simtiles"))
