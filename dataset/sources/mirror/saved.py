"""The reader of HTML files, which have neither headers nor an address: saved pages and mirrors."""

import mimetypes
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from urllib.parse import quote, unquote

from dataset.pages.capture import Capture
from dataset.pages.document import MAX_BYTES
from dataset.sources.files import File
from dataset.sources.mirror import markup
from dataset.sources.mirror.addresses import Addresses
from dataset.sources.mirror.names import literal_url, origin_named_by
from dataset.sources.mirror.survey import SavedPage, Survey
from dataset.sources.reader import OnWarning, Options, Response, Source
from dataset.storage.locations import Place
from dataset.urls import origin_of

NO_ADDRESS = "no-address"
_HTML_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
_ORIGINAL = ".orig"  # wget -K keeps a page so, as it was before its links were converted
_SNIFFED_BYTES = 4096


def is_saved_page(file: File) -> bool:
    """Whether a file is a web page. wget names a file after its URL, so any name may be one."""
    name = file.name.lower()
    if not file.local or name.endswith(_ORIGINAL):
        return False
    is_hidden = bool(file.folder) and "/." in f"/{name}"
    if is_hidden and not name.endswith(_HTML_SUFFIXES):
        return False
    try:
        with Path(file.location).open("rb") as stream:
            start = stream.read(_SNIFFED_BYTES) if file.version else b""
    except OSError:
        return name.endswith(_HTML_SUFFIXES)  # reading it will say why it failed
    if name.endswith(_HTML_SUFFIXES):
        return not markup.is_httrack_index(start)
    has_other_type = mimetypes.guess_type(name.partition("?")[0])[0] is not None
    return markup.starts_as_html(start, surely=has_other_type)


def find_saved_pages(files: Sequence[File], options: Options) -> Iterator[Source]:
    """A source for the pages of each folder, and one for the pages that were named."""
    pages = sorted((file for file in files if file.version and is_saved_page(file)), key=_folder)
    for folder, group in groupby(pages, _folder):
        own = list(group)
        is_alone = not folder and len(pages) == 1
        yield SavedPages(folder or own[0].location, own, options.base, is_alone)


def _folder(file: File) -> str:
    return file.folder or ""


@dataclass(frozen=True)
class SavedPages(Source):
    """HTML files whose addresses are worked out together."""

    location: str
    files: Sequence[File]
    base: str | None
    is_alone: bool
    """Whether ``base`` is the address of the one file, not of its folder."""

    def responses(self, on_warning: OnWarning) -> Iterator[Response]:
        """Yield each page, and a redirect for each other URL that its file answers for."""
        addresses, lost, owners = self._addresses, [], dict[str, str]()
        for name, file in self._by_name.items():
            if addresses.urls.get(name) in addresses.redirects:
                continue
            try:
                response = self._read(name)
            except OSError as error:
                on_warning(f"{file.location} cannot be read: {error.strerror}.")
                continue
            if response.capture.skipped == NO_ADDRESS:
                lost.append(file.location)
            if (owner := owners.setdefault(response.capture.url, file.location)) != file.location:
                on_warning(
                    f"{file.location} has the address of {owner}, and is left out. Try --base URL."
                )
            yield response
        for url, target in sorted(addresses.redirects.items()):
            yield Response(Capture(url, 301, location=target))
        if lost:
            more = f" (and {len(lost) - 1:,} more)" if lost[1:] else ""
            on_warning(f"{lost[0]}{more} names no canonical address. Give one with --base URL.")
        if unsaved := addresses.lost_pages():
            on_warning(
                f"Pages of {self.location} link to {len(unsaved):,} that it lacks, such as "
                f"{unsaved[0]}. wget cannot save a page under the name of a folder: give it -E, "
                "or better --warc-file."
            )

    def prepare(self) -> None:
        """Work out the addresses, which takes reading every file."""
        _ = self._addresses

    def fetch(self, places: Sequence[Place]) -> Iterator[Response]:
        """Read just those files."""
        names = (unquote(place.member, errors="surrogateescape") for place in places)
        return (self._read(name) for name in names if name in self._by_name)

    def _read(self, name: str) -> Response:
        path, addresses = Path(self._by_name[name].location), self._addresses
        url = self.base if self.is_alone and self.base else addresses.urls.get(name)
        if (body := _markup_of(path)) is None:
            return Response(Capture(url or path.as_uri(), skipped="too-large"))
        if url is None:
            return Response(Capture(path.as_uri(), None, skipped=NO_ADDRESS))
        if addresses.is_error_page(name):
            return Response(Capture(url, None, skipped="error-page"))
        content_type = _content_type(body)
        if addresses.has_changed_links(name) and not self.is_alone:
            body = markup.replace_references(body, partial(addresses.original_href, name))
        place = Place(self.location, quote(name, errors="surrogateescape"))
        return Response(Capture(url, 200, content_type, body), place)

    @cached_property
    def _by_name(self) -> dict[str, File]:
        return {file.name if file.folder else file.location: file for file in self.files}

    @cached_property
    def _addresses(self) -> Addresses:
        survey = Survey({name: self._literal_url(file) for name, file in self._by_name.items()})
        pages = {name: _add_to(survey, name, file) for name, file in self._by_name.items()}
        return Addresses(survey, pages, has_base=bool(self.base))

    def _literal_url(self, file: File) -> str | None:
        """The URL that a file's path spells, under ``base`` or a folder named after a host."""
        if self.is_alone:
            return None
        top, _, rest = file.name.partition("/")
        inner = origin_named_by(top) if rest else None
        outer = origin_named_by(Path(file.folder).name) if file.folder else None
        if not self.base:
            if outer:
                return literal_url(outer, file.name)
            return inner and literal_url(inner, rest)
        origin, host = origin_of(self.base), self.base.split("/")[2]
        if inner and self._has_host_folder:
            return literal_url(origin if inner.split("/")[2] == host else inner, rest)
        from_origin = literal_url(origin, file.name)
        if outer and outer.split("/")[2] == host and from_origin.startswith(self.base):
            return from_origin
        return literal_url(self.base, file.name)

    @cached_property
    def _has_host_folder(self) -> bool:
        """Whether the folder holds one for the host of ``base``, and so for each host."""
        origins = map(origin_named_by, {file.name.partition("/")[0] for file in self.files})
        return any(
            origin.split("/")[2] == str(self.base).split("/")[2] for origin in origins if origin
        )


def _markup_of(path: Path) -> bytes | None:
    """A page's bytes, as they were before any conversion if those were kept. None if too many."""
    originals = (Path(f"{path}{_ORIGINAL}"), Path(f"{str(path).removesuffix('.html')}{_ORIGINAL}"))
    path = next((original for original in originals if os.access(original, os.R_OK)), path)
    return path.read_bytes() if path.stat().st_size <= MAX_BYTES else None


def _content_type(body: bytes) -> str:
    from bs4 import UnicodeDammit  # slow to import, and needless for archives

    # Editors and browsers save as UTF-8 and leave the old declaration in.
    charset = UnicodeDammit(body, is_html=True, user_encodings=["utf-8"]).original_encoding
    return f"text/html; charset={charset}"


def _add_to(survey: Survey, name: str, file: File) -> SavedPage:
    """Give the survey a file's links, and return what the file says of itself."""
    try:
        body = _markup_of(Path(file.location)) or b""
    except OSError:
        body = b""
    page = SavedPage(
        markup.stated_addresses(body, _content_type(body)),
        markup.httrack_address(body),
        markup.has_head(body),
        hash(markup.without_references(body)),
    )
    references = list(markup.references(body))
    base = next((href for tag, href in references if tag == b"base"), None)
    survey.add(name, [href for tag, href in references if tag != b"base"], base, page)
    return page
