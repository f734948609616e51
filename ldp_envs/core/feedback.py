"""All that an agent may know about an environment before it plays."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Context:
    """How to read an observation as features x, on which the mean reward depends through θ·x.

    Attributes:
        features: "user" if it holds one vector, or "arm" if one for each arm, end to end.
        dim: The number of entries in one vector.
        shared: Whether all arms have the same parameters θ.
        intercept: Whether a linear model needs a constant feature as well.
        radius: No vector is longer than this.
        link: Whether the mean reward is "linear" in θ·x, or its "logistic" function
            1/(1 + e^(−θ·x)).
    """

    features: str
    dim: int
    shared: bool = False
    intercept: bool = False
    radius: float = 1.0
    link: str = "linear"


@dataclass(frozen=True)
class Batches:
    """The public schedule of a batched release.

    Each arm's batch number b holds 2**b pulls. The step that fills it returns the batch's sum
    plus noise of standard deviation `deviations[b]`; other steps return 0.
    """

    deviations: tuple[float, ...]


@dataclass(frozen=True)
class Feedback:
    """The public facts about an environment's feedback.

    Attributes:
        horizon: Steps in an episode, or None if unknown.
        form: One word for `batches`, `action`, `weights` and `context`, from which it is derived:
            the first that applies of "batch", "slate", "report", "context" and "reward".
            It is "path" where an episode is one user, and only its last step has a reward.
        reward_range: Where the true rewards lie, after any clipping.
        release_range: Where the rewards that `step` returns lie.
        noise_variance: The most variance that privacy adds to one reward.
        two_valued: Whether a release is always one of the two ends of `release_range`. Under
            randomised response at ε = 1 they are −0.58 and 1.58; `to_bit` turns them into 0 and 1.
        epsilon: The privacy level of one released reward.
        trust: Who sees raw rewards; "none" if privacy is off.
        context: How to read the observation as features, if it holds any.
        batches: The schedule, if rewards are released in batches and not at every step. Each arm's
            batch number b holds `2**b` pulls, and `batches.deviations[b]` is the standard deviation
            of the noise in its sum.
        weights: What each category is worth, in a survey.
        action: "arm", or "scores", of which the best `n_shown` make a slate. The fields on rewards
            then describe one click.
        altered: Whether a wrapper such as `NormalizeReward` changes the rewards on their way out.
            Their ranges are then unknown, and `noise_variance` is that of the unchanged rewards.
    """

    horizon: int | None
    form: str = "reward"
    reward_range: tuple[float, float] = (0.0, 1.0)
    release_range: tuple[float, float] = (0.0, 1.0)
    noise_variance: float = 0.0
    two_valued: bool = False
    epsilon: float = math.inf
    trust: str = "none"
    context: Context | None = None
    batches: Batches | None = None
    n_shown: int = 1
    weights: tuple[float, ...] | None = None
    action: str = "arm"
    altered: bool = False

    def __post_init__(self) -> None:
        if self.form == "slate":
            object.__setattr__(self, "action", "scores")
        if math.isfinite(self.reward_range[1]):  # as when a privacy wrapper clips them again
            object.__setattr__(self, "altered", False)
        applies = {
            "batch": self.batches is not None,
            "slate": self.action == "scores",
            "report": self.weights is not None,
            "context": self.context is not None,
        }
        object.__setattr__(self, "form", next(filter(applies.get, applies), self.form))

    def to_bit(self, reward: float) -> int:
        """The 0 or 1 that a two-valued release stands for.

        Randomised response releases two values outside [0, 1], so that their mean is the true one.
        An agent that expects clicks needs the bit. Bits rank the arms as the true rewards do.

        >>> facts = Feedback(100, release_range=(-0.58, 1.58), two_valued=True)
        >>> facts.to_bit(-0.58), facts.to_bit(1.58)
        (0, 1)
        """
        if not self.two_valued:
            raise ValueError(
                "to_bit needs a two-valued release, as from randomised response; "
                "check feedback(env).two_valued"
            )
        low, high = self.release_range
        share = (reward - low) / (high - low)
        if not min(abs(share), abs(share - 1)) < 1e-4:  # a float32 copy is near enough
            raise ValueError("to_bit takes a released reward: one of the ends of release_range")
        return 1 if share > 0.5 else 0

    def unit_scale(self) -> tuple[float, float, float]:
        """`(low, span, noise)`, for reading a release r as (r − low)/span.

        That has a mean in [0, 1] and at most `noise` more variance than a coin flip. A two-valued
        release becomes a plain bit, so its noise is 0. An unknown range is taken to be [0, 1].
        """
        low, high = self.release_range if self.two_valued else self.reward_range
        if not math.isfinite(high - low):
            low, high = 0.0, 1.0
        return low, high - low, 0.0 if self.two_valued else self.noise_variance / (high - low) ** 2
