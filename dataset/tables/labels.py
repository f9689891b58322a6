"""Label files: the right role of some links, named by page, href and occurrence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from dataset.common.errors import InputError
from dataset.roles import ROLES
from dataset.tables import columns
from dataset.tables.delimited import sniff
from dataset.urls import page_url

_NEEDED = ("source", "href", "role")

Labels = dict[str, dict[tuple[str, int], str]]
"""Roles by page, then by href and occurrence."""


def read_labels(paths: Iterable[str | Path]) -> Labels:
    """Read label files. A later file overrules an earlier one; a blank role is no label."""
    labels: Labels = {}
    for path in paths:
        own: Labels = {}
        for source, link, role in _rows(str(path)):
            if own.setdefault(source, {}).setdefault(link, role) != role:
                raise InputError(
                    f"{path} gives two roles to {link[0]!r} on {source}. Remove one, or tell "
                    "them apart in the occurrence column."
                )
        if not own:
            raise InputError(f"{path} holds no labels.")
        for source, roles in own.items():
            labels.setdefault(source, {}).update(roles)
    return labels


def _rows(path: str) -> Iterator[tuple[str, tuple[str, int], str]]:
    sheet = sniff(path, lambda header: {*_NEEDED} <= columns.named(header).keys())
    if sheet.header is None:
        raise InputError(f"{path} needs a header with the columns source, href, occurrence, role.")
    found = columns.named(sheet.header)
    columns.refuse_twins(sheet.header, found, path)
    for arrays in sheet.batches(
        [found[name] for name in (*_NEEDED, "occurrence") if name in found]
    ):
        arrays[2] = columns.clean_roles(arrays[2])
        for source, href, role, *rest in zip(*(array.to_pylist() for array in arrays), strict=True):
            if role is None:
                continue
            occurrence = re.fullmatch(r"\s*(\d{0,9})(?:[.,]0*)?\s*", rest[0] if rest else "")
            where = f"{path}, {href[:80]!r} on {source[:80]}"
            if role not in ROLES:
                raise InputError(f"{where}: the role {role!r} is not one of {', '.join(ROLES)}.")
            if not occurrence:
                raise InputError(f"{where}: the occurrence {rest[0]!r} is not a whole number.")
            if not (url := page_url(source)):
                raise InputError(f"{where}: the source is not an http or https URL.")
            yield url, (href, int(occurrence[1] or 0)), role


def count_labels(labels: Labels) -> int:
    return sum(map(len, labels.values()))


def occurrences(hrefs: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Name each link of a page as a label file does."""
    seen: Counter[str] = Counter()
    for href in hrefs:
        yield href, seen[href]
        seen[href] += 1


def match_page(roles: dict[tuple[str, int], str], hrefs: list[str]) -> dict[int, str]:
    """The labelled role by position, among one page's links."""
    links = {link: position for position, link in enumerate(occurrences(hrefs))}
    # Spreadsheets and people add and trim spaces, and change line ends.
    loose = {link: at for at, link in enumerate(occurrences("".join(h.split()) for h in hrefs))}
    matched = {}
    for (href, occurrence), role in roles.items():
        at = links.get((href, occurrence), loose.get(("".join(href.split()), occurrence)))
        if at is not None:
            matched[at] = role
    return matched


def match_links(labels: Labels, links: pa.Table) -> dict[int, str]:
    """The labelled role by row, in a table that holds whole pages."""
    if not labels or not len(links):
        return {}
    labelled = pc.is_in(links["source"], pa.array(list(labels), pa.string()))
    rows = pc.indices_nonzero(labelled.combine_chunks())
    pages: dict[str, tuple[int, list[str]]] = {}
    held = links.select(["source", "href"]).take(rows).to_pydict().values()
    for row, source, href in zip(rows.to_pylist(), *held, strict=True):
        pages.setdefault(source, (row, []))[1].append(href)
    return {
        first + position: role
        for source, (first, hrefs) in pages.items()
        for position, role in match_page(labels[source], hrefs).items()
    }
