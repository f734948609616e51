"""What many releases about one person cost together: basic composition, and tight."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ldp_envs.accounting import losses
from ldp_envs.accounting.concentrated import zcdp_epsilon
from ldp_envs.accounting.gaussian import gaussian_deltas
from ldp_envs.accounting.margin import MARGIN, allow_for_margin_in_delta
from ldp_envs.checks import check_choice, check_count, check_delta, check_number

ROUNDING = 1 + 1e-12  # three times 0.1 is a little over 0.3 in floating point
RHO_DELTA = 1e-6  # the δ at which a level given as ρ is quoted as an ε


@dataclass(frozen=True)
class Release:
    """The privacy cost of `count` uses of one (ε, δ)-private mechanism on one person's data.

    Attributes:
        channel: What gets the noise: "reward", "observation" or "reward and observation".
        epsilon: The ε of one use.
        delta: The δ of one use.
        count: The number of uses.
        noise: What more is known of the mechanism, for tighter composition: "laplace", "gaussian",
            "krr" (randomised response), "zcdp" (zero-concentrated privacy), "continuous" for other
            noise that is private only on real numbers, or "any".
        parameter: For "gaussian", μ, the sensitivity over the noise's standard deviation. For
            "krr", the number of categories. For "zcdp", ρ.
        draws: How many draws of `mechanisms.GridNoise` the data reaches in one use, if `noise`
            describes them. Each costs 3e-7, which `epsilon` includes and `parameter` does not.
    """

    channel: str
    epsilon: float
    delta: float = 0.0
    count: int = 1
    noise: str = "any"
    parameter: float = 0.0
    draws: int = 0

    def __post_init__(self) -> None:
        if self.epsilon != math.inf:
            check_number("epsilon", self.epsilon, 0)
        check_number("delta", self.delta, 0, 1)
        object.__setattr__(self, "count", check_count("count", self.count))
        object.__setattr__(self, "draws", check_count("draws", self.draws, least=0))
        check_choice(
            "noise", self.noise, ("any", "laplace", "gaussian", "krr", "zcdp", "continuous")
        )
        if self.noise == "krr":
            check_count("the number of categories", self.parameter)
        if self.noise == "gaussian" and not self.parameter > 0:
            raise ValueError(f"Gaussian noise needs its μ as parameter, got {self.parameter!r}")
        if self.noise == "zcdp" and not self.parameter > 0:
            raise ValueError(f"zCDP needs its ρ as parameter, got {self.parameter!r}")

    @classmethod
    def from_rho(
        cls,
        channel: str,
        rho: float,
        delta: float = RHO_DELTA,
        count: int = 1,
        *,
        gaussian: bool = False,
        draws: int = 0,
    ) -> "Release":
        """`count` uses of a ρ-zCDP mechanism, with the ε that this implies at `delta`.

        Say `gaussian=True` if all that it releases follows from Gaussian noise on values of bounded
        sensitivity. The ε is then exact, and smaller.

        >>> Release.from_rho("reward", 0.5, gaussian=True).epsilon
        4.88656
        """
        delta = check_delta(delta, "converting ρ to ε")
        if rho == math.inf:
            return cls(channel, math.inf, count=count)
        rho = check_number("rho", rho, 1e-18, 1e12)
        noise, parameter = ("gaussian", math.sqrt(2 * rho)) if gaussian else ("zcdp", rho)
        one = cls(channel, 0.0, 1.0, 1, noise, parameter, draws)  # δ = 1 claims nothing
        return replace(one, epsilon=compose([one], delta), delta=delta, count=count)

    @property
    def continuous(self) -> bool:
        """Whether the low bits of a float may tell more than the level allows."""
        return self.noise in ("laplace", "gaussian", "continuous") and not self.draws

    @property
    def rho(self) -> float:
        """The zCDP level of one use, which is μ²/2 for Gaussian noise, and ε²/2 if δ = 0.

        It is infinite otherwise, since (ε, δ) alone implies no ρ.
        """
        if self.noise == "zcdp":
            return self.parameter
        if self.noise == "gaussian":
            return self.parameter * self.parameter / 2
        return math.inf if self.delta else self.epsilon * self.epsilon / 2


def add_up(releases: Sequence[Release]) -> tuple[float, float]:
    """Basic composition: the sum of the εs and the sum of the δs."""
    delta = math.fsum(r.delta * r.count for r in releases)
    return math.fsum(r.epsilon * r.count for r in releases), min(1.0, delta)


def total_rho(releases: Sequence[Release]) -> float:
    return math.fsum(r.rho * r.count for r in releases)


def compose(releases: Iterable[Release], delta: float) -> float:
    """The least ε for which all the releases together are (ε, δ)-private; inf if there is none.

    Each release may depend on those before it, but their number and levels are fixed beforehand.
    The result is rounded up to six digits, and is never above that of basic composition.

    >>> compose([Release("reward", 0.1, count=100)], delta=1e-5)
    4.3068
    """
    releases, delta = tuple(releases), check_number("delta", delta, 0, 1)
    summed, summed_delta = add_up(releases)
    basic = summed if summed_delta <= delta * ROUNDING else math.inf
    # Compose the noise as it is in real numbers, and then pay the margin of every draw.
    draws = sum(r.draws * r.count for r in releases)
    delta = allow_for_margin_in_delta(delta, draws)
    if summed == math.inf or delta == 0:
        return basic
    releases = tuple(replace(r, epsilon=max(r.epsilon - MARGIN * r.draws, 0)) for r in releases)
    # Gaussian releases make one Gaussian release (Dong, Roth and Su, JRSS B 2022).
    mu = math.sqrt(math.fsum(r.parameter**2 * r.count for r in releases if r.noise == "gaussian"))
    total = _losses([r for r in releases if r.noise != "gaussian"], delta)
    least, rho = _least_epsilon(total, mu, delta), total_rho(releases)
    if any(r.noise == "zcdp" for r in releases) and rho < math.inf and delta < 1:
        least = min(least, zcdp_epsilon(rho, delta))
    return min(basic, round_up(least + MARGIN * draws, digits=6))


def round_up(value: float, digits: int) -> float:
    """To so many significant digits, never below the truth."""
    if value in (0, math.inf):
        return value
    step = 10.0 ** (math.floor(math.log10(value)) + 1 - digits)
    return float(f"{math.ceil(value / step - 1e-9) * step:.{digits}g}")


def _losses(releases: list[Release], delta: float) -> losses.Losses:
    counts: Counter[Release] = Counter()
    for release in releases:
        counts[replace(release, channel="", count=1)] += release.count
    negligible = 1e-9 * delta / max(counts.total(), 1)
    total = losses.Losses(np.zeros(1), np.ones(1))
    for release, count in counts.items():
        if release.noise == "laplace" and release.epsilon and not release.delta:
            one = losses.laplace_losses(release.epsilon)
        else:
            categories = max(release.parameter, 2) if release.noise == "krr" else 2
            one = losses.response_losses(release.epsilon, release.delta, categories)
        unit = release.epsilon or 1.0
        total = losses.add(total, losses.repeat(one, count, unit, negligible), unit, negligible)
    return total


def _least_epsilon(total: losses.Losses, mu: float, delta: float) -> float:
    """For these losses plus those of Gaussian noise with parameter μ, which may be 0."""
    if total.infinite > delta:
        return math.inf
    if mu and len(total.values) > 2 * losses.GRID and (width := np.ptp(total.values)):
        total = losses.on_grid(total, width / losses.GRID)

    def private(epsilon: float) -> bool:
        left = epsilon - total.values
        deltas = gaussian_deltas(mu, left) if mu else -np.expm1(np.minimum(left, 0))
        return bool(total.infinite + total.chances @ deltas <= delta)

    if private(0.0):
        return 0.0
    too_small, enough = 0.0, max(float(total.values.max()), 0.0) + mu * (mu / 2 + 40)
    for _ in range(50):  # bisection, because it can return the end that is known to be private
        middle = (too_small + enough) / 2
        too_small, enough = (too_small, middle) if private(middle) else (middle, enough)
    return enough
