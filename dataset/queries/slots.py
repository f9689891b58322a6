"""Slots: the places in a site's template, each with the links that stand there."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from dataset.queries.database import Database
from dataset.queries.links import Link, get_links
from dataset.roles import ROLES

PAGE_SIZE = 20
ORDERS = {"size": "links", "doubt": "expected_errors"}


@dataclass(frozen=True)
class Slot:
    """A slot's links, and what correcting all of them would change."""

    name: str
    pages: int
    rule: str
    """The rule that decided most of its links."""
    roles: dict[str, int]
    """Its links by their present role."""
    changes: dict[str, int]
    """For each role, how many links would change if the slot were given it."""
    correction: str | None
    examples: list[Link]


def count_slots(index: Database) -> int:
    """How many slots the crawl has. One of format 1 has none."""
    return int(index.value("SELECT count(*) FROM slot_sizes"))


def list_slots(index: Database, order: str, start: int) -> list[str]:
    """The names of one screen of slots. Those that the user has settled come last."""
    sql = f"""
        SELECT value FROM slot_sizes JOIN slots ON id = slot
        ORDER BY slot IN (SELECT slot FROM slot_corrections), {ORDERS[order]} DESC, slot
        LIMIT {PAGE_SIZE} OFFSET $start"""
    return [row["value"] for row in index.rows(sql, start=start)]


def get_slots(index: Database, names: Sequence[str]) -> list[Slot]:
    """Those of the named slots that the crawl has, in the same order."""
    chosen = index.run(
        """SELECT slots.value AS name, slot_sizes.*, rules.value AS rule, role AS correction
           FROM slots JOIN slot_sizes ON slots.id = slot JOIN rules ON rules.id = commonest_rule
           LEFT JOIN slot_corrections USING (slot)
           WHERE slots.value IN (SELECT name FROM names)""",
        names=pa.table({"name": pa.array(names, pa.string())}),
    )
    groups = index.rows(
        """SELECT slot, role, corrected_link, count(*) AS links FROM links
           WHERE slot IN (SELECT slot FROM chosen) GROUP BY ALL""",
        chosen=chosen,
    )
    rows = chosen.to_pylist()
    example_ids = {number for row in rows for number in row["examples"]}
    examples = get_links(index, sorted(example_ids))
    slots = {}
    for row in rows:
        own = [group for group in groups if group["slot"] == row["slot"]]
        free = [group for group in own if not group["corrected_link"]]
        slots[row["name"]] = Slot(
            row["name"],
            row["pages"],
            row["rule"],
            {role: sum(one["links"] for one in own if one["role"] == role) for role in ROLES},
            {role: sum(one["links"] for one in free if one["role"] != role) for role in ROLES},
            row["correction"],
            [link for link in examples if link.slot == row["name"]],
        )
    return [slots[name] for name in names if name in slots]
