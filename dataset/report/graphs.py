"""The report's section on a crawl's graphs."""

import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dataset.common.errors import InputError
from dataset.graphs.build import NoEdges, Recipe, build
from dataset.graphs.card import Built, GraphFigures
from dataset.graphs.corrections import Corrections
from dataset.report.figures import Drawing, draw_graph
from dataset.storage.crawl import Crawl


@dataclass(frozen=True)
class GraphSection:
    """The graphs' figures, and a picture of one of them."""

    graphs: dict[str, GraphFigures]
    drawn: str
    drawing: Drawing


def given_graphs(crawl: Crawl, folder: Path) -> GraphSection:
    """From a folder of graphs, which must be of the crawl as it is now."""
    built = Built.read(folder)
    if not built.is_of(crawl):
        raise InputError(f"{folder} is not built from this crawl as it is now. Build it again.")
    drawn = "balanced" if built.graphs["balanced"].edges else "full"
    return GraphSection(built.graphs, drawn, draw_graph(folder / f"{drawn}.parquet"))


def graphs_beside(crawl: Crawl) -> GraphSection | None:
    """From the folder ``graphs`` beside the crawl, if that is current, whole and uncorrected."""
    folder = Path(crawl.root).with_name("graphs")
    with suppress(InputError):
        built = crawl.local and Built.read(folder)
        if built and not (built.corrected or built.changed_by_rules):
            return given_graphs(crawl, folder)
    return None


def new_graphs(crawl: Crawl, corrections: Corrections) -> GraphSection | None:
    """From graphs that are built for the occasion. None if no page links to another."""
    with tempfile.TemporaryDirectory() as scratch, suppress(NoEdges):
        build([crawl], Path(scratch), Recipe(), corrections)
        return given_graphs(crawl, Path(scratch))
    return None
