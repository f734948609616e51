"""Plays every agent on every env of a grid, and only what the store lacks.

In reading order:

    settings  `parse_sweep`, which gives a `Sweep` of `choices`; `toml_file`, `vary` and
              `env_lookup` serve it
    running   `run_sweep`
    grid      its cells: one agent on one env, with the key of its results; see also `own_noise`
    schedule  cuts each cell into pieces by their `costs`, and hands them to workers
    forecast  tells the user how long they will take
"""

from ldp_envs.sweeps.choices import entry_point_of
from ldp_envs.sweeps.grid import Cell, arms_of, build_cells
from ldp_envs.sweeps.running import RunOptions, run_sweep
from ldp_envs.sweeps.settings import LOG_ENV, Sweep, env_tables, parse_sweep, table_env
from ldp_envs.sweeps.toml_file import read_settings
from ldp_envs.sweeps.vary import check_vary
