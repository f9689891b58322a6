"""What commands print: notes, tables, JSON and progress."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Keep text from pages and files from driving the terminal."""
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


def note(message: str) -> None:
    """Tell the user something on stderr, which keeps stdout clean for ``--json``."""
    print(printable(message), file=sys.stderr)


def print_json(figures: object) -> None:
    print(json.dumps(figures, indent=2, allow_nan=False))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table. Whole numbers get separators, floats one decimal, None a dash."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[_cell(value) for value in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(header):
        numeric = not any(character.isalpha() for row in cells for character in row[index])
        heading = Text(printable(name))
        table.add_column(heading, justify="right" if numeric else "left", overflow="fold")
    for row in cells:
        table.add_row(*map(Text, row))
    console = Console(width=None if sys.stdout.isatty() else 240)
    console.print(Text(printable(title), style="bold"))
    console.print(table)
    console.print()


def _cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:,.1f}"
    if isinstance(value, int):
        return f"{value:,}"
    return printable(str(value))


@contextmanager
def progress(title: str, total: int | None = None) -> Iterator[Callable[[int, str], None]]:
    """Yield ``show(done, detail)``: a bar on a terminal, an occasional line anywhere else."""
    if not sys.stderr.isatty():
        yield _occasional_lines(title, total)
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.fields[detail]}", markup=False),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task(printable(title), total=total, detail="")
        yield lambda done, detail: bar.update(task, completed=done, detail=printable(detail))


def _occasional_lines(title: str, total: int | None) -> Callable[[int, str], None]:
    due = 0.0

    def show(done: int, detail: str) -> None:
        nonlocal due
        if monotonic() >= due:
            due = monotonic() + 5
            note(f"{title}: {done:,}{f'/{total:,}' if total else ''} {detail}".rstrip())

    return show
