"""The responses held in WARC, ARC and WACZ files."""

import io
import zipfile
from collections.abc import Callable, Collection, Iterator
from typing import IO, NamedTuple

from warcio.bufferedreaders import ChunkedDataReader
from warcio.recordloader import ArcWarcRecord

from dataset.common.errors import InputError
from dataset.common.files import locate
from dataset.pages.capture import REDIRECTS, Capture, may_be_html
from dataset.pages.document import MAX_BYTES
from dataset.sources.records import read_records
from dataset.urls import page_url

ARCHIVE_SUFFIXES = (".warc", ".warc.gz", ".arc", ".arc.gz", ".wacz")
REVISIT = "revisit"

Complain = Callable[[str], None]


class Response(NamedTuple):
    capture: Capture
    keys: tuple[str, ...]
    """What a revisit record may call the body: its digest, its record's id, its URL."""


def read_archive(location: str, complain: Complain) -> Iterator[Response]:
    """Yield the responses. A revisit has ``skipped`` set, and names its body in ``keys``."""
    filesystem, path = locate(location)
    with io.BufferedReader(filesystem.open_input_file(path), 1 << 20) as file:
        if not file.peek(2).startswith(b"PK"):
            yield from _responses(file, location, complain)
            return
        try:
            with zipfile.ZipFile(file) as package:
                for name in sorted(package.namelist()):
                    if name.endswith(ARCHIVE_SUFFIXES):
                        with package.open(name) as inner:
                            yield from _responses(inner, f"{location}, {name}", complain)
        except zipfile.BadZipFile as error:
            raise InputError(f"{location} is a damaged WACZ file: {error}.") from None


def resolve_revisits(
    revisits: Collection[Response], archives: Collection[str]
) -> Iterator[Capture]:
    """Give each revisit the body of the record that it refers to, in whichever archive."""
    waiting: dict[str, list[str]] = {}
    for revisit in revisits:
        waiting.setdefault(revisit.keys[0], []).append(revisit.capture.url)
    for archive in archives:
        if not waiting:
            return
        try:
            for capture, keys in read_archive(archive, lambda _: None):
                for key in keys if capture.body else ():
                    yield from (capture._replace(url=url) for url in waiting.pop(key, ()))
        except (InputError, OSError):
            continue  # the first reading has reported it


def _responses(file: IO[bytes], name: str, complain: Complain) -> Iterator[Response]:
    kinds: set[str] = set()
    places: list[int] = []

    def read(record: ArcWarcRecord) -> Response | None:
        kinds.add(f"{record.rec_type} {record.content_type}")
        return _response(record)

    responses = 0
    for response in filter(None, read_records(file, read, places.append)):
        responses += 1
        yield response
    if not responses and kinds & {"metadata application/json", "conversion text/plain"}:
        raise InputError(f"{name} is a WAT or WET file, which holds no markup. Use its WARC file.")
    if places and not kinds:
        raise InputError(f"{name} is not a WARC, ARC or WACZ archive, or is damaged from byte 0.")
    for place in places:
        complain(f"{name} is damaged at byte {place:,}; the readable records were kept.")


def _response(record: ArcWarcRecord) -> Response | None:
    header = record.rec_headers.get_header
    if record.rec_type not in ("response", "resource", "revisit"):
        return None
    if not (url := page_url(header("WARC-Target-URI") or header("uri") or "")):
        return None
    capture = Capture(url, 200, record.content_type or "")
    if http := record.http_headers:
        code = http.get_statuscode()
        capture = Capture(
            url,
            int(code) if len(code) == 3 and code.isdecimal() else None,
            http.get_header("Content-Type", ""),
            location=http.get_header("Location", ""),
            robots=tuple(value for key, value in http.headers if key.lower() == "x-robots-tag"),
            skipped=None if len(code) == 3 and code.isdecimal() else "bad-status",
        )
    digest = header("WARC-Payload-Digest")
    if record.rec_type == "revisit" and capture.status not in REDIRECTS:
        if http and not may_be_html(capture.content_type):
            return Response(capture, ())
        original = digest or header("WARC-Refers-To") or header("WARC-Refers-To-Target-URI") or url
        return Response(capture._replace(skipped=REVISIT), (original,))
    if capture.status in (200, 203) and may_be_html(capture.content_type):
        capture = _with_body(capture, record)
    return Response(capture, tuple(filter(None, (digest, header("WARC-Record-ID"), url))))


def _with_body(capture: Capture, record: ArcWarcRecord) -> Capture:
    header = record.http_headers.get_header if record.http_headers else lambda _, absent: absent
    if record.length > 2 * MAX_BYTES:
        return capture._replace(skipped="too-large")
    chunked = "chunked" in header("Transfer-Encoding", "").lower()
    body = (ChunkedDataReader(record.raw_stream) if chunked else record.raw_stream).read()
    if encoding := header("Content-Encoding", ""):
        from urllib3 import HTTPResponse  # unlike warcio, it can stop a bomb as it inflates
        from urllib3.exceptions import DecodeError

        try:
            headers = {"Content-Encoding": encoding}
            stream = HTTPResponse(io.BytesIO(body), headers, preload_content=False)
            body = stream.read(MAX_BYTES + 1)
        except DecodeError:
            if b"<" not in body[:8] and not body[:1].isspace():  # some writers store it decoded
                return capture._replace(skipped="bad-encoding")
    if len(body) > MAX_BYTES:
        return capture._replace(skipped="too-large")
    return capture._replace(body=body)
