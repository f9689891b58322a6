"""Write a crawl's five graphs, its nodes and its dataset card."""

import json
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dataset.common.errors import InputError
from dataset.graphs.balance import balanced
from dataset.graphs.card import SUMMARY, Built, GraphFigures, dataset_card
from dataset.graphs.merging import Merger
from dataset.graphs.nodes import NODES
from dataset.graphs.quotas import quotas
from dataset.graphs.sampling import SAMPLINGS, sample, starting_pages, trivial_navigation
from dataset.graphs.topology import Edges, Topology, weak_components
from dataset.roles import ROLES, PerRole
from dataset.storage.crawl import Crawl
from dataset.tables.edges import GRAPH
from dataset.tables.labels import Labels, count_labels
from dataset.tables.writing import Write, table_writer

GRAPH_FORMAT = 1
_METHODS = {
    "full": "every edge",
    **{name: sampling.method for name, sampling in SAMPLINGS.items()},
    "balanced": "the largest connected sample with the asked shares",
}
_CONNECTED = 90  # percent of the balanced graph's edges that one component should hold


class NoEdges(InputError):
    pass


@dataclass(frozen=True)
class Recipe:
    shares: PerRole = (1, 1, 1)
    edges: int | None = None
    seed: int = 0


def build(crawl: Crawl, out: Path, recipe: Recipe, corrections: Labels) -> Built:
    """Write the graphs of a crawl to an empty folder."""
    manifest = crawl.manifest()
    if manifest.command == "ingest" and not manifest.finished:
        raise InputError(f"The ingest into {crawl.location} has not finished. Run it again first.")
    merger = Merger(crawl, corrections)
    made = {
        "format": GRAPH_FORMAT,
        "crawl": {**manifest.identity, "id": manifest.id},
        **asdict(recipe),
    }
    drafts = {name: out / f"{name}.parquet" for name in (*_METHODS, "nodes")}
    with (
        table_writer(drafts["full"], _schema("full", made)) as write_edges,
        table_writer(drafts["nodes"], NODES) as write_nodes,
    ):
        graph = merger.run(write_edges, write_nodes)
    if not len(graph.role):
        raise NoEdges(f"No page in {crawl.location} links to another page.")
    if corrections and not merger.corrected:
        raise InputError(f"None of the labelled links is in {crawl.location}.")

    seeds = merger.aliases.canonical(pa.array(manifest.seeds, pa.string()))
    samples, notes = _samples(graph, pc.index_in(seeds, merger.held).drop_null(), recipe)
    with ExitStack() as stack:
        writers = [
            (stack.enter_context(table_writer(drafts[name], _schema(name, made))), rows)
            for name, rows in samples.items()
        ]
        _copy_rows(drafts["full"], writers)

    figures = {
        name: _figures(graph, samples.get(name), method) for name, method in _METHODS.items()
    }
    if (connected := figures["balanced"].connected) < _CONNECTED:
        notes.append(
            f"Only {connected:.0f}% of the balanced graph is in one piece: at this size, the "
            "crawl's pages link to one another too little for more."
        )
    if unmatched := count_labels(corrections) - merger.corrected:
        notes.append(f"{unmatched:,} labelled links are not in the crawl.")
    dropped: dict[str, dict[str, int]] = {}
    for (reason, role), count in merger.dropped.items():
        dropped.setdefault(reason, dict.fromkeys(ROLES, 0))[role] = count
    built = Built(figures, dropped, merger.corrected, notes, crawl.address, crawl.version())
    (out / SUMMARY).write_text(json.dumps(asdict(built), indent=2))
    (out / "README.md").write_text(dataset_card(built, manifest, asdict(recipe)), "utf-8")
    return built


def _schema(name: str, made: dict[str, Any]) -> pa.Schema:
    how = made | {"graph": name, "method": _METHODS[name]}
    return GRAPH.with_metadata({"linkroles": json.dumps(how)})


def _samples(
    graph: Topology, seeds: pa.Array, recipe: Recipe
) -> tuple[dict[str, Edges], list[str]]:
    starts = starting_pages(graph, sorted(set(seeds.to_pylist())))
    samples = {}
    for name, sampling in SAMPLINGS.items():
        everything = np.ones(len(graph.role), dtype=bool)
        allowed = ~trivial_navigation(graph) if sampling.without_trivial else everything
        samples[name] = sample(graph, sampling, allowed, starts, Random(f"{name} {recipe.seed}"))
    available = [np.count_nonzero(graph.role == role) for role in range(len(ROLES))]
    counts, notes = quotas(list(map(int, available)), recipe.shares, recipe.edges)
    samples["balanced"] = balanced(graph, counts, np.random.default_rng(recipe.seed))
    return samples, notes


def _copy_rows(full: Path, writers: list[tuple[Write, Edges]]) -> None:
    start = 0
    with pq.ParquetFile(full, pre_buffer=False) as file:
        for group in range(file.num_row_groups):
            edges = file.read_row_group(group)
            for write, rows in writers:
                low, high = rows.searchsorted([start, start + len(edges)])
                if high > low:
                    write(edges.take(rows[low:high] - start))
            start += len(edges)


def _figures(graph: Topology, rows: Edges | None, method: str) -> GraphFigures:
    chosen = slice(None) if rows is None else rows
    source, target, role = graph.source[chosen], graph.target[chosen], graph.role[chosen]
    used = np.zeros(graph.nodes, dtype=bool)
    used[source] = used[target] = True
    component = weak_components(source, target, graph.nodes)[: graph.held]
    sizes = np.bincount(
        component, np.diff(source.searchsorted(np.arange(graph.held + 1, dtype="i4")))
    )
    return GraphFigures(
        int(used.sum()),
        len(role),
        {name: int(np.count_nonzero(role == code)) for code, name in enumerate(ROLES)},
        100 * float(sizes.max()) / max(len(role), 1),
        method,
    )
