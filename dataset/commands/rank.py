"""``linkroles rank``"""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import asdict
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import click
import pyarrow as pa
import pyarrow.compute as pc

from dataset.commands import options
from dataset.common import console
from dataset.common.errors import InputError
from dataset.common.outputs import Origin, output_file
from dataset.graphs.link_graph import Predictor
from dataset.graphs.pagerank import DAMPING
from dataset.graphs.ranking import Ranking, Ranks, rank_edges
from dataset.roles import parse_per_role
from dataset.tables.edges import EdgeFile
from dataset.tables.writing import check_table_name, table_writer

Rows = list[dict[str, Any]]


@click.command(cls=options.Command)
@click.argument("edges", type=options.LOCATION)
@click.option("--out", type=options.PATH, metavar="FILE", help="A row per page: .csv or .parquet.")
@click.option(
    "--weights",
    metavar="N,S,A",
    help="The shares of a page's rank that its navigation, suggestions and actions pass on. By "
    "default suggestions decide, and navigation orders the pages that nobody cites.",
)
@click.option("--damping", type=float, default=DAMPING, help="The chance of following a link.")
@click.option("--internal", is_flag=True, help="Keep to the pages on the crawled sites.")
@click.option("--no-predict", is_flag=True, help="Give edges without roles only a plain ranking.")
@click.option("--top", type=options.COUNT, default=10, metavar="N", help="Rows shown.")
@options.layout
@options.force
@options.as_json
def command(
    edges: str,
    out: Path | None,
    weights: str | None,
    damping: float,
    internal: bool,
    no_predict: bool,
    top: int,
    columns: str | None,
    separator: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Rank the pages of EDGES: a graph, predictions, an SEO export or any edge list."""
    if not 0 < damping < 1:
        raise InputError(f"--damping must lie between 0 and 1, not {damping}.")
    ranking = Ranking(parse_per_role(weights, "--weights") if weights else None, damping, internal)
    file = EdgeFile(edges, columns, separator)
    with ExitStack() as stack:
        if out:
            check_table_name(out)
            file.check_output(out)
            settings = {**file.settings(), **asdict(ranking), "predict": not no_predict}
            origin = Origin("rank", [edges], settings)
            draft = stack.enter_context(output_file(out, origin, force=force))
        ranks = rank_edges(file, ranking, None if no_predict else _pretrained)
        if out:
            with table_writer(draft, ranks.table.schema) as write:
                write(ranks.table)
    if ranks.link_graph.unlabelled:
        console.note(
            f"warning: {ranks.link_graph.unlabelled:,} edges have no role and count as navigation."
        )
    if (sample := file.provenance().get("graph", "full")) != "full":
        console.note(f"warning: {sample} is a sample of the crawl's links. Rank full.parquet.")
    lists = _lists(ranks.table, top)
    if as_json:
        console.print_json(_figures(ranks) | lists)
        return
    for title, rows in lists.items():
        shown = [[f"{v:.5f}" if isinstance(v, float) else v for v in row.values()] for row in rows]
        if rows:
            console.print_table(title.replace("_", " ").capitalize(), list(rows[0]), shown)
    for note in _notes(ranks):
        print(console.printable(note))
    if out:
        print(f"Wrote {len(ranks.table):,} pages to {out}.")


def _pretrained(file: EdgeFile) -> Iterable[pa.RecordBatch]:
    """The pretrained model's roles. It comes by an entry point, as this package has no torch."""
    for entry in entry_points(group="linkroles.predictors", name="pretrained"):
        predictor: Predictor = entry.load()
        return predictor(file)
    raise InputError(
        f"{file.path} has no roles, and the pretrained model is not installed. Install linkroles "
        "again, or rank without roles with --no-predict."
    )


def _figures(ranks: Ranks) -> dict[str, Any]:
    link_graph = ranks.link_graph
    return {
        "pages": len(ranks.table),
        "edges": len(link_graph.graph),
        "roles_from": "pretrained" if link_graph.predicted else "input" if ranks.weights else None,
        "weights": ranks.weights,
        "nofollow": ranks.nofollow,
        "broken": int(link_graph.broken.sum()),
        "redirected": link_graph.redirected,
        "coverage": asdict(link_graph.coverage),
        "notes": _notes(ranks),
    }


def _notes(ranks: Ranks) -> list[str]:
    link_graph, notes = ranks.link_graph, []
    if link_graph.predicted:
        notes.append("These edges have no roles, so the pretrained model predicted them.")
    elif not ranks.weights:
        notes.append("These edges have no roles, so this is the plain ranking.")
    if ranks.weights and not pc.any(pc.greater(ranks.table["suggestion_links"], 0)).as_py():
        notes.append("No link to these pages is a suggestion.")
    counts = {
        "Links that pass nothing (nofollow, ugc or sponsored)": ranks.nofollow,
        "Broken pages, listed last with no score": int(link_graph.broken.sum()),
        "Redirects, merged into their destinations": link_graph.redirected,
    }
    notes += [f"{name}: {count:,}." for name, count in counts.items() if count]
    if ranks.weights or link_graph.coverage.complete is not None:
        notes.append(link_graph.coverage.describe())
    if ranks.weights and not link_graph.coverage.complete:
        notes.append(
            "A page that only navigation reaches here may be cited by one that is missing."
        )
    return notes


def _lists(table: pa.Table, top: int) -> dict[str, Rows]:
    """The living pages that lead the ranking, and those that stand out in it."""

    def best(pages: pa.Table, key: str, order: str, *shown: str) -> Rows:
        if not len(pages):
            return []
        rows = pc.select_k_unstable(pages, top, [(key, order), ("url", "ascending")])
        return list(pages.take(rows).select([*shown, "url"]).to_pylist())

    if pc.any(table["broken"]).as_py():
        table = table.filter(pc.invert(table["broken"]))
    if "rank" not in table.column_names:
        return {"top_pages": best(table, "plain_rank", "ascending", "plain_rank", "plain_pagerank")}
    places = ("rank", "plain_rank")
    # From 12th to 1st is a bigger move than from 2,000th to 1,000th.
    gain = pc.divide(table["plain_rank"].cast("float64"), table["rank"])
    moves = table.select([*places, "url"]).append_column("gain", gain)
    risen, fallen = (moves.filter(side(gain, 1)) for side in (pc.greater, pc.less))
    menu_only = moves.filter(table["navigation_only"])
    inward = "navigation_links"
    return {
        "top_pages": best(
            table, "rank", "ascending", *places, "pagerank", "authority", "suggestion_links"
        ),
        "biggest_risers": best(risen, "gain", "descending", *places),
        "biggest_fallers": best(fallen, "gain", "ascending", *places),
        "reached_only_by_navigation": best(menu_only, "plain_rank", "ascending", *places),
        "main_pages_by_navigation": best(table, inward, "descending", inward),
    }
