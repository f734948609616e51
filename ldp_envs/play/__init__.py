"""Plays an agent on an env. Whatever plays, from `evaluate` to the auditor, calls `play_episodes`.

In reading order:

    agents           finds an agent by its name
    pairing          `pair` checks that it can play the env, and settles the engine
    episodes         `play_episodes`
    interpreted      its interpreted form
    watchers         what is recorded of an episode, at `checkpoints` or after every step
    compiled_loop    the compiled form, which `compiled_player` runs; `long_jobs` tunes it
    evaluation       `evaluate`, which gives a `result`, with any `measures`
    identification   `identify`
    tuning           `tune`
    plotting         `plot`, from `frames`, through `drawing` and `outliers`, with `intervals`

`comparison` tests two results, `floor` is a yardstick for noised contexts and `optimum` one for two
arms, and `lockstep` hands a trained policy all its seeds at once through the vector env.
"""

from ldp_envs.play.agents import (
    Factory,
    agent_name,
    check_parameters,
    checked_agent,
    find_agent,
    installed_agents,
    with_parameters,
)
from ldp_envs.play.checkpoints import USUAL, Checkpoints, check_checkpoints, checkpoint_steps
from ldp_envs.play.comparison import Difference, compare
from ldp_envs.play.drawing import NO_PRIVACY, draw_finals, draw_over_time, in_order, level_text
from ldp_envs.play.episodes import play_episodes
from ldp_envs.play.evaluation import evaluate, measure_regret, seed_list
from ldp_envs.play.floor import TrueParameters, floor_per_step, has_floor
from ldp_envs.play.frames import Level, long_form
from ldp_envs.play.identification import Identification, check_identifies, identify
from ldp_envs.play.intervals import (
    confidence_margin,
    final_texts,
    mean_with_band,
    ratio_with_interval,
    regret_decimals,
    regret_text,
)
from ldp_envs.play.lockstep import Policy
from ldp_envs.play.measures import Measure, check_measures
from ldp_envs.play.optimum import optimal_regret, optimal_thresholds
from ldp_envs.play.outliers import HEADROOM, far_above, name_lines_above, plain_log_ticks
from ldp_envs.play.pairing import Pairing, count_episodes, count_steps, pair
from ldp_envs.play.plotting import plot
from ldp_envs.play.result import Result
from ldp_envs.play.tuning import FIRST_TUNING_SEED, at_edge, check_grid, combinations, tune
from ldp_envs.play.watchers import Watcher
