"""The attributes of a run of ``<row ... />`` elements, as columns.

``parse`` is the plain form. ``split`` gives the same several times faster, for rows that are
written exactly as Stack Exchange writes them, and gives up on any others.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree
from numpy.typing import NDArray

_FIRST_GAP = re.compile(r"\s*<row +(\w+)=")
_GAP = re.compile(r"(\s*/>\s*<row)? +(\w+)=")
_LAST_GAP = re.compile(rb"\s*/>\s*")
_MOST_NAMES = 100
_USUAL_ENTITIES = {
    "&lt;": "<",
    "&gt;": ">",
    "&quot;": '"',
    "&#xA;": "\n",
    "&#xD;": "\r",
    "&#10;": "\n",
}
_OTHER_ENTITY = re.compile(r"&(?!amp;)")
# Real dumps have these in a few posts, though XML forbids them.
_CONTROLS = re.compile(rb"&#x0*(?:[0-8BCEF]|1[0-9A-F]|FFF[EF]|D[89A-F]\w\w);", re.IGNORECASE)


class Columns(NamedTuple):
    """The attributes to read. An empty one is null. A row that lacks the first is damaged."""

    numbers: Sequence[str]
    texts: Sequence[str]
    html: Sequence[str] = ()
    """Texts that may be given from their first link on."""


def parse(xml: bytes, columns: Columns) -> pa.Table | None:
    """Read rows with an XML parser. None if anything in ``xml`` is not a sound row."""
    try:
        root = etree.fromstring(b"<rows>%s</rows>" % _CONTROLS.sub(b" ", xml))
    except etree.XMLSyntaxError:
        return None
    rows = root.findall("row")
    if len(rows) != xml.count(b"<row") or root.xpath("normalize-space()"):
        return None
    names = (*columns.numbers, *columns.texts, *columns.html)
    texts = {name: pa.array([row.get(name) or None for row in rows], pa.string()) for name in names}
    return _typed(texts, columns)


def _typed(texts: dict[str, pa.Array], columns: Columns) -> pa.Table | None:
    if texts[columns.numbers[0]].null_count:
        return None
    try:
        return pa.table(texts | {name: texts[name].cast(pa.int64()) for name in columns.numbers})
    except pa.ArrowInvalid:
        return None


def split(xml: bytes, columns: Columns) -> pa.Table | None:
    """Read rows by their quotation marks, which part ``xml`` into values and the gaps between."""
    with suppress(UnicodeDecodeError, etree.XMLSyntaxError, _Unusual):
        rows = _Split(xml)
        texts = {name: rows.values(name) for name in columns.numbers}
        texts |= {name: _decoded(rows.values(name)) for name in columns.texts}
        texts |= {name: rows.from_first_link(name) for name in columns.html}
        return _typed(texts, columns)
    return None


class _Unusual(Exception):
    """The rows need a parser."""


class _Split:
    def __init__(self, xml: bytes) -> None:
        self._xml, self._bytes = xml, np.frombuffer(xml, np.uint8)
        quotes = np.flatnonzero(self._bytes == ord('"'))
        if len(quotes) % 2 or not len(quotes) or not _LAST_GAP.fullmatch(xml, quotes[-1] + 1):
            raise _Unusual
        self._starts, self._stops = quotes[0::2] + 1, quotes[1::2]
        # The pieces are a gap with its quotation marks, a value, a gap, a value and so on.
        offsets = np.append(0, np.column_stack([self._starts, self._stops])).astype(np.int32)
        self._pieces = pa.StringArray.from_buffers(
            len(quotes), pa.py_buffer(offsets), pa.py_buffer(xml)
        )
        if not xml.isascii():
            xml.decode()  # raises unless it is UTF-8

        gaps = self._pieces.take(np.arange(0, len(quotes), 2)).dictionary_encode()
        first, *others = (gap.strip('"') for gap in gaps.dictionary.to_pylist())
        found = [_FIRST_GAP.fullmatch(first), *map(_GAP.fullmatch, others)]
        matches = [match for match in found if match]
        if len(matches) < len(found) or len(found) > _MOST_NAMES:
            raise _Unusual
        self._names = np.array([match[match.re.groups] for match in matches])
        self._kinds = gaps.indices.to_numpy()
        self._row = np.array(["<" in match[0] for match in matches])[self._kinds].cumsum() - 1
        self._count = int(self._row[-1]) + 1
        if np.count_nonzero(self._bytes == ord("<")) != self._count:
            raise _Unusual
        names = np.unique(self._names, return_inverse=True)[1]
        if np.bincount(self._row * len(names) + names[self._kinds]).max() > 1:
            raise _Unusual  # a name repeats in a row, so damage has joined two

    def values(self, name: str) -> pa.Array:
        """One attribute of every row, with its entities."""
        found = self._attributes(name)
        pieces = np.full(self._count, -1)
        pieces[self._row[found]] = 2 * found + 1
        return self._pieces.take(pa.array(pieces, mask=pieces < 0))

    def from_first_link(self, name: str) -> pa.Array:
        """One attribute of every row, decoded from its first ``<a``. Null if it has none."""
        found, text = self._attributes(name), self._bytes
        ends = np.flatnonzero((text[:-2] == ord(";")) & (text[1:-1] | 0x20 == ord("a")))
        ends = ends[np.isin(text[ends + 2], list(b" &\t\r\n"))]  # of entities, as in "&lt;a "
        first = np.append(ends, len(text))[np.searchsorted(ends, self._starts[found])]
        has_link = first < self._stops[found]
        found, first = found[has_link], first[has_link]
        spans = zip(
            self._starts[found].tolist(), first.tolist(), self._stops[found].tolist(), strict=True
        )
        xml = self._xml
        excerpts = [
            xml[max(xml.rfind(b"&", start, end), start) : stop] for start, end, stop in spans
        ]
        places = np.full(self._count, -1)
        places[self._row[found]] = np.arange(len(found))
        return _decoded(pa.array(excerpts, pa.string())).take(pa.array(places, mask=places < 0))

    def _attributes(self, name: str) -> NDArray[np.intp]:
        """Which of the values have this name and are not empty."""
        found = np.flatnonzero((self._names == name)[self._kinds])
        return found[self._stops[found] > self._starts[found]]


def _decoded(values: pa.Array) -> pa.Array:
    """Replace the entities of all the values at once."""
    data = values.buffers()[2]
    if not data or b"&" not in data.to_pybytes():
        return values
    escaped = values.drop_null().to_pylist()
    text = "\0".join(escaped)
    for entity, character in _USUAL_ENTITIES.items():
        text = text.replace(entity, character)
    texts = text.replace("&amp;", "&").split("\0")
    if len(texts) != len(escaped):
        raise _Unusual
    if _OTHER_ENTITY.search(text):
        for index, value in enumerate(text.split("\0")):
            if _OTHER_ENTITY.search(value):
                element = b'<a b="%s"/>' % _CONTROLS.sub(b" ", escaped[index].encode())
                texts[index] = etree.fromstring(element).attrib["b"]
    return pc.replace_with_mask(values, values.is_valid(), pa.array(texts, pa.string()))
