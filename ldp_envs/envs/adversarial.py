"""`PrivateAdversarialBandit-v0`."""

from numpy.typing import ArrayLike

from ldp_envs.checks import check_choice
from ldp_envs.problems.adversarial import Adversary, Phases, RewardTable, Trap


def adversarial_bandit(
    *,
    table: ArrayLike | None = None,
    adversary: str | None = None,
    n_arms: int | None = None,
    gap: float | None = None,
    horizon: int | None = None,
) -> Adversary:
    """Rewards that need follow no law, with regret against the best fixed arm in hindsight.

    Args:
        table: Your own rewards from 0 to 1, of shape (steps, arms). They are paid exactly,
            and there may be 100 million.
        adversary: In place of a table: "phases", the default, or "trap".
        n_arms: The adversary's; 5 by default.
        gap: By how much the best arm of "phases" leads; 0.25 by default.
        horizon: Steps in an episode: by default 10,000, or the table's rows.
    """
    if table is not None:
        if adversary is not None or n_arms is not None or gap is not None:
            raise ValueError(
                "a table holds all the rewards, so it takes no adversary, n_arms or gap"
            )
        return RewardTable(table, horizon)
    size = 5 if n_arms is None else n_arms, 10_000 if horizon is None else horizon
    if check_choice("adversary", adversary or "phases", ("phases", "trap")) == "phases":
        return Phases(*size, 0.25 if gap is None else gap)
    if gap is not None:
        raise ValueError('gap needs adversary="phases"')
    return Trap(*size)
