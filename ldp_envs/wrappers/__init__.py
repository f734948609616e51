"""Gymnasium wrappers that put a mechanism between any environment and its agent."""

from ldp_envs.wrappers import vector
from ldp_envs.wrappers.budget import PrivacyBudget
from ldp_envs.wrappers.central import CentralRelease
from ldp_envs.wrappers.observation import PrivatizeObservation
from ldp_envs.wrappers.reward import PrivatizeReward
from ldp_envs.wrappers.schedule import Schedule
from ldp_envs.wrappers.secure import SecureRelease
from ldp_envs.wrappers.shuffle import ShuffleRelease

__all__ = [
    "CentralRelease",
    "PrivacyBudget",
    "PrivatizeObservation",
    "PrivatizeReward",
    "Schedule",
    "SecureRelease",
    "ShuffleRelease",
    "vector",
]
