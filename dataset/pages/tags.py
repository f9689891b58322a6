"""Where a page's tags are, found with arrays in a fraction of the time that parsing takes."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Positions = NDArray[np.intp]
Flags = NDArray[np.bool_]
Names = NDArray[np.uint64]

TAG_NAME = rb"</?[a-zA-Z][^\s/>]*+"
ATTRIBUTE_NAME = rb"[^\s/>][^\s/>=]*+"
ATTRIBUTE_VALUE = rb"""(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?+"""
ATTRIBUTE = rb"[\s/]*+" + ATTRIBUTE_NAME + ATTRIBUTE_VALUE
TOKEN = re.compile(
    rb"%b(?:%b)*+[^>]*+>?|<!--(?:-?>|(?:[^-]++|-(?!-!?>))*+(?:--!?>)?)|<[!?/][^>]*+>?"
    % (TAG_NAME, ATTRIBUTE),
)
"""A tag or a comment, as the HTML standard's tokenizer ends it."""

_WORD = 8  # bytes of a name that are read at once
_LONGEST_NAME = 4 * _WORD  # longer names count as equal if they start alike
_PADDING = b">" * (_LONGEST_NAME + 2)
_MULTIPLIER = 0x9E3779B97F4A7C15
_NAME_BYTES = bytes(0 if byte in b"\t\n\f\r />" else byte or 1 for byte in range(256)).lower()
_LOW_BITS, _HIGH_BITS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)

RAW_TEXT = "script style title textarea xmp iframe noembed noframes plaintext"
"""The elements that hold text, whatever it looks like."""


def code(name: str) -> int:
    """The number that stands for a tag's name in ``Tags.name``."""
    word = int.from_bytes(name[:_WORD].encode(), "little")
    return word if len(name) <= _WORD else (word + code(name[_WORD:]) * _MULTIPLIER) % 2**64


class NameSet(frozenset[int]):
    """The codes of some names, which can be looked for among all of a page's tags at once."""

    def __new__(cls, names: str) -> "NameSet":
        return super().__new__(cls, map(code, names.split()))

    def __init__(self, names: str) -> None:
        self._size = next(n for n in range(1, 9999, 2) if len({c % n for c in self}) == len(self))
        self._table = np.ones(self._size, np.uint64)  # a perfect hash table; 1 is no name
        self._table[[number % self._size for number in self]] = list(self)

    def find(self, names: Names) -> Flags:
        """Which of ``names`` are in the set."""
        found: Flags = self._table.take((names % np.uint64(self._size)).view(np.intp)) == names
        return found


_RAW_TEXT = NameSet(RAW_TEXT)
_FOREIGN = NameSet("svg math")
_CHANGES_MODE = NameSet(RAW_TEXT + " svg math")


class Tags(NamedTuple):
    """Columns with an entry per start or end tag, in order. Comments and scripts hold none."""

    start: Positions
    end: Positions
    name: Names
    closing: Flags
    foreign: Flags
    """Whether the tag starts or lies in ``<svg>`` or ``<math>``."""

    def select(self, wanted: Flags) -> "Tags":
        """Those of the tags that are ``wanted``."""
        indices = np.flatnonzero(wanted)
        return Tags._make(column.take(indices) for column in self)


def find_tags(markup: bytes) -> Tags:
    """Tokenize a page. Most tags end at the next ">"; ``TOKEN`` is run only on the others."""
    text = np.frombuffer(markup + _PADDING, np.uint8)
    start, end, doubtful = _angle_brackets(text[: len(markup) + 1])
    second = text.take(start + 1)
    closing = second == ord("/")
    first_letter = start + 1 + closing
    is_tag = (text.take(first_letter) | 0x20) - np.uint8(ord("a")) < 26
    is_comment = ~is_tag & (closing | (second == ord("!")) | (second == ord("?")))
    tags = Tags(start, end, _names_at(text, first_letter), closing, np.zeros_like(closing))
    special = np.flatnonzero(is_comment | (is_tag & (doubtful | _CHANGES_MODE.find(tags.name))))
    for index, read_to in _read_in_order(markup, tags, special):
        is_tag[index + 1 : start.searchsorted(read_to)] = False
    return tags.select(is_tag)


def count_brackets(markup: bytes) -> int:
    """``markup.count(b"<")``, several times faster on a long page."""
    return int(np.count_nonzero(np.frombuffer(markup, np.uint8) == ord("<")))


def rough_tags(markup: bytes) -> tuple[Positions, Names]:
    """Every "<", also in comments and scripts, with the start tag's name cut to 8 bytes, or 0."""
    text = np.frombuffer(markup + _PADDING, np.uint8)
    start = np.flatnonzero(text == ord("<"))
    return start, _names_at(text, start + 1, words_left=1)


def _read_in_order(markup: bytes, tags: Tags, special: Positions) -> Iterator[tuple[int, int]]:
    """Set ``end`` and ``foreign``. Yield the tokens that hide a "<", with where they stop."""
    read_to = 0
    open_foreign: list[int] = []
    raw: tuple[int, int] | None = None  # the index and name of the open raw text element
    columns = (special, tags.start[special], tags.name[special], tags.closing[special])
    for index, at, name, closing in zip(*(column.tolist() for column in columns), strict=True):
        if raw and closing and name == raw[1]:
            yield raw[0], at
            raw = None
        if raw or at < read_to or not (token := TOKEN.match(markup, at)):
            continue
        tags.end[index] = read_to = token.end()
        if markup.find(b"<", at + 1, read_to) >= 0:
            yield index, read_to
        if name in _RAW_TEXT and not closing and not open_foreign:
            raw = index, name
        elif name in _FOREIGN and not closing and not markup.endswith(b"/>", at, read_to):
            open_foreign.append(index)
        elif name in _FOREIGN and closing and open_foreign:
            outermost = open_foreign.pop()
            if not open_foreign:
                tags.foreign[outermost:index] = True
    if raw:
        yield raw[0], len(markup)
    if open_foreign:
        tags.foreign[open_foreign[0] :] = True


def _angle_brackets(text: Bytes) -> tuple[Positions, Positions, Flags]:
    """Each "<", the place after the next angle bracket, and whether a tag may end elsewhere."""
    angles = np.flatnonzero(text | 2 == ord(">"))  # "<" and ">" differ in one bit
    kinds = text.take(angles)
    opening = np.flatnonzero(kinds == ord("<"))
    start, end = angles.take(opening), angles.take(opening + 1)
    doubtful = kinds.take(opening + 1) != ord(">")
    for quote in b"\"'":  # an odd number of them may leave a value open
        doubtful |= _odd_between(text == quote, start, end)
    return start, end + 1, doubtful


def _odd_between(flags: Flags, start: Positions, end: Positions) -> Flags:
    """Whether each ``flags[start:end]`` has an odd sum: a running XOR, 64 flags at a time."""
    packed = np.packbits(flags, bitorder="little").tobytes()
    words = np.frombuffer(packed + bytes(-len(packed) % 8), "<u8").copy()
    for shift in (1, 2, 4, 8, 16, 32):
        words ^= words << shift
    words[1:] ^= -np.bitwise_xor.accumulate(words >> 63)[:-1]
    odd_so_far = np.unpackbits(words.view(np.uint8), bitorder="little")
    odd: Flags = odd_so_far.take(start) != odd_so_far.take(end)
    return odd


def _names_at(text: Bytes, at: Positions, words_left: int = _LONGEST_NAME // _WORD) -> Names:
    """``code`` of the name at each position, in lower case. The text must be padded."""
    words = np.ndarray(len(text) - _WORD + 1, "<u8", text, strides=1)
    word = np.frombuffer(words[at].tobytes().translate(_NAME_BYTES), "<u8")
    zero_bytes = (word - _LOW_BITS) & ~word & _HIGH_BITS
    names: Names = word & ((zero_bytes & -zero_bytes) >> 7) - 1  # the bytes before the first zero
    if words_left > 1 and len(longer := np.flatnonzero(zero_bytes == 0)):
        names[longer] += _names_at(text, at[longer] + _WORD, words_left - 1) * _MULTIPLIER
    return names


def edited(markup: bytes, start: Positions, end: Positions, texts: Iterable[bytes]) -> bytes:
    """Put each text in place of ``markup[start:end]``. The ranges are in order and apart."""
    result, kept_from = bytearray(), 0
    for first, last, text in zip(start.tolist(), end.tolist(), texts, strict=False):
        result += markup[kept_from:first] + text
        kept_from = last
    return bytes(result + markup[kept_from:])
