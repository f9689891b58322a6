"""``python -m benchmarks.pretrained SITES``: train the run that ships, and print its scores.

SITES is the folder of ``benchmarks.sites``. Each site is scored by weights that were trained
without its software. Those scores also calibrate the final weights, which learn from all.
"""

import sys
import tempfile
import zlib
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax

from benchmarks.harness import built, reference_data
from benchmarks.pretraining import Examples, examples, pretrain
from benchmarks.sites.catalogue import MANUALS
from dataset import metrics
from dataset.common import console
from dataset.graphs.indexed import Graph, load_graph
from dataset.roles import ROLES
from dataset.tables.edges import EdgeFile
from model import pretrained, storage
from model.models.composed import Composed
from model.run import Run, all_scores
from model.training.calibration import Calibration

FOLDS = 5
SINGLE_PAGES = ("pages/web", "pages/communities", "unlabelled/web")
# The three fixed graphs come from these, which are kept out so that their figures stay clean.
ONLY_SCORED = ("mediawiki", "pydocs")
_FIXED_GRAPH_HOSTS = (
    r"//[^/]*(stack(overflow|exchange)|superuser|serverfault|askubuntu|docs\.python)"
)
_INPUTS = ("URLs", "URLs and text")


@dataclass(frozen=True)
class Site:
    """A whole site, with the roles of its full graph."""

    name: str
    graph: Graph

    @property
    def software(self) -> str:
        """What made it."""
        return "sphinx" if self.name == "pydocs" else self.name.partition("-")[0]

    @property
    def is_manual(self) -> bool:
        """Whether it is a reference manual that people wrote, not a program filled with text."""
        return self.name in (*MANUALS, "pydocs")

    def examples(self) -> list[Examples]:
        """From the whole site and, weighing less, from a crawl of a part of its pages.

        A large site weighs little more than a small one, and a manual less than the others.
        """
        origin, parts = zlib.crc32(self.software.encode()), []
        draws = np.random.default_rng(0).random(len(self.graph.names))
        for share in (1, 0.3):
            crawled = self.graph.rows(draws[self.graph.source] < share)
            own = examples(crawled, (2_500, 900, 600), 0.4 if self.is_manual else 1, origin)
            parts.append(own._replace(weight=own.weight * share * (3_000 / len(own.role)) ** 0.5))
        return parts


Scored = list[tuple[Site, np.ndarray]]
"""Sites with their edges' logits."""


def full_graph(archive: Path, scratch: Path) -> Graph:
    """An archive's full graph, with all three roles even if it lacks one."""
    folder = scratch / archive.parent.name
    graph = load_graph(EdgeFile(built(archive, folder)[1] / "full.parquet"), with_text=True)
    numbers = np.array([*map(ROLES.index, graph.roles)], np.int16)
    return replace(graph, role=numbers[graph.role], roles=ROLES)


def single_pages(graph: Graph) -> list[Examples]:
    """Pages of many sites, which teach the web's words."""
    kept_out = np.asarray(pc.match_substring_regex(graph.names, _FIXED_GRAPH_HOSTS))
    return [examples(graph.rows(~kept_out[graph.source]), (5_000, 2_000, 2_500), 0.4, None)]


def logits(model: Composed, graph: Graph) -> np.ndarray:
    """What ``predict`` calibrates."""
    model = model.for_new_edges()
    model.add_edges(graph)
    return all_scores(model, graph).numpy()


def leave_software_out(sites: list[Site], taught: dict[str, list[Examples]]) -> dict[str, Scored]:
    """For each kind of input, every site's logits from weights that never saw its software."""
    scored: dict[str, Scored] = {inputs: [] for inputs in _INPUTS}
    programs = sorted({site.software for site in sites})
    for fold in range(FOLDS):
        held = [site for site in sites if site.software in programs[fold::FOLDS]]
        names = {site.name for site in held}
        model = pretrain([part for name in taught if name not in names for part in taught[name]])
        for site in held:
            scored["URLs"].append((site, logits(model, replace(site.graph, text=None))))
            scored["URLs and text"].append((site, logits(model, site.graph)))
    return scored


def calibrate(scored: Scored) -> tuple[np.ndarray, Calibration]:
    """Offsets for the logits and a temperature, by likelihood; then biases, by macro F1."""

    def loss(values: np.ndarray) -> float:
        offsets, temperature = np.array([0, *values[:2]]), np.exp(values[2])
        return -sum(
            log_softmax((own[::5] + offsets) / temperature, 1)[
                np.arange(len(own[::5])), site.graph.role[::5]
            ].mean()
            for site, own in scored
        )

    values = minimize(loss, np.zeros(3), method="L-BFGS-B").x
    offsets, temperature = np.array([0, *values[:2]]), float(np.exp(values[2]))
    steps = np.arange(0, 1.6, 0.25).tolist()
    choices = [Calibration(temperature, [0, *biases]) for biases in product(steps, steps)]
    return offsets, max(
        choices, key=lambda own: sum(figures(*each, offsets, own)[0] for each in scored)
    )


def figures(
    site: Site, scores: np.ndarray, offsets: np.ndarray, calibration: Calibration
) -> list[float]:
    """Macro F1, F1 of suggestion, and how far mean confidence lies from accuracy."""
    role, chances = map(np.asarray, calibration.apply(torch.from_numpy(scores + offsets)))
    f1 = metrics.score(site.graph.role, role, ROLES)
    gap = chances[np.arange(len(role)), role].mean() - np.mean(role == site.graph.role)
    return [f1.macro.f1, f1.classes["suggestion"].f1, 100 * abs(gap)]


def print_scores(scored: dict[str, Scored], offsets: np.ndarray, calibration: Calibration) -> None:
    """A row for each site, and the means."""
    rows = {}
    for (site, without), (_, with_text) in zip(*scored.values(), strict=True):
        both = (figures(site, own, offsets, calibration) for own in (without, with_text))
        rows[site.is_manual, site.name] = np.concatenate(list(both))
    table = [(name, *own) for (_, name), own in sorted(rows.items())]
    for title, kinds in (("programs", [False]), ("manuals", [True]), ("sites", [False, True])):
        chosen = [own for (is_manual, _), own in rows.items() if is_manual in kinds]
        table.append((f"mean of {len(chosen)} {title}", *np.mean(chosen, axis=0)))
    header = ["site", *(x for inputs in _INPUTS for x in (inputs, "suggestion", "confidence gap"))]
    console.print_table("Macro F1, the site's software left out", header, table)


def train(sites: list[Site], pages: list[Graph], out: Path) -> None:
    """Print the scores, and save the run."""
    sites = sorted(sites, key=lambda site: site.name)
    taught = {site.name: site.examples() for site in sites if site.name not in ONLY_SCORED}
    taught |= dict(zip(SINGLE_PAGES, map(single_pages, pages), strict=True))
    scored = leave_software_out(sites, taught)
    offsets, calibration = calibrate([*scored["URLs"], *scored["URLs and text"]])
    print_scores(scored, offsets, calibration)
    model = pretrain([part for parts in taught.values() for part in parts])
    model.network[-1].bias.data += torch.from_numpy(offsets)
    out.mkdir(exist_ok=True)
    storage.save(Run(model, calibration, []), out, {"inputs": model.inputs(model.settings)})


def main() -> None:
    """Label every archive with today's labeller, and train."""
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    data = reference_data()
    folders = (Path(sys.argv[1]), data / "known", data / "sites")
    archives = [archive for folder in folders for archive in sorted(folder.glob("*.warc.gz"))]
    with tempfile.TemporaryDirectory() as scratch:
        sites = [Site(own.name.split(".")[0], full_graph(own, Path(scratch))) for own in archives]
        pages = [full_graph(data / f"{name}.warc.gz", Path(scratch)) for name in SINGLE_PAGES]
    train(sites, pages, pretrained.FOLDER)


if __name__ == "__main__":
    main()
