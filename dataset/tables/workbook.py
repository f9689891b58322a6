"""Excel and OpenDocument workbooks, read as columns of text."""

import io
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from dataset.common.errors import InputError
from dataset.tables.delimited import SAMPLE_ROWS
from dataset.tables.text import open_bytes

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""How .xlsx and .ods files start, and how .xls files do."""

_BLOCK_ROWS = 1 << 15


class Worksheet:
    """One sheet of a workbook. ``sample`` has its first rows that are not empty."""

    def __init__(self, sheet: CalamineSheet) -> None:
        self._sheet = sheet
        self.sample = list(islice(self.rows(), SAMPLE_ROWS))

    def columns(self, first_row: int, width: int) -> Iterator[list[pa.Array]]:
        """Yield ``width`` columns in batches, starting at row ``first_row`` of the sample."""
        rows = islice(self.rows(), first_row, None)
        while block := list(islice(rows, _BLOCK_ROWS)):
            yield [
                pa.array(cells, pa.string()) for cells in islice(zip(*block, strict=True), width)
            ]

    def rows(self) -> Iterator[list[str]]:
        """Yield the rows that are not empty."""
        for values in self._sheet.iter_rows():
            if any(cells := [value if type(value) is str else _text(value) for value in values]):
                yield cells


def read_worksheets(path: str) -> list[Worksheet]:
    """The visible sheets that hold anything."""
    try:
        with open_bytes(path) as stream:
            book = CalamineWorkbook.from_filelike(io.BytesIO(stream.read()))
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in visible]
        return [Worksheet(sheet) for sheet in sheets if sheet.height]
    except (CalamineError, OSError) as error:
        raise InputError(
            f"{path} cannot be read as a workbook ({error}). If it is a zip file, unpack it; "
            "otherwise save its sheet again, as .xlsx without a password or as CSV."
        ) from None


def _text(value: object) -> str:
    """A cell as a spreadsheet shows it: every number is stored as a float, 7 as 7.0."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)
