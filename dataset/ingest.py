"""From archives to a crawl, on one core, many cores or a cluster.

A source is cut into parts by size alone, so every way of running writes the same files, and a
rerun can tell which of them are done.
"""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from dataset.common.errors import InputError
from dataset.common.parallel import Spread, in_order
from dataset.finishing import finish
from dataset.labelling.labeller import Labeller
from dataset.pages.capture import Capture
from dataset.sources.inputs import Inputs, Source
from dataset.sources.warc import REVISIT, Response, resolve_revisits
from dataset.storage.crawl import Crawl
from dataset.storage.manifest import Manifest
from dataset.storage.parts import visit_tables
from dataset.storage.repeats import preferred
from dataset.storage.summary import Summary, summarise
from dataset.storage.writing import writing
from dataset.visit import visit

_PART_BYTES = 4 << 20
_RECORD_BYTES = 200  # what a response without a body counts for


class Part(NamedTuple):
    name: str
    captures: Sequence[Capture]


@dataclass
class Reading:
    """What reading one source left to do or to say. Stored in ``inputs/`` when it is done."""

    problems: list[str] = field(default_factory=list)
    revisits: list[tuple[str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class Ingest:
    crawl: Crawl
    labeller: Labeller

    def run(
        self,
        inputs: Inputs,
        spread: Spread,
        *,
        by_source: bool,
        base: str | None = None,
        force: bool = False,
        advance: Callable[[int], None] = lambda _: None,
    ) -> tuple[Summary, list[str]]:
        """Write the crawl, and return its summary and what was wrong with the input.

        ``spread`` is given whole sources if ``by_source``, or else the parts of one at a time.
        """
        files = hashlib.sha256(json.dumps([inputs.versions, inputs.archives]).encode()).hexdigest()
        identity = {"files": files, "base": base, "labeller": self.labeller.fingerprint}
        manifest = Manifest("ingest", identity, [], inputs.named, revision=self.labeller.version)
        with writing(self.crawl, manifest, force=force, inputs=inputs.archives) as crawl:
            ingest = replace(self, crawl=crawl)
            done: dict[str, set[str]] = {}
            for part in crawl.parts():
                done.setdefault(part.partition("-")[0], set()).add(part)
            jobs = [
                (key := f"{index:06}", source, done.get(key, set()))
                for index, source in enumerate(inputs.sources)
            ]
            read = (
                ingest.source
                if by_source
                else partial(ingest.source, spread=spread, advance=advance)
            )
            readings = []
            for reading in (spread if by_source else in_order)(read, jobs):
                readings.append(reading)
                advance(by_source)
            ingest._resolve(readings, inputs, done.get("revisits", set()))
            finish(crawl, self.labeller, spread)
            summary = summarise(crawl)
        return summary, [problem for reading in readings for problem in reading.problems]

    def source(
        self,
        job: tuple[str, Source, set[str]],
        spread: Spread = in_order,
        advance: Callable[[int], None] = lambda _: None,
    ) -> Reading:
        key, source, done = job
        with suppress(ValueError, TypeError):  # not yet read, or its note is damaged
            return Reading(**json.loads(self.crawl.progress(key)))
        reading, unreadable = Reading(), list[str]()

        def captures() -> Iterator[Capture]:
            try:
                for capture, keys in source.read(reading.problems.append):
                    if capture.skipped == REVISIT:
                        reading.revisits.append((capture.url, keys[0]))
                    yield capture
            except (InputError, OSError) as error:
                unreadable.append(str(error))

        # After a failed read, the unfinished part is held back so that a rerun writes it whole.
        parts = (part for part in _cut(key, captures()) if part.name not in done and not unreadable)
        for pages in spread(self.part, parts):
            advance(pages)
        if unreadable:
            return Reading(unreadable)
        self.crawl.save_progress(key, json.dumps(vars(reading)).encode())
        return reading

    def part(self, part: Part) -> int:
        visits = preferred([visit(capture, self.labeller) for capture in part.captures])
        self.crawl.commit(part.name, visit_tables(visits))
        return sum(visit.page is not None for visit in visits)

    def _resolve(self, readings: list[Reading], inputs: Inputs, done: set[str]) -> None:
        wanted = dict(revisit for reading in readings for revisit in reading.revisits)
        if not wanted:
            return
        self.crawl.refresh()
        for pages in self.crawl.scan("pages", ["url", "links"]):
            for url in pages.drop_null()["url"].to_pylist():
                wanted.pop(url, None)
        revisits = [Response(Capture(url), (key,)) for url, key in wanted.items()]
        for part in _cut(f"revisits-{len(done):05}", resolve_revisits(revisits, inputs.archives)):
            self.part(part)


def _cut(key: str, captures: Iterator[Capture]) -> Iterator[Part]:
    batch: list[Capture] = []
    number = size = 0
    for capture in captures:
        batch.append(capture)
        size += len(capture.body) + _RECORD_BYTES
        if size >= _PART_BYTES:
            yield Part(f"{key}-{number:06}", batch)
            batch, number, size = [], number + 1, 0
    if batch:
        yield Part(f"{key}-{number:06}", batch)
