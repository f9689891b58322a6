"""The results as tables for a reader, with the paper's figures alongside."""

from collections.abc import Sequence
from typing import NamedTuple

from model.reproduction.experiments import MODEL_TITLES, Estimate, Experiments, Variant
from model.reproduction.findings import LEVEL, findings
from model.reproduction.records import graph_rows, methods_by_role, papers_f1
from model.settings import ALPHAS

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # special at the start of a row
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "α": r"$\alpha$",
        "±": r"$\pm$",
        "−": "$-$",
    }
)


class Table(NamedTuple):
    """Cells of text. The first ``labels`` columns name a row, and the others hold its figures."""

    caption: str
    header: list[str]
    rows: list[tuple[object, ...]]
    labels: int = 1

    def latex(self) -> str:
        """A float that needs the ``booktabs`` package."""
        header, *rows = (
            " & ".join(map(_escaped, row)) + r" \\" for row in (self.header, *self.rows)
        )
        alignment = "l" * self.labels + "r" * (len(self.header) - self.labels)
        lines = [r"\begin{table*}", r"\centering\footnotesize"]
        lines.append(rf"\caption{{{_escaped(self.caption)}}}")
        lines += [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *rows]
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table*}"])


def spread_words(experiments: Experiments) -> str:
    """What the figure after ± is."""
    seeds, folds = len(experiments.tests), len(next(iter(experiments.tests.values())))
    if seeds == 1:
        return f"mean ± standard deviation over {folds} folds"
    return f"mean ± standard deviation over {seeds} seeds of {folds} folds each"


def graphs_table(graphs: Sequence[Experiments]) -> Table:
    """The sizes of our graphs and the paper's."""
    rows = [row for experiments in graphs for row in graph_rows(experiments)]
    caption = "The graphs, each above its counterpart in the paper"
    return Table(caption, list(rows[0]), [tuple(row.values()) for row in rows])


def models_table(graphs: Sequence[Experiments]) -> Table:
    """The paper's table of macro F1 by model and α."""
    rows: list[tuple[object, ...]] = []
    for experiments in graphs:
        for model in MODEL_TITLES:
            cells = [
                _cell(experiments.results[str(variant)].estimate(), papers_f1(experiments, variant))
                for variant in (Variant(model, alpha) for alpha in ALPHAS)
            ]
            rows.append((experiments.name, model, *cells))
    header = ["graph", "model", *(f"α {alpha}" for alpha in ALPHAS[:-1]), "original"]
    caption = f"Macro F1 by model and α: {spread_words(graphs[0])} (the paper's in brackets)"
    return Table(caption, header, rows, labels=2)


def roles_table(experiments: Experiments) -> Table:
    """The paper's table of F1 by method and role, with our methods added."""
    columns = [*experiments.task.graph.roles, "macro"]
    rows: list[tuple[object, ...]] = []
    for method, result in methods_by_role(experiments).items():
        papers = experiments.paper.f1(method)
        rows.append((method, *(_cell(result.estimate(role), papers.get(role)) for role in columns)))
    caption = (
        f"F1 on {experiments.name}, whose best model is {experiments.best()}: "
        f"{spread_words(experiments)} (the paper's in brackets)"
    )
    return Table(caption, ["method", *columns], rows)


def findings_table(experiments: Experiments) -> Table:
    """Each claim's verdict, with the test behind it."""
    rows: list[tuple[object, ...]] = []
    for finding in findings(experiments):
        difference, low, high, p = finding.test
        figures = (f"{difference:+.1f}", f"{low:+.1f} to {high:+.1f}")
        p_text = "<0.001" if p < 0.001 else f"{p:.3f}"
        rows.append(
            (finding.claim.text, finding.verdict, *(f.replace("-", "−") for f in figures), p_text)
        )
    caption = f"Findings on {experiments.name}: paired differences in macro F1"
    header = ["claim", "verdict", "difference", f"{1 - LEVEL:.0%} interval", "p"]
    return Table(caption, header, rows, labels=2)


def _cell(ours: Estimate, papers: float | None) -> str:
    return f"{ours.mean:.1f} ± {ours.deviation:.1f}" + (
        "" if papers is None else f" ({papers:.1f})"
    )


def _escaped(cell: object) -> str:
    text = f"{cell:,}" if isinstance(cell, int) else " ".join(str(cell).split())
    return text.translate(_LATEX)
