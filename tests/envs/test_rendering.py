import base64
import io
import math
import pickle
import re

import gymnasium as gym
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image, ImageSequence

from ldp_agents import LinUCB, Thompson
from ldp_envs import ground_truth, teachers_view
from ldp_envs.envs import ENV_IDS
from ldp_envs.play.agents import find_agent
from ldp_envs.reports.teacher import _watch


def run(env, steps):
    env.reset(seed=0)
    env.action_space.seed(0)
    return [env.step(env.action_space.sample())[1] for _ in range(steps)]


@pytest.mark.parametrize("name", ENV_IDS)
def test_every_env_records_a_video_and_plays_the_same(name, tmp_path, lasting):
    pytest.importorskip("moviepy")
    env = gym.make(name, **lasting(name, 3), render_mode="rgb_array")
    with gym.wrappers.RecordVideo(env, str(tmp_path / "video"), disable_logger=True) as recorded:
        assert run(recorded, 3) == run(gym.make(name, **lasting(name, 3)), 3)
        assert np.array_equal(env.render(), pickle.loads(pickle.dumps(env)).render())
    assert next((tmp_path / "video").glob("*.mp4")).stat().st_size > 1000


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_two_truths_with_the_same_releases_look_the_same(mode):
    envs = [
        gym.make("PrivateBandit-v0", means=means, epsilon=1e-6, render_mode=mode)
        for means in ([0, 1], [1, 0])
    ]
    assert run(envs[0], 20) == run(envs[1], 20)
    assert np.array_equal(envs[0].render(), envs[1].render())


@pytest.mark.parametrize("name", ["PrivateBandit-v0", "PrivateLinearBandit-v0"])
def test_the_text_gives_the_mean_of_the_released_rewards(name):
    env = gym.make(name, n_arms=2, render_mode="ansi")
    run(env, 5)
    env.reset(seed=1)
    mean = np.mean([env.step(1)[1] for _ in range(7)])
    rows = [line.split()[:3] for line in env.render().splitlines()[2:]]
    assert rows == [["0", "0", "-"], ["1", "7", f"{mean:.2f}"]]


def test_an_unfilled_batch_is_not_shown():
    env = gym.make(
        "PrivateBandit-v0", means=[1], trust="central", epsilon=math.inf, render_mode="ansi"
    )
    run(env, 6)
    assert env.render().splitlines()[2].split()[:3] == ["0", "3", "1.00"]


def test_human_mode_prints_when_there_is_no_screen(capsys):
    with gym.make("PrivateDatasetBandit-v0", render_mode="human") as env:
        run(env, 2)
    printed = capsys.readouterr().out
    assert "step 2 of 333" in printed and "Gentoo" in printed


@pytest.mark.parametrize(
    ("name", "kind"), [("PrivateBandit-v0", Thompson), ("PrivateLinearBandit-v0", LinUCB)]
)
def test_beliefs_are_calibrated(name, kind):
    env, scores = gym.make(name, horizon=3000, n_arms=60), []
    agent, (obs, _) = kind(env, seed=0), env.reset(seed=0)
    for step in range(3000):
        next_obs, reward, *_ = env.step(step % 60)
        agent.update(obs, step % 60, reward, next_obs)
        obs = next_obs
    means, errors = agent.beliefs(obs)
    scores = (means - ground_truth(env).means) / errors
    assert 0.6 < np.sqrt(np.mean(scores**2)) < 1.25


def test_the_teachers_view_is_an_animation(tmp_path):
    path = teachers_view(gym.make("PrivateBandit-v0"), "ucb", tmp_path / "ucb.gif", frames=4)
    with Image.open(path) as animation:
        assert animation.n_frames == 4


def test_the_teachers_view_plays_in_a_notebook(tmp_path):
    env = gym.make("PrivateBandit-v0", horizon=20)
    saved = teachers_view(env, "thompson", tmp_path / "it.gif", frames=2)
    unsaved = teachers_view(env, "thompson", frames=2)
    assert saved == tmp_path / "it.gif" and saved.read_bytes() == unsaved
    assert saved._repr_html_() == unsaved._repr_html_()


def test_the_players_frames_add_up_to_those_of_the_gif():
    gif = teachers_view(gym.make("PrivateBandit-v0", horizon=200), "ucb", frames=5)
    sources = re.findall(r'base64,([^"]*)', gif._repr_html_())
    still, *changes = (Image.open(io.BytesIO(base64.b64decode(x))).convert("RGBA") for x in sources)
    canvas = still.copy()
    for change, frame in zip(
        changes, ImageSequence.Iterator(Image.open(io.BytesIO(gif))), strict=True
    ):
        canvas.alpha_composite(change)
        assert canvas.tobytes() == frame.convert("RGBA").tobytes()
    assert canvas.tobytes() == still.tobytes() and "http" not in re.sub(
        'base64,[^"]*', "", gif._repr_html_()
    )


def test_the_teachers_axes_hold_still(monkeypatch):
    frames, draw = [], FigureCanvasAgg.draw

    def noted(canvas):
        draw(canvas)
        frames.append([(*a.bbox.bounds, *a.viewLim.bounds) for a in canvas.figure.axes])

    monkeypatch.setattr(FigureCanvasAgg, "draw", noted)
    teachers_view(gym.make("PrivateBandit-v0", n_arms=3), "ucb", frames=6)
    assert len(frames) == 6 and all(frame == frames[0] for frame in frames)


@pytest.mark.parametrize("name", ["ucb", "klucb", "thompson", "greedy", "linucb"])
def test_the_arm_played_has_the_highest_score_shown(name):
    env = gym.make(
        "PrivateLinearBandit-v0" if name == "linucb" else "PrivateBandit-v0", horizon=300
    )
    frames = _watch(env, find_agent(name), seed=0, frames=30)
    for frame in frames[5:]:
        assert (
            frame.scores[frame.action] == frame.scores.max() and frame.pulls.sum() == frame.step - 1
        )
        assert name != "thompson" or (frame.scores > 0).all()
