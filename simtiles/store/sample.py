"""The games of one setup, as the statistics take them."""

from collections.abc import Callable, Iterator, Mapping

from simtiles.core.batch import Array
from simtiles.scenario.metrics import game_columns
from simtiles.scenario.model import Setup


class SetupSample(Mapping[str, Array]):
    """Per-game columns by name, with `end` as its code. Each is read when it is asked for."""

    def __init__(self, setup: Setup, read: Callable[[str], Array]) -> None:
        self.setup, self._read = setup, read

    def __getitem__(self, name: str) -> Array:
        return self._read(name)

    def __iter__(self) -> Iterator[str]:
        return iter(("end", *game_columns(self.setup.game)))

    def __len__(self) -> int:
        return len(game_columns(self.setup.game)) + 1
