"""A user's own rules, which overrule the built-in ones."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from selectolax.lexbor import LexborHTMLParser, SelectolaxError
from w3lib.encoding import html_to_unicode

from dataset.common.errors import InputError
from dataset.labelling.extract import Found
from dataset.pages.document import Document
from dataset.roles import ROLES

if TYPE_CHECKING:
    import pyarrow as pa

USER_PREFIX = "user:"
STORED_COLUMNS = ("source", "target", "text", "slot", "role")
"""What ``apply_overrides`` needs of a table of links."""

_CONDITIONS = ("slot", "css", "url", "text", "page")
_KEYS = ("role", "name", *_CONDITIONS)


@dataclass(frozen=True)
class Override:
    """Gives ``role`` to the links that meet all of its conditions."""

    name: str
    role: str
    slot: str | None
    css: str | None
    url: re.Pattern[str] | None
    text: re.Pattern[str] | None
    page: re.Pattern[str] | None

    def applies(self, source: str, target: str, text: str, slot: str | None) -> bool:
        """Whether a link meets the conditions other than ``css``."""
        return bool(
            self.slot in (None, slot)
            and (not self.page or self.page.search(source))
            and (not self.url or self.url.search(target))
            and (not self.text or self.text.search(text))
        )

    def matches(self, document: Document, found: Found) -> Iterator[int]:
        """The positions of the links of a page that meet all the conditions."""
        if self.slot and self.slot not in found.slot:
            return
        selected = None
        if self.css:
            query = f":is({self.css}), :is({self.css}) :is(a, area)"
            selected = {node.mem_id for node in document.tree.css(query)}
        for at, node in enumerate(found.nodes):
            if (selected is None or node.mem_id in selected) and self.applies(
                document.url, found.target[at], found.text[at], found.slot[at]
            ):
                yield at


def deciding_overrides(overrides: Sequence[Override], links: "pa.Table") -> dict[int, Override]:
    """The first rule that applies to each stored link that has one, by row."""
    if selector := next((override for override in overrides if override.css), None):
        raise InputError(
            f"The rule {selector.name.removeprefix(USER_PREFIX)!r} has a css condition, which "
            "needs the pages. Give it to `linkroles ingest` or `linkroles crawl`, or name a slot."
        )
    rows = list(zip(*(links[name].to_pylist() for name in STORED_COLUMNS[:4]), strict=True))
    candidates = {
        slot: [override for override in overrides if override.slot in (None, slot)]
        for slot in {row[-1] for row in rows}
    }
    deciding = {}
    for at, row in enumerate(rows):
        for override in candidates[row[-1]]:
            if override.applies(*row):
                deciding[at] = override
                break
    return deciding


def apply_overrides(overrides: Sequence[Override], links: "pa.Table") -> "pa.Table":
    """Stored links with the roles that a user's rules give, and their rules and confidences."""
    deciding = deciding_overrides(overrides, links) if overrides else {}
    if not deciding:
        return links
    columns = {
        n: links[n].to_pylist() for n in ("role", "rule", "confidence") if n in links.schema.names
    }
    for at, override in deciding.items():
        given = {"role": override.role, "rule": override.name, "confidence": 1.0}
        for name, values in columns.items():
            values[at] = given[name]
    held = dict(zip(links.column_names, links.columns, strict=True))
    return links.from_pydict(held | columns, links.schema)


def text_of(path: str | Path) -> str:
    """A user's rules or weights file as text."""
    return html_to_unicode("text/plain; charset=utf-8", Path(path).read_bytes())[1]


def read_overrides(path: str | Path) -> list[Override]:
    """The rules of a file that give roles, in order."""
    return parse_overrides(text_of(path), str(path))


def parse_overrides(text: str, origin: str) -> list[Override]:
    """The rules that give roles, from the text of the file ``origin``."""
    return [
        _override(rule, number, f"{origin}, rule {number}")
        for number, rule in enumerate(_rules(text, origin), 1)
        if "role" in rule or not rule.get("fetch")
    ]


def parse_fetch_patterns(text: str, origin: str) -> list[re.Pattern[str]]:
    """The ``url`` patterns of the rules that say ``fetch = true``."""
    patterns = []
    for number, rule in enumerate(_rules(text, origin), 1):
        if rule.get("fetch"):
            where = f"{origin}, rule {number}"
            pattern = _pattern(rule, "url", where)
            if pattern is None or len(rule.keys() & _CONDITIONS) > 1:
                raise InputError(f"{where}: fetch goes with a url pattern, and no other condition.")
            patterns.append(pattern)
    return patterns


def _rules(text: str, origin: str) -> list[dict[str, Any]]:
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{origin} is not valid TOML: {error}. Put patterns in 'single quotes'."
        ) from None
    written = tables.pop("rule", [])
    if tables or not isinstance(written, list) or not all(isinstance(r, dict) for r in written):
        raise InputError(f"{origin} may hold only rules, each under its own [[rule]] line.")
    rules = [{key.lower(): value for key, value in rule.items()} for rule in written]
    for number, rule in enumerate(rules, 1):
        for key, value in rule.items():
            if not (
                isinstance(value, bool)
                if key == "fetch"
                else key in _KEYS and isinstance(value, str)
            ):
                raise InputError(
                    f"{origin}, rule {number}: {key!r} is not one of {', '.join(_KEYS)} with a "
                    "text value, nor fetch with true or false."
                )
    return rules


def _override(rule: dict[str, str], number: int, where: str) -> Override:
    role = rule.get("role", "").strip().lower()
    if role not in ROLES:
        raise InputError(f"{where}: role must be one of {', '.join(ROLES)}, not {role!r}.")
    if not any(rule.get(key, "").strip() for key in _CONDITIONS):
        raise InputError(f"{where} needs at least one of {', '.join(_CONDITIONS)}.")
    try:
        if rule.get("css"):
            LexborHTMLParser("").css(rule["css"])
    except SelectolaxError:
        raise InputError(f"{where}: {rule['css']!r} is not a CSS selector.") from None
    return Override(
        name=f"{USER_PREFIX}{rule.get('name') or number}",
        role=role,
        slot=" ".join(rule.get("slot", "").split()) or None,
        css=rule.get("css") or None,
        url=_pattern(rule, "url", where),
        text=_pattern(rule, "text", where, re.IGNORECASE),
        page=_pattern(rule, "page", where),
    )


def _pattern(rule: dict[str, str], key: str, where: str, flags: int = 0) -> re.Pattern[str] | None:
    try:
        return re.compile(rule[key], flags) if rule.get(key) else None
    except re.error as error:
        raise InputError(f"{where}: {rule[key]!r} is not a regular expression: {error}.") from None
