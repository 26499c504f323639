"""A diffusion map written straight from its formulas, and shapes to try it on."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist


@dataclass
class Reference:
    """Every eigenpair, from Λ_1 = 1, with the walk and its stationary distribution."""

    values: np.ndarray
    vectors: np.ndarray
    walk: np.ndarray
    stationary: np.ndarray
    density: np.ndarray


def reference(rows, epsilon, alpha=1.0):
    kernel = np.exp(-cdist(rows, rows, "sqeuclidean") / epsilon)
    density = kernel.sum(axis=1)
    kernel /= np.outer(density, density) ** alpha
    degree = kernel.sum(axis=1)
    values, vectors = np.linalg.eigh(kernel / np.sqrt(np.outer(degree, degree)))
    stationary = degree / degree.sum()
    vectors = vectors[:, ::-1] / np.sqrt(stationary)[:, None]
    return Reference(values[::-1], vectors, kernel / degree[:, None], stationary, density)


def assert_same_up_to_signs(found, expected, atol):
    signs = np.sign(np.sum(found * expected, axis=0))
    np.testing.assert_allclose(found, expected * signs, atol=atol, rtol=0)


def codes(result):
    return {caveat.code for caveat in result.warnings}


def message(result, code):
    return next(caveat.message for caveat in result.warnings if caveat.code == code)


def circle(rows):
    angle = 2 * np.pi * np.arange(rows) / rows
    return np.column_stack([np.cos(angle), np.sin(angle)])


def oval(rows, noise=0.02, seed=0, step=0.21):
    """A noisy, lopsided cycle in three columns, with no symmetry to make eigenvalues equal."""
    angle = step * np.arange(rows)
    clean = np.column_stack([np.cos(angle), 0.7 * np.sin(angle), 0.3 * np.cos(2 * angle + 0.5)])
    return clean + noise * np.random.default_rng(seed).standard_normal(clean.shape)


def swiss_roll(rows, seed):
    """The points, and a number that grows with their arc length."""
    random = np.random.default_rng(seed)
    turn = 1.5 * np.pi * (1 + 2 * random.random(rows))
    height = 21 * random.random(rows)
    return np.column_stack([turn * np.cos(turn), height, turn * np.sin(turn)]), turn
