"""Gather the report's parts and fill in its template."""

import tempfile
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from dataset.audit.audit import Audited
from dataset.audit.findings import FINDINGS, list_finding
from dataset.common.errors import InputError
from dataset.graphs.build import NoEdges, Recipe, build
from dataset.graphs.card import Built, GraphFigures
from dataset.labelling.descriptions import describe
from dataset.queries.database import Database, Row
from dataset.queries.links import Filter, Link, count_roles, links_on, rule_counts
from dataset.queries.pages import example_pages, most_suggested
from dataset.report.figures import Drawing, draw_graph
from dataset.report.markup import PageStore
from dataset.report.runs import RunFigures
from dataset.report.templates import environment, stylesheet
from dataset.storage.crawl import Crawl

_PAGES = 5
_FINDING_ROWS = 50


@dataclass(frozen=True)
class GraphSection:
    """The graphs' figures, and a picture of one of them."""

    graphs: dict[str, GraphFigures]
    drawn: str
    drawing: Drawing


class Example(NamedTuple):
    """A page with its links coloured."""

    page: Row
    markup: Markup


def render(
    crawl: Crawl,
    audited: Audited,
    graphs: GraphSection | None,
    run: RunFigures | None,
) -> str:
    """The report: one HTML file, which has no script and loads nothing."""
    index, about = audited.index, audited.about
    examples, why_none = _examples(crawl, index)
    top_sites, top_pages = most_suggested(index)
    template = environment(about.origin).get_template("report.html")
    return template.render(
        style=Markup(stylesheet()),
        about=about,
        corrected=audited.corrections.describe(index),
        counts=count_roles(index, Filter()),
        rules=list(rule_counts(index).items()),
        graphs=graphs,
        audit=audited.audit,
        rows={name: list_finding(index, name, 0, _FINDING_ROWS) for name in FINDINGS},
        top_sites=top_sites,
        top_pages=top_pages,
        examples=examples,
        why_none=why_none,
        run=run,
    )


def _examples(crawl: Crawl, index: Database) -> tuple[list[Example], str]:
    """A few pages, and what kept the last one that was tried from being shown."""
    store, examples, why_not = PageStore(crawl), [], "No page is small enough to show."
    for page in example_pages(index, _PAGES):
        try:
            markup = store.markup(page["url"], links_on(index, page["url"]), _link_attributes)
            examples.append(Example(page, markup))
        except InputError as error:
            why_not = str(error)
    return examples, why_not


def _link_attributes(link: Link) -> str:
    reason = "It was corrected in review." if link.corrected else describe(link.rule)
    return f'title="{escape(f"{link.role}: {reason} {link.target[:200]}")}"'


def graph_section(crawl: Crawl, audited: Audited, folder: Path | None) -> GraphSection | None:
    """From the given graphs, else from those beside the crawl, else from ones built for now."""
    if folder:
        if not Built.read(folder).is_of(crawl):
            raise InputError(f"{folder} is not built from this crawl as it is now. Build it again.")
        return _read_graphs(folder)
    if crawl.local and not audited.corrections:
        with suppress(InputError):
            built = Built.read(beside := Path(crawl.root).with_name("graphs"))
            if built.is_of(crawl) and not (built.corrected or built.changed_by_rules):
                return _read_graphs(beside)
    with tempfile.TemporaryDirectory() as scratch, suppress(NoEdges):
        build([crawl], Path(scratch), Recipe(), audited.corrections.for_graphs(audited.index))
        return _read_graphs(Path(scratch))
    return None


def _read_graphs(folder: Path) -> GraphSection:
    graphs = Built.read(folder).graphs
    drawn = "balanced" if graphs["balanced"].edges else "full"
    return GraphSection(graphs, drawn, draw_graph(folder / f"{drawn}.parquet"))
