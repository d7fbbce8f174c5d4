"""A level of match-3, and its games, in plain words."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

from simtiles.builtin.common.goals import Goal
from simtiles.builtin.common.wording import GoalWording
from simtiles.builtin.match3.level.layout import SpawnRule
from simtiles.builtin.match3.level.specials import MARKS
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.builtin.match3.trace.element_words import describe, token_words
from simtiles.core.english import (
    counted,
    each_nth,
    in_words,
    is_uncounted,
    listing,
    one,
    plural,
    sentence,
    times,
)
from simtiles.core.scene import COLOR_NAMES
from simtiles.core.text import Cell
from simtiles.core.wording import Json


class Match3Wording(GoalWording):
    PHRASES: ClassVar[Mapping[str, str]] = {
        **GoalWording.PHRASES,
        "time_limit": "a clock of {} seconds",
        "special_seconds": "{} seconds earned by each special",
        "start_with": "{} at the start",
    }
    NOTES: ClassVar[Mapping[str, str]] = {
        **GoalWording.NOTES,
        "seconds_left": "{:.3g} seconds left",
        "shuffled": "no move was left, so the tiles were mixed",
    }
    TOLD: ClassVar[Collection[str]] = (
        *GoalWording.TOLD,
        *("time_limit", "opening", "input", "start_with", "bury", "spawn", "color_weights"),
        *("belts", "portals", "walls", "spawners", "exits"),
    )
    rules: Match3Rules

    @cached_property
    def layers(self) -> Mapping[str, Collection[int]]:
        layout = self.rules.layout
        found: dict[str, set[int]] = {name: set() for name in layout.elements}
        for token in (*(token for token, _ in layout.cells_by_token), *layout.arrivals()):
            if token.element:
                found[token.element.name].add(token.layers)
        return {name: found[name] or {element.layers} for name, element in layout.elements.items()}

    def limit(self) -> str:
        clock = counted(self.rules.time_limit, "second") if self.rules.time_limit else ""
        return listing(filter(None, (super().limit(), clock)))

    def orders(self, goal: Goal) -> Iterator[str]:
        element, name = self.rules.used_elements.get(goal.subject), in_words(goal.subject)
        if goal.kind == "hits":
            yield f"take {counted(goal.total, 'layer')} off the {plural(name)}"
        elif goal.kind == "fire":
            yield f"fire {counted(goal.total, name)}"
        elif goal.kind == "pair":
            yield f"swap {_pair(goal.subject)} {times(goal.total)}"
        elif goal.kind == "paint":
            assert self.rules.layout.paint
            yield f"spread {in_words(self.rules.layout.paint.name)} to every cell"
        elif element and goal.kind == "clear" and self._stays(goal.subject):
            verb = "hit" if element.endless else "take the last layer off"
            yield f"{verb} {one(name)} {times(goal.total)}"
        elif element and element.exits:
            yield f"bring {self.wanted(goal)} to an exit"
        elif element and element.slot == "buried":
            yield f"find {self.wanted(goal)}"
        else:
            yield from super().orders(goal)

    def pieces(self, count: int, element: str) -> str:
        name, slot = in_words(element), self.rules.used_elements[element].slot
        if slot == "floor" or (slot != "piece" and is_uncounted(name)):
            return f"{counted(count, 'cell')} of {name}"
        return counted(count, name)

    def goal_name(self, goal: str) -> str:
        kind, subject = self.rules.named_goals[goal].kind, self.rules.named_goals[goal].subject
        if kind == "pair":
            return f"swaps of {_pair(subject)}"
        names = {"hits": f"{in_words(subject)} layers", "fire": f"{subject}s fired"}
        return names.get(kind) or super().goal_name(goal)

    def amount(self, goal: str, left: int) -> str:
        kind, subject = self.rules.named_goals[goal].kind, self.rules.named_goals[goal].subject
        element = self.rules.used_elements.get(subject)
        if kind == "hits":
            return f"{counted(left, 'layer')} of {in_words(subject)}"
        if kind == "fire":
            return f"{counted(left, subject)} to fire"
        if kind == "pair":
            return f"{counted(left, 'swap')} of {_pair(subject)}"
        if kind == "paint":
            return f"{counted(left, 'cell')} to paint"
        if element and kind == "clear" and self._stays(subject):
            hits = counted(left, "hit" if element.endless else "last hit")
            return f"{hits} on {one(in_words(subject))}"
        return (
            self.pieces(left, subject) if element and element.fuse else super().amount(goal, left)
        )

    def elements(self) -> dict[str, str]:
        layout = self.rules.layout
        return {
            in_words(name): describe(element, frozenset(self.layers[name]), layout.catalog)
            for name, element in layout.elements.items()
        }

    def mechanics(self) -> Iterator[str]:
        rules = self.rules
        if rules.input == "tap":
            yield f"A move taps a group of {rules.group_size} or more tiles of one color."
        if rules.color_weights:
            yield from _odds(rules.color_weights)
        if rules.start_with:
            yield f"Each game has {self.setting('start_with', rules.start_with)}."
        for name, count in rules.layout.bury.items():
            yield f"Each game buries {counted(count, in_words(name))} in new places."
        yield from map(_spawning, rules.layout.spawn_rules)
        if rules.belts:
            yield "After each move, a belt carries what is on it one cell on."
        if rules.portals:
            yield "What falls into a portal comes out of the one with the same number."
        if rules.walls:
            yield "Nothing is swapped or falls across a wall."

    def arrivals(self) -> Collection[str]:
        tokens = list(self.rules.layout.arrivals())
        names = {in_words(token.element.name) for token in tokens if token.element}
        if any(token.special or token.wanted for token in tokens):
            names.update(special.marks[mark] for mark, special in MARKS.items())
        return names

    def move(self, move: Json) -> str:
        return f"{'swap' if '-' in move['move'] else 'tap'} {move['move']}"

    def made(self, tile: str) -> str:
        return one(MARKS[tile[-1]].marks[tile[-1]])

    def event(self, key: str, element: str, cell: Cell, played: Json) -> str:
        declared = self.rules.used_elements[element]
        if key == "hit" or declared.endless:
            return "hit"
        if declared.renews:
            return "lost the last layer, and grew back"
        if declared.exits and cell in self.rules.layout.paths.exits:
            return "left by an exit"
        return {"buried": "found", "piece": "broken"}.get(declared.slot, "cleared")

    def gone(self, played: Json) -> list[str]:
        broken = (event["element"] for event in played.get("broken", ()))
        return [in_words(element) for element in broken if not self._stays(element)]

    def _stays(self, element: str) -> bool:
        declared = self.rules.used_elements[element]
        return declared.renews or declared.endless

    def value(self, key: str, value: Any) -> str:
        is_booster = key == "start_with" and isinstance(value, str)
        return one(value) if is_booster else super().value(key, value)


def _odds(weights: Sequence[float]) -> Iterator[str]:
    by_color = {plural(COLOR_NAMES[n]): weight for n, weight in enumerate(weights)}
    if absent := [color for color, weight in by_color.items() if not weight]:
        yield f"No {listing(absent, 'or')} are dealt."
    if len(set(weights) - {0}) > 1:
        total = sum(weights)
        shares = (f"{100 * w / total:.3g}% {color}" for color, w in by_color.items() if w)
        yield f"New tiles are {listing(shares)}."


def _pair(pair: str) -> str:
    first, second = pair.replace("plain", "tile").split("_")
    return f"two {plural(first)}" if first == second else f"{one(first)} with {one(second)}"


def _spawning(rule: SpawnRule) -> str:
    given, what = rule.given, listing(dict.fromkeys(map(token_words, rule.tokens)), "or")
    pace = f", up to {given.count} {each_nth(given.every, 'move')}"
    if given.chance < 1:
        grows = " at first" * bool(given.due)
        pace += f", in place of {100 * given.chance:.3g}% of them{grows}"
    parts = (
        f"{what} can come in with the new tiles" + pace * bool(given.count and given.chance),
        given.least and f"one always comes when the board has fewer than {given.least}",
        given.most is not None and f"none comes while the board has {given.most}",
        given.total is not None and f"a game gets at most {given.total:,} that way",
    )
    return " ".join(sentence(str(part)) for part in parts if part)
