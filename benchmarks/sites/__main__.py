"""``python -m benchmarks.sites FOLDER [NAME...]``: make the sites that FOLDER lacks.

Each becomes NAME.warc.gz and, if its text is generated, NAME.csv with its writers' links.
docs/pretrained.md says what to install.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.sites import capture
from benchmarks.sites.catalogue import GENERATED, MANUALS, open_site


def make(name: str, out: Path) -> None:
    """Set one site up in a scratch folder, and save it. A failure leaves no archive."""
    draft, known = out / f"{name}.part", out / f"{name}.csv" if name in GENERATED else None
    with tempfile.TemporaryDirectory() as scratch, open_site(name, Path(scratch)) as port:
        site = capture.responses(port, f"https://{name}.example")
        responses, links = capture.save(site, draft, known)
    draft.replace(out / f"{name}.warc.gz")
    print(f"{name}: {responses} responses, {links} known links", flush=True)


def main() -> None:
    """Make the named sites, or all."""
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    out = Path(sys.argv[1])
    out.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[2:] or [*GENERATED, *MANUALS]:
        if not (out / f"{name}.warc.gz").exists():
            make(name, out)


if __name__ == "__main__":
    main()
