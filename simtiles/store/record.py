"""Playing the games that a run folder still lacks."""

from collections import defaultdict
from pathlib import Path

from simtiles.play.chunk import Chunk
from simtiles.play.pool import Pool
from simtiles.scenario.model import Scenario
from simtiles.store.files import TEMPORARY, writing
from simtiles.store.parts import FOLDER, Part, find_parts, gaps, write_part


class Recorder:
    def __init__(self, folder: Path, scenario: Scenario, pool: Pool) -> None:
        self._folder, self._scenario, self._pool = folder, scenario, pool
        self._parts: dict[int, list[Part]] = defaultdict(list)
        self.resumed = 0
        with writing(folder):
            for leftover in (folder / FOLDER).glob(f"*{TEMPORARY}"):
                leftover.unlink()
            for part in find_parts(folder):
                if part.is_sound():
                    self._parts[part.setup].append(part)
                    self.resumed += part.stop - part.start
                else:
                    pool.watcher.say(f"{part.path} is damaged; playing its games again.")
                    part.path.unlink()
        if self.resumed:
            pool.watcher.say(f"Resuming an interrupted run: {self.resumed:,} games are kept.")

    def play_up_to(self, games: int) -> None:
        scenario = self._scenario
        numbers = {setup.key: number for number, setup in enumerate(scenario.setups)}
        chunks = [
            Chunk(setup, scenario.seed, scenario.max_moves, start, stop, scenario.heat)
            for setup in scenario.setups
            for start, stop in gaps(self._parts[numbers[setup.key]], games)
        ]
        done = games * len(numbers) - sum(map(len, chunks))
        for chunk, played in self._pool.play(chunks, "Playing", done):
            number = numbers[chunk.setup.key]
            self._parts[number].append(write_part(self._folder, number, chunk.setup, played))
