"""Screaming Frog's exports of links, in any language.

Their headers are translated, so the columns are known by their order and by what they hold. The
rows are all kinds of reference: hyperlinks, but also pictures, scripts and redirects.
"""

import re
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from dataset.tables import values
from dataset.tables.columns import Columns, named, plain_name
from dataset.tables.reading import InputTable

_HYPERLINK = re.compile(
    r"a?href|h[iy]perl(ink|ien|igação|igacao|ącze)|hiperv[ií]nculo|hiperenlace|lienhypertexte"
    r"|(collegamento|link)ipertestuale|гиперссылка|ハイパーリンク|超链接|超連結|하이퍼링크"
)
_RESOURCE = re.compile(r"css|javascript|js|img|image[nm]?|immagine|bild|afbeelding|htmlcanonical")
_REDIRECT = re.compile(
    r"redire[ck]|refresh|weiterleit|umleit|reindirizz|omleid|doorverw|przekier|перенаправ|редирект"
    r"|переадрес|リダイレクト|重定向"
)
_TYPE, _SOURCE, _DESTINATION, _ALT, _ANCHOR, _STATUS = 0, 1, 2, 4, 5, 6  # the same in every version


def export_columns(table: InputTable, stated: Columns | None) -> Columns | None:
    """The columns of a table that is such an export, with its ``type``; else None."""
    found = named(table.header or [])
    in_order = _holds_urls(table, _SOURCE) and _holds_urls(table, _DESTINATION)
    if in_order:
        found |= {"source": _SOURCE, "target": _DESTINATION}
    if whole := in_order and _has_every_column(table):
        follow = next(at for at in range(_STATUS, table.width) if _holds_flags(table, at))
        found = {"text": _ANCHOR, "alt": _ALT, "follow": follow} | found | {"status": _STATUS}
    if stated:
        found = {name: at for name, at in found.items() if name not in ("role", "text")} | stated
    if "source" not in found or "target" not in found:
        return None
    if table.header and plain_name(table.header[found["target"]]) == "target":
        return None  # another tool's list, whose types are its own
    others = [at for at in range(table.width) if at not in map(found.get, ("source", "target"))]
    kind = _TYPE if whole else next((at for at in others if _holds_types(table, at, found)), None)
    return None if kind is None else found | {"type": kind}


def is_hyperlink(types: pa.Array) -> pa.Array:
    """Whether each row is a hyperlink."""
    return _types_that(_HYPERLINK.fullmatch, types)


def redirects(types: pa.Array) -> pa.Array:
    """Whether each row is a redirect, from its source to its destination."""
    return _types_that(_REDIRECT.search, types)


def _types_that(match: Callable[[str], object], types: pa.Array) -> pa.Array:
    found = values.map_distinct(types, lambda name: bool(match(plain_name(name))), pa.bool_())
    return pc.fill_null(found, False)


def _share(table: InputTable, at: int, test: Callable[[str], object]) -> float:
    """The share of a column's first cells that pass a test."""
    if at >= table.width or not table.sample:
        return 0
    return sum(bool(test(row[at].strip())) for row in table.sample) / len(table.sample)


def _holds_urls(table: InputTable, at: int) -> bool:
    return _share(table, at, lambda cell: cell.startswith(("http://", "https://", "/"))) > 0.5


def _holds_flags(table: InputTable, at: int) -> bool:
    return _share(table, at, lambda cell: cell.isalpha() and values.truth(cell) is not None) > 0.9


def _has_every_column(table: InputTable) -> bool:
    return (
        _share(table, _TYPE, lambda cell: cell[:1].isalpha() and "/" not in cell) == 1
        and _share(table, _STATUS, re.compile(r"\d{3}|0|").fullmatch) == 1
        and any(_holds_flags(table, at) for at in range(_STATUS + 2, min(table.width, _STATUS + 4)))
    )


def _holds_types(table: InputTable, at: int, found: Columns) -> bool:
    def is_type(cell: str) -> object:
        return _HYPERLINK.fullmatch(name := plain_name(cell)) or _RESOURCE.fullmatch(name)

    if at == found.get("text") or not _holds_urls(table, found["source"]):
        return False
    # In a language that we do not know, CSS and JavaScript still show in the usual first column.
    return _share(table, at, is_type) > (0 if at == _TYPE and table.header else 0.5)
