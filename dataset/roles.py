"""The three reasons for which a link is put on a page."""

import math

from dataset.common.errors import InputError

NAVIGATION = "navigation"
SUGGESTION = "suggestion"
ACTION = "action"
ROLES = (NAVIGATION, SUGGESTION, ACTION)

PerRole = tuple[float, float, float]
"""A number for each role, in the order of ``ROLES``."""


def parse_per_role(text: str, option: str) -> PerRole:
    """Read an option such as ``1,4,1``."""
    problem = InputError(
        f"{option} takes three numbers, none negative and not all zero, for "
        f"navigation,suggestion,action (such as 1,4,1), not {text!r}."
    )
    try:
        navigation, suggestion, action = map(float, text.split(","))
    except ValueError:
        raise problem from None
    values = (navigation, suggestion, action)
    if not (min(values) >= 0 and 0 < sum(values) < math.inf):
        raise problem
    return values
