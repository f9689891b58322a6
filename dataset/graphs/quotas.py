"""How many edges of each role a balanced graph gets."""

import math
from collections.abc import Sequence

from dataset.roles import ROLES

TOLERANCE = 0.0199  # inside two points, whatever the rounding
SMALLEST_USEFUL = 100  # edges


def quotas(
    available: Sequence[int], shares: Sequence[float], limit: int | None = None
) -> tuple[list[int], list[str]]:
    """Return the count for each role, and what to tell the user if the shares cannot be met.

    A role so rare that meeting its share would leave a uselessly small graph is kept whole, and
    the others are balanced among themselves.
    """
    wanted = [share / sum(shares) for share in shares]
    ceiling = min(limit or math.inf, sum(available))
    counts, notes = [0] * len(ROLES), []
    balanced = [role for role, share in enumerate(wanted) if share]
    while balanced:
        part = [wanted[role] / sum(wanted[r] for r in balanced) for role in balanced]
        room = int(ceiling) - sum(counts)
        found = _largest([available[role] for role in balanced], part, room)
        scarcest = min(balanced, key=lambda role: available[role] / wanted[role])
        if available[scarcest] and (
            sum(found) >= min(SMALLEST_USEFUL, room / 2) or not balanced[1:]
        ):
            for role, count in zip(balanced, found, strict=True):
                counts[role] = count
            break
        counts[scarcest] = min(available[scarcest], round(ceiling * wanted[scarcest]))
        balanced.remove(scarcest)
        trouble = "too rare" if counts[scarcest] else "absent"
        notes.append(
            f"{ROLES[scarcest].capitalize()} edges are {trouble}: "
            f"{available[scarcest]:,} cannot make {wanted[scarcest]:.0%} of a useful graph. The "
            "balanced graph evens out the other roles instead."
        )
    if limit and sum(counts) < limit:
        notes.append(f"These shares allow {sum(counts):,} edges, not the {limit:,} asked for.")
    return counts, notes


def _largest(available: list[int], shares: list[float], ceiling: int) -> list[int]:
    """The largest sample whose shares are all within the tolerance, and as close as they can be."""

    def fits(total: int) -> bool:
        room = [min(n, total * (s + TOLERANCE)) for n, s in zip(available, shares, strict=True)]
        needs = [total * (share - TOLERANCE) for share in shares]
        return sum(room) >= total and all(map(float.__le__, needs, map(float, room)))

    low, high = 0, ceiling
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if fits(middle) else (low, middle - 1)
    for total in range(low, 0, -1):  # whole numbers may need a few less
        counts = _apportion(total, available, shares)
        if all(abs(n / total - s) <= TOLERANCE for n, s in zip(counts, shares, strict=True)):
            return counts
    return _apportion(low, available, shares)


def _apportion(total: int, available: list[int], shares: list[float]) -> list[int]:
    """Give each role its share, and spread what the scarce ones lack evenly over the others."""
    counts = [0] * len(shares)
    rest = sorted(range(len(shares)), key=lambda role: available[role] - total * shares[role])
    while rest:
        spare = (total - sum(counts) - total * sum(shares[role] for role in rest)) / len(rest)
        role = rest.pop(0)
        counts[role] = min(available[role], round(total * shares[role] + spare))
    return counts
