"""Black-box privacy tests. They can show that a claim is false, and never that it is true.

Wrappers and agents that are wrong on purpose, for practice, are in `ldp_envs.audit.broken`.
"""

from ldp_envs.audit.agents import audit_agent
from ldp_envs.audit.mechanisms import audit_mechanism
from ldp_envs.audit.verdict import Audit
from ldp_envs.audit.wrappers import audit_envs, audit_wrapper

__all__ = ["Audit", "audit_agent", "audit_envs", "audit_mechanism", "audit_wrapper"]
