"""The numbers behind the report's pictures. The template draws them as SVG."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dataset.graphs.sites import sites
from dataset.roles import SUGGESTION
from dataset.storage.runs import DISAGREEMENTS, MAP, read_record
from dataset.tables.edges import EdgeFile

_DRAWN_PAGES, _DRAWN_EDGES = 220, 450
_READ_EDGES = 50_000
_TOP = 10
_DISAGREEMENTS_SHOWN = 100

Point = tuple[float, float]


@dataclass(frozen=True)
class Drawing:
    """Coordinates run from 0 to 100."""

    pages: dict[str, tuple[Point, int]]
    """Each page's place and degree."""
    edges: list[tuple[Point, Point, str]]


def draw_graph(path: Path) -> Drawing:
    """The part of a graph that lies round its best-linked page."""
    import networkx as nx

    edges = next(EdgeFile(path).scan()).slice(0, _READ_EDGES).to_pydict()
    graph = nx.Graph()
    graph.add_edges_from((s, t, {"role": role}) for s, t, role in zip(*edges.values(), strict=True))
    near = [max(graph, key=graph.degree)]
    for page in near:  # a few neighbours of each, or one hub would fill the picture
        new = [other for other in graph[page] if other not in near]
        near += new[:: len(new) // 8 + 1][: _DRAWN_PAGES - len(near)]
    inside = set(near)
    shown = nx.Graph()
    shown.add_nodes_from(near)
    among = [edge for edge in graph.edges(near, data=True) if edge[1] in inside]
    shown.add_edges_from(among[:: len(among) // _DRAWN_EDGES + 1])
    shown.add_edges_from(
        (s, t, graph[s][t]) for s, t in nx.bfs_edges(graph.subgraph(near), near[0])
    )
    places = dict(zip(near, _scaled(list(nx.kamada_kawai_layout(shown).values())), strict=True))
    return Drawing(
        {page: (places[page], shown.degree(page)) for page in near},
        [(places[s], places[t], role) for s, t, role in shown.edges(data="role")],
    )


def _scaled(points: Sequence[Any]) -> list[Point]:
    array = np.array(points, dtype=float)
    array = 2 + 96 * (array - array.min(axis=0)) / np.maximum(np.ptp(array, axis=0), 1e-9)
    return [(x, y) for x, y in array.round(2).tolist()]


def most_suggested(full: Path) -> tuple[list[tuple[str, int]], list[tuple[str, int]]]:
    """The sites and the pages that most pages suggest."""
    batches = EdgeFile(full).scan()
    targets = pa.chunked_array(
        [b["target"].filter(pc.equal(b["role"], SUGGESTION)) for b in batches]
    )
    urls, counts = pc.value_counts(targets).flatten()
    by_site: Counter[str] = Counter()
    table = pa.table({"site": sites(urls).dictionary_decode(), "url": urls, "count": counts})
    for row in table.group_by("site", use_threads=False).aggregate([("count", "sum")]).to_pylist():
        by_site[row["site"]] = row["count_sum"]
    top = table.sort_by([("count", "descending")]).slice(0, _TOP).to_pylist()
    return by_site.most_common(_TOP), [(row["url"], row["count"]) for row in top]


def run_figures(folder: Path) -> dict[str, Any]:
    record = read_record(folder)
    points = pq.ParquetFile(folder / MAP).read().to_pylist()
    places = _scaled([(point["x"], point["y"]) for point in points])
    curves = {}
    for name in ("loss", "f1"):
        values = [epoch[name] for epoch in record["curve"] if epoch[name] is not None]
        if values:
            line = _scaled([(epoch, -value) for epoch, value in enumerate(values)])
            curves[name] = {
                "line": line,
                "low": min(values),
                "high": max(values),
                "epochs": len(values),
            }
    return {
        "title": record["title"],
        "scores": record.get("scores", {}),
        "curves": curves,
        "map": [point | {"place": place} for point, place in zip(points, places, strict=True)],
        "disagreements": pq.ParquetFile(folder / DISAGREEMENTS)
        .read()[:_DISAGREEMENTS_SHOWN]
        .to_pylist(),
    }
