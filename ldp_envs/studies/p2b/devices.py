"""Many short runs of LinUCB, one on each user's device, all from one starting model."""

import math
from typing import NamedTuple

import numpy as np

from ldp_envs.jit import kernel


class Model(NamedTuple):
    """For each action, A⁻¹ and θ = A⁻¹Σrx, where A = I + Σxxᵀ."""

    inverses: np.ndarray
    thetas: np.ndarray


def fit_model(
    contexts: np.ndarray, actions: np.ndarray, rewards: np.ndarray, n_actions: int
) -> Model:
    """The server's regression. With no reports it is the cold start."""
    dim = contexts.shape[1]
    model = Model(np.empty((n_actions, dim, dim)), np.empty((n_actions, dim)))
    for action in range(n_actions):
        x, r = contexts[actions == action], rewards[actions == action]
        model.inverses[action] = np.linalg.inv(np.eye(dim) + x.T @ x)
        model.thetas[action] = model.inverses[action] @ (x.T @ r)
    return model


def play_users(
    model: Model, contexts: np.ndarray, clicks: np.ndarray, alpha: float, rng: np.random.Generator
) -> np.ndarray:
    """Each user's actions, of shape (users, steps). Every user has a fresh copy of the model.

    `clicks[user, step, action]` is the reward that the action would earn.
    """
    actions = np.empty(contexts.shape[:2], np.int64)
    _linucb(
        model.inverses, model.thetas, np.ascontiguousarray(contexts), clicks, alpha, rng, actions
    )
    return actions


@kernel
def _linucb(
    first_inverses: np.ndarray,
    first_thetas: np.ndarray,
    contexts: np.ndarray,
    clicks: np.ndarray,
    alpha: float,
    rng: np.random.Generator,
    actions: np.ndarray,
) -> None:
    n_actions, dim = first_thetas.shape
    solved, means, spreads = np.empty((n_actions, dim)), np.empty(n_actions), np.empty(n_actions)
    for user in range(len(contexts)):
        inverses, thetas = first_inverses.copy(), first_thetas.copy()
        for step in range(contexts.shape[1]):
            x, best, top = contexts[user, step], 0, -math.inf
            for a in range(n_actions):
                mean = spread = 0.0
                for i in range(dim):
                    total = 0.0
                    for j in range(dim):
                        total += inverses[a, i, j] * x[j]
                    solved[a, i] = total
                    mean, spread = mean + thetas[a, i] * x[i], spread + total * x[i]
                means[a], spreads[a] = mean, spread
                score = mean + alpha * math.sqrt(spread) + 1e-12 * rng.random()  # breaks ties
                if score > top:
                    best, top = a, score
            actions[user, step] = best
            error = clicks[user, step, best] - means[best]
            for i in range(dim):  # Sherman-Morrison
                gain = solved[best, i] / (1 + spreads[best])
                thetas[best, i] += gain * error
                for j in range(dim):
                    inverses[best, i, j] -= gain * solved[best, j]
