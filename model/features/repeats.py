"""How often a site repeats a link, links like it, and its text.

A template puts the same link, or one of the same kind, on page after page. A writer seldom does.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from model.features.counts import Counts
from model.features.structure import Floats, Pages, pair_keys
from model.features.urls import Urls
from model.features.words import Hashes

LINK_MEASURES, TEXT_MEASURES = 28, 6


class Grouping(NamedTuple):
    """Pages in groups, by host, folder or URL pattern. Each field has a row for each page."""

    group: Hashes
    pages: Floats
    """How many pages the page's group has."""
    sources: Floats
    """How many of those have links."""
    in_links: Floats
    """How many edges lead to them."""


class Groupings(NamedTuple):
    """The three ways in which pages are alike."""

    host: Grouping
    folder: Grouping
    pattern: Grouping

    @classmethod
    def of(cls, urls: Urls, out_degree: NDArray[np.int32], in_degree: NDArray[np.int32]) -> Self:
        """Group all the pages so far. Those without edges are not counted."""
        weights = (out_degree + in_degree > 0, out_degree > 0, in_degree)

        def grouping(group: Hashes) -> Grouping:
            number = np.unique(group, return_inverse=True)[1]
            sums = (np.bincount(number, each) for each in weights)
            return Grouping(group.copy(), *(each.astype(np.float32)[number] for each in sums))

        return cls(*map(grouping, (urls.hosts(), urls.folders(), urls.patterns())))


@dataclass(frozen=True)
class Repeats:
    """Counts of edges that share an end or a text, and whose other ends are alike."""

    _links: tuple[Counts, ...] = (Counts(),) * 7
    _texts: tuple[Counts, ...] = (Counts(),) * 3

    def plus_links(self, pages: Groupings, source: Pages, target: Pages) -> Self:
        """With distinct new edges added."""
        keys = _link_keys(pages, source, target)
        return replace(self, _links=tuple(map(Counts.plus, self._links, keys)))

    def plus_texts(self, pages: Groupings, source: Pages, target: Pages, text: Hashes) -> Self:
        """With the texts of new edges added."""
        keys = _text_keys(pages, source, target, text)
        return replace(self, _texts=tuple(map(Counts.plus, self._texts, keys)))

    def link_measures(
        self, pages: Groupings, source: Pages, target: Pages, in_degree: Floats
    ) -> list[Floats]:
        """Counts as logarithms, and as shares of the pages that could have had such a link."""
        counts = list(map(Counts.of, self._links, _link_keys(pages, source, target)))
        _, site_to_host, to_folder, from_folder, to_pattern, from_pattern, between = counts
        site_sources = pages.host.sources.take(source)
        measures = [*map(_log, counts), _share(site_to_host, site_sources)]
        measures.append(_share(between, pages.pattern.sources.take(source)))
        measures.append(pages.pattern.group.take(source) == pages.pattern.group.take(target))
        for alike, to_alike, from_alike in (
            (pages.folder, to_folder, from_folder),
            (pages.pattern, to_pattern, from_pattern),
        ):
            like_target, like_source = alike.pages.take(target), alike.sources.take(source)
            in_links = alike.in_links.take(target)
            measures += [
                _log(like_target),
                _log(like_source),
                _log(in_links / like_target),
                _share(to_alike, like_target),
                _share(from_alike, like_source),
                _share(from_alike, in_degree),
                _share(in_links, site_sources),
                _share(like_source, site_sources),
                _share(alike.sources.take(target), like_target),
            ]
        return measures

    def text_measures(
        self, pages: Groupings, source: Pages, target: Pages, in_degree: Floats, text: Hashes
    ) -> list[Floats]:
        """How common the text is, and whether it and the target keep to each other."""
        counts = list(map(Counts.of, self._texts, _text_keys(pages, source, target, text)))
        on_site, to_target, _ = counts
        shares = [(on_site, pages.host.sources.take(source)), (to_target, on_site)]
        shares.append((to_target, in_degree))
        return [*map(_log, counts), *(_share(*pair) for pair in shares)]


def _link_keys(pages: Groupings, source: Pages, target: Pages) -> list[NDArray[np.int64]]:
    source_host, source_folder, source_pattern = (own.group.take(source) for own in pages)
    target_host, target_folder, target_pattern = (own.group.take(target) for own in pages)
    return [
        pair_keys(source, target_host),
        pair_keys(source_host, target_host),
        pair_keys(source, target_folder),
        pair_keys(source_folder, target),
        pair_keys(source, target_pattern),
        pair_keys(source_pattern, target),
        pair_keys(source_pattern, target_pattern),
    ]


def _text_keys(
    pages: Groupings, source: Pages, target: Pages, text: Hashes
) -> list[NDArray[np.int64]]:
    return [pair_keys(end, text) for end in (pages.host.group.take(source), target, source)]


def _log(counts: Floats) -> Floats:
    return np.asarray(np.log(counts + 1) / 3, np.float32)


def _share(part: Floats, whole: Floats) -> Floats:
    """Up to 2, since a page may have several links of a kind."""
    return np.minimum(part / np.maximum(whole, 1), 2)
