"""The cues that a site's pages give together."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from operator import or_

from dataset.labelling.cues.registry import Cues, cue
from dataset.labelling.site.sample import PageLinks, Region, SiteSample, regions_of
from dataset.labelling.site.statistics import FEWEST, MOST, SlotStatistics
from dataset.labelling.slots import Slot, is_named

_REPEATED = 0.6  # of the region's pages
_OCCASIONAL = 0.6
_OWN_TEXT_SENTENCES, _OWN_TEXT_PAGES = 4, 0.15

_REPEATED_LINK, _REPEATED_SENTENCE = cue("site:repeated-link"), cue("site:repeated-sentence")
_MENU_TARGET = cue("site:menu-target")


@dataclass
class Evidence:
    """What one site's pages show. Shares are of the pages that have the slot."""

    pages: int = 0
    slots: dict[str, Cues] = field(default_factory=dict)
    slot_pages: dict[str, int] = field(default_factory=dict)
    repeated_links: dict[tuple[str, str, str], float] = field(default_factory=dict)
    """Shares by slot, target and text."""
    repeated_sentences: dict[tuple[str, int], float] = field(default_factory=dict)
    """Shares by slot and sentence."""
    menu_targets: set[str] = field(default_factory=set)

    def cues(self, page: PageLinks) -> list[Cues]:
        """Each link's own cues together with the site's."""
        if not self.slots:
            return list(page.cues)
        of_site = [
            self.slots.get(slot, 0)
            | (_REPEATED_SENTENCE if (slot, sentence) in self.repeated_sentences else 0)
            | (
                0
                if target not in self.menu_targets
                else _MENU_TARGET | _REPEATED_LINK
                if (slot, target, text) in self.repeated_links
                else _MENU_TARGET
            )
            for slot, sentence, target, text in zip(
                page.slot, page.sentence, page.target, page.text, strict=True
            )
        ]
        return list(map(or_, page.cues, of_site))


def weigh(sample: SiteSample, roles_of: Callable[[Sequence[Cues]], list[str]]) -> Evidence:
    """Draw the evidence from a site's sample. ``roles_of`` labels links by their own pages."""
    evidence = Evidence(sample.pages)
    if sample.pages < FEWEST:
        return evidence
    slots = {name: SlotStatistics(own) for name, own in sample.slots.items()}
    own_text = _own_text(slots, sample)
    for name, slot in slots.items():
        regions = regions_of[name]
        text_region = next((region for region in regions if region in own_text), None)
        share = slot.pages / sample.regions[regions[0] if text_region is None else text_region]
        cues = _variety_cues(slot, share)
        if text_region is not None:
            cues |= _own_text_cues(name, text_region, own_text[text_region])
        elif own_text:
            cues |= cue("site:outside-own-text")
        if role := slot.commonest_role(roles_of):
            cues |= cue(f"site:slot-of-{role}")
        evidence.slots[name], evidence.slot_pages[name] = cues, slot.pages
        _note_repeats(evidence, name, slot, share)
    return evidence


def _own_text(slots: dict[str, SlotStatistics], sample: SiteSample) -> dict[Region, set[str]]:
    """The regions whose sentences differ from page to page, and the slots of those sentences."""
    sentences: defaultdict[Region, set[int]] = defaultdict(set)
    targets: defaultdict[Region, set[str]] = defaultdict(set)
    pages: defaultdict[Region, float] = defaultdict(float)
    holders: defaultdict[Region, set[str]] = defaultdict(set)
    for name in sorted(slots):
        slot, region = slots[name], regions_of[name][0]
        if not (written := slot.written_links()) or slot.has_fixed_words():
            continue
        own = {sentence for _, sentence, _, _ in written}
        sentences[region] |= own
        targets[region] |= {target for _, _, target, _ in written}
        pages[region] += slot.pages * min(1, len(own) / slot.sampled)
        holders[region].add(name)
    return {
        region: names
        for region, names in holders.items()
        if len(sentences[region]) >= _OWN_TEXT_SENTENCES
        and len(targets[region]) >= FEWEST
        and sample.regions[region] >= FEWEST
        and pages[region] >= _OWN_TEXT_PAGES * sample.regions[region]
    }


def _own_text_cues(name: str, region: Region, sentence_slots: set[str]) -> Cues:
    """How a slot within the pages' own text compares with the slots of its sentences."""
    slot, models = Slot.parse(name), list(map(Slot.parse, sentence_slots))
    cues = cue("site:own-text" if regions_of[name][0] == region else "site:box-in-own-text")
    if name in sentence_slots:
        cues |= cue("site:sentence-slot")
    if slot.link in {model.link for model in models}:
        cues |= cue("site:writers-markup")
    if {*filter(is_named, slot.block)} <= {step for model in models for step in model.block}:
        cues |= cue("site:plain-block")
    return cues


def _variety_cues(slot: SlotStatistics, share: float) -> Cues:
    traits = {
        "site:regular-slot": share >= MOST and slot.pages >= FEWEST,
        "site:occasional-slot": share < _OCCASIONAL,
        "site:fixed-words": slot.has_fixed_words(),
        "site:varied-words": len(slot.texts) >= 2 * FEWEST,
        "site:few-targets": slot.sampled >= 2 * FEWEST
        and len(slot.targets) * FEWEST <= slot.sampled * slot.links_per_page,
        "site:title-slot": len(slot.targets) >= FEWEST
        and slot.share(cue("url:repeats-title")) >= MOST,
    }
    return cue(*(name for name, holds in traits.items() if holds))


def _note_repeats(evidence: Evidence, name: str, slot: SlotStatistics, share: float) -> None:
    per_page = share / slot.sampled
    for (target, text), pages in slot.link_pages.items():
        if pages >= FEWEST and pages * per_page >= _REPEATED:
            evidence.repeated_links[name, target, text] = pages / slot.sampled
            evidence.menu_targets.add(target)
    for sentence, pages in slot.sentence_pages.items():
        if pages >= FEWEST and pages * per_page >= _REPEATED:
            evidence.repeated_sentences[name, sentence] = pages / slot.sampled
