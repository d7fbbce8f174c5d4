"""A set of rules, and what happens under them, in plain words. A game says what it knows."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, ClassVar

from simtiles.core.english import counted, in_words, listing, plural
from simtiles.core.text import Cell

Json = Mapping[str, Any]


class Wording:
    """This one knows nothing of the game, and so serves a user's own."""

    # How a rule's value reads: as a number of these things, or put into this phrase.
    COUNTS: ClassVar[Mapping[str, str]] = {"move_limit": "move"}
    PHRASES: ClassVar[Mapping[str, str]] = {}
    # The rules that the sentences of a level, or its picture, leave no need to list.
    TOLD: ClassVar[Collection[str]] = ("move_limit",)
    # How a key of a trace's move reads. An empty phrase leaves it out.
    NOTES: ClassVar[Mapping[str, str]] = {"mistake": "the bot chose this move at random"}

    def __init__(self, rules: Any) -> None:
        self.rules = rules

    def goal(self) -> str:
        """What wins, as an order: "clear all the jelly". Empty if the game does not say."""
        return ""

    def limit(self) -> str:
        """What a win must come within, as "22 moves"."""
        moves = getattr(self.rules, "move_limit", 0)
        return counted(moves, self.COUNTS["move_limit"]) if moves else ""

    def goal_name(self, goal: str) -> str:
        """For a table or a legend, given the name that the goal's figures carry."""
        return in_words(goal)

    def amount(self, goal: str, left: int) -> str:
        """So much of a goal's work, as "5 layers of cupboard"."""
        return f"{left:,} {in_words(goal)}"

    def elements(self) -> dict[str, str]:
        """What each one that can be on the board does, by its name in pictures."""
        return {}

    def mechanics(self) -> Iterator[str]:
        """A sentence for each other rule that a picture of the board leaves unsaid."""
        yield from ()

    def arrivals(self) -> Collection[str]:
        """The names, as in pictures, of what can come onto the board in a round."""
        return ()

    def move(self, move: Json) -> str:
        return str(move["move"])

    def made(self, tile: str) -> str:
        """What a round made, as "a bomb"."""
        return f"a {tile}"

    def round(self, played: Json) -> str:
        """A whole round, if its cleared and made tiles would not tell it well."""
        return ""

    def event(self, key: str, element: str, cell: Cell, played: Json) -> str:
        """What befell an element that the round lists under this key, as "broken"."""
        return key

    def gone(self, played: Json) -> list[str]:
        """The elements that left the board in a round, or between two, named as in pictures."""
        return []

    def still_needed(self, move: Json) -> list[str]:
        return []

    def note(self, key: str, value: Any) -> str:
        if key in self.NOTES:
            return self.NOTES[key].format(value)
        return in_words(key) if value is True else f"{in_words(key)} {self.value(key, value)}"

    def value(self, key: str, value: Any) -> str:
        if isinstance(value, bool) or value is None:
            return "on" if value else "off"
        if isinstance(value, int | float):
            return f"{value:,.6g}" if isinstance(value, float) else f"{value:,}"
        if isinstance(value, dict):
            return listing(f"{in_words(k)} {self.value(k, each)}" for k, each in value.items())
        if isinstance(value, list | tuple):
            return listing(self.value(key, each) for each in value) or "none"
        return in_words(str(value))

    def setting(self, key: str, value: Any) -> str:
        """A dotted key with its value."""
        return self.phrase(key, value) or f"{self.rule_name(key)} {self.value(key, value)}"

    def phrase(self, key: str, value: Any) -> str:
        """The same in the game's own words, as "5 colors". Empty if it has none for this rule."""
        if key in self.COUNTS and value:
            return counted(value, self.COUNTS[key])
        if key in self.PHRASES and value:
            return self.PHRASES[key].format(self.value(key, value))
        return ""

    def step(self, key: str, step: float) -> str:
        """A change by so much, as "5 more moves"."""
        if noun := self.COUNTS.get(key):
            way = "more" if step > 0 else "fewer"
            return f"{abs(step):,.12g} {way} {noun if abs(step) == 1 else plural(noun)}"
        return f"{self.rule_name(key)} {abs(step):,.12g} {'higher' if step > 0 else 'lower'}"

    def rule_name(self, key: str) -> str:
        return in_words(key).replace(".", " ")
