"""Which URL each file of a mirror was saved from, and where its links led.

A file's name leaves that open: ``a.html`` may have been ``/a``, and ``b/index.html`` may have been
``/b/``. The evidence, strongest first, is HTTrack's comment, the links of a mirror that keeps them
as they were written, the page's canonical address, and the other URLs of its site.
"""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from urllib.parse import unquote

from dataset.sources.mirror.names import (
    INDEX,
    folder_named_like,
    is_relative,
    key_of,
    likeliest_url,
    literal_url,
)
from dataset.sources.mirror.survey import SavedPage, Survey
from dataset.urls import WEB_SCHEMES, origin_of, page_url, resolve

_MOST_REDIRECTS = 0.2  # of a mirror's pages


class Addresses:
    """The addresses of the pages in one folder, by their files' names."""

    def __init__(self, survey: Survey, pages: Mapping[str, SavedPage], *, has_base: bool) -> None:
        """With ``has_base``, the user has said where the folder is from."""
        self._survey, self._pages, self._has_base = survey, pages, has_base
        self._by_httrack = 2 * sum(bool(page.httrack) for page in pages.values()) > len(pages)
        self.redirects: dict[str, str] = {}
        """From the other URLs that a file answers for."""
        self.urls = {name: url for name in pages if (url := self._url_of(name))}
        for name, destination in self._saved_as_redirects().items():
            self.redirects[self.urls[name]], self.urls[name] = destination, destination
        for name, url in self.urls.items():
            if (original := self._original_of(name)) and self.urls[original] != url:
                self.redirects[url] = self.urls[original]
            folder = url.removesuffix(INDEX).removesuffix("/")
            if folder != url and key_of(folder) in survey.linked_folders:
                self.redirects.setdefault(folder, url)

    def is_error_page(self, name: str) -> bool:
        """HTTrack saves an error page like any other, but puts no comment in its head."""
        return self._by_httrack and self._pages[name].has_head and not self._pages[name].httrack

    def lost_pages(self) -> list[str]:
        """The linked URLs that wget could not save, because a folder has their name."""
        return sorted(self._survey.linked_folders - set(map(key_of, self.redirects)))

    def has_changed_links(self, name: str) -> bool:
        """Whether a tool has made a file's links lead to the other files."""
        return self._survey.converted or bool(self._pages[name].httrack)

    def original_href(self, name: str, href: str) -> str:
        """A changed link of the file ``name``, in a form that leads where it led on the site."""
        if not is_relative(href):
            return href
        reference, mark, fragment = href.partition("#")
        source, file = self.urls[name], self._survey.file_at(name, reference)
        if file == name and mark and not self._pages[name].httrack:
            return mark + fragment  # wget puts the file's name before a link within the page
        target, resolved = self.urls.get(file or ""), resolve(reference, source)
        has_query = "%3F" in reference or "@" in reference
        if not target and has_query and resolved and resolved.startswith(WEB_SCHEMES):
            target = literal_url(origin_of(resolved), unquote(_path(resolved)[1:]))  # not a page
        if not target or target == resolved:
            return href
        is_path_enough = origin_of(target) == origin_of(source) and _path(target)[1:2] != "/"
        return (_path(target) if is_path_enough else target) + mark + fragment

    def _saved_as_redirects(self) -> dict[str, str]:
        """If wget meets a redirect first, it saves the destination under that name alone.

        The page's canonical URL then has no file. Where many have none, as with an old version of a
        manual, they are other pages.
        """
        claims = {
            name: own
            for name, url in self.urls.items()
            if self._survey.connected and not self._pages[name].httrack
            if (own := self._stated_url(name)) and origin_of(own) == origin_of(url)
            if own.partition("?")[0] != url.partition("?")[0]
            and not self._survey.page_at(name, own)
        }
        claimants = Counter(claims.values())
        unique = {name: own for name, own in claims.items() if claimants[own] == 1}
        return unique if len(unique) <= _MOST_REDIRECTS * len(self.urls) else {}

    def _original_of(self, name: str) -> str | None:
        """wget saves a redirect as a copy of its destination: its canonical page or a folder's."""
        other = self._canonical_of(name) or folder_named_like(name) + INDEX
        is_copy = other in self.urls and self._pages[other].digest == self._pages[name].digest
        return other if is_copy and self._canonical_of(other) in (None, other) else None

    def _canonical_of(self, name: str) -> str | None:
        stated = self._pages[name].stated
        return self._survey.page_at(name, stated[0]) if stated else None

    def _stated_url(self, name: str) -> str | None:
        return next(filter(None, map(page_url, self._pages[name].stated)), None)

    def _url_of(self, name: str) -> str | None:
        page, literal = self._pages[name], self._survey.literal[name]
        if url := page.httrack and self._from_comment(page.httrack, literal):
            return url
        stated = self._stated_url(name)
        # A folder may be named after a host and yet hold pages that were saved one by one.
        if not literal or (stated and not (self._has_base or self._survey.connected)):
            return stated
        if self._by_httrack and not self._has_base:
            literal = _with_scheme_of("http:", literal)
        return self._from_name(
            name, literal if self._has_base else self._survey.with_scheme(literal)
        )

    def _from_comment(self, comment: str, literal: str | None) -> str | None:
        """The address in HTTrack's comment, unless the user has given one on another host."""
        url = page_url(comment if comment.startswith(WEB_SCHEMES) else f"http://{comment}")
        if not (url and literal and self._has_base):
            return url and self._survey.with_scheme(url)
        url = _with_scheme_of(literal, url)
        return url if origin_of(url) == origin_of(literal) else None

    def _from_name(self, name: str, literal: str) -> str:
        """Choose among the URLs that wget saves under this name, and redirect the others."""
        spellings = [] if self._survey.converted else self._survey.spellings[name].most_common()
        linked = [_with_scheme_of(literal, url) for url, _ in spellings]
        if literal.endswith("/"):  # the survey found it to be a folder's page
            linked.insert(0, literal)
        likeliest, bare = likeliest_url(literal), literal.removesuffix(".html")
        # A stated address may be on the public host, under a version's folder, or on disk.
        endings = [unquote(own) for own in self._pages[name].stated if "://" in own]
        stated = [
            url
            for url in (likeliest, bare, literal)
            if any(own.endswith(unquote(_path(url))) for own in endings)
        ]
        had_no_suffix = likeliest == literal and (self._survey.is_seen(bare) or self._are_bare)
        url = [*linked, *stated, bare if had_no_suffix else likeliest][0]
        of_folder = [likeliest, literal] if literal.endswith(f"/{INDEX}") else []
        self.redirects |= {other: url for other in (*linked, *of_folder) if other != url}
        return url

    @cached_property
    def _are_bare(self) -> bool:
        return self._survey.suffixes_were_added()


def _path(url: str) -> str:
    """With the query."""
    return url.removeprefix(origin_of(url))


def _with_scheme_of(model: str, url: str) -> str:
    return model.partition(":")[0] + url[url.index(":") :]
