"""Commands that a user can paste into this platform's shell."""

import re
import shlex
import sys
from collections.abc import Iterable

Flag = tuple[str, object]  # its name without dashes, and its value or True


def join_command(words: Iterable[str]) -> str:
    return " ".join(map(_quoted_for_cmd if sys.platform == "win32" else shlex.quote, words))


def _quoted_for_cmd(word: str) -> str:
    """PowerShell reads the result alike, unless the word has $, `, % or a double quote."""
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    # A % can be escaped only outside quotes. Quoting what lies between two makes it no variable.
    return "^%".join(_in_quotes(piece) if piece else "" for piece in word.split("%")) or '""'


def _in_quotes(piece: str) -> str:
    doubled = re.sub(r'(\\+)(?="|$)', r"\1\1", piece)  # backslashes before a quote count half
    return '"{}"'.format(doubled.replace('"', '""'))


def command(verb: str, path: str, flags: Iterable[Flag]) -> str:
    """A command in which no name can be taken for anything but a value."""
    words = ["simtiles", verb, f"./{path}" if path.startswith("-") else path]
    for flag, value in flags:
        if value is True:
            words.append(f"--{flag}")
        else:
            is_dashed = str(value).startswith("-")
            words += [f"--{flag}={value}"] if is_dashed else [f"--{flag}", str(value)]
    return join_command(words)
