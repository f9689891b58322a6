"""Gather the report's parts and fill in its template."""

from html import escape
from typing import NamedTuple

from markupsafe import Markup

from dataset.audit.audit import Audited
from dataset.audit.findings import FINDINGS, list_finding
from dataset.common.errors import InputError
from dataset.labelling.descriptions import describe
from dataset.queries.database import Database, Row
from dataset.queries.links import Filter, Link, count_roles, links_on, rule_counts
from dataset.queries.pages import example_pages, most_suggested
from dataset.report.graphs import GraphSection
from dataset.report.markup import PageStore
from dataset.report.runs import RunFigures
from dataset.report.templates import environment, stylesheet
from dataset.storage.crawl import Crawl

_PAGES = 5
_FINDING_ROWS = 50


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
