"""The paper's claims, and some of our own, each decided by a paired test over the folds."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean, variance
from typing import NamedTuple

from scipy import stats

from model.reproduction.experiments import (
    COMPOSED,
    MODEL_TITLES,
    NEIGHBOURS,
    TARGET_URL,
    VARIANTS,
    Experiments,
    Variant,
)
from model.reproduction.paper import BEST, RANDOM, RULE, SHUFFLED
from model.settings import ALPHAS

LEVEL = 0.05
_NEAR_CHANCE, _FAR_BEHIND = 5, 20  # points of macro F1; in the paper TransE is 24 or more behind


class Claim(NamedTuple):
    """That the macro F1 of ``first`` less that of ``second`` is above ``threshold``."""

    text: str
    first: str
    second: str
    threshold: float = 0
    choices: int = 1
    """How many methods ``first`` was picked from by its test score."""


class PairedTest(NamedTuple):
    """A mean difference, the bounds of its confidence interval, and a two-sided p-value."""

    difference: float
    low: float
    high: float
    p: float


class Finding(NamedTuple):
    """A claim, tested on one graph."""

    claim: Claim
    test: PairedTest

    @property
    def verdict(self) -> str:
        if self.test.p >= LEVEL:
            return "undecided"
        return "holds" if self.test.difference > self.claim.threshold else "fails"


def paired_test(
    differences: Sequence[float], folds: int, threshold: float = 0, choices: int = 1
) -> PairedTest:
    """The corrected t-test for repeated cross-validation (Nadeau and Bengio 2003).

    Folds share training edges, so a plain paired t-test would be too sure. The correction adds
    the ratio of test to training edges to 1 / n. ``choices`` is Bonferroni's factor.
    """
    mean, count = fmean(differences), len(differences)
    error = math.sqrt((1 / count + 1 / (folds - 1)) * variance(differences))
    if not error:
        return PairedTest(mean, mean, mean, float(mean == threshold))
    t = stats.t(count - 1)
    half_width = float(t.isf(LEVEL / choices / 2)) * error
    p = min(1, 2 * choices * float(t.sf(abs(mean - threshold) / error)))
    return PairedTest(mean, mean - half_width, mean + half_width, p)


def findings(experiments: Experiments) -> Iterator[Finding]:
    """Test each claim whose methods were run on this graph."""
    results = experiments.results
    for claim in _claims(experiments):
        if claim.first in results and claim.second in results:
            first, second = results[claim.first], results[claim.second]
            pairs = zip(first.pooled.fold_f1, second.pooled.fold_f1, strict=True)
            differences, folds = [a - b for a, b in pairs], len(first.scores[0])
            yield Finding(claim, paired_test(differences, folds, claim.threshold, claim.choices))


def _claims(experiments: Experiments) -> Iterator[Claim]:
    for model in MODEL_TITLES:
        corrupted, original = Variant(model, ALPHAS[0]), Variant(model, 1)
        text = f"corrupting roles (α {corrupted.alpha}) improves {model}"
        yield Claim(text, str(corrupted), str(original))

    def best_beats(words: str, other: str) -> Claim:
        return Claim(f"the best model beats {words}", BEST, other, choices=len(VARIANTS))

    yield best_beats("random", RANDOM)
    yield best_beats("the rule", RULE)
    yield best_beats("itself on shuffled roles", SHUFFLED)
    text = f"random is less than {_NEAR_CHANCE} points behind shuffled roles"
    yield Claim(text, RANDOM, SHUFFLED, -_NEAR_CHANCE)

    transe, transh, transr = (
        str(experiments.best(Variant(model, alpha) for alpha in ALPHAS)) for model in MODEL_TITLES
    )
    yield Claim("TransH beats TransR", transh, transr, choices=len(ALPHAS))
    yield Claim("TransH beats TransE", transh, transe, choices=len(ALPHAS))
    text = f"TransH beats TransE by over {_FAR_BEHIND} points"
    yield Claim(text, transh, transe, _FAR_BEHIND, len(ALPHAS))

    yield best_beats("neighbour majority (not in the paper)", NEIGHBOURS)
    yield best_beats("the target's URL (not in the paper)", TARGET_URL)
    yield Claim("composed beats the best model (not in the paper)", COMPOSED, BEST)
    yield Claim("composed beats the target's URL (not in the paper)", COMPOSED, TARGET_URL)
