"""The protocol of a kind of input.

A ``Reader`` picks its files from those given, and makes each unit of them a ``Source``. A new
kind of input is a module with one of each, and a line in ``inputs.READERS``.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol

import pyarrow as pa

from dataset.common.parallel import Spread
from dataset.labelling.labeller import Labeller
from dataset.pages.capture import Capture
from dataset.sources.files import File
from dataset.storage.locations import LOCATIONS, Place, locations_table
from dataset.storage.parts import visit_tables
from dataset.storage.repeats import best_visits
from dataset.visit import visit

OnWarning = Callable[[str], None]

_PART_BYTES = 4 << 20
_RECORD_BYTES = 200  # what a response without a body counts for


class Options(NamedTuple):
    """What the user said of the inputs."""

    base: str | None = None
    """The address of a saved page, a folder of them, or a dump's site."""
    until: str | None = None
    """The last day, as YYYY-MM-DD, of a dump's posts."""


class Response(NamedTuple):
    """A capture, as a source holds it."""

    capture: Capture
    place: Place | None = None
    deferred: bool = False
    """Whether other records, maybe in other files, hold its body or the rest of it."""


@dataclass
class Reading:
    """One source being ingested: what it may use, and what it has to tell."""

    spread: Spread
    scratch: Path
    """A folder that the source may create. It is removed once its parts are written."""
    problems: list[str] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    deferred: list[str] = field(default_factory=list)
    responses: int = 0


class Part(Protocol):
    """The work of one part of a crawl, in a form that a worker can be sent."""

    def tables(self, labeller: Labeller) -> dict[str, pa.Table]:
        """The part's ``pages``, ``links`` and any more."""


class Source(ABC):
    """A unit of input that can be read on its own, by any worker."""

    has_markup: ClassVar[bool] = True
    """If not, the source makes its own ``parts``, with each URL once and its roles known."""
    location: str
    files: Sequence[File]

    @abstractmethod
    def responses(self, on_warning: OnWarning) -> Iterator[Response]:
        """Yield every response, in order. Raise ``InputError`` if nothing can be read."""

    def prepare(self) -> None:  # noqa: B027  (most sources need nothing)
        """Do now what would make the first ``fetch`` slow."""

    def fetch(self, places: Sequence[Place]) -> Iterator[Response]:
        """Yield the responses at some places, which are sorted. Override this to seek."""
        wanted = set(places)
        return (found for found in self.responses(lambda _: None) if found.place in wanted)

    def parts(self, reading: Reading) -> Iterator[Part]:
        """Cut the source into parts, the same way every time, so that a rerun can skip some."""

        def responses() -> Iterator[Response]:
            for response in self.responses(reading.problems.append):
                reading.responses += 1
                if response.deferred:
                    reading.deferred.append(response.capture.url)
                yield response

        return cut_into_parts(responses())


Reader = Callable[[Sequence[File], Options], Iterable[Source]]
"""Makes sources of the files that it knows. Later readers are not offered those."""


class _Responses(NamedTuple):
    responses: Sequence[Response]

    def tables(self, labeller: Labeller) -> dict[str, pa.Table]:
        visits = [visit(response.capture, labeller) for response in self.responses]
        best = best_visits(visits)
        pages = [self.responses[index] for index in best if visits[index].page is not None]
        locations = locations_table([(page.capture, page.place) for page in pages])
        return visit_tables([visits[index] for index in best]) | {LOCATIONS: locations}


def cut_into_parts(responses: Iterable[Response]) -> Iterator[Part]:
    """Batch responses by their size alone."""
    batch: list[Response] = []
    size = 0
    for response in responses:
        batch.append(response)
        size += len(response.capture.body) + _RECORD_BYTES
        if size >= _PART_BYTES:
            yield _Responses(batch)
            batch, size = [], 0
    if batch:
        yield _Responses(batch)
