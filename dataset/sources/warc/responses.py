"""From an archive's records to captures."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime

from dataset.common.errors import PageRefused
from dataset.pages.capture import Capture, is_page, may_be_html
from dataset.sources.reader import Response
from dataset.sources.warc.http import Message, decoded_body, parse_response, starts_at_zero
from dataset.sources.warc.records import MAX_BLOCK, Record
from dataset.storage.repeats import NOT_GET
from dataset.urls import page_url

REVISIT = "revisit"
"""Why a revisit is skipped until its original is found."""
NO_BODY = "no-body"
RESPONSE_TYPES = ("response", "resource", "revisit")


def url_of(record: Record, field: str = "target-uri") -> str | None:
    """The web address in a field, if it holds one. WARC 1.0 showed it in angle brackets."""
    return page_url(record.fields.get(field, "").removeprefix("<").removesuffix(">"))


def date_of(record: Record, field: str = "date") -> str | None:
    """The time in a field, in UTC and to the second."""
    with suppress(ValueError, OverflowError):
        time = datetime.fromisoformat(record.fields.get(field, ""))
        time = time.astimezone(UTC) if time.tzinfo else time
        return time.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"
    return None


def with_methods(records: Iterable[Record]) -> Iterator[tuple[Record, str]]:
    """Pair each response with the method of the request beside it, which may come before or after.

    Where there is no such request, the method is GET.
    """
    waiting = None
    for record in records:
        if record.fields["type"] not in (*RESPONSE_TYPES, "request"):
            continue
        if waiting and _are_one_exchange(waiting, record):
            request, response = (waiting, record) if _is_request(waiting) else (record, waiting)
            yield response, _method(request)
            waiting = None
            continue
        if waiting and not _is_request(waiting):
            yield waiting, "GET"
        waiting = record
    if waiting and not _is_request(waiting):
        yield waiting, "GET"


def _is_request(record: Record) -> bool:
    return record.fields["type"] == "request"


def _method(request: Record) -> str:
    method = request.block[:16].partition(b" ")[0]
    return method.decode() if method.isalpha() and method.isupper() else "GET"


def _are_one_exchange(first: Record, second: Record) -> bool:
    one, other = first.fields, second.fields
    if _is_request(first) == _is_request(second):
        return False
    if one.get("target-uri") != other.get("target-uri"):
        return False
    ids = {one.get("record-id"), other.get("record-id")}
    named = [fields["concurrent-to"] for fields in (one, other) if "concurrent-to" in fields]
    return not named or not ids.isdisjoint(named) or named[:1] == named[1:]


def message_of(record: Record) -> Message | None:
    """The response in a record. One that is stored without an HTTP head counts as a 200."""
    declared = record.fields.get("content-type", "")
    if record.fields["type"] == "resource":
        return Message(200, [("Content-Type", declared)], record.block)
    if message := parse_response(record.block):
        return message
    if record.fields["type"] == "revisit" and not record.block.strip():
        return Message(304, [], b"")  # all is as in the original
    is_html = is_page(Capture("", body=record.block))  # HTTP/0.9 has no head
    return Message(200, [], record.block) if is_html else None


def response_of(record: Record, method: str = "GET") -> Response | None:
    """What a response, resource or revisit record says of its URL. None for no web URL."""
    if not (url := url_of(record)):
        return None
    response = _response(url, record, method)
    is_segment = "segment-number" in record.fields and method == "GET"
    return response._replace(deferred=True) if is_segment else response


def _response(url: str, record: Record, method: str) -> Response:
    if not (message := message_of(record)):
        return Response(Capture(url, None, skipped="bad-status", captured=date_of(record)))
    status = 200 if message.status == 206 and starts_at_zero(message) else message.status
    capture = Capture.of(url, status, message.headers)._replace(captured=date_of(record))
    is_revisit = record.fields["type"] == "revisit"
    if method not in ("GET", "HEAD"):
        return Response(capture._replace(skipped=NOT_GET))
    may_be_page = status in (200, 203) or (is_revisit and status == 304)
    if not (may_be_page and may_be_html(capture.content_type)):
        return Response(capture)
    if method == "HEAD" and not message.payload:
        return Response(capture._replace(skipped=NO_BODY))
    if is_revisit:
        return Response(capture._replace(skipped=REVISIT), deferred=True)
    return Response(with_body(capture, record, message), record.place)


def with_body(capture: Capture, record: Record, message: Message) -> Capture:
    """Give a capture the body in a record, or the reason why it has none."""
    if record.size > MAX_BLOCK:
        return capture._replace(skipped="too-large")
    try:
        body, whole = decoded_body(message)
    except PageRefused as refusal:
        return capture._replace(skipped=refusal.reason)
    partial = not whole or "truncated" in record.fields or "segment-number" in record.fields
    return capture._replace(
        body=body, partial=partial, skipped=NO_BODY if partial and not body else None
    )
