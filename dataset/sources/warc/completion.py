"""Captures whose bodies are in other records: revisits, and responses stored in segments.

Those records may come later, or in other files, so they are looked for in a second reading.
"""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress

from dataset.common.errors import InputError
from dataset.pages.capture import Capture, may_be_html
from dataset.sources.reader import Response
from dataset.sources.warc.archive import Archive
from dataset.sources.warc.http import Message, dechunked
from dataset.sources.warc.records import MAX_BLOCK, Record
from dataset.sources.warc.responses import (
    date_of,
    message_of,
    response_of,
    url_of,
    with_body,
    with_methods,
)

_Name = tuple[str | None, ...]
"""One way to name a record: by its id, its URL and date, or its payload's digest."""
_ALGORITHMS = ("md5", "sha1", "sha256", "sha512")


def complete(
    holders: Iterable[Archive], archives: Sequence[Archive], urls: Collection[str]
) -> Iterator[Response]:
    """Give the deferred responses of ``urls`` in ``holders`` their bodies from ``archives``."""
    revisits, segmented = _Revisits(), set()
    for record, method in with_methods(_records(holders)):
        response = response_of(record, method) if url_of(record) in urls else None
        if response and response.deferred and record.fields["type"] == "revisit":
            revisits.add(response.capture, _references(record))
        elif response and response.deferred:
            segmented.add(record.fields.get("record-id"))

    # A revisit may refer to a revisit that stands after the original, which takes one more reading.
    for _ in range(2):
        revisits.forwarded = False
        for record, is_joined in _joining_segments(_records(archives)):
            responses = revisits.resolved_by(record) if revisits.waiting else []
            if is_joined and record.fields.get("record-id") in segmented:
                segmented.remove(record.fields.get("record-id"))
                responses += filter(None, [response_of(record)])
            for capture, place, _ in responses:
                yield Response(capture, None if is_joined else place)
            if not (revisits.waiting or segmented):
                return
        if not revisits.forwarded:
            return


def _records(archives: Iterable[Archive]) -> Iterator[Record]:
    for archive in archives:
        with suppress(InputError, OSError):  # the first reading has reported it
            yield from archive.records(lambda _: None)


class _Revisits:
    """The revisits that wait for their originals, under each name that they give for them."""

    def __init__(self) -> None:
        self.waiting: set[Capture] = set()
        self.forwarded = False
        self._by_name: defaultdict[_Name, list[Capture]] = defaultdict(list)
        self._algorithms: set[str] = set()

    def add(self, revisit: Capture, names: Iterable[_Name]) -> None:
        self.waiting.add(revisit)
        for name in names:
            self._by_name[name].append(revisit)
            self._algorithms.update(algorithm for algorithm in _ALGORITHMS if algorithm == name[0])

    def resolved_by(self, record: Record) -> list[Response]:
        """The revisits that refer to this record, each with its body."""
        kind = record.fields["type"]
        if kind not in ("response", "resource", "revisit") or not (message := message_of(record)):
            return []
        if kind == "revisit":
            for revisit in self._take(_exact_names(record)):
                self.add(revisit, _references(record))
                self.forwarded = True
            return []
        if not message.payload:
            return []
        names = [*_exact_names(record), *self._digests(record, message)]
        names += [("url", url_of(record))] * (message.status in (200, 203))
        revisits = self._take(names)
        captures = (_borrow(revisit, record, message) for revisit in revisits)
        responses = [Response(capture, record.place) for capture in captures]
        if any(response.capture.partial for response in responses):  # a whole copy may follow
            for revisit in revisits:
                self.add(revisit, names)
        else:
            self.waiting.difference_update(revisits)
        return responses

    def _take(self, names: Iterable[_Name]) -> list[Capture]:
        found = (revisit for name in names for revisit in self._by_name.pop(name, ()))
        return [revisit for revisit in dict.fromkeys(found) if revisit in self.waiting]

    def _digests(self, record: Record, message: Message) -> Iterator[_Name]:
        """The stated digest and computed ones. Writers differ on whether chunk sizes count."""
        yield from _stated_digest(record)
        if may_be_html(message.header("content-type")):
            joined = "chunked" in message.header("transfer-encoding") and dechunked(message.payload)
            for payload in [message.payload, *joined[:1]] if joined else [message.payload]:
                yield from (
                    (name, hashlib.new(name, payload).hexdigest()) for name in self._algorithms
                )


def _borrow(revisit: Capture, original: Record, message: Message) -> Capture:
    """A revisit has its own status and headers. Only "not modified" takes the original's."""
    capture = Capture.of(revisit.url, message.status, message.headers)
    if revisit.status == 304:
        replaced = {name for name, _ in revisit.headers()}
        headers = [header for header in capture.headers() if header[0] not in replaced]
        capture = Capture.of(revisit.url, message.status, headers + revisit.headers())
    else:
        capture = revisit._replace(content_type=revisit.content_type or capture.content_type)
    capture = capture._replace(skipped=None, captured=revisit.captured)
    return with_body(capture, original, message) if may_be_html(capture.content_type) else capture


def _exact_names(record: Record) -> list[_Name]:
    return [
        ("id", record.fields.get("record-id", "").strip("<>")),
        ("date", url_of(record), date_of(record)),
    ]


def _references(revisit: Record) -> list[_Name]:
    """The names that a revisit gives for its original (WARC 1.1, section 6.7)."""
    url = url_of(revisit, "refers-to-target-uri") or url_of(revisit)
    not_modified = "server-not-modified" in revisit.fields.get("profile", "")
    names = _stated_digest(revisit)
    if record_id := revisit.fields.get("refers-to", "").strip("<>"):
        names.append(("id", record_id))
    if date := date_of(revisit, "refers-to-date"):
        names.append(("date", url, date))
    # Any capture of the URL will do only where nothing says which. With "not modified", the digest
    # may be that of the empty body.
    if not names or (not_modified and not (record_id or date)):
        names.append(("url", url))
    return names


def _stated_digest(record: Record) -> list[_Name]:
    """A record's payload digest in hexadecimal, which writers also spell in base 32 and 64."""
    algorithm, _, value = record.fields.get("payload-digest", "").rpartition(":")
    algorithm = algorithm.lower().replace("-", "") or "sha1"
    size = hashlib.new(algorithm).digest_size if algorithm in _ALGORITHMS else 0
    bare = value.rstrip("=")
    spellings: list[tuple[Callable[[str], bytes], str]] = [
        (bytes.fromhex, bare),
        (base64.b32decode, bare.upper() + "=" * (-len(bare) % 8)),
        (base64.urlsafe_b64decode, bare + "=="),
    ]
    for decode, text in spellings:
        with suppress(ValueError):
            if len(digest := decode(text)) == size > 0:
                return [(algorithm, digest.hex())]
    return [(algorithm, value)] if value else []


def _joining_segments(records: Iterable[Record]) -> Iterator[tuple[Record, bool]]:
    """Yield each record, and whether it was joined from segments (WARC 1.1, section 7)."""
    segments: defaultdict[str, dict[int, Record]] = defaultdict(dict)
    for record in records:
        number = record.fields.get("segment-number", "")
        if not (number.isdecimal() and len(number) < 10):
            yield record, False
            continue
        fields = record.fields
        origin = (fields.get("segment-origin-id") or fields.get("record-id", "")).strip("<>")
        found = segments[origin]
        is_too_large = sum(segment.size for segment in found.values()) > MAX_BLOCK
        found[int(number)] = record._replace(block=record.block[:1000]) if is_too_large else record
        last = found.get(len(found))
        if 1 in found and last and "segment-total-length" in last.fields:
            yield _join(segments.pop(origin)), True
    for found in segments.values():
        if 1 in found:
            yield _join(found), True


def _join(segments: dict[int, Record]) -> Record:
    """One record of the segments, as far as they follow one another."""
    run = [segments[1]]
    while len(run) + 1 in segments:
        run.append(segments[len(run) + 1])
    fields = {name: value for name, value in run[0].fields.items() if name != "segment-number"}
    if "segment-total-length" not in run[-1].fields or "truncated" in run[-1].fields:
        fields["truncated"] = "unspecified"
    block, size = b"".join(part.block for part in run), sum(part.size for part in run)
    return Record(fields, block, size, run[0].place)
