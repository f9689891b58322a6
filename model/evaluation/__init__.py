"""Splits, baselines and cross-validation."""
