"""The numbers behind the report's picture of a graph. The template draws them as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from dataset.tables.edges import EdgeFile

_DRAWN_PAGES, _DRAWN_EDGES = 220, 450
_NEIGHBOURS = 8  # of each page, or one hub would fill the picture
_READ_EDGES = 50_000

Point = tuple[float, float]


@dataclass(frozen=True)
class Drawing:
    """A part of a graph, laid out. Coordinates run from 0 to 100."""

    pages: dict[str, tuple[Point, int]]
    """Each page's place and degree."""
    edges: list[tuple[Point, Point, str]]


def draw_graph(path: Path) -> Drawing:
    """The part of a graph that lies round its best-linked page."""
    edges = next(EdgeFile(path).scan()).slice(0, _READ_EDGES).to_pylist()
    graph = nx.Graph((edge["source"], edge["target"], {"role": edge["role"]}) for edge in edges)
    shown = _spanning_tree(graph)
    others = [edge for edge in graph.edges(shown, data=True) if edge[1] in shown]
    shown.add_edges_from(others[:: len(others) // _DRAWN_EDGES + 1])
    layout = nx.kamada_kawai_layout(shown)
    places = dict(zip(layout, scaled(list(layout.values())), strict=True))
    return Drawing(
        {page: (places[page], shown.degree(page)) for page in shown},
        [
            (places[source], places[target], role)
            for source, target, role in shown.edges(data="role")
        ],
    )


def _spanning_tree(graph: nx.Graph) -> nx.Graph:
    """Search breadth first from the best-linked page, taking a few neighbours of each page."""
    queue = [max(graph, key=graph.degree)]
    tree = nx.Graph()
    tree.add_nodes_from(queue)
    for page in queue:
        new = [other for other in graph[page] if other not in tree]
        taken = new[:: len(new) // _NEIGHBOURS + 1][: _DRAWN_PAGES - len(tree)]
        tree.add_edges_from((page, other, graph[page][other]) for other in taken)
        queue += taken
    return tree


def scaled(points: Sequence[Any]) -> list[Point]:
    """Stretch points to fill a picture, less a margin."""
    if not points:
        return []
    array = np.array(points, dtype=float)
    array = 2 + 96 * (array - array.min(axis=0)) / np.maximum(np.ptp(array, axis=0), 1e-9)
    return [(x, y) for x, y in array.round(2).tolist()]
