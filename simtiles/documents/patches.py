"""Changing values in JSON or YAML, and no other byte. What is new is laid out as its neighbor."""

import json
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise, zip_longest
from operator import ne
from typing import Any, Literal, TypeAlias

from simtiles.core.errors import InputError
from simtiles.documents.fields import yaml_loader

Node: TypeAlias = Any  # one of PyYAML's
Span: TypeAlias = tuple[int, int]
Piece: TypeAlias = tuple[int | None, str]  # an item's text, and the old item whose place it takes
Dialect: TypeAlias = Literal["json", "yaml", "unity"]
_COMMENT = re.compile(r"(?:[ \t]*,)?([ \t]*(?:#|//)[^\r\n]*)")  # after a value, on its line
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?|true|false")
# Text that holds none of YAML's marks, but for those that mean nothing where they stand.
_NEEDS_NO_QUOTES = re.compile(r"(?!\.{3}$|\.{3} |-$|- |--)[\w.+-][\w.+^~ *|@-]*(?<! )")


def line_ending(text: str) -> str:
    return found[0] if (found := re.search(r"\r\n|\r|\n", text)) else "\n"


class Patcher:
    def __init__(self, text: str, as_yaml: str, dialect: Dialect) -> None:
        """`as_yaml` has each value at the same position as `text`."""
        import yaml

        self._text, self._dialect, self._ending = text, dialect, line_ending(text)
        try:
            self._root = yaml.compose(re.sub(r"[^\t\r\n -~]", "_", as_yaml), yaml_loader())
        except yaml.YAMLError:
            raise InputError("its layout cannot be kept; save it again from its editor") from None

    def whole(self, old: Any, new: Any) -> str:
        start, end = self._span(self._root)
        return self._text[:start] + self._value(self._root, old, new) + self._text[end:]

    def _span(self, node: Node) -> Span:
        """A block ends with its last line, and any comment on that."""
        start = node.start_mark.index
        if node.id != "scalar" and not node.flow_style:
            last = node.value[-1]
            end = self._span(last[1] if node.id == "mapping" else last)[1]
            return start, found.end() if (found := _COMMENT.match(self._text, end)) else end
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
        if isinstance(new, str) and self._dialect != "json":
            return new if self._may_be_bare(new, typed) else json.dumps(new, ensure_ascii=False)
        return self._inline(new)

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
        changed = sum(map(ne, old, new)) + abs(len(old) - len(new))
        if changed > 1 and isinstance(old[0], dict):  # items may have come or gone among them
            matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), False)
            same = sum(block.size for block in matcher.get_matching_blocks())
            if max(len(old), len(new)) - same < changed:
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
        parts, closing = [lead], text[spans[-1][1] : end]
        comments = {n: _comment_in(gap) for n, gap in enumerate([*gaps.values(), closing])}
        for (place, piece), (following, _) in pairwise(pieces):
            gap = gaps.get(following - 1, usual) if following else usual
            if place is None or following != place + 1:  # a comment stays with its item
                gap = _with_comment(gap, "" if place is None else comments[place])
            parts += [piece, gap]
        if (place := pieces[-1][0]) != len(spans) - 1:
            comment = "" if place is None else comments[place]
            closing = _with_comment(closing, comment) if node.flow_style else comment
        return "".join([*parts, pieces[-1][1], closing])

    def _new_line(self, mark: Any) -> str:
        """Up to the mark's column."""
        before = self._text[mark.index - mark.column : mark.index]
        return self._ending + re.sub(r"\S", " ", before)

    def _inline(self, value: Any) -> str:
        if isinstance(value, dict):
            pairs = (f"{self._inline(key)}: {self._inline(item)}" for key, item in value.items())
            return f"{{{', '.join(pairs)}}}"
        if isinstance(value, list):
            return f"[{', '.join(map(self._inline, value))}]"
        if isinstance(value, str) and self._dialect != "json" and self._may_be_bare(value, ""):
            return value
        return json.dumps(value, ensure_ascii=self._dialect == "json" and self._text.isascii())

    def _may_be_bare(self, new: str, old: str) -> bool:
        """We read all YAML as text, but other programs take 010 for a number and no for false."""
        words = new.replace(",", "") if "," in old else new  # so it is in no [list]
        if old.startswith('"') or not _NEEDS_NO_QUOTES.fullmatch(words):
            return False
        if self._dialect == "unity" or _is_text(new):
            return True
        if old and not _is_text(old):
            return True
        if f'"{new}"' in self._text or f"'{new}'" in self._text:
            return False
        return bool(_NUMBER.fullmatch(new))


def _is_text(bare: str) -> bool:
    from yaml import ScalarNode
    from yaml.resolver import Resolver

    return str(Resolver().resolve(ScalarNode, bare, (True, False))).endswith(":str")


def _comment_in(gap: str) -> str:
    return found[1] if (found := _COMMENT.match(gap)) else ""


def _with_comment(gap: str, comment: str) -> str:
    """In place of its own, at the end of its first line, if it has a second."""
    if not (found := re.search(r"[\r\n]", gap)):
        return gap
    return gap[: found.start()].removesuffix(_comment_in(gap)) + comment + gap[found.start() :]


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
