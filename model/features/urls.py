"""A URL as hashed tokens and a few measures of its shape.

Stored runs depend on every bit of these. tests/model/test_features.py has the plain form, which
reads one URL at a time.
"""

from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from model.features.structure import Pages
from model.features.words import (
    Hashes,
    Places,
    Strings,
    Tokens,
    Words,
    buckets,
    first,
    found_in,
    last,
    mix,
    share_found,
    total,
)

SITE_SLOTS = 2
"""The first token slots name the host and its domain."""
PAIR_MEASURES = 25

_HOST, _FOLDER = 0, 3  # columns of ``parts``
_QUERY_KEYS, _OPENING_AND_OUTLINE = 3, 5  # columns of ``tokens``
_CHUNK = 1 << 12


def are_urls(names: pa.Array) -> bool:
    """Whether most names are web addresses or paths, judged by a sample."""
    sample = names.take(np.linspace(0, len(names) - 1, min(len(names), 1_000), dtype=np.int64))
    return bool(pc.mean(pc.match_substring_regex(sample, "^(?i:https?:/)?/")).as_py() > 0.5)


@dataclass(frozen=True)
class Urls:
    """A row for each page."""

    tokens: Tokens
    """Buckets: 8 for the URL as a whole, then words of the path and of the query."""
    shape: NDArray[np.float16]
    """Logarithms of the lengths and the counts of the URL's parts."""
    parts: Hashes
    """Hashes of the host, the domain, the path, the folder and the first 1, 2 and 3 segments."""
    words: Tokens
    """The last words and numbers, by which a link names the page that it acts on."""

    @classmethod
    def of(cls, names: pa.Array, known: Self | None = None) -> Self:
        """Describe pages. ``known`` holds the first of ``names`` already."""
        pieces = [known or _describe(pa.array([], pa.string()))]
        for start in range(len(pieces[0].tokens), len(names), _CHUNK):
            pieces.append(_describe(names.slice(start, _CHUNK)))
        return cls(*(np.concatenate([getattr(p, f.name) for p in pieces]) for f in fields(cls)))

    def hosts(self) -> Hashes:
        """A hash that the pages of one host share."""
        return self.parts[:, _HOST]

    def folders(self) -> Hashes:
        """A hash that the pages in one folder of one host share."""
        return mix(self.hosts(), self.parts[:, _FOLDER])

    def patterns(self) -> Hashes:
        """A hash shared by a host's pages with the same first word, depth and query keys."""
        keys, opening = self.tokens[:, [_QUERY_KEYS, _OPENING_AND_OUTLINE]].astype(np.uint32).T
        return mix(mix(self.hosts(), keys), opening)

    def pair_measures(self, source: Pages, target: Pages) -> list[NDArray[np.generic]]:
        """Both shapes, which parts are equal, and whether the target repeats the source's words."""
        words = self.words.take(source, 0)
        repeated = found_in(words, self.words.take(target, 0))
        return [
            self.shape.take(source, 0),
            self.shape.take(target, 0),
            self.parts.take(source, 0) == self.parts.take(target, 0),
            repeated[:, 0],
            share_found(repeated, words),
        ]

    def new_words(self, source: Pages, target: Pages) -> Tokens:
        """The target's words that the source lacks, such as the ``edit`` of ``/page/edit``."""
        words = self.words.take(target, 0)
        return np.asarray(words * ~found_in(words, self.words.take(source, 0)))


class _Layout(NamedTuple):
    """Where each part starts in ``blog.example.org/a/b/page?key=1``, and what the URL holds."""

    host: Places
    domain: Places
    """``example.org``"""
    path: Places
    last_segment: Places
    """``/page``"""
    query: Places
    end: Places
    segment_ends: list[Places]
    """The ends of ``/a``, ``/a/b`` and ``/a/b/page``."""
    depth: Places
    equals_signs: Places


def _describe(names: pa.Array) -> Urls:
    text = Strings(pc.replace_substring_regex(names, r"^(?i:https?://(www\.)?)", ""))
    at, words = _find_layout(text), Words(text)
    in_path, in_query, after = map(words.first_from, (at.path, at.query, at.end))
    parts = _hash_parts(text, at)
    sizes = [
        at.query - at.path,
        at.end - at.query,
        at.depth,
        in_query - in_path,
        total(words.is_number, in_path, after),
        at.equals_signs,
        at.domain - at.host,
        at.query - at.last_segment,
    ]
    return Urls(
        tokens=buckets(_hash_tokens(words, parts, in_path, in_query, after)),
        shape=(np.log1p(np.column_stack(sizes).astype(np.float32)) / 2).astype(np.float16),
        parts=parts,
        words=words.last_words(in_path, after),
    )


def _find_layout(text: Strings) -> _Layout:
    """A part that a URL lacks is empty, at the start of the next part."""
    host, end = text.starts, text.ends
    question_marks, slashes, dots, equals = map(text.find, "?/.=")
    query = np.minimum(question_marks[question_marks.searchsorted(host)], end)
    first_slash = slashes.searchsorted(host)
    path = np.minimum(slashes[first_slash], query)
    # A slash that ends the path starts no segment.
    last_slash = slashes.searchsorted(np.maximum(query - 1, path)) - 1
    second_last_dot = dots[(dots.searchsorted(path) - 2).clip(0)]
    return _Layout(
        host=host,
        domain=np.maximum(second_last_dot + 1, host),
        path=path,
        last_segment=np.maximum(slashes[last_slash], path),
        query=query,
        end=end,
        segment_ends=[
            np.minimum(slashes.take(first_slash + n, mode="clip"), query) for n in (1, 2, 3)
        ],
        depth=(last_slash - first_slash + 1).clip(0),
        equals_signs=equals.searchsorted(end) - equals.searchsorted(query),
    )


def _hash_parts(text: Strings, at: _Layout) -> Hashes:
    spans = [(at.host, at.path), (at.domain, at.path)]
    spans += [(at.path, end) for end in (at.query, at.last_segment, *at.segment_ends)]
    return np.column_stack([text.hash(*span) for span in spans])


def _hash_tokens(
    words: Words, parts: Hashes, in_path: Places, in_query: Places, after: Places
) -> Hashes:
    """A word's token includes the mark before it, and whether it opens, closes or is asked."""
    marked = mix(words.hashes, words.marks << 20)
    opening = first(marked, 6, in_path, in_query)
    closing = last(mix(marked, 1), 4, in_path, in_query)
    asked = mix(marked, 2)
    query = [first(asked, 4, in_query, after), last(asked, 4, in_query + 4, after)]

    starts_key = (words.marks == ord("?")) | (words.marks == ord("&"))
    keys = total(marked * starts_key, in_query, after)
    # The outline tells how many segments start with a number, and how many with a letter.
    segment_kinds = mix(words.is_number.astype(np.uint32), ord("/") << 8)
    outline = total(segment_kinds * (words.marks == ord("/")), in_path, in_query)
    host, domain, _, folder = parts.T[:4]
    wholes = [
        host,
        domain,
        folder,
        keys,
        outline,
        opening[:, 0] + outline,
        opening[:, 0] + closing[:, 0] + keys,
        opening[:, 0] + 3 * opening[:, 1],
    ]
    salted = [mix(hashes, salt) for salt, hashes in enumerate(wholes, 3)]
    return np.column_stack([*salted, opening, closing, *query])
