"""Cells as users write them, turned into the values of an edge."""

from collections.abc import Callable
from unicodedata import normalize

import pyarrow as pa
import pyarrow.compute as pc

from dataset.roles import ROLES

# Spreadsheets translate TRUE and FALSE when they save a file.
_YES = "true t yes y 1 wahr ja vrai oui verdadero sí vero sì verdadeiro sim waar prawda истина"
_NO = "false f no n 0 falsch nein faux non falso não onwaar nee fałsz ложь"
_TRUTH = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_UNENDORSED = r"(?i)(^|[\s,;])(nofollow|ugc|sponsored)([\s,;]|$)"


def map_distinct(column: pa.Array, convert: Callable[[str], object], kind: pa.DataType) -> pa.Array:
    """Convert a column that has few distinct values, calling ``convert`` once for each."""
    encoded = pc.dictionary_encode(column.cast(pa.string()))
    return pa.array(map(convert, encoded.dictionary.to_pylist()), kind).take(encoded.indices)


def roles(column: pa.Array) -> pa.Array:
    """Our three roles in any case become themselves, others stay as written, blanks become null."""

    def role(cell: str) -> str | None:
        typed = normalize("NFKC", cell).strip().lower().rstrip(".")
        return typed if typed in ROLES else cell.strip() or None

    return map_distinct(column, role, pa.string())


def truth(cell: str) -> bool | None:
    """Read yes or no in any usual spelling. None if the cell is neither."""
    return _TRUTH.get(cell.strip().lower().removesuffix(".0"))


def nofollow(column: pa.Array) -> pa.Array:
    """Read a column that says whether links are nofollow. Raises ValueError if it does not."""

    def flag(cell: str) -> bool | None:
        word = cell.strip().lower()
        value = {"nofollow": True, "follow": False, "dofollow": False}.get(word, truth(word))
        if word and value is None:
            raise ValueError(f"{cell[:80]!r} is neither true nor false")
        return value

    return column if column.type == pa.bool_() else map_distinct(column, flag, pa.bool_())


def says(column: pa.Array, answer: bool, *words: str) -> pa.Array:
    """Whether each cell gives this answer, or is one of ``words``."""

    def agrees(cell: str) -> bool:
        return truth(cell) is answer or cell.strip().lower() in words

    return map_distinct(column, agrees, pa.bool_()).fill_null(False)


def unendorsed(rel: pa.Array) -> pa.Array:
    """Whether each ``rel`` attribute has ``nofollow``, ``ugc`` or ``sponsored``."""
    encoded = pc.dictionary_encode(rel.cast(pa.string()))
    found = pc.match_substring_regex(encoded.dictionary, _UNENDORSED)
    return found.take(encoded.indices).fill_null(False)


def statuses(column: pa.Array) -> pa.Array:
    """HTTP status codes. Anything else, such as the 0 for no answer, becomes null."""

    def status(cell: str) -> int | None:
        code = cell.strip()[:4].rstrip(" .,")
        return int(code) if len(code) == 3 and code.isdecimal() else None

    return column if column.type == pa.int16() else map_distinct(column, status, pa.int16())


def numbers(column: pa.Array, kind: pa.DataType) -> pa.Array:
    """Numbers, with a decimal point or comma. Blanks become null."""
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        column = pc.replace_substring(pc.utf8_trim_whitespace(column), ",", ".")
        column = pc.if_else(pc.equal(column, ""), None, column).cast(pa.float64())
    if pa.types.is_floating(column.type):  # pandas writes NaN for a blank
        column = pc.if_else(pc.is_nan(column), None, column)
    return column.cast(kind)


def names(column: pa.Array) -> pa.Array:
    """Names of pages. Spaces round a URL are no part of it, and a blank name becomes null."""
    column = column.cast(pa.string())
    trimmed = pc.ascii_trim_whitespace(column)
    if not trimmed.equals(column):
        column = pc.if_else(pc.match_substring_regex(trimmed, "^https?://"), trimmed, column)
    blank = pc.equal(trimmed, "")
    return pc.if_else(blank, None, column) if blank.true_count else column
