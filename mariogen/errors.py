"""The error that a user can mend."""


class InputError(Exception):
    """Bad input. The message is one line that names the cause; the command line exits with 2."""
