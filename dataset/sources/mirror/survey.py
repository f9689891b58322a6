"""What the links of a mirror's pages show of the site that they were saved from."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from dataset.sources.mirror.names import (
    INDEX,
    folder_named_like,
    has_added_suffix,
    is_relative,
    key_of,
    likeliest_url,
)
from dataset.urls import WEB_SCHEMES, origin_of, resolve

_STRAY_LINKS = 0.02  # the share of links that a converted mirror may have left as they were
_PATHS_THAT_SHOW_A_STYLE = 5


class SavedPage(NamedTuple):
    """What one file says of itself."""

    stated: list[str]
    """The addresses that it gives as its own. ``wget -k`` makes even those relative."""
    httrack: str | None
    """The address in HTTrack's comment."""
    has_head: bool
    digest: int
    """Of its markup without the links' addresses."""


class Survey:
    """Give it each page's links, then ask. Files are known by their paths, here called names."""

    def __init__(self, literal: Mapping[str, str | None]) -> None:
        """``literal`` has the URL that each name spells, if that of its folder is known."""
        self.literal = dict(literal)
        self.spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """For each file, the URLs by which links lead to it."""
        self.linked_folders: set[str] = set()
        """The keys of the folders that links name without a closing slash, and no file holds."""
        self._urls = [url for url in literal.values() if url]
        self._folders = {folder for url in self._urls for folder in _parents(url)}
        self._names = {key: name for name, url in literal.items() if url for key in self._keys(url)}
        self._names |= {key_of(url): name for name, url in literal.items() if url}
        self._origins: Counter[str] = Counter()
        self._paths = {_path_key(likeliest_url(url)) for url in self._urls if "?" in url}
        self._to_files = self._as_written = 0

    def add(self, name: str, hrefs: list[str], base: str | None, page: SavedPage) -> None:
        """Count one page's links. ``base`` is its ``<base href>``."""
        literal = self.literal[name]
        if literal and not base and self._is_folder_page(name, literal, hrefs):
            literal = self.literal[name] = folder_named_like(literal)
            self._names.setdefault(key_of(literal), name)
        start = literal and resolve(base or "", likeliest_url(literal))
        for href in hrefs:
            reference = href.partition("#")[0]
            url = resolve(href, start) if start else None
            linked = self._names.get(key_of(url)) if url else None
            if is_relative(href) and not base and self.file_at(name, reference):
                self._to_files += 1
            elif "//" not in reference and (linked or not reference):
                self._as_written += 1
            if url and linked and reference:
                self.spellings[linked][url] += 1
            elif url and key_of(url) in self._folders:
                self.linked_folders.add(key_of(url))
        for url in (url for url in (*hrefs, *page.stated) if url.startswith(WEB_SCHEMES)):
            self._origins[origin_of(url)] += 1
            if url.split("/")[2] in self._folders:
                self._paths.add(_path_key(url))

    @property
    def connected(self) -> bool:
        """Whether the pages link to one another, as a mirror's do."""
        return bool(self._to_files or self.spellings)

    @property
    def converted(self) -> bool:
        """Whether the links were changed to lead to the files, as ``wget -k`` changes them."""
        return self._as_written < _STRAY_LINKS * self._to_files

    def file_at(self, name: str, reference: str) -> str | None:
        """The page that a relative link opens on disk. HTTrack leaves a query after its name."""
        for spelling in (reference, reference.partition("?")[0]):
            path = unquote(spelling, errors="surrogateescape")
            path = posixpath.normpath(posixpath.join(posixpath.dirname(name), path))
            if path in self.literal:
                return path
        return None

    def page_at(self, name: str, href: str) -> str | None:
        """The page that a link leads to, whether it was converted or not."""
        if self.converted and is_relative(href):
            return self.file_at(name, href)
        url = (literal := self.literal[name]) and resolve(href, literal)
        return self._names.get(key_of(url)) if url else None

    def with_scheme(self, url: str) -> str:
        """No folder's name has the scheme, but the pages' absolute links to their host may."""
        rest = url.partition("://")[2]
        votes = {scheme + rest: self._origins[origin_of(scheme + rest)] for scheme in WEB_SCHEMES}
        return max(votes, key=lambda candidate: (votes[candidate], candidate == url))

    def is_seen(self, url: str) -> bool:
        """Whether a URL's path occurs where no tool has changed it: absolute, or before a query."""
        return _path_key(url) in self._paths

    def suffixes_were_added(self) -> bool:
        """Whether ``wget -E`` was used, on a site whose unchanged paths never end in ``.html``."""
        last_names = [path.rpartition("/")[2] for path in self._paths]
        return (
            any(map(has_added_suffix, self._urls))
            and not any(last.endswith(".html") for last in last_names)
            and sum(bool(last) and "." not in last for last in last_names)
            >= _PATHS_THAT_SHOW_A_STYLE
        )

    def _keys(self, literal: str) -> Iterator[str]:
        """wget adds ``.html`` to a name with -E, and ``.1`` where a folder has it."""
        bare = key_of(literal).removesuffix(".html")
        yield bare
        if bare.removesuffix(".1") in self._folders:
            yield bare.removesuffix(".1")

    def _is_folder_page(self, name: str, literal: str, hrefs: list[str]) -> bool:
        """wget saves a redirect from ``/a`` to ``/a/`` as ``a``, where its relative links fail."""
        folder = folder_named_like(literal)
        if (
            key_of(folder[:-1]) not in self._folders
            or folder_named_like(name) + INDEX in self.literal
        ):
            return False

        def working_links(start: str) -> int:
            urls = (resolve(href, start) for href in hrefs if is_relative(href))
            return sum(url == folder or key_of(url) in self._names for url in urls if url)

        return working_links(folder) > working_links(literal)


def _path_key(url: str) -> str:
    return unquote(url.partition("://")[2].partition("#")[0].partition("?")[0])


def _parents(url: str) -> Iterator[str]:
    path = key_of(url).partition("?")[0]
    while "/" in path:
        yield (path := path.rpartition("/")[0])
