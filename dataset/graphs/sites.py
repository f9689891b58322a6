"""The sites of many URLs at once."""

import pyarrow as pa
import pyarrow.compute as pc

from dataset.urls import site_of


def sites(urls: pa.Array) -> pa.DictionaryArray:
    """Each URL's site, worked out once per host."""
    origins = pc.dictionary_encode(
        pc.struct_field(pc.extract_regex(urls, "^(?P<origin>[^/]*/?/?[^/]*)"), 0)
    )
    names = pa.array(list(map(site_of, origins.dictionary.to_pylist())), pa.string())
    return pc.dictionary_encode(names).take(origins.indices)
