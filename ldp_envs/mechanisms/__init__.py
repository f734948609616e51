"""Randomisers and their estimators. Nothing here knows of Gymnasium."""

from ldp_envs.mechanisms.custom import CustomMechanism
from ldp_envs.mechanisms.hemisphere import Hemisphere
from ldp_envs.mechanisms.numbers import (
    DiscreteLaplace,
    Gaussian,
    Laplace,
    Piecewise,
    RandomizedResponse,
)
from ldp_envs.mechanisms.tree import TreeCounter

__all__ = [
    "CustomMechanism",
    "DiscreteLaplace",
    "Gaussian",
    "Hemisphere",
    "Laplace",
    "Piecewise",
    "RandomizedResponse",
    "TreeCounter",
]
