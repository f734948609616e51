"""A privacy guarantee as data, and as a sentence."""

import html
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ldp_envs.accounting.composition import Release, add_up, compose, round_up, total_rho
from ldp_envs.checks import check_count

_MODELS = {
    "none": "differential privacy",
    "local": "local differential privacy",
    "central": "central differential privacy (a curator sees the raw data)",
    "shuffle": "shuffle differential privacy (a shuffler hides who sent what)",
    "secure": "differential privacy under secure aggregation (no server can read a report)",
    "joint": "joint differential privacy (a curator sees the raw data)",
}
REAL_NUMBERS = (
    "This holds for real numbers: floats' low bits can tell more, unless the noise comes from "
    "GridNoise."
)
STEP = "step"  # the unit where it is not known whose data the steps hold


@dataclass(frozen=True)
class Guarantee:
    """What one episode reveals about one `unit` of data. It is shown as a sentence.

    It bounds the effect of replacing that unit's data by any other. `epsilon` and `delta` add up
    the releases, and `epsilon_at` composes them tightly. `Guarantee()` promises nothing.

    Attributes:
        releases: The noisy outputs that depend on one unit, each as an `accounting.Release`.
        trust: Who sees raw data: "local" (nobody), "central", "shuffle", "secure" or "joint".
            It is "none" without privacy.
        unit: What is protected: a "user", a "row", a "click" or a "step".
        units_per_user: How many units one person gives; infinite if no bound is known.
        caveats: Sentences that say what the guarantee assumes or leaves open.

    >>> print(Guarantee((Release("reward", 0.5),), trust="local"))
    Each user's reward has local differential privacy with ε = 0.5.
    """

    releases: tuple[Release, ...] = ()
    trust: str = "none"
    unit: str = "user"
    units_per_user: float = 1
    caveats: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        releases = tuple(self.releases) if isinstance(self.releases, Iterable) else (self.releases,)
        if not all(isinstance(release, Release) for release in releases):
            raise TypeError(f"releases must be a list of accounting.Release, got {self.releases!r}")
        object.__setattr__(self, "releases", releases)
        if self.units_per_user != math.inf:
            units = check_count("units_per_user", self.units_per_user)
            object.__setattr__(self, "units_per_user", units)
        caveats = (self.caveats,) if isinstance(self.caveats, str) else tuple(self.caveats)
        if any(release.continuous for release in self.releases) and self.epsilon < math.inf:
            caveats = (REAL_NUMBERS, *caveats)
        object.__setattr__(self, "caveats", tuple(dict.fromkeys(caveats)))

    @property
    def epsilon(self) -> float:
        """The sum of the releases' ε. It is infinite if nothing is protected."""
        return add_up(self.releases)[0] if self.releases else math.inf

    @property
    def delta(self) -> float:
        """The δ that goes with `epsilon`."""
        return add_up(self.releases)[1]

    @property
    def rho(self) -> float:
        """The level of zero-concentrated privacy (zCDP), or infinity if none is known to hold."""
        return total_rho(self.releases) if self.releases else math.inf

    @property
    def total_epsilon(self) -> float:
        """The ε of a user who gives several units, such as clicks or steps. Otherwise `epsilon`."""
        return self.per_user().epsilon

    @property
    def protects(self) -> str:
        """One of "reward", "observation", "reward and observation" and "nothing"."""
        channels = {r.channel for r in self.releases if r.epsilon < math.inf}
        return " and ".join(sorted(channels, reverse=True)) or "nothing"

    def epsilon_at(self, delta: float) -> float:
        """Tight composition: the least ε that holds with this δ.

        >>> each = Guarantee((Release("reward", 0.1),), trust="local")
        >>> each.repeated(100).epsilon, each.repeated(100).epsilon_at(1e-5)
        (10.0, 4.3068)
        """
        tight = compose(self.releases, delta)
        return tight if self.releases else math.inf

    def repeated(self, times: int) -> "Guarantee":
        """The guarantee of one who takes part `times` times, in one episode or in several.

        Under local trust each time is a release of its own. Otherwise they may all enter one noisy
        sum, which is no composition: group privacy gives kε, δ(1 + e^ε + ... + e^((k − 1)ε)) and
        k²ρ.
        """
        times = check_count("times", times)
        if self.trust == "local" or times == 1 or self.epsilon == math.inf:
            releases = tuple(replace(r, count=r.count * times) for r in self.releases)
            return replace(self, releases=releases)
        epsilon, delta = times * self.epsilon, self.delta
        if delta and epsilon < 700:
            delta *= math.expm1(epsilon) / math.expm1(self.epsilon) if epsilon else times
        elif delta:
            delta = 1.0
        group, rho = Release(self.protects, epsilon, min(delta, 1.0)), times**2 * self.rho
        draws = times * sum(r.draws * r.count for r in self.releases)
        if all(r.noise == "gaussian" for r in self.releases):
            group = replace(group, noise="gaussian", parameter=math.sqrt(2 * rho), draws=draws)
        elif delta and rho < math.inf:
            group = replace(group, noise="zcdp", parameter=rho, draws=draws)
        return replace(self, releases=(group,))

    def per_user(self) -> "Guarantee":
        """The guarantee for all the units that one user gives."""
        if self.units_per_user == math.inf:
            return Guarantee()
        if self.units_per_user == 1 and self.unit != STEP:
            return self
        total = self._over_steps if self.unit == STEP else self.repeated
        return replace(total(int(self.units_per_user)), unit="user", units_per_user=1)

    def _over_steps(self, steps: int) -> "Guarantee":
        """Given this for each step, all that so many steps and the reset before them release."""
        if self.trust != "local":  # group privacy cannot count the channels apart
            times = steps + any("observation" in r.channel for r in self.releases)
            return self.repeated(times) if times else Guarantee()
        first = tuple(r for r in self.releases if r.channel == "observation")
        return replace(self, releases=first + (self.repeated(steps).releases if steps else ()))

    def __str__(self) -> str:
        if self.epsilon == math.inf:
            reasons = (caveat for caveat in self.caveats if caveat != REAL_NUMBERS)
            return " ".join(["No privacy guarantee: ε = ∞.", *reasons])
        verb = "have" if " and " in self.protects else "has"
        model = _MODELS.get(self.trust, f"differential privacy under {self.trust} trust")
        sentences = [f"Each {self.unit}'s {self.protects} {verb} {model} with {self._level()}."]
        if self.delta and self.rho < math.inf:
            sentences.append(f"In zero-concentrated terms, ρ = {level_text(self.rho)}.")
        if self.units_per_user == math.inf:
            sentences.append(f"One user may give any number of {self.unit}s, at no bounded total.")
        elif self.units_per_user > 1:
            gives = "may give" if self.unit == STEP else "gives"
            sentences.append(
                f"One user {gives} all {self.units_per_user:,} {self.unit}s, "
                f"for a total of {self.per_user()._level()}."
            )
        return " ".join([*sentences, *self.caveats])

    def _repr_mimebundle_(self, **_options: object) -> dict[str, str]:
        """What a notebook shows. The classes keep MathJax from reading dollars as mathematics."""
        paragraph = f'<p class="tex2jax_ignore mathjax_ignore">{html.escape(str(self))}</p>'
        return {"text/plain": str(self), "text/html": paragraph}

    def _level(self) -> str:
        level = f"ε = {level_text(self.epsilon)}"
        return f"{level} and δ = {level_text(self.delta)}" if self.delta else level


def level_text(value: float) -> str:
    """An ε, δ or ρ to four digits, never below the truth."""
    return f"{round_up(value, digits=4):g}"
