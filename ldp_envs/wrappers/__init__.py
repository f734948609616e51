"""Gymnasium wrappers that put a mechanism between any environment and its agent."""

from ldp_envs.wrappers.observation import PrivatizeObservation
from ldp_envs.wrappers.reward import PrivatizeReward

__all__ = ["PrivatizeObservation", "PrivatizeReward"]
