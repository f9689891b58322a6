import asyncio
import gzip
import ipaddress
import socket
import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from http.client import HTTPResponse
from io import BytesIO
from itertools import repeat
from types import SimpleNamespace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given
from hypothesis import strategies as st

from crawler.http.responses import Reader, read_body, read_head
from tests.crawler.server import Answer, Site
from tests.support import menu, rows

BODY = b'<p>Hello <a href="/">home</a></html>'
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
LENGTH = b"Content-Length: %d\r\n" % len(BODY)
CHUNKED = b"Transfer-Encoding: chunked\r\n"
CHUNK = b"\r\n%x\r\n%s\r\n" % (len(BODY), BODY)
REST = LENGTH + b"\r\n" + BODY
TWICE = gzip.compress(gzip.compress(BODY))

SHOWN_BY_CHROMIUM = {
    "space-in-name": HEAD + b"Cache Control: no\r\n" + REST,
    "quoted-name": HEAD + "‘X’: deny\r\n".encode() + REST,
    "no-colon": HEAD + b"garbage\r\n" + REST,
    "empty-name": HEAD + b": x\r\n" + REST,
    "folded": HEAD + b"X: a\r\n b\r\n" + REST,
    "long": HEAD + b"X: " + b"a" * 150_000 + b"\r\n" + REST,
    "many": HEAD + b"X: a\r\n" * 2_000 + REST,
    "not-ascii": HEAD + b"X-Robots-Tag: \x01\xff\r\n" + REST,
    "bare-lf": (HEAD + REST).replace(b"\r", b""),
    "length-twice": HEAD + LENGTH + REST,
    "length-no-number": HEAD + b"Content-Length: abc\r\n\r\n" + BODY,
    "length-too-great": HEAD + b"Content-Length: 99\r\n\r\n" + BODY,
    "bytes-after": HEAD + REST + b"junk",
    "length-and-chunks": HEAD + b"Content-Length: 3\r\n" + CHUNKED + CHUNK + b"0\r\n\r\n",
    "no-last-chunk": HEAD + CHUNKED + CHUNK,
    "chunks-with-lf": HEAD + CHUNKED + CHUNK.replace(b"\r", b"") + b"0\n\n",
    "identity": HEAD + b"Transfer-Encoding: identity\r\n" + REST,
    "leading-line": b"\r\n" + HEAD + REST,
    "lower-case": HEAD.lower() + REST,
    "no-reason": HEAD.replace(b" OK", b"") + REST,
    "early-hints": b"HTTP/1.1 103 Early Hints\r\n\r\n" + HEAD + REST,
    "gzip-twice": HEAD + b"Content-Encoding: gzip, gzip\r\n\r\n" + TWICE,
}


@contextmanager
def raw_server(handle):
    """``handle(request line, connection)`` answers each connection."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            line = self.rfile.readline().decode()
            while self.rfile.readline().strip():
                pass
            handle(line, self.connection)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def raw_site(answers):
    home = HEAD + b"\r\n" + menu(*answers).encode()
    return raw_server(lambda line, peer: peer.sendall(answers.get(line.split()[1][1:], home)))


def test_what_chromium_shows_is_read(crawl, out):
    with raw_site(SHOWN_BY_CHROMIUM) as url:
        crawl(url)
    read = {
        one[0].rpartition("/")[2]: one[1:] for one in rows(out / "pages", "url", "links", "partial")
    }
    assert read == dict.fromkeys(SHOWN_BY_CHROMIUM, (1, False)) | {
        "": (len(SHOWN_BY_CHROMIUM), False)
    }


def test_what_cannot_be_read_gets_its_true_reason(crawl, out, skips):
    answers = {
        "odd-status": b"HTTP/1.1 40001 Token\r\nContent-Length: 0\r\n\r\n",
        "not-http": b"SSH-2.0-OpenSSH\r\n",
        "two-lengths": HEAD + b"Content-Length: 1\r\n" + REST,
        "silent": b"",
        "cut": HEAD + b"Content-Length: 99\r\n\r\n<a href=/>x</a>",
        "latin": b"HTTP/1.1 302 Found\r\nLocation: /caf\xe9\r\n\r\n",
    }
    with raw_site(answers) as url:
        assert "only in part" in crawl(url).stderr
    assert skips() == {
        "/odd-status": "bad-status",
        "/not-http": "bad-response",
        "/two-lengths": "bad-response",
        "/silent": "unreachable",
    }
    assert (f"{url}/cut", True) in rows(out / "pages", "url", "partial")
    assert (f"{url}/latin", f"{url}/caf%E9") in rows(out / "pages", "url", "redirect")


@given(st.lists(st.binary(min_size=1), max_size=5), st.booleans(), st.integers(1, 40))
def test_a_valid_response_reads_as_in_the_standard_library(chunks, chunked, step):
    framing = b"".join(b"%X;x=y\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks)
    whole = b"".join(chunks)
    message = HEAD + (
        CHUNKED + b"\r\n" + framing + b"0\r\nTrailer: x\r\n\r\n"
        if chunked
        else b"Content-Length: %d\r\n\r\n%s" % (len(whole), whole)
    )
    stream = BytesIO(message + b"next")

    async def read():
        reader = Reader(lambda: asyncio.sleep(0, stream.read(step)))
        head = await read_head(reader)
        body = b"".join([piece async for piece in read_body(reader, head, "GET")])
        return head.status, body, reader.buffer + stream.read()

    expected = HTTPResponse(SimpleNamespace(makefile=lambda _: BytesIO(message)))
    expected.begin()
    assert asyncio.run(read()) == (expected.status, expected.read(), b"next")


def test_a_slow_body_times_out_unless_the_page_is_all_there(serve, crawl, skips):
    pages = {
        "/stalls": Answer(200, "<p>Half a", {"Content-Length": 99}),
        "/whole": Answer(200, "<p>All of it</html>", {"Content-Length": 99}),
    }
    site = serve(pages | {"/": menu(*pages)})
    assert (
        crawl(site.url, "-sDOWNLOAD_TIMEOUT=1.5", "-sRETRY_TIMES=0", "--json").figures["pages"] == 2
    )
    assert skips() == {"/stalls": "timeout"}


def test_connections_are_used_again(serve, crawl):
    site = serve({}, lambda path: menu(*"abcdefgh"))
    crawl(site.url, "--walkers", 1)
    assert len({request.peer for request in site.requests}) == 1


def test_an_ipv6_address_is_a_seed(crawl):
    try:
        site = Site({"/": "<p>"}, host="::1")
    except OSError:
        pytest.skip("there is no IPv6 loopback")
    with site:
        crawl(site.url)
    assert site.requests[-1].headers["Host"] == f"[::1]:{site.server_port}"


@pytest.fixture
def secure_site(serve, tmp_path):
    """A site with a certificate of its own making, and that certificate's file."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=loopback")
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    day = timedelta(1)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = draft.add_extension(address, critical=False).sign(key, hashes.SHA256())
    form = serialization.Encoding.PEM
    private = key.private_bytes(
        form, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (pem := tmp_path / "site.pem").write_bytes(certificate.public_bytes(form) + private)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    return serve({"/": "<p>"}, tls=tls), pem


def test_certificates_are_verified(secure_site, serve, crawl, monkeypatch):
    site, pem = secure_site
    assert "certificate cannot be verified" in crawl(site.url, status=1).stderr
    assert not site.requests
    plain = serve({}).url.replace("http:", "https:")
    assert "handshake" in crawl(plain, status=1).stderr
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    crawl(site.url)
    assert site.paths == ["/"]


def test_an_http_proxy_gets_whole_urls_and_its_password(serve, crawl, monkeypatch):
    site, proxy = serve({}), serve({}, lambda path: "<p>")
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//ann:pw@"))
    crawl(site.url)
    assert (proxy.paths, site.requests) == ([f"{site.url}/robots.txt", f"{site.url}/"], [])
    assert proxy.requests[-1].headers["Proxy-Authorization"] == "Basic YW5uOnB3"


def test_https_is_tunnelled_through_a_proxy(secure_site, crawl, monkeypatch):
    (site, pem), asked = secure_site, []

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)

    def tunnel(line, client):
        asked.append(line.split()[:2])
        client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
        with socket.create_connection(("127.0.0.1", site.server_port)) as server:
            threading.Thread(target=pump, args=(server, client), daemon=True).start()
            pump(client, server)

    with raw_server(tunnel) as proxy:
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("https_proxy", proxy.replace("//", "//ann:pw@"))
        crawl(site.url)
    assert (asked, site.paths) == ([["CONNECT", f"127.0.0.1:{site.server_port}"]], ["/"])
    assert "Proxy-Authorization" not in site.requests[-1].headers


def test_bodies_that_are_no_page_are_dropped_early(serve, crawl, skips):
    sent = []

    def film():
        while True:
            sent.append(1 << 16)
            yield bytes(1 << 16)

    pages = {
        "/film": Answer(200, film(), {"Content-Type": "video/mp4"}),
        "/endless": Answer(200, repeat(b"<p>more" * 10_000)),
        "/huge": Answer(200, iter([b"<p>"]), {"Content-Length": 1 << 30}),
        "/bomb": Answer(200, gzip.compress(bytes(80 << 20), 1), {"Content-Encoding": "gzip"}),
        "/garbled": Answer(200, b"\x1f\x8b\x08 not gzip at all", {"Content-Encoding": "gzip"}),
        "/deep": "<div>" * 100_000 + menu("/"),
        "/packed": Answer(
            200, repeat(bytes(99)), {"Content-Type": "a/b", "Content-Encoding": "br"}
        ),
    }
    crawl(serve(pages | {"/": menu(*pages)}).url)
    assert skips() == {
        "/film": "not-html",
        "/endless": "too-large",
        "/huge": "too-large",
        "/bomb": "too-large",
        "/garbled": "bad-encoding",
        "/deep": "too-deep",
        "/packed": "not-html",
    }
    assert sum(sent) < 16 << 20
