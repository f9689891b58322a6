"""Cues that show only beside the page's own address and its other links."""

from collections.abc import Collection, Iterator
from itertools import compress, count

from dataset.labelling.cues.registry import Cues, cue

_TITLE = cue("block:heading", "class:title", "wrapper:title")
_SENTENCE, _MID_SENTENCE = cue("prose:paragraph", "prose:sentence"), cue("before:words")
_SHARES, _SCRIPT = cue("url:share-endpoint", "url:carries-own-address"), cue("url:script")
_TELLING = _TITLE | _MID_SENTENCE | _SHARES | _SCRIPT

_SAME_PAGE, _REPEATS_TITLE = cue("url:same-page"), cue("url:repeats-title")
_WRITTEN_AREA = cue("page:written-area")
_AMONG_SHARES, _AMONG_SCRIPTS = cue("page:among-shares"), cue("page:among-scripts")


def add_page_cues(
    cues: list[Cues], source: str, targets: list[str], areas: list[str], slots: list[str]
) -> None:
    """Add to each link's ``cues`` what the page's few telling links say of the others."""
    titled, written, sharing, scripted = set(), set(), set(), set()
    for at in compress(count(), map(_TELLING.__and__, cues)):
        own = cues[at]
        if own & _TITLE:
            titled.add(targets[at])
        if own & _MID_SENTENCE and own & _SENTENCE:
            written.add(areas[at])
        if own & _SHARES:
            sharing.add(slots[at])
        elif own & _SCRIPT:
            scripted.add(slots[at])
    for column, values, unless, added in (
        (targets, {source}, 0, _SAME_PAGE),
        (targets, titled - {source}, _TITLE, _REPEATS_TITLE),
        (areas, written, _SENTENCE, _WRITTEN_AREA),
        (slots, sharing, _SHARES, _AMONG_SHARES),
        (slots, scripted, _SCRIPT, _AMONG_SCRIPTS),
    ):
        for at in _positions(column, values):
            if not cues[at] & unless:
                cues[at] |= added


def _positions(column: list[str], values: Collection[str]) -> Iterator[int]:
    return compress(count(), map(values.__contains__, column if values else ()))
