"""The edits of a level's numbers: the odds of its colors, and layers that a kind shares."""

from collections.abc import Iterator, Mapping

from simtiles.builtin.common.elements import MAX_LAYERS
from simtiles.builtin.match3.design.grids import Grids, grid_of, has_layers
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.editor import EASIER, HARDER, Site, number_sites

# The least that a weight is multiplied by, the most, and the step, in hundredths.
_RAREST, _COMMONEST, _WEIGHT_STEP = 40, 250, 5


def odds(rules: Match3Rules, most_colors: int) -> Iterator[Site]:
    if rules.color_weights is None:
        least, most = min(4, rules.colors), max(most_colors, rules.colors)
        yield from number_sites("colors", "colors", rules.colors, least, most, HARDER)
    wanted = [*(rules.goals.collect if rules.goals else ()), rules.dealt[0]]
    for letter in dict.fromkeys(letter for letter in wanted if letter in rules.dealt):
        place = ord(letter) - ord("a")
        for way, percents in (
            (EASIER, range(100 + _WEIGHT_STEP, _COMMONEST + 1, _WEIGHT_STEP)),
            (HARDER, range(100 - _WEIGHT_STEP, _RAREST - 1, -_WEIGHT_STEP)),
        ):
            scaled = (
                [round(w * p / 100, 4) if n == place else w for n, w in enumerate(rules.weights)]
                for p in percents
            )
            yield Site(f"odds of {letter}", way, [{("color_weights", None): w} for w in scaled])


def shared_layers(grids: Grids, most_layers: Mapping[str, int]) -> Iterator[Site]:
    """Where all of a kind have the many layers that it declares, the declaration can change."""
    for name, element in grids.layout.elements.items():
        tokens = [grids.token(grid_of(element), cell) for cell in grids.layout.placed(name)]
        is_counter = "collect" in element.hit_by
        if not (tokens and has_layers(element) and (element.layers >= 3 or is_counter)):
            continue
        if not any(token[-1].isdigit() for token in tokens):
            now = element.layers
            most = min(3 * now, MAX_LAYERS) if is_counter else most_layers.get(name, now)
            more_is = EASIER if element.fuse else HARDER
            key = f"elements.{name}.layers"
            yield from number_sites(f"all layers of {name}", key, now, 1, max(most, now), more_is)
