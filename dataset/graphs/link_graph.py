"""An edge list as a ranking sees it: pages with their state, and links that pass rank or not."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dataset.common.errors import InputError
from dataset.common.files import locate
from dataset.graphs.indexed import UNLABELLED, Graph, Names, Numbers, load_with_columns, role_codes
from dataset.graphs.nodes import NODES
from dataset.graphs.sites import on_same_sites
from dataset.graphs.spellings import respelled
from dataset.graphs.status import inferred_coverage, is_broken, may_be_page
from dataset.roles import ACTION, NAVIGATION, ROLES
from dataset.storage.summary import Coverage
from dataset.tables.edges import CARRIED, EdgeFile
from dataset.tables.reading import open_parquet
from dataset.urls import WEB_SCHEMES

Flags = NDArray[np.bool_]
Predictor = Callable[[EdgeFile], Iterable[pa.RecordBatch]]
"""Gives a ``role`` for every row of an edge list, in order."""

_NO_STATUS = 0


@dataclass(frozen=True)
class LinkGraph:
    """Pages, merged as ``build`` merges them as far as the input shows how, and their links."""

    graph: Graph
    """Its roles are ``ROLES``, or none if the input has none."""
    followed_as: NDArray[np.int16]
    """The role in which each link passes rank, or ``UNLABELLED`` if it passes none."""
    status: NDArray[np.int16]
    broken: Flags
    internal: Flags
    """Whether each page is on a site that the links come from."""
    coverage: Coverage
    unlabelled: int
    """How many links have no role, and count as navigation."""
    predicted: bool
    redirected: int
    """How many URLs were merged into the pages that they redirect to."""

    def statuses(self) -> pa.Array:
        """Each page's status, null where it is unknown."""
        return pa.array(self.status, mask=self.status == _NO_STATUS)


def load_link_graph(file: EdgeFile, predictor: Predictor | None = None) -> LinkGraph:
    """Read an edge list. If it has URLs and no roles, ``predictor`` gives them."""
    graph, columns = load_with_columns(file, CARRIED)
    _refuse_other_roles(graph)
    predicted = predictor is not None and not graph.roles and _names_are_urls(graph)
    if predictor and predicted:
        roles = pa.chunked_array(batch["role"] for batch in predictor(file))
        graph = replace(graph, role=role_codes(roles.combine_chunks(), ROLES), roles=ROLES)
    unlabelled = int(np.count_nonzero(graph.role == UNLABELLED)) if graph.roles else 0

    graph, loops, redirected = _merge_aliases(_with_every_role(graph), columns.get("redirects_to"))
    status, broken = _states(file, graph, columns.get("status"))
    broken[loops] = True
    is_source = np.zeros(len(graph.names), dtype=bool)
    is_source[graph.source] = True
    internal = on_same_sites(graph.names, is_source)
    coverage = _coverage(file, graph, internal & ~is_source & ~broken & (status == _NO_STATUS))
    followed_as = _followed_as(graph, columns)
    return LinkGraph(
        graph, followed_as, status, broken, internal, coverage, unlabelled, predicted, redirected
    )


def _refuse_other_roles(graph: Graph) -> None:
    if others := [role for role in graph.roles if role not in ROLES]:
        raise InputError(
            f"The role {others[0]!r} is not one of {', '.join(ROLES)}. If that column holds "
            "something else, leave it out with --columns, as in source,target"
        )


def _with_every_role(graph: Graph) -> Graph:
    """Number the roles as ``ROLES`` does, and take an edge without one for navigation."""
    codes = np.array([*map(ROLES.index, graph.roles), ROLES.index(NAVIGATION)], np.int16)
    return replace(graph, role=codes[graph.role], roles=ROLES if graph.roles else ())


def _names_are_urls(graph: Graph) -> bool:
    names = graph.names[:1_000].to_pylist()
    return sum(name.startswith((*WEB_SCHEMES, "/")) for name in names) > len(names) / 2


def _followed_as(graph: Graph, columns: dict[str, pa.Array]) -> NDArray[np.int16]:
    role = graph.role
    if "followed_as" in columns:
        other = role_codes(columns["followed_as"], ROLES)
        role = np.where(other == UNLABELLED, role, other)
    if "nofollow" in columns:
        role = np.where(np.array(columns["nofollow"].fill_null(False)), UNLABELLED, role)
    return role


def _merge_aliases(
    graph: Graph, redirects_to: pa.DictionaryArray | None
) -> tuple[Graph, Numbers, int]:
    """Return the merged graph, its pages that redirect in a loop, and how many others redirect."""
    names, loops, redirected = graph.names, np.empty(0, np.int32), 0
    if redirects_to is not None and len(redirects_to.dictionary):
        end = np.full(len(names), -1, np.int32)
        rows = np.array(redirects_to.is_valid())
        end[graph.target[rows]] = redirects_to.indices.drop_null().to_numpy()
        ends = redirects_to.dictionary.cast(names.type).take(pa.array(end, mask=end < 0))
        loops = np.flatnonzero(pc.equal(ends, names).fill_null(False)).astype(np.int32)
        names, redirected = pc.coalesce(ends, names), int(np.sum(end >= 0)) - len(loops)
    if _names_are_urls(graph):
        names = respelled(names)
    if names is graph.names:
        return graph, loops, 0
    pages = Names()
    page = pages.add(pa.chunked_array([names]))
    graph = replace(graph, names=pages.names, source=page[graph.source], target=page[graph.target])
    return graph, page[loops], redirected


def _states(
    file: EdgeFile, graph: Graph, of_targets: pa.Array | None
) -> tuple[NDArray[np.int16], Flags]:
    """Each page's status and whether it is broken: from the edges, or the nodes beside them."""
    status = np.full(len(graph.names), _NO_STATUS, np.int16)
    broken = np.zeros(len(graph.names), dtype=bool)
    if of_targets is not None:
        known = of_targets.drop_null().to_numpy()
        pages = graph.target[np.array(of_targets.is_valid())]
        status[pages] = known
        status[pages[known < 300]] = known[known < 300]  # of several spellings, one that works
    if (nodes := _nodes_beside(file)) is not None:
        at = pc.index_in(graph.names, nodes["url"].cast(graph.names.type))
        own = np.array(nodes["status"].take(at).fill_null(_NO_STATUS), np.int16)
        status = np.where(status == _NO_STATUS, own, status)
        if "broken" in nodes.column_names:  # format 1 has none
            broken = np.array(nodes["broken"].take(at).fill_null(False), dtype=bool)
    return status, broken | np.array(is_broken(pa.array(status)))


def _nodes_beside(file: EdgeFile) -> pa.Table | None:
    """The nodes of one of our graphs, if it is still in its folder."""
    path = f"{str(file.path).rpartition('/')[0] or '.'}/nodes.parquet"
    filesystem, name = locate(path)
    if not (file.provenance() and filesystem.get_file_info(name).is_file):
        return None
    with open_parquet(path) as nodes:
        if not {"url", "status"} <= {*nodes.schema_arrow.names}:
            return None  # a file of the user's
        states = nodes.read(["url", "status", "broken"])
        return states.cast(pa.schema(map(NODES.field, states.column_names)))


def _coverage(file: EdgeFile, graph: Graph, unknown: Flags) -> Coverage:
    """What the crawl recorded; else partial if links lead to pages of which nothing is known."""
    made = file.provenance()
    with suppress(KeyError, TypeError):
        if (recorded := Coverage(**made["coverage"])).complete is not None:
            return recorded
    if made.get("graph", "full") != "full" or not _names_are_urls(graph):
        return Coverage(None)
    linked = np.zeros(len(unknown), dtype=bool)
    linked[graph.target[graph.role != ROLES.index(ACTION)]] = True
    unread = int(np.count_nonzero(may_be_page(graph.names.filter(unknown & linked))))
    # Another tool's export may leave out the links to the pages that it did not read.
    return inferred_coverage(unread) if unread or made else Coverage(None)
