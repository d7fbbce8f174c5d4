"""Exit statuses. 1 tells CI that a check failed, so nothing but a verdict may give it."""

import sys
import traceback
from collections.abc import Callable
from typing import NoReturn

from simtiles.core.errors import InputError, RunError

FAILED, BAD_INPUT, UNDECIDED, BROKE = 1, 2, 3, 4


class _Exit(BaseException):
    """Passes through the libraries, which exit 1 for accidents of their own."""


def leave(status: str, undecided: str | None = None) -> NoReturn:
    """`undecided` is the status that --undecided gives in place of that one."""
    status = (undecided or status) if status == "undecided" else status
    raise _Exit({"fail": FAILED, "missed": FAILED, "undecided": UNDECIDED}.get(status, 0))


def run_to_exit(program: Callable[[], object]) -> NoReturn:
    status: object = 0
    try:
        program()
    except _Exit as verdict:
        status = verdict.args[0]
    except SystemExit as stop:  # such as typer's on a closed pipe
        status = stop.code if stop.code in (0, None, BAD_INPUT, 130) else BROKE
    except (InputError, RunError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        status = BAD_INPUT if isinstance(error, InputError) else BROKE
    except BaseException:  # a bug, or a panic in a native library
        traceback.print_exc()
        status = BROKE
    raise SystemExit(status)
