"""A baseline that sees no graph: logistic regression on the target's URL alone."""

import re

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from dataset.graphs.indexed import UNLABELLED, Graph
from model.evaluation.baselines import Guesses
from model.evaluation.splits import Rows

_TOKEN = re.compile(r"\W?\w+")  # a word with the mark before it
_DIGITS = re.compile(r"\d+")


def by_target_url(graph: Graph, test: Rows) -> Guesses:
    """Learn from the other labelled edges' targets: their words, and pairs of adjacent words."""
    training = np.setdiff1d(np.flatnonzero(graph.role != UNLABELLED), test)
    roles = graph.role[training]
    if (roles == roles[0]).all():
        return np.full(len(test), roles[0])
    pages, page_of_edge = np.unique(graph.target, return_inverse=True)
    vectoriser = CountVectorizer(
        tokenizer=_tokens, token_pattern=None, ngram_range=(1, 2), binary=True
    )
    features = vectoriser.fit_transform(graph.names.take(pages).to_pylist())
    model = OneVsRestClassifier(LogisticRegression(C=10, solver="liblinear", random_state=0))
    model.fit(features[page_of_edge[training]], roles)
    return np.asarray(model.predict(features[page_of_edge[test]]))


def _tokens(url: str) -> list[str]:
    """Every number counts as the same, and a mark stands for the end."""
    return [*_TOKEN.findall(_DIGITS.sub("0", url)), "$"]
