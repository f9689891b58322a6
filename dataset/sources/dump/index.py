"""Which question each post belongs to, kept on disk."""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from dataset.common.errors import InputError

INDEXED = pa.schema([("id", pa.int64()), ("question", pa.int64()), ("title", pa.string())])
"""A question has a title, and is its own question. A post created too late has no question."""

_CREATE = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS posts (id INTEGER PRIMARY KEY, question, title);
"""


class PostIndex(NamedTuple):
    """One process adds to it, and then any may read it."""

    path: Path

    def add(self, posts: pa.Table) -> None:
        """Add rows of ``INDEXED``."""
        rows = zip(*posts.to_pydict().values(), strict=True)
        try:
            with closing(sqlite3.connect(self.path)) as database, database:
                database.executescript(_CREATE)
                database.executemany("INSERT OR IGNORE INTO posts VALUES (?, ?, ?)", rows)
        except sqlite3.OperationalError as error:  # such as a full disk
            raise InputError(f"{self.path} cannot be written: {error}.") from None

    def questions(self, posts: pa.Array) -> pa.Array:
        """The id of each post's question, or null."""
        rows = self._select("post.id, post.question", "", posts.drop_null().unique().to_pylist())
        ids, questions = (pa.array([row[at] for row in rows], pa.int64()) for at in (0, 1))
        return questions.take(pc.index_in(posts, ids))

    def pages(self, posts: Iterable[int]) -> dict[int, tuple[int, str] | None]:
        """The id and title of each known post's question. None for a post created too late."""
        join = "LEFT JOIN posts AS question ON question.id = post.question"
        rows = self._select(
            "post.id, post.question, question.question, question.title", join, posts
        )
        return {
            post: None if question is None or title is None else (question, title)
            for post, own, question, title in rows
            if own is None or title is not None
        }

    def _select(self, columns: str, join: str, posts: Iterable[int]) -> list[Any]:
        query = (
            f"SELECT {columns} FROM json_each(?) AS wanted "
            f"CROSS JOIN posts AS post ON post.id = wanted.value {join}"
        )
        with closing(sqlite3.connect(self.path)) as database:
            return database.execute(query, [json.dumps(sorted(set(posts)))]).fetchall()
