"""Rules that can have no effect on a level, so that varying them would only give equal columns."""

import re

from simtiles.builtin.match3.level.shorthands import BLAST_ENTRIES
from simtiles.builtin.match3.level.specials import USUAL_SPECIALS
from simtiles.builtin.match3.level.vocabulary import long_name
from simtiles.builtin.match3.rules import Match3Rules

_FOR_TAPS = ("group_size", "tap_specials")
_FOR_SWAPS = ("pairs", "line_direction", "opening", "special_colors", "swap_into_empty")


def why_idle(rules: Match3Rules, key: str) -> str | None:
    top, *inner = key.split(".")
    if top in (_FOR_SWAPS if rules.input == "tap" else _FOR_TAPS):
        return f'it does not apply with input = "{rules.input}"'
    entries = BLAST_ENTRIES.get(top, ())
    if entries and entries[0] not in (*USUAL_SPECIALS, *rules.further_specials):
        return f"no {entries[0]} can appear"
    if entries and all(getattr(rules.blasts, name) for name in entries):
        return f"blasts.{entries[0]} replaces it; vary that"
    if top != "elements" or len(inner) < 2:
        return None
    name = inner[0]
    heirs = rules.layout.catalog.heirs(name, rules.layout.elements)
    if not heirs:
        return f"no {name} is on the board, and none can come"
    if inner[1] == "layers" and not any(_takes_declared_layers(rules, heir) for heir in heirs):
        return (
            f"the tokens override it, since every {name} gives its own layers, like {name}2; "
            f"write {name} without a number"
        )
    return None


def _takes_declared_layers(rules: Match3Rules, name: str) -> bool:
    elements = rules.layout.elements
    texts = [rules.board, rules.cover, rules.floor, *rules.layout.brought]
    texts += [piece for rule in rules.spawn.values() for piece in rule.pieces]
    words = set(re.findall(r"[a-z_]+[0-9]*", " ".join(filter(None, texts)).lower()))
    return elements[name].paints or elements[name].renews or name in map(long_name, words)
