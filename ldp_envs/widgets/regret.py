"""`explore`: regret under sliders for ε, the gap and the trust model."""

import base64
import functools
import html
import itertools
import math

import gymnasium as gym

from ldp_envs._style import BLACK, BLUE, agent_line, figure
from ldp_envs.checks import check_choice, check_epsilon, check_number, import_extra
from ldp_envs.play import Result, draw_over_time, evaluate, level_text, plain_log_ticks, regret_text
from ldp_envs.reports.formats import png
from ldp_envs.widgets.view import View, slider

EPSILONS = (0.1, 0.2, 0.5, 1.0, 2.0, 4.0, math.inf)
GAPS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
# From the least trust to the most. All but the first release batches, which need their own agent.
AGENTS = {"local": "thompson", "shuffle": "dp-klucb", "secure": "dp-klucb", "central": "dp-klucb"}
_HORIZON, _SEEDS, _DELTA = 5000, 50, 1e-6


def explore(epsilon: float = 1.0, gap: float = 0.2, trust: str = "local") -> View:
    """Sliders for ε, the gap and the trust model, over a picture of regret on two arms.

    Make the call a cell's last line. It compiles all that the sliders need, so they never wait.
    The arguments say where the sliders start.

    Args:
        epsilon: The privacy level.
        gap: By how much the better arm's chance of a click leads.
        trust: "local", "shuffle", "secure" or "central".
    """
    widgets = import_extra("ipywidgets", "teach")
    sliders = [
        slider("ε", EPSILONS, check_epsilon(epsilon, allow_inf=True)),
        slider("gap", GAPS, check_number("gap", gap, 0.01, 1)),
        slider("trust", AGENTS, check_choice("trust", trust, AGENTS)),
    ]
    picture = widgets.Image(format="png", layout={"width": "100%", "max_width": "44em"})
    words = widgets.HTML()

    def redraw(_change: object = None) -> None:
        setting = [each.value for each in sliders]
        picture.value, words.value = _picture(*setting), _words(*setting)

    redraw()
    # This compiles each loop, and calibrates the shuffler's noise for each ε.
    for stop, model in itertools.product(EPSILONS, AGENTS):
        evaluate(_env(stop, gap, model), AGENTS[model], seeds=1)
    for stop, model in itertools.product(GAPS, AGENTS):
        _without_privacy(stop, model)
    for each in sliders:
        each.observe(redraw, "value")
    source = f"data:image/png;base64,{base64.b64encode(picture.value).decode()}"
    still = (
        f'<div><img src="{source}" alt="Regret against time" style="width: 100%; max-width: 44em">'
        f"{words.value}<p><em>In a running notebook, sliders set ε, the gap and the trust model."
        "</em></p></div>"
    )
    return View(widgets.VBox([*sliders, picture, words]), still)


def _env(epsilon: float, gap: float, trust: str) -> gym.Env:
    return gym.make(
        "PrivateBandit-v0",
        n_arms=2,
        gap=gap,
        horizon=_HORIZON,
        epsilon=epsilon,
        delta=_DELTA,
        trust=trust,
    )


@functools.cache
def _played(epsilon: float, gap: float, trust: str) -> Result:
    return evaluate(_env(epsilon, gap, trust), AGENTS[trust], _SEEDS, checkpoints="log")


def _without_privacy(gap: float, trust: str) -> Result:
    """Without noise, the trust models that release batches all play alike."""
    return _played(math.inf, gap, "local" if trust == "local" else "central")


def _picture(epsilon: float, gap: float, trust: str) -> bytes:
    """Its frame and its limits are the same for every setting."""
    private, plain = _played(epsilon, gap, trust), _without_privacy(gap, trust)
    lines = [
        (private, {"color": BLUE, "label": f"ε = {level_text(epsilon)}"}),
        (plain, {"color": BLACK, "linestyle": "--", "label": "no privacy"}),
    ]
    with figure(6, 3.6) as canvas:
        canvas.set_layout_engine("none")
        axes = canvas.add_axes((0.13, 0.13, 0.84, 0.78), yscale="log")
        for result, line in lines:
            draw_over_time(axes, result.steps, result.regret, line)
        axes.plot(plain.steps, gap / 2 * plain.steps, **agent_line("uniform"), label="random play")
        axes.set(xlim=(0, _HORIZON), ylim=(1, 3000), ylabel="regret (logarithmic scale)")
        axes.set_title(f"{AGENTS[trust]} under {trust} trust, with a gap of {gap:g}")
        plain_log_ticks(axes.yaxis)
        axes.legend(loc="lower right", ncols=3, fontsize="small", frameon=True, edgecolor="none")
        return png(canvas)


def _words(epsilon: float, gap: float, trust: str) -> str:
    private, plain = _played(epsilon, gap, trust), _without_privacy(gap, trust)
    own, other = (regret_text(each.mean[-1], each.margin[-1]) for each in (private, plain))
    return (
        f'<p style="line-height: 1.5">Regret after {_HORIZON:,} steps is <b>{own}</b>, against '
        f"{other} without privacy (the mean of {_SEEDS} runs, with its 95% interval).<br>"
        f"{html.escape(str(private.guarantee))}</p>"
    )
