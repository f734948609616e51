"""What a sweep knows of its cells, and how that is written in the store's JSON."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

import numpy as np

from ldp_envs.accounting import Guarantee
from ldp_envs.core.feedback import Feedback
from ldp_envs.play import USUAL, Checkpoints, Level, check_checkpoints, checkpoint_steps
from ldp_envs.store.keys import Json, describe, digest


@dataclass(frozen=True)
class Configuration:
    """All that decides a cell's numbers, with code and data as hashes."""

    env: str
    arguments: Mapping[str, Json]
    agent: Json
    parameters: Json
    versions: Mapping[str, str]
    problem: Json = None
    checkpoints: Checkpoints = USUAL
    entry_point: Json = None
    wrappers: Json = None  # those that are not ours
    engine: str = ""
    measures: Mapping[str, Json] = field(default_factory=dict)
    episodes: int = 1

    def key(self) -> str:
        return digest(json.dumps(asdict(self), sort_keys=True).encode())


@dataclass(frozen=True)
class Record:
    """One cell: its place in the grid, what ran, and the guarantee that held.

    Attributes:
        key: The hash of `configuration`, under which the store keeps the cell's pieces.
        horizon: The steps of one seed, over all its episodes.
        protected: Such as "each user's reward, but not their features".
        total_epsilon: What one person pays in an episode, over all their rows or clicks.
        floor_per_step: With noised contexts, the regret that no agent can avoid.
        varied: Its value on each axis of `vary`.
        tuned, at_edge: The parameters that tuning chose, and those at an end of their grid.
        best_reward, logged_reward: On a log, what its best arms and its own actions earn in a step.
            They are in the file's own units, of which less is better if `minimize` is set.
    """

    key: str
    env: str
    agent: str
    epsilon: float
    trust: str
    horizon: int
    engine: str
    guarantee: str
    guarantee_epsilon: float
    guarantee_delta: float
    configuration: Configuration
    protected: str
    total_epsilon: float
    floor_per_step: float | None = None
    varied: Mapping[str, Level] = field(default_factory=dict)
    best_reward: float | None = None
    logged_reward: float | None = None
    minimize: bool = False
    tuned: Mapping[str, Json] = field(default_factory=dict)
    at_edge: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        configuration: Configuration,
        env: str,
        agent: str,
        epsilon: float,
        facts: Feedback,
        stated: Guarantee,
    ) -> Self:
        return cls(
            key=configuration.key(),
            env=env,
            agent=agent,
            epsilon=epsilon,
            trust=stated.trust,
            horizon=configuration.episodes * (facts.horizon or 0),
            engine=configuration.engine,
            guarantee=str(stated),
            guarantee_epsilon=stated.epsilon,
            guarantee_delta=stated.delta,
            configuration=configuration,
            protected=_protected(stated.unit, stated.protects, facts.context is not None),
            total_epsilon=stated.total_epsilon,
        )

    @property
    def place(self) -> dict[str, str | float]:
        """Its value on each axis, which no other cell of the sweep shares."""
        names = {"env": self.env, "agent": self.agent}
        return {**names, "epsilon": self.epsilon, "trust": self.trust, **self.varied}

    @property
    def steps(self) -> np.ndarray:
        return checkpoint_steps(self.horizon, self.configuration.checkpoints)

    def to_json(self) -> dict[str, Json]:
        return {name: describe(value) for name, value in asdict(self).items() if value is not None}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        values = _fields_of(cls, stored)
        settings = _fields_of(Configuration, stored["configuration"])
        settings["checkpoints"] = check_checkpoints(settings.get("checkpoints", USUAL))
        values["configuration"] = Configuration(**settings)
        if "protected" not in stored:
            values |= _from_sentence(stored["guarantee"], stored["guarantee_epsilon"])
        for name in ("epsilon", "guarantee_epsilon", "total_epsilon"):
            values[name] = float(values[name])  # JSON has no infinity, so that is text
        varied = stored.get("varied", {}).items()
        values["varied"] = {name: float(v) if v in ("inf", "-inf") else v for name, v in varied}
        return cls(**values)


@dataclass(frozen=True)
class Arms:
    """What was read from an env's table or log, in the file's own units.

    Attributes:
        title: The name of the `env`, with its value on each axis of `vary`.
        rows: How many of the `unit`, a "row" or a "user", each arm has.
    """

    env: str
    title: str
    names: Sequence[str]
    rows: Sequence[int]
    means: Sequence[float]
    bounds: Sequence[float]
    unit: str
    minimize: bool


@dataclass(frozen=True)
class Manifest:
    """One sweep: what it set out to play, and notes for its reader."""

    versions: Mapping[str, str]
    notes: tuple[str, ...]
    cells: tuple[Record, ...]
    seeds: tuple[int, ...]
    arms: tuple[Arms, ...] = ()

    def to_json(self) -> dict[str, Json]:
        return {
            "versions": dict(self.versions),
            "notes": self.notes,
            "cells": [record.to_json() for record in self.cells],
            "seeds": self.seeds,
            "arms": [asdict(each) for each in self.arms],
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        cells = tuple(map(Record.from_json, stored["cells"]))
        arms = tuple(Arms(**_fields_of(Arms, each)) for each in stored.get("arms", ()))
        return cls(stored["versions"], tuple(stored["notes"]), cells, tuple(stored["seeds"]), arms)


@dataclass(frozen=True)
class Curves:
    """A cell's record with its regret and its measures, each of shape (seeds, steps)."""

    record: Record
    seeds: Sequence[int]
    steps: np.ndarray
    regret: np.ndarray
    measures: Mapping[str, np.ndarray] = field(default_factory=dict)

    @property
    def values(self) -> dict[str, np.ndarray]:
        return {"regret": self.regret, **self.measures}


@dataclass(frozen=True)
class Outcome:
    """A sweep with the curves of each cell that has finished seeds.

    `failures` says which cells were left out because a user's code failed, and why.
    """

    manifest: Manifest
    cells: Sequence[Curves]
    failures: Sequence[str] = ()


def _protected(unit: str, channels: str, has_features: bool) -> str:
    if has_features and channels == "reward":
        return f"each {unit}'s reward, but not their features"
    named = channels.replace("observation", "features") if has_features else channels
    return f"each {unit}'s {named}"


def _from_sentence(guarantee: str, epsilon: float | str) -> dict[str, object]:
    """For a record from 0.2.1 or before, which holds these two only in its guarantee's words."""
    what = re.match(r"Each (.+?)'s (.+?) ha(?:s|ve) ", guarantee)
    total = re.search(r"for a total of ε = ([\d.e+-]*\d)", guarantee)
    if "at no bounded total" in guarantee:
        epsilon = "inf"
    visible = "the features are visible" in guarantee
    return {
        "protected": _protected(what[1], what[2], visible) if what else "",
        "total_epsilon": total[1] if total else epsilon,
    }


def _fields_of(kind: type, stored: Mapping[str, Any]) -> dict[str, Any]:
    return {each.name: stored[each.name] for each in fields(kind) if each.name in stored}
