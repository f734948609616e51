"""How an agent says that an environment is not for it."""


class CannotPlayError(ValueError):
    """Raised by an agent's constructor to decline an environment; the text says why.

    The suite lists such a task as skipped. Any other exception fails the task.
    """
