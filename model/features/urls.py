"""A URL as hashed tokens and a few measures of its shape, worked out on its bytes in bulk."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dataset.graphs.indexed import Numbers

BUCKETS = 1 << 22
_OPENING, _CLOSING, _QUERY, _PREFIXES, _WHOLES = 6, 4, 8, 3, 8
SLOTS = _OPENING + _CLOSING + _QUERY + _WHOLES
SITE_SLOTS = 2
"""The first slots name the host and its domain, which say nothing of another site."""

SHAPES = 8
PAIR_MEASURES = 2 * SHAPES + 6 + _PREFIXES

_LONGEST = 400  # bytes read of a URL
_CHUNK = 1 << 14
_Hashes = NDArray[np.uint32]

_BYTES = np.arange(256)
_DIGIT = (ord("0") <= _BYTES) & (ord("9") >= _BYTES)
_LOWER = np.frombuffer(bytes(range(256)).lower(), np.uint8)
_LETTER = ((ord("a") <= _LOWER) & (ord("z") >= _LOWER)) | (_BYTES > 127)
_KIND = (_LETTER + 2 * _DIGIT).astype(np.uint8)


def are_urls(names: pa.Array) -> bool:
    sample = names.take(np.linspace(0, len(names) - 1, min(len(names), 1_000), dtype=np.int64))
    return bool(pc.mean(pc.match_substring_regex(sample, "^(?i:https?:/)?/")).as_py() > 0.5)


def _mixed(hashes: _Hashes, salt: int | NDArray[np.integer]) -> _Hashes:
    mixed = (hashes ^ (hashes >> 15) ^ salt) * np.uint32(0x85EBCA6B)
    return np.asarray((mixed ^ (mixed >> 13)) * np.uint32(0xC2B2AE35) | np.uint32(1))


@dataclass(frozen=True)
class Urls:
    """A row per page."""

    tokens: NDArray[np.int32]
    """Buckets, with 0 for an empty slot."""
    shape: NDArray[np.float16]
    parts: _Hashes
    """Hashes of the host, the domain, the path, the folder and the first folders."""
    words: NDArray[np.uint16]
    """The last words and numbers, by which a link names the page that it acts on."""

    @classmethod
    def of(cls, names: pa.Array, known: Self | None = None) -> Self:
        """``known`` holds the first of ``names`` already."""
        pieces = [known] if known else []
        for start in range(len(known.tokens) if known else 0, len(names), _CHUNK):
            pieces.append(cls(*_Text(names.slice(start, _CHUNK)).describe()))
        return cls(*(np.concatenate([getattr(p, f.name) for p in pieces]) for f in fields(cls)))

    def pair_measures(self, source: Numbers, target: Numbers) -> list[NDArray[np.generic]]:
        ours, theirs = self.words.take(source, 0), self.words.take(target, 0)
        shared = np.zeros(ours.shape, dtype=bool)
        for column in theirs.T:
            shared |= ours == column[:, None]
        shared &= ours > 0
        return [
            self.shape.take(source, 0),
            self.shape.take(target, 0),
            self.parts.take(source, 0) == self.parts.take(target, 0),
            shared[:, :1],
            shared.sum(1, keepdims=True) / np.maximum((ours > 0).sum(1, keepdims=True), 1),
        ]


class _Text:
    """Many URLs as one run of bytes, in which the hash of any span is a difference of two sums."""

    def __init__(self, names: pa.Array) -> None:
        text = pc.replace_substring_regex(names.cast(pa.string()), "^(?i:https?://(www\\.)?)", "")
        text = pc.binary_slice(text.cast(pa.binary()), 0, _LONGEST)
        text = pc.binary_join_element_wise(text, b"", b" ")
        offsets = np.frombuffer(text.buffers()[1], np.int32, len(text) + 1)
        self.starts, self.ends = offsets[:-1], offsets[1:] - 1
        self.bytes = _LOWER[np.frombuffer(text.buffers()[2], np.uint8, offsets[-1])]
        self.kind = _KIND[self.bytes]
        powers = np.cumprod(np.full(len(self.bytes) + 1, 0x01000193, np.uint32), dtype=np.uint32)
        self._undo = np.cumprod(
            np.full(len(powers), pow(0x01000193, -1, 1 << 32), np.uint32), dtype=np.uint32
        )
        self._sums = np.zeros(len(powers), np.uint32)
        np.cumsum(self.bytes * powers[:-1], out=self._sums[1:])

    def hash(self, start: NDArray[np.integer], end: NDArray[np.integer]) -> _Hashes:
        hashes: _Hashes = (self._sums[end] - self._sums[start]) * self._undo[start]
        return hashes

    def find(self, character: str) -> NDArray[np.intp]:
        """Every place of a character, with a sentinel at each end."""
        return np.concatenate(
            [[-1], np.flatnonzero(self.bytes == ord(character)), [len(self.bytes)]]
        )

    def describe(
        self,
    ) -> tuple[NDArray[np.int32], NDArray[np.float16], _Hashes, NDArray[np.uint16]]:
        starts, ends = self.starts, self.ends
        marks, slashes, dots, equals = map(self.find, "?/.=")
        query = np.minimum(marks[marks.searchsorted(starts)], ends)
        first_slash = slashes.searchsorted(starts)
        path = np.minimum(slashes[first_slash], query)
        last_slash = slashes.searchsorted(np.maximum(query - 1, path)) - 1
        folder = np.maximum(slashes[last_slash], path)
        domain = np.maximum(dots[(dots.searchsorted(path) - 2).clip(0)] + 1, starts)
        prefixes = [
            np.minimum(slashes.take(first_slash + n, mode="clip"), query)
            for n in range(1, _PREFIXES + 1)
        ]
        parts = [self.hash(starts, path), self.hash(domain, path), self.hash(path, query)]
        parts += [self.hash(path, end) for end in (folder, *prefixes)]

        # A word is a run of letters or of digits. Its token has the mark before it, and for a
        # number only its length.
        edges = np.flatnonzero(np.diff(self.kind, prepend=np.uint8(0)))
        worded = self.kind[edges[:-1]] > 0
        begin, end = edges[:-1][worded], edges[1:][worded]
        number = self.kind[begin] == 2
        exact = self.hash(begin, end)
        word = np.where(number, np.minimum(end - begin, 5).astype(np.uint32) // 2, exact)
        mark = np.where(self.kind[begin - 1] > 0, 0, self.bytes[begin - 1]).astype(np.uint32)
        token = _mixed(word, mark << 20)
        first, middle, last = (begin.searchsorted(place) for place in (path, query, ends))

        def pick(
            values: _Hashes, at: NDArray[np.intp], low: NDArray[np.intp], high: NDArray[np.intp]
        ) -> _Hashes:
            inside = (at >= low[:, None]) & (at < high[:, None])
            return np.where(inside, np.append(values, np.uint32(0)).take(at, mode="clip"), 0)

        def total(
            values: NDArray[np.generic], low: NDArray[np.intp], high: NDArray[np.intp]
        ) -> _Hashes:
            sums = np.cumulative_sum(values, dtype=np.uint32, include_initial=True)
            return sums[high] - sums[low]

        opening = pick(token, first[:, None] + np.arange(_OPENING), first, middle)
        closing = pick(_mixed(token, 1), middle[:, None] - 1 - np.arange(_CLOSING), first, middle)
        asked = pick(_mixed(token, 2), middle[:, None] + np.arange(_QUERY // 2), middle, last)
        asked_last = pick(
            _mixed(token, 2), last[:, None] - 1 - np.arange(_QUERY // 2), middle + _QUERY // 2, last
        )
        depth = (last_slash - first_slash + 1).clip(0).astype(np.uint32)
        keys = total(token * np.isin(mark, (ord("?"), ord("&"))), middle, last)
        outline = total(
            _mixed(number.astype(np.uint32), mark << 8) * (mark == ord("/")), first, middle
        )
        wholes = [parts[0], parts[1], parts[3], keys, outline, opening[:, 0] + outline]
        wholes += [opening[:, 0] + closing[:, 0] + keys, opening[:, 0] + 3 * opening[:, 1]]
        salted = [_mixed(hashes, 3 + index) for index, hashes in enumerate(wholes)]
        tokens = np.column_stack([*salted, opening, closing, asked, asked_last])

        sizes = [query - path, ends - query, depth, middle - first, total(number, first, last)]
        sizes += [
            equals.searchsorted(ends) - equals.searchsorted(query),
            domain - starts,
            query - folder,
        ]
        named = pick(
            _mixed(exact, 0) * (end - begin > 2), last[:, None] - 1 - np.arange(8), first, last
        )
        return (
            (tokens >> 10).astype(np.int32),
            (np.log1p(np.column_stack(sizes).astype(np.float32)) / 2).astype(np.float16),
            np.column_stack(parts),
            (named >> 16).astype(np.uint16),
        )
