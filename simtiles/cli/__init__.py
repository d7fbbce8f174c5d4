"""The command line. Each command parses, calls the API and prints; it imports only when called."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from simtiles.cli import manual, studies, tools, verdicts
from simtiles.cli.exits import run_to_exit
from simtiles.cli.flags import app
from simtiles.cli.interrupt import leave_on_interrupt
from simtiles.core.containment import become_the_command_line
from simtiles.core.garbage import OBJECTS_PER_COLLECTION
from simtiles.core.version import __version__

# Each module adds its commands to the app. Help lists them in this order.
_MODULES = [module.__name__ for module in (studies, verdicts, tools, manual)]
app.registered_commands.sort(key=lambda command: _MODULES.index(command.callback.__module__))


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
    become_the_command_line()
    leave_on_interrupt()
    # No matrix here is large, and idle BLAS threads spin on cores that workers need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)  # or leaving would search them all
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    run_to_exit(lambda: app(prog_name="simtiles"))
