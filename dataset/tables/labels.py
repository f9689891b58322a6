"""Label files: the right role of some links, named by page, href and occurrence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from dataset.common.errors import InputError
from dataset.roles import ROLES
from dataset.tables import columns, values
from dataset.tables.reading import open_tables
from dataset.urls import page_url

_COLUMNS = ("source", "href", "occurrence", "role")
_WHOLE_NUMBER = re.compile(r"\s*(\d{0,9})(?:[.,]0*)?(?:[eE]\+?0+)?\s*")

Labels = dict[str, dict[tuple[str, int], str]]
"""Roles by page, then by href and occurrence."""


def read_labels(paths: Iterable[str | Path], *, allow_empty: bool = False) -> Labels:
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
        if not own and not allow_empty:
            raise InputError(f"{path} holds no labels.")
        for source, roles in own.items():
            labels.setdefault(source, {}).update(roles)
    return labels


def read_label_table(path: str | Path) -> pa.Table:
    """Every column of a label file as text: ours under our names, the user's under theirs."""
    tables = open_tables(str(path), _names_label_columns)
    header = tables[0].header if tables else None
    if header is None or not _names_label_columns(header):
        raise InputError(f"{path} needs a header with the columns source, href, occurrence, role.")
    found = {name: at for name, at in columns.named(header).items() if name in _COLUMNS}
    columns.refuse_twins(header, found, str(path))
    ours = {at: name for name, at in found.items()}
    schema = pa.schema((ours.get(at, name), pa.string()) for at, name in enumerate(header))
    try:
        batches = [
            pa.record_batch([cells.cast(pa.string()).fill_null("") for cells in batch], schema)
            for table in tables
            for batch in table.batches(range(len(header)))
        ]
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise InputError(f"{path} has a column that is not text: {error}.") from None
    return pa.Table.from_batches(batches, schema)


def _names_label_columns(header: list[str]) -> bool:
    return {"source", "href", "role"} <= columns.named(header).keys()


def _rows(path: str) -> Iterator[tuple[str, tuple[str, int], str]]:
    table = read_label_table(path)
    written = table["occurrence"].to_pylist() if "occurrence" in table.column_names else None
    for source, href, role, occurrence in zip(
        table["source"].to_pylist(),
        table["href"].to_pylist(),
        values.roles(table["role"].combine_chunks()).to_pylist(),
        written or [""] * len(table),
        strict=True,
    ):
        if role is None:
            continue
        where = f"{path}, {href[:80]!r} on {source[:80]}"
        if role not in ROLES:
            raise InputError(f"{where}: the role {role!r} is not one of {', '.join(ROLES)}.")
        if not (number := _WHOLE_NUMBER.fullmatch(occurrence)):
            raise InputError(f"{where}: the occurrence {occurrence!r} is not a whole number.")
        if not (url := page_url(source)):
            raise InputError(f"{where}: the source is not an http or https URL.")
        yield url, (href, int(number[1] or 0)), role


def count_labels(labels: Labels) -> int:
    """How many links are labelled."""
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
    cells = links.select(["source", "href"]).take(rows).to_pydict().values()
    for row, source, href in zip(rows.to_pylist(), *cells, strict=True):
        pages.setdefault(source, (row, []))[1].append(href)
    return {
        first + position: role
        for source, (first, hrefs) in pages.items()
        for position, role in match_page(labels[source], hrefs).items()
    }
