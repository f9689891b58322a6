"""Named rules over cues, and the weights by which they vote.

``weights.csv`` has a row per rule: its name, when it applies, and the log-odds that it adds to
suggestion and to action against navigation. ``when`` joins terms with ``&``; a term is cues
joined by ``|``, with ``!`` in front for "none of these". Left empty, it is the cue of that name.
"""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import filter as matching
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

import dataset.labelling.extract  # noqa: F401  (declares the cues)
from dataset.common.errors import InputError
from dataset.labelling.cues.registry import NAMES, Cues
from dataset.roles import ROLES

DEFAULT_RULE = "template"
"""Applies to every link. It decides when nothing speaks for another role than navigation."""

_HEADER = ["rule", "when", "suggestion", "action"]
_SCALE = 100  # whole hundredths add up exactly, so a verdict cannot depend on its batch


class Verdicts(NamedTuple):
    """Columns with an entry per link."""

    role: list[str]
    rule: list[str]
    confidence: list[float]


class _Circuit(NamedTuple):
    """The rules as two layers of padded index matrices: cues to terms, and terms to rules."""

    cues_of_term: NDArray[np.intp]
    negated: NDArray[np.uint64]
    terms_of_rule: NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Weights:
    rules: Sequence[str]
    conditions: Sequence[str]
    votes: NDArray[np.float64]
    """A row per rule and a column per role; navigation's is zero."""

    @classmethod
    def parse(cls, text: str, origin: str) -> Self:
        rows = [row for row in csv.reader(io.StringIO(text)) if any(row) and row[0][:1] != "#"]
        if rows[:1] != [_HEADER]:
            raise InputError(f"{origin} must start with the header {','.join(_HEADER)}.")
        table = {DEFAULT_RULE: ("", 0.0, 0.0)}
        for row in rows[1:]:
            try:
                rule, when, suggestion, action = row
                table[rule] = (when, float(suggestion), float(action))
            except ValueError:
                raise InputError(
                    f"{origin}: {','.join(row)!r} is not {','.join(_HEADER)}."
                ) from None
        table |= {name: ("", 0.0, 0.0) for name in NAMES if name not in table}
        votes = np.array([(0.0, *row[1:]) for row in table.values()])
        if not np.isfinite(votes).all():
            raise InputError(f"{origin} holds a weight that is not a finite number.")
        weights = cls(list(table), [row[0] for row in table.values()], votes)
        weights.fired([0])  # an unknown cue is an error now, not at the first page
        return weights

    def dump(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(_HEADER)
        for rule, when, votes in zip(self.rules, self.conditions, self.votes, strict=True):
            writer.writerow([rule, when, *(f"{round(vote, 2) + 0:.2f}" for vote in votes[1:])])
        return text.getvalue()

    def fired(self, links: Sequence[Cues]) -> NDArray[np.uint8]:
        """Which rules apply: a row per rule and a column per link."""
        width = len(NAMES) // 8 + 1  # leaves a last bit that is never set, for padding
        packed = np.frombuffer(b"".join([cues.to_bytes(width, "little") for cues in links]), "u1")
        bits = np.unpackbits(packed.reshape(-1, width), axis=1, bitorder="little")
        # Each row is a cue and each bit a link, so one operation serves 64 links.
        padded = np.zeros((bits.shape[1], -(-len(links) // 64) * 64), np.uint8)
        padded[:, : len(links)] = bits.T
        cues = np.packbits(padded.ravel()).view(np.uint64).reshape(len(padded), -1)
        circuit = self._circuit
        terms = np.bitwise_or.reduce(cues.take(circuit.cues_of_term, axis=0)) ^ circuit.negated
        inputs = np.concatenate([cues, terms]).take(circuit.terms_of_rule, axis=0)
        rules = np.bitwise_and.reduce(inputs).view(np.uint8)
        return np.unpackbits(rules.ravel()).reshape(len(rules), -1)[:, : len(links)]

    def decide(self, links: Sequence[Cues]) -> Verdicts:
        """Each link's likeliest role, the rule that did most for it, and its probability."""
        fired = self.fired(links)
        scores = (self._hundredths.T @ fired.astype(np.float32)).T.astype(np.float64) / _SCALE
        best, second = np.argsort(-scores, axis=1, kind="stable").T[:2]
        chance = 1 / np.exp(scores - scores.max(axis=1, keepdims=True)).sum(axis=1)
        deciding = (self._margins[best, second] * fired.T).argmax(axis=1)
        return Verdicts(
            [ROLES[role] for role in best.tolist()],
            [self.rules[rule] for rule in deciding.tolist()],
            chance.round(3).tolist(),
        )

    def evidence(self, link: Cues) -> dict[str, float]:
        """The rules that apply to a link, with their margins for its role, largest first."""
        rules = np.flatnonzero(self.fired([link]))
        votes = self._hundredths[rules].astype(np.float64) / _SCALE
        best, second = np.argsort(-votes.sum(axis=0), kind="stable")[:2]
        margins = (votes[:, best] - votes[:, second]).round(2)
        return {self.rules[rules[at]]: float(margins[at]) for at in np.argsort(-abs(margins))}

    @cached_property
    def _hundredths(self) -> NDArray[np.float32]:
        return np.round(self.votes * _SCALE).astype(np.float32)

    @cached_property
    def _margins(self) -> NDArray[np.int16]:
        """How much each rule favours one role over another."""
        margins = self._hundredths.T[:, None] - self._hundredths.T[None]
        margins[:, :, 0] = 0  # the default rule is named only when no other says much
        margins[0, :, 0] = _SCALE / 2
        return margins.clip(-30_000, 30_000).astype(np.int16)

    @cached_property
    def _circuit(self) -> _Circuit:
        first_term = (len(NAMES) // 8 + 1) * 8
        never = first_term - 1
        terms = {"!": ([never], 1)}  # always true
        rules = []
        for rule, when in zip(self.rules, self.conditions, strict=True):
            inputs = []
            for term in map(
                str.strip, (when or ("!" if rule == DEFAULT_RULE else rule)).split("&")
            ):
                if term in NAMES:
                    inputs.append(NAMES.index(term))
                    continue
                if term not in terms:
                    terms[term] = (_cues_named(term.lstrip("!"), rule), term.startswith("!"))
                inputs.append(first_term + list(terms).index(term))
            rules.append(inputs)
        return _Circuit(
            _padded([cues for cues, _ in terms.values()], never),
            np.array([[-negated] for _, negated in terms.values()]).view(np.uint64),
            _padded(rules, first_term),
        )


def _cues_named(term: str, rule: str) -> list[int]:
    bits: list[int] = []
    for pattern in map(str.strip, term.split("|")):
        if not (found := matching(NAMES, pattern)):
            raise InputError(f"The rule {rule!r} names {pattern!r}, which is not a cue.")
        bits += map(NAMES.index, found)
    return bits


def _padded(rows: list[list[int]], padding: int) -> NDArray[np.intp]:
    width = max(map(len, rows))
    return np.array([row + [padding] * (width - len(row)) for row in rows]).T
