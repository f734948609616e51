"""The errors that evaluators tell apart from all others."""


class CannotPlayError(ValueError):
    """Raised by an agent's constructor to decline an environment; the text says why.

    The suite lists such a task as skipped. Any other exception fails the task.
    """


class IllegalActionError(ValueError):
    """Raised by an environment when it is given an action outside its action space."""
