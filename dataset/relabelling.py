"""Label a crawl's kept pages again, in place."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from dataset.common.errors import InputError
from dataset.common.parallel import Spread, in_order
from dataset.finishing import finish
from dataset.labelling.labeller import Labeller
from dataset.pages.visits import Visit
from dataset.sources.inputs import find_inputs
from dataset.storage.crawl import Crawl
from dataset.storage.parts import VISIT_TABLES, visit_tables
from dataset.storage.writing import exclusive, rewriting, upgrade
from dataset.visit import visit

_KNOWN_TO_THE_CRAWL = ("private", "in_sitemap", "captured")
"""Columns of ``pages`` that a kept response does not give."""


def relabel(crawl: Crawl, labeller: Labeller, spread: Spread, *, force: bool = False) -> None:
    """Give a crawl this labeller's roles. Its pages, steps and skips stay, and it still resumes."""
    with exclusive(crawl):
        if crawl.manifest().identity.get("labeller") != labeller.fingerprint and not force:
            raise InputError(
                f"{crawl.location} was labelled with other rules or weights. Choose another "
                "--out, or add --force to relabel it in place; its kept pages stay."
            )
        if {*_stale_parts(crawl, labeller)} - {*crawl.own_parts("archive")}:
            raise InputError(
                f"{crawl.location} did not keep all its pages, so relabelling would mix two "
                "labellers. Run its crawl command again, which fetches those pages anew."
            )
        upgrade(crawl)
        relabel_stale_parts(crawl, labeller, spread)
        finish(crawl, labeller, spread)


def relabel_stale_parts(crawl: Crawl, labeller: Labeller, spread: Spread = in_order) -> None:
    """Relabel the kept pages that another labeller read. The caller holds the crawl's lock."""
    stale = sorted({*_stale_parts(crawl, labeller)} & {*crawl.own_parts("archive")})
    if not stale:
        return
    with rewriting(crawl, VISIT_TABLES) as draft:
        list(spread(_Relabelling(crawl, draft, labeller), stale))
        identity = draft.manifest().identity | {"labeller": labeller.fingerprint}
        draft.save_manifest(replace(draft.manifest(), identity=identity))


def _stale_parts(crawl: Crawl, labeller: Labeller) -> Iterator[str]:
    for part in crawl.parts():
        rows = crawl.read_part("pages", part, ["links", "labeller"]).to_pylist()
        if any(row["links"] is not None and row["labeller"] != labeller.version for row in rows):
            yield part


@dataclass(frozen=True)
class _Relabelling:
    """The job of one part, in a form that a worker can be sent."""

    crawl: Crawl
    draft: Crawl
    labeller: Labeller

    def __call__(self, part: str) -> None:
        name = self.crawl.manifest().file_name("archive", part)
        archive = self.crawl.subfolder(f"archive/{name}").address
        captures = {kept.url: kept for kept in find_inputs([archive]).captures(lambda _: None)}
        visits = []
        for row in self.crawl.read_part("pages", part).to_pylist():
            stored = {name: row[name] for name in Visit._fields if name in row}
            if row["links"] is None:
                visits.append(Visit(**stored))
            elif row["url"] in captures:
                known = {name: stored[name] for name in _KNOWN_TO_THE_CRAWL}
                visits.append(visit(captures[row["url"]], self.labeller)._replace(**known))
            else:
                raise InputError(f"{archive} lacks {row['url']}. Restore it, or crawl anew.")
        self.draft.commit(part, visit_tables(visits))
