"""Fit the rules' weights to labelled links."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from dataset.labelling.conditions import parse_condition
from dataset.labelling.cues.registry import NAMES, Cues
from dataset.labelling.weights import Rule, Weights
from dataset.roles import ROLES


def fit(start: Weights, examples: Mapping[tuple[Cues, str], float], stiffness: float) -> Weights:
    """Logistic regression whose penalty pulls towards ``start`` rather than towards zero.

    ``examples`` says how much each pair of cues and right role counts. A rule that they never
    test keeps its weight, so a few corrections on one site move only what they bear on.
    """
    start = _with_every_cue(start)
    links, roles = zip(*examples, strict=True)
    applied = csr_array(start.applied(links).T).astype(np.float64)
    counts = np.array(list(examples.values()))[:, None]
    truth = np.eye(len(ROLES))[[ROLES.index(role) for role in roles]] * counts

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        change = flat.reshape(start.votes.shape)
        log_chances = log_softmax(applied @ (start.votes + change), axis=1)
        gradient = applied.T @ (np.exp(log_chances) * counts - truth) + stiffness * change
        return stiffness / 2 * (flat**2).sum() - (truth * log_chances).sum(), gradient.ravel()

    change = minimize(loss, np.zeros(start.votes.size), jac=True, method="L-BFGS-B").x
    votes = start.votes + change.reshape(start.votes.shape)
    return start.with_votes((votes - votes[:, :1]).tolist())


def _with_every_cue(weights: Weights) -> Weights:
    """A cue that has no rule yet may earn a weight too."""
    unweighted = [name for name in NAMES if name not in weights.rules]
    added = {name: Rule("", parse_condition(name, {}, name), 0.0, 0.0) for name in unweighted}
    return Weights({**weights.rules, **added})
