from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

from dataset.metrics import score


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=40))
def test_scores_are_scikit_learns_over_the_true_roles(pairs):
    truth, predicted = zip(*pairs, strict=True)
    present = sorted(set(truth))
    *shares, sizes = precision_recall_fscore_support(
        truth, predicted, labels=present, zero_division=0
    )
    scores = score(truth, predicted, "abcd")
    assert list(scores.classes) == ["abcd"[role] for role in present]
    for at, own in enumerate(scores.classes.values()):
        assert astuple(own) == pytest.approx([*(100 * share[at] for share in shares), sizes[at]])
    assert scores.macro.f1 == pytest.approx(100 * shares[2].mean())
