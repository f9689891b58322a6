"""The roles that a user gives to stored links, by label files and by rules."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from dataset.common.errors import InputError
from dataset.labelling.cues.registry import Cues
from dataset.labelling.labeller import Labeller
from dataset.labelling.overrides import Override, deciding_overrides, read_overrides
from dataset.labelling.site.evidence import Evidence
from dataset.labelling.site.stored import site_evidence, stored_pages
from dataset.sources.kept import kept_pages
from dataset.storage.crawl import Crawl
from dataset.tables.labels import Labels, count_labels, match_links, match_page, read_labels
from dataset.urls import site_of

Example = tuple[Cues, str]
"""A link's cues and its right role."""


@dataclass
class Corrections:
    """Labels and rules. A link's label overrules a rule."""

    labels: Labels
    overrides: list[Override]
    matched: int = 0
    """How many of the labels have been found so far."""

    @classmethod
    def read(cls, label_files: Sequence[str], rules: str | None) -> "Corrections":
        """Read the files. One may be empty, but not all."""
        overrides = read_overrides(rules) if rules else []
        labels = read_labels(label_files, allow_empty=bool(overrides))
        if not (labels or overrides):
            raise InputError("Give a label file, or --rules with a file that has a rule.")
        return cls(labels, overrides)

    @property
    def unmatched(self) -> int:
        """How many of the labels have not been found."""
        return count_labels(self.labels) - self.matched

    def roles(self, links: pa.Table) -> dict[int, str]:
        """The given roles by row, in a part of ``links``."""
        labelled = match_links(self.labels, links)
        self.matched += len(labelled)
        ruled = deciding_overrides(self.overrides, links) if self.overrides else {}
        return {row: override.role for row, override in ruled.items()} | labelled

    def examples(self, location: str, labeller: Labeller) -> Counter[Example]:
        """How often each example occurs in a crawl, or else in the pages that it can give."""
        crawl = Crawl(location)
        examples = Counter(self._stored_examples(crawl, labeller) if crawl.exists() else ())
        if not examples:
            self.matched = 0
            examples.update(self._examples_in_markup(location, labeller))
        return examples

    def _stored_examples(self, crawl: Crawl, labeller: Labeller) -> Iterator[Example]:
        sites = None if self.overrides else set(map(site_of, self.labels))
        evidence = site_evidence(crawl, labeller, sites)
        for links in crawl.scan("links"):
            roles = self.roles(links)
            for start, page in stored_pages(links) if roles else ():
                cues = evidence.get(site_of(page.url), Evidence()).cues(page)
                yield from (
                    (own, roles[row]) for row, own in enumerate(cues, start) if row in roles
                )

    def _examples_in_markup(self, location: str, labeller: Labeller) -> Iterator[Example]:
        if self.overrides:
            raise InputError(
                f"No rule or label matches a link with stored cues in {location}. --rules needs "
                "a crawl that this version of linkroles made from the rules' site."
            )
        for capture in kept_pages(location, self.labels.keys()):
            page = labeller.label(capture.body, capture.url, capture.content_type)
            roles = match_page(self.labels[capture.url], list(page.href))
            self.matched += len(roles)
            yield from ((page.cues[position], role) for position, role in roles.items())
