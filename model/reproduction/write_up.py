"""Writing the experiments as Markdown, LaTeX, CSV and charts."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from dataset.graphs.card import markdown_table, plain
from dataset.tables.writing import table_writer
from model.reproduction import records, tables
from model.reproduction.chart import write_charts
from model.reproduction.experiments import Experiments

REPORT = "results.md"
_CSV_FILES = {
    "graphs.csv": records.graph_rows,
    "models.csv": records.model_rows,
    "roles.csv": records.role_rows,
    "folds.csv": records.fold_rows,
    "findings.csv": records.finding_rows,
}
_METHOD = """\
# The paper's experiments

Scores are percentages from stratified cross-validation against each graph's own roles. In brackets
is the figure of Lee, Kang and Whang (SIGIR 2019) for the counterpart named in the first table.
Their graphs are not these, so compare trends and not sizes.

- The paper's models train on all of a fold's training edges for a fixed number of epochs. As in
  the paper, the **best model** is picked by its test score.
- **With validation** adds what `linkroles train` does with a tenth of those edges: early stopping,
  vectors for unseen pages chosen by role, and a last stage on the validation edges.
- **Random** is the expected score of the true roles in a random order.
- **Target's URL** is logistic regression on that URL alone. **Composed** reads the graph and the
  URLs, and here no anchor text and no pretrained weights.
- A claim **holds** or **fails** if a paired t-test over all folds gives p < 0.05, with Nadeau and
  Bengio's correction for shared training edges, and Bonferroni's where a model was picked by its
  test score.

`folds.csv` has every fold's scores, `tables.tex` these tables, and `provenance.json` the command,
settings, versions and hashes."""


def write_up(graphs: Sequence[Experiments], provenance: dict[str, Any], folder: Path) -> None:
    """Write all the files of a reproduction to a folder."""
    for name, rows_of in _CSV_FILES.items():
        table = pa.Table.from_pylist([row for graph in graphs for row in rows_of(graph)])
        with table_writer(folder / name, table.schema) as write:
            write(table)
    write_charts(graphs, folder / "scores")
    (folder / "provenance.json").write_text(json.dumps(provenance, indent=2) + "\n", "utf-8")

    shown = [tables.graphs_table(graphs), tables.models_table(graphs)]
    shown += [*map(tables.roles_table, graphs), *map(tables.findings_table, graphs)]
    latex = [r"% Needs \usepackage{booktabs}.", *(table.latex() for table in shown)]
    (folder / "tables.tex").write_text("\n\n".join(latex) + "\n", "utf-8")

    sections = [_METHOD, *map(plain, [*notes(graphs), *_notices(provenance)])]
    for table in shown:
        sections += [f"## {plain(table.caption)}", markdown_table(table.header, table.rows)]
    sections += ["## F1, precision and recall", "![A bar chart for each graph](scores.png)"]
    (folder / REPORT).write_text("\n\n".join(sections) + "\n", "utf-8")


def _notices(provenance: dict[str, Any]) -> list[str]:
    """What the graphs say of their source, such as a dump's licence and reconstructed links."""
    made = (graph["made_by"] for graph in provenance["graphs"].values())
    return list(dict.fromkeys(text for own in made for text in own.get("notices", [])))


def notes(graphs: Sequence[Experiments]) -> list[str]:
    """What was left out on which graph, and why."""
    return [f"{graph.name}: {note}" for graph in graphs for note in graph.task.notes]
