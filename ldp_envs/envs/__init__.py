"""The registered ids. Each is a problem inside privacy wrappers, owned by one plain env."""

import gymnasium as gym

ENV_IDS = {
    "PrivateBandit-v0": "bandit:PrivateBandit",
    "PrivateLinearBandit-v0": "linear:PrivateLinearBandit",
    "PrivateDatasetBandit-v0": "dataset:PrivateDatasetBandit",
    "PrivateLoggedBandit-v0": "logged:PrivateLoggedBandit",
    "PrivateColdStart-v0": "cold_start:PrivateColdStart",
    "PrivateSurvey-v0": "survey:PrivateSurvey",
}

for _id, _path in ENV_IDS.items():
    # The envs check order and actions themselves, so gym.make need add no wrapper.
    gym.register(
        _id,
        f"{__name__}.{_path}",
        vector_entry_point=f"{__name__}.vector:{_id}",
        order_enforce=False,
        disable_env_checker=True,
    )
