"""Users' compiled agents in `evaluate`: falling back, errors, notebooks and the disk cache."""

import linecache
import math
import os
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest

from ldp_envs import compiled, evaluate

FIXED = """
import ldp_envs

ARM = {arm}

def choice():
    return ARM

@ldp_envs.compiled
class Fixed:
    def __init__(self, env, seed=None):
        pass

    def act(self, obs):
        return choice()

    def update(self, obs, action, reward, next_obs):
        pass
"""


@pytest.fixture
def env():
    return gym.make("PrivateBandit-v0", means=[1, 0], horizon=100, epsilon=math.inf)


def regret(env, agent):
    return evaluate(env, agent, 1, engine="compiled").regret[0, -1]


class Idle:
    def __init__(self, env, seed=None, late=0):
        self.t, self.late, self.counts = 0, late, np.zeros(2)

    def update(self, obs, action, reward, next_obs):
        self.t += 1


def test_code_that_is_not_accepted_runs_interpreted_after_a_warning(env):
    @compiled
    class Careful(Idle):
        def act(self, obs):
            return {"a": 1}["a"]

    words = r"interpreted.*dicts are not compiled \(test_in_runs.py, line \d+: return \{"
    with pytest.warns(UserWarning, match=words):
        result = evaluate(env, Careful, 1)
    assert (result.engine, result.regret[0, -1]) == ("python", 100)


def test_a_late_mistake_raises_at_the_users_line(env):
    @compiled
    class Late(Idle):
        def act(self, obs):
            if self.t == 80 and self.late == 1:
                self.counts[self.t] = 1
            return 7 if self.t == 90 else 0

    with pytest.raises(IndexError) as caught:
        regret(env, lambda env, seed: Late(env, late=1))
    assert "self.counts[self.t] = 1" in str(caught.traceback[-1].statement)
    with pytest.raises(ValueError, match=r"action.*7"):
        regret(env, Late)


def test_an_agent_may_keep_its_observations(env):
    @compiled
    class Keeper(Idle):
        def __init__(self, env, seed=None):
            self.seen = []

        def act(self, obs):
            self.seen.append(obs)
            return int(self.seen[len(self.seen) // 2][-1] > 0.305)  # the share of the horizon

        def update(self, obs, action, reward, next_obs):
            pass

    assert regret(env, Keeper) == evaluate(env, Keeper, 1, engine="python").regret[0, -1] > 30


def test_a_notebooks_class_follows_its_cell_and_its_globals(env, monkeypatch):
    names = {"__name__": "__main__"}
    for cell, arm in enumerate((0, 1)):
        text, name = FIXED.format(arm=arm), f"<cell {cell}>"
        monkeypatch.setitem(linecache.cache, name, (len(text), None, text.splitlines(True), name))
        exec(compile(text, name, "exec"), names)
        assert regret(env, names["Fixed"]) == 100 * arm
    names["ARM"] = 0
    assert regret(env, names["Fixed"]) == 0


def test_a_file_edited_after_its_import_runs_as_it_was_loaded(env, tmp_path):
    file, names = tmp_path / "mine.py", {"__name__": "mine"}
    file.write_text(FIXED.format(arm=1))
    exec(compile(file.read_text(), str(file), "exec"), names)
    file.write_text(FIXED.format(arm=1).replace("return ARM", "return ARM - ARM"))
    assert regret(env, names["Fixed"]) == 100


PLAY = """
import gymnasium as gym, ldp_envs, mine
from numba.core import event
env = gym.make("PrivateBandit-v0", means=[1, 0], horizon=100, epsilon=float("inf"))
with event.install_recorder("numba:compile") as compilations:
    result = ldp_envs.evaluate(env, mine.Fixed, 1)
print(result.engine, int(result.regret[0, -1]), "new" if compilations.buffer else "cached")
"""


@pytest.mark.slow
def test_the_disk_cache_is_used_never_stale_and_never_needed(tmp_path):
    cache = tmp_path / "cache"

    def play(arm, **settings):
        (tmp_path / "mine.py").write_text(FIXED.format(arm=arm))
        settings = os.environ | {"NUMBA_CACHE_DIR": str(cache)} | settings
        command = [sys.executable, "-B", "-W", "error", "-c", PLAY]
        return subprocess.check_output(command, cwd=tmp_path, env=settings, text=True).strip()

    assert play(0) == "compiled 0 new"
    assert play(0) == "compiled 0 cached"
    for file in cache.rglob("*.jit"):
        file.write_bytes(file.read_bytes()[:-100])
    (unused := file.with_name("unused.jit")).touch()
    os.utime(unused, (0, 0))
    assert play(0) == "compiled 0 new" and not unused.exists()
    assert play(1) == "compiled 100 new"
    assert play(1, NUMBA_CACHE_DIR=str(tmp_path / "mine.py")) == "compiled 100 new"  # no folder
    assert play(1, NUMBA_DISABLE_JIT="1") == "python 100 cached"


def test_a_users_own_numba_code_is_left_as_it_was(env):
    import numba

    regret(env, "uniform")
    with pytest.raises(ZeroDivisionError):
        numba.njit(lambda x: 1 / x)(0.0)
    with pytest.raises(numba.TypingError):  # ours takes arrays, and numba's does not
        numba.njit(lambda rng: rng.beta(np.ones(2), np.ones(2)))(np.random.default_rng())


def test_a_marked_function_that_does_not_compile_still_runs():
    @compiled
    def total(values):
        return np.sum(values, keepdims=True)

    with pytest.warns(UserWarning, match="interpreted.*keepdims"):
        assert total(np.ones(3)).tolist() == [3]
    assert total(np.ones(2)).tolist() == [2]
