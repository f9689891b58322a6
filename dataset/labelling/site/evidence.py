"""What a site's pages show together, and the cues that this gives to the links of each."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import compress

from dataset.labelling.cues.registry import Cues, cue
from dataset.labelling.site.sample import PageLinks
from dataset.labelling.site.statistics import MOST

_LISTING_LINKS = 8

_OWN_TEXT = cue("site:own-text", "site:box-in-own-text")
_SENTENCE_SLOT, _WRITTEN_PAGE = cue("site:sentence-slot"), cue("site:written-page")
_LISTING = cue("site:listing")
_NOT_LISTED = cue("url:other-site", "prose:paragraph", "prose:sentence", "wrapper:writing") | cue(
    "before:words", "before:separator", "*:reading-words"
)
_REPEATED_TEXT = cue("site:repeated-text")
_REPEATED_LINK, _MENU_TARGET = cue("site:repeated-link"), cue("site:menu-target")


@dataclass
class SlotEvidence:
    """What is known of one slot. Shares are of the pages that have it."""

    pages: int = 0
    cues: Cues = 0
    overruled: Cues = 0
    """Names that say "template" of what the site's pages show to be their own text."""
    links: dict[tuple[str, str], float] = field(default_factory=dict)
    """The shares of the repeated links, by target and text."""
    texts: dict[str, float] = field(default_factory=dict)
    """The shares of the repeated texts, wherever they lead."""
    sentences: dict[int, tuple[float, Cues]] = field(default_factory=dict)
    """The shares and cues of the repeated sentences."""


@dataclass
class Evidence:
    """What is known of one site. It is empty for a site with too few pages."""

    pages: int = 0
    slots: dict[str, SlotEvidence] = field(default_factory=dict)
    menu_targets: set[str] = field(default_factory=set)

    def cues(self, page: PageLinks) -> list[Cues]:
        """Each link's own cues together with the site's."""
        if not self.slots:
            return list(page.cues)
        slots = {name: self.slots.get(name) or SlotEvidence() for name in set(page.slot)}
        of_slots = _slot_cues(page, slots)
        links = []
        for name, cues, sentence, target, text in zip(*page[1:], strict=True):
            slot = slots[name]
            cues = (cues & ~slot.overruled if slot.overruled else cues) | of_slots[name]
            if target in self.menu_targets:
                cues |= _MENU_TARGET | (_REPEATED_LINK if (target, text) in slot.links else 0)
            if text in slot.texts:
                cues |= _REPEATED_TEXT
            if sentence and (repeated := slot.sentences.get(sentence)):
                cues |= repeated[1]
            links.append(cues)
        return links


def _slot_cues(page: PageLinks, slots: dict[str, SlotEvidence]) -> dict[str, Cues]:
    """The slots' cues on one page. A list page may lay out its index where others have text."""
    cues = {name: slot.cues for name, slot in slots.items()}
    in_text = {name for name, own in cues.items() if own & _OWN_TEXT}
    written = _WRITTEN_PAGE if any(cues[name] & _SENTENCE_SLOT for name in in_text) else 0
    links: defaultdict[str, list[Cues]] = defaultdict(list)
    for name, own in compress(
        zip(page.slot, page.cues, strict=True), map(in_text.__contains__, page.slot)
    ):
        links[name].append(own)
    for name, of_links in links.items():
        is_listing = len(of_links) >= _LISTING_LINKS and _mostly_bare(of_links)
        cues[name] |= written | (_LISTING if is_listing else 0)
    return cues


def _mostly_bare(links: list[Cues]) -> bool:
    return sum(not link & _NOT_LISTED for link in links) > MOST * len(links)
