"""How a command writes its output without harming anything that the user holds.

A hidden record beside the output names its origin, and holds the hash of each file that we wrote.
Only those files are ever replaced or removed: freely if the origin is the same and nobody has
edited them, and otherwise with ``--force``.

New files are written to a hidden draft folder. Writing their record there commits them, and they
are then moved into place. The next command finishes a move that a kill cut short, and deletes a
draft that was never committed.
"""

import hashlib
import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from dataset.common.errors import InputError
from dataset.common.files import Busy, absolute, atomic, flush_to_disk, locked, run_to_completion

SUFFIX = ".linkroles"
DRAFT_SUFFIX = ".linkroles-draft"


@dataclass(frozen=True)
class Origin:
    """What an output is made from."""

    command: str
    inputs: Sequence[str | Path | None] = ()
    """The files and folders that are read, none of which may be replaced."""
    settings: Mapping[str, object] = field(default_factory=dict)
    """All else that decides the output, such as options and the id of a crawl."""

    @property
    def locations(self) -> list[str]:
        """The inputs that were given, made absolute."""
        return [absolute(location) for location in self.inputs if location]

    def as_json(self) -> dict[str, Any]:
        """The form in which a record holds it."""
        fields = {"command": self.command, "inputs": self.locations, **self.settings}
        return dict(json.loads(json.dumps(fields, default=str)))


@contextmanager
def output_file(path: Path, origin: Origin, *, force: bool = False) -> Iterator[Path]:
    """Yield a path to write to, whose file then takes the place of ``path``."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Give --out a file name.")
    path = path.resolve() if path.is_symlink() else path
    with _Output(path.parent, path.name, origin, force).writing([path.name]) as draft:
        yield draft / path.name


@contextmanager
def output_folder(folder: Path, origin: Origin, *, force: bool = False) -> Iterator[Path]:
    """Yield an empty folder to write to, whose files then appear in ``folder`` together."""
    output = _Output(folder, origin.command, origin, force)
    output.check_folder()
    with output.writing([]) as draft:
        yield draft


def can_write_folder(folder: Path, origin: Origin) -> bool:
    """Whether ``output_folder`` would take this folder without ``--force``."""
    output = _Output(folder, origin.command, origin, force=False)
    try:
        output.check_folder()
        output.check([])
    except InputError:
        return False
    return True


def checkpoint_folder(folder: Path, origin: Origin) -> Path:
    """A place for the state of unfinished work, kept until ``output_folder`` succeeds."""
    return _Draft(folder, origin.command).checkpoints


def recover(folder: Path) -> None:
    """Finish or delete the drafts that killed commands left in a folder. Readers call it first."""
    for path in folder.glob(f".?*{DRAFT_SUFFIX}"):
        draft = _Draft(folder, path.name[1:].removesuffix(DRAFT_SUFFIX))
        with suppress(Busy, PermissionError), locked(draft.lock, ""):
            draft.close()


class _Record(NamedTuple):
    origin: dict[str, Any]
    files: dict[str, str]
    """Each file's SHA-256, by its path within the folder."""


class _Draft:
    """The hidden folder in which one output is prepared."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.record = folder, folder / f".{name}{SUFFIX}"
        self.root = folder / f".{name}{DRAFT_SUFFIX}"
        self.lock, self.files = self.root / "lock", self.root / "files"
        self.checkpoints, self._journal = self.root / "checkpoints", self.root / "journal"

    def commit(self, record: _Record, obsolete: list[str]) -> None:
        for name in record.files:
            flush_to_disk(self.files / name)
        (self.files / self.record.name).write_text(json.dumps(record._asdict(), indent=2))
        with atomic(self._journal) as draft:
            draft.write_text(json.dumps({"move": [*record.files], "remove": obsolete}))

    def close(self) -> None:
        """Move a committed draft into place. Of any other, keep only the checkpoints."""
        if self._journal.exists():
            run_to_completion(self._move_into_place)
        resumable = self.checkpoints.exists() and not self._journal.exists()
        shutil.rmtree(self.files if resumable else self.root, ignore_errors=True)

    def _move_into_place(self) -> None:
        journal = json.loads(self._journal.read_text())
        for name in (*journal["move"], self.record.name):
            if (self.files / name).exists():
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                (self.files / name).replace(self.folder / name)
        for name in journal["remove"]:
            (self.folder / name).unlink(missing_ok=True)


class _Output:
    """Decides which of a folder's files one command may change."""

    def __init__(self, folder: Path, name: str, origin: Origin, force: bool) -> None:
        self.folder, self.origin, self.force = folder, origin, force
        self.draft = _Draft(folder, name)

    @contextmanager
    def writing(self, names: list[str]) -> Iterator[Path]:
        """``names`` are files known to be coming, so that a refusal comes before the work."""
        recover(self.folder)
        self.check(names)
        draft, created = self.draft, not self.folder.exists()
        draft.root.mkdir(parents=True, exist_ok=True)
        with locked(draft.lock, f"Another command is writing the same output in {self.folder}."):
            try:
                draft.files.mkdir(exist_ok=True)
                yield draft.files
                files = _hashes(draft.files)
                obsolete = self.check(list(files))
                draft.commit(_Record(self.origin.as_json(), files), obsolete)
            finally:
                draft.close()
                if created and not any(self.folder.iterdir()):
                    self.folder.rmdir()

    def check_folder(self) -> None:
        """A folder of other things is more likely a slip than a wish."""
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{self.folder} is a file. Give --out a folder.")
        ours = self.draft.record.exists() or self.draft.root.exists()
        if not (ours or self.force) and any(self.folder.glob("[!.]*")):
            raise InputError(
                f"{self.folder} holds files that this command has no record of. Choose another "
                "--out, or write there with --force."
            )

    def check(self, names: list[str]) -> list[str]:
        """Refuse unless these files may be written. Return the old ones that they make obsolete."""
        record = self._read_record(names)
        old = [name for name in record.files if (self.folder / name).is_file()]
        for path in (self.folder / name for name in (*names, *old)):
            if path.exists() and absolute(path) in self.origin.locations:
                raise InputError(f"{path} is an input of this command. Choose another --out.")
        for path in (self.folder / name for name in names if name not in old):
            if path.exists() and (path.is_dir() or path.stat().st_size):
                raise InputError(
                    f"{path} was not written by this command, so not even --force replaces it. "
                    "Choose another --out, or move it away."
                )
        edited = [name for name in old if _hash(self.folder / name) != record.files[name]]
        if old and not self.force:
            self._check_unchanged(record, old[0], edited)
        return [name for name in old if name not in names and name not in edited]

    def _check_unchanged(self, record: _Record, example: str, edited: list[str]) -> None:
        origin = self.origin.as_json()
        different = [key for key in origin if record.origin.get(key) != origin[key]]
        if not record.origin:
            problem = f"{self.folder / example} is from an earlier release"
        elif different:
            problem = f"{self.folder / example} was made with other {', '.join(different)}"
        elif edited:
            problem = f"{self.folder / edited[0]} has been edited"
        else:
            return
        raise InputError(f"{problem}. Choose another --out, or replace it with --force.")

    def _read_record(self, names: list[str]) -> _Record:
        for path in (self.draft.record, self.folder / SUFFIX):
            with suppress(OSError, ValueError, TypeError, KeyError):
                stored = json.loads(path.read_text())
                if isinstance(stored, dict):
                    return _Record(dict(stored["origin"]), dict(stored["files"]))
                # Version 0.1 recorded a command and no hashes, so its files count as edited.
                if path == self.draft.record or stored[:1] == [self.draft.record.stem[1:]]:
                    return _Record({}, dict.fromkeys(names, ""))
        return _Record({}, {})


def _hashes(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): _hash(path) for path in files}


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
