"""From a page, or a site's pages, to labelled links."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from dataset.labelling.commands import is_command
from dataset.labelling.cues.place import region_of
from dataset.labelling.cues.registry import Cues
from dataset.labelling.extract import columns_of, extract
from dataset.labelling.overrides import parse_fetch_patterns, parse_overrides, text_of
from dataset.labelling.site.evidence import Evidence
from dataset.labelling.site.sample import PageLinks, SiteSample
from dataset.labelling.site.weighing import weigh
from dataset.labelling.weights import Weights, parse_rules
from dataset.pages.document import Document, parse
from dataset.pages.links import Link, Page
from dataset.urls import site_of

Response = tuple[str | bytes, str] | tuple[str | bytes, str, str | None]
"""The arguments of ``label_page``: a page's markup, its URL and perhaps its ``Content-Type``."""

_REMEMBERED = 1 << 16
_PACKAGE = Path(__file__).parent.parent
_DECIDING = ("labelling/**/*.py", "labelling/cues/*.toml", "pages/*.py", "visit.py", "urls.py")

_Verdict = tuple[str, str, float, str, bool]


class Labels(NamedTuple):
    """The columns of ``Page`` and of a crawl's links that follow from the cues."""

    role: list[str]
    rule: list[str]
    confidence: list[float]
    region: list[str]
    command: list[bool]


class Labeller:
    """Weights and user rules. ``Labeller.load()`` gives the built-in ones."""

    def __init__(self, weights: str, rules: str, origins: tuple[str, str]) -> None:
        self.weights = _with_site_rules(weights, origins[0])
        self.overrides = parse_overrides(rules, origins[1])
        self.fetch_patterns = parse_fetch_patterns(rules, origins[1])
        """URLs that the user's rules allow a crawler to request, whatever they look like."""
        self._recipe = (weights, rules, origins)
        self._verdicts: dict[Cues, _Verdict] = {}

    @staticmethod
    def load(rules: str | Path | None = None, weights: str | Path | None = None) -> "Labeller":
        """Load a TOML file of your own rules, a CSV file of refitted weights, both or neither."""
        return _labeller(
            text_of(weights) if weights else _built_in_weights(),
            text_of(rules) if rules else "",
            (str(weights or ""), str(rules or "")),
        )

    def __reduce__(self) -> tuple[object, object]:
        # A worker keeps one labeller, so its caches stay warm from page to page.
        return (_labeller, self._recipe) if any(self._recipe[2]) else (_built_in, ())

    @property
    def fingerprint(self) -> str:
        """Tells a user's rules and weights apart; empty for the built-in ones."""
        weights, rules, origins = self._recipe
        own = (weights if origins[0] else "") + (rules if self.overrides else "")
        return own and hashlib.sha256(own.encode()).hexdigest()[:16]

    @cached_property
    def version(self) -> str:
        """Changes with anything that decides a role: code, vocabularies, weights and rules."""
        digest = hashlib.sha256((self._recipe[0] + self.fingerprint).encode())
        for path in sorted(path for pattern in _DECIDING for path in _PACKAGE.glob(pattern)):
            digest.update(path.read_bytes())
        return digest.hexdigest()[:12]

    def label(self, html: str | bytes, url: str, content_type: str | None = None) -> Page:
        """Parse a page and label its links."""
        return self.label_document(parse(html, url, content_type))

    def label_document(self, document: Document) -> Page:
        """Label the links of a parsed page, by what that page alone shows."""
        page, ruled = self._unlabelled(document)
        return self._labelled(page, page.cues, ruled)

    def label_site(self, responses: Iterable[Response]) -> list[Page]:
        """Label pages together, so that each site's template shows. They may be of many sites."""
        read = [self._unlabelled(parse(*response)) for response in responses]
        cues = self.site_cues([page for page, _ in read])
        self._learn(chain.from_iterable(cues))
        return [
            self._labelled(page, own, ruled) for (page, ruled), own in zip(read, cues, strict=True)
        ]

    def site_cues(self, pages: Sequence[Page]) -> list[list[Cues]]:
        """The cues of each page's links, with those that its site's pages give together."""
        samples: defaultdict[str, SiteSample] = defaultdict(SiteSample)
        for page in filter(None, pages):
            samples[site_of(page.url)].add(_links_of(page))
        evidence = defaultdict(Evidence, {site: self.weigh(own) for site, own in samples.items()})
        return [evidence[site_of(page.url)].cues(_links_of(page)) for page in pages]

    def weigh(self, sample: SiteSample) -> Evidence:
        """What a site's sample shows."""
        return weigh(sample, lambda links: self.judge(links).role)

    def judge(self, links: Sequence[Cues], ruled: Mapping[int, tuple[str, str]] = {}) -> Labels:
        """Label links by their cues, except those whose role and rule are ``ruled`` by a user."""
        verdicts = list(map(self._verdicts.get, links))
        if None in verdicts:
            verdicts = list(map(self._learn(links).get, links))
        labels = Labels(*columns_of(filter(None, verdicts), len(Labels._fields)))
        for at, (role, rule) in ruled.items():
            labels.role[at], labels.rule[at], labels.confidence[at] = role, rule, 1.0
        return labels

    def explain(
        self, html: str | bytes, url: str, content_type: str | None = None
    ) -> list[tuple[Link, dict[str, float]]]:
        """Each link, and the votes of the rules that applied for its role over its rival."""
        page = self.label(html, url, content_type)
        return list(zip(page, map(self.weights.evidence, page.cues), strict=True))

    def _unlabelled(self, document: Document) -> tuple[Page, dict[int, tuple[str, str]]]:
        """A page without ``Labels``, and the roles that the user's rules give, by position."""
        found = extract(document)
        ruled = {
            at: (override.role, override.name)
            for override in reversed(self.overrides)  # so that the first match has the last word
            for at in override.matches(document, found)
        }
        page = Page(
            url=document.url,
            title=document.title,
            nofollow=document.nofollow,
            href=found.href,
            target=found.target,
            text=found.text,
            role=(),
            rule=(),
            confidence=(),
            region=(),
            rel=found.rel,
            slot=found.slot,
            cues=found.cues,
            sentence=found.sentence,
        )
        return page, ruled

    def _labelled(
        self, page: Page, cues: Sequence[Cues], ruled: Mapping[int, tuple[str, str]]
    ) -> Page:
        labels: dict[str, Any] = self.judge(cues, ruled)._asdict()
        return replace(page, **labels)

    def _learn(self, links: Iterable[Cues]) -> dict[Cues, _Verdict]:
        """Decide the new sets of cues in one batch, and return all that are now known."""
        if len(self._verdicts) > _REMEMBERED:
            self._verdicts = {}
        known = self._verdicts
        if new := list(set(links).difference(known)):
            roles, rules, confidences = self.weights.decide(new)
            more = map(region_of, new), map(is_command, new, roles)
            known.update(zip(new, zip(roles, rules, confidences, *more, strict=True), strict=True))
        return known


def _links_of(page: Page) -> PageLinks:
    return PageLinks(page.url, page.slot, page.cues, page.sentence, page.target, page.text)


def _with_site_rules(text: str, origin: str) -> Weights:
    """Weights that say nothing of whole sites are given the built-in rules for those."""
    rules = parse_rules(text, origin)
    if not any(rule.needs_site for rule in rules.values()):
        built_in = parse_rules(_built_in_weights(), "")
        for name, rule in built_in.items():
            # The others come without votes, since a site rule's condition may name them.
            silent = rule._replace(suggestion=0.0, action=0.0)
            rules.setdefault(name, rule if rule.needs_site else silent)
    return Weights(rules)


@lru_cache(maxsize=4)
def _labeller(weights: str, rules: str, origins: tuple[str, str]) -> Labeller:
    return Labeller(weights, rules, origins)


def _built_in_weights() -> str:
    return files(__package__).joinpath("weights.csv").read_text("utf-8")


@lru_cache(maxsize=1)
def _built_in() -> Labeller:
    return Labeller.load()


def label_page(html: str | bytes, url: str, content_type: str | None = None) -> Page:
    """Return the links of the page at ``url``, each with its role, rule and confidence.

    Bytes are decoded as a browser would, given the ``Content-Type`` header if there was one.
    Raises ``PageRefused`` for a page past the limits of size, nesting or links.
    """
    return _built_in().label(html, url, content_type)


def label_site(responses: Iterable[Response]) -> list[Page]:
    """Label a site's pages together, which is more accurate than one by one.

    Each response is the arguments of ``label_page``, and gives one page of the result.
    """
    return _built_in().label_site(responses)
