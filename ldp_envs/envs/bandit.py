"""`PrivateBandit-v0`."""

from collections.abc import Sequence

from ldp_envs.checks import check_number
from ldp_envs.envs.assembly import Noise, Privacy, Trust
from ldp_envs.envs.base import PrivateEnv
from ldp_envs.problems.arms import Arms
from ldp_envs.problems.env import ProblemEnv
from ldp_envs.problems.hard_arms import HardArms
from ldp_envs.problems.rivals import Rivals


class PrivateBandit(PrivateEnv):
    """K arms with private rewards; the observation sums up the releases so far.

    Under `trust="local"` each step releases one noisy reward. "central", "shuffle" and "secure"
    release sums of batches (`ldp_envs.wrappers`); `carrier` and `servers` are for "secure".
    """

    def __init__(
        self,
        *,
        means: Sequence[float] | None = None,
        n_arms: int | None = None,
        instance_seed: int | None = None,
        rewards: str = "bernoulli",
        rival: float | None = None,
        gap: float | None = None,
        drift: float = 0.0,
        switch_every: int | None = None,
        trust: Trust = "local",
        epsilon: float | None = None,
        delta: float | None = None,
        mechanism: Noise = None,
        carrier: str | None = None,
        servers: int | None = None,
        observation: str = "summary",
        horizon: int = 1000,
        render_mode: str | None = None,
    ) -> None:
        given = {"carrier": carrier, "servers": servers}
        secure = {name: value for name, value in given.items() if value is not None}
        if secure and trust != "secure":
            raise ValueError(f'only trust="secure" takes {" and ".join(secure)}, not {trust!r}')
        arms = means, n_arms, instance_seed, rewards, horizon
        easy = gap is None and switch_every is None and check_number("drift", drift, 0, 1) == 0
        if rival is None:
            problem = Arms(*arms) if easy else HardArms(*arms, gap, drift, switch_every)
        elif easy and means is None:
            problem = Rivals(n_arms, instance_seed, rewards, horizon, rival)
        else:
            raise ValueError(
                "rival draws the means, so it takes no means, gap, drift or switch_every"
            )
        privacy = Privacy(epsilon, delta, mechanism, trust, trust_arguments=secure)
        super().__init__(ProblemEnv(problem), privacy, render_mode, observation=observation)
