"""A privacy guarantee as data, and as a sentence."""

import math
from dataclasses import dataclass

_MODELS = {
    "local": "local differential privacy",
    "central": "central differential privacy (a curator sees the raw data)",
    "shuffle": "shuffle differential privacy (a shuffler hides who sent what)",
    "secure": "differential privacy under secure aggregation (no server can read a report)",
    "joint": "joint differential privacy (a curator sees the raw data)",
}


@dataclass(frozen=True)
class Release:
    """`count` uses of one (ε, δ)-private mechanism on one channel of one person's data.

    `noise` and `parameter` say what more is known of the mechanism, for tighter composition:
    "laplace", "gaussian" with its μ, "krr" with its number of categories, or "any".
    """

    channel: str
    epsilon: float
    delta: float = 0.0
    count: int = 1
    noise: str = "any"
    parameter: float = 0.0


@dataclass(frozen=True)
class Guarantee:
    """What one episode reveals about one `unit` of data: a user, a row or a click.

    Neighbouring inputs replace that unit's data. `epsilon` and `delta` add up the releases.

    >>> print(Guarantee((Release("reward", 0.5),), trust="local"))
    Each user's reward has local differential privacy with ε = 0.5.
    """

    releases: tuple[Release, ...] = ()
    trust: str = "none"
    unit: str = "user"
    units_per_user: int = 1
    caveats: tuple[str, ...] = ()

    @property
    def epsilon(self) -> float:
        """Infinite if nothing is protected."""
        return math.fsum(r.epsilon * r.count for r in self.releases) if self.releases else math.inf

    @property
    def delta(self) -> float:
        return min(1.0, math.fsum(r.delta * r.count for r in self.releases))

    @property
    def total_epsilon(self) -> float:
        """The ε of a user who gives several units, as in cold start. Otherwise `epsilon`."""
        return self.epsilon * self.units_per_user

    @property
    def protects(self) -> str:
        """The channels: "reward", "observation", "reward and observation" or "nothing"."""
        channels = {r.channel for r in self.releases if r.epsilon < math.inf}
        return " and ".join(sorted(channels, reverse=True)) or "nothing"

    def __str__(self) -> str:
        if self.epsilon == math.inf:
            return " ".join(["No privacy guarantee: ε = ∞.", *self.caveats])
        level = f"ε = {_round_up(self.epsilon)}"
        if self.delta:
            level += f" and δ = {_round_up(self.delta)}"
        verb = "have" if " and " in self.protects else "has"
        model = _MODELS[self.trust]
        sentences = [f"Each {self.unit}'s {self.protects} {verb} {model} with {level}."]
        if self.units_per_user > 1:
            sentences.append(
                f"One user gives all {self.units_per_user:,} {self.unit}s, "
                f"for a total of ε = {_round_up(self.total_epsilon)}."
            )
        return " ".join([*sentences, *self.caveats])


def _round_up(value: float) -> str:
    """Four significant digits, never fewer than the truth."""
    if value == 0:
        return "0"
    step = 10.0 ** (math.floor(math.log10(value)) - 3)
    return f"{math.ceil(value / step - 1e-9) * step:g}"
