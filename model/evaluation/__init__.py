"""Splits, baselines, cross-validation and the paper's experiments."""
