"""The regret that noised contexts impose on every agent."""

from ldp_envs.studies.floor import context_floor

__all__ = ["context_floor"]
