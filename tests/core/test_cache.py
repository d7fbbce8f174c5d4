"""Compiled code is right whatever was compiled before, and in whichever process."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from simtiles.core import kernel_cache
from tests.support import ROOT, write

TWO_LAYOUTS = """
import sys
import numba
import numpy as np
from simtiles.core.jit import kernel, routine

@routine
def field(record):
    return record.wanted

@kernel
def read(records):
    return field(records[0])

for order in sys.argv[1:]:
    records = np.zeros(1, [(name, np.int64) for name in order.split(",")])
    records["wanted"], records["other"] = 7, 1000
    print(numba.typeof(records).dtype._code, read(records))
"""


def started(*arguments):
    environment = os.environ | {"SIMTILES_CACHE": "cache", "PYTHONPATH": str(ROOT)}
    line = [sys.executable, *arguments]
    return subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=environment)


def printed(*arguments):
    return started(*arguments).communicate()[0].split()


def test_two_layouts_that_got_one_type_number_in_two_processes():
    script, layouts = write("own/layouts.py", TWO_LAYOUTS), ["wanted,other", "other,wanted"]
    (number, first), (same_number, second) = (printed(script, layout) for layout in layouts)
    assert number == same_number and first == second == "7"
    for order in (layouts, layouts[::-1]):
        assert printed(script, *order)[1::2] == ["7", "7"]


def test_processes_that_compile_at_once():
    script, layouts = write("own/layouts.py", TWO_LAYOUTS), ["wanted,other", "other,wanted"]
    for process in [started(script, *order) for order in (layouts, layouts[::-1], layouts)]:
        assert process.communicate()[0].split()[1::2] == ["7", "7"]
    one, other = Path("cache").glob("*.kernel")
    shutil.copy(one, other)
    assert printed(script, *layouts)[1::2] == ["7", "7"]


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


def test_a_kernel_depends_on_what_it_imports_and_on_nothing_else():
    files = {"top": "from middle import a", "middle": "import bottom", "bottom": "", "apart": ""}

    def hash_with(edited):
        for name, text in files.items():
            write(f"{edited}/{name}.py", text + "\n# edited" * (name == edited))
        return kernel_cache.sources_hash(Path(edited, "top.py").absolute())

    assert hash_with("apart") == hash_with("none") != hash_with("bottom")


def test_kernels_that_have_long_gone_unused_are_removed(tmp_path):
    names = [f"play-{'a' * 32}.kernel", f"play-{'b' * 32}.kernel", "play-notes.kernel"]
    for name, days in zip(names, (20, 40, 40), strict=True):
        os.utime(write(name, ""), (time.time() - days * 86_400,) * 2)
    kernel_cache.remove_unused(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == names[::2]
