"""A sample of each slot's pages, which depends neither on their order nor on their number."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from dataset.labelling.cues.registry import Cues, Memo
from dataset.labelling.slots import Slot

SAMPLED_PAGES, SAMPLED_LINKS = 48, 40
"""Pages kept for each slot, and links of the slot kept from each of them."""

Row = tuple[Cues, int, str, str]
"""A link's cues, sentence, target and text."""
Region = tuple[str, ...]
"""A container of a site's pages, named by its own step and the one before."""


class PageLinks(NamedTuple):
    """What the site pass reads of a page: its URL, and columns with an entry per link."""

    url: str
    slot: Sequence[str]
    cues: Sequence[Cues]
    sentence: Sequence[int]
    target: Sequence[str]
    text: Sequence[str]


class SlotSample:
    """A slot's links on the pages that have the lowest keys."""

    def __init__(self) -> None:
        self.pages = 0
        """All the pages that have the slot, sampled or not."""
        self.highest = 1 << 32
        """No page with a higher key is kept."""
        self._kept: dict[int, tuple[str, list[Row]]] = {}

    def keep(self, key: int, url: str, rows: list[Row]) -> None:
        """Add a page. Of pages with one key, the first URL in the alphabet stands for all."""
        if key not in self._kept or url < self._kept[key][0]:
            self._kept[key] = (url, rows[:SAMPLED_LINKS])
        if len(self._kept) > SAMPLED_PAGES:
            del self._kept[max(self._kept)]
            self.highest = max(self._kept)

    def rows_by_page(self) -> list[list[Row]]:
        """The links of each sampled page."""
        return [self._kept[key][1] for key in sorted(self._kept)]


class SiteSample:
    """Samples of one site's slots, and on how many pages each region is."""

    def __init__(self) -> None:
        self.pages = 0
        self.slots: defaultdict[str, SlotSample] = defaultdict(SlotSample)
        self.regions: Counter[Region] = Counter()

    def add(self, page: PageLinks) -> None:
        """Take account of one more page."""
        self.pages += 1
        key = _key(page)
        wanted: dict[str, list[Row]] = {}
        regions: set[Region] = set()
        for slot in set(page.slot):
            sample = self.slots[slot]
            sample.pages += 1
            regions.update(regions_of[slot])
            if key <= sample.highest:
                wanted[slot] = []
        self.regions.update(regions)
        if not wanted:
            return
        rows = zip(page.cues, page.sentence, page.target, page.text, strict=True)
        for slot, row in zip(page.slot, rows, strict=True):
            if slot in wanted:
                wanted[slot].append(row)
        for slot, own in wanted.items():
            self.slots[slot].keep(key, page.url, own)


def _key(page: PageLinks) -> int:
    """Copies of a page that differ only in their query share a key, and so count once."""
    sentences = sum(set(page.sentence))
    return crc32(f"{page.url.partition('?')[0]} {sentences}".encode())


@Memo
def regions_of(slot: str) -> list[Region]:
    """The regions that a slot is in, from the innermost outwards."""
    area = Slot.parse(slot).area
    return [area[max(end - 2, 0) : end] for end in range(len(area), 0, -1)] or [()]
