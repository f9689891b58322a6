"""Serving a site on loopback, and saving its pages with the list of its writers' links."""

import csv
import heapq
import http.client
import io
import re
import shutil
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urldefrag, urljoin

from selectolax.lexbor import LexborHTMLParser
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from benchmarks.sites.content import MARK

_MOST_PAGES = 250
_ANY_MARK = re.compile(f"{MARK}|&#8291;|&#x2063;|&InvisibleComma;|&ic;|%E2%81%A3".encode(), re.I)
_SKIPPED = re.compile(
    r"\.(png|jpe?g|gif|svg|zip|gz|pdf|css|js|txt)$"
    r"|mdbook.example/print"  # it turns writers' links into fragments
    # Stock help pages hold writers' links that we did not place.
    r"|ikiwiki.example/(ikiwiki|sandbox|shortcuts|smileys|templates)|fossil.example/.*(help|_rules)"
    r"|mediawiki.*Special:(?!Recent|WhatLinks|Contrib)"
)


class Response(NamedTuple):
    """A page or a redirect, under the site's public address."""

    url: str
    status: int
    headers: list[tuple[str, str]]
    body: bytes


def run(folder: Path, *command: object, stdin: str = "") -> str:
    """Run one step of a recipe, and return what it prints."""
    arguments = list(map(str, command))
    done = subprocess.run(arguments, cwd=folder, input=stdin, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(arguments)} failed:\n{(done.stdout + done.stderr)[-2000:]}")
    return done.stdout


def write(path: Path, text: str) -> None:
    """Write a file, with the folders above it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def unpack(folder: Path, *packages: str) -> None:
    """Put Debian packages' files in a folder, without installing them."""
    run(folder, "apt-get", "download", *packages)
    for archive in list(folder.glob("*.deb")):
        run(folder, "dpkg", "--extract", archive, ".")


def python_of(command: str) -> Path:
    """The interpreter of the environment that a command on the PATH was installed in."""
    return Path(shutil.which(command) or command).with_name("python")


def free_port() -> int:
    """A loopback port that nothing listens on."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(folder: Path, port: int, *command: object) -> Iterator[int]:
    """Keep a server running, from the moment that it accepts connections on ``port``."""
    log = folder / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=output, stderr=output)
    try:
        while not _listening(port):
            if server.poll() is not None:
                raise RuntimeError(f"{command[0]} stopped:\n{log.read_text()[-2000:]}")
            time.sleep(0.2)
        yield port
    finally:
        server.terminate()
        server.wait()


def serving_files(folder: Path, root: Path) -> AbstractContextManager[int]:
    """Serve a built site."""
    port = free_port()
    return serving(
        folder, port, sys.executable, "-m", "http.server", "-b127.0.0.1", "-d", root, port
    )


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def responses(port: int, origin: str, start: str = "/") -> Iterator[Response]:
    """Breadth first, but URLs with a query last: those are endless on some sites."""
    queue, seen, count = [(False, 0, origin + start)], {origin + start}, 0
    while queue and count < _MOST_PAGES:
        response = _fetch(port, origin, heapq.heappop(queue)[2])
        if response is None:
            continue
        count += 1
        yield response
        hrefs = [value for name, value in response.headers if name == "Location"]
        hrefs += [href for href, _ in _links(response.body)]
        for href in hrefs:
            url = urldefrag(urljoin(response.url, href)).url
            if url.startswith(f"{origin}/") and url not in seen and not _SKIPPED.search(url):
                seen.add(url)
                heapq.heappush(queue, ("?" in url, len(seen), url))


def _fetch(port: int, origin: str, url: str) -> Response | None:
    local = f"http://127.0.0.1:{port}"
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        path = quote(url.removeprefix(origin), safe="%/?=&:+,;@!$'()*~")
        connection.request("GET", path, headers={"User-Agent": "Mozilla/5.0 Firefox/128.0"})
        answer = connection.getresponse()
        body, kind = answer.read(), answer.getheader("Content-Type", "")
    if location := answer.getheader("Location"):
        return Response(url, answer.status, [("Location", location.replace(local, origin))], b"")
    if answer.status != 200 or "html" not in kind:
        return None
    return Response(
        url, 200, [("Content-Type", kind)], body.replace(local.encode(), origin.encode())
    )


def _links(body: bytes) -> Iterator[tuple[str, bool]]:
    """Each link's href, and whether a writer placed it."""
    for link in LexborHTMLParser(body.decode("utf-8", "replace")).css("a[href], area[href]"):
        href = link.attributes["href"] or ""
        text = link.text() + "".join(p.attributes["alt"] or "" for p in link.css("img[alt]"))
        # A table of contents copies a heading's marked text, but links to a fragment.
        yield href, MARK in text and "#" not in href


def save(site: Iterator[Response], archive: Path, known: Path | None) -> tuple[int, int]:
    """Write the archive and the ``known`` list. Returns the numbers of responses and of links."""
    rows, count = [], 0
    with archive.open("wb") as file:
        warc = WARCWriter(file)
        for url, status, headers, body in site:
            count += 1
            occurrences: Counter[str] = Counter()
            for href, by_writer in _links(body):
                if by_writer:
                    rows.append((url, href, occurrences[href]))
                occurrences[href] += 1
            head = StatusAndHeaders(
                f"{status} {http.client.responses[status]}", headers, "HTTP/1.1"
            )
            payload = io.BytesIO(_ANY_MARK.sub(b"", body))
            warc.write_record(warc.create_warc_record(url, "response", payload, http_headers=head))
    if known:
        with known.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("source", "href", "occurrence"), *rows])
    return count, len(rows)
