"""Fit the rules' weights to labelled links."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from dataset.labelling.cues.registry import Cues
from dataset.labelling.weights import Weights
from dataset.roles import ROLES


def fit(start: Weights, links: Sequence[Cues], roles: Sequence[str], stiffness: float) -> Weights:
    """Logistic regression whose penalty pulls towards ``start`` rather than towards zero.

    A rule that the labels never test keeps its weight, so a few corrections on one site move
    only what they bear on.
    """
    fired = csr_array(start.fired(links).T).astype(np.float64)
    truth = np.eye(len(ROLES))[[ROLES.index(role) for role in roles]]

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        change = flat.reshape(start.votes.shape)
        log_chances = log_softmax(fired @ (start.votes + change), axis=1)
        gradient = fired.T @ (np.exp(log_chances) - truth) + stiffness * change
        return stiffness / 2 * (flat**2).sum() - (truth * log_chances).sum(), gradient.ravel()

    change = minimize(loss, np.zeros(start.votes.size), jac=True, method="L-BFGS-B").x
    votes = start.votes + change.reshape(start.votes.shape)
    return replace(start, votes=votes - votes[:, :1])
