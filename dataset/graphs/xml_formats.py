"""GraphML and GEXF, streamed: a pass over the edges for the nodes, and another for the edges."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset.graphs.indexed import Names, Numbers, chunks
from dataset.tables.edges import EDGES, ENDS, EdgeFile

Text: TypeAlias = str | pa.Array
"""The same text for every row, or a text for each."""

_BATCH_NODES = 1 << 16
_NOT_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
# A parser would turn literal tabs and line ends in an attribute into spaces.
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {
    character: f"&#{ord(character)};" for character in "\t\n\r"
}
_TYPES = {"string": "string", "bool": "boolean", "float": "float"}
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def write_graphml(file: EdgeFile, path: Path) -> int:
    """Write GraphML, and return the number of edges.

    Its schema allows no URL as an id, so nodes are numbered and have their names as ``label``.
    """
    edges = _NumberedEdges(file)
    with _open(path) as stream:
        write = _writer(stream)
        write(_DECLARATION, '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        write('<key id="label" for="node" attr.name="label" attr.type="string"/>\n')
        for name, kind in edges.attributes(integer="int"):
            write(f'<key id="{name}" for="edge" attr.name="{name}" attr.type="{kind}"/>\n')
        write('<graph edgedefault="directed">\n')
        for ids, names in edges.nodes():
            write('<node id="n', ids, '"><data key="label">', names, "</data></node>\n")
        for ids, source, target, values in edges.batches():
            data = [_joined(f'<data key="{name}">', value, "</data>") for name, value in values]
            ends = ('" source="n', _text(source), '" target="n', _text(target))
            write('<edge id="e', ids, *ends, '">', *data, "</edge>\n")
        write("</graph>\n</graphml>\n")
    return edges.count


def write_gexf(file: EdgeFile, path: Path) -> int:
    """Write GEXF 1.2, and return the number of edges. A node's id and label are its name."""
    edges = _NumberedEdges(file)
    with _open(path) as stream:
        write = _writer(stream)
        write(_DECLARATION, '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n')
        write('<graph defaultedgetype="directed" mode="static">\n<attributes class="edge">\n')
        for name, kind in edges.attributes(integer="integer"):
            write(f'<attribute id="{name}" title="{name}" type="{kind}"/>\n')
        write("</attributes>\n<nodes>\n")
        for _, names in edges.nodes():
            write('<node id="', names, '" label="', names, '"/>\n')
        write("</nodes>\n<edges>\n")
        for ids, source, target, values in edges.batches():
            data = [_joined(f'<attvalue for="{name}" value="', v, '"/>') for name, v in values]
            ends = ('" source="', edges.name(source), '" target="', edges.name(target))
            write('<edge id="', ids, *ends, '"><attvalues>', *data, "</attvalues></edge>\n")
        write("</edges>\n</graph>\n</gexf>\n")
    return edges.count


class _NumberedEdges:
    """An edge list whose pages are numbered, with all text escaped for XML."""

    def __init__(self, file: EdgeFile) -> None:
        self._file, names = file, Names()
        ends = [names.number(chunk) for chunk in chunks(file.scan(ENDS))]
        self._source, self._target = map(np.concatenate, zip(*ends, strict=True))
        self._names = _escaped(names.names, _percent_encoded)
        self.count = len(self._source)
        first = next(file.scan(tuple(EDGES.names)))
        self._attributes = [field for field in first.schema if field.name not in ENDS]

    def attributes(self, integer: str) -> Iterator[tuple[str, str]]:
        """The name and type of each attribute. The formats differ only in their integers."""
        for field in self._attributes:
            yield field.name, _TYPES.get(str(field.type), integer)

    def nodes(self) -> Iterator[tuple[pa.Array, pa.Array]]:
        """Batches of the pages' numbers and names."""
        for start in range(0, len(self._names), _BATCH_NODES):
            names = self._names[start : start + _BATCH_NODES].cast(pa.string())
            yield _text(np.arange(start, start + len(names))), names

    def name(self, pages: Numbers) -> pa.Array:
        """The names of some pages."""
        return self._names.take(pages).cast(pa.string())

    def batches(self) -> Iterator[tuple[pa.Array, Numbers, Numbers, list[tuple[str, pa.Array]]]]:
        """Batches of the edges' numbers, sources, targets and named attributes."""
        start = 0
        for batch in self._file.scan(tuple(field.name for field in self._attributes)):
            span = slice(start, start := start + len(batch))
            values = [(name, _escaped(_text(batch[name]))) for name in batch.column_names]
            ids = _text(np.arange(span.start, span.stop))
            yield ids, self._source[span], self._target[span], values


def _open(path: Path) -> pa.NativeFile:
    return pa.output_stream(path, "gzip" if path.suffix.lower() == ".gz" else None)


def _writer(stream: pa.NativeFile) -> Callable[..., None]:
    def write(*pieces: Text) -> None:
        """Write the pieces of each row in turn. A piece that is null is left out."""
        rows = pc.binary_join_element_wise(*pieces, "", null_handling="replace")
        if isinstance(rows, pa.Array):
            rows = pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "")[0]
        stream.write(rows.as_buffer())

    return write


def _joined(*pieces: Text) -> pa.Array:
    """The pieces of each row as one text, or null if any is."""
    return pc.binary_join_element_wise(*pieces, "")


def _text(values: object) -> pa.Array:
    return pc.cast(values, pa.string())


def _percent_encoded(text: pa.Array) -> pa.Array:
    """Names that differ in a character which XML forbids must stay different."""
    names = (re.sub(_NOT_XML, lambda bad: quote(bad[0]), name) for name in text.to_pylist())
    return pa.array(names, text.type)


def _replaced(text: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(text, _NOT_XML, "\ufffd")


def _escaped(text: pa.Array, make_legal: Callable[[pa.Array], pa.Array] = _replaced) -> pa.Array:
    special = pc.match_substring_regex(text, f"{_NOT_XML}|[{''.join(_ESCAPES)}]").fill_null(False)
    if not special.true_count:
        return text
    escaped = text.filter(special)
    if pc.match_substring_regex(escaped, _NOT_XML).true_count:
        escaped = make_legal(escaped)
    for character, escape in _ESCAPES.items():
        escaped = pc.replace_substring(escaped, character, escape)
    return pc.replace_with_mask(text, special, escaped)
