"""What the benchmarks share."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

PEERS = Path(__file__).parent.parent / ".venv-bench" / "bin" / "python"

# A child's peak memory counts its parent's, so a small process stands between.
_TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak resident memory of the largest process."""


def reference_data() -> Path:
    """The folder of real pages, labels and graphs."""
    if not os.environ.get("LINKROLES_DATA"):
        sys.exit("Set LINKROLES_DATA to the reference data; see docs/benchmarks/README.md.")
    return Path(os.environ["LINKROLES_DATA"])


def measure(*arguments: object, python: object = sys.executable) -> Cost:
    """Run Python with these arguments as a whole process, start-up included."""
    command = [str(python), *map(str, arguments)]
    done = subprocess.run([sys.executable, "-c", _TIMER, *command], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return Cost(*map(float, done.stdout.split()))


def peer(name: str, *arguments: object) -> Cost:
    """Run an alternative. Their packages live apart, where they cannot slow our imports."""
    return measure("-m", f"benchmarks.peers.{name}", *arguments, python=PEERS)


def figures(*arguments: object, python: object = sys.executable) -> Any:
    """Run a command with ``--json`` and return what it prints."""
    command = [str(python), *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return json.loads(done.stdout)


def built(archive: Path, folder: Path) -> tuple[Path, Path]:
    """The crawl and the graphs of an archive."""
    crawl, graphs = (folder / f"{archive.name}-{kind}" for kind in ("crawl", "graphs"))
    figures("-m", "dataset", "ingest", archive, "--out", crawl)
    figures("-m", "dataset", "build", crawl, "--out", graphs)
    return crawl, graphs
