"""Workers that skip their imports, which take most of a second in each.

Such a worker is still a new process, with the hash seed, environment, folder and output that a
spawned one would have, and none of the test's state. It is forked from a server that has only
imported simtiles. Tests marked `spawns`, and commands in a process of their own, do without.
"""

import os
import sys
from functools import cache
from pathlib import Path
from unittest import mock

from multiprocess import connection, context, forkserver

_PRELOAD = "tests.forks_preload"


class Process(context.ForkServerProcess):
    def start(self):
        self.environment = dict(os.environ)
        self.output = [connection.Connection(os.dup(number)) for number in (1, 2)]
        server = _server(os.environ["PYTHONHASHSEED"])
        with mock.patch.object(forkserver, "connect_to_new_process", server.connect_to_new_process):
            super().start()
        for each in self.output:
            each.close()

    def run(self):
        os.environ.clear()
        os.environ.update(self.environment)
        for number, each in enumerate(self.output, 1):
            os.dup2(each.fileno(), number)
            each.close()
        assert _PRELOAD in sys.modules, f"the server could not import {_PRELOAD}"
        if chance := sys.modules.get("numpy.random"):  # Python's own reseeds itself
            chance.seed()
        super().run()


@cache
def _server(hash_seed):
    server = forkserver.ForkServer()
    server.set_forkserver_preload([_PRELOAD])
    paths = [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")]
    environment = {"PYTHONPATH": os.pathsep.join(filter(None, paths)), "POLARS_MAX_THREADS": "1"}
    with mock.patch.dict(os.environ, environment):
        server.ensure_running()
    return server
