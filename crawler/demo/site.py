"""The demo site's pages, and a server for them on loopback."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from jinja2 import Environment, PackageLoader

from crawler.demo.content import TAGS, USERS, Question, questions

_PER_PAGE = 20


def pages() -> dict[str, str]:
    """Every page by its path."""
    environment = Environment(loader=PackageLoader("crawler.demo", "."), autoescape=True)
    render: Any = environment.get_template("pages.html").module
    asked = questions()

    def entries(chosen: list[Question]) -> list[tuple[str, str]]:
        return [(question.path, question.title) for question in chosen]

    site = {question.path: render.question(question, asked) for question in asked}
    numbers = range(1, len(asked) // _PER_PAGE + 1)
    for number in numbers:
        chosen = asked[(number - 1) * _PER_PAGE : number * _PER_PAGE]
        site[f"/questions?page={number}"] = render.listing("Questions", entries(chosen), numbers)
    for tag in TAGS:
        site[f"/tags/{tag}"] = render.listing(tag, entries([q for q in asked if tag in q.tags]))
    for user in range(USERS):
        own = [q for q in asked if any(post.author == user for post in q.posts)]
        site[f"/users/{user}"] = render.listing(f"baker{user}", entries(own))
    return site | {
        "/": render.listing("Newest questions", entries(asked[-_PER_PAGE:]), numbers),
        "/questions": site["/questions?page=1"],
        "/tags": render.listing("Tags", [(f"/tags/{tag}", tag) for tag in TAGS]),
        "/users": render.listing("Users", [(f"/users/{n}", f"baker{n}") for n in range(USERS)]),
        "/about": render.listing("About", []),
        "/moderation": render.listing("Moderation", []),
        "/robots.txt": "User-agent: *\nDisallow: /moderation\n",
    }


@contextmanager
def serve(site: Mapping[str, str], requested: list[str] | None = None) -> Iterator[str]:
    """Yield the address of a server for ``site``, which notes each path in ``requested``."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            if requested is not None:
                requested.append(self.path)
            body = site.get(self.path, "").encode()
            kind = "plain" if self.path.endswith(".txt") else "html"
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", f"text/{kind}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
