"""``python -m model.predict``"""

import shlex
from collections import Counter
from pathlib import Path

from dataset.commands import options
from dataset.common import console
from model import load_run, settings


def main() -> None:
    parser = console.Parser(
        prog="python -m model.predict", description="Give a role to every row of an edge list."
    )
    parser.add_argument("run", type=Path, metavar="RUN")
    parser.add_argument("edges", metavar="EDGES", help="any roles that it has are not read")
    parser.add_argument("--out", type=Path, default=Path("roles.csv"), metavar="FILE")
    settings.add_device(parser)
    options.add_layout(parser)
    options.add_force(parser)
    options.add_json(parser)
    args = parser.parse_args()

    import pyarrow.compute as pc

    from dataset.common.outputs import claim_file
    from dataset.tables.edges import ENDS, EdgeFile
    from dataset.tables.writing import check_table_name, table_writer

    check_table_name(args.out)
    file = EdgeFile(args.edges, args.columns, args.separator)
    roles: Counter[str] = Counter()
    unseen = 0
    made_from = ["predict", str(args.run.resolve()), file.identity()]
    with claim_file(args.out, made_from, force=args.force) as draft:
        run = load_run(args.run, args.device)
        with table_writer(draft, run.schema) as write, console.progress("Predicting") as show:
            for batch in run.stream(lambda: file.scan(ENDS)):
                write(batch)
                roles.update(
                    {n["values"]: n["counts"] for n in batch["role"].value_counts().to_pylist()}
                )
                unseen += pc.or_(batch["source_unseen"], batch["target_unseen"]).true_count
                show(roles.total(), "edges")
    if args.json:
        console.print_json({"edges": roles.total(), "unseen": unseen, "roles": dict(roles)})
        return
    console.print_table(
        f"{roles.total():,} edges, {unseen:,} with a page unseen in training",
        ["role", "edges", "%"],
        [(role, roles[role], 100 * roles[role] / roles.total()) for role in run.roles],
    )
    print(f"Next: python -m dataset rank {shlex.quote(str(args.out))}")


if __name__ == "__main__":
    console.run(main)
