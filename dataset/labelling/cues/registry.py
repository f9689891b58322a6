"""Cues by name.

A set of cues is one integer with a bit per cue, so the facts known of a link's text, URL and
ancestors can each be worked out once, cached, and joined with ``|``. ``catalogue.toml`` lists
them all, and its order alone numbers the bits.
"""

import re
import tomllib
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable
from fnmatch import filter as matching
from functools import reduce
from importlib.resources import files
from operator import or_
from typing import Any, TypeVar
from zlib import crc32

Cues = int

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")
_MEMO_SIZE = 1 << 15


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))


def _catalogue() -> dict[str, str]:
    catalogue = _read("catalogue")
    sentences = {}
    for name, sentence in catalogue["cues"].items():
        if group := re.search(r"{(\w+)}", name):
            for entry, meaning in catalogue["groups"][group[1]].items():
                sentences[name.replace(group[0], entry)] = sentence.replace(group[0], meaning)
        else:
            sentences[name] = sentence
    return sentences


SENTENCES = _catalogue()
NAMES = tuple(SENTENCES)
_BITS = {name: 1 << index for index, name in enumerate(NAMES)}


def union(sets: Iterable[Cues]) -> Cues:
    """The cues that any of these sets has."""
    return reduce(or_, sets, 0)


def cue(*patterns: str) -> Cues:
    """The set of the cues with these names, in which ``*`` stands for any text."""
    cues = 0
    for pattern in patterns:
        names = matching(NAMES, pattern) if "*" in pattern else [pattern]
        cues |= union(_BITS[name] for name in names or [pattern])
    return cues


def names_of(cues: Cues) -> list[str]:
    """The names of the cues in a set."""
    return [name for name, bit in _BITS.items() if cues & bit]


def vocabulary(name: str) -> dict[str, dict[str, list[str]]]:
    """Read ``NAME.toml`` beside this module: tables of named, comma-separated word lists."""
    return {
        table: {
            group: [word.strip() for word in words.split(",")] for group, words in lists.items()
        }
        for table, lists in _read(name).items()
    }


class Memo(dict[_Key, _Value]):
    """A bounded cache read as ``memo[key]``, whose misses cost less than ``lru_cache``'s."""

    def __init__(self, compute: Callable[[_Key], _Value]) -> None:
        self.compute = compute

    def __missing__(self, key: _Key) -> _Value:
        if len(self) >= _MEMO_SIZE:
            self.clear()
        value = self[key] = self.compute(key)
        return value


# Stored cues start with this, so that bits of another catalogue are never misread.
_EDITION = f"{crc32(' '.join(NAMES).encode()):08x}"


@Memo
def encoded(cues: Cues | None) -> str | None:
    """A set of cues as a crawl stores it."""
    if cues is None:
        return None
    return _EDITION + b64encode(cues.to_bytes(-(-cues.bit_length() // 8), "little")).decode()


@Memo
def decoded(stored: str | None) -> Cues | None:
    """The stored set of cues, or None if there is none that this catalogue can read."""
    if stored is None or not stored.startswith(_EDITION):
        return None
    return int.from_bytes(b64decode(stored.removeprefix(_EDITION)), "little")
