"""Von Neumann analysis of ADER-DG in double, for sound and for diagonal advection at speed 1.

It prints the greatest c Δt / Δx at which no mode of sound grows by 1e-3 a step, and the fastest growth at 90%
of that. src/hyperbolic/basis.cpp holds its limits by this.
"""
import math
from typing import Any

import numpy as np

legendre: Any = np.polynomial.legendre  # It has no annotations.
SOUND = np.array([[[0, 1, 0], [1, 0, 0], [0, 0, 0]], [[0, 0, 1], [0, 0, 0], [1, 0, 0]]])
ADVECTION = np.ones((2, 1, 1))
WAVES = [(0, 0), (math.pi, math.pi), (math.pi, 0), (1, 1), (2, 2), (1, -2), (2, 0.5), (math.pi, 1.5)]
PREDICTOR_ORDERS = {2: 3, 3: 4, 4: 4, 5: 5, 6: 5, 7: 5}  # Degree 1 is bound by its subcells instead.


def derivative(degree: int) -> Any:
    """At the Gauss-Lobatto nodes of a cell of width 1."""
    nodes = np.r_[-1, legendre.Legendre.basis(degree).deriv().roots(), 1]
    slopes = np.array([legendre.Legendre.basis(k).deriv()(nodes) for k in range(degree + 1)]).T
    return 2 * slopes @ np.linalg.inv(legendre.legvander(nodes, degree))


def on_axis(axis: int, jacobian: Any, operator: Any) -> Any:
    same = np.eye(len(operator))
    return np.kron(jacobian, np.kron(operator, same) if axis else np.kron(same, operator))


def faces(degree: int, axis: int, jacobian: Any, wave: float) -> Any:
    """What Rusanov's flux adds at the two end nodes."""
    above, below = np.zeros((2, degree + 1, degree + 1), complex)
    above[-1, 0], above[-1, -1] = np.exp(1j * wave), -1
    below[0, 0], below[0, -1] = 1, -np.exp(-1j * wave)
    same = np.eye(len(jacobian))
    return degree * (degree + 1) / 2 * (on_axis(axis, same - jacobian, above)
                                        - on_axis(axis, same + jacobian, below))


def growth(degree: int, courant: float, system: Any) -> float:
    inside = -courant * sum(on_axis(axis, system[axis], derivative(degree)) for axis in (0, 1))
    terms = [1 / math.factorial(k + 1) for k in range(PREDICTOR_ORDERS[degree])]
    terms += [1 / 640] if len(terms) == 5 else []  # That Runge-Kutta method has a sixth stage.
    mean_in_time = sum(term * np.linalg.matrix_power(inside, k) for k, term in enumerate(terms))
    steps = ((inside + courant * sum(faces(degree, axis, system[axis], wave[axis]) for axis in (0, 1)))
             @ mean_in_time for wave in WAVES)
    return max(float(abs(1 + np.linalg.eigvals(step)).max()) - 1 for step in steps)


def main() -> None:
    for degree in PREDICTOR_ORDERS:
        stable, unstable = 0.0, 0.6 / degree
        for _ in range(10):
            middle = (stable + unstable) / 2
            holds = growth(degree, middle, SOUND) < 1e-3
            stable, unstable = (middle, unstable) if holds else (stable, middle)
        fastest = max(growth(degree, 0.9 * stable, system) for system in (SOUND, ADVECTION))
        print(f"ADER-DG of degree {degree}: stable to {stable:.4f}; modes then grow by {fastest:.0e} a step")


if __name__ == "__main__":
    main()
