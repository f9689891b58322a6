"""The paged lists: of all questions, of those of each tag and each user, and of tags and users."""

import hashlib
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset.labelling.labeller import Labeller
from dataset.sources.dump.builder import Indices, PageBuilder, joined
from dataset.sources.dump.items import Kind
from dataset.sources.dump.questions import Threads
from dataset.sources.dump.rules import Rule
from dataset.sources.dump.site import Site
from dataset.sources.dump.sorting import KEY, Run

PAGE_SIZE = 50
QUESTIONS = "/questions"
ENTRIES = pa.schema(
    [(KEY, pa.int64()), ("list", pa.string()), ("href", pa.string()), ("text", pa.string())]
)
"""A row for each link of a list. The key of a user's list is the user's number."""

_TITLES = {"/": "Top Questions", QUESTIONS: "All Questions", "/tags": "Tags", "/users": "Users"}
_NAMED_KEYS = 1 << 62  # keys from here on are hashes of paths


def entries(path: str, href: pa.Array, text: pa.Array) -> pa.Table:
    """The entries of one list."""
    return _entries(np.full(len(href), _key_of(path)), pa.repeat(path, len(href)), href, text)


def _entries(keys: Indices, lists: pa.Array, href: pa.Array, text: pa.Array) -> pa.Table:
    return pa.table([keys, lists, href, text], schema=ENTRIES)


def _key_of(path: str) -> int:
    return _NAMED_KEYS + int.from_bytes(hashlib.blake2b(path.encode(), digest_size=7).digest())


class Listed(NamedTuple):
    """The entries that lead to some questions, newest first."""

    questions: pa.Table
    by_tag_and_user: pa.Table
    orphans: int


def list_questions(run: Run) -> Listed:
    """A question is listed under its tags, and under each user who wrote or edited on its page."""
    threads = Threads(run)

    def listing(pages: Indices, keys: Indices, lists: pa.Array) -> pa.Table:
        order = np.lexsort((-pages, keys))
        is_new = np.ones(len(order), bool)
        is_new[1:] = (np.diff(keys[order]) != 0) | (np.diff(pages[order]) != 0)
        order = order[is_new]
        href, text = threads.paths.take(pages[order]), threads.titles.take(pages[order])
        return _entries(keys[order], lists.take(order).cast(pa.string()), href, text)

    tagged, paths, _ = threads.tags()
    tag_keys = np.array([_key_of(path) for path in paths.dictionary.to_pylist()], np.int64)
    texts = threads.of_kind(Kind.QUESTION, Kind.ANSWER, Kind.COMMENT)
    written, edited = threads.having("user", texts), threads.having("editor", texts)
    users = pa.concat_arrays([written[1], edited[1]])
    pages = threads.page[np.concatenate([written[0], edited[0]])]
    tables = [
        listing(tagged, tag_keys[paths.indices.to_numpy()], paths),
        listing(pages, users.to_numpy(), joined("/users/", users)),
    ]
    questions = entries(QUESTIONS, threads.paths[::-1], threads.titles[::-1])
    return Listed(questions, pa.concat_tables(tables), threads.orphans)


class _Lists(NamedTuple):
    """The lists in a run. Those of users have the lowest keys, and so come first."""

    paths: pa.Array
    names: pa.Array
    """What a link to each list says."""
    starts: Indices
    """The first row of each list."""
    sizes: Indices
    users: int


def _lists_in(rows: pa.Table, run: Run) -> _Lists:
    keys, starts, sizes = np.unique(rows[KEY].to_numpy(), return_index=True, return_counts=True)
    paths, users = rows["list"].take(starts).combine_chunks(), int((keys < _NAMED_KEYS).sum())
    others = [_TITLES.get(path) or unquote(path.split("/")[-1]) for path in paths[users:].tolist()]
    names = [joined("user", pa.array(keys[:users])), pa.array(others, pa.string())]
    sizes = np.array([run.total]) if run.total else sizes
    return _Lists(paths, pa.concat_arrays(names), starts, sizes, users)


def list_users_and_tags(run: Run) -> tuple[pa.Table, list[tuple[int, str, str]]]:
    """The entries of ``/users`` for the users in a run, and the size, path and name of its tags."""
    paths, names, _, sizes, users = _lists_in(run.read_sorted(), run)
    tags = zip(sizes[users:].tolist(), paths[users:].tolist(), names[users:].tolist(), strict=True)
    return entries("/users", paths[:users], names[:users]), list(tags)


class ListPages(NamedTuple):
    """A part of the crawl: the pages of some lists, or some pages of one long list."""

    site: Site
    run: Run

    def tables(self, labeller: Labeller) -> dict[str, pa.Table]:
        """Each page has the menu, its entries, and links to other pages of its list."""
        rows = self.run.read_sorted()
        lists = _lists_in(rows, self.run)
        list_of_row = np.searchsorted(lists.starts, np.arange(len(rows)), side="right") - 1
        rank = self.run.start + np.arange(len(rows)) - lists.starts[list_of_row]
        starts_page = rank % PAGE_SIZE == 0
        list_of, number = list_of_row[starts_page], rank[starts_page] // PAGE_SIZE + 1
        paths, last = lists.paths.take(list_of), -(-lists.sizes[list_of] // PAGE_SIZE)

        titles, one_section_each = lists.names.take(list_of), np.arange(len(paths))
        pages = PageBuilder(self.site, _paged(paths, number), titles, one_section_each)
        href, text = (rows[name].combine_chunks() for name in ("href", "text"))
        pages.add(Rule.LIST, starts_page.cumsum() - 1, href.dictionary_encode(), text)
        _add_pagination(pages, paths, number, last)
        return pages.tables()


def _add_pagination(pages: PageBuilder, paths: pa.Array, number: Indices, last: Indices) -> None:
    """On page 5 of 9: prev 1 3 4 6 7 9 next. The number 0 stands for no link."""
    for word, to in [
        ("prev", number - 1),
        ("", np.where(number > 3, 1, 0)),
        *(("", number + step) for step in (-2, -1, 1, 2)),
        ("", np.where(number < last - 2, last, 0)),
        ("next", number + 1),
    ]:
        shown = np.flatnonzero((to >= 1) & (to <= last))
        text = word or pa.array(to[shown]).cast(pa.string())
        pages.add(Rule.PAGINATION, shown, _paged(paths.take(shown), to[shown]), text, rel=word)


def _paged(paths: pa.Array, numbers: Indices) -> pa.Array:
    return pc.if_else(numbers == 1, paths, joined(paths, "?page=", pa.array(numbers)))
