"""Whole experiments: the suite, P2B, trust models and histograms."""
