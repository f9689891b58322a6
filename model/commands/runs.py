"""The runs of one ``train`` command: which graphs, where each run goes, and their progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from dataset.common import console
from dataset.common.outputs import Origin, can_write_folder, checkpoint_folder, output_folder
from dataset.tables.edges import EdgeFile
from model.evaluation.task import Task, Untrainable
from model.settings import Settings
from model.training.distributed import init_process_group
from model.training.fit import Trainer
from model.training.loop import Stage
from model.training.session import Session

_GRAPHS = ("full", "natural", "filtered", "biased", "balanced")
_RUNS = Path("data/runs")


@dataclass(frozen=True)
class Request:
    """The arguments of ``train``."""

    graph: str
    columns: str | None
    separator: str | None
    settings: Settings
    test_share: float | None
    out: Path | None
    force: bool

    @property
    def is_folder(self) -> bool:
        """Whether ``graph`` is a folder that ``build`` wrote."""
        return Path(self.graph, "full.parquet").exists()

    def files(self) -> dict[str, EdgeFile]:
        """The graphs to train on, by name."""
        paths = {Path(self.graph).name.partition(".")[0]: self.graph}
        if self.is_folder:
            built = (Path(self.graph, f"{name}.parquet") for name in _GRAPHS)
            paths = {path.stem: str(path) for path in built if path.exists()}
        return {name: EdgeFile(path, self.columns, self.separator) for name, path in paths.items()}

    def origin(self, file: EdgeFile) -> Origin:
        """What the run on this graph is made from."""
        settings = {"test_share": self.test_share, **self.settings.as_json()}
        start = self.settings.start
        start_files = (
            [] if start in ("pretrained", "scratch") else sorted(Path(start).glob("[!.]*"))
        )
        return Origin("train", [file.path, *start_files], file.settings() | settings)

    def folders(self, origins: dict[str, Origin]) -> dict[str, Path]:
        """Where each run goes. With no ``out``: full, else full-2 and so on, to replace no run."""
        if self.out:
            return {name: self.out / name if self.is_folder else self.out for name in origins}
        suffixes = ("" if number == 1 else f"-{number}" for number in count(1))
        choices = ({name: _RUNS / f"{name}{suffix}" for name in origins} for suffix in suffixes)
        return next(
            folders
            for folders in choices
            if self.force or all(map(can_write_folder, folders.values(), origins.values()))
        )


def train_runs(request: Request, device: str) -> dict[str, dict[str, Any]]:
    """Train on each graph. In the main process, return each run's figures by its graph's name."""
    files = request.files()
    origins = {name: request.origin(file) for name, file in files.items()}
    folders, figures = request.folders(origins), {}
    with init_process_group(device) as group:
        for name, file in files.items():
            try:
                task = Task.load(file, request.settings)
            except Untrainable as error:
                if len(files) == 1 or name == "full":
                    raise
                console.note(f"warning: {error}")
                continue
            folder, origin = folders[name], origins[name]
            checkpoints = checkpoint_folder(folder, origin)
            if not group.is_main:
                _session(request, Trainer(device, group)).train(task, folder, checkpoints)
                continue
            with output_folder(folder, origin, force=request.force) as draft, _epochs(name) as show:
                session = _session(request, Trainer(device, group, on_epoch=show))
                figures[name] = session.train(task, draft, checkpoints) | {"run": str(folder)}
    return figures


def _session(request: Request, trainer: Trainer) -> Session:
    return Session(request.settings, request.test_share, trainer, console.note)


@contextmanager
def _epochs(graph: str) -> Iterator[Callable[[Stage], None]]:
    """Yield a function that shows a stage's latest epoch."""
    with console.progress(f"{graph}, epoch") as show:

        def show_epoch(stage: Stage) -> None:
            loss, f1 = stage.curve[-1]
            title = stage.model.title(stage.model.settings)
            validation = "" if f1 is None else f", validation F1 {f1:.1f}"
            detail = f"of at most {stage.epochs}, {title}: loss {loss:.4f}{validation}"
            show(len(stage.curve), detail)

        yield show_epoch
