"""Which column of a user's table is which."""

import re
from collections.abc import Sequence
from itertools import combinations
from unicodedata import normalize

from dataset.common.errors import InputError
from dataset.roles import ROLES

Columns = dict[str, int]
"""The index of each column that we read, by our name for it."""

_ALIASES = {
    "source": "source sourceurl sourcepage from fromurl src head subject referringpageurl",
    "target": "destination destinationurl target targeturl targetpage to tourl dst dest tail "
    "object",
    "role": "role linkrole relation label class predicate",
    "text": "text anchor anchortext",
    "alt": "alttext",
    "href": "href",
    "fold": "fold",
    "occurrence": "occurrence",
    "count": "count",
    "confidence": "confidence",
    "nofollow": "nofollow",
    "follow": "follow",
    "rel": "rel",
    "ugc": "ugc",
    "sponsored": "sponsored",
    "followed_as": "followedas",
    "status": "statuscode targetstatus targethttpcode status",
    "redirects_to": "redirectsto",
}
_KNOWN_NAMES = {*" ".join(_ALIASES.values()).split(), "type", "weight"}
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")


def plain_name(name: str) -> str:
    """A column's or a type's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", normalize("NFKC", name).lower())


def is_known_name(cell: str) -> bool:
    """Whether a cell is a usual name for a column."""
    return plain_name(cell) in _KNOWN_NAMES


def named(header: Sequence[str]) -> Columns:
    """Find columns by their names. Earlier aliases win: Screaming Frog's Target is a window."""
    # "/source" and "?to" are pages.
    plain = ["" if re.search("[/?]", name) else plain_name(name) for name in header]
    found = {}
    for name, aliases in _ALIASES.items():
        if spelling := next((word for word in aliases.split() if word in plain), None):
            found[name] = plain.index(spelling)
    return found


def refuse_twins(header: Sequence[str], columns: Columns, path: str) -> None:
    """Refuse a header that has the name of a column that we read twice."""
    names = [name.strip().lower() for name in header]
    for index in columns.values():
        if names.count(names[index]) > 1:
            raise InputError(f"{path} has two columns named {header[index]!r}. Rename one.")


def stated(option: str, width: int, path: str) -> Columns:
    """Read ``--columns``."""
    names = [name.strip().lower() for name in option.split(",")]
    used = [name for name in names if name != "-"]
    allowed = _ALIASES.keys() - {"href", "occurrence", "alt"}
    known = {"source", "target"} <= set(used) <= allowed
    if not known or len(set(used)) < len(used) or len(names) > width:
        raise InputError(
            "--columns must name source and target, and may name role, text, nofollow and status, "
            f"among the {width} columns of {path}, as in source,role,target; - skips a column."
        )
    return {name: index for index, name in enumerate(names) if name != "-"}


def guessed(sample: list[list[str]], path: str) -> Columns:
    """Tell the columns of a file without a header by what they hold, or say why we cannot."""
    values = [{cell.strip() for cell in column} - {""} for column in zip(*sample, strict=True)]
    if len(values) < 2:
        raise InputError(f"{path} has one column. An edge list needs a source and a target.")
    filled = [index for index, column in enumerate(values) if column]
    if len(filled) == 2:
        return dict(zip(("source", "target"), filled, strict=True))
    if len(filled) == 3 and (role := _role_column({index: values[index] for index in filled})):
        source, target = (index for index in filled if index not in role)
        return {"source": source, "target": target, "role": role[0]}
    raise InputError(
        f"{path} has {len(values)} columns and no header that names a source and a target. "
        "Say what they hold with --columns, as in source,role,target or source,target,-"
    )


def _role_column(values: dict[int, set[str]]) -> list[int]:
    """The one column of three that holds roles, or none if that is not plain."""
    ours = [index for index, column in values.items() if {*map(plain_name, column)} <= {*ROLES}]
    if len(ours) == 1:
        return ours
    # Sources and targets are drawn from the same names, and roles from others.
    mixing = [(a, b) for a, b in combinations(values, 2) if values[a] & values[b]]
    others = [index for index in values if len(mixing) == 1 and index not in mixing[0]]
    return [index for index in others if not all(map(_NUMBER.fullmatch, values[index]))]
