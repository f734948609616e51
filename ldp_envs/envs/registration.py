"""`register`: a problem, ours or a user's, as a Gymnasium id."""

import inspect
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import gymnasium as gym

from ldp_envs.checks import MAX_HORIZON, check_choice, check_count
from ldp_envs.core.data_use import UNDECLARED
from ldp_envs.core.problem import Problem
from ldp_envs.core.registry import part_name, unbound
from ldp_envs.envs.assembly import Noise, Privacy, Trust
from ldp_envs.envs.base import PrivateEnv
from ldp_envs.envs.specs import id_spec
from ldp_envs.envs.vector import VECTOR_ARGUMENTS, PrivateVectorEnv
from ldp_envs.problems.checked import CheckedEnv, check_built
from ldp_envs.problems.dataset import LabelledRows
from ldp_envs.problems.env import ProblemEnv
from ldp_envs.problems.funnel import Funnel, FunnelEnv
from ldp_envs.problems.logged import LoggedRows
from ldp_envs.usercode import is_ours

# Every id takes these too, but a problem that has an argument of the same name gets the value.
_IF_FREE = {"horizon": None, "carrier": None, "servers": None, "observation": "summary"}
_KEYWORD = inspect.Parameter.KEYWORD_ONLY


def register(id: str, problem: Callable[..., Problem], **defaults: object) -> None:
    """Make a `Problem` subclass an id for `gym.make` and `gym.make_vec`.

    The id takes the class's own arguments, and those of every id, such as `epsilon`. Registering
    it again replaces it.

    Args:
        id: The name to give `gym.make`, such as "Coins-v0".
        problem: The class, and not an instance of it. Or a function that builds the problem, with
            the class as its return annotation.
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
        holder = gym.registry[id].entry_point
        if not isinstance(holder, EntryPoint) or (is_ours(holder.kind) and not is_ours(entry.kind)):
            raise ValueError(f"the id {id!r} belongs to another environment; choose another")
        del gym.registry[id]
    # The envs check order and actions themselves, so gym.make need add no wrapper.
    gym.register(
        id,
        entry,
        vector_entry_point=VectorEntryPoint(entry),
        order_enforce=False,
        disable_env_checker=True,
        kwargs=defaults,
    )
    gym.registry[id] = id_spec(gym.registry[id])


def env_ids() -> list[str]:
    """Ours, and then the users'."""
    return [id for id, spec in gym.registry.items() if isinstance(spec.entry_point, EntryPoint)]


class EntryPoint:
    """What `gym.make` calls. It holds the problem itself, so a pickled env needs no registry."""

    metadata = PrivateEnv.metadata

    def __init__(self, problem: Callable[..., Problem]) -> None:
        self.problem, self.kind = problem, _class_of(problem)
        self.__doc__ = unbound(problem).__doc__
        if taken := _named(problem).keys() & _named(self.__call__).keys():
            raise TypeError(
                f"{part_name(problem)} must not take {' or '.join(sorted(taken))}: every id has an "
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
        render_mode: str | None = None,
        **arguments: Any,
    ) -> PrivateEnv:
        """The problem's own arguments go to it. These are for every id.

        Args:
            epsilon: The privacy of one release, 1 by default and at most 30. Smaller is more
                private, and `math.inf` turns privacy off.
            delta: Needed by `mechanism="gaussian"` and by `trust="shuffle"`.
            mechanism: A name or an instance; by default `"rr"`, randomised response.
            trust: Who sees raw rewards: "local", "central", "shuffle", "secure" or a class.
            carrier, servers: How secure trust adds up, as in `secure_sum`.
            context_epsilon: The privacy of a user's features, of which a step may have a million.
            observation: "summary", "unclipped" or "last", on an env with no context.
            horizon: The steps in an episode.
            render_mode: "ansi", "rgb_array" or "human", which show the 24 most played arms.
        """
        self.check_names(arguments)
        secure = {name: self._take(name, arguments) for name in ("carrier", "servers")}
        secure = {name: value for name, value in secure.items() if value is not None}
        observation = self._take("observation", arguments)
        problem = self._build(**arguments)
        raw = _raw_env(problem)
        privacy = Privacy(epsilon, delta, mechanism, trust, context_epsilon, secure)
        if not isinstance(problem, LabelledRows | LoggedRows):
            return PrivateEnv(raw, privacy, render_mode, observation=observation)
        env = PrivateEnv(raw, privacy, render_mode, problem.arm_names, observation)
        vars(env).update(problem.env_attributes)
        del problem.env_attributes  # a note may name the file, which a result's key must not hold
        return env

    def check_names(self, given: Iterable[str], also: Iterable[str] = ()) -> None:
        if not _open_ended(self.problem):
            known = [*_named(self), *also]
            for name in given:
                check_choice("argument", name, known)

    def _take(self, name: str, arguments: dict[str, Any]) -> Any:
        """Remove and return a shared argument, unless the problem has a claim to its name."""
        if name not in arguments or name in _named(self.problem) or _open_ended(self.problem):
            return _IF_FREE[name]
        return arguments.pop(name)

    def _build(self, /, horizon: int | None = None, **arguments: object) -> Problem:
        if horizon is not None:
            horizon = check_count("horizon", horizon, MAX_HORIZON)
            arguments |= {"horizon": horizon} if "horizon" in _named(self.problem) else {}
        problem = self.problem(**arguments)
        check_built(problem)
        if horizon is not None and "horizon" not in arguments:
            _set_horizon(problem, horizon)
        return problem

    @property
    def __signature__(self) -> inspect.Signature:
        """The problem's arguments and the shared ones, as sweeps and `help` read them."""
        named = _named(self.problem) | _named(self.__call__)
        for name, default in _IF_FREE.items():
            named.setdefault(name, inspect.Parameter(name, _KEYWORD, default=default))
        return inspect.Signature([*named.values(), *_open_ended(self.problem)])

    def __eq__(self, other: object) -> bool:
        """So that a spec equals its copy."""
        return isinstance(other, EntryPoint) and self.problem == other.problem

    def __hash__(self) -> int:
        return hash(self.problem)

    def __repr__(self) -> str:
        return f"EntryPoint({part_name(self.problem)})"


@dataclass(frozen=True)
class VectorEntryPoint:
    """What `gym.make_vec` calls."""

    single: EntryPoint

    def __call__(self, num_envs: int = 1, **arguments: Any) -> PrivateVectorEnv:
        self.single.check_names(arguments, also=VECTOR_ARGUMENTS)
        return PrivateVectorEnv(self.single, num_envs, **arguments)


def _raw_env(problem: Problem) -> ProblemEnv:
    if isinstance(problem, Funnel):
        return FunnelEnv(problem)
    return ProblemEnv(problem) if is_ours(type(problem)) else CheckedEnv(problem)


def _class_of(problem: Callable[..., Problem]) -> type[Problem]:
    kind: object = unbound(problem)
    if inspect.isfunction(kind):
        returned = kind.__annotations__.get("return")
        kind = kind.__globals__.get(returned) if isinstance(returned, str) else returned
    if not (isinstance(kind, type) and issubclass(kind, Problem)):
        raise TypeError(
            "register takes a subclass of ldp_envs.Problem, or a function with one as its return "
            f"annotation; got {problem!r}"
        )
    return kind


def _named(function: Callable[..., object]) -> dict[str, inspect.Parameter]:
    """Its parameters as keywords, without `*args` and `**kwargs`."""
    every = inspect.signature(function).parameters.values()
    named = [p for p in every if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    return {p.name: p.replace(kind=_KEYWORD) for p in named}


def _open_ended(function: Callable[..., object]) -> list[inspect.Parameter]:
    """Its `**kwargs`, if it has them."""
    return [p for p in inspect.signature(function).parameters.values() if p.kind is p.VAR_KEYWORD]


def _set_horizon(problem: Problem, horizon: int) -> None:
    """For a class that takes no `horizon` of its own."""
    if horizon > problem.horizon and problem.data_use != UNDECLARED:
        raise ValueError(
            f"{type(problem).__name__} states its data_use for {problem.horizon:,} steps; "
            "give its __init__ an argument horizon to play more"
        )
    problem.horizon = horizon
