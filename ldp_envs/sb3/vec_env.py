"""A Gymnasium vector env behind stable-baselines3's `VecEnv` interface."""

import copy
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.vector.utils import iterate
from stable_baselines3.common.env_util import is_wrapped
from stable_baselines3.common.vec_env import VecEnv, VecMonitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvObs, VecEnvStepReturn

from ldp_envs.decisions.env import ArmDecisionsVector
from ldp_envs.envs.vector import PrivateVectorEnv
from ldp_envs.layers.members import autoreset_mode, members, spread_seed

Options = dict[str, Any] | None

# A vector wrapper may change these, so the outermost layer answers for its sub-envs.
_OUTER = {
    "observation_space": "single_observation_space",
    "action_space": "single_action_space",
    "render_mode": "render_mode",
}
_RESET_ONE_BY_ONE = PrivateVectorEnv, ArmDecisionsVector, SyncVectorEnv, AsyncVectorEnv


def as_vec_env(envs: VectorEnv) -> VecEnv:
    """Let stable-baselines3 train on a Gymnasium vector env, in any autoreset mode.

    The monitor sits outside, so `ep_rew_mean` adds up released rewards. Nothing of the inner `info`
    is passed on but the final observations. The attributes and methods of each sub-env are reached
    as in `DummyVecEnv`, except for `step`. `seed(s)` spreads s as our vector envs do.
    """
    return VecMonitor(_Adapter(envs))


class _Adapter(VecEnv):
    def __init__(self, envs: VectorEnv) -> None:
        if not isinstance(envs, VectorEnv):
            raise TypeError(f"expected a vector env from gym.make_vec, got {envs!r}")
        self._envs, self._inner = envs, envs.unwrapped
        self._same_step = autoreset_mode(envs) is AutoresetMode.SAME_STEP
        if not self._same_step:
            self._check_partial_resets()
        self._started = False
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def _check_partial_resets(self) -> None:
        if not isinstance(self._inner, _RESET_ONE_BY_ONE):
            raise ValueError(
                f'{self._inner} may not reset sub-envs one by one; use vectorization_mode="sync"'
            )

    def seed(self, seed: int | None = None) -> list[int | None]:
        first, *_ = super().seed(seed)  # which draws one if none is given
        self._seeds = spread_seed(first, self.num_envs)
        return self._seeds

    def reset(self) -> VecEnvObs:
        if all(each is self._options[0] or not any(self._options) for each in self._options):
            obs = self._reset_all(self._seeds, self._options[0])
        else:
            for i, options in enumerate(self._options):
                obs = self._reset_some([i], self._seeds, options)
        self._reset_seeds()
        self._reset_options()
        return obs

    def _reset_all(self, seeds: Any, options: Options) -> VecEnvObs:
        self._started = True
        return self._envs.reset(seed=seeds, options=options or None)[0]

    def _reset_some(self, indices: Sequence[int], seeds: Any, options: Options) -> VecEnvObs:
        self._check_partial_resets()
        if not self._started:  # a vector env's first reset must be a whole one
            self._reset_all(seeds, None)
        mask = np.zeros(self.num_envs, bool)
        mask[indices] = True
        return self._envs.reset(seed=seeds, options={**(options or {}), "reset_mask": mask})[0]

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        obs, rewards, terminated, truncated, info = self._envs.step(self._actions)
        ended = np.logical_or(terminated, truncated)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        self._started = True
        if ended.any():
            if self._same_step:
                final = info["final_obs"]
            else:
                final = copy.deepcopy(self._rows(obs))
                obs = self._reset_some(np.flatnonzero(ended).tolist(), None, None)
            for i in np.flatnonzero(ended):
                infos[i] = {
                    "terminal_observation": final[i],
                    "TimeLimit.truncated": not terminated[i],
                }
        return obs, rewards.astype(np.float32), ended, infos

    def _rows(self, obs: VecEnvObs) -> list[Any]:
        return list(iterate(self._envs.observation_space, obs))

    def close(self) -> None:
        self._envs.close()

    def get_images(self) -> Sequence[np.ndarray | None]:
        if self.render_mode != "rgb_array":
            warnings.warn(f'images need "rgb_array", not {self.render_mode=}', stacklevel=2)
            return [None] * self.num_envs
        return self.env_method("render")

    def has_attr(self, attr_name: str) -> bool:
        return hasattr(self._inner, attr_name) or all(self._call("has_wrapper_attr", attr_name))

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        chosen = list(self._get_indices(indices))
        if attr_name in _OUTER:
            return [getattr(self._envs, _OUTER[attr_name])] * len(chosen)
        if attr_name == "_total_regret" and isinstance(self._inner, PrivateVectorEnv):
            return self._inner._total_regret[chosen].tolist()
        if attr_name == "spec":
            return [
                self._wrapped(spec)
                for spec in self._call("get_wrapper_attr", "spec", indices=chosen)
            ]
        # Asked first, because any error in a worker process ends it.
        if all(self._call("has_wrapper_attr", attr_name, indices=chosen)):
            return self._call("get_wrapper_attr", attr_name, indices=chosen)
        shared = getattr(self._inner, attr_name)
        return list(shared[chosen]) if isinstance(shared, np.ndarray) else [shared] * len(chosen)

    def _wrapped(self, spec: EnvSpec | None) -> EnvSpec | None:
        """A sub-env's spec with the privacy wrappers that lie around the whole vector env."""
        outer, inner = self._envs.spec, self._inner.spec
        if spec and outer and inner:
            spec = copy.copy(spec)
            spec.additional_wrappers += outer.additional_wrappers[len(inner.additional_wrappers) :]
        return spec

    def set_attr(self, attr_name: str, value: object, indices: VecEnvIndices = None) -> None:
        self._call("__setattr__", attr_name, value, indices=indices)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """`reset` and `render` go through the vector env, so that no privacy wrapper is skipped."""
        chosen = list(self._get_indices(indices))
        if method_name == "step":
            raise ValueError("the sub-envs of a vector env step together; call step(actions)")
        if method_name == "reset":
            seeds = [kwargs.get("seed")] * self.num_envs
            rows = self._rows(self._reset_some(chosen, seeds, kwargs.get("options")))
            return [(rows[i], {}) for i in chosen]
        if method_name == "render":
            frames: Any = self._envs.render()
            return [frames[i] for i in chosen]
        if not all(self._call("has_wrapper_attr", method_name, indices=chosen)):
            raise AttributeError(f"the sub-envs have no method {method_name!r}")
        return self._call(method_name, *args, indices=chosen, **kwargs)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        singles = members(self._inner)
        return [is_wrapped(singles[i], wrapper_class) for i in self._get_indices(indices)]

    def _call(
        self, method: str, /, *args: object, indices: VecEnvIndices = None, **kwargs: object
    ) -> list[Any]:
        """Call a method of some sub-envs. Gymnasium's own `call` takes all or none."""
        chosen, inner = list(self._get_indices(indices)), self._inner
        if not isinstance(inner, AsyncVectorEnv):
            singles = members(inner)
            return [singles[i].get_wrapper_attr(method)(*args, **kwargs) for i in chosen]
        results = []
        for i in chosen:
            inner.parent_pipes[i].send(("_call", (method, args, kwargs)))
            result, succeeded = inner.parent_pipes[i].recv()
            inner._raise_if_errors([succeeded] + [True] * (self.num_envs - 1))
            results.append(result)
        return results
