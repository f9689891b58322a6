"""How well a crawl's roles agree with the roles that a user gives."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from dataset import metrics
from dataset.common.errors import InputError
from dataset.labelling.corrections import Corrections
from dataset.labelling.overrides import STORED_COLUMNS
from dataset.roles import ROLES
from dataset.storage.crawl import Crawl

_BANDS = (0.0, 0.6, 0.8, 0.9, 0.97, 1.0)


@dataclass(frozen=True)
class Tally:
    """Some links, how many of them are right, and their mean confidence, in per cent."""

    links: int
    accuracy: float
    confidence: float


@dataclass(frozen=True)
class Agreement:
    """Scores over all the links, and tallies by rule and by band of confidence."""

    scores: metrics.Scores
    rules: dict[str, Tally]
    bands: dict[str, Tally]
    unmatched: int
    """Labels whose link is not in the crawl."""


def agreement(crawl: Crawl, corrections: Corrections) -> Agreement:
    """Score the links of a crawl to which the corrections give a role."""
    links = []
    for part in crawl.scan("links", [*STORED_COLUMNS, "href", "rule", "confidence"]):
        if truths := corrections.roles(part):
            rows = part.select(["role", "rule", "confidence"]).take(list(truths)).to_pylist()
            links += [
                row | {"truth": role} for row, role in zip(rows, truths.values(), strict=True)
            ]
    if not links:
        source = next(iter(corrections.labels), None)
        raise InputError(
            f"None of the labelled links is in {crawl.location}. Their sources, such as "
            f"{source}, must be pages of this crawl."
            if source
            else f"None of the rules applies to a link of {crawl.location}."
        )
    bands = [f"{low:.2f}-{high:.2f}" for low, high in pairwise(_BANDS)]
    outcomes = [(link["role"] == link["truth"], link["confidence"]) for link in links]
    by_rule = _tallies((link["rule"] for link in links), outcomes)
    by_band = _tallies(
        (bands[bisect_right(_BANDS[1:-1], sure + 1e-6)] for _, sure in outcomes), outcomes
    )
    return Agreement(
        metrics.score(
            [ROLES.index(link["truth"]) for link in links],
            [ROLES.index(link["role"]) for link in links],
            ROLES,
        ),
        dict(sorted(by_rule.items(), key=lambda rule: -rule[1].links)),
        dict(sorted(by_band.items())),
        corrections.unmatched,
    )


def _tallies(keys: Iterable[str], outcomes: list[tuple[bool, float]]) -> dict[str, Tally]:
    groups: dict[str, list[tuple[bool, float]]] = {}
    for key, outcome in zip(keys, outcomes, strict=True):
        groups.setdefault(key, []).append(outcome)
    return {
        key: Tally(len(group), *(100 * sum(side) / len(group) for side in zip(*group, strict=True)))
        for key, group in groups.items()
    }
