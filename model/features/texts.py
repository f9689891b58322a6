"""An anchor text as hashed tokens and a few measures of its shape."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from model.features.words import Hashes, Strings, Tokens, Words, buckets, first, last, mix, total

SHAPE_MEASURES = 11

_PATTERNS = (
    r"^$",
    r"^\p{Ll}",
    r"^\p{Lu}",
    r"^\pN",
    r"^[^\pL\pN]",
    r"^\S+\.\pL\S+$",  # an address or a file name
    r"_|\(\)",  # code
    r"\s\p{Lu}",
)
_CHUNK = 1 << 14


class Texts(NamedTuple):
    """A row for each edge."""

    identity: Hashes
    """The same for equal texts, whatever their case."""
    phrases: Tokens
    """Tokens for all the words together, the first and the last."""
    words: Tokens
    shape: NDArray[np.float32]


def has_text(text: pa.DictionaryArray | None) -> bool:
    """Whether any edge has words. A column of blanks says nothing of its links."""
    return text is not None and bool(pc.any(pc.not_equal(text.dictionary, "")).as_py())


def describe_texts(text: pa.DictionaryArray) -> Texts:
    """Describe each distinct text once. An unknown text is described as an empty one."""
    distinct, rows = _distinct(text)
    strings = Strings(pc.utf8_lower(distinct))
    words = Words(strings)
    low, high = words.first_from(strings.starts), words.first_from(strings.ends)
    phrases = [
        mix(total(mix(words.hashes, 11), low, high), 12),
        first(mix(words.hashes, 13), 1, low, high),
        last(mix(words.hashes, 14), 1, low, high),
    ]
    shape = [
        np.log1p(strings.ends - strings.starts) / 3,
        np.log1p(high - low) / 2,
        total(words.is_number, low, high) / np.maximum(high - low, 1),
        *(np.asarray(pc.match_substring_regex(distinct, pattern)) for pattern in _PATTERNS),
    ]
    columns: tuple[NDArray[Any], ...] = (
        strings.hash(strings.starts, strings.ends),
        buckets(np.column_stack(phrases)),
        words.last_words(low, high),
        np.column_stack(shape).astype(np.float32),
    )
    return Texts(*(column.take(rows, 0) for column in columns))


def identities(text: pa.DictionaryArray) -> Hashes:
    """``describe_texts(text).identity``, for any number of edges."""
    distinct, rows = _distinct(text)
    pieces = [np.zeros(0, np.uint32)]
    for start in range(0, len(distinct), _CHUNK):
        strings = Strings(pc.utf8_lower(distinct.slice(start, _CHUNK)))
        pieces.append(strings.hash(strings.starts, strings.ends))
    return np.concatenate(pieces)[rows]


def _distinct(text: pa.DictionaryArray) -> tuple[pa.Array, NDArray[np.int32]]:
    """The texts that these edges use, trimmed, and which of them each edge has."""
    used = pc.dictionary_encode(text.indices, null_encoding="encode")
    distinct = text.dictionary.take(used.dictionary).cast(pa.string()).fill_null("")
    return pc.utf8_trim_whitespace(distinct), used.indices.to_numpy()
