"""Ridge regressions, updated one observation at a time: the core of LinUCB and its relatives."""

import math

import numpy as np

from ldp_envs import _kernels
from ldp_envs._kernels import factorise, inverse_norm, solve
from ldp_envs.jit import compiled

__all__ = ["Ridge", "factorise", "inverse_norm", "solve"]


@compiled
class Ridge:
    """Several ridge regressions of y on x, such as one for each arm, learned an example at a time.

    Each model has A = λI + Σxxᵀ and the estimate θ = A⁻¹Σyx. A⁻¹ is kept in place of A.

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
    direction: np.ndarray  # scratch: A⁻¹x, or normal draws
    places: np.ndarray  # scratch: where x is not zero

    def __init__(self, n_models: int, dim: int, ridge: float) -> None:
        self.inverses = np.zeros((n_models, 16 * math.ceil(dim * (dim + 1) / 32)))
        self.inverses[:, [i * (i + 3) // 2 for i in range(dim)]] = 1 / ridge
        self.thetas, self.direction = np.zeros((n_models, dim)), np.zeros(dim)
        self.products, self.places = np.zeros(self.inverses.shape[1]), np.zeros(dim, np.uint64)
        self._root, self._rooted = np.zeros((dim, dim)), n_models  # of one model's A⁻¹; none yet

    def predict_into(self, rows: np.ndarray, means: np.ndarray, spreads: np.ndarray) -> None:
        """Write each arm's θ·x into `means`, and its √(xᵀA⁻¹x) into `spreads`.

        `rows` has an x for each arm. A single model, or a single row, serves all arms.
        """
        _kernels.predict(
            self.inverses, self.thetas, rows, self.products, self.places, means, spreads
        )

    def means_into(self, rows: np.ndarray, means: np.ndarray) -> None:
        """Like `predict_into` without the spreads, which take most of its time."""
        _kernels.predict_means(self.thetas, rows, means)

    def draw_into(self, model: int, rng: np.random.Generator, out: np.ndarray) -> None:
        """Fill `out` with a draw from N(0, A⁻¹).

        That takes O(d³) steps, or O(d²) if the last draw was from the same model.
        """
        if self._rooted != model:
            _kernels.write_root(self.inverses[model], self._root)
            self._rooted = model
        normals = self.direction
        for i in range(len(normals)):
            normals[i] = rng.standard_normal()
        _kernels.colour(self._root, normals, out)

    def fit(self, model: int, x: np.ndarray, y: float) -> None:
        """Add the example (x, y) to the model with that number."""
        if self._rooted == model:
            _kernels.update_root(self._root, x, self.direction)
        else:
            _kernels.multiply(self.inverses[model], x, self.places, self.direction)
        _kernels.rank_one_update(self.inverses[model], self.thetas[model], x, y, self.direction)
