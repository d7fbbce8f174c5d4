"""Talks to engine.js in JSON lines. For another language, change the command."""

import json
import subprocess
from pathlib import Path

import simtiles


class Client(simtiles.Engine):
    """Tap groups of one color, to reach a score within the move limit."""

    class Rules(simtiles.Rules):
        size: int = 8
        colors: int = 4
        goal: int = 800
        move_limit: int = 20

    bots = ("greedy", "random")
    counters = ("big_groups",)
    files = ("engine.js",)  # so that `watch` hears it saved
    timeout = 30

    def start(self):
        command = ["node", Path(__file__).with_name("engine.js")]
        pipe = subprocess.PIPE
        self.node = subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8")

    def play(self, rules, bot, seeds):
        request = {"rules": rules.model_dump(), "bot": bot, "seeds": seeds}
        print(json.dumps(request), file=self.node.stdin, flush=True)
        for _ in seeds:
            if not (line := self.node.stdout.readline()):
                raise EOFError(f"node ended with status {self.node.wait()}")
            yield json.loads(line)

    def close(self):
        self.node.kill()
        self.node.wait()
