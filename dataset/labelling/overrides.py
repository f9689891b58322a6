"""A user's own rules, which overrule the built-in ones."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from dataset.common.errors import InputError
from dataset.labelling.extract import Found
from dataset.pages.document import Document
from dataset.roles import ROLES

_CONDITIONS = ("css", "url", "text", "page")
_KEYS = ("role", "name", *_CONDITIONS)


@dataclass(frozen=True)
class Override:
    """Gives ``role`` to the links that meet all of its conditions."""

    name: str
    role: str
    css: str | None
    url: re.Pattern[str]
    text: re.Pattern[str]
    page: re.Pattern[str]

    def matches(self, document: Document, found: Found) -> Iterator[int]:
        if not self.page.search(document.url):
            return
        selected = None
        if self.css:
            query = f":is({self.css}), :is({self.css}) :is(a, area)"
            selected = {node.mem_id for node in document.tree.css(query)}
        for index, node in enumerate(found.nodes):
            if (
                (selected is None or node.mem_id in selected)
                and self.url.search(found.target[index])
                and self.text.search(found.text[index])
            ):
                yield index


def parse_overrides(text: str, origin: str) -> list[Override]:
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{origin} is not valid TOML: {error}. Put patterns in 'single quotes'."
        ) from None
    rules = tables.pop("rule", [])
    if tables or not isinstance(rules, list) or not all(isinstance(rule, dict) for rule in rules):
        raise InputError(f"{origin} may hold only rules, each under its own [[rule]] line.")
    return [_override(rule, number, origin) for number, rule in enumerate(rules, 1)]


def _override(written: dict[str, Any], number: int, origin: str) -> Override:
    where = f"{origin}, rule {number}"
    rule = {key.lower(): value for key, value in written.items()}
    for key, value in rule.items():
        if key not in _KEYS or not isinstance(value, str):
            raise InputError(
                f"{where}: {key!r} is not one of {', '.join(_KEYS)} with a text value."
            )
    role = rule.get("role", "").strip().lower()
    if role not in ROLES:
        raise InputError(f"{where}: role must be one of {', '.join(ROLES)}, not {role!r}.")
    if not any(rule.get(key) for key in _CONDITIONS):
        raise InputError(f"{where} needs at least one of {', '.join(_CONDITIONS)}.")
    try:
        if rule.get("css"):
            LexborHTMLParser("").css(rule["css"])
        return Override(
            f"user:{rule.get('name') or number}",
            role,
            rule.get("css"),
            re.compile(rule.get("url", "")),
            re.compile(rule.get("text", ""), re.IGNORECASE),
            re.compile(rule.get("page", "")),
        )
    except SelectolaxError:
        raise InputError(f"{where}: {rule['css']!r} is not a CSS selector.") from None
    except re.error as error:
        raise InputError(
            f"{where}: {error.pattern!r} is not a regular expression: {error}."
        ) from None
