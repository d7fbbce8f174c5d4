"""The games of one setup, as the statistics take them."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from simtiles.core.batch import Array
from simtiles.scenario.metrics import game_columns
from simtiles.scenario.model import PlayersSetup, Setup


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


class PlayersSample(SetupSample):
    """Players have no games of their own, only those of the bots that predict them."""

    def __init__(self, setup: PlayersSetup, sources: Sequence[SetupSample]) -> None:
        no_columns: dict[str, Array] = {}
        super().__init__(setup, no_columns.__getitem__)
        self.model, self.sources = setup.model, sources


def sample_of(setup: Setup, read: Callable[[Setup, str], Array]) -> SetupSample:
    """`read` gives a column of a setup that was played."""
    if isinstance(setup, PlayersSetup):
        return PlayersSample(setup, [sample_of(source, read) for source in setup.sources])
    return SetupSample(setup, lambda name: read(setup, name))
