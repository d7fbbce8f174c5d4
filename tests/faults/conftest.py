import shutil
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def with_the_inputs(in_a_scratch_folder):
    shutil.copytree(Path(__file__).with_name("inputs"), ".", dirs_exist_ok=True)
