"""Which column of a user's file is which."""

import re
from collections.abc import Sequence
from itertools import combinations
from unicodedata import normalize

import pyarrow as pa
import pyarrow.compute as pc

from dataset.common.errors import InputError
from dataset.roles import ROLES
from dataset.tables.delimited import Sheet

_ALIASES = {
    "source": "source sourceurl sourcepage from fromurl src head subject referringpageurl",
    "target": "destination destinationurl target targeturl targetpage to tourl dst dest tail "
    "object",
    "role": "role linkrole relation label class predicate",
    "text": "text anchor anchortext",
    "href": "href",
    "occurrence": "occurrence",
    "count": "count",
    "nofollow": "nofollow",
    "confidence": "confidence",
    "type": "type",
}
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")


def named(header: Sequence[str]) -> dict[str, int]:
    """Map our names to columns. Earlier aliases win: Screaming Frog's Target is a window."""
    plain = [re.sub(r"[\W_]", "", name.lower()) for name in header]
    found = {}
    for name, aliases in _ALIASES.items():
        if spelling := next((word for word in aliases.split() if word in plain), None):
            found[name] = plain.index(spelling)
    return found


def refuse_twins(header: Sequence[str], columns: dict[str, int], path: str) -> None:
    names = [name.strip().lower() for name in header]
    for index in columns.values():
        if names.count(names[index]) > 1:
            raise InputError(f"{path} has two columns named {header[index]!r}. Rename one.")


def stated(option: str, width: int, path: str) -> dict[str, int]:
    """Read ``--columns``."""
    names = [name.strip().lower() for name in option.split(",")]
    used = [name for name in names if name != "-"]
    known = {"source", "target"} <= set(used) <= {"source", "target", "role", "text"}
    if not known or len(set(used)) < len(used) or len(names) > width:
        raise InputError(
            f"--columns must name source and target, and may name role and text, among the {width} "
            f"columns of {path}, as in source,role,target; - skips a column."
        )
    return {name: index for index, name in enumerate(names) if name != "-"}


def guessed(sheet: Sheet) -> dict[str, int]:
    """Tell the columns of a file without a header by what they hold, or say why we cannot."""
    rows = [row for row in sheet.sample if len(row) == sheet.width]
    if sheet.width < 2:
        raise InputError(f"{sheet.path} has one column. An edge list needs a source and a target.")
    values = [{cell.strip() for cell in column} - {""} for column in zip(*rows, strict=True)]
    filled = [index for index, column in enumerate(values) if column]
    if len(filled) == 2:
        return dict(zip(("source", "target"), filled, strict=True))
    if len(filled) == 3 and (role := _role_column({index: values[index] for index in filled})):
        source, target = (index for index in filled if index not in role)
        return {"source": source, "target": target, "role": role[0]}
    raise InputError(
        f"{sheet.path} has {sheet.width} columns and no header that names a source and a target. "
        "Say what they hold with --columns, as in source,role,target or source,target,-"
    )


def _role_column(values: dict[int, set[str]]) -> list[int]:
    ours = [index for index, column in values.items() if {*map(str.lower, column)} <= {*ROLES}]
    if len(ours) == 1:
        return ours
    # Sources and targets are drawn from the same names, and roles from others.
    mixing = [(a, b) for a, b in combinations(values, 2) if values[a] & values[b]]
    others = [index for index in values if len(mixing) == 1 and index not in mixing[0]]
    return [index for index in others if not all(map(_NUMBER.fullmatch, values[index]))]


def is_unknown_header(sheet: Sheet, source: int, target: int) -> bool:
    """Whether the first row has words where the others have URLs or numbers."""

    def kind(row: list[str]) -> bool:
        return any("/" in cell or cell.strip().isdecimal() for cell in (row[source], row[target]))

    first, *rest = [row for row in sheet.sample if len(row) == sheet.width] or [[]]
    return bool(rest) and not kind(first) and all(map(kind, rest))


def clean_roles(column: pa.Array) -> pa.Array:
    """Our three roles in any case become themselves, others stay as written, blanks become null."""
    encoded = pc.dictionary_encode(column.cast(pa.string()))
    names = [name.strip() for name in encoded.dictionary.to_pylist()]
    typed = {name: normalize("NFKC", name).lower().rstrip(".") for name in names}
    cleaned = [typed[name] if typed[name] in ROLES else name or None for name in names]
    return pa.array(cleaned, pa.string()).take(encoded.indices)
