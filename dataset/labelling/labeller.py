"""The one function from a page to its labelled links."""

import hashlib
from functools import cached_property, lru_cache
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import Any

from w3lib.encoding import html_to_unicode

from dataset.labelling.cues import place
from dataset.labelling.cues.registry import Cues
from dataset.labelling.extract import extract
from dataset.labelling.overrides import parse_overrides
from dataset.labelling.weights import Weights
from dataset.pages.document import Document, parse
from dataset.pages.links import Link, Page

_REMEMBERED = 1 << 16


class Labeller:
    """Weights and user rules. ``Labeller.load()`` gives the built-in ones."""

    def __init__(self, weights: str, rules: str, origins: tuple[str, str]) -> None:
        self.weights = Weights.parse(weights, origins[0])
        self.overrides = parse_overrides(rules, origins[1])
        self._recipe = (weights, rules, origins)
        self._verdicts: dict[Cues, tuple[str, str, float, str]] = {}

    @staticmethod
    def load(rules: str | Path | None = None, weights: str | Path | None = None) -> "Labeller":
        """Load a TOML file of your own rules, a CSV file of refitted weights, both or neither."""
        built_in = files(__package__).joinpath("weights.csv")
        return _labeller(
            _text_of(weights) if weights else built_in.read_text("utf-8"),
            _text_of(rules) if rules else "",
            (str(weights or ""), str(rules or "")),
        )

    def __reduce__(self) -> tuple[object, object]:
        # A worker keeps one labeller, so its caches stay warm from page to page.
        return (_labeller, self._recipe) if any(self._recipe[2]) else (_built_in, ())

    @property
    def fingerprint(self) -> str:
        """Tells a user's rules and weights apart; empty for the built-in ones."""
        weights, rules, origins = self._recipe
        own = (weights if origins[0] else "") + rules
        return own and hashlib.sha256(own.encode()).hexdigest()[:16]

    @cached_property
    def version(self) -> str:
        """Changes with anything that decides a role: code, vocabularies, weights and rules."""
        digest = hashlib.sha256(repr(self._recipe[:2]).encode())
        for path in sorted(Path(__file__).parent.rglob("*")):
            if path.suffix in (".py", ".toml"):
                digest.update(path.read_bytes())
        return digest.hexdigest()[:12]

    def label(self, html: str | bytes, url: str, content_type: str | None = None) -> Page:
        """Parse a page and label its links."""
        return self.label_document(parse(html, url, content_type))

    def label_document(self, document: Document) -> Page:
        """Label the links of a parsed page."""
        found = extract(document)
        roles, rules, confidences, regions = self._decide(found.cues)
        for override in reversed(self.overrides):  # so that the first match has the last word
            for index in override.matches(document, found):
                roles[index], rules[index], confidences[index] = override.role, override.name, 1.0
        return Page(
            document.url,
            document.title,
            document.nofollow,
            found.href,
            found.target,
            found.text,
            roles,
            rules,
            confidences,
            regions,
            found.rel,
        )

    def explain(
        self, html: str | bytes, url: str, content_type: str | None = None
    ) -> list[tuple[Link, dict[str, float]]]:
        """Each link, and the votes of the rules that applied for its role over the next best."""
        cues = extract(parse(html, url, content_type)).cues
        links = self.label(html, url, content_type)
        return [(link, self.weights.evidence(own)) for link, own in zip(links, cues, strict=True)]

    def _decide(self, links: list[Cues]) -> tuple[list[str], list[str], list[float], list[str]]:
        if len(self._verdicts) > _REMEMBERED:
            self._verdicts = {}
        known = self._verdicts
        verdicts = list(map(known.get, links))
        if None in verdicts:
            new = list({cues for cues, verdict in zip(links, verdicts, strict=True) if not verdict})
            decided = zip(*self.weights.decide(new), place.regions(new), strict=True)
            known.update(zip(new, decided, strict=True))
            verdicts = list(map(known.get, links))
        flat: list[Any] = list(chain.from_iterable(filter(None, verdicts)))
        return flat[0::4], flat[1::4], flat[2::4], flat[3::4]


@lru_cache(maxsize=4)
def _labeller(weights: str, rules: str, origins: tuple[str, str]) -> Labeller:
    return Labeller(weights, rules, origins)


def _text_of(path: str | Path) -> str:
    return html_to_unicode("text/plain; charset=utf-8", Path(path).read_bytes())[1]


@lru_cache(maxsize=1)
def _built_in() -> Labeller:
    return Labeller.load()


def label_page(html: str | bytes, url: str, content_type: str | None = None) -> Page:
    """Return the links of the page at ``url``, each with its role, rule and confidence.

    Bytes are decoded as a browser would, given the ``Content-Type`` header if there was one.
    Raises ``PageRefused`` for a page past the limits of size, nesting or links.
    """
    return _built_in().label(html, url, content_type)
