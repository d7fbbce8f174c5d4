"""The elements that a level uses: those that it names, and all that their triggers bring."""

from collections.abc import Iterable, Iterator, Mapping

from simtiles.builtin.common.elements import MAX_ELEMENTS
from simtiles.builtin.match3.level.catalog import Catalog
from simtiles.builtin.match3.level.effects import Effects
from simtiles.builtin.match3.level.elements import Element
from simtiles.builtin.match3.level.keys import Match3Keys
from simtiles.builtin.match3.level.tokens import Token, read_any, whole
from simtiles.core.errors import RuleError

MAX_EFFECTS = 256


class UsedElements:
    def __init__(self, keys: Match3Keys, catalog: Catalog, tokens: Iterable[Token]) -> None:
        self._catalog = catalog
        found = {token.element.name: token.element for token in tokens if token.element}
        found |= {element.name: element for element in self._named(keys)}
        for name in keys.elements:
            self._brings(catalog.find(name, "elements"))  # to check it
        self.brought: dict[str, Token] = {}  # by `place` and `become`, under the text typed there
        waiting = list(found.values())
        while waiting:
            self.brought |= (brought := self._brings(waiting.pop()))
            for element in (token.element for token in brought.values() if token.element):
                if element.name not in found:
                    found[element.name] = element
                    waiting.append(element)
        effects = sum(len(table.done) for element in found.values() for table in element.effects)
        for what, used, most in (
            ("elements", len(found), MAX_ELEMENTS),
            ("effects", effects, MAX_EFFECTS),
        ):
            if used > most:
                raise RuleError("elements", f"this level uses {used} {what}; use at most {most}")
        self.elements = dict(sorted(found.items()))
        self.paint = self._find_paint()

    def _named(self, keys: Match3Keys) -> Iterator[Element]:
        amounts: dict[str, Mapping[str, int | str]] = {"bury": keys.bury}
        if keys.goals:
            amounts |= {"goals.clear": keys.goals.clear, "goals.hits": keys.goals.hits}
        for key, by_name in amounts.items():
            for name, amount in by_name.items():
                element = self._catalog.find(name, f"{key}.{name}")
                if key == "bury" and element.slot != "buried":
                    problem = f'{name} is a {element.slot}; only slot = "buried" can be buried'
                    raise RuleError(f"bury.{name}", problem)
                if amount:
                    yield element

    def _brings(self, element: Element) -> dict[str, Token]:
        brought: dict[str, Token] = {}
        for when, trigger in element.triggers.items():
            for table in trigger:
                brought |= self._read(element, table, f"elements.{element.name}.{when}")
        return brought

    def _read(self, element: Element, table: Effects, key: str) -> dict[str, Token]:
        if table.damage:
            _refuse_buried(self._catalog.find(table.damage, f"{key}.damage"), f"{key}.damage")
        tokens = {text: read_any(text, self._catalog, f"{key}.place") for text in table.place}
        for text, token in tokens.items():
            _refuse_buried(token.element, f"{key}.place")
            refuse_large(token, f"{key}.place")
            if table.fire and not token.occupies:
                raise RuleError(f"{key}.fire", f"only a piece can be fired, and {text} is none")
        if table.become:
            other = self._catalog.find(table.become, f"{key}.become")
            if (other.slot, other.size) != (element.slot, element.size):
                problem = f"{other.name} has another slot or size; give both the same"
                raise RuleError(f"{key}.become", problem)
            tokens[table.become] = whole(other)
        return tokens

    def _find_paint(self) -> Element | None:
        paints = [element for element in self.elements.values() if element.paints]
        if paints[1:]:
            both = f"{paints[0].name} and {paints[1].name}"
            raise RuleError("floor", f"{both} both paint; a level may have only one that does")
        return paints[0] if paints else None


def refuse_large(token: Token, key: str) -> None:
    if token.element and token.element.is_large:
        raise RuleError(key, f"{token.element.name} has a `size`, so only `board` can hold it")


def _refuse_buried(element: Element | None, key: str) -> None:
    if element and element.slot == "buried":
        raise RuleError(key, f"{element.name} is buried, so no effect can name it")
