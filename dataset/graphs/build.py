"""Write the five graphs of some crawls, their nodes and their dataset card."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dataset.common.errors import InputError
from dataset.graphs.balance import balanced
from dataset.graphs.card import Built, GraphFigures, dataset_card
from dataset.graphs.corrections import Corrections
from dataset.graphs.merging import Merger
from dataset.graphs.nodes import NODES, Nodes
from dataset.graphs.quotas import quotas
from dataset.graphs.sampling import SAMPLINGS, sample, starting_pages, trivial_navigation
from dataset.graphs.status import inferred_coverage
from dataset.graphs.topology import EdgeRows, Topology, weak_components
from dataset.roles import ACTION, ROLES, PerRole
from dataset.sources.dump.notice import dump_notices
from dataset.storage.crawl import Crawl
from dataset.storage.summary import Coverage, coverage_of
from dataset.tables.edges import GRAPH
from dataset.tables.labels import count_labels
from dataset.tables.writing import table_writer

GRAPH_FORMAT = 2
_METHODS = {
    "full": "every edge",
    **{name: sampling.method for name, sampling in SAMPLINGS.items()},
    "balanced": "the largest connected sample with the asked shares",
}
_CONNECTED = 90  # percent of the balanced graph's edges that one component should hold


class NoEdges(InputError):
    """No page of a crawl links to another."""


@dataclass(frozen=True)
class Recipe:
    """The settings of the samples."""

    shares: PerRole = (1, 1, 1)
    edges: int | None = None
    seed: int = 0


def build(
    crawls: Sequence[Crawl], out: Path, recipe: Recipe, corrections: Corrections | None = None
) -> Built:
    """Write the graphs to an empty folder. A page that several crawls hold comes from the first."""
    corrections = corrections or Corrections()
    made = _provenance(crawls, recipe)
    with (
        table_writer(out / "full.parquet", _schema("full", made)) as write_edges,
        table_writer(out / "nodes.parquet", NODES) as write_nodes,
    ):
        nodes = Nodes(crawls, write_nodes)
        merger = Merger(nodes, corrections)
        graph = merger.run(write_edges)
    locations = " or ".join(crawl.location for crawl in crawls)
    if not len(graph.role):
        raise NoEdges(f"No page in {locations} links to another page.")
    if corrections.labels and not corrections.labelled:
        raise InputError(f"None of the labelled links is in {locations}.")

    urls = pa.array([url for crawl in crawls for url in crawl.manifest().seeds], pa.string())
    seeds = pc.index_in(nodes.aliases.page_names(urls), nodes.fetched).drop_null()
    samples, notes = _samples(graph, seeds, recipe)
    _write_samples(out, samples, made)

    figures = {name: _figures(graph, samples.get(name), how) for name, how in _METHODS.items()}
    built = Built(
        graphs=figures,
        dropped=merger.dropped,
        corrected=corrections.labelled,
        notes=notes + _notes(figures["balanced"], nodes, corrections),
        crawl=crawls[0].address,
        crawl_version=" + ".join(crawl.version() for crawl in crawls),
        changed_by_rules=corrections.changed_by_rules,
        merged={reason: count for reason, count in nodes.aliases.merged.items() if count},
        coverage=_coverage(crawls, graph, nodes),
    )
    built.write(out)
    manifests = [crawl.manifest() for crawl in crawls]
    (out / "README.md").write_text(dataset_card(built, manifests, made), "utf-8")
    return built


def _provenance(crawls: Sequence[Crawl], recipe: Recipe) -> dict[str, Any]:
    """How the graphs are made, for their metadata."""
    manifests = [crawl.manifest() for crawl in crawls]
    for crawl, manifest in zip(crawls, manifests, strict=True):
        if manifest.command == "ingest" and not manifest.finished:
            raise InputError(f"The ingest into {crawl.location} has not finished. Run it again.")
    identities = [{**manifest.identity, "id": manifest.id} for manifest in manifests]
    return {
        "format": GRAPH_FORMAT,
        "crawl": identities if len(crawls) > 1 else identities[0],
        "coverage": asdict(_recorded_coverage(crawls)),
        "notices": list(dict.fromkeys(text for one in manifests for text in dump_notices(one))),
        **asdict(recipe),
    }


def _recorded_coverage(crawls: Sequence[Crawl]) -> Coverage:
    coverages = [coverage_of(crawl) for crawl in crawls]
    if len(coverages) == 1:
        return coverages[0]
    together = Coverage.combined(coverages)
    if together.complete:
        return together
    # One crawl may hold what another left, so only the graph can tell.
    return Coverage(None, robots_ignored=together.robots_ignored)


def _coverage(crawls: Sequence[Crawl], graph: Topology, nodes: Nodes) -> Coverage:
    if (recorded := _recorded_coverage(crawls)).complete is not None:
        return recorded
    linked = np.zeros(graph.nodes, dtype=bool)
    linked[graph.target[graph.role != ROLES.index(ACTION)]] = True
    inferred = inferred_coverage(int(np.count_nonzero(linked & nodes.unread)))
    return replace(inferred, robots_ignored=recorded.robots_ignored)


def _notes(balanced: GraphFigures, nodes: Nodes, corrections: Corrections) -> list[str]:
    notes = []
    if balanced.connected < _CONNECTED:
        notes.append(
            f"Only {balanced.connected:.0f}% of the balanced graph is in one piece: at this size, "
            "the crawl's pages link to one another too little for more."
        )
    if (unmatched := count_labels(corrections.labels) - corrections.labelled) > 0:
        notes.append(f"{unmatched:,} labelled links are not in the crawl.")
    if unlike := nodes.aliases.unlike_canonical:
        notes.append(
            f"{unlike:,} pages name a canonical page with other text or links, and are kept apart."
        )
    return notes


def _schema(name: str, made: dict[str, Any]) -> pa.Schema:
    how = made | {"graph": name, "method": _METHODS[name]}
    return GRAPH.with_metadata({"linkroles": json.dumps(how)})


def _samples(
    graph: Topology, seeds: pa.Array, recipe: Recipe
) -> tuple[dict[str, EdgeRows], list[str]]:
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


def _write_samples(out: Path, samples: dict[str, EdgeRows], made: dict[str, Any]) -> None:
    """Copy each sample's rows from the full graph, in one pass over it."""
    with ExitStack() as stack:
        full = stack.enter_context(pq.ParquetFile(out / "full.parquet", pre_buffer=False))
        writers = {
            name: stack.enter_context(table_writer(out / f"{name}.parquet", _schema(name, made)))
            for name in samples
        }
        start = 0
        for group in range(full.num_row_groups):
            edges = full.read_row_group(group)
            for name, rows in samples.items():
                low, high = rows.searchsorted([start, start + len(edges)])
                if high > low:
                    writers[name](edges.take(rows[low:high] - start))
            start += len(edges)


def _figures(graph: Topology, rows: EdgeRows | None, method: str) -> GraphFigures:
    chosen = slice(None) if rows is None else rows
    source, target, role = graph.source[chosen], graph.target[chosen], graph.role[chosen]
    used = np.zeros(graph.nodes, dtype=bool)
    used[source] = used[target] = True
    component = weak_components(source, target, graph.nodes)[: graph.fetched]
    out_degree = np.diff(source.searchsorted(np.arange(graph.fetched + 1, dtype=np.int32)))
    largest = np.bincount(component, weights=out_degree).max()
    return GraphFigures(
        pages=int(used.sum()),
        edges=len(role),
        roles={name: int(np.count_nonzero(role == code)) for code, name in enumerate(ROLES)},
        connected=100 * float(largest) / max(len(role), 1),
        method=method,
    )
