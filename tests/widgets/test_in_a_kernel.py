"""Cells run by a real IPython kernel."""

import pytest

AGENT = """
import math
import numpy as np

def bonus(n):
    return {scale} / math.sqrt(n)

@ldp_envs.compiled
class Mine:
    def __init__(self, env, seed=None):
        self.pulls, self.sums = np.ones(env.action_space.n), np.ones(env.action_space.n)

    def act(self, obs):
        best, top = 0, -math.inf
        for arm in range(len(self.pulls)):
            index = self.sums[arm] / self.pulls[arm] + bonus(self.pulls[arm])
            if index > top:
                best, top = arm, index
        return best

    def update(self, obs, action, reward, next_obs):
        self.pulls[action] += 1
        self.sums[action] += reward

results.append([ldp_envs.evaluate(env, Mine, 2, engine=e) for e in ("compiled", "python")])
"""


@pytest.mark.slow
def test_a_marked_class_compiles_under_cell_magics_and_a_guarantee_is_its_sentence(tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    pytest.importorskip("ipykernel")
    magics = ["%%time", "%%time", "%%timeit -n1 -r2", "%%capture\n%%time", "%%capture"]
    sources = [
        "import gymnasium as gym, ldp_envs\n"
        "env, results = gym.make('PrivateBandit-v0', horizon=200), []",
        *(f"{magic}\n" + AGENT.format(scale=min(i, 1)) for i, magic in enumerate(magics)),
        "assert len(results) == 6\n"
        "assert all(np.allclose(a.regret, b.regret) for a, b in results)\n"
        "assert not np.allclose(results[0][0].regret, results[1][0].regret)  # the cell was edited",
        "ldp_envs.guarantee(env)",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=300)
    shown = notebook.cells[-1].outputs[0].data
    assert shown["text/plain"] == "Each user's reward has local differential privacy with ε = 1."
    assert "local differential privacy" in shown["text/html"]
