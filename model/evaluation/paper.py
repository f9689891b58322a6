"""The figures of Lee, Kang and Whang, SIGIR 2019, in percent."""

import math
from typing import NamedTuple

Triple = tuple[float, float, float]


class PaperGraph(NamedTuple):
    name: str
    pages: int
    roles: tuple[int, int, int]
    macro: dict[str, tuple[float, float, float, float]]
    """By model, for α 0.3, 0.5, 0.7 and the original."""
    by_role: dict[str, Triple]


METHODS = (
    "random",
    "rule",
    "original TransE",
    "original TransH",
    "original TransR",
    "best model",
    "best model, roles shuffled",
)


def _graph(
    name: str,
    pages: int,
    roles: tuple[int, int, int],
    macro: list[tuple[float, float, float, float]],
    by_role: list[Triple],
) -> PaperGraph:
    models = dict(zip(("transe", "transh", "transr"), macro, strict=True))
    return PaperGraph(name, pages, roles, models, dict(zip(METHODS, by_role, strict=True)))


# fmt: off
_GRAPHS = {
    "biased": _graph(
        "web_437", 404, (268, 112, 57),
        [(34.29, 34.39, 33.88, 36.22), (60.25, 58.87, 58.91, 54.04), (57.99, 57.32, 59.83, 53.22)],
        [(59.75, 25.81, 11.07), (60.20, 20.96, 0.00), (55.78, 31.96, 20.93), (70.80, 52.75, 38.56),
         (67.87, 52.86, 38.94), (77.04, 57.05, 46.64), (58.60, 25.36, 13.79)],
    ),
    "filtered": _graph(
        "web_1442", 332, (1284, 93, 65),
        [(23.39, 24.86, 21.18, 20.05), (53.42, 55.16, 52.70, 29.94), (50.04, 46.18, 45.12, 10.35)],
        [(89.13, 5.18, 5.65), (72.98, 10.20, 36.67), (42.54, 8.57, 9.05), (54.80, 13.57, 21.45),
         (0.00, 12.97, 18.09), (93.48, 22.88, 49.12), (86.08, 6.19, 5.68)],
    ),
    "natural": _graph(
        "web_10000", 2202, (9892, 85, 23),
        [(20.68, 17.98, 19.50, 15.31), (76.00, 74.64, 72.94, 25.35), (53.86, 46.99, 44.11, 2.08)],
        [(98.91, 1.60, 0.00), (68.81, 1.74, 9.92), (43.25, 2.06, 0.61), (63.01, 12.02, 1.03),
         (0.00, 5.61, 0.61), (99.66, 83.22, 45.12), (98.43, 1.28, 0.61)],
    ),
}
# fmt: on
SAMPLED = tuple(_GRAPHS)


def counterpart(stem: str, edges: int) -> PaperGraph:
    """The paper's graph that was sampled the same way, or else the nearest in size."""
    nearest = min(_GRAPHS.values(), key=lambda graph: abs(math.log(sum(graph.roles) / edges)))
    return _GRAPHS.get(stem, nearest)
