"""The paper's bar chart of F1, precision and recall, with error bars."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from model.reproduction.experiments import (
    COMPOSED,
    MODEL_TITLES,
    NEIGHBOURS,
    TARGET_URL,
    Experiments,
    Variant,
)
from model.reproduction.paper import RANDOM, RULE
from model.reproduction.tables import spread_words
from model.settings import ALPHAS

_BARS = {"F1": "#0072b2", "precision": "#e69f00", "recall": "#009e73"}
_BAR_WIDTH = 0.28
_METADATA = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}


def write_charts(graphs: Sequence[Experiments], stem: Path) -> None:
    """Write a panel for each graph, as PNG, PDF and SVG."""
    figure = Figure((11, 0.4 + 2.6 * len(graphs)), layout="constrained")
    panels = figure.subplots(len(graphs), squeeze=False)[:, 0]
    for axes, experiments in zip(panels, graphs, strict=True):
        _draw(axes, experiments)
    figure.legend(
        *panels[0].get_legend_handles_labels(),
        title=spread_words(graphs[0]),
        loc="outside upper right",
        ncols=len(_BARS),
        frameon=False,
    )
    # Publishers refuse Type 3 fonts. Without dates and random ids, a rerun gives the same files.
    with rc_context({"pdf.fonttype": 42, "svg.hashsalt": "linkroles"}):
        for kind, metadata in _METADATA.items():
            figure.savefig(stem.with_suffix(f".{kind}"), dpi=130, metadata=metadata)


def _draw(axes: Axes, experiments: Experiments) -> None:
    methods = _methods_shown(experiments)
    places = np.arange(len(methods))
    for offset, (measure, colour) in enumerate(_BARS.items(), start=-1):
        results = (experiments.results[method] for method in methods)
        means, deviations = np.array([r.estimate(measure=measure.lower()) for r in results]).T
        centres = places + offset * _BAR_WIDTH
        bars = axes.bar(centres, means, _BAR_WIDTH, yerr=deviations, color=colour, label=measure)
        axes.bar_label(bars, fmt="%.0f", fontsize=8)
    axes.set_xticks(places, [method.replace(",", "").replace(" ", "\n", 1) for method in methods])
    axes.set(ylim=(0, 112), yticks=range(0, 101, 20), ylabel="macro mean, %")
    axes.set_title(experiments.name, loc="left", parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)


def _methods_shown(experiments: Experiments) -> list[str]:
    """The baselines, each model as the original and at its best α below 1, then the URL readers."""
    methods = [RANDOM, RULE, NEIGHBOURS]
    for model in MODEL_TITLES:
        *corrupted, original = (Variant(model, alpha) for alpha in ALPHAS)
        methods += [str(original), str(experiments.best(corrupted))]
    return [method for method in (*methods, TARGET_URL, COMPOSED) if method in experiments.results]
