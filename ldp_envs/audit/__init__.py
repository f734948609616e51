"""Black-box privacy tests. They can show that a claim is false, and never that it is true.

Wrappers that are wrong on purpose, for practice, are in `ldp_envs.audit.broken`.
"""

from ldp_envs.audit.mechanisms import audit_mechanism
from ldp_envs.audit.verdict import Audit
from ldp_envs.audit.wrappers import audit_envs, audit_wrapper

__all__ = ["Audit", "audit_envs", "audit_mechanism", "audit_wrapper"]
