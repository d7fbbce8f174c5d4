"""The vector environment, held to Gymnasium's contract and to our own runs."""

import gymnasium
import numpy as np
import pytest

import simtiles
from simtiles.builtin import NAMES
from tests.support import ROOT, quick_run


def first_legal(seen):
    return seen["legal"].argmax(axis=1)


@pytest.mark.parametrize("game", NAMES)
def test_it_plays_a_run_s_games_and_resets_on_the_next_step(game):
    scenario = {"game": game, "games": 16, "max_moves": 12, "bots": {"bot": {}}}
    scenario = simtiles.load(scenario, plugins={"bot": first_legal})
    stored = quick_run(scenario).games.collect()
    env = simtiles.gym.make(scenario, num_envs=16, reward="score")
    assert env.metadata["autoreset_mode"] == gymnasium.vector.AutoresetMode.NEXT_STEP
    recorded = gymnasium.wrappers.vector.RecordEpisodeStatistics(env)
    seen, info = recorded.reset(seed=scenario.seed)
    opening, ended, found = seen["score"], np.zeros(16, bool), {}
    for _ in range(26):
        assert env.observation_space.contains(seen)
        actions = np.where(ended, -7, info["action_mask"].argmax(axis=1))
        seen, rewards, terminated, truncated, info = recorded.step(actions)
        assert not (
            seen["moves"][ended].any() or rewards[ended].any() or (terminated & truncated).any()
        )
        ended = terminated | truncated
        for n in np.flatnonzero(ended):
            episode = info["episode"]
            found.setdefault(n, (episode["l"][n], opening[n] + episode["r"][n], truncated[n]))
    rows = stored.select("moves", "score", stored["end"] == "capped").rows()
    assert [found[n] for n in range(16)] == rows


def test_an_illegal_action_is_refused_and_changes_nothing():
    env = simtiles.gym.make({"game": "match3"}, num_envs=4)
    before, info = env.reset(seed=3)
    legal = info["action_mask"].argmax(axis=1)
    for wrong in (info["action_mask"][2].argmin(), -1, 10**6):
        with pytest.raises(ValueError, match="illegal in game 2"):
            env.step(np.array([*legal[:2], wrong, legal[3]]))
    assert env.step(legal)[0]["moves"].tolist() == [1] * 4
    again = env.reset(seed=3)[0]
    assert all(np.array_equal(again[key], before[key]) for key in before)


def test_the_docs_policy_learns_and_then_plays_as_a_plugin_bot():
    page = (ROOT / "docs/gym.md").read_text()
    names = {}
    exec(page.split("```python\n")[1].split("```")[0], names)
    random, learned = names["table"].filter(metric="moves").to_dicts()
    assert learned["low"] > 1.3 * random["high"]
