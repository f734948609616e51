"""Ridge regressions, updated one observation at a time: the core of LinUCB and its relatives."""

import math

import numpy as np

from ldp_envs.jit import compiled

__all__ = ["Ridge"]


@compiled
class Ridge:
    """Several ridge regressions of y on x, such as one for each arm, learned an example at a time.

    Each model has A = λI + Σxxᵀ and the estimate θ = A⁻¹Σyx. Only A⁻¹ and θ are kept.

    Args:
        n_models: The number of regressions.
        dim: The number of features in x.
        ridge: The penalty λ.

    Attributes:
        thetas: Each model's θ, as a row.
        inverses: Each model's A⁻¹. It is symmetric, so a row holds one lower triangle, row after
            row. Zeros pad it to a multiple of 16 entries, which the processor multiplies in one go.
    """

    inverses: np.ndarray
    thetas: np.ndarray
    products: np.ndarray  # scratch: a triangle of xxᵀ
    direction: np.ndarray  # scratch: A⁻¹x

    def __init__(self, n_models: int, dim: int, ridge: float) -> None:
        self.inverses = np.zeros((n_models, 16 * math.ceil(dim * (dim + 1) / 32)))
        self.inverses[:, [i * (i + 3) // 2 for i in range(dim)]] = 1 / ridge
        self.thetas, self.direction = np.zeros((n_models, dim)), np.zeros(dim)
        self.products = np.zeros(self.inverses.shape[1])

    def predict_into(self, rows: np.ndarray, means: np.ndarray, spreads: np.ndarray) -> None:
        """Write each arm's θ·x into `means`, and its √(xᵀA⁻¹x) into `spreads`.

        `rows` has an x for each arm. A single model, or a single row, serves all arms.
        """
        predict(self.inverses, self.thetas, rows, self.products, means, spreads)

    def fit(self, model: int, x: np.ndarray, y: float) -> None:
        """Add the example (x, y) to the model with that number."""
        rank_one_update(self.inverses[model], self.thetas[model], x, y, self.direction)


@compiled
def predict(
    inverses: np.ndarray,
    thetas: np.ndarray,
    rows: np.ndarray,
    products: np.ndarray,
    means: np.ndarray,
    spreads: np.ndarray,
) -> None:
    for arm in range(len(means)):
        model, x = arm if len(thetas) > 1 else 0, rows[arm if len(rows) > 1 else 0]
        if arm < len(rows):  # a new x
            for i in range(len(x)):
                row = products[i * (i + 1) // 2 :]
                for j in range(i):
                    row[j] = 2 * x[i] * x[j]
                row[i] = x[i] * x[i]
        inverse, theta, variance, mean = inverses[model], thetas[model], 0.0, 0.0
        for k in range(len(products)):
            variance += inverse[k] * products[k]
        for i in range(len(x)):
            mean += theta[i] * x[i]
        means[arm], spreads[arm] = mean, math.sqrt(max(variance, 0.0))


@compiled
def rank_one_update(
    inverse: np.ndarray, theta: np.ndarray, x: np.ndarray, y: float, u: np.ndarray
) -> None:
    """Sherman and Morrison: with u = A⁻¹x and s = 1 + x·u, A⁻¹ −= uuᵀ/s and θ += u(y − θ·x)/s."""
    for i in range(len(x)):
        row, total = inverse[i * (i + 1) // 2 :], 0.0
        for j in range(i):
            total += row[j] * x[j]
            u[j] += row[j] * x[i]
        u[i] = total + row[i] * x[i]
    s, error = 1.0, y
    for i in range(len(x)):
        s += u[i] * x[i]
        error -= theta[i] * x[i]
    shrink = 1 / s
    for i in range(len(x)):
        row, gain = inverse[i * (i + 1) // 2 :], u[i] * shrink
        theta[i] += gain * error
        for j in range(i + 1):
            row[j] -= gain * u[j]
