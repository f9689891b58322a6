"""From a site's sample to its evidence: which regions hold own text, and what repeats."""

from collections import defaultdict
from collections.abc import Callable
from functools import reduce
from operator import and_

from dataset.labelling.cues.registry import Cues, cue
from dataset.labelling.site.evidence import Evidence, SlotEvidence
from dataset.labelling.site.sample import Region, Row, SiteSample, regions_of
from dataset.labelling.site.statistics import FEWEST, MOST, SlotStatistics
from dataset.labelling.slots import Slot, is_named

Written = dict[str, list[Row]]
"""The links that a region's writers worded into sentences, by slot."""

_OFTEN = 0.6  # of a region's pages: above it a link is repeated, and below it a slot occasional
_OWN_TEXT_LINKS, _OWN_TEXT_PAGES = 4, 0.15
_REPEATED, _FIXED = cue("site:repeated-sentence"), cue("site:fixed-sentence")
_IN_COMMENT, _BY_USER = cue("nearest:writing", "within:comment"), cue("rel:ugc")
_TEMPLATE_NAMES = cue("wrapper:*", "nearest:*", "within:*", "landmark:form") & ~cue(
    "*:article", "*:writing", "*:comment", "*:citation", "*:api", "*paragraphs"
)


def weigh(sample: SiteSample, roles_of: Callable[[list[Cues]], list[str]]) -> Evidence:
    """Draw the evidence from a site's sample. ``roles_of`` labels links by their own pages."""
    evidence = Evidence(sample.pages)
    if sample.pages < FEWEST:
        return evidence
    slots = {name: SlotStatistics(sample.slots[name]) for name in sorted(sample.slots)}
    own_text = _own_text(slots, sample)
    varied = cue("site:varied-citations") if any(map(_cites_variously, slots.values())) else 0
    outside = cue("site:outside-own-text") if _covers_most(own_text, slots) else 0
    misleading = {region: _misleading_names(written) for region, written in own_text.items()}
    links = list({row[0] for slot in slots.values() for row in slot.rows})
    roles = dict(zip(links, roles_of(links), strict=True))
    for name, slot in slots.items():
        regions = regions_of[name]
        region = next((region for region in regions if region in own_text), regions[0])
        region_pages = sample.regions[region]
        cues = _variety_cues(slot, region_pages) | varied
        if region in own_text:
            cues |= _own_text_cues(name, region, list(own_text[region]))
        else:
            cues |= outside
        if role := slot.commonest_role(roles):
            cues |= cue(f"site:slot-of-{role}")
        overruled, repeats = misleading.get(region, 0), _repeats(slot, region_pages)
        known = evidence.slots[name] = SlotEvidence(slot.pages, cues, overruled, *repeats)
        evidence.menu_targets.update(target for target, _ in known.links)
    return evidence


def _cites_variously(slot: SlotStatistics) -> bool:
    return (
        len({row[2] for row in slot.in_text if slot.link_pages[row[2:]] < slot.sampled}) >= FEWEST
    )


def _own_text(slots: dict[str, SlotStatistics], sample: SiteSample) -> dict[Region, Written]:
    """The regions whose sentences differ from page to page, and the links in those sentences."""
    written: defaultdict[Region, Written] = defaultdict(dict)
    for name, slot in slots.items():
        region = regions_of[name][0]
        rows = [
            row
            for row in slot.in_text
            if not slot.is_repeated(
                max(slot.sentence_pages[row[1]], slot.text_pages[row[3]]),
                MOST,
                sample.regions[region],
            )
        ]
        if rows and not slot.has_fixed_words():
            written[region][name] = rows
    return {
        region: by_slot
        for region, by_slot in written.items()
        if _holds_own_text(by_slot, slots, sample.regions[region])
    }


def _holds_own_text(written: Written, slots: dict[str, SlotStatistics], region_pages: int) -> bool:
    """A few sentences are not enough: a login form and an error page have theirs too."""
    links = {row[2:] for rows in written.values() for row in rows}
    pages = sum(
        slots[name].pages * min(1, len(rows) / slots[name].sampled)
        for name, rows in written.items()
    )
    return len(links) >= _OWN_TEXT_LINKS and pages >= max(FEWEST, _OWN_TEXT_PAGES * region_pages)


def _covers_most(own_text: dict[Region, Written], slots: dict[str, SlotStatistics]) -> bool:
    """Where each page names its text differently, the regions that we found are not all of it."""
    sentences = {row[1] for slot in slots.values() for row in slot.in_text}
    covered = {row[1] for by_slot in own_text.values() for rows in by_slot.values() for row in rows}
    return 2 * len(covered) > len(sentences)


def _misleading_names(written: Written) -> Cues:
    """The template's names that all of a region's written links have round them."""
    return reduce(and_, (row[0] for rows in written.values() for row in rows), _TEMPLATE_NAMES)


def _own_text_cues(name: str, region: Region, sentence_slots: list[str]) -> Cues:
    """How a slot within the pages' own text compares with the slots of its sentences."""
    slot, models = Slot.parse(name), list(map(Slot.parse, sentence_slots))
    written_blocks = {step for model in models for step in model.block}
    return _cues_if(
        {
            "site:own-text": regions_of[name][0] == region,
            "site:box-in-own-text": regions_of[name][0] != region,
            "site:sentence-slot": name in sentence_slots,
            "site:writers-markup": slot.link in {model.link for model in models},
            "site:plain-block": {*filter(is_named, slot.block)} <= written_blocks,
        }
    )


def _variety_cues(slot: SlotStatistics, region_pages: int) -> Cues:
    targets = len(slot.targets)
    return _cues_if(
        {
            "site:regular-slot": slot.pages >= max(FEWEST, MOST * region_pages),
            "site:occasional-slot": slot.pages < _OFTEN * region_pages,
            "site:fixed-words": slot.has_fixed_words(),
            "site:varied-words": len(slot.text_pages) >= 2 * FEWEST,
            "site:few-targets": slot.sampled >= 2 * FEWEST and targets * FEWEST <= slot.links,
            "site:title-slot": targets >= FEWEST and slot.share(cue("url:repeats-title")) >= MOST,
            "site:wordless-slot": targets >= 2 * FEWEST
            and not slot.share(cue("prose:*", "url:other-site")),
            "site:outward-slot": targets >= FEWEST and 0 < slot.share(cue("url:other-site")) < 1,
        }
    )


def _cues_if(traits: dict[str, bool]) -> Cues:
    return cue(*(name for name, holds in traits.items() if holds))


def _repeats(
    slot: SlotStatistics, region_pages: int
) -> tuple[dict[tuple[str, str], float], dict[str, float], dict[int, tuple[float, Cues]]]:
    """A slot's repeated links, texts and sentences, less what users repeat, such as signatures."""
    rows = [row for row in slot.rows if not _by_user(row[0])]
    links = {
        link: slot.link_pages[link] / slot.sampled
        for link in {row[2:] for row in rows}
        if slot.is_repeated(slot.link_pages[link], _OFTEN, region_pages)
    }
    texts = {
        text: slot.text_pages[text] / slot.sampled
        for text in {row[3] for row in rows}
        if text and slot.is_repeated(slot.text_pages[text], MOST, region_pages)
    }
    with_other_links = {row[1] for row in rows if row[2:] not in links}
    sentences = {}
    # Among sentences that vary, one on nearly all of the slot's pages stands out as well.
    varies = sum(pages == 1 for pages in slot.sentence_pages.values()) >= 2 * FEWEST
    for sentence in {row[1] for row in rows}:
        pages = slot.sentence_pages[sentence]
        if sentence not in with_other_links and slot.is_repeated(pages, _OFTEN, region_pages):
            sentences[sentence] = pages / slot.sampled, _REPEATED | _FIXED
        elif slot.is_repeated(pages, MOST, slot.pages if varies else region_pages):
            sentences[sentence] = pages / slot.sampled, _REPEATED
    return links, texts, sentences


def _by_user(link: Cues) -> bool:
    return bool(link & _BY_USER) or link & _IN_COMMENT == _IN_COMMENT
