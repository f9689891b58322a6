"""The two places where pages come from: the network through Scrapy, and an archive."""

import tempfile
from collections.abc import Collection
from typing import NamedTuple, Protocol

from scrapy import Request
from scrapy.crawler import Crawler

from crawler.middlewares.handler import header, hosts_of
from crawler.middlewares.refusal import refusal_for
from dataset.common import console
from dataset.pages.capture import Capture, is_page
from dataset.sources.inputs import Inputs
from dataset.urls import origin_of


class Fetched(NamedTuple):
    capture: Capture
    private: bool | None = None
    why: str = ""
    """For the user, when the capture was skipped."""


class Fetcher(Protocol):
    async def fetch(self, url: str, trusted: bool) -> Fetched: ...

    def warnings(self) -> list[str]: ...


class Network:
    def __init__(self, crawler: Crawler, authorization: dict[str, bytes]) -> None:
        self._crawler, self._authorization = crawler, authorization

    async def fetch(self, url: str, trusted: bool) -> Fetched:
        meta = {"trusted": trusted, "verbatim_url": True, "download_slot": url.split("/", 3)[2]}
        try:
            request = Request(url, meta=meta)
            if credentials := self._authorization.get(origin_of(url)):
                request.headers["Authorization"] = credentials
            response = await self._crawler.engine.download_async(request)
        except Exception as error:
            refusal = refusal_for(error)
            return Fetched(Capture(url, None, skipped=refusal.reason), why=str(refusal))
        headers = response.headers
        capture = Capture(
            url,
            response.status,
            header(headers, "Content-Type"),
            response.body,
            header(headers, "Location"),
            tuple(value.decode("latin-1") for value in headers.getlist("X-Robots-Tag")),
        )
        return Fetched(capture, request.meta["private"])

    def warnings(self) -> list[str]:
        hosts = hosts_of(self._crawler).items()
        return [f"We left {name} alone: {host.stopped}." for name, host in hosts if host.stopped]


class Replay:
    """Bodies wait in a temporary file, so an archive may be larger than memory."""

    def __init__(self, inputs: Inputs) -> None:
        self._bodies = tempfile.TemporaryFile()  # noqa: SIM115  (lives as long as the crawl)
        self._held: dict[str, tuple[Capture, int, int]] = {}
        self._problems: list[str] = []
        self.pages: dict[str, None] = {}
        with console.progress("Reading the archive") as show:
            for capture in inputs.captures(self._problems.append):
                if capture.url in self.pages or (
                    capture.url in self._held and not is_page(capture)
                ):
                    continue
                if is_page(capture):
                    self.pages[capture.url] = None
                place = self._bodies.tell(), self._bodies.write(capture.body)
                self._held[capture.url] = capture._replace(body=b""), *place
                show(len(self.pages), "pages")

    @property
    def urls(self) -> Collection[str]:
        return self._held.keys()

    async def fetch(self, url: str, trusted: bool) -> Fetched:
        if url not in self._held:
            return Fetched(Capture(url, None, skipped="not-in-archive"), why="the archive lacks it")
        capture, start, size = self._held[url]
        self._bodies.seek(start)
        return Fetched(capture._replace(body=self._bodies.read(size)))

    def warnings(self) -> list[str]:
        return self._problems
