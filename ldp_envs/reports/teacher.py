"""The teacher's view: the truth beside an agent's beliefs. Unlike `render`, it is not private."""

import math
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, overload

import gymnasium as gym
import numpy as np

from ldp_envs._style import BLACK, GREY, ORANGE, agent_line, figure, literal
from ldp_envs.checks import check_count
from ldp_envs.core.files import write_atomically
from ldp_envs.core.protocols import Agent
from ldp_envs.layers.queries import GroundTruth, feedback, ground_truth, innermost
from ldp_envs.play import Factory, Watcher, agent_name, find_agent, pair, play_episodes
from ldp_envs.reports.animation import Animation, SavedAnimation


class _Frame(NamedTuple):
    """The moment when the agent has chosen the arm for a step, and has yet to see its reward."""

    step: int
    truth: GroundTruth
    beliefs: np.ndarray  # a row of means and a row of standard errors
    scores: np.ndarray
    pulls: np.ndarray
    action: int | None  # None for a slate


@overload
def teachers_view(
    env: gym.Env, agent: str | Factory, path: str | Path, *, seed: int = 0, frames: int = 40
) -> Path: ...
@overload
def teachers_view(
    env: gym.Env, agent: str | Factory, path: None = None, *, seed: int = 0, frames: int = 40
) -> Animation: ...
def teachers_view(
    env: gym.Env,
    agent: str | Factory,
    path: str | Path | None = None,
    *,
    seed: int = 0,
    frames: int = 40,
) -> Path | Animation:
    """Play one episode as an animated GIF. Early steps get more of the frames.

    It gives the path, or with no path the GIF's bytes. A notebook shows either in a player that
    can be paused and stepped, and that still works once the notebook is a static page.

    Each frame shows the true means, each arm's pulls and the regret. It also shows what the agent
    offers: `beliefs(obs)`, each arm's estimated mean and its standard error, and `last_scores()`,
    the indices or draws that its latest `act` compared.

    Args:
        agent: A name, a class or a factory, as in `evaluate`.
        path: The file to write.
        seed: The episode's seed, as in `evaluate`.
        frames: The most frames in the animation.
    """
    factory = find_agent(agent)
    if path is not None and Path(path).suffix.lower() != ".gif":
        raise ValueError(
            f"the teacher's view is a GIF, so path must end in .gif, got {str(path)!r}"
        )
    if feedback(env).form == "path":
        raise ValueError(
            "the teacher's view shows arms; to watch the funnel, give it a render_mode"
        )
    shots = _watch(env, factory, seed, check_count("frames", frames, 500, least=2))
    animation = _film(shots, agent_name(factory), feedback(env).reward_range)
    if path is None:
        return animation
    write_atomically(Path(path), animation)
    return SavedAnimation(path)


class _FilmedAgent:
    """An agent that takes a frame after some of its choices."""

    def __init__(self, env: gym.Env, agent: Agent, frames: int, shots: list[_Frame]) -> None:
        self.env, self.agent, self.update = env, agent, agent.update
        self.shots, self.step = shots, 0
        spread = np.linspace(0, 1, frames) ** 2 * ((feedback(env).horizon or 0) - 1)
        self.wanted = set(np.round(1 + spread).astype(int).tolist())

    def act(self, obs: np.ndarray) -> int | np.ndarray:
        agent, action = self.agent, self.agent.act(obs)
        self.step += 1
        if self.step in self.wanted:
            pulls = innermost(self.env).pulls.copy()
            unknown = np.full((2, len(pulls)), math.nan)
            scores = np.array(agent.last_scores() if hasattr(agent, "last_scores") else unknown[0])
            beliefs = np.array(agent.beliefs(obs) if hasattr(agent, "beliefs") else unknown)
            arm, truth = None if np.ndim(action) else int(action), ground_truth(self.env)
            self.shots.append(_Frame(self.step, truth, beliefs, scores.astype(float), pulls, arm))
        return action


def _watch(env: gym.Env, factory: Factory, seed: int, frames: int) -> list[_Frame]:
    shots: list[_Frame] = []

    def filmed(env: gym.Env, seed: int) -> _FilmedAgent:
        return _FilmedAgent(env, factory(env, seed=seed), frames, shots)

    pairing = replace(pair(env, factory, "python"), factory=filmed)
    next(play_episodes(pairing, [seed], Watcher))
    return shots


def _film(shots: list[_Frame], name: str, rewards: tuple[float, float]) -> Animation:
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    means = np.array([shot.truth.means for shot in shots])
    low, high = rewards if np.isfinite(rewards).all() else (means.min() - 1, means.max() + 1)
    arms, colour, images = np.arange(means.shape[1]), agent_line(name)["color"], []
    steps, regrets = [shot.step for shot in shots], [shot.truth.regret for shot in shots]
    with figure(8, 5.6) as canvas:
        raster = FigureCanvasAgg(canvas)
        (believed, counted), (compared, lost) = canvas.subplots(2, 2, width_ratios=(3, 2))
        for panel in (believed, counted, compared):
            panel.set(xlabel="arm", xlim=(-0.6, len(arms) - 0.4))
            panel.xaxis.get_major_locator().set_params(integer=True)
        truth = believed.bar(arms, 0, color=GREY, alpha=0.35, label="true mean")
        (dots,) = believed.plot(arms, 0 * arms, "o", color=colour)
        if np.isfinite(shots[-1].beliefs).any():
            dots.set_label("belief ± 2 standard errors")
        whiskers = believed.vlines(arms, 0, 0, color=colour)
        believed.set(ylabel="mean reward", ylim=(low - (high - low) / 4, high + (high - low) / 4))
        pulls = counted.bar(arms, 0, color=colour)
        counted.set(ylabel="pulls so far", ylim=(0, 1.05 * max(1, shots[-1].pulls.max())))
        (scores,) = compared.plot([], [], "D", color=colour, label="index or draw")
        (above,) = compared.plot([], [], "^", color=colour, label="off the scale", clip_on=False)
        (below,) = compared.plot([], [], "v", color=colour, clip_on=False)
        played = compared.axvline(
            math.nan, color=ORANGE, alpha=0.4, linewidth=9, label="arm played", zorder=1
        )
        bottom, top = _limits(shots)
        compared.set(ylabel="what the agent compared", ylim=(bottom, top))
        for panel in (believed, compared):
            panel.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
        (curve,) = lost.plot(steps, regrets, color=BLACK)
        lost.set(
            xlabel="step", ylabel="cumulative regret", xlim=(0, None), ylim=(min(0, *regrets), None)
        )
        for i, shot in enumerate(shots):
            for bar, height in zip([*truth, *pulls], [*shot.truth.means, *shot.pulls], strict=True):
                bar.set_height(height)
            mean, error = shot.beliefs
            dots.set_ydata(mean)
            ends = np.transpose([[arms, mean - 2 * error], [arms, mean + 2 * error]], (2, 0, 1))
            whiskers.set_segments(list(ends))
            scores.set_data(arms, shot.scores)
            above.set_data(arms, np.where(shot.scores > top, top, math.nan))
            below.set_data(arms, np.where(shot.scores < bottom, bottom, math.nan))
            played.set_xdata([math.nan if shot.action is None else shot.action] * 2)
            curve.set_data(steps[: i + 1], regrets[: i + 1])
            counted.set_title(f"{literal(name, 24)}, step {shot.step:,}")
            raster.draw()
            canvas.set_layout_engine("none")  # keep the first frame's layout
            images.append(np.array(raster.buffer_rgba())[:, :, :3])
    return Animation.of(images)


def _limits(shots: list[_Frame]) -> tuple[float, float]:
    """Round limits that hold 0, 1 and the finite scores, but for the wild ones of early frames."""
    scores = np.array([shot.scores for shot in shots[len(shots) // 4 :]])
    known = np.append(scores[np.isfinite(scores)], (0, 1))
    return math.floor(2 * known.min()) / 2 - 0.1, math.ceil(2 * known.max()) / 2 + 0.1
