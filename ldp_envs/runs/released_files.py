"""Recognises the output files of release 0.1.0, which kept no list of what it wrote."""

import re
from pathlib import Path

_HEADERS = {
    "summary.csv": (
        b"env,agent,epsilon,trust,horizon,seeds,regret_mean,regret_ci_low,regret_ci_high,"
        b"regret_median,regret_p10,regret_p90,engine,guarantee_epsilon,guarantee_delta,guarantee",
        b"trust,agent,epsilon,delta,horizon,seeds,regret_mean,regret_margin,regret_median,guarantee",
    ),
    "scorecard.csv": (
        b"suite_version,agent,task,status,score,score_margin,regret_mean,uniform_regret_mean,"
        b"best_agent,best_score,best_score_margin,reason",
    ),
    "histogram.csv": (b"category,weight,estimate,standard_error,low,high,weighted_estimate",),
    "errors.csv": (b"weights,epsilon,mechanism,predicted,simulated,margin",),
    "p2b.csv": (b"task,seed,users,start,reward",),
}
_TITLE = re.compile(rb"<title>(Regret under privacy|.* on the ldp-envs suite, version 1)</title>")
_WRITTEN_WITH = {
    "regret.png": ("summary.csv", "report.html"),
    "scorecard.png": ("scorecard.csv", "report.html"),
    "histogram.png": ("histogram.csv",),
    "errors.png": ("errors.csv",),
    "p2b.png": ("p2b.csv",),
}


def written_by_first_release(path: Path) -> bool:
    """A table is known by its header, a page by its title, and a picture by what lies beside it."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(1000)
    if path.name in _WRITTEN_WITH:
        beside = (path.with_name(name) for name in _WRITTEN_WITH[path.name])
        return b"Matplotlib" in start and any(map(written_by_first_release, beside))
    if path.name == "report.html":
        return bool(_TITLE.search(start))
    return start.partition(b"\n")[0].rstrip(b"\r") in _HEADERS.get(path.name, ())
