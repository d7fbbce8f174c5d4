import json

import pytest

from tests.golden import released


@pytest.mark.parametrize("name", released.NAMES)
def test_released_scenarios_give_their_released_digests(name):
    pinned = json.loads((released.HERE / "released.json").read_text())
    assert released.digests(name) == pinned[name]
