"""Finds the sets of `WeightedOptimal`, and how often to send each, by column generation.

A set S has the column u_S = v_S/mean(v_S), and a mass m_S: its chance when categories are equally
common. The problem is convex, with one variable for each of the 2^D sets:

    minimise  Σ_j w_j²·(F⁻¹)_jj   with  F = Σ m_S·u_S·u_Sᵀ,   subject to  Σ m_S·u_S = 1,  m ≥ 0.

Each round solves it over the sets in hand with an interior-point method. That also prices the
constraints, at λ. Any other set would then lower the error at the rate ‖W·F⁻¹·u_S‖² − λ·u_S, its
*gain*, and the largest gain bounds the distance to the optimum. Maximising the gain is a binary
quadratic problem, so new sets come from hill climbing. Nothing here bears on privacy.
"""

import math

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from threadpoolctl import threadpool_limits

_LEAST_ROUNDS, _MOST_ROUNDS = 8, 40
_STALLED = 4e-3  # the search ends once three rounds save less than this share of the error
_ROUGH, _FINE = 5e-3, 1e-4  # how closely masses are optimised in a round, and at the end


class _Design:
    """The problem for one ε and one list of weights. A set is a row of booleans."""

    def __init__(self, epsilon: float, weights: np.ndarray) -> None:
        self.size, self.odds, self.lift = len(weights), math.exp(-epsilon), -math.expm1(-epsilon)
        # A weight too small to matter would only make F singular.
        self.squares = np.maximum((weights / weights.max()) ** 2, 1e-9 * max(self.odds, 1e-4))

    def mean_v(self, members: np.ndarray) -> np.ndarray:
        return self.odds + self.lift * members / self.size

    def columns(self, sets: np.ndarray) -> np.ndarray:
        """Each u_S, with u_S − 1 stretched by 1/(1 − e^−ε): the same optimum, for any small ε."""
        members = sets.sum(axis=1, keepdims=True)
        return 1 + (sets - members / self.size) / self.mean_v(members)

    def inverse(self, columns: np.ndarray, mass: np.ndarray) -> np.ndarray:
        return np.linalg.inv(columns.T @ (mass[:, None] * columns))

    def error(self, inverse: np.ndarray) -> float:
        """The weighted squared error per user, times (1 − e^−ε)²."""
        constant = (1 + self.lift**2 * (self.size - 1)) / self.size**2
        return float(self.squares @ (inverse.diagonal() - constant))

    def balance(self, columns: np.ndarray, mass: np.ndarray) -> np.ndarray:
        """Meet the constraint by topping up the sets of one category, which come first."""
        totals, mass = mass @ columns, mass.copy()
        mass[: self.size] += (totals.max() - totals) * self.mean_v(np.ones(1))
        return mass / mass.sum()

    def reweigh(
        self, sets: np.ndarray, mass: np.ndarray, tolerance: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The best masses for these sets, and the prices λ, by primal-dual Newton steps."""
        columns = self.columns(sets)
        mass = self.balance(columns, mass)
        inverse = self.inverse(columns, mass)
        slack = 0.1 * self.error(inverse) / (len(mass) * mass)  # the multipliers of m ≥ 0
        for _ in range(40):
            target = max(0.2 * mass @ slack, 0.5 * tolerance * self.error(inverse)) / len(mass)
            estimates = columns @ inverse
            overlaps = (estimates * self.squares) @ estimates.T
            descent = overlaps.diagonal() + target / mass
            hessian = overlaps * (2 * estimates @ columns.T)
            hessian[np.diag_indices_from(hessian)] *= 1 + 1e-12
            hessian[np.diag_indices_from(hessian)] += slack / mass
            factor = cho_factor(hessian.T, lower=True, overwrite_a=True, check_finite=False)
            solved = cho_solve(factor, np.column_stack([descent, columns]), check_finite=False)
            pushed = columns.T @ solved
            prices = np.linalg.solve(pushed[:, 1:], pushed[:, 0])
            step = solved[:, 0] - solved[:, 1:] @ prices
            slack_step = (target - slack * step) / mass - slack

            length, before = _reach(mass, step), self.error(inverse) - target * np.log(mass).sum()
            for _ in range(20):  # halve the step until the error, with its barrier, falls
                trial = self.balance(columns, mass + length * step)
                inverse = self.inverse(columns, trial)
                if self.error(inverse) - target * np.log(trial).sum() <= before:
                    break
                length /= 2
            mass, slack = trial, slack + _reach(slack, slack_step) * slack_step
            if max(mass @ slack, descent @ step) <= tolerance * self.error(inverse):
                break
        return mass, prices

    def climb(
        self, starts: np.ndarray, inverse: np.ndarray, prices: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Flip the best member of each set while that raises its gain. Gives all sets passed."""
        form, centre = (inverse * self.squares) @ inverse, np.eye(self.size) - 1 / self.size
        square, linear = centre @ form @ centre, centre @ (2 * form.sum(axis=1) - prices)
        sets, gains = starts.copy(), np.full(len(starts), -math.inf)
        passed, passed_gains = [], []
        active = np.arange(len(sets))
        while len(active):
            bits = sets[active].astype(float)
            signs, pulls = 1 - 2 * bits, bits @ square
            members = bits.sum(axis=1, keepdims=True) + signs
            second = (pulls * bits).sum(axis=1)[:, None] + 2 * signs * pulls + square.diagonal()
            first, mean = (bits @ linear)[:, None] + signs * linear, self.mean_v(members)
            flipped = (second / mean + first) / mean + form.sum() - prices.sum()
            flipped[(members == 0) | (members == self.size)] = -math.inf
            choice, best = flipped.argmax(axis=1), flipped.max(axis=1)
            better = best > gains[active]
            active = active[better]
            sets[active, choice[better]] ^= True
            gains[active] = best[better]
            passed.append(sets[active])
            passed_gains.append(gains[active])
        return np.vstack(passed), np.concatenate(passed_gains)

    def by_promise(
        self, sets: np.ndarray, gains: np.ndarray, inverse: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """The sets that gain, ordered by what a Newton step along each would save.

        The very best are near copies of each other, so chance has a say in the order.
        """
        sets, gains = sets[gains > 0], gains[gains > 0]
        columns = self.columns(sets)
        estimates = columns @ inverse
        curvature = (estimates**2 @ self.squares) * (estimates * columns).sum(axis=1)
        return sets[np.argsort(rng.exponential(size=len(sets)) * curvature / gains**2)]


def _reach(values: np.ndarray, step: np.ndarray) -> float:
    """The longest part of a step that keeps all values positive."""
    return 0.99 / max(float((-step / values).max()), 0.99)


def _first_copies(sets: np.ndarray) -> np.ndarray:
    """The rows that repeat no earlier one, and are neither empty nor full."""
    rows = np.sort(np.unique(np.packbits(sets, axis=1), axis=0, return_index=True)[1])
    return rows[sets[rows].any(axis=1) & ~sets[rows].all(axis=1)]


def _swapped(sets: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each set with one member traded for an outsider, a move that flips alone would not make."""
    keys, rows, swapped = rng.random(sets.shape) + sets, np.arange(len(sets)), sets.copy()
    swapped[rows, keys.argmax(axis=1)], swapped[rows, keys.argmin(axis=1)] = False, True
    return swapped


# NumPy and SciPy each bring a pool of BLAS threads. On matrices this small the pools fight, which
# on a busy machine is over ten times slower than one thread.
@threadpool_limits.wrap(limits=1, user_api="blas")
def best_sets(epsilon: float, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sets, and for each its chance under a category that it holds."""
    design, size = _Design(epsilon, weights), len(weights)
    rng = np.random.default_rng(0)  # only picks where to look, so the result is repeatable
    added, most = max(120, size**2 // 10), max(600, size**2 // 2)
    singles = np.eye(size, dtype=bool)
    tails = np.argsort(np.argsort(-weights, kind="stable")) >= np.arange(size)[:, None]
    scattered = rng.random((added, size)) < design.odds / (1 + design.odds)
    sets = np.vstack([singles, tails, scattered])
    sets = sets[_first_copies(sets)]
    mass, errors = np.full(len(sets), 1 / len(sets)), []

    for _ in range(_MOST_ROUNDS):
        mass, prices = design.reweigh(sets, mass, _ROUGH)
        columns = design.columns(sets)
        inverse = design.inverse(columns, mass)
        errors.append(design.error(inverse))
        if len(errors) >= _LEAST_ROUNDS and errors[-1] > (1 - _STALLED) * errors[-4]:
            break
        parents = sets[rng.integers(len(sets), size=added)]
        starts = np.vstack([parents, _swapped(sets, rng)[rng.permutation(len(sets))[: 2 * added]]])
        found = design.by_promise(*design.climb(starts, inverse, prices), inverse, rng)
        # Leverage, unlike mass, spares the rare sets that tell light categories apart.
        leverage = (mass * ((columns @ inverse) * columns).sum(axis=1))[size:]
        useful = min(np.count_nonzero(leverage > 0.05 * size / len(mass)), most - added)
        kept = np.r_[:size, size + np.argsort(-leverage)[:useful]]
        sets = np.vstack([sets[kept], found])
        sets = sets[_first_copies(sets)[: len(kept) + added]]
        mass = np.r_[mass[kept], np.zeros(len(sets) - len(kept))] + 0.1 / len(sets)
    mass, _ = design.reweigh(sets, mass, _FINE)
    return sets, mass / design.mean_v(sets.sum(axis=1))
