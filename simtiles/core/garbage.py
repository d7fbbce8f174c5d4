"""Python looks for garbage after every 700 new objects. Ours are many, and few are garbage."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

OBJECTS_PER_COLLECTION = 500_000  # in a process of our own, and while games are played
_IN_A_USERS_PROCESS = 20_000


@contextmanager
def seldom_collecting(objects: int = _IN_A_USERS_PROCESS) -> Iterator[None]:
    before = gc.get_threshold()
    # Two threads could each put back what the other had set.
    if not 0 < before[0] < objects or threading.current_thread() is not threading.main_thread():
        yield
        return
    gc.set_threshold(objects)
    try:
        yield
    finally:
        gc.set_threshold(*before)
