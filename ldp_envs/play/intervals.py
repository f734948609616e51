"""The uncertainty of a mean over seeds, as numbers and as text."""

import math

import numpy as np

_NOISE = 1e-9  # of rounding


def confidence_margin(samples: np.ndarray) -> np.ndarray:
    """Half the width of Student's 95% interval for the mean over the first axis."""
    from scipy.special import stdtrit

    n = len(samples)
    if n < 2:
        return np.full(samples.shape[1:], math.nan)
    return stdtrit(n - 1, 0.975) * samples.std(axis=0, ddof=1) / math.sqrt(n)


def mean_with_band(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean over seeds and the ends of its 95% interval, which stops at 0 if the values do."""
    mean, margin = values.mean(axis=0), np.nan_to_num(confidence_margin(values))
    least = 0 if (values >= -_NOISE).all() else -math.inf
    return mean, np.maximum(mean - margin, least), mean + margin


def ratio_with_interval(tops: np.ndarray, bottoms: np.ndarray) -> tuple[float, float, float]:
    """The ratio of two paired samples' means, and the ends of Fieller's 95% interval for it.

    That holds each r for which the interval of `tops − r × bottoms` holds 0. The interval of
    `bottoms` must not hold 0. With one pair, the ends are NaN.
    """
    from scipy.special import stdtrit

    n, means = len(tops), np.array([tops.mean(), bottoms.mean()])
    ratio = float(means[0] / means[1])
    if n < 2:
        return ratio, math.nan, math.nan
    spread = stdtrit(n - 1, 0.975) ** 2 * np.cov(tops, bottoms) / n
    (c, b), (_, a) = np.outer(means, means) - spread  # the ends solve a r² − 2 b r + c = 0
    root = math.sqrt(max(b * b - a * c, 0))
    return ratio, float((b - root) / a), float((b + root) / a)


def regret_decimals(mean: float, margin: float) -> int:
    """Enough to show the margin's first digit, or without a margin two of the mean's."""
    size = margin if margin > _NOISE * max(abs(mean), 1) else abs(mean) / 10
    return max(1, math.ceil(-math.log10(size))) if size > _NOISE else 1


def regret_text(mean: float, margin: float) -> str:
    """The margin is left out if it is NaN.

    >>> regret_text(1757.04, 40.52), regret_text(0.5, 0.0052)
    ('1,757.0 ± 40.5', '0.500 ± 0.005')
    """
    places = regret_decimals(mean, margin)
    return f"{mean:z,.{places}f}" + ("" if math.isnan(margin) else f" ± {margin:,.{places}f}")


def final_texts(regrets: np.ndarray) -> tuple[str, str, str]:
    """Of each seed's final regret: the mean with its margin, the median and the middle 80%."""
    mean, margin = float(regrets.mean()), float(confidence_margin(regrets))
    low, median, high = np.percentile(regrets, [10, 50, 90])
    places = regret_decimals(mean, margin)
    ends = 0 if high - low >= 10 or (high == low and low.is_integer()) else places
    spread = f"{low:z,.{ends}f} to {high:z,.{ends}f}"
    return regret_text(mean, margin), f"{median:z,.{places}f}", spread
