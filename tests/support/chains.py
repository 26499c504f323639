"""Small records whose states and cycles are known."""

import numpy as np

from attractory.core.flows.noise import remembering_noise


def codes(result):
    return {warning.code for warning in result.warnings}


def switching(random, rows, exit_chances):
    """A Markov chain that leaves each state with its chance, for the next state in turn."""
    rounds = int(2 * rows * max(exit_chances)) + 50
    stays = random.geometric(exit_chances, (rounds, len(exit_chances)))
    return np.repeat(np.tile(np.arange(len(exit_chances)), rounds), stays.ravel())[:rows]


def noisy_ring(random, rows, drift=0.05, noise=0.1):
    angle = np.cumsum(drift + 0.17 * random.normal(size=rows))
    radius = 1 + noise * remembering_noise(random, (rows,), 1, 15)
    return radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
