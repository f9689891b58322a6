"""Splitting many strings into hashed words at once, with arrays instead of a loop over them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]
Places = NDArray[np.integer]
Tokens = NDArray[np.int32]

BUCKETS = 1 << 22
"""A token is known by its bucket. Bucket 0 stands for no token."""
LAST_WORDS = 8

_BASE = 0x01000193
_LONGEST = 400  # bytes read of a string
_OTHER, _LETTER, _DIGIT = range(3)
_LOWER_CASE = np.frombuffer(bytes(range(256)).lower(), np.uint8)
_KIND = np.full(256, _OTHER, np.uint8)
_KIND[ord("a") : ord("z") + 1] = _KIND[128:] = _LETTER
_KIND[ord("0") : ord("9") + 1] = _DIGIT


def mix(hashes: Hashes, salt: int | NDArray[np.integer]) -> Hashes:
    """Scramble hashes with a salt, as MurmurHash3's last step does. The result is odd."""
    mixed = (hashes ^ (hashes >> 15) ^ salt) * np.uint32(0x85EBCA6B)
    return np.asarray((mixed ^ (mixed >> 13)) * np.uint32(0xC2B2AE35) | np.uint32(1))


def buckets(hashes: Hashes) -> Tokens:
    """The top 22 bits of each hash."""
    return (hashes >> 10).astype(np.int32)


class Strings:
    """Strings in ASCII lower case, as one run of bytes with a space after each."""

    def __init__(self, strings: pa.Array) -> None:
        cut = pc.binary_slice(strings.cast(pa.binary()), 0, _LONGEST)
        joined = pc.binary_join_element_wise(cut, b"", b" ")
        offsets = np.frombuffer(joined.buffers()[1], np.int32, len(joined) + 1)
        self.starts, self.ends = offsets[:-1], offsets[1:] - 1
        self.bytes = _LOWER_CASE.take(np.frombuffer(joined.buffers()[2], np.uint8, offsets[-1]))
        self._inverse_powers = _powers(pow(_BASE, -1, 1 << 32), len(self.bytes) + 1)
        self._sums = _running_sums(self.bytes * _powers(_BASE, len(self.bytes)))

    def hash(self, start: Places, end: Places) -> Hashes:
        """``sum(byte * BASE**i for i, byte in enumerate(span)) % 2**32`` for each span."""
        hashes: Hashes = (self._sums[end] - self._sums[start]) * self._inverse_powers[start]
        return hashes

    def find(self, character: str) -> NDArray[np.intp]:
        """Every place of a character, after -1 and before the length of the whole run."""
        places = np.flatnonzero(self.bytes == ord(character))
        return np.concatenate([[-1], places, [len(self.bytes)]])


class Words:
    """The runs of letters and the runs of digits in some strings, numbered through all of them.

    The methods take, for each string, the number ``low`` of its first word of interest and the
    number ``high`` of the word after its last.
    """

    def __init__(self, strings: Strings) -> None:
        kind = _KIND.take(strings.bytes)
        changes = np.flatnonzero(np.diff(kind, prepend=np.uint8(_OTHER)) != 0)
        is_word = kind[changes[:-1]] != _OTHER
        self._starts, ends = changes[:-1][is_word], changes[1:][is_word]
        self._lengths = ends - self._starts
        self._exact = strings.hash(self._starts, ends)
        self.is_number: NDArray[np.bool_] = kind[self._starts] == _DIGIT
        rough_length = np.minimum(self._lengths, 5).astype(np.uint32) // 2
        self.hashes: Hashes = np.where(self.is_number, rough_length, self._exact)
        """A number is known only by whether it has 1, 2 to 3, or more digits."""
        before = self._starts - 1
        self.marks: Hashes = (strings.bytes[before] * (kind[before] == _OTHER)).astype(np.uint32)
        """The punctuation just before each word, or 0."""

    def first_from(self, places: Places) -> Places:
        """The number of the first word that starts at or after each place."""
        return np.asarray(self._starts.searchsorted(places))

    def last_words(self, low: Places, high: Places) -> Tokens:
        """The last words and whole numbers, with 0 for those under 3 bytes."""
        return buckets(last(mix(self._exact, 0) * (self._lengths > 2), LAST_WORDS, low, high))


def first(values: Hashes, count: int, low: Places, high: Places) -> Hashes:
    """``values[low:high][:count]`` for each row, padded with 0."""
    return _pick(values, low[:, None] + np.arange(count), low, high)


def last(values: Hashes, count: int, low: Places, high: Places) -> Hashes:
    """``values[low:high][::-1][:count]`` for each row, padded with 0."""
    return _pick(values, high[:, None] - 1 - np.arange(count), low, high)


def total(values: NDArray[np.generic], low: Places, high: Places) -> Hashes:
    """``sum(values[low:high]) % 2**32`` for each row."""
    sums = _running_sums(values)
    return sums[high] - sums[low]


def found_in(words: Tokens, others: Tokens) -> NDArray[np.bool_]:
    """Which of each row's words are among the same row's ``others``, by their top 16 bits."""
    # NumPy compares a few long rows much faster than many short ones.
    ours, theirs = ((each >> 6).T.astype(np.uint16, order="C") for each in (words, others))
    return np.asarray(((ours[:, None] == theirs).any(axis=1) & (ours > 0)).T)


def share_found(found: NDArray[np.bool_], words: Tokens) -> NDArray[np.float32]:
    """The share of each row's words that ``found_in`` found."""
    ones = np.ones(LAST_WORDS, np.float32)
    return np.asarray(found @ ones / np.maximum((words > 0) @ ones, 1))


def _pick(values: Hashes, at: Places, low: Places, high: Places) -> Hashes:
    inside = (at >= low[:, None]) & (at < high[:, None])
    return np.asarray(np.append(values, np.uint32(0)).take(at, mode="clip") * inside)


def _powers(base: int, count: int) -> Hashes:
    return np.cumprod(np.full(count, base, np.uint32), dtype=np.uint32)


def _running_sums(values: NDArray[np.generic]) -> Hashes:
    return np.cumulative_sum(values, dtype=np.uint32, include_initial=True)
