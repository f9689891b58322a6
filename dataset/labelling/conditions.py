"""When a rule applies.

A condition joins terms with ``&``. A term is cues joined by ``|``, with ``!`` in front for "none
of these", or the name of an earlier rule, which stands for all of that rule's terms.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dataset.common.errors import InputError
from dataset.labelling.cues.registry import NAMES, Cues, cue


class Term(NamedTuple):
    """Holds for a link that has any of ``cues``, or if ``negated``, none."""

    cues: Cues
    negated: bool


Condition = tuple[Term, ...]


def parse_condition(text: str, earlier: Mapping[str, Condition], where: str) -> Condition:
    """Read a condition, which may name the ``earlier`` rules."""
    terms: list[Term] = []
    for term in map(str.strip, text.split("&")):
        if term in earlier and term not in NAMES:
            terms += earlier[term]
            continue
        try:
            cues = cue(*map(str.strip, term.lstrip("!").split("|")))
        except KeyError as unknown:
            raise InputError(f"{where} names {unknown}, which is not a cue.") from None
        terms.append(Term(cues, term.startswith("!")))
    return tuple(terms)


def holds(condition: Condition, link: Cues) -> bool:
    """Whether a link with these cues meets a condition. ``Conditions`` is the fast form."""
    return all(bool(link & term.cues) != term.negated for term in condition)


class Conditions:
    """Tests many conditions on many links at once.

    Each cue, term and condition becomes a row with a bit per link, so that one operation serves
    64 links. Rows are combined through index matrices, padded with a row that changes nothing.
    """

    _WIDTH = len(NAMES) // 8 + 1  # bytes, which leaves a last bit that is never set

    def __init__(self, conditions: Sequence[Condition]) -> None:
        first_term = self._WIDTH * 8
        never = first_term - 1
        terms = {Term(0, negated=True): first_term}  # always true

        def row_of(term: Term) -> int:
            if term.cues.bit_count() == 1 and not term.negated:
                return term.cues.bit_length() - 1  # the cue's own row serves
            return terms.setdefault(term, first_term + len(terms))

        self._terms = _padded([list(map(row_of, own)) for own in conditions], first_term)
        self._cues = _padded([_bits_of(term.cues) for term in terms], never)
        self._negated = np.array([[-term.negated] for term in terms]).view(np.uint64)

    def met(self, links: Sequence[Cues]) -> NDArray[np.uint8]:
        """A row per condition and a column per link, with 1 where the link meets it."""
        cues = self._by_cue(links)
        terms = np.bitwise_or.reduce(cues.take(self._cues, axis=0)) ^ self._negated
        met = np.bitwise_and.reduce(np.concatenate([cues, terms]).take(self._terms, axis=0))
        return np.unpackbits(met.view(np.uint8).ravel()).reshape(len(met), -1)[:, : len(links)]

    def _by_cue(self, links: Sequence[Cues]) -> NDArray[np.uint64]:
        """Turn a set of cues for each link into a set of links for each cue."""
        packed = b"".join([cues.to_bytes(self._WIDTH, "little") for cues in links])
        by_link = np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little")
        by_cue = np.zeros((self._WIDTH * 8, -(-len(links) // 64) * 64), np.uint8)
        by_cue[:, : len(links)] = by_link.reshape(len(links), -1).T
        return np.packbits(by_cue.ravel()).view(np.uint64).reshape(len(by_cue), -1)


def _bits_of(cues: Cues) -> list[int]:
    return [bit for bit, digit in enumerate(reversed(f"{cues:b}")) if digit == "1"]


def _padded(rows: list[list[int]], padding: int) -> NDArray[np.intp]:
    width = max(map(len, rows))
    return np.array([row + [padding] * (width - len(row)) for row in rows], np.intp).T
