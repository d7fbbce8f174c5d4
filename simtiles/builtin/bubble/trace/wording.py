"""A level of the bubble shooter, and its games, in plain words."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar

from simtiles.builtin.bubble.level.elements import Element
from simtiles.builtin.bubble.rules import BubbleRules
from simtiles.builtin.common.goals import Goal
from simtiles.builtin.common.wording import GoalWording, breaking, color_name, scoring
from simtiles.core.english import counted, each_nth, in_words, listing, one, sentence
from simtiles.core.text import Cell, write_cell
from simtiles.core.wording import Json

_CAUSES = {
    "touch": "a shot that lands beside it",
    "match": "a match of its bubble",
    "neighbor": "a bubble that pops beside it",
    "blast": "a blast",
}


class BubbleWording(GoalWording):
    COUNTS: ClassVar[Mapping[str, str]] = {**GoalWording.COUNTS, "move_limit": "shot"}
    PHRASES: ClassVar[Mapping[str, str]] = {
        **GoalWording.PHRASES,
        "filled_rows": "{} rows filled at the start",
        "odd_rows": "{} odd rows",
        "pressure_every": "pressure every {} shots",
        "aim_error": "an aim that errs by {} degrees",
    }
    NOTES: ClassVar[Mapping[str, str]] = {
        **GoalWording.NOTES,
        "free_rows": "{} rows free",
        "charge": "fireball charge {}",
        **dict.fromkeys(("color", "angle", "fireball", "vanished", "top_indented"), ""),
    }
    TOLD: ClassVar[Collection[str]] = (
        *GoalWording.TOLD,
        *("pressure", "pressure_every", "swap", "charge_every", "charge_radius", "free_fireball"),
    )
    rules: BubbleRules

    @cached_property
    def layers(self) -> Mapping[str, Collection[int]]:
        found = defaultdict(set)
        for token in self.rules.cells.values():
            if token.element:
                found[token.element.name].add(token.layers)
        return found

    def goal(self) -> str:
        return super().goal() or "clear every bubble"

    def orders(self, goal: Goal) -> Iterator[str]:
        if goal.kind != "top":
            yield from super().orders(goal)
        else:
            is_all = goal.total == self.rules.columns
            yield f"empty {'the whole top row' if is_all else self.amount('top', goal.total)}"

    def goal_name(self, goal: str) -> str:
        return "top row" if goal == "top" else super().goal_name(goal)

    def amount(self, goal: str, left: int) -> str:
        if goal in ("top", "collect"):
            return (
                f"{counted(left, 'cell')} of the top row"
                if goal == "top"
                else counted(left, "bubble")
            )
        return super().amount(goal, left)

    def elements(self) -> dict[str, str]:
        return {
            in_words(name): " ".join(map(sentence, _describe(element, self.layers[name])))
            for name, element in self.rules.used_elements.items()
        }

    def mechanics(self) -> Iterator[str]:
        rules = self.rules
        if rules.pressure != "none":
            what = (
                "a new row comes in at the top"
                if rules.pressure == "row"
                else "the ceiling comes down a row"
            )
            yield sentence(f"after {each_nth(rules.pressure_every, 'shot')}, {what}")
        if rules.scroll_gap:
            yield "The board scrolls, so that the shooter stays near its lowest row."
        if rules.swap:
            yield "The player can swap the loaded bubble with the next."
        if rules.charge_every:
            fireball = "free fireball" if rules.free_fireball else "fireball"
            yield (
                "A shot that pops bubbles adds 1 to a bar, and so does one that drops some. At "
                f"{rules.charge_every}, the next shot is a {fireball}, "
                f"which blasts the cells within {counted(rules.charge_radius, 'step')}."
            )

    def move(self, move: Json) -> str:
        shot = one(color_name(move["color"])) if move["color"] else "a fireball"
        aimed = move["move"].removesuffix("s")
        miss = "" if float(aimed) == move["angle"] else f", though aimed at {aimed}°"
        return f"{'swap, then ' * (aimed != move['move'])}shoot {shot} at {move['angle']:g}°{miss}"

    def made(self, tile: str) -> str:
        return one(color_name(tile))

    def round(self, played: Json) -> str:
        is_quiet = not any(played.get(key) for key in ("cleared", "dropped", "hit"))
        return f"it lands at ({write_cell(played['landed'])}), and nothing pops" * is_quiet

    def event(self, key: str, element: str, cell: Cell, played: Json) -> str:
        declared = self.rules.used_elements[element]
        if key == "hit" or list(cell) in played["dropped"]:
            return "hit" if key == "hit" else "dropped"
        if declared.on_break.blast:
            return "set off"
        return "broken" if declared.slot == "piece" else "cleared"

    def note(self, key: str, value: Any) -> str:
        if key == "queue":
            return f"next is {one(color_name(value[0]))}" if value else ""
        return "" if key == "free_rows" and self.rules.scroll_gap else super().note(key, value)


def _describe(element: Element, layers: Collection[int]) -> Iterator[str]:
    is_piece, effects = element.slot == "piece", element.on_break
    facts = {
        "fills a cell": is_piece,
        "holds up what is joined to it": element.anchors,
        "sits on a bubble": not is_piece,
        "hides its color": element.hides,
        "keeps it from popping": element.shields,
    }
    yield f"{one(in_words(element.name))} {listing(fact for fact in facts if facts[fact])}"
    if element.hit_by:
        yield breaking(layers, (_CAUSES[cause] for cause in element.hit_by))
    elif is_piece or element.shields:
        yield "nothing breaks it, so it has to be dropped"
    if not (is_piece or element.shields):
        yield "it goes when its bubble pops or drops"
    if element.takes_shot:
        yield "it takes the shot that hits it"
    reach = "around it" if effects.radius == 1 else f"within {effects.radius} steps"
    blasts = {
        "ring": f"the cells {reach}",
        "row": "its row",
        "color": "every bubble of the shot's color",
    }
    deeds = [f"blasts {blasts[effects.blast]}"] if effects.blast else []
    deeds += ["turns into the color that popped beside it"] if effects.place else []
    if deeds:
        yield f"when it breaks, it {listing(deeds)}"
    if element.score:
        yield scoring(layers, element.score)
