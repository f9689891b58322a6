"""A crawl's record of how it was made, and of which files in its folder are its own."""

import hashlib
import json
import re
import secrets
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Self

FORMAT_VERSION = 2
MANIFEST = "crawl.json"
PROGRESS = "inputs"
"""The folder in which an ingest notes the sources that it has read. Its files are not parts."""

_EXTENSIONS = {"archive": ".warc.gz", PROGRESS: ".json"}
_FORMAT_1_TABLES = ("links", "pages", "steps", "archive", PROGRESS)
_FORMAT_1_PART = re.compile(r"([0-9a-f]{16}-)?\d{7}|(\d{6}-|revisits-\d{5}-)?\d{6}")


@dataclass(frozen=True)
class Manifest:
    """The content of ``crawl.json``.

    A file's name ends in a hash of its table's key and its part. So the manifest tells our files
    from any others without listing them, and many workers can add parts at once.
    """

    command: str
    """``crawl`` or ``ingest``."""
    identity: dict[str, Any]
    """The input and options that a later run must share in order to add to this crawl."""
    seeds: list[str] = field(default_factory=list)
    archives: list[str] = field(default_factory=list)
    """The archives or saved pages that it was read from, as absolute paths or URIs."""
    revision: str = ""
    """The version of whatever else decides the rows. If it changes, the input is read again."""
    facts: dict[str, Any] = field(default_factory=dict)
    """What readers should be told of the crawl, such as how it ended."""
    created: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    """Tells this crawl from another of the same input. Extending or relabelling keeps it."""
    finished: bool = False
    """Whether the run that began the crawl has reached its end."""
    forced: bool = False
    """Whether that run had ``--force``, which then resumes it instead of starting again."""
    key: str = ""
    table_keys: dict[str, str] = field(default_factory=dict)
    """The keys of the tables that have been rewritten."""
    format: int = FORMAT_VERSION

    @classmethod
    def parse(cls, text: bytes) -> Self:
        """Read a stored manifest of any format, or raise ``ValueError`` or ``TypeError``."""
        fields = dict(json.loads(text))
        if fields.get("format", 0) > FORMAT_VERSION:
            return cls("", {}, format=fields["format"])
        if fields.get("format") == 1:
            fields |= {"id": _digest(text.decode()), "finished": True}
        manifest = cls(**fields)
        texts = [manifest.command, manifest.created, *manifest.seeds, *manifest.archives]
        tables = [manifest.identity, manifest.facts, manifest.table_keys]
        if "format" not in fields or {*map(type, texts)} != {str} or {*map(type, tables)} != {dict}:
            raise ValueError("not a manifest")
        return manifest

    def dump(self) -> bytes:
        """The stored form."""
        return json.dumps(asdict(self), indent=2).encode()

    def differences(self, wanted: "Manifest") -> list[str]:
        """What keeps a run with the ``wanted`` manifest from adding to this crawl."""
        if self.command != wanted.command:
            return ["command"]
        identity = json.loads(json.dumps(wanted.identity))
        return [name for name in identity if self.identity.get(name) != identity[name]]

    def following(self, previous: "Manifest | None") -> Self:
        """This manifest, with a key that no file of the ``previous`` crawl has."""
        before = previous and [previous.key, previous.table_keys]
        return replace(self, key=_digest(self.identity, before), table_keys={})

    def rewritten(self, tables: Iterable[str]) -> Self:
        """This manifest, with new keys for some tables."""
        keys = {table: _digest(self.table_keys.get(table, self.key)) for table in tables}
        return replace(self, table_keys=self.table_keys | keys)

    def file_name(self, table: str, part: str) -> str:
        """The name of a part's file in a table's folder."""
        key = self.table_keys.get(table, self.key)
        check = f"-{_digest(key, table, part)[:8]}" if self.format > 1 else ""
        return part + check + _EXTENSIONS.get(table, ".parquet")

    def part_of(self, table: str, name: str) -> str | None:
        """The part that a file holds, or None if the file is not ours."""
        part = name.partition(".")[0]
        if self.format > 1:
            part = part.rpartition("-")[0]
        elif table not in _FORMAT_1_TABLES or not _FORMAT_1_PART.fullmatch(part):
            return None
        return part if name == self.file_name(table, part) else None


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]
