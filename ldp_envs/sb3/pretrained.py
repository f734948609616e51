"""Train, then test: a finished policy as an agent for `evaluate`."""

import pickle

import cloudpickle
import gymnasium as gym
import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm

from ldp_envs.checks import check_flag


class Pretrained:
    """A frozen copy of a model's policy, as a `factory(env, seed=...)` for `evaluate`.

    The regret of training is not counted. So test on instances that training never met
    (`instance_seed=None`): on a fixed one, a policy scores near 0 by memorising it.

    Args:
        deterministic: Play the likeliest action. By default actions are sampled as in training,
            from the agent's seed; for DQN that is ε-greedy at its last exploration rate.
    """

    def __init__(self, model: BaseAlgorithm, *, deterministic: bool = False) -> None:
        if not isinstance(model, BaseAlgorithm):
            raise TypeError(f"expected a stable-baselines3 model, got {model!r}")
        self._deterministic = check_flag("deterministic", deterministic)
        # deepcopy refuses the tensors that training leaves in a policy.
        parts = cloudpickle.dumps((model.policy, model.get_vec_normalize_env()))
        policy, self._normalizer = pickle.loads(parts)
        self._policy = policy.to("cpu")
        self._explore_rate = 0.0 if deterministic else getattr(model, "exploration_rate", 0.0)
        how = "deterministic" if deterministic else "sampled"
        self.__name__ = f"{type(model).__name__} (pretrained, {how})"

    def __call__(self, env: gym.Env, *, seed: int | None = None) -> "_Player":
        seen, actions = self._policy.observation_space, self._policy.action_space
        if env.observation_space.shape != seen.shape or env.action_space != actions:
            raise ValueError(
                f"{self.__name__} was trained on observations of shape {seen.shape} and {actions}, "
                f"but this env has {env.observation_space.shape} and {env.action_space}"
            )
        return _Player(self, np.random.default_rng(seed))

    def _choose(self, obs: np.ndarray, rng: np.random.Generator) -> int | np.ndarray:
        if rng.random() < self._explore_rate:
            return int(rng.integers(self._policy.action_space.n))
        if self._normalizer is not None:
            obs = self._normalizer.normalize_obs(obs)
        with torch.random.fork_rng(devices=[]):  # leaves the caller's torch stream as it was
            torch.default_generator.manual_seed(int(rng.integers(2**63)))
            action, _ = self._policy.predict(obs, deterministic=self._deterministic)
        return action if action.ndim else int(action)


class _Player:
    def __init__(self, pretrained: Pretrained, rng: np.random.Generator) -> None:
        self._pretrained, self._rng = pretrained, rng

    def act(self, obs: np.ndarray) -> int | np.ndarray:
        return self._pretrained._choose(obs, self._rng)

    def update(
        self, obs: np.ndarray, action: int | np.ndarray, reward: float, next_obs: np.ndarray
    ) -> None:
        """The weights are frozen: all that the policy learns reaches it in the observation."""
