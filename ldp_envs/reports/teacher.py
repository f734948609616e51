"""The teacher's view: the truth beside an agent's beliefs. Unlike `render`, it is not private."""

import copy
import io
import math
from pathlib import Path

import gymnasium as gym
import numpy as np

from ldp_envs._style import BLACK, GREY, agent_line, figure, literal
from ldp_envs.checks import check_count
from ldp_envs.runs.agents import Factory, agent_name, find_agent
from ldp_envs.runs.files import write_atomically
from ldp_envs.wrappers.queries import GroundTruth, feedback, ground_truth

_Frame = tuple[int, GroundTruth, np.ndarray, np.ndarray]  # step, truth, beliefs, their deviations


def teachers_view(
    env: gym.Env, agent: str | Factory, path: str | Path, *, seed: int = 0, frames: int = 40
) -> Path:
    """Play one episode and write it as an animated GIF. Early steps get more of the frames.

    The beliefs are those of `agent.beliefs(obs)`, which gives each arm's estimated mean and its
    standard error. An agent without that method shows only the truth and its regret.
    """
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    path, factory = Path(path), find_agent(agent)
    if path.suffix.lower() != ".gif":
        raise ValueError(
            f"the teacher's view is a GIF, so path must end in .gif, got {str(path)!r}"
        )
    shots = _watch(copy.deepcopy(env), factory, seed, check_count("frames", frames, 500, least=2))
    name, (low, high) = agent_name(factory), feedback(env).reward_range
    steps, regrets = [shot[0] for shot in shots], [shot[1].regret for shot in shots]
    arms, colour, images = np.arange(len(shots[0][1].means)), agent_line(name)["color"], []
    with figure(8, 3.6) as canvas:
        raster = FigureCanvasAgg(canvas)
        left, right = canvas.subplots(1, 2, width_ratios=(3, 2))
        truth = left.bar(arms, 0, color=GREY, alpha=0.35, label="true mean")
        (dots,) = left.plot(arms, 0 * arms, "o", color=colour, label="belief ± 2 standard errors")
        whiskers = left.vlines(arms, 0, 0, color=colour)
        margin = (high - low) / 4
        left.set(xlabel="arm", ylabel="mean reward", ylim=(low - margin, high + margin))
        left.xaxis.get_major_locator().set_params(integer=True)
        left.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
        (curve,) = right.plot(steps, regrets, color=BLACK)
        right.set(xlabel="step", ylabel="cumulative regret", xlim=(0, None), ylim=(0, None))
        for i, (step, known, means, errors) in enumerate(shots):
            for bar, height in zip(truth, known.means, strict=True):
                bar.set_height(height)
            dots.set_ydata(means)
            ends = np.transpose([[arms, means - 2 * errors], [arms, means + 2 * errors]], (2, 0, 1))
            whiskers.set_segments(list(ends))
            curve.set_data(steps[: i + 1], regrets[: i + 1])
            right.set_title(f"{literal(name, 24)}, step {step:,}")
            raster.draw()
            canvas.set_layout_engine("none")  # keep the first frame's layout
            images.append(Image.fromarray(np.array(raster.buffer_rgba())).convert("RGB"))
    buffer, pauses = io.BytesIO(), [200] * (len(images) - 1) + [2000]
    images[0].save(buffer, "GIF", save_all=True, append_images=images[1:], duration=pauses, loop=0)
    write_atomically(path, buffer.getvalue())
    return path


def _watch(env: gym.Env, factory: Factory, seed: int, frames: int) -> list[_Frame]:
    ground_truth(env)  # refuses a foreign env before the agent is built
    horizon = feedback(env).horizon or 0
    wanted = set(np.round(np.linspace(0, 1, frames) ** 2 * horizon).astype(int).tolist())
    agent, (obs, _), shots = factory(env, seed=seed), env.reset(seed=seed), []
    for step in range(horizon + 1):
        if step in wanted:
            truth = ground_truth(env)
            unknown = np.full((2, len(truth.means)), math.nan)
            means, errors = agent.beliefs(obs) if hasattr(agent, "beliefs") else unknown
            shots.append((step, truth, np.array(means), np.array(errors)))
        if step < horizon:
            action = agent.act(obs)
            next_obs, reward, *_ = env.step(action)
            agent.update(obs, action, float(reward), next_obs)
            obs = next_obs
    return shots
