"""Ctrl-C leaves at once. That is safe: files are written whole, and workers die with us."""

import os
import signal
import socket
import sys
import threading

from simtiles.core.cleanup import close_for_good
from simtiles.core.containment import exit_at_once


def leave_on_interrupt() -> None:
    """From a thread, since the main one may be deep in a kernel or in the compiler."""
    listener, bell = socket.socketpair()
    bell.setblocking(False)
    signal.set_wakeup_fd(bell.detach())
    signal.signal(signal.SIGINT, lambda *_: None)
    threading.Thread(target=_leave, args=(listener,), daemon=True).start()


def _leave(listener: socket.socket) -> None:
    while signal.SIGINT not in listener.recv(16):
        pass
    show_cursor = "\x1b[?25h\n" if os.isatty(2) else ""
    try:
        resuming = "" if sys.argv[1:2] == ["watch"] else " Run the same command again to resume."
        os.write(2, f"{show_cursor}Interrupted.{resuming}\n".encode())
        close_for_good()
    finally:
        exit_at_once(130)
