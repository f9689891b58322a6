"""What a set of graphs holds and how it was made: as figures, and as a dataset card."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from dataset.common.errors import InputError
from dataset.roles import ROLES
from dataset.storage.manifest import Manifest

SUMMARY = "graphs.json"
HEADER = ["graph", "pages", "edges", *(f"{role} %" for role in ROLES), "in one piece %"]
_SEEDS_SHOWN = 20


@dataclass(frozen=True)
class GraphFigures:
    pages: int
    edges: int
    roles: dict[str, int]
    connected: float
    """The percentage of edges in the largest weak component."""
    method: str


@dataclass(frozen=True)
class Built:
    graphs: dict[str, GraphFigures]
    dropped: dict[str, dict[str, int]]
    """Links that are no edge, by reason and role."""
    corrected: int
    notes: list[str]
    crawl: str
    crawl_version: str

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            fields = json.loads((folder / SUMMARY).read_text())
            graphs = {name: GraphFigures(**one) for name, one in fields["graphs"].items()}
            return cls(**fields | {"graphs": graphs})
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError(
                f"{folder} holds no graphs. Make them: python -m dataset build."
            ) from None

    def rows(self) -> list[tuple[object, ...]]:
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
    def cell(value: object) -> str:
        if isinstance(value, int | float):
            return f"{value:,}" if isinstance(value, int) else f"{value:.1f}"
        return "-" if value is None else plain(str(value))

    lines = [map(cell, header), ["---"] * len(header), *(map(cell, row) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def plain(text: str) -> str:
    """Keep text from being read as Markdown or HTML."""
    return re.sub(r"([\\`*\[\]<>|&]|\b_|_\b)", r"\\\1", " ".join(text.split()))


def dataset_card(built: Built, manifest: Manifest, recipe: dict[str, Any]) -> str:
    origins = manifest.seeds + [
        name.partition("?")[0].rpartition("/")[2] for name in manifest.archives
    ]
    listed = [f"- {plain(origin)}" for origin in origins[:_SEEDS_SHOWN]]
    if len(origins) > _SEEDS_SHOWN:
        listed.append(f"- and {len(origins) - _SEEDS_SHOWN:,} more")
    labeller = "linkroles' built-in heuristics"
    if manifest.identity.get("labeller"):
        labeller = "linkroles' heuristics with the user's own rules or weights"
    verb = "Crawled" if manifest.command == "crawl" else "Ingested"
    corrections = ""
    if built.corrected:
        corrections = f" A label file set the role of {built.corrected:,} links."
    dropped = [(reason, *counts.values()) for reason, counts in built.dropped.items()]
    sections = [
        "# Link roles dataset",
        "Web graphs whose edges say why each link exists: navigation, suggestion or action.",
        "## Origin",
        f"{verb} on {manifest.created[:10]} from:",
        "\n".join(listed),
        "The pages' text and addresses remain under their sites' terms.",
        "## Graphs",
        markdown_table(HEADER, built.rows()),
        "\n".join(f"- `{name}.parquet`: {graph.method}." for name, graph in built.graphs.items()),
        f"Sampling used the random seed {recipe['seed']} and the shares "
        f"{':'.join(f'{share:g}' for share in recipe['shares'])}. `nodes.parquet` lists the pages.",
        *built.notes,
        "## Labels",
        f"Roles come from {labeller}, not from people.{corrections} A pair of pages that is linked "
        "several times is a suggestion if any link is one, else an action if most links are, else "
        "navigation. A model's score on these graphs says how well it recovers the heuristics.",
        "## Links left out",
        markdown_table(["reason", *ROLES], dropped) if dropped else "None.",
    ]
    return "\n\n".join(sections) + "\n"
