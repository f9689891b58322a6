"""The sites of many URLs at once."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dataset.urls import site_of


def sites(urls: pa.Array) -> pa.DictionaryArray:
    """Each URL's site, worked out once per host."""
    origins = _origins(urls)
    names = pa.array(list(map(site_of, origins.dictionary.to_pylist())), pa.string())
    return pc.dictionary_encode(names).take(origins.indices)


def on_same_sites(urls: pa.Array, among: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Whether each URL is on the site of one that ``among`` marks. Other names share one site."""
    origins = _origins(urls)
    names, origin = origins.dictionary.to_pylist(), origins.indices.to_numpy()
    same = np.zeros(len(names), dtype=bool)
    same[origin[among]] = True
    own = [name for name, marked in zip(names, same, strict=True) if marked]
    # The suffix list is slow to load, and matters only where two hosts end alike.
    endings = set(map(_ending, own))
    if alike := [at for at, name in enumerate(names) if not same[at] and _ending(name) in endings]:
        own_sites = set(map(site_of, own))
        same[alike] = [site_of(names[at]) in own_sites for at in alike]
    return np.asarray(same[origin])


def _origins(urls: pa.Array) -> pa.DictionaryArray:
    """Each URL's scheme and authority; for a name that has none, the empty string."""
    origins = pc.extract_regex(urls, r"^(?P<origin>[a-zA-Z]+://[^/?#]*|mailto:|tel:|javascript:|)")
    return pc.dictionary_encode(pc.struct_field(origins, 0))


def _ending(origin: str) -> str:
    """The last two labels of an origin's host."""
    host = origin.rpartition("/")[2].rpartition("@")[2].partition(":")[0]
    return ".".join(host.lower().rstrip(".").split(".")[-2:])
