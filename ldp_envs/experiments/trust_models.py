"""One instance, played under every trust model."""

from ldp_envs.studies.trust_models import Comparison, compare_trust_models, lower_bounds

__all__ = ["Comparison", "compare_trust_models", "lower_bounds"]
