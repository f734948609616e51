"""`PrivateDatasetBandit-v0`."""

import math
from typing import Any

from ldp_envs.datasets import load_labelled
from ldp_envs.datasets._prepared import PREPARED, load_prepared
from ldp_envs.envs.assembly import Noise, Privacy
from ldp_envs.envs.base import PrivateEnv
from ldp_envs.problems.dataset import LabelledRows
from ldp_envs.problems.env import ProblemEnv


class PrivateDatasetBandit(PrivateEnv):
    """A labelled table: see a row's features and guess its label, for a private reward.

    `label_names` names the actions, `feature_names` the observation's entries, and `notes` says
    which rows and columns were left out.
    """

    def __init__(
        self,
        *,
        data: Any = "penguins",
        label: str | None = None,
        bounds: Any = None,
        context_epsilon: float = math.inf,
        epsilon: float | None = None,
        delta: float | None = None,
        mechanism: Noise = "rr",
        horizon: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        as_bundled = isinstance(data, str) and data in PREPARED and label is bounds is None
        table = load_prepared(data) if as_bundled else load_labelled(data, label, bounds)
        self.label_names, self.feature_names = table.label_names, table.feature_names
        self.notes = table.notes
        privacy = Privacy(epsilon, delta, mechanism, context_epsilon=context_epsilon)
        problem = LabelledRows(table, horizon)
        super().__init__(ProblemEnv(problem), privacy, render_mode, table.label_names)
