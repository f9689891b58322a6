"""The user's corrections, as the index holds them."""

import re
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import dropwhile, takewhile

import pyarrow as pa

from dataset.graphs.corrections import Corrections, Rules
from dataset.labelling.overrides import STORED_COLUMNS, Override, apply_overrides
from dataset.queries.database import Database
from dataset.tables.labels import Labels, count_labels, match_page


@dataclass(frozen=True)
class SavedCorrections:
    """What the user's files hold. A label outranks a rule, and a rule outranks later ones."""

    labels: Labels = field(default_factory=dict)
    rules: list[Override] = field(default_factory=list)

    def __len__(self) -> int:
        return self.link_count + len(self.rules)

    @property
    def link_count(self) -> int:
        """How many single links are labelled."""
        return count_labels(self.labels)

    @property
    def slots(self) -> dict[str, str]:
        """The roles that the first rules give to whole slots. The index can change these."""
        leading = list(takewhile(is_slot_rule, self.rules))
        return {str(rule.slot): rule.role for rule in reversed(leading)}

    @property
    def other_rules(self) -> list[Override]:
        """The rest. They apply while the crawl is read, so a change needs a new index."""
        # A rule without a name is named by its place in the file, which a new slot rule shifts.
        rest = dropwhile(is_slot_rule, self.rules)
        return [replace(rule, name=re.sub(r":\d+$", ":unnamed", rule.name)) for rule in rest]

    def for_graphs(self, index: Database) -> Corrections:
        """The same for ``build``, which refuses labels of which none is in the crawl."""
        rules = Rules(partial(apply_overrides, self.rules), STORED_COLUMNS) if self.rules else None
        return Corrections(self.labels if count_corrected(index) else {}, rules)

    def describe(self, index: Database) -> str:
        """Those that apply to the crawl, such as "3 links and 1 slot". Empty if none does."""
        counts = {
            "link": count_corrected(index),
            "slot": index.value("SELECT count(*) FROM slot_corrections"),
            "rule": len(self.other_rules),
        }
        return " and ".join(f"{n:,} {kind}{'s' * (n > 1)}" for kind, n in counts.items() if n)


def is_slot_rule(rule: Override) -> bool:
    """Whether a slot is the rule's only condition."""
    return bool(rule.slot) and not (rule.css or rule.url or rule.text or rule.page)


def count_corrected(index: Database) -> int:
    """How many of the crawl's links have a label."""
    return int(index.value("SELECT count(*) FROM link_corrections"))


def change_corrections(index: Database, old: SavedCorrections, new: SavedCorrections) -> None:
    """Bring an index that holds the ``old`` labels and slots up to the ``new`` ones."""
    changed = {
        url: new.labels.get(url, {})
        for url in old.labels.keys() | new.labels.keys()
        if old.labels.get(url) != new.labels.get(url)
    }
    with index.transaction():
        if changed:
            _replace_labels(index, changed)
        if old.slots != new.slots:
            _replace_slots(index, new.slots)


def _replace_slots(index: Database, slots: dict[str, str]) -> None:
    roles = {"name": list(slots), "role": list(slots.values())}
    index.run("DELETE FROM slot_corrections")
    index.run(
        "INSERT INTO slot_corrections SELECT id, role FROM slots JOIN roles ON name = value",
        roles=pa.table(roles, pa.schema(dict.fromkeys(roles, pa.string()))),
    )


def _replace_labels(index: Database, labels: Labels) -> None:
    names = pa.table({"url": pa.array(list(labels), pa.string())})
    chosen = index.run("SELECT id, url FROM pages WHERE url IN (FROM names)", names=names)
    found = index.run(
        """SELECT id, source, href, target FROM labelled_links
           WHERE source IN (SELECT id FROM chosen)""",
        chosen=chosen,
    )
    pages = index.rows(
        """SELECT source, url, min(found.id) AS first,
                  list(coalesce(hrefs.value, urls.value) ORDER BY found.id) AS hrefs
           FROM found JOIN chosen ON chosen.id = source
           JOIN urls ON urls.id = target LEFT JOIN hrefs ON hrefs.id = href
           GROUP BY ALL""",
        found=found,
        chosen=chosen,
    )
    rows = [
        {"id": page["first"] + position, "source": page["source"], "role": role}
        for page in pages
        for position, role in match_page(labels[page["url"]], page["hrefs"]).items()
    ]
    index.run("DELETE FROM link_corrections WHERE source IN (SELECT id FROM chosen)", chosen=chosen)
    if rows:
        index.run("INSERT INTO link_corrections FROM matched", matched=pa.Table.from_pylist(rows))
