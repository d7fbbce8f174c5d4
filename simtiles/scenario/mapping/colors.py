"""A studio's list of the colors that a level deals."""

from typing import Any

from simtiles.core.errors import InputError
from simtiles.core.notation import Notation
from simtiles.documents.unmapped import the_code
from simtiles.scenario.mapping.keys import ColorsKeys
from simtiles.scenario.mapping.legend import Legend, Usage
from simtiles.scenario.mapping.paths import as_text, required


class ColorList:
    def __init__(self, keys: ColorsKeys, notation: Notation, where: str) -> None:
        self.name, self._notation = keys.from_, notation
        self._legend = Legend.read(keys.legend, ["color"], f"{where}.legend")

    def rules(self, level: Any, unmapped: dict[str, str]) -> dict[str, Any]:
        """There are none if a code is unknown, which goes into `unmapped`."""
        letters = {code: self._legend.tokens(code) for code in self._codes(level)}
        if unknown := [code for code, tokens in letters.items() if tokens is None]:
            unmapped |= {the_code(code, self.name): "" for code in unknown}
            return {}
        try:
            if not (dealt := {tokens["color"] for tokens in letters.values() if tokens}):
                raise InputError("it has no color; add some")
            return self._notation.dealing(dealt)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None

    def learn(self, level: Any, usage: Usage) -> None:
        for code in self._codes(level):
            usage.add(code, code)

    def _codes(self, level: Any) -> list[str]:
        if not isinstance(listed := required(level, self.name), list):
            raise InputError(f"{self.name}: it should be a list; map a number under `rules`")
        return list(map(as_text, listed))
