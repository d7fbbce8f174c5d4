"""The compiled engine. Each rule is written once, and compiled for two kinds of board.

`level` is the record of elements and flow. On a plain board it is None, and numba then leaves out
all that stands under `if level is not None`.
"""
