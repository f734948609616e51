import gymnasium as gym
import pytest

from ldp_envs import ground_truth
from ldp_envs.cli import main


@pytest.mark.parametrize(
    ("keys", "pulls"),
    [
        (["0", "7", "", "x", "-1", "²", "1x0", "2 x 99"], [1, 0, 9]),
        (["1x3", "Q"], [0, 3, 0]),
        (["1", KeyboardInterrupt], [0, 1, 0]),
        ([EOFError], [0, 0, 0]),
    ],
)
def test_a_game_ends_with_the_truth_and_the_regret(monkeypatch, capsys, keys, pulls):
    typed = iter(keys)

    def press(prompt):
        if isinstance(key := next(typed), str):
            return key
        raise key

    monkeypatch.setattr("builtins.input", press)
    assert main(["play", "--seed", "3", "--horizon", "10"]) == 0
    reveal = capsys.readouterr().out.partition("true chance")[2]
    env = gym.make("PrivateBandit-v0", n_arms=3)
    env.reset(seed=3)
    means = ground_truth(env).means
    assert all(f"{mean:.2f}" in reveal for mean in means)
    if any(pulls):
        assert f"you {(means.max() - means) @ pulls:.1f} Thompson" in " ".join(reveal.split())
