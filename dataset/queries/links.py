"""Find, count and describe links."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

from dataset.queries.database import Database
from dataset.roles import ROLES

PAGE_SIZE = 50
ORDERS = {"confidence": "(confidence::BIGINT << 40) + id", "position": "id"}
"""Each order is one number per link, so that a list continues from a number and not an offset."""

STRING_TABLES = {
    "source": "urls",
    "target": "urls",
    "href": "hrefs",
    "text": "texts",
    "rule": "rules",
    "slot": "slots",
}
"""The table that holds the strings of each numbered column."""


class Link(NamedTuple):
    """A link as it stands after the user's corrections."""

    id: int
    source: str
    position: int
    href: str
    target: str
    text: str
    role: str
    labelled: str
    """The role that the labeller gave."""
    rule: str
    confidence: int
    slot: str | None
    corrected_link: bool
    corrected_slot: bool

    @property
    def corrected(self) -> bool:
        return self.corrected_link or self.corrected_slot


def _named(table: str, name: str) -> str:
    return f"(SELECT id FROM {table} WHERE value = ${name})"


def holds(column: str, name: str) -> str:
    """SQL for whether a column holds what was typed, given the ``search_parameters`` of a name."""
    return f"({column} ILIKE ${name} ESCAPE '^' OR contains({column}, ${name}_encoded))"


def search_parameters(name: str, typed: str) -> dict[str, str | None]:
    """A search ignores letter case, and finds the percent signs with which a URL is stored."""
    encoded = quote(typed, safe="/:?=&%#+,;@")
    pattern = re.sub("[%_^]", r"^\g<0>", typed)
    return {name: f"%{pattern}%", f"{name}_encoded": None if encoded == typed else encoded}


def _bitmap(index: Database, table: str, column: str, typed: str) -> bytes:
    """A bit for each id, set where its string matches. Unlike a join, it is quick for any share."""
    size = 8 * (index.value(f"SELECT coalesce(max(id), 0) FROM {table}") // 8 + 1)
    sql = f"""SELECT bitstring_agg(id, 0, {size - 1})::BLOB FROM {table}
              WHERE {holds(column, "typed")}"""
    return index.value(sql, **search_parameters("typed", typed)) or bytes(size // 8)


_SEARCHED = {"text": ("texts", "value"), "target": ("urls", "value"), "page": ("pages", "url")}
_CONDITIONS = {
    "text": "get_bit($text::BLOB::BIT, text) = 1",
    "target": "get_bit($target::BLOB::BIT, target) = 1",
    "page": "get_bit($page::BLOB::BIT, source) = 1",
    "role": "role = $role::role",
    "rule": f"rule = {_named('rules', 'rule')}",
    "slot": f"slot = {_named('slots', 'slot')}",
    "least": "confidence >= $least",
    "most": "confidence <= $most",
    "corrected": "(corrected_link OR corrected_slot) = $corrected",
    "on": f"source = {_named('urls', 'on')}",
    "to": """
        target IN (SELECT id FROM url_pages WHERE merged = merged_page($to))
        AND source NOT IN (SELECT id FROM url_pages WHERE merged = merged_page($to))""",
    "through": f"target IN (SELECT id FROM url_pages WHERE page = {_named('urls', 'through')})",
}


@dataclass(frozen=True)
class Filter:
    """Conditions on links, all of which must hold. None is no condition."""

    text: str | None = None
    target: str | None = None
    page: str | None = None
    """These three are searched for, in any letter case."""
    role: str | None = None
    rule: str | None = None
    slot: str | None = None
    least: int | None = None
    most: int | None = None
    """The bounds of the confidence, in percent."""
    corrected: bool | None = None
    on: str | None = None
    """The URL of the one page that holds the links."""
    to: str | None = None
    """A page that the links reach from other pages, under any of its URLs."""
    through: str | None = None
    """A URL that the links request, wherever it then leads."""

    def sql(self, index: Database) -> tuple[str, dict[str, object]]:
        """The condition on the view ``links``, and its parameters."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        condition = " AND ".join(_CONDITIONS[name] for name in given) or "true"
        for name in given.keys() & _SEARCHED:
            given[name] = _bitmap(index, *_SEARCHED[name], given[name])
        return condition, given


@dataclass(frozen=True)
class Listing:
    """One screen of the links that match a filter."""

    ids: list[int]
    roles: dict[str, int]
    """All the matches, by role."""
    before: int
    """How many matches come before this screen."""
    bounds: tuple[int, int] | None
    """The sort keys of this screen's first and last link."""


def count_roles(index: Database, wanted: Filter) -> dict[str, int]:
    """How many links match, by role."""
    condition, parameters = wanted.sql(index)
    sql = f"SELECT role, count(*) AS links FROM links WHERE {condition} GROUP BY role"
    counts = {row["role"]: row["links"] for row in index.rows(sql, **parameters)}
    return {role: counts.get(role, 0) for role in ROLES}


def list_links(
    index: Database, wanted: Filter, order: str, after: int | None, before: int | None
) -> Listing:
    """The screen after one sort key, or before one. A single pass both counts and lists."""
    condition, parameters = wanted.sql(index)
    if before is None:
        screen, earlier = f"min(key, {PAGE_SIZE}) FILTER (key > $key)", "key <= $key"
        parameters["key"] = -1 if after is None else after
    else:
        screen, earlier = f"max(key, {PAGE_SIZE}) FILTER (key < $key)", "key < $key"
        parameters["key"] = before
    counts = ", ".join(f"count(*) FILTER (role = '{role}') AS {role}" for role in ROLES)
    [found] = index.rows(
        f"""SELECT {screen} AS keys, count(*) FILTER ({earlier}) AS earlier, {counts}
            FROM (SELECT {ORDERS[order]} AS key, role FROM links WHERE {condition})""",
        **parameters,
    )
    keys = sorted(found["keys"] or [])
    return Listing(
        [key % (1 << 40) for key in keys],
        {role: found[role] for role in ROLES},
        found["earlier"] - (0 if before is None else len(keys)),
        (keys[0], keys[-1]) if keys else None,
    )


def first_by_role(index: Database, wanted: Filter, size: int) -> tuple[dict[str, int], list[Link]]:
    """How many links match by role, and the first few in each role, suggestions first."""
    condition, parameters = wanted.sql(index)
    groups = index.rows(
        f"""SELECT role, count(*) AS links, min(id, {size}) AS ids FROM links WHERE {condition}
            GROUP BY role ORDER BY role != 'suggestion', role""",
        **parameters,
    )
    counts = dict.fromkeys(ROLES, 0) | {group["role"]: group["links"] for group in groups}
    return counts, get_links(index, [number for group in groups for number in group["ids"]])


def get_links(index: Database, ids: Sequence[int]) -> list[Link]:
    """The links with these ids, in the same order."""
    if not ids:
        return []
    found = _describe(index, "id IN (SELECT unnest($ids::BIGINT[]))", ids=list(ids))
    by_id = {link.id: link for link in found}
    return [by_id[number] for number in ids if number in by_id]


def links_on(index: Database, url: str) -> list[Link]:
    """All the links of one page, in order."""
    condition, parameters = Filter(on=url).sql(index)
    return _describe(index, condition, **parameters)


def _describe(index: Database, condition: str, **parameters: object) -> list[Link]:
    """Find the links first and then look up their strings, so that no large table is hashed."""
    found = index.run(f"SELECT * FROM links WHERE {condition} ORDER BY id", **parameters)
    columns = {name: found[name].to_pylist() for name in Link._fields}
    for name, table in STRING_TABLES.items():
        ids = list(set(columns[name]) - {None})
        sql = f"SELECT id, value FROM {table} WHERE id IN (SELECT unnest($ids::INTEGER[]))"
        strings = {row["id"]: row["value"] for row in index.rows(sql, ids=ids)} if ids else {}
        columns[name] = [strings.get(number) for number in columns[name]]
    hrefs = zip(columns["href"], columns["target"], strict=True)
    columns["href"] = [target if href is None else href for href, target in hrefs]
    return list(map(Link, *columns.values()))


def rule_counts(index: Database) -> dict[str, dict[str, int]]:
    """The links that each rule decided, by the role that it gave. The commonest rule is first."""
    rules: dict[str, dict[str, int]] = {}
    for row in index.rows("""
        SELECT value, role, links FROM rule_sizes JOIN rules ON id = rule
        ORDER BY sum(links) OVER (PARTITION BY rule) DESC, value"""):
        rules.setdefault(row["value"], dict.fromkeys(ROLES, 0))[row["role"]] = row["links"]
    return rules
