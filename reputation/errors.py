"""The errors that users are meant to read."""


class ReputationError(Exception):
    """A failure with a known cause. The command line prints its message, and no traceback."""


class InputError(ReputationError, ValueError):
    """An event, file or option that cannot be used."""
