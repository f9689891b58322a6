"""Why each link of one page has its role."""

from collections.abc import Mapping
from typing import NamedTuple

import pyarrow.compute as pc

from dataset.common.errors import InputError
from dataset.labelling.cues.registry import Cues, cue, names_of
from dataset.labelling.descriptions import describe
from dataset.labelling.labeller import Labeller
from dataset.labelling.site.evidence import Evidence
from dataset.labelling.site.sample import PageLinks
from dataset.labelling.site.stored import site_evidence, stored_pages
from dataset.pages.links import Link
from dataset.storage.crawl import Crawl
from dataset.urls import site_of

_REGION = cue("site:own-text", "site:box-in-own-text", "site:outside-own-text")


class Explanation(NamedTuple):
    """A link with the reasons for its role."""

    link: Link
    evidence: Mapping[str, float]
    """The votes of the rules that applied, for its role over its rival."""
    site: list[str]
    """What the site's other pages show, in sentences."""


def explain_stored(
    crawl: Crawl, url: str | None, labeller: Labeller
) -> tuple[str, list[Explanation]]:
    """Explain a page of a crawl, or its first. Rules give no votes where it lacks the cues."""
    part, url = _find(crawl, url)
    links = crawl.read_part("links", part)
    links = links.filter(pc.equal(links["source"], url))
    stored = [Link(**row) for row in links.select(Link._fields).to_pylist()]
    stored = [link._replace(confidence=round(link.confidence, 3)) for link in stored]
    for _, page in stored_pages(links):
        evidence = site_evidence(crawl, labeller, [site_of(url)]).get(site_of(url), Evidence())
        return url, [
            Explanation(link, labeller.weights.evidence(cues), _site_says(evidence, page, at, cues))
            for at, (link, cues) in enumerate(zip(stored, evidence.cues(page), strict=True))
        ]
    return url, [Explanation(link, {}, []) for link in stored]


def _find(crawl: Crawl, url: str | None) -> tuple[str, str]:
    for part in crawl.parts():
        for read in crawl.read_part("pages", part, ["url", "links"]).drop_null()["url"].to_pylist():
            if url in (None, read):
                return part, read
    raise InputError(f"{crawl.location} holds no page{f' at {url}' if url else ''}.")


def _site_says(evidence: Evidence, page: PageLinks, at: int, cues: Cues) -> list[str]:
    slot = evidence.slots.get(page.slot[at])
    if slot is None:
        return []

    def of_site(share: float) -> str:
        return f"{share * slot.pages / evidence.pages:.0%} of"

    facts = [f"Its slot is on {of_site(1)} the site's {evidence.pages:,} pages."]
    if share := slot.links.get((page.target[at], page.text[at])):
        facts.append(f"This text is on {of_site(share)} pages, with this target.")
    elif share := slot.texts.get(page.text[at]):
        facts.append(f"This text is on {of_site(share)} pages.")
    if sentence := slot.sentences.get(page.sentence[at]):
        facts.append(f"The words round it are on {of_site(sentence[0])} pages.")
    return facts + list(map(describe, names_of(cues & _REGION)))
