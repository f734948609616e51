"""A labelled table as a contextual bandit: see a row, guess its label, earn 1 if right."""

import numpy as np

from ldp_envs._vectors import copy_into, draw_index
from ldp_envs.checks import MAX_HORIZON, check_count
from ldp_envs.core.feedback import Context, Feedback
from ldp_envs.datasets import LabelledTable
from ldp_envs.jit import compilable, plain
from ldp_envs.problems.base import Problem, box


@compilable
class LabelledRows(Problem):
    """Visits the rows in shuffled order, and shuffles again after each whole pass.

    So no row is used more than `uses` = ⌈horizon/rows⌉ times. The observation after the last step
    is all zeros, since showing one more row would be one more use of it.
    """

    features: np.ndarray
    labels: np.ndarray
    order: np.ndarray
    shown: np.ndarray
    length: int

    def __init__(self, table: LabelledTable, horizon: int | None) -> None:
        self.features, self.labels = table.features, table.labels
        # Read-only arrays are shared among the sub-envs of a vector env, not copied.
        self.features.flags.writeable = self.labels.flags.writeable = False
        rows, dim = self.features.shape
        self.length = check_count("horizon", rows if horizon is None else horizon, MAX_HORIZON)
        self.uses = -(-self.length // rows)
        self.order, self.shown = np.arange(rows), np.zeros(1, np.int64)
        context = Context("user", dim, intercept=True)
        feedback = Feedback(self.length, "context", two_valued=True, context=context)
        super().__init__(feedback, len(table.label_names), box(-1, 1, dim))

    def start(self, obs: np.ndarray) -> None:
        self.regret[0] = self.shown[0] = 0
        for row in range(len(self.order)):
            self.order[row] = row
        self.next_user(obs)

    def advance(self, action: int, obs: np.ndarray) -> float:
        reward = self.means[action]
        self.regret[0] += 1 - reward
        self.next_user(obs)
        return reward

    def next_user(self, obs: np.ndarray) -> None:
        self.means.fill(0.0)
        if self.shown[0] == self.length:
            obs.fill(0.0)
            return
        # One step of a Fisher-Yates shuffle: swap a row not yet seen in this pass into place.
        place = self.shown[0] % len(self.order)
        other = place + draw_index(len(self.order) - place, self.rng)
        row = self.order[other]
        self.order[other], self.order[place] = self.order[place], row
        self.shown[0] += 1
        self.means[self.labels[row]] = 1.0
        copy_into(obs, plain(self.features[row]))
