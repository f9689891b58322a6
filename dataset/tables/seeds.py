"""Lists of seed URLs, as users type them or save them from a spreadsheet."""

import csv
import re
from collections.abc import Iterable

from dataset.common.errors import InputError
from dataset.tables.dialect import Dialect
from dataset.tables.text import first_bytes, read_head
from dataset.tables.workbook import SIGNATURES, read_worksheets

_HEADING = r"(?i:url|address|seed|page|link)s?"
_URL = re.compile(r"(?i)(?:^|\s)(https?://\S+)")
_LIKE_A_HOST = re.compile(r"[\w-]+(\.[\w-]+)+(:\d+)?(/\S*)?|\w+:/+\S*")


def read_seed_list(path: str) -> list[str]:
    """The first URL of each row. Headers, titles, comments and other columns are passed over."""
    seeds = []
    for row in _rows(path):
        cells = [cell.strip() for cell in row if cell.strip()]
        if not cells or cells[0].startswith("#"):
            continue
        if found := next(filter(None, map(_URL.search, cells)), None):
            seeds.append(found[1])
        elif _LIKE_A_HOST.fullmatch(cells[0]):
            shown = cells[0].rpartition("@")[2]  # without a password
            raise InputError(
                f"The seed {shown!r} in {path} is not a URL. It must start with http:// or https://."
            )
    if not seeds:
        raise InputError(f"{path} lists no http or https URL.")
    return seeds


def _rows(path: str) -> Iterable[list[str]]:
    if first_bytes(path, 4) in SIGNATURES:
        return [row for sheet in read_worksheets(path) for row in sheet.rows()]
    lines = [line for line in read_head(path, size=None).lines if not line.startswith("#")]
    mark = next((mark for mark in "\t,;|" if _separates(mark, lines)), "\t")
    try:
        return [cells for _, cells in Dialect(mark, quoted=True).rows(lines)]
    except csv.Error as error:
        raise InputError(f"{path} cannot be read ({error}). Check its quotes.") from None


def _separates(mark: str, lines: list[str]) -> bool:
    """Whether a mark separates cells. A comma or a semicolon may also be part of a URL."""
    listed = [line for line in lines if "://" in line]
    if any(re.match(rf'\s*"?{_HEADING}"?\s*[{mark}]', line) for line in lines):
        return True
    if not all(mark in line for line in listed):
        return False
    if any(mark in line for line in lines if "://" not in line) and len(listed) > 1:
        return True
    ends_url = re.compile(rf'[{mark}]([\s"]|https?://|$)|"[{mark}]').search
    in_query = re.compile(rf"://[^{mark}]*\?").search
    return all(map(ends_url, listed)) or (len(listed) > 1 and not all(map(in_query, listed)))
