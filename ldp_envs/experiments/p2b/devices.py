"""Many short runs of LinUCB, one on each user's device, all from one starting model."""

import math

import numpy as np

from ldp_envs._kernels import multiply, predict, rank_one_update
from ldp_envs.jit import compiled
from ldp_envs.linear import Ridge

_ALPHA = 1.0  # the weight of LinUCB's bonus


def fit_model(
    contexts: np.ndarray, actions: np.ndarray, rewards: np.ndarray, n_actions: int
) -> Ridge:
    """The server's regression for each action. With no reports it is the cold start."""
    model = Ridge(n_actions, contexts.shape[1], 1.0)
    reports = np.ascontiguousarray(contexts), actions.astype(np.int64), rewards.astype(np.float64)
    _fit(model.inverses, model.thetas, *reports)
    return model


def play_users(
    model: Ridge, contexts: np.ndarray, clicks: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Each user's actions, of shape (users, steps). Every user has a fresh copy of the model.

    `clicks[user, step, action]` is the reward that the action would earn.
    """
    actions = np.empty(contexts.shape[:2], np.int64)
    _play(model.inverses, model.thetas, np.ascontiguousarray(contexts), clicks, rng, actions)
    return actions


@compiled
def _fit(
    inverses: np.ndarray,
    thetas: np.ndarray,
    contexts: np.ndarray,
    actions: np.ndarray,
    rewards: np.ndarray,
) -> None:
    u, places = np.empty(contexts.shape[1]), np.empty(contexts.shape[1], np.uint64)
    for i in range(len(actions)):
        multiply(inverses[actions[i]], contexts[i], places, u)
        rank_one_update(inverses[actions[i]], thetas[actions[i]], contexts[i], rewards[i], u)


@compiled
def _play(
    first_inverses: np.ndarray,
    first_thetas: np.ndarray,
    contexts: np.ndarray,
    clicks: np.ndarray,
    rng: np.random.Generator,
    actions: np.ndarray,
) -> None:
    n_actions, dim = first_thetas.shape
    means, spreads = np.empty(n_actions), np.empty(n_actions)
    products = np.zeros(first_inverses.shape[1])
    u, places = np.empty(dim), np.empty(dim, np.uint64)
    for user in range(len(contexts)):
        inverses, thetas = first_inverses.copy(), first_thetas.copy()
        for step in range(contexts.shape[1]):
            rows = contexts[user, step : step + 1]
            predict(inverses, thetas, rows, products, places, means, spreads)
            best, top = 0, -math.inf
            for action in range(n_actions):
                tie_break = 1e-12 * rng.random()
                score = means[action] + _ALPHA * spreads[action] + tie_break
                if score > top:
                    best, top = action, score
            actions[user, step] = best
            click = 1.0 if clicks[user, step, best] else 0.0
            multiply(inverses[best], rows[0], places, u)
            rank_one_update(inverses[best], thetas[best], rows[0], click, u)
