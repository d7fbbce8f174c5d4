"""Changing values in JSON or YAML, and no other byte. What is new is laid out as its neighbor."""

import json
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any, TypeAlias

from simtiles.core.errors import InputError
from simtiles.documents.fields import yaml_loader

Node: TypeAlias = Any  # one of PyYAML's
Span: TypeAlias = tuple[int, int]
Piece: TypeAlias = tuple[int | None, str]  # an item's text, and the old item whose place it takes
_NEEDS_NO_QUOTES = re.compile(r"-?\w[\w.+-]*( \w[\w.+-]*)*")


def line_ending(text: str) -> str:
    return found[0] if (found := re.search(r"\r\n|\r|\n", text)) else "\n"


class Patcher:
    def __init__(self, text: str, as_yaml: str, is_json: bool) -> None:
        """`as_yaml` has each value at the same position as `text`."""
        import yaml

        self._text, self._is_json, self._ending = text, is_json, line_ending(text)
        try:
            self._root = yaml.compose(re.sub(r"[^\t\r\n -~]", "_", as_yaml), yaml_loader())
        except yaml.YAMLError:
            raise InputError("its layout cannot be kept") from None

    def whole(self, old: Any, new: Any) -> str:
        start, end = self._span(self._root)
        return self._text[:start] + self._value(self._root, old, new) + self._text[end:]

    def _span(self, node: Node) -> Span:
        """Without the blank lines and comments that follow a block."""
        start = node.start_mark.index
        if node.id != "scalar" and not node.flow_style:
            last = node.value[-1]
            return start, self._span(last[1] if node.id == "mapping" else last)[1]
        return start, start + len(self._text[start : node.end_mark.index].rstrip())

    def _value(self, node: Node, old: Any, new: Any) -> str:
        if _is_same(old, new):
            return self._text[slice(*self._span(node))]
        if _are_filled(dict, old, new):
            spans = [(key.start_mark.index, self._span(value)[1]) for key, value in node.value]
            return self._joined(node, spans, list(self._entries(node, old, new)))
        if _are_filled(list, old, new):
            spans = list(map(self._span, node.value))
            return self._joined(node, spans, list(self._items(node, old, new)))
        typed = self._text[slice(*self._span(node))]
        if isinstance(new, str) and typed.startswith("|"):
            return _block(typed, old, new, self._ending)
        if isinstance(new, str) and typed.startswith("'") and new.isprintable():
            return "'{}'".format(new.replace("'", "''"))
        if type(new) is int and (zeros := re.fullmatch(r"-?[0-9]+(\.0+)", typed)):
            return f"{new}{zeros[1]}"
        return self._inline(new, is_quoted=typed.startswith('"'))

    def _entries(self, node: Node, old: dict[str, Any], new: dict[str, Any]) -> Iterator[Piece]:
        for place, (name, (key, value)) in enumerate(zip(old, node.value, strict=True)):
            if name not in new:
                continue
            was, now = old[name], new[name]
            keeps_its_shape = _are_filled(type(was), was, now) or _is_same(was, now)
            if node.flow_style or keeps_its_shape:
                head = self._text[key.start_mark.index : value.start_mark.index]
                yield place, head + self._value(value, was, now)
            else:
                yield place, self._entry(node, self._text[slice(*self._span(key))], now)
        for name in (name for name in new if name not in old):
            yield None, self._entry(node, self._inline(name), new[name])

    def _entry(self, node: Node, key: str, value: Any) -> str:
        if node.flow_style or not (value and isinstance(value, list)):
            return f"{key}: {self._inline(value)}"
        dash = f"{self._new_line(node.start_mark)}- "  # as Unity writes a list
        return f"{key}:" + "".join(dash + self._inline(item) for item in value)

    def _items(self, node: Node, old: list[Any], new: list[Any]) -> Iterator[Piece]:
        blocks = [(0, len(old), 0, len(new))]
        if len(old) != len(new) and isinstance(old[0], dict):
            matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), False)
            blocks = [change[1:] for change in matcher.get_opcodes()]
        for start, end, first, last in blocks:
            for place, item in zip_longest(range(start, end)[: last - first], new[first:last]):
                like = max(end - 1, 0) if place is None else place
                yield place, self._value(node.value[like], old[like], item)

    def _joined(self, node: Node, spans: Sequence[Span], pieces: Sequence[Piece]) -> str:
        text, (start, end) = self._text, self._span(node)
        lead = text[start : spans[0][0]]
        gaps = {n: text[spans[n][1] : spans[n + 1][0]] for n in range(len(spans) - 1)}
        if not node.flow_style:
            usual = self._new_line(node.start_mark) + lead
        elif gaps and gaps[len(gaps) - 1].strip() == ",":
            usual = gaps[len(gaps) - 1]
        else:
            usual = "," + (found[0] if (found := re.search(r"\r?\n[ \t]*$", lead)) else " ")
        parts = [lead]
        for place, piece in pieces[:-1]:
            parts += [piece, usual if place is None else gaps.get(place, usual)]
        return "".join([*parts, pieces[-1][1], text[spans[-1][1] : end]])

    def _new_line(self, mark: Any) -> str:
        """Up to the mark's column."""
        before = self._text[mark.index - mark.column : mark.index]
        return self._ending + re.sub(r"\S", " ", before)

    def _inline(self, value: Any, is_quoted: bool = False) -> str:
        if isinstance(value, dict):
            pairs = (f"{self._inline(key)}: {self._inline(item)}" for key, item in value.items())
            return f"{{{', '.join(pairs)}}}"
        if isinstance(value, list):
            return f"[{', '.join(map(self._inline, value))}]"
        may_be_bare = isinstance(value, str) and not (self._is_json or is_quoted)
        if may_be_bare and _NEEDS_NO_QUOTES.fullmatch(value):
            return str(value)
        return json.dumps(value, ensure_ascii=self._is_json and self._text.isascii())


def _is_same(old: Any, new: Any) -> bool:
    return old is new or (type(old) is type(new) and old == new)


def _are_filled(kind: type, old: Any, new: Any) -> bool:
    """Whether both are of that kind, and not empty. All single values are of one kind."""
    if kind in (dict, list):
        return bool(isinstance(old, kind) and isinstance(new, kind) and old and new)
    return old != "" and not isinstance(new, dict | list)


def _block(typed: str, old: str, new: str, ending: str) -> str:
    """Text of several lines under a |, indented as it was."""
    mark, *lines = typed.splitlines()
    had, means = (next(filter(str.strip, each), "") for each in (lines, old.split("\n")))
    indent = had[: len(had) - len(means)]
    return ending.join([mark, *(line and indent + line for line in new.rstrip().split("\n"))])
