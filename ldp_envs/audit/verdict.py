"""The statistical test that every audit shares, and its result.

1. A short pilot of each trial picks the one that leaks most.
2. That trial is drawn afresh. The first half of the draws chooses an event.
3. The second half counts it. Nothing before depended on these draws, so one pair of
   Clopper-Pearson intervals bounds the false alarms, however many events were tried.

The two secrets take turns in a random order, so that nothing else, such as the time of day or what
a wrapper remembers, goes with one of them.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from ldp_envs.audit.claim import Claim
from ldp_envs.audit.events import find_event
from ldp_envs.audit.records import Fields, as_table, low_bits
from ldp_envs.checks import check_count, check_flag, check_number
from ldp_envs.core.streams import Stream

DRAWS = 130_000
FALSE_ALARM = 1e-6
FAR = 1e9  # a secret outside any sensible range: clipping makes it the end of the range
_PILOT_ERROR = 0.05


class Trial(NamedTuple):
    """Two neighbouring inputs. `draw(order, seed)` samples what is seen under each of `order`.

    `order` holds 0 for the first secret and 1 for the second.
    """

    secrets: tuple[Any, Any]
    draw: Callable[[np.ndarray, int], Fields]
    place: str = "the input"
    slowness: int = 1  # a slow trial gets this many times fewer draws
    setting: str = ""  # a note on what else it fixes

    def with_low_bits(self) -> "Trial":
        def draw(order: np.ndarray, seed: int) -> Fields:
            fields = self.draw(order, seed)
            return fields | low_bits(fields)

        return self._replace(draw=draw)

    def sample(self, count: int, rng: np.random.Generator) -> tuple[list[str], np.ndarray]:
        """`count` draws for each secret, as `as_table` gives them. Each half is shuffled apart."""
        halves = count // 2, count - count // 2
        order = np.concatenate([rng.permutation(np.repeat([0, 1], size)) for size in halves])
        return as_table(self.draw(order, int(rng.integers(2**30))), order)


@dataclass(frozen=True)
class Audit:
    """What an audit found. `violated=False` does not mean private: only that no leak was found.

    Attributes:
        violated: Whether the claim is false, with a chance of error of at most `false_alarm`.
        epsilon_lower_bound: The true ε at the claimed δ is at least this, with the same chance.
        epsilon: The claimed ε.
        delta: The claimed δ.
        event: What told the secrets apart best.
        secrets: The two secrets, first the one under which the event is likelier.
        place: Where the secret was.
        hits: How often the event happened under each, in `draws` draws that did not choose it.
        mu_lower_bound: The bound on the Gaussian parameter, if that is what was audited. The
            bound on ε is then that of Gaussian noise with this μ.
        notes: What else was noticed.
    """

    violated: bool
    epsilon_lower_bound: float
    epsilon: float
    delta: float
    false_alarm: float
    event: str
    secrets: tuple[Any, Any]
    place: str
    hits: tuple[int, int]
    draws: int
    mu_lower_bound: float | None = None
    notes: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        raise TypeError("an audit is neither true nor false; read .violated")

    def __str__(self) -> str:
        claim = f"ε = {self.epsilon:g}" + (f", δ = {self.delta:g}" if self.delta else "")
        bound = f"ε is at least {math.floor(self.epsilon_lower_bound * 1000) / 1000:g}"
        if self.mu_lower_bound is not None:
            bound += f" if the noise is Gaussian (μ ≥ {self.mu_lower_bound:.4g})"
        lines = [
            f"{'VIOLATION' if self.violated else 'No violation found'}: {bound}.",
            f"Claim: {claim}. False-alarm rate: {self.false_alarm:g}.",
            f"Event: {self.event}",
        ]
        for hits, secret in zip(self.hits, self.secrets, strict=True):
            shown = f"{secret:g}" if isinstance(secret, float) else secret
            lines.append(f"  {hits:,} times in {self.draws:,} when {self.place} is {shown}")
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])


class _Count(NamedTuple):
    event: str
    secrets: tuple[Any, Any]
    hits: tuple[int, int]
    draws: int


def run_trials(
    trials: Sequence[Trial],
    claim: Claim,
    seed: int,
    draws: int,
    false_alarm: float,
    with_low_bits: bool = False,
) -> Audit:
    """Audit the first trial, unless the pilot shows that another clearly leaks more."""
    draws, false_alarm = check_test(draws, false_alarm)
    if check_flag("low_bits", with_low_bits):
        trials = [trial.with_low_bits() for trial in trials]
    rng, level = Stream("audit", seed).rng, claim.level
    chosen = trials[0]
    if len(trials) > 1:
        pilots = [_count(trial, claim, _pilot_size(trial, draws), 1e-3, rng) for trial in trials]
        floors = [claim.lower_bound(*p.hits, p.draws, _PILOT_ERROR) for p in pilots]
        hits, other_hits = pilots[0].hits
        ceiling = -Claim(0, 0, claim.gaussian).lower_bound(
            other_hits, hits, pilots[0].draws, _PILOT_ERROR
        )
        # A pilot is too small to put a ceiling on a large ε, so beating the claim counts too.
        if max(floors) > min(ceiling, max(1.25 * level, floors[0]) + 0.25):
            # Of those that beat the claim, take a quick one: a slow one gets fewer draws.
            ranks = [
                (-trial.slowness if floor > level else -math.inf, floor)
                for trial, floor in zip(trials, floors, strict=True)
            ]
            chosen = trials[ranks.index(max(ranks))]
    count = _count(chosen, claim, max(draws // chosen.slowness, 1000), false_alarm, rng)
    bound = max(0.0, claim.lower_bound(*count.hits, count.draws, false_alarm))
    return Audit(
        violated=bound > level,
        epsilon_lower_bound=claim.as_epsilon(bound),
        epsilon=claim.epsilon,
        delta=claim.delta,
        false_alarm=false_alarm,
        place=chosen.place,
        mu_lower_bound=bound if claim.gaussian else None,
        notes=(chosen.setting,) if chosen.setting else (),
        **count._asdict(),
    )


def _pilot_size(trial: Trial, draws: int) -> int:
    """The slowest trials look for leaks so gross that few draws show them."""
    return max(draws // 50, 1000) if trial.slowness < 10 else 200


def _count(
    trial: Trial, claim: Claim, draws: int, error: float, rng: np.random.Generator
) -> _Count:
    names, table = trial.sample(draws, rng)
    half = draws // 2
    event = find_event(names, table[:, :, :half], claim, z=-ndtri(error / 2))
    hits = event.happens(table[:, :, half:]).sum(axis=1).tolist()
    first, second = event.likelier, 1 - event.likelier
    secrets = (trial.secrets[first], trial.secrets[second])
    return _Count(str(event), secrets, (hits[first], hits[second]), draws - half)


def check_test(draws: int, false_alarm: float) -> tuple[int, float]:
    draws = check_count("draws", draws, 10_000_000, least=1000)
    return draws, check_number("false_alarm", false_alarm, 1e-15, 0.5)


def check_secrets(secrets: Any) -> tuple[Any, Any]:
    if isinstance(secrets, str) or not np.iterable(secrets) or len(pair := tuple(secrets)) != 2:
        raise ValueError(f"secrets must be two values, got {secrets!r}")
    return pair[0], pair[1]
