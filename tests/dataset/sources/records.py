"""WARC records written byte by byte, so that they can hold what no writer of ours would."""

import io
import itertools
import zipfile

SITE = "https://example.org"
HTML = "Content-Type: text/html"
_ids = itertools.count()


def http(body=b"", *headers, status="200 OK"):
    body = body.encode() if isinstance(body, str) else body
    return "\r\n".join([f"HTTP/1.1 {status}", *(headers or [HTML]), "", ""]).encode() + body


def record(path, block, kind="response", **fields):
    head = {
        "WARC-Type": kind,
        "WARC-Record-ID": f"<urn:test:{next(_ids)}>",
        "WARC-Date": "2020-01-01T00:00:00Z",
        "WARC-Target-URI": SITE + path,
        **{f"WARC-{name.replace('_', '-')}": value for name, value in fields.items()},
        "Content-Length": len(block),
    }
    lines = "".join(f"{name}: {value}\r\n" for name, value in head.items())
    return b"WARC/1.1\r\n" + lines.encode() + b"\r\n" + block + b"\r\n\r\n"


def page(*paths):
    return "<!doctype html>" + "".join(f'<a href="{path}">Section</a>' for path in paths)


def package(members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()
