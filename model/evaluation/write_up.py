"""The experiments as Markdown, CSV and a bar chart, with the paper's figures alongside."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
import pyarrow as pa

from dataset.graphs.card import markdown_table
from dataset.roles import ROLES
from dataset.tables.writing import table_writer
from model.evaluation.cross import MEASURES, Outcome
from model.evaluation.experiments import Experiments
from model.models.registry import model_class, title_of
from model.settings import ALPHAS, PAPER_MODELS

Row = dict[str, object]

_CHART = "scores.png"
_COLOURS = ("#0072b2", "#e69f00", "#009e73")
_INTRODUCTION = (
    "Scores are percentages from stratified cross-validation against each graph's own roles. In "
    "brackets: the figure of Lee, Kang and Whang (SIGIR 2019) for the graph named in the first "
    "table. Their graphs are not these, so compare trends and not sizes. As in the paper, the "
    "best model is picked by its test score."
)


def write_up(results: Sequence[Experiments], folder: Path) -> None:
    graphs = [row for result in results for row in _graph_rows(result)]
    for name, rows in (
        ("graphs", graphs),
        ("models", model_rows(results)),
        ("roles", _role_rows(results)),
    ):
        table = pa.Table.from_pylist(rows)
        with table_writer(folder / f"{name}.csv", table.schema) as write:
            write(table)
    _chart(results, folder / _CHART)
    sections = ["# The paper's experiments", _INTRODUCTION, "## Graphs"]
    sections.append(markdown_table(list(graphs[0]), [tuple(row.values()) for row in graphs]))
    sections += ["## Macro F1 by model and α", markdown_table(*grid_table(results))]
    sections.append("## F1 by role, and the control with shuffled roles")
    sections += [markdown_table(*_role_table(result)) for result in results]
    sections += ["## F1, precision and recall", f"![A bar chart for each graph]({_CHART})"]
    (folder / "results.md").write_text("\n\n".join(sections) + "\n", "utf-8")


def grid_table(results: Sequence[Experiments]) -> tuple[list[str], list[tuple[object, ...]]]:
    rows = model_rows(results)
    lines: list[tuple[object, ...]] = []
    for start in range(0, len(rows), len(ALPHAS)):
        own = rows[start : start + len(ALPHAS)]
        lines.append(
            (
                own[0]["graph"],
                own[0]["model"],
                *(_beside(row["f1"], row["paper_f1"]) for row in own),
            )
        )
    return ["graph", "model", *(f"α {alpha}" for alpha in ALPHAS[:-1]), "original"], lines


def _beside(ours: object, theirs: object) -> str:
    return f"{ours:.1f}" + ("" if theirs is None else f" ({theirs:.1f})")


def _graph_rows(result: Experiments) -> list[Row]:
    graph, paper = result.task.graph, result.paper
    ours = [
        int((graph.role == graph.roles.index(role)).sum()) if role in graph.roles else 0
        for role in ROLES
    ]
    rows = [(result.name, len(graph.names), len(graph), *ours)]
    rows.append((f"paper: {paper.name}", paper.pages, sum(paper.roles), *paper.roles))
    return [dict(zip(("graph", "pages", "edges", *ROLES), row, strict=True)) for row in rows]


def model_rows(results: Sequence[Experiments]) -> list[Row]:
    return [
        {
            "graph": result.name,
            "model": model_class(settings.model).__name__,
            "alpha": settings.alpha,
            **{name: round(getattr(outcome.macro, name), 2) for name in MEASURES},
            "f1_deviation": round(outcome.macro.deviation["f1"], 2),
            "paper_f1": result.paper.macro[settings.model][ALPHAS.index(settings.alpha)],
        }
        for result in results
        for settings, outcome in result.grid.items()
    ]


def _papers(result: Experiments, method: str) -> dict[str, float]:
    figures = result.paper.by_role.get(method)
    return (
        dict(zip((*ROLES, "macro"), (*figures, round(fmean(figures), 2)), strict=True))
        if figures
        else {}
    )


def _role_rows(results: Sequence[Experiments]) -> list[Row]:
    return [
        {
            "graph": result.name,
            "method": method,
            "role": role,
            **{name: round(getattr(score, name), 2) for name in MEASURES},
            "paper_f1": _papers(result, method).get(role),
        }
        for result in results
        for method, outcome in result.methods.items()
        for role, score in (outcome.classes | {"macro": outcome.macro}).items()
    ]


def _role_table(result: Experiments) -> tuple[list[str], list[tuple[object, ...]]]:
    lines: dict[object, list[str]] = {}
    for row in _role_rows([result]):
        lines.setdefault(row["method"], []).append(_beside(row["f1"], row["paper_f1"]))
    header = [f"{result.name} (best: {title_of(result.best)})", *result.task.graph.roles, "macro"]
    return header, [(method, *cells) for method, cells in lines.items()]


def _chart(results: Sequence[Experiments], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((10, 0.4 + 2.6 * len(results)), layout="constrained")
    for axes, result in zip(
        figure.subplots(len(results), squeeze=False)[:, 0], results, strict=True
    ):
        shown: dict[str, Outcome] = {
            name: result.methods[name] for name in ("random", "rule") if name in result.methods
        }
        for model in PAPER_MODELS:
            *corrupted, original = (one for one in result.grid if one.model == model)
            best = max(corrupted, key=lambda one: result.grid[one].macro.f1)
            shown[f"{model_class(original.model).__name__}\noriginal"] = result.grid[original]
            shown[title_of(best).replace(", ", "\n")] = result.grid[best]
        places = np.arange(len(shown))
        for offset, name, colour in zip(
            (-0.27, 0, 0.27), ("f1", "precision", "recall"), _COLOURS, strict=True
        ):
            heights = [getattr(outcome.macro, name) for outcome in shown.values()]
            bars = axes.bar(
                places + offset, heights, 0.27, color=colour, label=name.replace("f1", "F1")
            )
            axes.bar_label(bars, fmt="%.0f", fontsize=8)
        axes.set_xticks(places, list(shown))
        axes.set(ylim=(0, 108), ylabel="macro mean, %")
        axes.set_title(result.name, loc="left", parse_math=False)
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper right", ncols=3, frameon=False
    )
    figure.savefig(path, dpi=130)
