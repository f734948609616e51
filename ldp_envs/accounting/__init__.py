"""What a release costs, and what many releases cost together."""

from ldp_envs.accounting.composition import Release, compose
from ldp_envs.accounting.gaussian import gaussian_delta, gaussian_sigma
from ldp_envs.accounting.guarantee import Guarantee

__all__ = ["Guarantee", "Release", "compose", "gaussian_delta", "gaussian_sigma"]
