"""The one error that reaches users as a message instead of a traceback."""


class SetupError(Exception):
    """Bad input, or something the lab needs and cannot get. The text says what to mend."""
