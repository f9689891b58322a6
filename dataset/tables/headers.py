"""Where a table starts: which of a file's first rows are titles, its header, and data."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from dataset.tables.columns import is_known_name
from dataset.tables.dialect import COMMENT

Row = list[str]

_TITLE_ROWS = 30
_UNMISTAKABLE = {"source", "target", "destination", "href"}
_ADDRESS_OR_NUMBER = re.compile(r"\s*(\w+://|/|www\.|[-+]?\d+([.,]\d+)?\s*$)")


class Start(NamedTuple):
    """The start of a table, among a sample of its file's rows."""

    row: int
    """The index of its first row: the header, if that is a row of its own."""
    header: Row | None
    header_is_row: bool = False
    doubtful: bool = False
    """Whether the first row, which is taken for data, could as well be a header."""


def find_start(rows: list[Row], names_columns: Callable[[Row], bool]) -> Start | None:
    """Pass over comments and titles, and see whether a header follows. None if nothing does."""
    filled = [index for index, row in enumerate(rows) if not is_comment(row)]

    def is_known_header(row: Row, below: list[Row]) -> bool:
        return names_columns(row) and not _could_be_data(row, below)

    table = [rows[index] for index in filled]
    for is_header in (is_known_header, _heads_addresses):
        for at, row in enumerate(table[:_TITLE_ROWS]):
            if is_header(row, table[at + 1 :]) and _are_titles(table[:at], row, table[at + 1 :]):
                return Start(filled[at], row, header_is_row=True)

    first = next((index for index in filled if not _is_title(rows[index], rows)), None)
    if first is None:
        return Start(filled[0], None) if filled else None
    if first and is_comment(rows[first - 1]):  # numpy.savetxt writes its header as a comment
        names = [cell for cell in rows[first - 1] if cell.strip("#% ")]
        if names_columns(names) and len(names) == len(rows[first]):
            return Start(first, names)
    below = [rows[index] for index in filled if index > first]
    doubtful = names_columns(rows[first]) and not _repeats_unknown_cell(rows[first], below)
    return Start(first, None, doubtful=doubtful)


def usual_width(rows: list[Row]) -> int:
    """The most common number of cells, and of two that are as common, the larger."""
    counts = Counter(len(row) for row in rows if not is_comment(row))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _could_be_data(row: Row, below: list[Row]) -> bool:
    """Whether a row with our column names in it may be an edge, as ``head antonym tail`` is."""
    if _heads_addresses(row, below):
        return False
    if _repeats_unknown_cell(row, below):
        return True
    if len({cell.strip().lower() for cell in row} & _UNMISTAKABLE) >= 2:
        return False
    is_triple = len(row) == 3 and not is_known_name(row[1])
    return is_triple or any({*row} & {*other} - {""} for other in below if other != row)


def _repeats_unknown_cell(row: Row, below: list[Row]) -> bool:
    unknown = [
        (at, cell) for at, cell in enumerate(row) if cell.strip() and not is_known_name(cell)
    ]
    others = [other for other in below if other != row]
    return any(other[at : at + 1] == [cell] for other in others for at, cell in unknown)


def _heads_addresses(row: Row, below: list[Row]) -> bool:
    """Whether a row has only words, where the others all have two addresses or numbers."""
    below = [other for other in below if other != row and _cells(other) > 1]
    if _cells(row) < 2 or _addresses(row) or not below or len(row) < usual_width(below):
        return False
    named = [at for at, cell in enumerate(row) if cell.strip()]
    counts = Counter(at for other in below for at in _addresses(other))
    # A few targets may be mailto: or the like.
    columns = [at for at in named if counts[at] >= 0.9 * len(below)]
    cells_below = {other[at] for other in below for at in columns if at < len(other)}
    return len(columns) >= 2 and not any(row[at] in cells_below for at in columns)


def _are_titles(above: list[Row], header: Row, below: list[Row]) -> bool:
    """Whether no row above a header can be an edge."""
    if _heads_addresses(header, below):
        return all(len(_addresses(row)) < 2 for row in above)
    return all(_cells(row) < _cells(header) for row in above)


def _is_title(row: Row, rows: list[Row]) -> bool:
    """Whether a row above a table without header is a lone cell that names no page."""
    if row[0].startswith(("#", "%")) and len(row) != usual_width(rows):
        return True
    if len(row) == 1 and row[0].isdecimal():  # OpenKE's count of the rows
        return True
    if _cells(row) > 1 or _addresses(row):
        return False
    words = {*"".join(row).split()}
    return not any(words & {*other} for other in rows if other is not row)


def is_comment(row: Row) -> bool:
    """Whether a row starts as a comment does."""
    return bool(re.match(COMMENT, row[0]))


def _cells(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _addresses(row: Row) -> list[int]:
    return [at for at, cell in enumerate(row) if _ADDRESS_OR_NUMBER.match(cell)]
