"""An audit as a folder: three tables for a spreadsheet, and its figures as JSON."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dataset.audit.audit import Audited
from dataset.audit.findings import FINDINGS
from dataset.tables.writing import table_writer

TABLES = ("pages", "broken", "redirects")


def write_audit(audited: Audited, folder: Path) -> dict[str, Any]:
    """Write the files, and return the figures."""
    index, about, audit = audited.index, audited.about, audited.audit
    for name in TABLES:
        rows = index.run(f"FROM audit_{name} ORDER BY rowid")
        with table_writer(folder / f"{name}.csv", rows.schema, bom=True) as write:
            write(rows)
    notes = [about.coverage.describe(), *about.notices, *dict.fromkeys(audit.limits.values())]
    if corrected := audited.corrections.describe(index):
        notes.append(f"The roles include your corrections of {corrected}.")
    figures = {
        "findings": audit.counts,
        "provisional": [
            name
            for name, finding in FINDINGS.items()
            if finding.needs_whole_site and not about.coverage.complete
        ],
        "depth_from": audit.starts,
        "coverage": asdict(about.coverage),
        "notes": notes,
    }
    (folder / "audit.json").write_text(json.dumps(figures, indent=2))
    return figures
