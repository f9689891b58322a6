"""A site on loopback that misbehaves as it is told to."""

import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Answer(NamedTuple):
    status: int = 200
    body: object = ""
    """Text, bytes, or an iterator of bytes to send without a length."""
    headers: object = ()
    wait: float = 0


def redirect(location):
    return Answer(302, "", {"Location": location})


class Request(NamedTuple):
    path: str
    time: float
    headers: object
    method: str
    peer: object


class Site(ThreadingHTTPServer):
    """``pages`` maps a path to HTML, an ``Answer``, or a list of them to give in turn."""

    request_queue_size = 128

    def __init__(
        self, pages, otherwise=lambda path: Answer(404), tls=None, host="127.0.0.1", port=0
    ):
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), _Handler)
        self.pages, self.otherwise, self.requests = pages, otherwise, []
        name = f"[{host}]" if ":" in host else host
        self.url = f"{'https' if tls else 'http'}://{name}:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def paths(self):
        return [request.path for request in self.requests if request.path != "/robots.txt"]

    def answer(self, path):
        answer = self.pages.get(path, Answer(404) if path == "/robots.txt" else None)
        if isinstance(answer, list):
            answer = answer.pop(0) if answer[1:] else answer[0]
        answer = self.otherwise(path) if answer is None else answer
        return answer if isinstance(answer, Answer) else Answer(200, answer)

    def handle_error(self, *_):
        pass  # the crawler hangs up on purpose

    def __exit__(self, *_):
        self.shutdown()
        self.socket.close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        request = self.path, time.monotonic(), self.headers, self.command, self.client_address
        self.server.requests.append(Request(*request))
        status, body, headers, wait = self.server.answer(self.path)
        time.sleep(wait)
        body = body.encode() if isinstance(body, str) else body
        whole = isinstance(body, bytes)
        framing = {"Content-Length": len(body)} if whole else {"Connection": "close"}
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html"} | framing | dict(headers)).items():
            self.send_header(name, str(value))
        self.end_headers()
        with suppress(OSError):
            for piece in () if self.command == "HEAD" else [body] if whole else body:
                self.wfile.write(piece)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass
