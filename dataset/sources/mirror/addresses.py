"""Which URL each file of a mirror was saved from, and where its links led.

A file's name leaves that open: ``a.html`` may have been ``/a``, and ``b/index.html`` may have been
``/b/``. The evidence, strongest first, is HTTrack's comment, the links of a mirror that keeps them
as they were written, and the page's canonical address.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from dataset.sources.mirror.names import INDEX, key_of, likeliest_url, literal_url, other_keys
from dataset.urls import WEB_SCHEMES, origin_of, page_url, resolve

_STRAY_LINKS = 0.02  # the share of links that a converted mirror may have left as they were


class SavedPage(NamedTuple):
    """What one file says."""

    name: str
    hrefs: list[str]
    base: str | None
    stated: list[str]
    """The addresses that it gives for itself."""
    httrack: str | None
    digest: int
    """Of its markup without the links' addresses."""


class Addresses:
    """The addresses of the pages in one folder, by their files' names."""

    def __init__(self, literal: Mapping[str, str | None], pages: Iterable[SavedPage]) -> None:
        """``literal`` has the URL that each file's path spells, if the folder's own is known."""
        self._literal = dict(literal)
        self._folders = {parent for url in literal.values() if url for parent in _parents(url)}
        keys = {key_of(url): name for name, url in literal.items() if url}
        others = {other: keys[key] for key in keys for other in other_keys(key, self._folders)}
        self._names = others | keys
        self._spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._bare_folders: set[str] = set()
        self._schemes: Counter[str] = Counter()
        self._to_files = self._as_written = 0
        self._pages = {page.name: self._count_links(page) for page in pages}

        self.connected = bool(self._to_files or self._as_written or self._spellings)
        """Whether the pages link to one another, as a mirror's do."""
        self.converted = self._as_written < _STRAY_LINKS * self._to_files
        """Whether links were changed to lead to the files, as ``wget -k`` does."""
        self.urls: dict[str, str] = {}
        self.redirects: dict[str, str] = {}
        """From the other URLs that a file answers for."""

    def settle(self, *, by_path: bool, scheme_is_known: bool) -> None:
        """Fill ``urls`` and ``redirects``. Unless ``by_path``, a page's stated address wins."""
        for name, page in self._pages.items():
            stated = next(filter(None, map(page_url, page.stated)), None)
            literal = self._literal[name]
            if url := self._httrack_url(page, literal if scheme_is_known else None):
                self.urls[name] = url
            elif literal and (by_path or not stated):
                self._settle_by_path(
                    page, literal if scheme_is_known else self._with_scheme(literal)
                )
            elif stated:
                self.urls[name] = stated
        for name in [name for name in self.urls if self._copies_its_folder(name)]:
            self.redirects[self.urls[name]] = self.urls[_index_beside(name)]
        for url in {*self.urls.values()}:
            if url.endswith("/") and key_of(url[:-1]) in self._bare_folders:
                self.redirects.setdefault(url[:-1], url)

    def original_href(self, name: str, href: str) -> str:
        """A link of the file ``name`` that leads to another file, as it must have been written."""
        by_httrack = bool(self._pages[name].httrack)
        if not (self.converted or by_httrack) or not _is_relative(href):
            return href
        reference, mark, fragment = href.partition("#")
        source, file = self.urls[name], self._file_at(name, reference)
        if file == name and mark and not by_httrack:
            return mark + fragment  # wget puts the file's name before a link within the page
        target = self.urls.get(file or "")
        if not target and "%3F" in reference and (url := resolve(reference, source)):
            target = literal_url(origin_of(url), unquote(url.split("/", 3)[3]))  # not a page
        if not target or target == resolve(reference, source):
            return href
        path = target.removeprefix(origin_of(source))
        return (path if path.startswith("/") and path[1:2] != "/" else target) + mark + fragment

    def _file_at(self, name: str, reference: str) -> str | None:
        """The page that a relative link opens on disk. HTTrack leaves a query after its name."""
        for spelling in (reference, reference.partition("?")[0]):
            path = posixpath.join(
                posixpath.dirname(name), unquote(spelling, errors="surrogateescape")
            )
            if (path := posixpath.normpath(path)) in self._literal:
                return path
        return None

    def _count_links(self, page: SavedPage) -> SavedPage:
        """Note how a page spells its links to the other pages, and return it without them."""
        literal = self._literal[page.name]
        if literal and self._is_folder_page(page, literal):
            literal = self._literal[page.name] = self._folder_of(literal)
            self._names.setdefault(key_of(literal), page.name)
        base = (resolve(page.base, literal) if literal and page.base else None) or literal
        for href in page.hrefs:
            reference = href.partition("#")[0]
            url = base and resolve(href, base)
            name = self._names.get(key_of(url)) if url and url.startswith(WEB_SCHEMES) else None
            if _is_relative(href) and not page.base and self._file_at(page.name, reference):
                self._to_files += 1
            elif "//" not in reference and (name or not reference):
                self._as_written += 1
            if url and name and reference:
                self._spellings[name][url] += 1
            elif url and key_of(url) in self._folders:
                self._bare_folders.add(key_of(url))
        absolute = (href for href in [*page.hrefs, *page.stated] if href.startswith(WEB_SCHEMES))
        self._schemes.update(map(origin_of, absolute))
        return page._replace(hrefs=[])

    def _folder_of(self, literal: str) -> str:
        return literal.removesuffix(".html").removesuffix(".1") + "/"

    def _is_folder_page(self, page: SavedPage, literal: str) -> bool:
        """wget saves a redirect from ``/a`` to ``/a/`` as ``a``, where its relative links fail."""
        folder = self._folder_of(literal)
        if key_of(folder[:-1]) not in self._folders or _index_beside(page.name) in self._literal:
            return False

        def working_links(base: str) -> int:
            urls = (resolve(href, base) for href in page.hrefs if _is_relative(href))
            return sum(key_of(url) in self._names for url in urls if url)

        return not page.base and working_links(folder) > working_links(literal)

    def _copies_its_folder(self, name: str) -> bool:
        index = _index_beside(name)
        return index in self.urls and self._pages[index].digest == self._pages[name].digest

    def _settle_by_path(self, page: SavedPage, literal: str) -> None:
        """A spelling differs from ``literal`` in its last part alone, so it takes that scheme."""
        scheme = literal.partition(":")[0]
        linked = [] if self.converted else self._spellings[page.name].most_common()
        spellings = [scheme + url[url.index(":") :] for url, _ in linked]
        candidates = [likeliest_url(literal), literal.removesuffix(".html"), literal]
        stated = [url for url in candidates if any(_ends_alike(url, own) for own in page.stated)]
        url = self.urls[page.name] = [*spellings, *stated, candidates[0]][0]
        folder = [candidates[0], literal] if literal.endswith(f"/{INDEX}") else []
        self.redirects |= {other: url for other in (*spellings, *folder) if other != url}

    def _httrack_url(self, page: SavedPage, given: str | None) -> str | None:
        """The address in HTTrack's comment, unless the user has ``given`` one on another host."""
        if not page.httrack:
            return None
        host, _, path = page.httrack.removeprefix("http://").removeprefix("https://").partition("/")
        if given:
            return page_url(f"{origin_of(given)}/{path}") if given.split("/")[2] == host else None
        url = page_url(
            page.httrack if page.httrack.startswith(WEB_SCHEMES) else f"http://{host}/{path}"
        )
        return url and self._with_scheme(url)

    def _with_scheme(self, url: str) -> str:
        """No folder's name has the scheme, but the pages' absolute links to their host may."""
        rest = url.partition("://")[2]
        votes = {scheme + rest: self._schemes[origin_of(scheme + rest)] for scheme in WEB_SCHEMES}
        return max(votes, key=lambda candidate: (votes[candidate], candidate == url))


def _is_relative(href: str) -> bool:
    """Whether a link could be a path to a file. wget leaves the colon in a name as it is."""
    return href[:1] not in ("", "/", "#", "?") and "://" not in href.partition("?")[0]


def _parents(url: str) -> Iterable[str]:
    path = key_of(url).partition("?")[0]
    while "/" in path:
        yield (path := path.rpartition("/")[0])


def _index_beside(name: str) -> str:
    return f"{name.removesuffix('.html').removesuffix('.1')}/{INDEX}"


def _ends_alike(url: str, stated: str) -> bool:
    """A stated address may be on the public host, or under a version's folder, or on disk."""
    return unquote(stated).endswith(unquote("/" + url.split("/", 3)[3]))
