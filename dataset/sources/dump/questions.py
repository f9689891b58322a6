"""The pages of some questions, from their items."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset.labelling.labeller import Labeller
from dataset.sources.dump.builder import Indices, Mask, PageBuilder, joined, picked, prefixed
from dataset.sources.dump.index import PostIndex
from dataset.sources.dump.items import Kind
from dataset.sources.dump.rules import Rule
from dataset.sources.dump.site import Site, question_path, tag_path
from dataset.sources.dump.sorting import KEY, Run

_SIDEBAR = np.iinfo(np.int64).max  # stands for a post after all the others


class Threads:
    """Whole questions: their items in the order of their pages, each post and comment a section."""

    def __init__(self, run: Run) -> None:
        items = run.read()
        key, kind = items[KEY].to_numpy(), items["kind"].to_numpy()
        post = items["post"].fill_null(_SIDEBAR).to_numpy()
        post = np.where(post == key, -1, post)  # an answer that was moved may be the older
        comment, other = (items[name].fill_null(-1).to_numpy() for name in ("comment", "other"))
        order = np.lexsort((other, kind, comment, post, key))

        has_question = np.isin(key[order], key[kind == Kind.QUESTION])
        self.orphans = int(np.isin(kind[order[~has_question]], (Kind.ANSWER, Kind.COMMENT)).sum())
        """How many answers and comments had no question."""
        is_new = _changes(*(column[order] for column in (key, post, comment, kind, other)))
        order = order[has_question & (is_new | (kind[order] == Kind.WRITTEN))]
        self._items, self._rows, self.kind = items, order, kind[order]
        self.page = _changes(key[order]).cumsum() - 1
        self.section = _changes(key[order], post[order], comment[order]).cumsum() - 1
        self.in_question, self.in_comment = post[order] == -1, comment[order] != -1
        self.questions = self.of_kind(Kind.QUESTION)
        self.paths, self.titles = (self.column(name, self.questions) for name in ("href", "text"))

    def of_kind(self, *kinds: Kind) -> Indices:
        """The items of some kinds."""
        return np.flatnonzero(np.isin(self.kind, kinds))

    def column(self, name: str, items: Indices) -> pa.Array:
        """One column of ``ITEMS``, for some items."""
        return self._items[name].take(self._rows[items]).combine_chunks()

    def having(self, name: str, items: Indices) -> tuple[Indices, pa.Array]:
        """Those of the items that have a value in a column, and their values."""
        values = self.column(name, items)
        return items[_mask(values.is_valid())], values.drop_null()

    def tags(self) -> tuple[Indices, pa.Array, pa.Array]:
        """The page, path and name of each tag. Dumps write them ``<a><b>`` or ``|a|b|``."""
        written = pc.utf8_trim(self.column("tags", self.questions).fill_null(""), "<>|")
        lists = pc.split_pattern(pc.replace_substring(written, "><", "|"), "|")
        is_tag = pc.not_equal(lists.flatten(), "")
        names = lists.flatten().filter(is_tag).dictionary_encode()
        paths = pa.array(map(tag_path, names.dictionary.to_pylist()), pa.string())
        pages = lists.value_parent_indices().filter(is_tag).to_numpy()
        return pages, picked(paths, names.indices.to_numpy()), names


def _mask(flags: pa.Array) -> Mask:
    return np.array(flags, bool)


def _changes(*columns: Indices) -> Mask:
    """Whether each row differs from the one before it."""
    changed = np.ones(len(columns[0]), bool)
    changed[1:] = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    return changed


class QuestionPages(NamedTuple):
    """A part of the crawl: the pages as a visitor who is not logged in sees them."""

    site: Site
    posts: PostIndex
    run: Run

    def tables(self, labeller: Labeller) -> dict[str, pa.Table]:
        """Add each kind of link, in the order in which they stand in a post."""
        threads = Threads(self.run)
        page_of = threads.page[_changes(threads.section)]
        pages = PageBuilder(self.site, threads.paths, threads.titles, page_of)
        pages.add(Rule.TITLE, pages.first, threads.paths, threads.titles)
        self._add_other_questions(pages, threads, Kind.DUPLICATE, Rule.DUPLICATE)
        self._add_written(pages, threads)
        tagged, paths, names = threads.tags()
        pages.add(Rule.TAG, pages.first[tagged], paths, names, rel="tag")
        _add_post_menus(pages, threads)
        _add_users(pages, threads, Rule.COMMENTER, "user", threads.of_kind(Kind.COMMENT))
        self._add_other_questions(pages, threads, Kind.LINKED, Rule.LINKED)
        feeds = joined("/feeds/question/", threads.column(KEY, threads.questions))
        pages.add(Rule.FEED, pages.last, feeds, "question feed")
        return pages.tables()

    def _add_other_questions(
        self, pages: PageBuilder, threads: Threads, kind: Kind, rule: Rule
    ) -> None:
        items = threads.of_kind(kind)
        others = threads.column("other", items)
        found = [page for page in self.posts.pages(others.to_pylist()).values() if page]
        index = pc.index_in(others, pa.array([number for number, _ in found], pa.int64()))
        paths = pa.array([question_path(*page) for page in found], pa.string())
        titles = pa.array([title for _, title in found], pa.string())
        sections, known = (
            threads.section[items[_mask(index.is_valid())]],
            index.drop_null().to_numpy(),
        )
        pages.add(rule, sections, picked(paths, known), picked(titles, known))

    def _add_written(self, pages: PageBuilder, threads: Threads) -> None:
        items = threads.of_kind(Kind.WRITTEN)
        targets = self._targets(threads, items)
        resolved = _mask(targets.is_valid())
        in_question, in_comment = threads.in_question[items], threads.in_comment[items]
        for rule, chosen in (
            (Rule.QUESTION, resolved & ~in_comment & in_question),
            (Rule.ANSWER, resolved & ~in_comment & ~in_question),
            (Rule.COMMENT, resolved & in_comment),
        ):
            href, text, rel = (
                threads.column(name, items[chosen]) for name in ("href", "text", "rel")
            )
            sections = threads.section[items[chosen]]
            pages.add(rule, sections, href, text, target=targets.filter(chosen), rel=rel)

    def _targets(self, threads: Threads, items: Indices) -> pa.Array:
        """Where written links lead: null for no URL, or for a post that was created too late."""
        hrefs = threads.column("href", items).to_pylist()
        found = list(
            map(self.site.target, hrefs, threads.paths.take(threads.page[items]).to_pylist())
        )
        known = self.posts.pages(post for _, post in found if post is not None)
        urls = {
            post: page and self.site.root + question_path(*page) for post, page in known.items()
        }
        return pa.array(
            [url if post is None else urls.get(post, url) for url, post in found], pa.string()
        )


def _add_post_menus(pages: PageBuilder, threads: Threads) -> None:
    """What stands under each question and answer. Its short link leads to its own page."""
    for kind, short, noun in ((Kind.QUESTION, "/q/", "question"), (Kind.ANSWER, "/a/", "answer")):
        items = threads.of_kind(kind)
        sections, ids = threads.section[items], threads.column("post", items)
        pages.add(
            Rule.SHARE, sections, joined(short, ids), "share", target=pages.own_page(sections)
        )
        pages.add(Rule.EDIT, sections, joined("/posts/", ids, "/edit"), f"improve this {noun}")
    posts = threads.of_kind(Kind.QUESTION, Kind.ANSWER)
    edited = posts[_mask(threads.column("edited", posts))]
    revisions = joined("/posts/", threads.column("post", edited), "/revisions")
    pages.add(Rule.REVISIONS, threads.section[edited], revisions, "edited")
    by_another = pc.not_equal(threads.column("editor", edited), threads.column("user", edited))
    edited = edited[_mask(by_another.fill_null(True))]
    _add_users(pages, threads, Rule.AUTHOR, "editor", edited)
    _add_users(pages, threads, Rule.AUTHOR, "user", posts)
    sections = threads.section[posts]
    pages.add(Rule.ADD_COMMENT, sections, "#", "add a comment", target=pages.own_page(sections))


def _add_users(
    pages: PageBuilder, threads: Threads, rule: Rule, column: str, items: Indices
) -> None:
    """A user is known by number alone, as the site shows one who has chosen no name."""
    items, users = threads.having(column, items)
    users = users.dictionary_encode()
    pages.add(rule, threads.section[items], prefixed("/users/", users), prefixed("user", users))
