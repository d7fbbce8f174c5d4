"""Compiled code is right whatever was compiled before, and in whichever process."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from simtiles.compile import kernel_cache
from simtiles.compile.code_hash import code_hash
from tests.support import ROOT, write

TWO_LAYOUTS = """
import sys
import numpy as np
from simtiles.compile.jit import kernel, shared

@shared
def field(record) -> int:
    return record.wanted

@kernel
def read(records):
    return field(records[0])

for order in sys.argv[1:]:
    records = np.zeros(1, [(name, np.int64) for name in order.split(",")])
    records["wanted"], records["other"] = 7, 1000
    print(read(records), "numba" in sys.modules)
"""


def started(*arguments):
    environment = os.environ | {"SIMTILES_CACHE": "cache", "PYTHONPATH": str(ROOT)}
    line = [sys.executable, *arguments]
    return subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=environment)


def printed(*arguments):
    return started(*arguments).communicate()[0].split()


@pytest.mark.slow
def test_two_layouts_that_were_each_compiled_first_in_their_process():
    """numba numbers its record types, so there they get the same number."""
    script, layouts = write("own/layouts.py", TWO_LAYOUTS), ["wanted,other", "other,wanted"]
    assert [printed(script, layout) for layout in layouts] == [["7", "True"]] * 2
    for order in (layouts, layouts[::-1]):
        assert printed(script, *order) == ["7", "False"] * 2


@pytest.mark.slow
def test_processes_that_compile_at_once():
    script, layouts = write("own/layouts.py", TWO_LAYOUTS), ["wanted,other", "other,wanted"]
    for process in [started(script, *order) for order in (layouts, layouts[::-1], layouts)]:
        assert process.communicate()[0].split()[::2] == ["7", "7"]
    shutil.copy(*Path("cache").glob("field*.kernel"))
    assert printed(script, *layouts)[::2] == ["7", "7"]


@pytest.mark.slow
def test_the_cache_notices_an_edit_to_a_callee_in_another_file(tmp_path):
    shutil.copytree(ROOT / "simtiles", "simtiles")
    script = (
        "import numpy as np; from simtiles.play.tally import start_games;"
        "words = np.zeros((1, 12), np.int64); start_games(words, 1, 1, 0); print(words[0, 0])"
    )
    environment = os.environ | {"SIMTILES_CACHE": str(tmp_path / "cache")}

    def output():
        return subprocess.check_output([sys.executable, "-c", script], env=environment)

    before = output()
    assert list(tmp_path.glob("cache/*.kernel"))
    source = tmp_path / "simtiles/core/streams.py"
    source.write_text(source.read_text().replace("shift_right(word, 31)", "shift_right(word, 3)"))
    assert output() != before


KERNEL = """
from simtiles.compile.jit import inline, kernel
from simtiles.compile.native import native
STEP, UNUSED = 1, 2
twice = native(int, (int,), lambda b, x: b.add(x, x))

@inline
def inner(x):
    'Some words.'
    return twice(x) + STEP  # a comment

@kernel
def outer(x):
    return inner(x) - 3
"""


def test_a_kernel_depends_on_the_code_and_the_constants_that_it_reaches_and_on_nothing_else():
    def hash_with(old, new):
        exec(KERNEL.replace(old, new), names := {"__name__": "own"})
        return code_hash(names["outer"])

    idle = [("Some", "Other"), ("# a", "\n\n# one"), ("1, 2", "1, 3"), ("", "")]
    assert len({hash_with(*edit) for edit in idle}) == 1
    real = [("1, 2", "2, 2"), ("+ STEP", "- STEP"), ("- 3", "- 3.0"), ("b.add", "b.mul"), ("", "")]
    assert len({hash_with(*edit) for edit in real}) == len(real)


def test_kernels_that_have_long_gone_unused_are_removed(tmp_path):
    names = [f"play-{'a' * 32}.kernel", f"play-{'b' * 32}.kernel", "play-notes.kernel"]
    for name, days in zip(names, (20, 40, 40), strict=True):
        os.utime(write(name, ""), (time.time() - days * 86_400,) * 2)
    kernel_cache.remove_unused(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == names[::2]


AFTER_OUR_KERNELS = """
import numpy as np
from simtiles.builtin.bubble import rules
from simtiles.builtin.bubble.engine import flight

flight.paths(rules.BubbleRules())
import numba

print(numba.njit(lambda row, back: (row[-1], row[back]))(np.arange(10, 20)[3:6], -2))
"""


@pytest.mark.slow
def test_a_users_numba_code_still_indexes_from_the_end():
    assert started("-c", AFTER_OUR_KERNELS).communicate()[0].strip() == "(15, 14)"
