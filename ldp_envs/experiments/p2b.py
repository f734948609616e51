"""The parts of P2B, "Privacy-Preserving Bandits"."""

from ldp_envs.studies.p2b import (
    Encoder,
    compare_starts,
    p2b_guarantee,
    plot_starts,
    sample_reports,
    shuffle_reports,
)

__all__ = [
    "Encoder",
    "compare_starts",
    "p2b_guarantee",
    "plot_starts",
    "sample_reports",
    "shuffle_reports",
]
