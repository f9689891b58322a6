import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dataset.commands import options
from dataset.common import console
from dataset.common.errors import InputError
from dataset.roles import parse_per_role

if TYPE_CHECKING:
    import pyarrow as pa


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("edges", metavar="EDGES", help="a graph, predictions or any edge list")
    parser.add_argument("--out", type=Path, metavar="FILE", help="a row per page: .csv or .parquet")
    parser.add_argument(
        "--weights", default="0.1,1,0", metavar="N,S,A", help="default: %(default)s"
    )
    parser.add_argument("--damping", type=float, default=0.85, help="default: %(default)s")
    parser.add_argument("--top", type=console.positive, default=10, metavar="N", help="rows shown")
    options.add_layout(parser)
    options.add_force(parser)
    options.add_json(parser)


def run(args: Namespace) -> None:
    from dataset.common.outputs import claim_file
    from dataset.graphs.indexed import UNLABELLED, load_graph
    from dataset.graphs.ranking import Ranking
    from dataset.tables.edges import EdgeFile
    from dataset.tables.writing import check_table_name, table_writer

    if not 0 < args.damping < 1:
        raise InputError(f"--damping must lie between 0 and 1, not {args.damping}.")
    ranking = Ranking(parse_per_role(args.weights, "--weights"), args.damping)
    if args.out:
        check_table_name(args.out)
    file = EdgeFile(args.edges, args.columns, args.separator)
    graph = load_graph(file)
    table = ranking.table(graph)
    if args.out:
        with (
            claim_file(args.out, ["rank", file.identity()], force=args.force) as draft,
            table_writer(draft, table.schema) as write,
        ):
            write(table)
    if graph.roles and (unlabelled := int((graph.role == UNLABELLED).sum())):
        console.note(f"warning: {unlabelled:,} edges have no role and count as navigation.")
    lists = _lists(table, args.top)
    recipe = [] if graph.roles else _recipe(table, args)
    if args.json:
        console.print_json({"pages": len(table), "edges": len(graph), **lists, "next": recipe})
        return
    for title, rows in lists.items():
        shown = [[f"{v:.5f}" if isinstance(v, float) else v for v in row.values()] for row in rows]
        if rows:
            console.print_table(title.replace("_", " ").capitalize(), list(rows[0]), shown)
    if args.out:
        print(f"Wrote {len(table):,} pages to {args.out}.")
    if recipe:
        print("These edges have no roles. To learn them from a sample of the site, and rank again:")
        print(console.printable("\n".join(f"  {command}" for command in recipe)))


def _lists(table: "pa.Table", top: int) -> dict[str, list[dict[str, Any]]]:
    import pyarrow.compute as pc

    def best(pages: "pa.Table", key: str, order: str, *shown: str) -> list[dict[str, Any]]:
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


def _recipe(table: "pa.Table", args: Namespace) -> list[str]:
    from dataset.urls import page_url

    hubs = table.sort_by([("plain_hub", "descending")]).slice(0, 100)["url"].to_pylist()
    if not (seed := next(filter(None, map(page_url, hubs)), None)):
        return []
    layout = [
        f"--{name}={value}" for name in ("columns", "separator") if (value := vars(args)[name])
    ]
    commands = [
        ["crawler", "--seed", seed, "--out", "sample/crawl"],
        ["dataset", "build", "sample/crawl", "--out", "sample/graphs"],
        ["model.train", "sample/graphs/full.parquet", "--out", "sample/run"],
        ["model.predict", "sample/run", args.edges, *layout, "--out", "sample/roles.parquet"],
        ["dataset", "rank", "sample/roles.parquet", "--out", "sample/ranks.csv"],
    ]
    return [shlex.join(["python", "-m", *command]) for command in commands]
