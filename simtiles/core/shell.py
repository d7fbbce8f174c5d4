"""Commands that a user can paste into this platform's shell."""

import re
import shlex
import sys
from collections.abc import Iterable


def join_command(words: Iterable[str]) -> str:
    return " ".join(map(_quoted_for_cmd if sys.platform == "win32" else shlex.quote, words))


def _quoted_for_cmd(word: str) -> str:
    """PowerShell reads the result alike, unless the word has $, `, % or a double quote."""
    # A % can be escaped only outside quotes.
    return "^%".join(map(_quoted_piece, word.split("%"))) or '""'


def _quoted_piece(piece: str) -> str:
    if re.fullmatch(r"[\w+=:./\\-]*", piece):
        return piece
    doubled = re.sub(r'(\\+)(?="|$)', r"\1\1", piece)  # backslashes before a quote count half
    return '"{}"'.format(doubled.replace('"', '""'))
