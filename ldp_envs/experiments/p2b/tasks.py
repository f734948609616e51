"""Synthetic tasks for P2B. A context is the user's share of interest in each of 10 topics.

A task's `draw` gives contexts of shape (users, steps, DIM), and each action's click chance in each.
"""

import math

import numpy as np

DIM = N_ACTIONS = 10


class PaperTask:
    """x is uniform numbers over their sum, and the click chance is 0.1·(Wx + 0.01·noise), clipped.

    Every x is close to even shares, so one fixed action is nearly the best for all.
    """

    title = "The paper's task"

    def __init__(self, rng: np.random.Generator) -> None:
        reach = math.sqrt(6 / (DIM + N_ACTIONS))
        self.weights = rng.uniform(-reach, reach, (DIM, N_ACTIONS))

    def draw(
        self, users: int, steps: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        contexts = rng.random((users, steps, DIM))
        contexts /= contexts.sum(axis=-1, keepdims=True)
        noise = rng.standard_normal((users, steps, N_ACTIONS))
        return contexts, (0.1 * (contexts @ self.weights + 0.01 * noise)).clip(0, 1)


class TopicTask:
    """x is Dirichlet(0.2), so a few topics dominate. Each action suits one topic.

    The click chance is half that topic's share, so every fixed action earns 0.05.
    """

    title = "A task where context matters"

    def __init__(self, rng: np.random.Generator) -> None:
        self.topics = rng.permutation(DIM)

    def draw(
        self, users: int, steps: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        contexts = rng.dirichlet(np.full(DIM, 0.2), (users, steps))
        return contexts, 0.5 * contexts[..., self.topics]


Task = PaperTask | TopicTask
TASKS: dict[str, type[Task]] = {"paper": PaperTask, "topics": TopicTask}
