"""The reader of HTTrack's cache, which holds each response as it came, with its URL and headers."""

import os
import posixpath
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from dataset.pages.capture import Capture, may_be_html
from dataset.pages.document import MAX_BYTES
from dataset.sources.files import File, open_file
from dataset.sources.reader import OnWarning, Options, Response, Source
from dataset.sources.warc.http import Message, parse_response
from dataset.sources.zips import ZIP_ERRORS, local_header
from dataset.storage.locations import Place
from dataset.urls import page_url

_CACHE = "hts-cache/new.zip"
_WRITTEN = "hts-cache/new.lst"
_OWN_FILES = ("index.html", "hts-log.txt", "backblue.gif", "fade.gif", "cookies.txt")


def find_httrack_caches(files: Sequence[File], options: Options) -> Iterator[Source]:
    """A source for each cache, with the files that it stands for.

    Without a readable cache, as after an interrupted run, those files are read as saved pages.
    """
    by_location = {file.location: file for file in files}
    for cache in (file for file in files if file.local and file.location.endswith(f"/{_CACHE}")):
        project = cache.location.removesuffix(_CACHE)
        with suppress(*ZIP_ERRORS, OSError), open_file(cache.location) as file:
            heads = [_head(file, member)[1] for member in zipfile.ZipFile(file).infolist()]
            on_disk = {head.header("x-save") for head in heads if head and not _has_all(head)}
            saved = {head.header("x-save") for head in heads if head} | _written(project)
            saved -= on_disk
            names = [posixpath.normpath(project + name) for name in (*sorted(saved), *_OWN_FILES)]
            names += [name for name in by_location if name.startswith(f"{project}hts-cache/")]
            own = [by_location[name] for name in dict.fromkeys(names) if name in by_location]
            yield HttrackCache(cache.location, own)


@dataclass(frozen=True)
class HttrackCache(Source):
    """A ZIP file whose members are named by URL, with the HTTP head in each one's extra field."""

    location: str
    files: Sequence[File]

    def responses(self, on_warning: OnWarning) -> Iterator[Response]:
        """Yield the responses, with their statuses and redirects."""
        return self._read(None, on_warning)

    def fetch(self, places: Sequence[Place]) -> Iterator[Response]:
        """Unpack just those members."""
        return self._read({place.offset for place in places}, lambda _: None)

    def _read(self, offsets: set[int] | None, on_warning: OnWarning) -> Iterator[Response]:
        with open_file(self.location) as file, zipfile.ZipFile(file) as package:
            for member in package.infolist():
                if offsets is not None and member.header_offset not in offsets:
                    continue
                try:
                    if capture := _capture(file, package, member):
                        yield Response(capture, Place(self.location, offset=member.header_offset))
                except ZIP_ERRORS as error:
                    on_warning(f"{self.location} is damaged at {member.filename}: {error}.")


def _written(project: str) -> set[str]:
    """HTTrack's list of the files that it wrote. It has the error pages, which the cache lacks."""
    with suppress(OSError), open_file(project + _WRITTEN) as file:
        return {os.fsdecode(line.strip()[1:-1]) for line in file}  # each in brackets
    return set()


def _head(file: IO[bytes], member: zipfile.ZipInfo) -> tuple[str | None, Message | None]:
    name, extra = local_header(file, member)
    address = name.decode(errors="replace")
    return page_url(address if "://" in address else f"http://{address}"), parse_response(extra)


def _has_all(head: Message) -> bool:
    """Whether the cache has all that we need of a response. A page's body may be only on disk."""
    is_page = head.status == 200 and may_be_html(head.header("content-type"))
    return not is_page or head.header("x-in-cache") == "1"


def _capture(file: IO[bytes], package: zipfile.ZipFile, member: zipfile.ZipInfo) -> Capture | None:
    url, head = _head(file, member)
    if not (url and head and _has_all(head)):
        return None
    capture = Capture.of(url, head.status, head.headers)
    if head.status != 200 or not may_be_html(capture.content_type):
        return capture
    if charset := head.header("x-charset"):
        capture = capture._replace(content_type=f"{capture.content_type}; charset={charset}")
    with package.open(member) as stream:
        body = stream.read(MAX_BYTES + 1)
    return (
        capture._replace(skipped="too-large") if body[MAX_BYTES:] else capture._replace(body=body)
    )
