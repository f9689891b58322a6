"""What a page asks of robots, in meta tags and ``X-Robots-Tag`` headers."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from selectolax.lexbor import LexborNode

_AGENTS = ("robots", "linkroles")
_TAKES_A_VALUE = re.compile(
    r"\b(?:max-[a-z-]{1,20}|unavailable_after)\s*:\s*[^\s,;]*(?:\s+\d[\w:+-]*)*"
)
_WORD = re.compile(r"([^\s,;:]+)\s*(:?)")


class Directives(NamedTuple):
    """The robots directives that bear on a crawl."""

    noindex: bool = False
    nofollow: bool = False


def read_directives(values: Iterable[str]) -> Directives:
    """Combine headers or meta tags' contents. ``otherbot:`` in one addresses the rest of it."""
    words = set()
    for value in values:
        applies = True
        for word, colon in _WORD.findall(_TAKES_A_VALUE.sub("", value.lower())):
            if colon and word not in ("noindex", "nofollow") and not word.isdecimal():
                applies = word in _AGENTS
            elif applies:
                words.add(word)
    return Directives(bool(words & {"noindex", "none"}), bool(words & {"nofollow", "none"}))


def meta_directives(nodes: Iterable[LexborNode]) -> Directives:
    """What the meta tags for all robots, or for ours, ask."""
    metas = (node.attrs for node in nodes)
    return read_directives(
        meta.get("content") or ""
        for meta in metas
        if (meta.get("name") or "").strip().lower() in _AGENTS
    )
