"""Fingerprints of a page's own text, to tell whether two URLs show the same thing."""

import hashlib
from typing import NamedTuple

import numpy as np

from dataset.pages.document import Document

_TEMPLATE = ("nav", "aside", "footer")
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
    text = f"{document.title} {_own_text(document)}".encode()
    digest = int.from_bytes(hashlib.sha256(text).digest()[:8], signed=True)
    return Fingerprint(digest, _sketch(text[:_SKETCHED_BYTES]))


def similarity(one: bytes, other: bytes) -> float:
    """Estimate, from 0 to 1, the share of two pages' text that both have (Jaccard's index)."""
    first, second = (set(np.frombuffer(sketch, "<u4").tolist()) for sketch in (one, other))
    sample = sorted(first | second)[:_SKETCH_SIZE]
    return len(first.intersection(second, sample)) / len(sample)


def _own_text(document: Document) -> str:
    """The text outside menus, sidebars and footers; on a page that has no other, theirs."""
    tree, named = document.tree, document.elements.named
    template = [node for name in _TEMPLATE for node in named(name)]
    for node in (*template, *named("script"), *named("style")):
        node.decompose(recursive=False)
    text = tree.body.text_lexbor().strip() if tree.body else ""
    return text or " ".join(node.text_lexbor() for node in template)


def _sketch(text: bytes) -> bytes:
    """The smallest distinct hashes of the text's shingles: a bottom-k MinHash."""
    text = b" %b ........" % text  # so that the shortest text has a shingle
    shingles = np.ndarray(len(text) - _SHINGLE + 1, "<u8", text, strides=1)
    # One kind of byte in eight starts a shingle: spaces, and enough others in any script.
    first, second = (np.frombuffer(text, np.uint8, len(shingles), offset) for offset in (0, 1))
    starts = np.flatnonzero((first & 7 == 0) & (second > ord(" ")))
    hashes = (shingles[starts] * _MULTIPLIER >> 32).astype("<u4")
    hashes.sort()
    distinct = hashes[np.concatenate(([True], hashes[1:] != hashes[:-1]))]
    return bytes(distinct[:_SKETCH_SIZE])
