"""`register`: a user's problem as a Gymnasium id."""

import functools
import inspect
import math
from collections.abc import Callable

import gymnasium as gym

from ldp_envs.checks import MAX_HORIZON, check_count
from ldp_envs.core.data_use import UNDECLARED
from ldp_envs.core.problem import Problem
from ldp_envs.core.registry import part_name, unbound
from ldp_envs.envs.assembly import Noise, Privacy, Trust
from ldp_envs.envs.base import PrivateEnv
from ldp_envs.envs.vector import PrivateVectorEnv
from ldp_envs.problems.checked import CheckedEnv, check_built


def register(id: str, problem: Callable[..., Problem], **defaults: object) -> None:
    """Make a `Problem` subclass an id for `gym.make` and `gym.make_vec`.

    The id takes the class's own arguments, and `epsilon`, `delta`, `mechanism`, `trust`,
    `context_epsilon`, `horizon` and `render_mode`. Registering it again replaces it.

    Args:
        id: The name to give `gym.make`, such as "Coins-v0".
        problem: The class, and not an instance of it.
        defaults: Values for any of those arguments, where `gym.make` is given none.

    >>> class Sure(Problem):
    ...     def start(self, obs):
    ...         self.means[:] = 0, 1
    ...
    ...     def pull(self, action, obs):
    ...         return self.means[action]
    >>> register("Sure-v0", Sure, n_arms=2, horizon=100)
    >>> gym.make("Sure-v0", trust="central").feedback.form
    'batch'
    """
    if not isinstance(id, str):
        raise TypeError(f'the id comes first, as in register("Slots-v0", Slots); got {id!r}')
    entry = EntryPoint(problem)
    if id in gym.registry:
        if not isinstance(gym.registry[id].entry_point, EntryPoint):
            raise ValueError(f"the id {id!r} belongs to another environment; choose another")
        del gym.registry[id]
    gym.register(
        id,
        entry,
        vector_entry_point=functools.partial(PrivateVectorEnv, entry),
        order_enforce=False,
        disable_env_checker=True,
        kwargs=defaults,
    )


class EntryPoint:
    """What `gym.make` calls. It holds the class itself, so a pickled env needs no registry."""

    metadata = PrivateEnv.metadata

    def __init__(self, problem: Callable[..., Problem]) -> None:
        kind = unbound(problem)
        if not (isinstance(kind, type) and issubclass(kind, Problem)):
            raise TypeError(f"register takes a subclass of ldp_envs.Problem, got {problem!r}")
        self.problem, self.__doc__ = problem, kind.__doc__
        if taken := (self._own().keys() & self._shared().keys()) - {"horizon", "arguments"}:
            raise TypeError(
                f"{kind.__name__} must not take {' or '.join(sorted(taken))}: every id has an "
                "argument of that name, which never reaches the problem. Rename yours."
            )

    def __call__(
        self,
        *,
        epsilon: float | None = None,
        delta: float | None = None,
        mechanism: Noise = None,
        trust: Trust = "local",
        context_epsilon: float = math.inf,
        horizon: int | None = None,
        render_mode: str | None = None,
        **arguments: object,
    ) -> PrivateEnv:
        if horizon is not None:
            horizon = check_count("horizon", horizon, MAX_HORIZON)
            arguments |= {"horizon": horizon} if "horizon" in self._own() else {}
        problem = self.problem(**arguments)
        if horizon is not None and "horizon" not in arguments:
            _set_horizon(problem, horizon)
        privacy = Privacy(epsilon, delta, mechanism, trust, context_epsilon)
        return PrivateEnv(CheckedEnv(problem), privacy, render_mode)

    @property
    def __signature__(self) -> inspect.Signature:
        """The problem's arguments and the shared ones, as sweeps and `help` read them."""
        own, shared = self._own(), self._shared()
        both = [*own.values(), *(p for name, p in shared.items() if name not in own)]
        named = [p for p in both if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        others = [p for p in own.values() if p.kind is p.VAR_KEYWORD]
        return inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in named] + others)

    def _own(self) -> dict[str, inspect.Parameter]:
        return dict(inspect.signature(self.problem).parameters)

    def _shared(self) -> dict[str, inspect.Parameter]:
        return dict(inspect.signature(self.__call__).parameters)

    def __repr__(self) -> str:
        return f"EntryPoint({part_name(self.problem)})"


def _set_horizon(problem: Problem, horizon: int) -> None:
    """For a class that takes no `horizon` of its own."""
    check_built(problem)
    if horizon > problem.horizon and problem.data_use != UNDECLARED:
        raise ValueError(
            f"{type(problem).__name__} states its data_use for {problem.horizon:,} steps; "
            "give its __init__ an argument horizon to play more"
        )
    problem.horizon = horizon
