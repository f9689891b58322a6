"""The reader of WARC and ARC files, and of the WACZ packages that hold them."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import groupby
from typing import IO

from dataset.common.errors import InputError
from dataset.pages.capture import Capture
from dataset.sources.files import File, open_file
from dataset.sources.mirror.saved import is_saved_page
from dataset.sources.reader import OnWarning, Options, Response, Source
from dataset.sources.warc.compression import GZIP, compression_of
from dataset.sources.warc.records import Record, read_records
from dataset.sources.warc.responses import message_of, response_of, with_body, with_methods
from dataset.sources.warc.stream import BrokenMember, Stream
from dataset.sources.zips import ZIP_ERRORS, open_member
from dataset.storage.locations import Place

ARCHIVE_SUFFIXES = (
    *(
        f"{kind}{compression}{unfinished}"
        for kind in (".warc", ".arc")
        for compression in ("", ".gz", ".zst", ".zstd", ".bz2", ".xz")
        for unfinished in ("", ".open")
    ),
    ".wacz",
)
_SUPPORTED = "linkroles reads WARC, ARC, WACZ, saved HTML and Stack Exchange's dumps"
_NESTED = "\n"  # joins the names of packages within packages
_DEEPEST = 4
_MOST_WARNINGS = 20  # of damage, for one file


def find_archives(files: Sequence[File], options: Options) -> Iterator[Source]:
    """In a folder, an archive is known by its suffix. A named file may have any name."""
    for file in files:
        suffixed = file.name.lower().endswith(ARCHIVE_SUFFIXES)
        if suffixed or not (file.folder or is_saved_page(file)):
            yield Archive(file.location, [file])


@dataclass(frozen=True)
class Archive(Source):
    """One WARC, ARC or WACZ file."""

    location: str
    files: Sequence[File]

    def responses(self, on_warning: OnWarning) -> Iterator[Response]:
        """Yield the responses. Those that are ``deferred`` wait for ``completion``."""
        for record, method in with_methods(self.records(on_warning)):
            if response := response_of(record, method):
                yield response

    def records(self, on_warning: OnWarning) -> Iterator[Record]:
        """Yield every record that can be read."""
        with open_file(self.location) as file:
            yield from _records(file, Place(self.location), on_warning)

    def fetch(self, places: Sequence[Place]) -> Iterator[Response]:
        """Yield the bodies at these places, whatever their status: a revisit may refer to them."""
        for member, group in groupby(places, lambda place: place.member):
            with ExitStack() as stack, suppress(*ZIP_ERRORS, KeyError, BrokenMember):
                file = stack.enter_context(open_file(self.location))
                for name in member.split(_NESTED) if member else ():
                    file = stack.enter_context(open_member(file, zipfile.ZipFile(file), name))
                stream = Stream(file, GZIP if _is_package(file) else compression_of(file))
                for place in group:
                    stream.go_to(place.offset, place.skip)
                    record = next(read_records(stream, place, lambda _: None), None)
                    if record and record.place == place and (response := _body_in(record)):
                        yield response


def _body_in(record: Record) -> Response | None:
    response, message = response_of(record), message_of(record)
    if not (response and message):
        return None
    capture: Capture = response.capture
    return Response(capture if capture.body else with_body(capture, record, message), record.place)


def _is_package(file: IO[bytes]) -> bool:
    file.seek(0)
    return file.read(2) == b"PK"


def _name(archive: Place) -> str:
    return ", ".join(filter(None, [archive.input, *archive.member.split(_NESTED)]))


def _records(file: IO[bytes], archive: Place, on_warning: OnWarning) -> Iterator[Record]:
    if _is_package(file):
        return _package_records(file, archive, on_warning)
    return _stream_records(Stream(file, compression_of(file)), archive, on_warning)


def _package_records(file: IO[bytes], archive: Place, on_warning: OnWarning) -> Iterator[Record]:
    try:
        package = zipfile.ZipFile(file)
    except ZIP_ERRORS as error:
        on_warning(f"{_name(archive)} is a damaged WACZ file ({error}); what is readable is kept.")
        # A package stores its .warc.gz files as they are, so their members can still be found.
        yield from read_records(Stream(file, GZIP), archive, lambda _: None)
        return
    names = sorted({name for name in package.namelist() if name.lower().endswith(ARCHIVE_SUFFIXES)})
    if not names or archive.member.count(_NESTED) >= _DEEPEST:
        raise InputError(
            f"{_name(archive)} is a ZIP file with no WARC file in it. Unpack it first."
        )
    for name in names:
        inner = archive._replace(member=_NESTED.join(filter(None, [archive.member, name])))
        try:
            with open_member(file, package, name) as member:
                yield from _records(member, inner, on_warning)
        except InputError as error:
            on_warning(str(error))
        except ZIP_ERRORS as error:
            on_warning(f"{_name(inner)} cannot be unpacked ({error}); what is readable is kept.")


def _stream_records(stream: Stream, archive: Place, on_warning: OnWarning) -> Iterator[Record]:
    name, kinds, damage = _name(archive), set(), list[int]()
    for record in read_records(stream, archive, damage.append):
        kinds.add((record.fields["type"], record.fields.get("content-type")))
        yield record
    derived = {("metadata", "application/json"), ("conversion", "text/plain")}
    if kinds & derived and {kind for kind, _ in kinds} <= {"warcinfo", "metadata", "conversion"}:
        raise InputError(f"{name} is a WAT or WET file, which holds no markup. Use its WARC file.")
    if not kinds:
        raise InputError(f"{name} {_why_unreadable(stream)}.")
    for offset in damage[:_MOST_WARNINGS]:
        on_warning(f"{name} is damaged at byte {offset:,}; the readable records were kept.")
    if damage[_MOST_WARNINGS:]:
        on_warning(f"{name} is damaged in {len(damage) - _MOST_WARNINGS:,} more places.")


def _why_unreadable(stream: Stream) -> str:
    """Only a file that starts as an archive does is called damaged."""
    try:
        stream.go_to(0, 0)
        start = stream.read(16)
    except BrokenMember:
        return "is damaged at byte 0: it cannot be decompressed"
    if start.startswith((b"WARC/", b"filedesc:")):
        return "is damaged at byte 0, and has no readable record"
    return f"is not a WARC or another supported format: {_SUPPORTED}" if start else "is empty"
