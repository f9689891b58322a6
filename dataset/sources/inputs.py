"""What the user named as input, as a list of sources that can each be read on their own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pyarrow import fs

from dataset.common.errors import InputError
from dataset.common.files import locate
from dataset.pages.capture import Capture
from dataset.sources.saved import (
    HTML_SUFFIXES,
    NO_ADDRESS,
    address_under,
    checked_base,
    read_saved,
)
from dataset.sources.warc import (
    ARCHIVE_SUFFIXES,
    REVISIT,
    Complain,
    Response,
    read_archive,
    resolve_revisits,
)

_LIST_SUFFIXES = (".paths", ".paths.gz", ".txt")


@dataclass(frozen=True)
class Archive:
    location: str

    def read(self, complain: Complain) -> Iterator[Response]:
        return read_archive(self.location, complain)


@dataclass(frozen=True)
class SavedPages:
    files: Sequence[tuple[Path, str | None]]
    """Each file and its address, if that is known."""

    def read(self, complain: Complain) -> Iterator[Response]:
        lost, owners = [], dict[str, Path]()
        for path, url in self.files:
            capture = read_saved(path, url)
            if capture.skipped == NO_ADDRESS:
                lost.append(path)
            if (owner := owners.setdefault(capture.url, path)) != path:
                complain(f"{path} has the address of {owner}, and is left out. Try --base URL.")
            yield Response(capture, ())
            if url and url.endswith("/index.html"):  # servers give it for the folder's address
                yield Response(Capture(url.removesuffix("index.html"), 301, location=url), ())
        if lost:
            more = f" (and {len(lost) - 1:,} more)" if lost[1:] else ""
            complain(f"{lost[0]}{more} names no canonical address. Give one with --base URL.")


Source = Archive | SavedPages


@dataclass(frozen=True)
class Inputs:
    sources: list[Source]
    named: list[str]
    """The inputs as given, made absolute."""
    versions: list[tuple[str, int, int | None]]
    """The path, size and time of each file found, which tell when the input has changed."""

    @property
    def archives(self) -> list[str]:
        return [source.location for source in self.sources if isinstance(source, Archive)]

    def captures(self, complain: Complain) -> Iterator[Capture]:
        """Every response in order, then the revisits with their bodies."""
        revisits, read = [], set()
        for source in self.sources:
            for response in source.read(complain):
                if response.capture.skipped == REVISIT:
                    revisits.append(response)
                    continue
                if response.capture.body:
                    read.add(response.capture.url)
                yield response.capture
        unread = [revisit for revisit in revisits if revisit.capture.url not in read]
        yield from resolve_revisits(unread, self.archives)


def find_inputs(names: Sequence[str], base: str | None = None, prefix: str | None = None) -> Inputs:
    """Expand archives, HTML files, folders of either, and lists of archives."""
    base = base and checked_base(base)
    archives: list[str] = []
    pages: list[tuple[Path, str | None]] = []
    named, versions = [], []
    for name in dict.fromkeys(names):
        filesystem, root = locate(name)
        local = isinstance(filesystem, fs.LocalFileSystem)
        named.append(root if local else name)
        for file in _files(filesystem, root, name):
            versions.append((file.path, file.size, file.mtime_ns))
            location = file.path if local else _sibling(name, file.path)
            lowered = file.path.lower()
            if local and lowered.endswith(HTML_SUFFIXES):
                path = Path(file.path)
                relative = Path(path.name) if file.path == root else path.relative_to(root)
                alone = file.path == root and len(names) == 1
                pages.append((path, base if alone or not base else address_under(base, relative)))
            elif lowered.endswith(_LIST_SUFFIXES):
                archives += _listed(filesystem, file.path, prefix or location)
            else:
                archives.append(location)
    sources: list[Source] = [Archive(location) for location in dict.fromkeys(archives)]
    return Inputs([*sources, SavedPages(pages)] if pages else sources, named, versions)


def _files(filesystem: fs.FileSystem, root: str, name: str) -> list[fs.FileInfo]:
    info = filesystem.get_file_info(root)
    if info.type == fs.FileType.NotFound:
        raise InputError(f"{name} does not exist.")
    if info.is_file:
        return [info]
    inside = filesystem.get_file_info(fs.FileSelector(root, recursive=True))
    wanted = (*ARCHIVE_SUFFIXES, *HTML_SUFFIXES)
    files = [file for file in inside if file.is_file and file.path.lower().endswith(wanted)]
    if not files:
        raise InputError(f"{name} holds no {', '.join(wanted)} file.")
    return sorted(files, key=lambda file: file.path)


def _sibling(uri: str, path: str) -> str:
    """Another path on the file system of ``uri``, with the same options."""
    address, mark, options = uri.partition("?")
    return (
        address.removesuffix("/").removesuffix(locate(uri)[1].removesuffix("/"))
        + path
        + mark
        + options
    )


def _listed(filesystem: fs.FileSystem, path: str, beside: str) -> list[str]:
    """Read a list of archives. Relative lines start at the prefix, or else beside the list."""
    with filesystem.open_input_stream(path) as stream:
        lines = [line.strip() for line in stream.read().decode("utf-8-sig", "replace").splitlines()]
    folder, mark, options = beside.partition("?")
    folder = folder.removesuffix(path.rpartition("/")[2]).removesuffix("/")
    return [
        line if "://" in line or line.startswith("/") else f"{folder}/{line}{mark}{options}"
        for line in lines
        if line and not line.startswith("#")
    ]
