"""Recognises the simplest bandits: arms that stay put, and release one bit a step.

There an arm's pulls and ones are all that an agent can know of it. With rewards on a scale from 0
to 1, an arm of mean μ releases a one with chance ½ + g(μ − ½). The *gain* g is tanh(ε/2) under
randomised response, and 1 without privacy.
"""

import math

import gymnasium as gym

from ldp_envs.core.errors import CannotPlayError
from ldp_envs.layers.queries import feedback, innermost
from ldp_envs.layers.stack import is_foreign, layers
from ldp_envs.mechanisms.numbers import RandomizedResponse
from ldp_envs.problems.adversarial import Adversary
from ldp_envs.problems.env import ProblemEnv
from ldp_envs.problems.hard_arms import HardArms
from ldp_envs.problems.laws import LawArms
from ldp_envs.wrappers.reward import PrivatizeReward
from ldp_envs.wrappers.trust import TrustModel

_OTHER_FORMS = {
    "batch": "releases rewards in batches",
    "context": "has contexts",
    "path": "pays only at the end of each user's path",
    "report": "releases survey reports",
    "slate": "shows several topics a step",
}


def declared_gain(env: gym.Env, who: str) -> float:
    """The gain by what any agent may know. `who` names the asker in a `CannotPlayError`."""
    facts = feedback(env)
    needs = f"{who} needs arms that release one bit a step, by randomised response or in the clear"
    if facts.form != "reward":
        raise CannotPlayError(f"{needs}, and this env {_OTHER_FORMS[facts.form]}")
    (low, high), (zero, one) = facts.reward_range, facts.release_range
    if not facts.two_valued or not math.isclose(low - zero, one - high, abs_tol=1e-9):
        raise CannotPlayError(f"{needs}, and this env releases other values")
    if means_move(env):
        raise CannotPlayError(f"{who} needs arms whose means stay put, and here they move")
    return (high - low) / (one - zero)


def true_gain(env: gym.Env, who: str) -> float:
    """For one who computes the releases in the env's place, and so can take nothing on trust."""
    truth = innermost(env)
    gain = declared_gain(env, who)
    for layer in layers(env):
        if is_foreign(layer):
            raise CannotPlayError(f"{who} cannot tell what {type(layer).__name__} does; remove it")
        if isinstance(layer, TrustModel) and not _randomises(layer, truth.feedback.reward_range):
            raise CannotPlayError(
                f"{who} needs local randomised response over the rewards' own range, or no privacy"
            )
    return gain


def _randomises(layer: TrustModel, reward_range: tuple[float, float]) -> bool:
    if type(layer) is not PrivatizeReward or type(layer.mechanism) is not RandomizedResponse:
        return False
    return (layer.mechanism.low, layer.mechanism.high) == reward_range


def means_move(env: gym.Env) -> bool:
    """Whether they are known to. An env with no problem behind it may say so by an attribute."""
    *_, last = layers(env)
    if not isinstance(last, ProblemEnv):
        return getattr(last, "means_move", False)
    arms = last.problem.arms if isinstance(last.problem, LawArms) else last.problem
    if isinstance(arms, HardArms):
        return bool(arms.drift or arms.period)
    return isinstance(arms, Adversary)
