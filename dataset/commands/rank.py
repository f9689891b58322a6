"""``linkroles rank``"""

import shlex
from pathlib import Path
from typing import Any

import click
import pyarrow as pa
import pyarrow.compute as pc

from dataset.commands import options
from dataset.common import console
from dataset.common.errors import InputError
from dataset.common.outputs import Origin, output_file
from dataset.graphs.indexed import UNLABELLED, load_graph
from dataset.graphs.ranking import Ranking
from dataset.roles import parse_per_role
from dataset.tables.edges import EdgeFile
from dataset.tables.writing import check_table_name, table_writer
from dataset.urls import page_url


@click.command(cls=options.Command)
@click.argument("edges", type=options.LOCATION)
@click.option("--out", type=options.PATH, metavar="FILE", help="A row per page: .csv or .parquet.")
@click.option("--weights", default="0.1,1,0", metavar="N,S,A", help="Of the three roles.")
@click.option("--damping", type=float, default=0.85)
@click.option("--top", type=options.COUNT, default=10, metavar="N", help="Rows shown.")
@options.layout
@options.force
@options.as_json
def command(
    edges: str,
    out: Path | None,
    weights: str,
    damping: float,
    top: int,
    columns: str | None,
    separator: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Rank the pages of EDGES: a graph, predictions or any edge list."""
    if not 0 < damping < 1:
        raise InputError(f"--damping must lie between 0 and 1, not {damping}.")
    ranking = Ranking(parse_per_role(weights, "--weights"), damping)
    if out:
        check_table_name(out)
    file = EdgeFile(edges, columns, separator)
    origin = Origin("rank", [edges], {"edges": file.identity(), **vars(ranking)})
    graph = load_graph(file)
    table = ranking.table(graph)
    if out:
        with (
            output_file(out, origin, force=force) as draft,
            table_writer(draft, table.schema) as write,
        ):
            write(table)
    if graph.roles and (unlabelled := int((graph.role == UNLABELLED).sum())):
        console.note(f"warning: {unlabelled:,} edges have no role and count as navigation.")
    lists = _lists(table, top)
    recipe = [] if graph.roles else _recipe(table, file)
    if as_json:
        console.print_json({"pages": len(table), "edges": len(graph), **lists, "next": recipe})
        return
    for title, rows in lists.items():
        shown = [[f"{v:.5f}" if isinstance(v, float) else v for v in row.values()] for row in rows]
        if rows:
            console.print_table(title.replace("_", " ").capitalize(), list(rows[0]), shown)
    if out:
        print(f"Wrote {len(table):,} pages to {out}.")
    if recipe:
        print("These edges have no roles. To learn them from a sample of the site, and rank again:")
        print(console.printable("\n".join(f"  {command}" for command in recipe)))


def _lists(table: pa.Table, top: int) -> dict[str, list[dict[str, Any]]]:

    def best(pages: pa.Table, key: str, order: str, *shown: str) -> list[dict[str, Any]]:
        keys = [(key, order), ("url", "ascending")]
        rows = pc.select_k_unstable(pages, top, keys) if len(pages) else pc.indices_nonzero([False])
        return list(pages.take(rows).select([*shown, "url"]).to_pylist())

    if "rank" not in table.column_names:
        return {"top_pages": best(table, "plain_rank", "ascending", "plain_rank", "plain_pagerank")}
    places = ("rank", "plain_rank")
    # From 12th to 1st is a bigger move than from 2,000th to 1,000th.
    gain = pc.divide(table["plain_rank"].cast("float64"), table["rank"])
    moves = table.append_column("gain", gain)
    risen, fallen = (moves.filter(side(gain, 1)) for side in (pc.greater, pc.less))
    menu_only = table.filter(table["navigation_only"])
    return {
        "top_pages": best(table, "rank", "ascending", *places, "pagerank", "authority"),
        "biggest_risers": best(risen, "gain", "descending", *places),
        "biggest_fallers": best(fallen, "gain", "ascending", *places),
        "reached_only_by_navigation": best(menu_only, "plain_rank", "ascending", *places),
        "main_pages_by_navigation": best(
            table, "navigation_links", "descending", "navigation_links"
        ),
    }


def _recipe(table: pa.Table, file: EdgeFile) -> list[str]:

    hubs = table.sort_by([("plain_hub", "descending")]).slice(0, 100)["url"].to_pylist()
    if not (seed := next(filter(None, map(page_url, hubs)), None)):
        return []
    layout = [
        f"--{name}={value}" for name in ("columns", "separator") if (value := vars(file)[name])
    ]
    commands = [
        ["crawler", "--seed", seed, "--out", "sample/crawl"],
        ["dataset", "build", "sample/crawl", "--out", "sample/graphs"],
        ["model.train", "sample/graphs/full.parquet", "--out", "sample/run"],
        ["model.predict", "sample/run", str(file.path), *layout, "--out", "sample/roles.parquet"],
        ["dataset", "rank", "sample/roles.parquet", "--out", "sample/ranks.csv"],
    ]
    return [shlex.join(["python", "-m", *command]) for command in commands]
