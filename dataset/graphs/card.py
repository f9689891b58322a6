"""What a set of graphs holds and how it was made: as figures, and as a dataset card."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from dataset.common.errors import InputError
from dataset.common.outputs import recover
from dataset.roles import ROLES
from dataset.sources.dump.notice import LICENCE, dump_notices
from dataset.storage.crawl import Crawl
from dataset.storage.manifest import Manifest
from dataset.storage.summary import Coverage

SUMMARY = "graphs.json"
HEADER = ["graph", "pages", "edges", *(f"{role} %" for role in ROLES), "in one piece %"]
_SEEDS_SHOWN = 20


@dataclass(frozen=True)
class GraphFigures:
    """The size and the make-up of one graph."""

    pages: int
    edges: int
    roles: dict[str, int]
    connected: float
    """The percentage of edges in the largest weak component."""
    method: str


@dataclass(frozen=True)
class Built:
    """The content of ``graphs.json``."""

    graphs: dict[str, GraphFigures]
    dropped: dict[str, dict[str, int]]
    """Links that are no edge, by reason and role."""
    corrected: int
    """How many links a label file named."""
    notes: list[str]
    crawl: str
    """Where the crawl was; of several, the first."""
    crawl_version: str
    changed_by_rules: int = 0
    merged: dict[str, int] = field(default_factory=dict)
    """The crawl's URLs that stand for another page, by reason."""
    coverage: Coverage = field(default_factory=lambda: Coverage(None))

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read the figures of a folder of graphs, of any format."""
        recover(folder)
        if not (path := folder / SUMMARY).is_file():
            raise InputError(f"{folder} holds no graphs. Make them with `linkroles build`.")
        try:
            fields = json.loads(path.read_bytes())
            fields["graphs"] = {name: GraphFigures(**one) for name, one in fields["graphs"].items()}
            fields["coverage"] = Coverage(**fields.get("coverage", {"complete": None}))
            built = cls(**fields)
            if built.rows() and {"full", "balanced"} <= built.graphs.keys():
                return built
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            pass
        raise InputError(f"{path} is damaged. Build the graphs again, with --force.")

    def write(self, folder: Path) -> None:
        """Store the figures beside the graphs."""
        (folder / SUMMARY).write_text(json.dumps(asdict(self), indent=2))

    def is_of(self, crawl: Crawl) -> bool:
        """Whether the graphs are of this crawl alone, as it is now."""
        return self.crawl_version == crawl.version()

    def dropped_rows(self) -> list[tuple[object, ...]]:
        """A row for each reason that a link is no edge, with a count for each role."""
        return [(reason, *counts.values()) for reason, counts in self.dropped.items()]

    def rows(self) -> list[tuple[object, ...]]:
        """A row under ``HEADER`` for each graph."""
        return [
            (
                name,
                graph.pages,
                graph.edges,
                *(100 * count / max(graph.edges, 1) for count in graph.roles.values()),
                graph.connected,
            )
            for name, graph in self.graphs.items()
        ]


def markdown_table(header: list[str], rows: list[tuple[object, ...]]) -> str:
    """A table in which whole numbers get separators, floats one decimal, and None a dash."""

    def cell(value: object) -> str:
        if isinstance(value, int | float):
            return f"{value:,}" if isinstance(value, int) else f"{value:.1f}"
        return "-" if value is None else plain(str(value))

    lines = [map(cell, header), ["---"] * len(header), *(map(cell, row) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def plain(text: str) -> str:
    """Keep text from being read as Markdown or HTML."""
    return re.sub(r"([\\`*\[\]<>|&]|\b_|_\b)", r"\\\1", " ".join(text.split()))


def dataset_card(built: Built, manifests: Sequence[Manifest], made: dict[str, Any]) -> str:
    """A README whose front matter lets Hugging Face's ``datasets`` open the folder."""
    shares = ":".join(f"{share:g}" for share in made["shares"])
    merged = markdown_table(["reason", "URLs"], list(built.merged.items()))
    sections = [
        _front_matter(built, licence=LICENCE if all(map(dump_notices, manifests)) else None),
        "# Link roles dataset",
        "Web graphs whose edges say why each link exists: navigation, suggestion or action.",
        "## Origin",
        *map(_origin, manifests),
        *_coverage(built.coverage),
        *map(plain, made["notices"]),
        "The pages' text and addresses remain under their sites' terms.",
        "## Graphs",
        markdown_table(HEADER, built.rows()),
        "\n".join(f"- `{name}.parquet`: {graph.method}." for name, graph in built.graphs.items()),
        f"Sampling used the random seed {made['seed']} and the shares {shares}. `nodes.parquet` "
        "lists the pages.",
        *built.notes,
        "## Labels",
        _labels(built, [manifest for manifest in manifests if not dump_notices(manifest)]),
        "## URLs merged into another page",
        merged if built.merged else "None.",
        "## Links left out",
        markdown_table(["reason", *ROLES], built.dropped_rows()) if built.dropped else "None.",
    ]
    return "\n\n".join(sections) + "\n"


def _front_matter(built: Built, licence: str | None) -> str:
    lines = ["---", *([f"license: {licence}"] if licence else []), "configs:"]
    for name in (*built.graphs, "nodes"):
        lines += [f"- config_name: {name}", f"  data_files: {name}.parquet"]
        lines += ["  default: true"] if name == "full" else []
    return "\n".join([*lines, "---"])


def _origin(manifest: Manifest) -> str:
    files = [name.partition("?")[0].rpartition("/")[2] for name in manifest.archives]
    origins = manifest.seeds + files
    listed = [f"- {plain(origin)}" for origin in origins[:_SEEDS_SHOWN]]
    if len(origins) > _SEEDS_SHOWN:
        listed.append(f"- and {len(origins) - _SEEDS_SHOWN:,} more")
    verb = "Crawled" if manifest.command == "crawl" else "Ingested"
    return "\n".join([f"{verb} on {manifest.created[:10]} from:", "", *listed])


def _coverage(coverage: Coverage) -> list[str]:
    paragraphs = [plain(coverage.describe())]
    if coverage.robots_ignored:
        hosts = plain(", ".join(coverage.robots_ignored))
        paragraphs.append(f"The crawl ignored robots.txt (`ROBOTSTXT_OBEY=0`) on {hosts}.")
    return paragraphs


def _labels(built: Built, labelled: list[Manifest]) -> str:
    """``labelled`` are the crawls whose roles the labeller gave, and not a dump."""
    sentences = ["Roles come from the dump, as said above."]
    if labelled:
        own = any(manifest.identity.get("labeller") for manifest in labelled)
        labeller = (
            "heuristics with the user's own rules or weights" if own else "built-in heuristics"
        )
        sentences = [
            f"Roles come from linkroles' {labeller}, not from people.",
            "A model's score on these graphs says how well it recovers the heuristics.",
        ]
    if built.changed_by_rules:
        sentences.append(f"A rules file changed the role of {built.changed_by_rules:,} links.")
    if built.corrected:
        sentences.append(f"A label file set the role of {built.corrected:,} links.")
    sentences.append(
        "A pair of pages that is linked several times is a suggestion if any link is one, else an "
        "action if most links are, else navigation."
    )
    return " ".join(sentences)
