"""The site pass over a stored crawl: read it once for evidence, and again to relabel it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from dataset.common.parallel import Spread
from dataset.labelling.cues.registry import decoded
from dataset.labelling.labeller import Labeller, Labels
from dataset.labelling.overrides import USER_PREFIX
from dataset.labelling.site.evidence import Evidence
from dataset.labelling.site.sample import PageLinks, SiteSample
from dataset.labelling.site.statistics import FEWEST
from dataset.roles import ROLES
from dataset.storage.crawl import Crawl
from dataset.storage.writing import rewriting
from dataset.urls import site_of

READ_COLUMNS = ("source", "position", "slot", "cues", "sentence", "target", "text")


def run_site_pass(crawl: Crawl, labeller: Labeller, spread: Spread) -> None:
    """Relabel a crawl's links with their sites' evidence, all at once or not at all.

    Only the stored cues are read, never earlier roles, so the pass can be run again at any time.
    """
    evidence = site_evidence(crawl, labeller)
    if not evidence:
        return
    jobs = (
        (part, {site: evidence[site] for site in sites})
        for part in crawl.parts()
        if (sites := evidence.keys() & _sites(crawl, part).keys())
    )
    with rewriting(crawl, ("links", "pages")) as draft:
        list(spread(_Relabelling(crawl, draft, labeller), jobs))


def site_evidence(
    crawl: Crawl, labeller: Labeller, only: Collection[str] | None = None
) -> dict[str, Evidence]:
    """The evidence of each site that has pages enough. A sample is held until its last page."""
    pages = Counter[str]()
    for part in crawl.parts():
        pages.update(_sites(crawl, part))
    unread = {s: n for s, n in pages.items() if n >= FEWEST and (only is None or s in only)}
    samples: defaultdict[str, SiteSample] = defaultdict(SiteSample)
    evidence = {}
    for part in crawl.parts():
        held = {site: count for site, count in _sites(crawl, part).items() if site in unread}
        if not held:
            continue
        for _, page in stored_pages(crawl.read_part("links", part, READ_COLUMNS)):
            if (site := site_of(page.url)) in held:
                samples[site].add(page)
        for site, count in held.items():
            unread[site] -= count
            if not unread[site]:
                evidence[site] = labeller.weigh(samples.pop(site, SiteSample()))
    return evidence


def stored_pages(links: pa.Table) -> Iterator[tuple[int, PageLinks]]:
    """The pages in a part's links that have cues which we can read, each with its first row."""
    slots, stored, sentences, targets, texts = (_values(links[name]) for name in READ_COLUMNS[2:])
    cues: list[Any] = list(map(decoded.__getitem__, stored))
    starts = np.flatnonzero(links["position"].to_numpy() == 0).tolist()
    for start, end in pairwise([*starts, len(links)]):
        if cues[start] is not None:
            columns = (own[start:end] for own in (slots, cues, sentences, targets, texts))
            yield start, PageLinks(links["source"][start].as_py(), *columns)


def _sites(crawl: Crawl, part: str) -> Counter[str]:
    """How many pages with links each site has in a part, leaving out those of data dumps."""
    pages = crawl.read_part("pages", part, ["url", "links", "labeller"]).to_pydict().values()
    return Counter(site_of(url) for url, links, by in zip(*pages, strict=True) if links and by)


def _values(column: pa.ChunkedArray) -> list[Any]:
    """``to_pylist``, with one object for each distinct value, which is then hashed only once."""
    encoded = column.combine_chunks().dictionary_encode("encode")
    distinct = np.array(encoded.dictionary.to_pylist(), object)
    return list(distinct[encoded.indices.to_numpy()].tolist())


@dataclass(frozen=True)
class _Relabelling:
    """The job of one part, in a form that a worker can be sent. It writes only what changed."""

    crawl: Crawl
    draft: Crawl
    labeller: Labeller

    def __call__(self, job: tuple[str, dict[str, Evidence]]) -> None:
        part, evidence = job
        links = self.crawl.read_part("links", part)
        columns = {name: _values(links[name]) for name in Labels._fields}
        roles_by_page = {}
        for start, page in stored_pages(links):
            if (of_site := evidence.get(site_of(page.url))) is None:
                continue
            rows = slice(start, start + len(page.cues))
            ruled = _ruled(columns["role"][rows], columns["rule"][rows])
            labels = self.labeller.judge(of_site.cues(page), ruled)
            for name, values in labels._asdict().items():
                columns[name][rows] = values
            roles_by_page[page.url] = labels.role
        revised = _with(links, columns)
        if not revised.equals(links):
            pages = _recounted(self.crawl.read_part("pages", part), roles_by_page)
            self.draft.commit(part, {"links": revised, "pages": pages})


def _ruled(roles: list[str], rules: list[str]) -> dict[int, tuple[str, str]]:
    """The roles and rules that a user's rules gave to a page's links, by position."""
    users = {rule for rule in set(rules) if rule.startswith(USER_PREFIX)}
    return (
        {at: (roles[at], rule) for at, rule in enumerate(rules) if rule in users} if users else {}
    )


def _recounted(pages: pa.Table, roles_by_page: dict[str, list[str]]) -> pa.Table:
    counts = {role: _values(pages[role]) for role in ROLES}
    for row, url in enumerate(_values(pages["url"])):
        if url in roles_by_page:
            for role in ROLES:
                counts[role][row] = roles_by_page[url].count(role)
    return _with(pages, counts)


def _with(table: pa.Table, columns: dict[str, list[Any]]) -> pa.Table:
    held = dict(zip(table.column_names, table.columns, strict=True))
    return pa.table(held | columns, schema=table.schema)
