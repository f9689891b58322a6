"""The ``walker`` spider."""
