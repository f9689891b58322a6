"""What the report shows of a run. Every value is checked here, so the template meets no damage."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from dataset.common.errors import InputError
from dataset.report.figures import Point, scaled
from dataset.storage.runs import DISAGREEMENTS, MAP, RECORD, read_record
from dataset.tables.reading import open_parquet

_DISAGREEMENTS_SHOWN = 25
_CURVES = {"loss": "Training loss", "f1": "Validation F1"}


class Curve(NamedTuple):
    """A value by epoch."""

    title: str
    line: list[Point]
    first: float
    last: float


class Score(NamedTuple):
    """The F1 of a model or a baseline on the test edges."""

    macro: float
    classes: dict[str, float]


class Disagreement(NamedTuple):
    """A test edge on which the model and the graph's label differ."""

    source: str
    target: str
    label: str
    role: str
    confidence: float


@dataclass(frozen=True)
class RunFigures:
    """A run's scores and pictures. One that was trained without a test split has no scores."""

    title: str
    scores: dict[str, Score]
    confusion: dict[str, dict[str, int]]
    curves: list[Curve]
    vectors: list[tuple[Point, str, str]]
    """Each page's place, role and URL."""
    disagreements: list[Disagreement]


def run_figures(folder: Path) -> RunFigures:
    """Read a run, or raise ``InputError`` with the file that is damaged."""
    record = read_record(folder)
    pages = _rows(folder / MAP, {"x": float, "y": float, "role": str, "url": str})
    mistakes = _rows(folder / DISAGREEMENTS, Disagreement.__annotations__)
    places = scaled([page[:2] for page in pages])
    try:
        title, scores = str(record["title"]), record.get("scores") or {}
        confusion = scores[title]["confusion"] if scores else {}
        return RunFigures(
            title,
            {name: _score(score) for name, score in scores.items()},
            {role: {to: int(n) for to, n in row.items()} for role, row in confusion.items()},
            _curves(record["curve"]),
            [(place, role, url) for place, (_, _, role, url) in zip(places, pages, strict=True)],
            [Disagreement(*row) for row in mistakes[:_DISAGREEMENTS_SHOWN]],
        )
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
        raise _damaged(folder / RECORD) from None


def _score(score: dict[str, Any]) -> Score:
    classes = {name: float(one["f1"]) for name, one in score["classes"].items()}
    return Score(float(score["macro"]["f1"]), classes)


def _curves(epochs: list[dict[str, Any]]) -> list[Curve]:
    curves = []
    for name, title in _CURVES.items():
        if values := [float(epoch[name]) for epoch in epochs if epoch[name] is not None]:
            line = scaled([(epoch, -value) for epoch, value in enumerate(values)])
            curves.append(Curve(title, line, values[0], values[-1]))
    return curves


def _rows(path: Path, columns: dict[str, type]) -> list[list[Any]]:
    with open_parquet(str(path)) as file:
        rows = file.read().to_pylist()
    try:
        return [[kind(row[name]) for name, kind in columns.items()] for row in rows]
    except (KeyError, TypeError, ValueError):
        raise _damaged(path) from None


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is damaged. Restore it, or train the model again.")
