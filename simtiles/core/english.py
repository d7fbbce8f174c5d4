"""Articles, plurals and lists, for sentences that are made from users' names."""

import re
from collections.abc import Iterable, Sized

# Things that games have some of, and not one of.
_UNCOUNTED = re.compile(
    r"(.* )?(jelly|ice|honey|chocolate|steel|grass|carpet|jam|syrup|snow|sand|water|mud|fog|frost"
    r"|moss|slime|licorice|fruit|lightning|paint|glass|gum|goo|cream|caramel|frosting|icing|lava)"
)
_PLURALS = (
    (r"(fish|sheep|deer)$", r"\1"),
    (r"(shel|lea|li|wol)fe?$", r"\1ves"),
    (r"([^aeiou])y$", r"\1ies"),
    (r"(s|x|z|ch|sh)$", r"\1es"),
)
_ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")


def in_words(name: str) -> str:
    return name.replace("_", " ")


def is_uncounted(noun: str) -> bool:
    return bool(_UNCOUNTED.fullmatch(noun))


def plural(noun: str) -> str:
    """As "boxes", but "jelly"."""
    if is_uncounted(noun):
        return noun
    for ending, changed in _PLURALS:
        if re.search(ending, noun):
            return re.sub(ending, changed, noun)
    return f"{noun}s"


def one(noun: str) -> str:
    """As "an egg", but "jelly"."""
    return noun if is_uncounted(noun) else f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def the(noun: str, things: Sized) -> str:
    return f"the {noun if len(things) == 1 else plural(noun)}"


def every(noun: str) -> str:
    return f"all the {noun}" if is_uncounted(noun) else f"every {noun}"


def counted(count: float, noun: str, part: str = "piece") -> str:
    """As "2 boxes", but "2 pieces of fruit"."""
    if is_uncounted(noun):
        return f"{counted(count, part)} of {noun}"
    return f"{count:,.12g} {noun if count == 1 else plural(noun)}"


def each_nth(count: int, noun: str) -> str:
    """As "every move", "every third move" or "every 12 moves"."""
    if 2 <= count <= len(_ORDINALS) + 1:
        return f"every {_ORDINALS[count - 2]} {noun}"
    return f"every {noun if count == 1 else counted(count, noun)}"


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def listing(parts: Iterable[str], last: str = "and") -> str:
    """As "a, b and c"."""
    *others, final = list(parts) or [""]
    return f"{', '.join(others)}{' ' * last.isalpha()}{last} {final}" if others else final


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}." if text else ""
