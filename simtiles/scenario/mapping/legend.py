"""A studio's codes: what each means, how one is made of fields, and which to write."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, product
from typing import Any, TypeAlias

from simtiles.core.errors import InputError, suggest
from simtiles.documents.pattern import STAR, Pattern
from simtiles.scenario.files import fold_keys
from simtiles.scenario.mapping.paths import FieldPath, as_text, find, like, path_of, with_field

Tokens: TypeAlias = Mapping[str, str]  # by grid
BLANK = re.compile(r"\{([^{}]+)\}")
_MOST_BLANKS = 4


@dataclass
class Usage:
    """The codes of one grid or list throughout a pack, for a write to follow."""

    counts: Counter[str] = field(default_factory=Counter)
    items: dict[str, Any] = field(default_factory=dict)  # for each code, its most usual
    example: Any = None  # a level that has the grid
    _alike: Counter[tuple[str, str]] = field(default_factory=Counter)
    _most: Counter[str] = field(default_factory=Counter)

    def add(self, code: str, item: Any) -> None:
        self.counts[code] += 1
        self._alike[pair := (code, as_text(item))] += 1
        if self._alike[pair] > self._most[code]:
            self.items[code], self._most[code] = item, self._alike[pair]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_alike": Counter()}  # as large as the pack, and not needed again

    def usual_item(self, code: str) -> Any:
        """To copy for a new one with this code. None if the pack has no item at all."""
        return self.items.get(code if code in self.items else next(iter(self.commonest()), ""))

    def commonest(self) -> list[str]:
        return [code for code, _ in self.counts.most_common()]


class Legend:
    def __init__(self, entries: Mapping[str, Tokens], named: str = "[0-9]+") -> None:
        """`named` is what a code's {name} matches."""
        patterns = [(Pattern(code, named), tokens) for code, tokens in entries.items()]
        self._exact = {p.literals[0]: tokens for p, tokens in patterns if not p.names}
        self._patterns = [(p, tokens) for p, tokens in patterns if p.names]
        self.exact_codes = frozenset(self._exact)

    @classmethod
    def read(cls, table: Mapping[str, Any] | None, keys: Sequence[str], where: str) -> "Legend":
        """A bare token is for the first of `keys`. Without a table, each code is its own token."""
        if table is None:
            return cls({"{code}": {keys[0]: "{code}"}}, r"\S+")
        entries = {}
        for code, given in table.items():
            place, names = f"{where}.{code[:40]!r}", Pattern(code).names
            entries[code] = read_tokens(given, keys, place)
            if len(names) > _MOST_BLANKS:
                raise InputError(f"{place}: give a code at most {_MOST_BLANKS} blanks")
            for name in (name for name in blanks_in(entries[code]) if name not in names):
                raise InputError(f"{place}: the code has no {{{name}}} to carry over; add one")
        return cls(entries)

    @property
    def meanings(self) -> list[Tokens]:
        return [*self._exact.values(), *(tokens for _, tokens in self._patterns)]

    def has(self, code: str) -> bool:
        return self.tokens(code) is not None

    def tokens(self, code: str) -> Tokens | None:
        if code in self._exact or (code := code.strip()) in self._exact:
            return self._exact[code]
        for pattern, tokens in self._patterns:
            if found := pattern.match(code):
                blanks = dict(zip(pattern.names, found.groups(), strict=True))
                return {key: _filled(token, blanks) for key, token in tokens.items()}
        # A spreadsheet may save 2 as 2.0.
        return self.tokens(found[1]) if (found := re.fullmatch(r"(-?[0-9]+)\.0+", code)) else None

    def codes(self, old: Collection[str], words: Sequence[str], usage: Usage) -> Iterator[str]:
        """Those that a cell might take in place of `old`, best first. `words` fill any {name}."""
        usual = usage.commonest()
        yield from self._varied(old, words, usage)
        yield from usual
        yield from self._varied(usual, words, usage)
        yield from self._exact
        for pattern in (pattern for pattern, _ in self._patterns if STAR not in pattern.names):
            yield from _fillings(pattern, [], words)

    def _varied(self, codes: Collection[str], words: Sequence[str], usage: Usage) -> Iterator[str]:
        """They keep the text under each *. Under another pattern, only if the pack has done so."""
        for code, (own, _) in product(codes, self._patterns):
            if found := own.match(code):
                kept = [
                    t for name, t in zip(own.names, found.groups(), strict=True) if name == STAR
                ]
                yield from _fillings(own, kept, words)
                others = (p for p, _ in self._patterns if kept and p.names.count(STAR) == len(kept))
                varied = chain.from_iterable(_fillings(other, kept, words) for other in others)
                yield from filter(usage.counts.__contains__, varied)


def _fillings(pattern: Pattern, kept: list[str], words: Sequence[str]) -> Iterator[str]:
    stars = iter(kept)
    choices = ([next(stars)] if name == STAR else words for name in pattern.names)
    return map(pattern.filled, product(*choices))


def _filled(token: str, blanks: Mapping[str, str]) -> str:
    return BLANK.sub(lambda found: blanks[found[1].strip()].strip().lower(), token)


def blanks_in(tokens: Tokens) -> list[str]:
    return list(dict.fromkeys(n.strip() for token in tokens.values() for n in BLANK.findall(token)))


def read_tokens(given: Any, keys: Sequence[str], where: str) -> Tokens:
    table = fold_keys(given if isinstance(given, dict) else {keys[0]: given}, where, deep=False)
    for key, token in table.items():
        if key not in keys:
            remedy = f"{suggest(key, keys)} (a code with a dot needs quotes)"
            raise InputError(f"{where}.{key[:40]}: there is no such grid; {remedy}")
        if type(token) not in (str, int) or len(BLANK.sub("_", str(token)).split()) != 1:
            raise InputError(f"{where}: write what it stands for, as one word in quotes")
    return {key: _in_lower_case(str(token).strip()) for key, token in table.items()}


def _in_lower_case(token: str) -> str:
    return re.sub(r"(\{[^{}]+\})|[^{]+", lambda found: found[1] or found[0].lower(), token)


class Kind:
    """A code that is made of an item's fields, or else of its level's."""

    def __init__(self, template: str) -> None:
        self._pattern = Pattern(template.replace(STAR, "\\*"))
        self.paths = list(map(path_of, self._pattern.names))

    def values(self, item: Any, level: Any = None) -> list[Any]:
        own = (find(item, path) for path in self.paths)
        return [find(level, p) if v is None else v for p, v in zip(self.paths, own, strict=True)]

    def code(self, item: Any, level: Any = None) -> str:
        values = self.values(item, level)
        return self._pattern.filled("" if v is None else as_text(v).strip() for v in values)

    def can_write(self, code: str, usage: Usage) -> bool:
        """A new code must show where each of its fields ends."""
        is_parted = all(self._pattern.literals[1:-1])
        return code in usage.items or bool(is_parted and self._pattern.match(code))

    def with_code(self, item: Any, level: Any, code: str, usage: Usage) -> tuple[Any, Any]:
        """The item and its level, one of which has each field."""
        if self.code(item, level) == code:
            return item, level
        found, seen = self._pattern.match(code), usage.items.get(code)
        texts = found.groups() if found else [""] * len(self.paths)
        for path, text in zip(self.paths, texts, strict=True):
            is_the_levels = find(item, path) is None and find(level, path) is not None
            old = find(level if is_the_levels else item, path)
            value = find(seen, path)
            if value is None and text:
                value = like(old, text)
            if is_the_levels:
                level = with_field(level, path, value)
            elif value is None:  # as the pack leaves it out
                item = _like_there(item, usage.usual_item(code), path)
            else:
                item = with_field(item, path, value)
        return item, level


def _like_there(item: Any, other: Any, path: FieldPath) -> Any:
    """With what `other` has in place of this field: a null, or a list that ends before it."""
    if find(item, path) is None:
        return item
    end = next(
        n for n in range(len(path) - 1, -1, -1) if not n or find(other, path[:n]) is not None
    )
    if isinstance(find(other, path[:end]), list):
        return with_field(item, path[:end], find(other, path[:end]))
    return with_field(item, path[: end + 1], None)
