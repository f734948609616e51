"""A policy that has stopped learning, from a model or from its file."""

import functools
import io
import pickle
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import cloudpickle
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.vec_env import VecNormalize

from ldp_envs.usercode import one_line


class Parts(NamedTuple):
    policy: BasePolicy
    normalizer: "VecNormalize | None"
    explore_rate: float | None  # the share of uniform actions, for a model such as DQN


class Frozen:
    """Its state is bytes, and the classes that they name. A store's key follows both.

    Torch's own objects would not do for that, since they pickle differently in each process.
    """

    def __init__(self, content: bytes, read: Callable[[bytes], Parts]) -> None:
        self.content, self.read = content, read
        self.classes = [type(module) for module in self.parts.policy.modules()]

    @classmethod
    def of_model(cls, model: BaseAlgorithm) -> Self:
        rate = getattr(model, "exploration_rate", None)
        parts = Parts(model.policy, model.get_vec_normalize_env(), rate)
        # deepcopy refuses the tensors that training leaves in a policy.
        return cls(cloudpickle.dumps(parts), pickle.loads)

    @classmethod
    def of_file(cls, path: Path) -> Self:
        content = path.expanduser().read_bytes()
        try:
            return cls(content, _read_file)
        except Exception as error:  # unpickling can raise anything
            raise ValueError(f"cannot play the model {path}: {one_line(error)}") from error

    @functools.cached_property
    def parts(self) -> Parts:
        parts = self.read(self.content)
        parts.policy.to("cpu").set_training_mode(False)
        return parts

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "parts"}


def _read_file(content: bytes) -> Parts:
    """The file does not name its algorithm, but it has all that building the policy takes."""
    file = io.BytesIO(content)
    names = zipfile.ZipFile(file).namelist() if zipfile.is_zipfile(file) else []
    if "data" not in names or "policy.pth" not in names:
        raise ValueError("it is not a file from ldp-envs train or stable-baselines3's model.save")
    data, weights, _ = load_from_zip_file(file, device="cpu")
    assert data is not None
    if _was_normalized(data):
        raise ValueError(
            "it was trained under VecNormalize, whose statistics are not in the file; "
            "load both yourself, and play Pretrained(model)"
        )
    kind, settings = data["policy_class"], data["policy_kwargs"]
    if issubclass(kind, ActorCriticPolicy):
        settings = {"use_sde": data["use_sde"], **settings}
    policy = kind(data["observation_space"], data["action_space"], _no_learning_rate, **settings)
    policy.load_state_dict(weights["policy"])
    return Parts(policy, None, data.get("exploration_rate"))


def _was_normalized(data: Mapping[str, Any]) -> bool:
    """A model with a replay buffer always keeps an original, so there the last one must tell."""
    if data["_last_original_obs"] is None:
        return False
    has_buffer = "replay_buffer_class" in data
    return not has_buffer or not all(map(data["observation_space"].contains, data["_last_obs"]))


def _no_learning_rate(share_left: float) -> float:
    return 0.0
