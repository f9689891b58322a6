"""``python -m model.vectors``"""

from pathlib import Path

from dataset.commands import options
from dataset.common import console
from dataset.common.errors import InputError
from model import load_run

_ROWS = 1 << 16


def main() -> None:
    parser = console.Parser(
        prog="python -m model.vectors", description="Write a run's page vectors to Parquet."
    )
    parser.add_argument("run", type=Path, metavar="RUN")
    parser.add_argument("--out", type=Path, default=Path("vectors.parquet"), metavar="FILE")
    options.add_force(parser)
    args = parser.parse_args()
    if args.out.suffix != ".parquet":
        raise InputError(f"{args.out} must end in .parquet.")

    import numpy as np

    from dataset.common.outputs import claim_file
    from dataset.tables.writing import table_writer

    run = load_run(args.run, "cpu")
    pages = np.arange(len(run.net.graph.names), dtype=np.int32)
    with (
        claim_file(args.out, ["vectors", str(args.run.resolve())], force=args.force) as draft,
        table_writer(draft, run.vectors(pages[:1]).schema) as write,
    ):
        for start in range(0, len(pages), _ROWS):
            write(run.vectors(pages[start : start + _ROWS]))
    print(f"Wrote the vectors of {len(pages):,} pages to {args.out}.")


if __name__ == "__main__":
    console.run(main)
