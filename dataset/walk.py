"""The random walk's one decision, shared by the live crawl and the sampling of graphs."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from dataset.roles import PerRole


@dataclass(frozen=True)
class WalkPolicy:
    """At each page, restart or take a link with a chance in proportion to its role's weight."""

    weights: PerRole = (1.0, 6.0, 2.0)
    restart: float = 0.15

    def choose(self, ends: Sequence[int], rng: Random) -> int | None:
        """Return the index of the link to take, or None to restart.

        The page's links must be grouped by role, in the order of ``ROLES``; ``ends`` holds the
        index at which each group ends. A step so costs the same however many links a page has.
        """
        first, second, third = ends
        navigation = first * self.weights[0]
        suggestion = navigation + (second - first) * self.weights[1]
        total = suggestion + (third - second) * self.weights[2]
        if not total or rng.random() < self.restart:
            return None
        role = bisect_right((navigation, suggestion), rng.random() * total)
        start = ends[role - 1] if role else 0
        return start + int(rng.random() * (ends[role] - start))
