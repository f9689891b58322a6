"""From inputs to a crawl, on one core, many cores or a cluster.

A source is always cut into the same parts, so every way of running writes the same files, and a
rerun can tell which of them are done.
"""

import hashlib
import json
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from dataset.common.errors import InputError
from dataset.common.parallel import Spread, in_order
from dataset.finishing import finish
from dataset.labelling.labeller import Labeller
from dataset.sources.files import version_of
from dataset.sources.inputs import Inputs
from dataset.sources.reader import Part, Reading, Source, cut_into_parts
from dataset.storage.crawl import Crawl
from dataset.storage.manifest import Manifest
from dataset.storage.summary import Summary, summarise
from dataset.storage.writing import writing

_COMPLETED = "completed"  # starts the names of the parts that hold deferred responses


class Ingested(NamedTuple):
    """What an ingest wrote, what was wrong with its input, and what it left out on purpose."""

    summary: Summary
    problems: list[str]
    left_out: dict[str, int]


@dataclass
class _Progress:
    """What reading one source has come to. The crawl stores it, so that a rerun can go on."""

    version: list[int | None]
    done: bool = False
    problems: list[str] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)
    deferred: list[str] = field(default_factory=list)
    responses: int = 0
    parts: int = 0


class _Job(NamedTuple):
    key: str
    source: Source
    done: set[str]
    """Its parts that the crawl already has."""


def ingest(
    inputs: Inputs,
    crawl: Crawl,
    labeller: Labeller,
    spread: Spread = in_order,
    *,
    by_source: bool = False,
    force: bool = False,
    on_progress: Callable[[int], None] = lambda _: None,
) -> Ingested:
    """Write a crawl of the inputs, or finish the one that was begun.

    ``spread`` is given whole sources if ``by_source``, or else the parts of one at a time.
    ``on_progress`` is told how many more sources or pages are done.
    """
    protected = {file.location for file in inputs.files} | {one.location for one in inputs.sources}
    with writing(crawl, _manifest(inputs, labeller), force=force, inputs=protected) as target:
        writer, jobs = _Writer(target, labeller), _jobs(inputs, target)
        if by_source:
            outcomes = []
            for outcome in spread(writer.write_source, jobs):
                outcomes.append(outcome)
                on_progress(1)
        else:
            outcomes = [writer.write_source(job, spread, on_progress) for job in jobs]
        unread = [outcome for outcome in outcomes if not outcome.done]
        if unread and target is not crawl and not force:  # a new labeller is reading it all again
            raise InputError(
                f"{unread[0].problems[-1]} {crawl.location} stays as it was. Run this again when "
                "that is mended, or do without that input with --force."
            )
        target.refresh()
        if any(source.has_markup for source in inputs.sources):
            for part in _completed_parts(inputs, outcomes, target):
                writer.write_part(part)
            finish(target, labeller, spread)
        return _account(inputs, outcomes, target)


def _jobs(inputs: Inputs, crawl: Crawl) -> list[_Job]:
    done = defaultdict(set)
    for part in crawl.parts():
        done[part.partition("-")[0]].add(part)
    return [_Job(f"{n:06}", source, done[f"{n:06}"]) for n, source in enumerate(inputs.sources)]


def _account(inputs: Inputs, outcomes: Sequence[_Progress], crawl: Crawl) -> Ingested:
    """What the user is told."""
    summary = summarise(crawl)
    problems = [problem for outcome in outcomes for problem in outcome.problems]
    left_out = sum((Counter(outcome.left_out) for outcome in outcomes), Counter())
    if all(source.has_markup for source in inputs.sources):
        rows = summary.pages + summary.redirects + sum(summary.skipped.values())
        responses = sum(outcome.responses for outcome in outcomes)
        left_out += Counter({"further captures of a URL": responses - rows})
    marks = (pages["partial"].combine_chunks() for pages in crawl.scan("pages", ["partial"]))
    if partial := sum(column.true_count for column in marks):
        problems.append(
            f"The input holds only the start of {partial:,} of the pages, so some of their links "
            "are missing. pages/ marks them as partial."
        )
    return Ingested(summary, problems + inputs.warnings(), dict(left_out))


def _manifest(inputs: Inputs, labeller: Labeller) -> Manifest:
    """A listed archive's version is noted when it is read, so a missing one can be added later."""
    versions = [(file.location, *(file.version or ())) for file in inputs.files]
    archives = [archive.location for archive in inputs.archives]
    files = hashlib.sha256(json.dumps([versions, archives]).encode()).hexdigest()
    identity = {"files": files, "labeller": labeller.fingerprint, **inputs.options._asdict()}
    facts = {
        "prefix": inputs.prefix,
        "dumps": [source.location for source in inputs.sources if not source.has_markup],
        "without_markup": not any(source.has_markup for source in inputs.sources),
    }
    facts = {name: value for name, value in facts.items() if value}
    return Manifest("ingest", identity, [], inputs.named, revision=labeller.version, facts=facts)


def _completed_parts(
    inputs: Inputs, outcomes: Sequence[_Progress], crawl: Crawl
) -> Iterable[tuple[str, Part]]:
    """The deferred responses of the URLs that have no whole page without them."""
    urls = {url for outcome in outcomes for url in outcome.deferred}
    earlier = sum(part.startswith(_COMPLETED) for part in crawl.parts())
    for pages in crawl.scan("pages", ["url", "links", "partial"]) if urls else ():
        urls -= {row["url"] for row in pages.to_pylist() if row["links"] and not row["partial"]}
    sources = zip(inputs.sources, outcomes, strict=True)
    holders = {
        source.location for source, outcome in sources if urls.intersection(outcome.deferred)
    }
    return _numbered(f"{_COMPLETED}-{earlier:05}", cut_into_parts(inputs.completed(holders, urls)))


def _numbered(key: str, parts: Iterable[Part]) -> Iterator[tuple[str, Part]]:
    return ((f"{key}-{number:06}", part) for number, part in enumerate(parts))


@dataclass(frozen=True)
class _Writer:
    """The jobs of an ingest, in a form that a worker can be sent."""

    crawl: Crawl
    labeller: Labeller

    def write_source(
        self,
        job: _Job,
        spread: Spread = in_order,
        on_progress: Callable[[int], None] = lambda _: None,
    ) -> _Progress:
        progress = self._begin(job)
        if progress.done and len(job.done) >= progress.parts:
            return progress
        count = len(job.done)
        with self._scratch(job.key) as scratch:
            reading, failures = Reading(spread, scratch), list[str]()
            parts = _numbered(job.key, _until_failure(job.source, reading, failures))
            for pages in spread(self.write_part, (one for one in parts if one[0] not in job.done)):
                count += 1
                on_progress(pages)
        if failures:  # the cause may pass, so a rerun tries again
            return _Progress(progress.version, problems=reading.problems + failures)
        progress = _Progress(
            progress.version,
            True,
            reading.problems,
            dict(reading.left_out),
            reading.deferred,
            reading.responses,
            count,
        )
        self.crawl.save_progress(job.key, json.dumps(asdict(progress)).encode())
        return progress

    def write_part(self, job: tuple[str, Part]) -> int:
        name, part = job
        tables = part.tables(self.labeller)
        self.crawl.commit(name, tables)
        return len(tables["pages"]) - int(tables["pages"]["links"].null_count)

    @contextmanager
    def _scratch(self, key: str) -> Iterator[Path]:
        """In the crawl's folder, which has room, and where a rerun clears what a kill left."""
        with ExitStack() as stack:
            parent = (
                self.crawl.root if self.crawl.local else stack.enter_context(TemporaryDirectory())
            )
            folder = Path(parent, f".linkroles-scratch-{key}")
            shutil.rmtree(folder, ignore_errors=True)
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
            yield folder

    def _begin(self, job: _Job) -> _Progress:
        """A source's stored progress. Refuses an archive that changed after it was read."""
        version = [] if job.source.files else list(version_of(job.source.location) or ())
        try:
            stored = _Progress(**json.loads(self.crawl.progress(job.key)))
        except (ValueError, TypeError):  # not yet begun, or its note is damaged
            stored = _Progress([])
        if stored.version and version and stored.version != version and (stored.done or job.done):
            raise InputError(
                f"{job.source.location} has changed since it was read into this crawl. "
                "Choose another folder, or replace the crawl with --force."
            )
        if version and not stored.done:
            stored = _Progress(version)
            self.crawl.save_progress(job.key, json.dumps(asdict(stored)).encode())
        return stored


def _until_failure(source: Source, reading: Reading, failures: list[str]) -> Iterator[Part]:
    """A source's parts. One that cannot be read costs only itself, not the other sources."""
    try:
        yield from source.parts(reading)
    except (InputError, OSError) as error:
        if not source.has_markup:  # it also writes, and a full disk must stop the ingest
            raise
        unreadable = (
            f"{source.location} cannot be read: {getattr(error, 'strerror', None) or error}."
        )
        failures.append(str(error) if isinstance(error, InputError) else unreadable)
