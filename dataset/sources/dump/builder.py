"""The ``links`` and ``pages`` tables of many pages at once, a kind of link at a time.

A dump gives some twenty links for each post, so nothing here is done link by link, and a text that
many links share is held once.
"""

from collections import defaultdict
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dataset.roles import ROLES
from dataset.sources.dump.rules import Rule
from dataset.sources.dump.site import Site
from dataset.storage.links import LINKS
from dataset.storage.pages import PAGES

Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]
Texts: TypeAlias = str | pa.Array
"""One text for all the links, or an array, dictionary-encoded or not, with one for each."""

_MENU = {
    "/": "Home",
    "/questions": "Questions",
    "/tags": "Tags",
    "/users": "Users",
    "/unanswered": "Unanswered",
    "/tour": "Tour",
    "/help": "Help",
}
_ESCAPES = {character: f"%{ord(character):02x}" for character in "%:/?="}


def joined(*pieces: Texts) -> pa.Array:
    """Join texts and arrays of texts or numbers, row by row."""
    texts = (piece if isinstance(piece, str) else piece.cast(pa.string()) for piece in pieces)
    return pc.binary_join_element_wise(*texts, "")


def picked(texts: pa.Array, indices: Indices) -> pa.Array:
    """``texts.take(indices)``, without copying them."""
    return pa.DictionaryArray.from_arrays(indices.astype(np.int32), texts, safe=False)


def prefixed(prefix: str, texts: Texts) -> Texts:
    """Put ``prefix`` before each text, number or value of a dictionary."""
    if isinstance(texts, str):
        return prefix + texts
    if isinstance(texts, pa.DictionaryArray):
        return picked(joined(prefix, texts.dictionary), texts.indices.to_numpy())
    return joined(prefix, texts)


class PageBuilder:
    """Links stand in the order of their sections, and within one in the order of adding them.

    A section is a stretch of one page, such as a post. They are numbered through all the pages.
    """

    def __init__(self, site: Site, paths: pa.Array, titles: pa.Array, page_of: Indices) -> None:
        """``page_of`` has the page of each section. Every page starts with the site's menu."""
        self._site, self._titles, self._page_of = site, titles, page_of
        self._urls = joined(site.root, paths)
        self._sections: list[Indices] = []
        self._rules: list[Rule] = []
        self._texts: defaultdict[str, list[Texts]] = defaultdict(list)
        self.first = np.searchsorted(page_of, np.arange(len(paths)))
        """The first section of each page."""
        self.last = np.append(self.first[1:], len(page_of)) - 1
        self._add_menu()

    def add(
        self,
        rule: Rule,
        sections: Indices,
        href: Texts,
        text: Texts,
        *,
        target: Texts | None = None,
        rel: Texts = "",
    ) -> None:
        """Add a link to each of ``sections``. Without a ``target``, ``href`` is a path."""
        target = prefixed(self._site.root, href) if target is None else target
        self._sections.append(sections)
        self._rules.append(rule)
        for name, texts in {"href": href, "target": target, "text": text, "rel": rel}.items():
            self._texts[name].append(texts)

    def own_page(self, sections: Indices) -> pa.Array:
        """The URL of the page of each section."""
        return picked(self._urls, self._page_of[sections])

    def tables(self) -> dict[str, pa.Table]:
        """The finished tables."""
        sizes = [len(sections) for sections in self._sections]
        sections = np.concatenate(self._sections)
        order = np.argsort(sections, kind="stable")
        page = self._page_of[sections[order]]
        counts = np.bincount(page, minlength=len(self._urls))
        links = {name: _column(texts, sizes, order) for name, texts in self._texts.items()}
        added = np.repeat(np.arange(len(sizes)), sizes)[order]
        for name in ("rule", "role", "region"):
            links[name] = _encoded(pa.array([getattr(rule, name) for rule in self._rules]), added)
        rel = links["rel"]
        links |= {
            "source": picked(self._urls, page),
            "position": pa.array(
                np.arange(len(page)) - (counts.cumsum() - counts)[page], pa.int32()
            ),
            "confidence": pa.array(np.ones(len(page), np.float32)),
            "nofollow": pc.match_substring(rel.dictionary, "nofollow").take(rel.indices),
        }
        role = np.array([ROLES.index(rule.role) for rule in self._rules])[added]
        by_role = np.bincount(page * len(ROLES) + role, minlength=len(counts) * len(ROLES))
        pages = {"url": self._urls, "title": self._titles, "links": counts}
        pages |= dict(zip(ROLES, by_role.reshape(-1, len(ROLES)).T, strict=True))
        pages |= {"status": np.full(len(counts), 200), "nofollow": np.zeros(len(counts), bool)}
        return {"links": _table(links, LINKS), "pages": _table(pages, PAGES).cast(PAGES)}

    def _add_menu(self) -> None:
        for path, text in _MENU.items():
            self.add(Rule.MENU, self.first, path, text)
        back = self._urls
        for character, escape in _ESCAPES.items():
            back = pc.replace_substring(back, character, escape)
        log_in = joined("/users/login?ssrc=head&returnurl=", back)
        self.add(Rule.ACCOUNT, self.first, log_in, "Log In", rel="nofollow")
        self.add(Rule.ACCOUNT, self.first, "/users/signup?ssrc=head", "Sign Up", rel="nofollow")
        self.add(Rule.ASK, self.first, "/questions/ask", "Ask Question")


def _column(added: list[Texts], sizes: list[int], order: Indices) -> pa.Array:
    """One column of all the links, from what each ``add`` gave for it."""
    values, indices, start = [], [], 0
    for texts, size in zip(added, sizes, strict=True):
        if isinstance(texts, str):
            own, positions = pa.array([texts]), np.zeros(size, np.int64)
        elif isinstance(texts, pa.DictionaryArray):
            own, positions = texts.dictionary, texts.indices.to_numpy()
        else:
            own, positions = texts, np.arange(size)
        values.append(own)
        indices.append(positions + start)
        start += len(own)
    return _encoded(pa.concat_arrays(values), np.concatenate(indices)[order])


def _encoded(values: pa.Array, indices: Indices) -> pa.Array:
    """Parquet stores a dictionary as it is only if no value repeats in it."""
    encoded = values.dictionary_encode()
    return picked(encoded.dictionary, encoded.indices.to_numpy()[indices])


def _table(columns: dict[str, Any], schema: pa.Schema) -> pa.Table:
    """The columns of a schema in its order, null where a dump has nothing to say."""
    size = len(next(iter(columns.values())))
    return pa.table(
        {
            field.name: columns[field.name] if field.name in columns else pa.nulls(size, field.type)
            for field in schema
        }
    )
