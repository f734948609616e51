"""A Gymnasium vector env behind stable-baselines3's `VecEnv` interface."""

import copy
from typing import Any

import numpy as np
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.vector.utils import iterate
from stable_baselines3.common.vec_env import VecEnv, VecMonitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvObs, VecEnvStepReturn

from ldp_envs.envs.vector import PrivateVectorEnv
from ldp_envs.wrappers._members import autoreset_mode, spread_seed


def as_vec_env(envs: VectorEnv) -> VecEnv:
    """Let stable-baselines3 train on a Gymnasium vector env, in any autoreset mode.

    The monitor sits outside, so `ep_rew_mean` adds up released rewards. Nothing of the inner `info`
    is passed on but the final observations.
    """
    return VecMonitor(_Adapter(envs))


class _Adapter(VecEnv):
    def __init__(self, envs: VectorEnv) -> None:
        if not isinstance(envs, VectorEnv):
            raise TypeError(f"expected a vector env from gym.make_vec, got {envs!r}")
        self._envs, self._inner = envs, envs.unwrapped
        self._same_step = autoreset_mode(envs) is AutoresetMode.SAME_STEP
        partial = isinstance(self._inner, PrivateVectorEnv | SyncVectorEnv | AsyncVectorEnv)
        if not (self._same_step or partial):
            raise ValueError(
                f'{self._inner} may not reset sub-envs one by one; use vectorization_mode="sync"'
            )
        self._seed: int | None = None
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def seed(self, seed: int | None = None) -> list[int | None]:
        self._seed = seed
        return spread_seed(seed, self.num_envs)

    def reset(self) -> VecEnvObs:
        seeds: Any = spread_seed(self._seed, self.num_envs)
        self._seed = None
        return self._envs.reset(seed=seeds)[0]

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        obs, rewards, terminated, truncated, info = self._envs.step(self._actions)
        ended = np.logical_or(terminated, truncated)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if ended.any():
            if self._same_step:
                final = info["final_obs"]
            else:
                final = copy.deepcopy(list(iterate(self._envs.observation_space, obs)))
                obs, _ = self._envs.reset(options={"reset_mask": ended.copy()})
            for i in np.flatnonzero(ended):
                infos[i] = {
                    "terminal_observation": final[i],
                    "TimeLimit.truncated": not terminated[i],
                }
        return obs, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self._envs.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if isinstance(self._inner, SyncVectorEnv | AsyncVectorEnv):
            values = self._inner.get_attr(attr_name)
        else:
            values = getattr(self._inner, attr_name)
            if not isinstance(values, np.ndarray):  # an array has a row for each sub-env
                values = (values,) * self.num_envs
        return [values[i] for i in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: object, indices: VecEnvIndices = None) -> None:
        raise NotImplementedError(f"set {attr_name} on the Gymnasium vector env itself")

    def env_method(self, method_name: str, *args: object, **kwargs: object) -> list[Any]:
        raise NotImplementedError(f"call {method_name} on the Gymnasium vector env itself")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
