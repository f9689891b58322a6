"""Fingerprints of a page's own text, to tell whether two URLs show the same thing."""

import hashlib
from typing import NamedTuple

import numpy as np

from dataset.pages.document import Document

_SHINGLE = 8  # bytes, so that one fits an integer
_SKETCH_SIZE = 32
_SKETCHED_BYTES = 1 << 14
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing


class Fingerprint(NamedTuple):
    """``digest`` tells equal texts, and ``sketch`` similar ones."""

    digest: int
    sketch: bytes


def fingerprint(document: Document) -> Fingerprint:
    """Fingerprint the title and own text. This cuts the rest out of the tree, so call it last."""
    text = f"{document.title}\n{_own_text(document)}".encode()
    digest = int.from_bytes(hashlib.sha256(text).digest()[:8], signed=True)
    return Fingerprint(digest, _sketch(text[:_SKETCHED_BYTES].ljust(_SHINGLE)))


def similarity(one: bytes, other: bytes) -> float:
    """Estimate, from 0 to 1, the share of two pages' text that both have (Jaccard's index)."""
    first, second = (set(np.frombuffer(sketch, "<u4").tolist()) for sketch in (one, other))
    sample = sorted(first | second)[:_SKETCH_SIZE]
    return len(first.intersection(second, sample)) / len(sample)


def _own_text(document: Document) -> str:
    """The text outside menus, sidebars and footers; on a page that has no other, theirs."""
    if (body := document.tree.body) is None:
        return ""
    removed = []
    for node in reversed(body.css("script, style, nav, aside, footer")):  # inner ones first
        node.decompose(recursive=False)
        if node.tag not in ("script", "style"):
            removed.append(node)
    return body.text_lexbor().strip() or " ".join(node.text_lexbor() for node in removed)


def _sketch(text: bytes) -> bytes:
    """The smallest distinct hashes of the text's overlapping shingles: a bottom-k MinHash."""
    shingles = np.ndarray(len(text) - _SHINGLE + 1, "<u8", text, strides=1)
    hashes = (shingles * _MULTIPLIER >> np.uint64(32)).astype("<u4")
    hashes.sort()
    distinct = hashes[np.concatenate(([True], hashes[1:] != hashes[:-1]))]
    return distinct[:_SKETCH_SIZE].tobytes()
