"""What must be closed before this process ends, however it ends: a studio's running engines."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

CLOSING_SECONDS = 5.0
_open: list[Callable[[], None]] = []
_lock = threading.RLock()


def on_close(close: Callable[[], None]) -> None:
    with _lock:
        _open.append(close)


def close_all() -> None:
    """Any thread may call it. A second caller waits for the first, so that it cannot exit early."""
    with _lock:
        while _open:
            with suppress(Exception):
                _open.pop()()


def close_for_good() -> None:
    """Just before this process exits. Other threads can then open nothing more."""
    _lock.acquire()
    close_all()


def uninterrupted() -> AbstractContextManager[object]:
    """Ctrl-C waits for this block, since it calls `close_for_good` before it leaves."""
    return _lock
