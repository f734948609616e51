"""What a release costs, and what many releases cost together."""

from ldp_envs.accounting.gaussian import gaussian_sigma
from ldp_envs.accounting.guarantee import Guarantee, Release

__all__ = ["Guarantee", "Release", "gaussian_sigma"]
