"""Puts an error from a user's code into one line."""

import traceback
from pathlib import Path

from ldp_envs.core.errors import IllegalActionError


def describe_failure(error: BaseException) -> str:
    """What went wrong, with the last place in the user's own code that the error passed."""
    if isinstance(error, IllegalActionError):
        return f"illegal action: {one_line(error)}"
    text = f"{type(error).__name__}: {one_line(error)}".removesuffix(": ")
    place = users_line(error)
    return f"{text} ({place})" if place else text


def users_line(error: BaseException) -> str:
    """Such as "mine.py, line 12, in act"; "" if the error passed only through libraries."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        code, package = frame.f_code, str(frame.f_globals.get("__name__")).partition(".")[0]
        if package != "ldp_envs" and "-packages" not in code.co_filename:
            return f"{Path(code.co_filename).name}, line {line}, in {code.co_name}"
    return ""


def one_line(error: BaseException, limit: int = 300) -> str:
    text = " ".join(str(error).split())
    return text if len(text) <= limit else text[: limit - 1] + "…"
