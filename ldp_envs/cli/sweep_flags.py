"""The flags that say what to play, and the `Sweep` that they stand for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ldp_envs.cli.options import items, parse_assignments, parse_count, parse_epsilon
from ldp_envs.cli.table_flags import TableFlags
from ldp_envs.datasets import BUNDLED
from ldp_envs.sweeps import (
    LOG_ENV,
    Sweep,
    check_vary,
    env_tables,
    parse_sweep,
    read_settings,
    table_env,
)
from ldp_envs.wrappers.trust import TRUST_MODELS

Many = list[str] | None  # with commas, or by repeating the option

# Shuffled, or an agent that never leaves arm 0 would have no regret.
_FIRST_RUN_ARMS = {"means": [0.75, 0.625, 0.5, 0.375, 0.25], "shuffle": True}
_FIRST_RUN_HORIZON = 20_000
_TABLES = {".arff", ".csv", ".gz", ".parquet", ".tsv", ".xls", ".xlsx", ".zip"}
_CHOOSE_THE_ARMS = {"means", "n_arms", "instance_seed", "gap", "rival"}


@dataclass(frozen=True)
class SweepFlags:
    file: Annotated[Path | None, Argument(help="A sweep in TOML; options override it.")] = None
    envs: Annotated[Many, Option("--env", help="An id from `ldp-envs list`, or module:Id.")] = None
    agents: Annotated[Many, Option(help="Names, module:Class or model.zip, with commas.")] = None
    epsilon: Annotated[Many, Option(help="With commas; inf is no privacy.")] = None
    trust: Annotated[Many, Option(help="Any of local,central,shuffle,secure, or module:Class.")] = (
        None
    )
    mechanism: Annotated[str | None, Option(help="A name or module:Class.")] = None
    delta: Annotated[float | None, Option(help="For Gaussian noise and shuffling.")] = None
    horizon: Annotated[str | None, Option(help="The most steps in an episode.", metavar="N")] = None
    seeds: Annotated[int | None, Option(help="Runs of each agent; 100 by default.")] = None
    assignments: Annotated[
        list[str] | None, Option("--set", help="An env argument.", metavar="NAME=VALUE")
    ] = None

    def to_sweep(
        self,
        table: TableFlags,
        usual_epsilons: Sequence[float],
        usual_agents: Sequence[str] = (),
        usual_horizon: int | None = None,
        **more: object,
    ) -> Sweep:
        """The flags win over the file, and the file over the command's usual settings.

        Args:
            usual_epsilons: For a sweep with no file.
            usual_horizon: For every env but a log, whose rows settle its own.
            more: Settings from the command's own flags, where None is one that was not given.
        """
        given = {name: v for name, v in (self._settings() | more).items() if v is not None}
        ids, about_table = items(self.envs or []), table.arguments()
        arguments = parse_assignments(self.assignments or []) | about_table
        if table.data is not None:
            ids = ids or [table_env(arguments)]
        elif about_table and not (self.file or ids):
            raise ValueError(f"--{next(iter(about_table))} needs --data")
        for name in given.keys() & arguments.keys():
            raise ValueError(f"give --{name} or --set {name}, not both")

        settings = self._read_file()
        if usual_agents:
            settings.setdefault("agents", list(usual_agents))
        if ids:
            settings["envs"] = ids
        elif not self.file:
            settings["envs"] = [{} if arguments.keys() & _CHOOSE_THE_ARMS else _FIRST_RUN_ARMS]
            settings.setdefault("horizon", usual_horizon or _FIRST_RUN_HORIZON)
        settings["envs"] = [  # the flags win over each env's own values too
            {name: value for name, value in env.items() if name not in given} | arguments
            for env in env_tables(settings)
        ]
        settings |= given
        for env in settings["envs"] if usual_horizon else ():
            axes = check_vary(settings.get("vary", {})) | check_vary(env.get("vary", {}))
            if env["id"] != LOG_ENV and "horizon" not in {*settings, *axes}:
                env.setdefault("horizon", usual_horizon)
        return parse_sweep(settings, [None] if self.file else usual_epsilons)

    def _read_file(self) -> dict[str, Any]:
        """A word that stands alone is taken for the file, so the usual slips end up here."""
        if self.file is None:
            return {}
        file, lists = self.file.expanduser(), {"--env": self.envs, "--agents": self.agents}
        lists |= {"--epsilon": self.epsilon, "--trust": self.trust}
        if file.suffix.lower() in _TABLES or (str(file) in BUNDLED and not file.exists()):
            raise ValueError(
                f"{file} is a table, and not a sweep in TOML; give it as --data {file}"
            )
        if not file.exists() and file.suffix.lower() != ".toml" and any(lists.values()):
            flag = _list_of(str(file), [flag for flag, given in lists.items() if given])
            joined = ",".join([*items(lists[flag] or []), str(file)])
            raise ValueError(f"there is no file {file}; lists take commas, as in {flag} {joined}")
        return read_settings(file)

    def _settings(self) -> dict[str, object]:
        """Under their names in a sweep's file."""
        return {
            "agents": items(self.agents) if self.agents else None,
            "epsilon": [*map(parse_epsilon, items(self.epsilon))] if self.epsilon else None,
            "trust": items(self.trust) if self.trust else None,
            "mechanism": self.mechanism,
            "delta": self.delta,
            "horizon": None if self.horizon is None else parse_count(self.horizon),
            "seeds": self.seeds,
        }


def _list_of(word: str, flags: Sequence[str]) -> str:
    """Which of the flags that take lists this stray word was likely meant for."""
    likely = "--agents"
    if isinstance(parse_epsilon(word), int | float):
        likely = "--epsilon"
    elif word in TRUST_MODELS:
        likely = "--trust"
    elif "-v" in word:
        likely = "--env"
    return likely if likely in flags else flags[0]
