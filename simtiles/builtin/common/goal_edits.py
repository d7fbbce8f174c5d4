"""The edits of a level's goals and of its other numbers, and how they read."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from math import ceil
from typing import Any, ClassVar, NotRequired, TypedDict

from simtiles.builtin.common.goals import LETTERS, LevelRules
from simtiles.builtin.common.wording import color_name
from simtiles.core.editor import (
    EASIER,
    HARDER,
    Changes,
    Editor,
    Site,
    number_sites,
    size_of_change,
)
from simtiles.core.english import in_words, plural

_SIZE_OF_A_NEW_GOAL = 6  # "all" becomes a count, and so asks something else of the player
_FEW_LEVELS = 5
# A kind of edit, a rule, its least and its most, and what more of it does.
Range = tuple[str, str, int, int, int]


class Style(TypedDict):
    """The most that a pack has of each thing. The studio's game may have no art for more."""

    layers: dict[str, int]  # by element
    colors: int
    moves: NotRequired[list[int]]  # the least and the most, which only a new level must keep to


def spare_for(pack: Sequence[LevelRules]) -> int:
    """How far an edit may go beyond a pack that is too small to show the game's limits."""
    return int(len(pack) < _FEW_LEVELS)


def most_colors(pack: Sequence[LevelRules]) -> int:
    return min(max(rules.color_count for rules in pack) + spare_for(pack), len(LETTERS))


class LevelEditor(Editor):
    # By a rule's key, or a goal's. `new` is the number, and `name` what the key names.
    PHRASES: ClassVar[Mapping[str, str]] = {
        "move_limit": "allow {new:,} move{s}",
        "colors": "use {new:,} colors",
        "score": "ask for {new:,} points",
        "collect": "ask for {new:,} {names}",
        "clear": "ask for {new:,} {names}",
    }

    def how_many(self, key: str) -> int:
        """What "all" comes to for this goal."""
        raise NotImplementedError

    def most_of(self, key: str, count: int) -> int:
        """The most that an edit may ask of a goal."""
        return max(3 * count, count + 4)

    def goal_counts(self) -> dict[str, int]:
        """By dotted key."""
        counts: dict[str, Any] = {}
        for kind, value in self.rules.goals or ():
            if isinstance(value, dict):
                counts |= {f"goals.{kind}.{name}": count for name, count in value.items()}
            elif not isinstance(value, bool):
                counts[f"goals.{kind}"] = value
        counts = {key: self.how_many(key) if n == "all" else n for key, n in counts.items()}
        return {key: count for key, count in counts.items() if count}

    def goal_sites(self) -> Iterator[Site]:
        counts = self.goal_counts()
        are_all = {key for key in counts if self.rules.value_of(key.split(".")) == "all"}
        for key, count in counts.items():
            most = count if key in are_all else self.most_of(key, count)
            yield from number_sites(key, key, count, ceil(count / 4), most, HARDER)
        if len(together := [key for key in counts if key not in are_all]) < 2:
            return
        for way, percents in ((EASIER, range(98, 24, -2)), (HARDER, range(102, 250, 2))):
            steps = {tuple(ceil(counts[key] * p / 100 - 0.5) for key in together) for p in percents}
            changes: list[Changes] = [
                {(k, None): n for k, n in zip(together, step, strict=True) if 0 < n != counts[k]}
                for step in sorted(steps, reverse=way == EASIER)
            ]
            if changes := [each for each in changes if each]:
                yield Site("all goals", way, changes)

    def limit_sites(self) -> Iterator[Site]:
        if limit := self.rules.move_limit:
            least, most = self.style.get("moves", (ceil(limit / 4), 3 * limit))
            yield from number_sites("moves", "move_limit", limit, least, most, EASIER)

    def rule_sites(self, kinds: Collection[str], ranges: Iterable[Range]) -> Iterator[Site]:
        """The goals, the move limit and these rules, but for any that the level has off."""
        yield from self.goal_sites() if "goals" in kinds else ()
        yield from self.limit_sites() if "moves" in kinds else ()
        for kind, key, least, most, more_is in ranges:
            if kind in kinds and (now := getattr(self.rules, key)):
                yield from number_sites(key, key, now, least, most, more_is)

    def size_of_number(self, key: str, new: Any) -> float:
        if self.rules.value_of(key.split(".")) == "all":
            return _SIZE_OF_A_NEW_GOAL + 2 * size_of_change(self.how_many(key), new)
        return super().size_of_number(key, new) * (3 if key == "colors" else 1)

    def number_clauses(self, changes: Changes) -> Iterator[str]:
        return (self.of_number(key, new) for (key, cell), new in changes.items() if cell is None)

    def of_number(self, key: str, new: Any) -> str:
        old, (kind, name, *_) = self.rules.value_of(key.split(".")), _parts(key)
        words, s = color_name(name) if kind == "collect" else in_words(name), "s" * (new != 1)
        phrase = self.PHRASES[kind].format(
            new=new, name=words, names=plural(words) if s else words, s=s
        )
        return f"{phrase}, not {old if old == 'all' else format(old, ',')}"


def _parts(key: str) -> list[str]:
    return [*key.removeprefix("goals.").split("."), ""]


def layers_verb(change: int, unit: str = "layer") -> str:
    amount = f"a {unit}" if abs(change) == 1 else f"{abs(change)} {unit}s"
    return f"add {amount} to" if change > 0 else f"take {amount} off"
