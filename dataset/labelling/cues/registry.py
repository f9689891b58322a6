"""Cues by name.

A set of cues is one integer with a bit per cue, so the facts known of a link's text, URL and
ancestors can each be worked out once, cached, and joined with ``|``.
"""

import tomllib
from collections.abc import Callable
from importlib.resources import files
from typing import TypeVar

Cues = int
NAMES: list[str] = []

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")
_MEMO_SIZE = 1 << 15


def cue(name: str) -> Cues:
    """Declare a cue. Its name is what ``weights.csv`` and the ``rule`` column call it."""
    NAMES.append(name)
    return 1 << (len(NAMES) - 1)


def vocabulary(name: str) -> dict[str, dict[str, list[str]]]:
    """Read ``NAME.toml`` beside this module: tables of named, comma-separated word lists."""
    tables = tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))
    return {
        table: {
            group: [word.strip() for word in words.split(",")] for group, words in lists.items()
        }
        for table, lists in tables.items()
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
