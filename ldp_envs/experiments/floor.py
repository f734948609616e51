"""The regret that noised contexts impose on every agent."""

from ldp_envs.runs.floor import context_floor

__all__ = ["context_floor"]
