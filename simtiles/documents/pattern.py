"""Text with blanks, such as "H{n}:*". It is matched when reading, and filled in when writing."""

import re
from collections.abc import Iterable

STAR = "*"
_BLANK = re.compile(r"(?<!\\)(\{[^{}]+\}|\*)")
_LONGEST = 500  # matching takes longer than in proportion


class Pattern:
    def __init__(self, text: str, named: str = ".*?", is_loose: bool = False) -> None:
        """`named` is what a {name} matches. If `is_loose`, spaces and letter case do not matter."""
        parts = _BLANK.split(text.strip() if is_loose else text)
        self.names = [blank.strip("{}").strip() for blank in parts[1::2]]
        self.literals = list(map(unescaped, parts[::2]))
        regex, *literals = (_loosely(e) if is_loose else re.escape(e) for e in self.literals)
        for number, (name, literal) in enumerate(zip(self.names, literals, strict=True), 1):
            piece = f"({'.*?' if name == STAR else named}){literal}"
            # A line may have many blanks, so each ends where it first can.
            regex += f"(?>{piece})" if is_loose and number < len(literals) else piece
        self._regex = re.compile(regex, re.IGNORECASE if is_loose else re.DOTALL)

    def match(self, text: str) -> re.Match[str] | None:
        """Its groups are the blanks, in order."""
        return self._regex.fullmatch(text) if len(text) <= _LONGEST else None

    def filled(self, blanks: Iterable[str]) -> str:
        return self.literals[0] + "".join(map(str.__add__, blanks, self.literals[1:]))


def escaped(text: str) -> str:
    """The pattern that matches it alone."""
    return re.sub("[*{]", r"\\\g<0>", text)


def unescaped(text: str) -> str:
    return re.sub(r"\\([*{])", r"\1", text)


def _loosely(literal: str) -> str:
    if literal.isspace():
        return r"\s++"
    words = map(re.escape, re.findall(r"\w+|\S", literal))
    return r"\s*+".join(["", *words, ""]) if literal else ""
