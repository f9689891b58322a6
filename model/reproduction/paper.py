"""The figures of Lee, Kang and Whang, SIGIR 2019, in percent."""

import math
from statistics import fmean
from typing import NamedTuple

from dataset.roles import ROLES

RANDOM, RULE, BEST, SHUFFLED = "random", "rule", "best model", "best model, roles shuffled"


class PaperGraph(NamedTuple):
    """One of the paper's three graphs, and its scores."""

    name: str
    pages: int
    roles: tuple[int, int, int]
    """The edges of each role."""
    macro: dict[str, tuple[float, float, float, float]]
    """Macro F1 by model, for α 0.3, 0.5, 0.7 and the original."""
    by_role: dict[str, tuple[float, float, float]]
    """F1 by method, for navigation, suggestion and action."""

    def f1(self, method: str) -> dict[str, float]:
        """A method's F1 by role and as ``macro``; empty if the paper lacks the method."""
        if figures := self.by_role.get(method):
            return dict(zip(ROLES, figures, strict=True), macro=round(fmean(figures), 2))
        return {}


_GRAPHS = {
    "biased": PaperGraph(
        "web_437",
        pages=404,
        roles=(268, 112, 57),
        macro={
            "TransE": (34.29, 34.39, 33.88, 36.22),
            "TransH": (60.25, 58.87, 58.91, 54.04),
            "TransR": (57.99, 57.32, 59.83, 53.22),
        },
        by_role={
            RANDOM: (59.75, 25.81, 11.07),
            RULE: (60.20, 20.96, 0.00),
            "original TransE": (55.78, 31.96, 20.93),
            "original TransH": (70.80, 52.75, 38.56),
            "original TransR": (67.87, 52.86, 38.94),
            BEST: (77.04, 57.05, 46.64),
            SHUFFLED: (58.60, 25.36, 13.79),
        },
    ),
    "filtered": PaperGraph(
        "web_1442",
        pages=332,
        roles=(1284, 93, 65),
        macro={
            "TransE": (23.39, 24.86, 21.18, 20.05),
            "TransH": (53.42, 55.16, 52.70, 29.94),
            "TransR": (50.04, 46.18, 45.12, 10.35),
        },
        by_role={
            RANDOM: (89.13, 5.18, 5.65),
            RULE: (72.98, 10.20, 36.67),
            "original TransE": (42.54, 8.57, 9.05),
            "original TransH": (54.80, 13.57, 21.45),
            "original TransR": (0.00, 12.97, 18.09),
            BEST: (93.48, 22.88, 49.12),
            SHUFFLED: (86.08, 6.19, 5.68),
        },
    ),
    "natural": PaperGraph(
        "web_10000",
        pages=2202,
        roles=(9892, 85, 23),
        macro={
            "TransE": (20.68, 17.98, 19.50, 15.31),
            "TransH": (76.00, 74.64, 72.94, 25.35),
            "TransR": (53.86, 46.99, 44.11, 2.08),
        },
        by_role={
            RANDOM: (98.91, 1.60, 0.00),
            RULE: (68.81, 1.74, 9.92),
            "original TransE": (43.25, 2.06, 0.61),
            "original TransH": (63.01, 12.02, 1.03),
            "original TransR": (0.00, 5.61, 0.61),
            BEST: (99.66, 83.22, 45.12),
            SHUFFLED: (98.43, 1.28, 0.61),
        },
    ),
}
SAMPLED = tuple(_GRAPHS)
"""The graphs of ``build`` that are sampled as the paper's were."""


def counterpart(stem: str, edges: int) -> PaperGraph:
    """The paper's graph that was sampled the same way, or else the nearest in size."""
    nearest = min(_GRAPHS.values(), key=lambda graph: abs(math.log(sum(graph.roles) / edges)))
    return _GRAPHS.get(stem, nearest)
