"""From the rows of the three tables to items: the things that stand on a question's page."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from dataset.sources.dump.attributes import Columns
from dataset.sources.dump.index import INDEXED, PostIndex
from dataset.sources.dump.rows import Chunk, Damage, read_rows
from dataset.sources.dump.site import question_path
from dataset.sources.dump.sorting import KEY
from dataset.sources.dump.written import Written, links_in_comment, links_in_post


class Kind(IntEnum):
    """What an item is. Within a post or a comment, they stand in this order."""

    QUESTION = 0
    ANSWER = 1
    COMMENT = 2
    DUPLICATE = 3
    WRITTEN = 4
    LINKED = 5


ITEMS = pa.schema(
    [
        (KEY, pa.int64()),  # the question
        ("kind", pa.int8()),
        ("post", pa.int64()),
        ("comment", pa.int64()),
        ("other", pa.int64()),  # the question that this one duplicates or is linked with
        ("user", pa.int64()),
        ("editor", pa.int64()),
        ("edited", pa.bool_()),
        ("tags", pa.string()),
        ("href", pa.string()),  # for a question, its path
        ("text", pa.string()),  # for a question, its title
        ("rel", pa.string()),
    ]
)
ORPHANS = "answers, comments and post links of no question here"

_POSTS = Columns(
    ["Id", "PostTypeId", "ParentId", "OwnerUserId", "LastEditorUserId"],
    ["CreationDate", "LastEditDate", "DeletionDate", "Title", "Tags"],
    ["Body"],
)
_COMMENTS = Columns(["Id", "PostId", "UserId"], ["CreationDate", "Text"])
_POST_LINKS = Columns(["PostId", "RelatedPostId", "LinkTypeId"], ["CreationDate"])
_QUESTION, _ANSWER = 1, 2  # PostTypeId
_DUPLICATE = 3  # LinkTypeId


class Items(NamedTuple):
    """What one chunk gave."""

    table: pa.Table
    damage: list[Damage]
    left_out: Counter[str]
    posts: pa.Table | None = None
    """Rows for the index."""
    edited_later: int = 0


@dataclass(frozen=True)
class ItemReader:
    """Its methods are the workers' jobs. The index is whole once all posts have been read."""

    index: PostIndex
    until: str | None

    def posts(self, chunk: Chunk) -> Items:
        """Questions and answers, and the links in them."""
        rows, damage = read_rows(chunk, _POSTS)
        left_out = Counter[str]()
        is_post = pc.is_in(rows["PostTypeId"], pa.array([_QUESTION, _ANSWER]))
        rows = _keep(rows, is_post, left_out, "tag wikis and other special posts")
        rows = _keep(rows, rows["DeletionDate"].is_null(), left_out, "deleted posts")
        is_question = pc.equal(rows["PostTypeId"], _QUESTION)
        question = pc.if_else(is_question, rows["Id"], rows["ParentId"])
        title = pc.if_else(is_question, rows["Title"].fill_null(""), None)
        in_time = self._in_time(rows["CreationDate"])
        indexed = pa.table([rows["Id"], pc.if_else(in_time, question, None), title], schema=INDEXED)
        rows = rows.append_column(KEY, question).append_column("title", title)
        rows = _keep(rows, in_time, left_out, f"posts created after {self.until}")
        rows = _keep(rows, rows[KEY].is_valid(), left_out, ORPHANS)

        was_edited = rows["LastEditDate"].is_valid()
        edit_in_time = self._in_time(rows["LastEditDate"])
        titles = zip(rows["Id"].to_pylist(), rows["title"].to_pylist(), strict=True)
        posts = _items(
            pc.if_else(rows["title"].is_valid(), Kind.QUESTION, Kind.ANSWER),
            key=rows[KEY],
            post=rows["Id"],
            user=rows["OwnerUserId"],
            editor=pc.if_else(edit_in_time, rows["LastEditorUserId"], None),
            edited=pc.and_(was_edited, edit_in_time),
            tags=rows["Tags"],
            href=[None if title is None else question_path(post, title) for post, title in titles],
            text=rows["title"],
        )
        written = _written(posts, rows["Body"], links_in_post)
        edited_later = len(rows) - pc.sum(edit_in_time, min_count=0).as_py()
        return Items(pa.concat_tables([posts, written]), damage, left_out, indexed, edited_later)

    def comments(self, chunk: Chunk) -> Items:
        """Comments, and the links in them."""
        rows, damage = read_rows(chunk, _COMMENTS)
        left_out = Counter[str]()
        in_time = self._in_time(rows["CreationDate"])
        rows = _keep(rows, in_time, left_out, f"comments created after {self.until}")
        rows = rows.append_column(KEY, self.index.questions(rows["PostId"]))
        rows = _keep(rows, rows[KEY].is_valid(), left_out, ORPHANS)
        comments = _items(
            Kind.COMMENT,
            key=rows[KEY],
            post=rows["PostId"],
            comment=rows["Id"],
            user=rows["UserId"],
        )
        may_link = pc.match_substring_regex(rows["Text"], r"://|\[")
        written = _written(
            comments.filter(may_link), rows["Text"].filter(may_link), links_in_comment
        )
        return Items(pa.concat_tables([comments, written]), damage, left_out)

    def postlinks(self, chunk: Chunk) -> Items:
        """Duplicate notices, and the "Linked" lists, which show a link on both of its questions."""
        rows, damage = read_rows(chunk, _POST_LINKS)
        left_out = Counter[str]()
        in_time = self._in_time(rows["CreationDate"])
        rows = _keep(rows, in_time, left_out, f"post links created after {self.until}")
        rows = rows.append_column("from", self.index.questions(rows["PostId"]))
        rows = rows.append_column("to", self.index.questions(rows["RelatedPostId"]))
        rows = _keep(
            rows, pc.and_(rows["from"].is_valid(), rows["to"].is_valid()), left_out, ORPHANS
        )
        rows = rows.filter(pc.not_equal(rows["from"], rows["to"]))
        notices = rows.filter(pc.equal(rows["LinkTypeId"], _DUPLICATE))
        tables = [
            _items(Kind.DUPLICATE, key=notices["from"], post=notices["from"], other=notices["to"]),
            _items(Kind.LINKED, key=rows["from"], other=rows["to"]),
            _items(Kind.LINKED, key=rows["to"], other=rows["from"]),
        ]
        return Items(pa.concat_tables(tables), damage, left_out)

    def _in_time(self, dates: pa.Array) -> pa.Array:
        """Dates are in ISO 8601, so all of a day sorts before that day followed by a "U"."""
        return pc.less(dates, f"{self.until or 'any'}U").fill_null(True)


def _keep(rows: pa.Table, mask: pa.Array, left_out: Counter[str], others: str) -> pa.Table:
    if pc.all(mask, min_count=0).as_py():
        return rows
    kept = rows.filter(mask)
    left_out[others] += len(rows) - len(kept)
    return kept


def _items(kind: Kind | pa.Array, **columns: Any) -> pa.Table:
    """A table of ``ITEMS``, null in the columns that are not given."""
    size = len(columns[KEY])
    columns["kind"] = pa.repeat(int(kind), size) if isinstance(kind, Kind) else kind
    arrays = [columns.get(field.name, pa.nulls(size, field.type)) for field in ITEMS]
    return pa.table(arrays, schema=ITEMS)


def _written(
    owners: pa.Table, texts: pa.Array, find: Callable[[str], Iterable[Written]]
) -> pa.Table:
    """An item for each link in the texts of some posts or comments."""
    found = [
        (row, *link) for row, text in enumerate(texts.to_pylist()) if text for link in find(text)
    ]
    rows, href, text, rel = zip(*found, strict=True) if found else ([], [], [], [])
    owners = owners.select([KEY, "post", "comment"]).take(pa.array(rows, pa.int64()))
    place = {name: owners[name] for name in owners.column_names}
    return _items(Kind.WRITTEN, **place, href=href, text=text, rel=rel)
