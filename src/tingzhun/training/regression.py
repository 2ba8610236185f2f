"""Logistic regression, for the small models that weigh a few features."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.special import expit


def fit_logistic(rows: Any, labels: ArrayLike, decay: float) -> NDArray[np.float64]:
    """Return the weights of a dense or sparse matrix's columns. Labels are true or false."""
    signs = np.where(labels, 1, -1)

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        margins = signs * (rows @ weights)
        value = np.logaddexp(0, -margins).sum() + decay * weights @ weights
        return value, 2 * decay * weights - rows.T @ (signs * expit(-margins))

    return np.asarray(minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x)
