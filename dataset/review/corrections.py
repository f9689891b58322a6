"""The user's corrections: a label file for single links, and a rules file for whole slots.

The files are the only record, and are the user's. Each change reads them afresh under a lock and
keeps whatever the user has added: columns, rules and comments.
"""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pyarrow as pa
from filelock import FileLock

from dataset.common.errors import InputError
from dataset.common.files import atomic
from dataset.labelling.overrides import parse_overrides, text_of
from dataset.queries.corrections import SavedCorrections, is_slot_rule
from dataset.queries.links import Link
from dataset.storage.crawl import Crawl
from dataset.tables.labels import Labels, match_page, occurrences, read_label_table, read_labels
from dataset.tables.writing import table_writer
from dataset.urls import page_url

_COLUMNS = ("source", "href", "occurrence", "text", "role")
_RULE_START = re.compile(r"^(?=[ \t]*\[\[)", re.MULTILINE)
_NO_COMMENT = re.compile(r"^(?![ \t]*#).*\n?", re.MULTILINE)

LinkName = tuple[str, str, int]
"""A link as a label file names it: by source, href and occurrence."""


@dataclass(frozen=True)
class CorrectionFiles:
    """A folder with ``labels.csv`` and ``rules.toml``, made at the first correction."""

    folder: Path

    @classmethod
    def beside(cls, crawl: Crawl) -> Self:
        """The default place. It is outside the crawl, so that it outlasts the crawl."""
        root = Path(crawl.root)
        return cls((root.parent if crawl.local else Path.cwd()) / f"{root.name}-corrections")

    @property
    def labels(self) -> Path:
        return self.folder / "labels.csv"

    @property
    def rules(self) -> Path:
        return self.folder / "rules.toml"

    def stamp(self) -> list[tuple[int, int, int]]:
        """Changes whenever either file does, by whichever program."""
        stats = [path.stat() for path in (self.labels, self.rules) if path.exists()]
        return [(stat.st_ino, stat.st_mtime_ns, stat.st_size) for stat in stats]

    def read(self) -> SavedCorrections:
        """What the files hold now."""
        labels = read_labels([self.labels], allow_empty=True) if self.labels.exists() else {}
        return SavedCorrections(labels, parse_overrides(self._rules_text(), str(self.rules)))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep a second server from changing the files between our reading and our writing."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / ".lock"):
            yield

    def set_link(self, page: Sequence[Link], link: Link, role: str | None) -> None:
        """Label one of a page's links, or take its label away."""
        hrefs = [one.href for one in page]
        sheet = _LabelSheet(self.labels)
        # A spreadsheet may have respelled the href in the row that labels this link.
        names = [
            (source, href, occurrence)
            for source, href, occurrence in sheet.rows
            if source == link.source
            and link.position in match_page({(href, occurrence): ""}, hrefs)
        ]
        for name in names or [(link.source, *list(occurrences(hrefs))[link.position])]:
            sheet.set(name, link.text, role)
        sheet.save()

    def add_labels(self, labels: Labels) -> None:
        """Add labels, which overrule those that the file has for the same links."""
        sheet = _LabelSheet(self.labels)
        for source, roles in labels.items():
            for (href, occurrence), role in roles.items():
                sheet.set((source, href, occurrence), "", role)
        sheet.save()

    def set_slot(self, slot: str, role: str | None) -> None:
        """Put a slot's rule at the top of the file, where it wins, or take the rule away."""
        preamble, *blocks = _RULE_START.split(self._rules_text())
        if tomllib.loads(preamble):
            raise InputError(f"Give each rule in {self.rules} a [[rule]] line of its own.")
        kept = [
            _NO_COMMENT.sub("", block) if self._slot_of(block) == slot else block
            for block in blocks
        ]
        quoted = json.dumps(slot, ensure_ascii=False).replace("\x7f", r"\u007f")
        new = f'[[rule]]\nname = "review"\nslot = {quoted}\nrole = "{role}"\n\n' if role else ""
        with atomic(self.rules) as draft:
            draft.write_text("".join([new, preamble, *kept]), "utf-8")

    def _slot_of(self, block: str) -> str | None:
        """The slot of the rule that a part of the file holds, if that is its only condition."""
        rules = parse_overrides(block, str(self.rules))
        return next((rule.slot for rule in rules if is_slot_rule(rule)), None)

    def _rules_text(self) -> str:
        return text_of(self.rules) if self.rules.exists() else ""


class _LabelSheet:
    """The rows of a label file, with all of their columns."""

    def __init__(self, path: Path) -> None:
        self._path = path
        table = read_label_table(path) if path.exists() else pa.table({})
        self._header = table.column_names + [c for c in _COLUMNS if c not in table.column_names]
        self._at = {name: self._header.index(name) for name in _COLUMNS}
        self._cells = [
            [*row, *[""] * (len(self._header) - len(row))]
            for row in zip(*(column.to_pylist() for column in table.columns), strict=True)
        ]
        self.rows: dict[LinkName, list[list[str]]] = {}
        for row in self._cells:
            source, href, occurrence = (row[self._at[name]] for name in _COLUMNS[:3])
            number = int(re.split(r"\D", occurrence.strip())[0] or 0)
            self.rows.setdefault((page_url(source) or "", href, number), []).append(row)

    def set(self, name: LinkName, text: str, role: str | None) -> None:
        if role and name not in self.rows:
            cells = dict(zip(_COLUMNS, [*map(str, name), text, role], strict=True))
            self._cells.append(row := [cells.get(column, "") for column in self._header])
            self.rows[name] = [row]
        for row in self.rows.get(name, []):
            row[self._at["role"]] = role or ""
            # A row with a note of the user's stays; its blank role makes it no label.
            if not role and not any(
                cell for at, cell in enumerate(row) if at not in self._at.values()
            ):
                row.clear()

    def save(self) -> None:
        rows = list(filter(None, self._cells))
        columns = [
            pa.array([row[at] for row in rows], pa.string()) for at in range(len(self._header))
        ]
        table = pa.table(columns, names=self._header)
        with atomic(self._path) as draft:
            named = draft.with_suffix(".csv")  # the writer takes its format from the name
            with table_writer(named, table.schema, bom=True) as write:
                write(table)
            named.replace(draft)
