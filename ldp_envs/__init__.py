"""Bandit problems as Gymnasium environments with differentially private feedback.

Importing the package registers the ids, such as `PrivateBandit-v0`.
"""

from ldp_envs import decisions as decisions
from ldp_envs import envs as envs
from ldp_envs._style import use_style
from ldp_envs.accounting import Guarantee
from ldp_envs.core.data_use import DataUse
from ldp_envs.core.errors import CannotPlayError
from ldp_envs.core.feedback import Context, Feedback
from ldp_envs.core.problem import Problem
from ldp_envs.core.streams import make_rng
from ldp_envs.envs.registration import register
from ldp_envs.jit import compiled, compiles_as
from ldp_envs.layers.queries import GroundTruth, data_use, feedback, ground_truth, guarantee
from ldp_envs.play import (
    Identification,
    Result,
    compare,
    evaluate,
    identify,
    optimal_regret,
    optimal_thresholds,
    plot,
    tune,
)
from ldp_envs.reports.sweeps import load_results, sweep
from ldp_envs.reports.teacher import teachers_view
from ldp_envs.wrappers.batches import BatchRelease
from ldp_envs.wrappers.trust import TrustModel

__version__ = "0.3.0"

__all__ = [
    "BatchRelease",
    "CannotPlayError",
    "Context",
    "DataUse",
    "Feedback",
    "GroundTruth",
    "Guarantee",
    "Identification",
    "Problem",
    "Result",
    "TrustModel",
    "compare",
    "compiled",
    "compiles_as",
    "data_use",
    "evaluate",
    "feedback",
    "ground_truth",
    "guarantee",
    "identify",
    "load_results",
    "make_rng",
    "optimal_regret",
    "optimal_thresholds",
    "plot",
    "register",
    "sweep",
    "teachers_view",
    "tune",
    "use_style",
]
