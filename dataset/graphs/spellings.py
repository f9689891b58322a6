"""Merge the spellings of URLs, a column at a time."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from dataset.urls import RESPELLED, page_key


def respelled(
    urls: pa.Array, key: Callable[[str], str] = page_key, pattern: str = RESPELLED
) -> pa.Array:
    """Apply ``key`` to a column. ``pattern`` is found in every URL that it changes."""
    changed = pc.match_substring_regex(urls, pattern).fill_null(False)
    if not changed.true_count:
        return urls
    encoded = pc.dictionary_encode(urls.filter(changed))
    keys = pa.array(map(key, encoded.dictionary.to_pylist()), urls.type)
    return pc.replace_with_mask(urls, changed, keys.take(encoded.indices))
