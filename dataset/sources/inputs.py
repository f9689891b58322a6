"""What the user named as input, as a list of sources that can each be read on their own."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from dataset.common.errors import InputError
from dataset.common.files import absolute
from dataset.pages.capture import Capture, is_page
from dataset.sources.dump.source import find_dumps
from dataset.sources.files import File, files_of, version_of
from dataset.sources.lists import is_list, listed_archives
from dataset.sources.mirror.httrack import find_httrack_caches
from dataset.sources.mirror.saved import find_saved_pages
from dataset.sources.reader import OnWarning, Options, Reader, Response, Source
from dataset.sources.warc.archive import Archive, find_archives
from dataset.sources.warc.completion import complete
from dataset.urls import page_url

READERS: tuple[Reader, ...] = (find_dumps, find_httrack_caches, find_archives, find_saved_pages)
_KINDS_SHOWN = 6


@dataclass(frozen=True)
class Inputs:
    """The sources in some files, folders and lists."""

    sources: list[Source]
    named: list[str]
    """The inputs as given, made absolute."""
    files: list[File]
    """Those that will be read, without the archives that a list names."""
    passed_over: list[File]
    options: Options
    prefix: str | None

    @property
    def archives(self) -> list[Archive]:
        """The sources that are web archives."""
        return [source for source in self.sources if isinstance(source, Archive)]

    @property
    def versions(self) -> list[tuple[object, ...]]:
        """The location, size and time of every file, which tell when the input has changed."""
        listed = [archive.location for archive in self.archives if not archive.files]
        versions = [(file.location, file.version) for file in self.files]
        versions += [(location, version_of(location)) for location in listed]
        return [(location, *(version or ())) for location, version in versions]

    def captures(self, on_warning: OnWarning) -> Iterator[Capture]:
        """Every response in order, then those that needed other records for their bodies."""
        holders, deferred, whole = set(), set(), set()
        for source in self.sources:
            for capture, _, is_deferred in source.responses(on_warning):
                if is_deferred:
                    holders.add(source.location)
                    deferred.add(capture.url)
                elif capture.body and is_page(capture) and not capture.partial:
                    whole.add(capture.url)
                yield capture
        yield from (response.capture for response in self.completed(holders, deferred - whole))

    def completed(self, holders: Collection[str], urls: Collection[str]) -> Iterable[Response]:
        """The deferred responses of ``urls`` in the sources at ``holders``, with their bodies."""
        archives = self.archives
        own = [archive for archive in archives if archive.location in holders]
        return complete(own, archives, urls) if urls else ()

    def warnings(self) -> list[str]:
        """How many files of the folders no reader knows, and of which kinds."""
        if not self.passed_over:
            return []
        return [f"Passed over, as neither archives nor pages: {_by_kind(self.passed_over)}."]


def find_inputs(
    names: Sequence[str],
    base: str | None = None,
    prefix: str | None = None,
    until: str | None = None,
) -> Inputs:
    """Find the sources in files, folders and lists of archives, at paths or URIs."""
    if base and not page_url(base):
        raise InputError(f"--base takes an absolute http or https URL, not {base!r}.")
    options, prefix = Options(base and page_url(base), until), prefix and absolute(prefix)
    found = {name: files_of(name) for name in names}
    files = {file.location: file for own in found.values() for file in own}
    lists = [file for file in files.values() if is_list(file)]
    unclaimed = {location: file for location, file in files.items() if not is_list(file)}
    sources: dict[str, Source] = {}
    for reader in READERS:
        for source in list(reader(list(unclaimed.values()), options)):
            sources[source.location] = source
            for file in source.files:
                unclaimed.pop(file.location, None)
    for location in (name for file in lists for name in listed_archives(file, prefix)):
        sources.setdefault(location, Archive(location, []))
    for name, own in found.items():
        if all(file.location in unclaimed for file in own):
            held = f"only {_by_kind(own)}" if own else "no file"
            raise InputError(f"{name} has no archive, HTML page or data dump: it holds {held}.")
    read = [file for location, file in files.items() if location not in unclaimed]
    named = [absolute(name.removeprefix("file://")) for name in found]
    return Inputs([*sources.values()], named, read, [*unclaimed.values()], options, prefix)


def _by_kind(files: Sequence[File]) -> str:
    """Such as "3 files (2 .png; notes.txt)"."""
    suffixes = [PurePosixPath(file.name.partition("?")[0]).suffix.lower() for file in files]
    names = dict(zip(suffixes, (file.name for file in files), strict=True))
    counts = Counter(suffixes)
    kinds = [
        names[suffix] if count == 1 else f"{count:,} {suffix or 'with no suffix'}"
        for suffix, count in counts.most_common(_KINDS_SHOWN)
    ]
    more = "; and others" if len(counts) > _KINDS_SHOWN else ""
    return f"{len(files):,} file{'s' * (len(files) > 1)} ({'; '.join(kinds)}{more})"
