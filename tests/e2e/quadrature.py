"""The posterior of the Tohoku example by the midpoint rule."""
from itertools import product

import numpy as np

OBSERVED = np.array([30.232, 87.982, 1.907, 0.6368])
VARIANCE = np.array([0.25, 0.25, 0.015, 0.015])


def chi_squares(outputs, observed=OBSERVED):
    return np.nan_to_num(((outputs - observed)**2 / VARIANCE).sum(axis=1), nan=np.inf)


class Quadrature:
    """Cells of 25 km over the whole prior, cut into cells of 5 km wherever the misfit is within 50 of the
    least. `solve` gives the outputs at an array of shifts."""

    def __init__(self, solve):
        coarse = np.array(list(product(np.arange(-187.5e3, 200e3, 25e3), repeat=2)))
        misfit = chi_squares(solve(coarse))
        offsets = np.array(list(product(np.arange(-10e3, 11e3, 5e3), repeat=2)))
        self.points = (coarse[misfit < misfit.min() + 50, None] + offsets).reshape(-1, 2)
        self.outputs = solve(self.points)
        self.solves = len(coarse) + len(self.points)

    def means_and_sds(self, observed=OBSERVED):
        weights = np.exp(-chi_squares(self.outputs, observed) / 2)
        means = np.average(self.points, axis=0, weights=weights)
        return means, np.sqrt(np.average((self.points - means)**2, axis=0, weights=weights))
