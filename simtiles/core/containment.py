"""Keeping a user's code from printing among our results, or from ending the command in silence."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import NoReturn

from simtiles.core.errors import RunError

exit_at_once = os._exit  # the real one, whoever is running
_is_a_worker = _is_all_ours = False


class _PluginExit(BaseException):
    """No `except Exception` of a user's can stop it."""


def become_a_worker() -> None:
    """A worker's output is never a result, and its parent sees it die."""
    global _is_a_worker, _is_all_ours
    _is_a_worker, _is_all_ours = True, False
    os.dup2(2, 1)


def become_the_command_line() -> None:
    global _is_all_ours
    _is_all_ours = True


def is_all_ours() -> bool:
    """Whether this process is the command line, and no user's code has run in it."""
    return _is_all_ours


def _exit(status: int) -> NoReturn:
    raise _PluginExit(status)


@contextmanager
def contained() -> Iterator[None]:
    """Another thread, such as a cluster's, must leave the process as it is."""
    global _is_all_ours
    _is_all_ours = False
    if _is_a_worker or threading.current_thread() is not threading.main_thread():
        yield
        return
    sys.stdout.flush()
    stdout, before, os._exit = os.dup(1), os._exit, _exit
    os.dup2(2, 1)  # for a process that it starts
    try:
        with redirect_stdout(sys.stderr):
            yield
    except _PluginExit as stop:
        raise RunError(f"a plugin called os._exit({stop}); raise an error instead") from None
    finally:
        os._exit = before
        os.dup2(stdout, 1)
        os.close(stdout)
