"""Named rules over cues, and the weights by which they vote.

``weights.csv`` has a row per rule: its name, its condition (see ``conditions.py``; left empty,
the cue of that name), and the log-odds that it adds to suggestion and to action over navigation.
"""

import csv
import io
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dataset.common.errors import InputError
from dataset.labelling.conditions import Condition, Conditions, holds, parse_condition
from dataset.labelling.cues.registry import Cues, cue
from dataset.roles import ROLES

DEFAULT_RULE = "template"
"""Applies to every link. It decides when nothing speaks for another role than navigation."""

_HEADER = ["rule", "when", "suggestion", "action"]
_SCALE = 100  # whole hundredths add up exactly, so a verdict cannot depend on its batch
_DEFAULT_MARGIN = 50  # hundredths that another rule must beat to be named for navigation
_BATCH = 4_096
_OF_SITE = cue("site:*")


class Rule(NamedTuple):
    """A condition, as written and as parsed, and its votes."""

    when: str
    condition: Condition
    suggestion: float
    action: float

    @property
    def needs_site(self) -> bool:
        """Whether it can apply only once a site's pages have been compared."""
        return any(not term.negated and not term.cues & ~_OF_SITE for term in self.condition)


class Verdicts(NamedTuple):
    """For each link, the likeliest role, the rule that did most for it, and its probability."""

    role: list[str]
    rule: list[str]
    confidence: list[float]


def parse_rules(text: str, origin: str) -> dict[str, Rule]:
    """Read a weights file. The default rule comes first."""
    rows = [row for row in csv.reader(io.StringIO(text)) if any(row) and row[0][:1] != "#"]
    if rows[:1] != [_HEADER]:
        raise InputError(f"{origin} must start with the header {','.join(_HEADER)}.")
    rules = {DEFAULT_RULE: Rule("", (), 0.0, 0.0)}
    conditions: dict[str, Condition] = {}
    for row in rows[1:]:
        try:
            name, when, suggestion, action = row
            votes = float(suggestion), float(action)
        except ValueError:
            raise InputError(f"{origin}: {','.join(row)!r} is not {','.join(_HEADER)}.") from None
        if not all(map(math.isfinite, votes)):
            raise InputError(f"{origin}: the weights of {name!r} must be finite numbers.")
        if name != DEFAULT_RULE:
            where = f"{origin}: the rule {name!r}"
            conditions[name] = parse_condition(when or name, conditions, where)
        rules[name] = Rule(when, conditions.get(name, ()), *votes)
    return rules


class Weights:
    """Rules that vote on the roles of links, given their cues."""

    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self.rules = rules
        self.votes = np.array([(0.0, rule.suggestion, rule.action) for rule in rules.values()])
        """A row per rule and a column per role; navigation's is zero."""
        self._names = list(rules)
        self._conditions = Conditions([rule.condition for rule in rules.values()])
        hundredths = np.round(self.votes * _SCALE).astype(np.float32)
        self._summed = np.concatenate([hundredths.T, hundredths.T[1:].clip(0)])
        self._margins = _margins(hundredths)

    def with_votes(self, votes: Iterable[Sequence[float]]) -> "Weights":
        """The same rules with other votes, given as ``votes`` holds them."""
        return Weights(
            {
                name: rule._replace(suggestion=suggestion, action=action)
                for (name, rule), (_, suggestion, action) in zip(
                    self.rules.items(), votes, strict=True
                )
            }
        )

    def dump(self) -> str:
        """The text of a weights file."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(_HEADER)
        for name, rule in self.rules.items():
            votes = (f"{round(vote, 2) + 0:.2f}" for vote in (rule.suggestion, rule.action))
            writer.writerow([name, rule.when, *votes])
        return text.getvalue()

    def applied(self, links: Sequence[Cues]) -> NDArray[np.uint8]:
        """Which rules apply: a row per rule and a column per link."""
        return self._conditions.met(links)

    def decide(self, links: Sequence[Cues]) -> Verdicts:
        """The verdict on each link."""
        verdicts = Verdicts([], [], [])
        for start in range(0, len(links), _BATCH):
            applied = self.applied(links[start : start + _BATCH])
            sums = (self._summed @ applied.astype(np.float32)).T.astype(float) / _SCALE
            scores, in_favour = sums[:, : len(ROLES)], sums[:, len(ROLES) :]
            best = scores.argmax(axis=1)
            rival = np.where(best == 0, 1 + in_favour.argmax(axis=1), 0)  # as in ``_rival``
            chances = 1 / np.exp(scores - scores.max(axis=1, keepdims=True)).sum(axis=1)
            deciding = (self._margins[best, rival] * applied.T).argmax(axis=1)
            verdicts.role.extend(map(ROLES.__getitem__, best.tolist()))
            verdicts.rule.extend(map(self._names.__getitem__, deciding.tolist()))
            verdicts.confidence.extend(chances.round(3).tolist())
        return verdicts

    def evidence(self, link: Cues) -> dict[str, float]:
        """The rules that apply to a link, with their margins over its rival role, largest first."""
        votes = {
            name: (0.0, rule.suggestion, rule.action)
            for name, rule in self.rules.items()
            if holds(rule.condition, link)
        }
        totals = [round(sum(of_role), 2) for of_role in zip(*votes.values(), strict=True)]
        best = totals.index(max(totals))
        rival = _rival(best, votes.values())
        margins = {name: round(own[best] - own[rival], 2) for name, own in votes.items()}
        largest_first = sorted(margins, key=lambda name: -abs(margins[name]))
        return {name: margins[name] for name in largest_first if margins[name]}


def _rival(best: int, votes: Collection[tuple[float, ...]]) -> int:
    """What a role is explained against: navigation, or for that, the role with most in favour."""
    if best:
        return 0
    return max((1, 2), key=lambda role: round(sum(max(own[role], 0) for own in votes), 2))


def _margins(hundredths: NDArray[np.float32]) -> NDArray[np.int16]:
    """How much each rule favours one role over another: by role, other role and rule."""
    margins = hundredths.T[:, None] - hundredths.T[None]
    margins[:, :, 0] = 0  # the default rule is named only when no other says much
    margins[0, :, 0] = _DEFAULT_MARGIN
    return margins.clip(-30_000, 30_000).astype(np.int16)
