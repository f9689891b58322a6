"""How the lines of a text file divide into cells."""

import csv
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from dataset.common.errors import InputError

WHITESPACE = " "
COMMENT = r"^\s*[#%]([\s#%]|$)"
"""How a comment starts. ``#python`` and ``%7Eann`` are names."""

_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": WHITESPACE}
_SEPARATORS = ("\t", ",", ";", "|", WHITESPACE)
_HEADER_LINES = 30
_SNIFFED_LINES = 500
_LONG_LINE = 100_000  # the csv module refuses a cell that is not much longer
_QUOTED_CELL = re.compile(r'(?<![^\t\r\n])"(?:[^"]|"")*+"(?![^\t\r\n])')
_NETWORKX_LINE = re.compile(r"[^{]*[^{\s]([ \t,;|])\{('.*)?\}")
_URL_AFTER_SPACE = re.compile(r"[^\s,;|] +https?://")


@dataclass(frozen=True)
class Dialect:
    """A separator, and whether quotes enclose cells."""

    separator: str
    quoted: bool
    space_before_quote: bool = False
    networkx: bool = False
    """Whether each line ends in a dictionary, as ``networkx.write_edgelist`` writes it."""

    def rows(self, lines: Iterable[str], strict: bool = True) -> Iterator[tuple[int, list[str]]]:
        """Yield each row's cells, after the number of lines that come before the row."""
        if not self.quoted:
            separator = None if self.separator == WHITESPACE else self.separator
            for number, line in enumerate(lines):
                yield number, line.rstrip("\r\n").split(separator, 2 if self.networkx else -1)
            return
        reader = csv.reader(
            lines, delimiter=self.separator, skipinitialspace=self.space_before_quote, strict=strict
        )
        before = 0
        for cells in reader:
            yield before, cells
            before = reader.line_num

    def sample(self, lines: Iterable[str], size: int) -> list[tuple[int, list[str]]]:
        """The first rows that are not empty, with very long cells cut short."""
        plain = f'[^"\r\n{re.escape(self.separator)}]'
        long_cell = re.compile(f"((?<!{plain}){plain}{{1000}}){plain}+")
        short = (long_cell.sub(r"\1", line) if len(line) > _LONG_LINE else line for line in lines)
        rows: list[tuple[int, list[str]]] = []
        with suppress(csv.Error):  # the whole file's reader says what is wrong, if anything is
            filled = (row for row in self.rows(short, strict=False) if "".join(row[1]).strip())
            rows.extend(islice(filled, size))
        return rows


def find_dialect(
    lines: list[str], separator: str | None, is_header: Callable[[list[str]], bool]
) -> Dialect:
    """Take the separator from ``--separator``, else from a known header, else from the data."""
    data = [line.strip("\r\n") for line in lines[:_SNIFFED_LINES] if line.strip()]
    data = [line for line in data if not re.match(COMMENT, line)]
    stated = separator and _parse_separator(separator)
    dictionaries = [_NETWORKX_LINE.fullmatch(line) for line in data]
    if dictionaries and dictionaries[0] and all(dictionaries):
        return Dialect(stated or dictionaries[0][1], quoted=False, networkx=True)
    mark = stated or _separator_of_header(data, is_header) or _separator_of_data(data)
    # Tab-separated files quote only if a spreadsheet wrote them; in others a quote is a character.
    if mark == "\t":
        return Dialect(mark, quoted=bool(_QUOTED_CELL.search("".join(lines))))
    if mark == WHITESPACE:  # as R's write.table quotes
        return Dialect(mark, quoted=all(line.startswith('"') for line in data))
    return Dialect(mark, quoted=True, space_before_quote=any(f'"{mark} "' in line for line in data))


def _parse_separator(option: str) -> str:
    separator = _NAMED_SEPARATORS.get(option.lower(), option)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise InputError(f"--separator takes one character, tab or space, not {option!r}.")
    return separator


def _separator_of_header(lines: list[str], is_header: Callable[[list[str]], bool]) -> str | None:
    for mark in _SEPARATORS[:-1]:  # any sentence with "from" and "to" would pass for a header
        if any(is_header(line.split(mark)) for line in lines[:_HEADER_LINES]):
            return mark
    return None


def _separator_of_data(lines: list[str]) -> str:
    """DuckDB's sniffer decides, but it knows no spaces, and prefers a URL's comma to a tab."""
    below_titles = lines[len(lines) // 2 :]
    mark = "\t" if all("\t" in line for line in below_titles) else _sniff(lines)
    if mark is None:
        return WHITESPACE
    spaced = any(mark not in line for line in lines) or all(map(_URL_AFTER_SPACE.search, lines))
    return WHITESPACE if spaced and _even_words(lines) else mark


def _even_words(lines: list[str]) -> bool:
    """Whether white space divides every line into the same number of cells, two or more."""
    widths = {len(line.split()) for line in lines}
    return len(widths) == 1 and widths != {1}


def _sniff(lines: list[str]) -> str | None:
    """The separator that DuckDB finds, or None if it finds a single column."""
    import duckdb  # slow to import, and needless for Parquet and for a known header

    query = """SELECT Delimiter, len(Columns) FROM sniff_csv(?, header = false, quote = '"',
        all_varchar = true, null_padding = true, strict_mode = false, parallel = false)"""
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(config={"threads": 1}) as engine:
        (sample := Path(folder, "sample.csv")).write_text("\n".join(lines) + "\n", "utf-8")
        try:
            ((mark, width),) = engine.execute(query, [str(sample)]).fetchall()
        except duckdb.Error:
            return None
    return str(mark) if width > 1 else None
